"""Plain runs keep a mirror of WordPress's posts and comments right, whatever happens to them."""
import json

import pytest
from harness import ROOT
from mirror import Mirror

pytestmark = pytest.mark.external

POSTS = 12
FILL = """
    foreach ([$wpdb->posts, $wpdb->postmeta, $wpdb->comments, $wpdb->term_relationships] as $table)
        $wpdb->query("TRUNCATE $table");
    get_user_by('login', 'reader')->set_role('editor');
    for ($n = 1; $n <= %d; $n++)
        wp_insert_post(['post_title' => "Post $n", 'post_status' => 'publish', 'post_author' => 1,
                        'post_date' => gmdate('Y-m-d H:i:s', time() - (30 - $n) * DAY_IN_SECONDS)]);
""" % POSTS
QUERIES = {"posts": "SELECT id, title ->> 'rendered' FROM posts",
           "comments": "SELECT id, post FROM comments"}
COUNTED = {"type": "page", "param": "page", "pages": "header:X-WP-TotalPages",
           "total": "header:X-WP-Total"}


@pytest.fixture
def site(wordpress):
    """Has the posts 1 to POSTS, which are weeks old and a day apart."""
    wordpress.evaluate(FILL)
    return wordpress


@pytest.fixture
def mirror_of(pawl, serve, site):
    """mirror_of(tables) collects them. The truth is what one large page shows to the same user."""
    def start(tables, user=None, truth=None):
        job = {"base_url": f"{site.origin}/wp-json/wp/v2", "key": "id", "tables": tables}
        if user:
            job["auth"] = {"type": "basic", "username": user, "password": "{{secret.PASSWORD}}"}
            pawl.env["PASSWORD"] = site.passwords[user]
        pawl.job_file.write_text(json.dumps(job))
        return Mirror(pawl, serve, site.origin, {table: QUERIES[table] for table in tables},
                      truth or (lambda: {table: shown(site, table) for table in tables}))
    return start


def shown(site, table, user=None, query=""):
    records = site.call("GET", f"/{table}?per_page=100{query}", user=user)
    return sorted((r["id"], r["title"]["rendered"] if table == "posts" else r["post"])
                  for r in records)


def recipe(**params):
    """The shipped one, with small pages, and in replace mode so that it follows deletions."""
    posts = json.loads((ROOT / "contrib/examples/wordpress.json").read_text())["tables"]["posts"]
    return {**posts, "params": {**posts["params"], "per_page": 5, **params}, "mode": "replace"}


def add_comments(site, posts):
    site.evaluate(f"""foreach ({posts} as $post)
        wp_insert_comment(['comment_post_ID' => $post, 'comment_content' => 'Hello']);""")


def test_edits_arrive_with_the_next_run(site, mirror_of):
    mirror = mirror_of({"posts": recipe()})
    mirror.start()
    site.call("POST", "/posts/2", title="Renamed")
    site.call("POST", "/posts", title="New", status="publish")
    mirror.heal(runs=1)


def test_deleted_and_withdrawn_posts_go(site, mirror_of):
    mirror = mirror_of({"posts": recipe()})
    mirror.start()
    site.call("DELETE", "/posts/2?force=true")
    site.call("DELETE", "/posts/7")
    site.call("POST", "/posts/9", status="draft")
    assert len(shown(site, "posts")) == POSTS - 3
    mirror.heal()


def test_a_scheduled_post_arrives_though_it_was_modified_long_ago(pawl, site, mirror_of):
    post = site.call("POST", "/posts", title="Scheduled", status="future",
                     date="2999-01-01T00:00:00")["id"]
    # The server's clock cannot be moved, so the post's times are: scheduled a week ago, due now.
    site.evaluate(f"""$then = gmdate('Y-m-d H:i:s', time() - WEEK_IN_SECONDS);
        $now = gmdate('Y-m-d H:i:s');
        $wpdb->update($wpdb->posts, ['post_modified' => $then, 'post_modified_gmt' => $then,
            'post_date' => $now, 'post_date_gmt' => $now], ['ID' => {post}]);""")
    scheduled_at = site.call("GET", f"/posts/{post}")["modified_gmt"]
    site.call("POST", "/posts/2", title="Moves the watermark to today")
    mirror = mirror_of({"posts": recipe()})
    mirror.start()
    assert post not in pawl.ids("posts")

    site.evaluate(f"do_action('publish_future_post', {post});")  # as WordPress's cron does
    assert site.call("GET", f"/posts/{post}", user=None)["modified_gmt"] == scheduled_at
    mirror.heal()


@pytest.mark.parametrize("paginate", ["link", COUNTED], ids=["by_link", "by_number"])
def test_a_post_removed_during_a_walk_takes_no_other_with_it(site, mirror_of, paginate):
    mirror = mirror_of({"posts": {"url": "/posts", "params": {"per_page": 5}, "mode": "replace",
                                  "paginate": paginate}})
    mirror.start()
    for post in (POSTS, POSTS - 1):  # on page one, so a post slips from page two onto it
        mirror.before_request(lambda request: request.query.get("page") == "2",
                              lambda: site.call("DELETE", f"/posts/{post}"))
        mirror.run()
    mirror.heal(runs=3)


def test_a_count_above_the_comments_shown_is_a_warning(pawl, site, mirror_of):
    add_comments(site, [1] * 25 + [2] * 2 + [3] * 32)
    site.call("POST", "/posts/2", status="private")
    reply = site.send("GET", "/comments?per_page=100", user=None)
    assert (dict(reply.headers)["X-WP-Total"], len(json.loads(reply.body))) == ("59", 57)

    mirror = mirror_of({"comments": {"url": "/comments", "params": {"per_page": 10},
                                     "paginate": COUNTED, "mode": "replace"}})
    for _ in range(2):
        warning = mirror.run().stderr
        assert "57" in warning and "59" in warning
        assert mirror.tables() == mirror.truth()

    site.call("POST", "/posts/2", status="publish")
    site.call("DELETE", "/comments/1")
    mirror.heal(runs=3)
    assert pawl.count("comments") == 58


def test_a_post_whose_comments_are_locked_stops_no_other(pawl, site, mirror_of):
    add_comments(site, [1, 2, 3])
    mirror = mirror_of(
        {"posts": recipe(),
         "comments": {"for_each": {"table": "posts", "only_changed": True}, "url": "/comments",
                      "params": {"post": "{{each.id}}"}, "mode": "replace"}},
        truth=lambda: {table: shown(site, table, "owner") for table in QUERIES})
    mirror.start()
    add_comments(site, [2, 3])
    site.call("POST", "/posts/2", password="locked")
    site.call("POST", "/posts/3", title="Renamed")
    assert site.send("GET", "/comments?post=2", user=None).status == 401
    for _ in range(3):
        assert "post=2" in mirror.run(expect=77).stderr
        assert pawl.column("SELECT post FROM comments ORDER BY post") == [1, 2, 3, 3]

    site.call("POST", "/posts/2", password="")
    mirror.heal(runs=2)


def test_lost_access_is_a_failure_that_deletes_nothing_and_heals(site, mirror_of):
    statuses = "publish,private"
    site.call("POST", "/posts/5", status="private")
    mirror = mirror_of({"posts": recipe(status=statuses)}, "reader",
                       lambda: {"posts": shown(site, "posts", "owner", f"&status={statuses}")})
    mirror.start()
    collected = mirror.tables()
    site.call("POST", "/users/2", roles=["subscriber"])
    site.call("POST", "/posts/2", title="Renamed")
    site.call("DELETE", "/posts/3")
    assert site.send("GET", f"/posts?status={statuses}", user="reader").status == 400
    for _ in range(5):  # longer than a refused watermark is kept
        assert "400" in mirror.run(expect=76).stderr
    assert mirror.tables() == collected and not mirror.is_fresh(hours=3)

    site.call("POST", "/users/2", roles=["editor"])
    mirror.heal()
    assert mirror.is_fresh(hours=3)
