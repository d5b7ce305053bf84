"""Rounds that go back over everything: on a schedule, on a sign of drift, and for --full."""
import pytest

from feeds import SINCE, upto
from harness import Reply
from sources import BY_TIME, DAY, HOUR, NEWEST_FIRST, versions


def incremental(**settings):
    return {**SINCE, "incremental": {**BY_TIME, **settings}}


def is_full(run):
    return set(run.asked("since")) == {None}


def test_changes_that_no_watermark_shows_heal_by_default(source):
    source.job(mode="replace", **SINCE)
    source.run()
    source.rows = versions(0, *range(2, 11), v=2)
    assert not any(is_full(source.run()) for _ in range(5))
    source.wait(DAY + HOUR)
    assert is_full(source.run()) and source.stored() == dict.fromkeys([0, *range(2, 11)], 2)
    assert not is_full(source.run())


def test_full_rounds_take_at_most_half_of_the_requests(source):
    source.job(**SINCE)
    source.run()
    sizes = []
    for _ in range(10):
        source.wait(2 * DAY)
        sizes.append(len(source.run().requests))
    assert sizes == [1, 1, 1, 1, 4] * 2


def test_an_edited_child_of_an_unchanged_parent_heals_by_default(source):
    source.family()
    source.run()
    source.edit(2)
    assert [source.run().requests for _ in range(3)] == [[], [], []]
    source.wait(DAY + HOUR)
    assert source.run().asked("group") == ["a", "b", "c"]
    assert set(source.stored().values()) == {2}


@pytest.mark.parametrize("job, settings", [
    ("job", incremental(full_every="2h")), ("each", incremental(full_every="2h")),
    ("family", {"incremental": {"full_every": "2h"}}),
], ids=["one walk", "for_each", "only_changed"])
def test_full_every_sets_the_time_between_full_rounds(source, job, settings):
    getattr(source, job)(**settings)
    source.run()
    for v in (2, 3):
        source.edit(v)
        source.wait(HOUR)
        source.run()
        assert source.stored()[1] == v - 1
        source.wait(HOUR + 60)
        source.run()
        assert source.stored()[1] == v


def test_full_every_can_be_never_and_setting_it_keeps_the_watermark(source):
    source.size = 10
    source.job(**SINCE)
    source.run()
    source.job(**incremental(full_every="never"))
    for _ in range(3):
        source.wait(400 * DAY)
        assert source.run().asked("since") == ["100"]


def test_a_scheduled_full_round_goes_on_after_a_pause(source):
    source.job(**incremental(full_every="1h"))
    source.run()
    source.edit(2)
    source.wait(2 * HOUR)
    source.interrupt("pause", pages=2)
    assert source.run().pages == [3, 4] and set(source.stored().values()) == {2}


def test_an_overlap_that_lacks_the_newest_known_record_is_a_sign_of_drift(pawl, source):
    source.job(**incremental(overlap=5))
    source.run()
    source.rows += versions(11, 12)
    source.spoil({"items": versions(12)}, times=1)
    run = source.run()
    assert run.warned and source.owed() == ["drift"]
    assert is_full(source.run()) and pawl.ids() == upto(12)
    assert not is_full(source.run()) and source.owed() == []


def test_a_feed_that_ends_before_the_watermark_is_a_sign_of_drift(pawl, source):
    source.rows = versions(3, 2, 1)
    source.job(**NEWEST_FIRST)
    source.run()
    source.rows = versions(*range(10, 0, -1))
    source.spoil({"items": versions(10, 9, 8)}, times=1)
    run = source.run()
    source.run()
    assert pawl.ids() == upto(10) and run.warned and source.owed() == []


def test_a_stop_at_seen_list_that_is_oldest_first_is_a_sign_of_drift(pawl, source):
    source.job(**NEWEST_FIRST)
    runs = [source.run()]
    source.rows += versions(11)
    runs += [source.run(), source.run()]
    assert pawl.ids() == upto(11)
    assert any(run.warned and "stop_at_seen" in run.warnings for run in runs)


@pytest.mark.parametrize("how", ["pause", "kill"])
def test_full_lasts_until_each_table_has_had_it(pawl, source, how):
    pawl.job({"first": source.settings(**SINCE), "items": source.settings(**SINCE)})
    source.run()
    source.edit(2)
    if how == "pause":
        source.run("--full", "--max-pages", 1, expect=75)
    else:
        pawl.kill(pawl.hold(source.server, 2, "--full"))
    source.run()
    assert pawl.column("SELECT v FROM first UNION SELECT v FROM items") == [2]
    assert source.run().asked("since") == ["100", "100"] and source.owed() == []


def test_full_lasts_for_an_item_that_failed_in_it(source):
    source.each(**SINCE)
    source.run()
    source.edit(2)
    source.spoil(403, group="b", times=1)
    source.run("--full", expect=77)
    source.run()
    assert source.stored() == dict.fromkeys(upto(6), 2)


def test_full_for_one_table_leaves_the_others_alone(pawl, source):
    pawl.job({"first": source.settings(**SINCE), "items": source.settings(**SINCE)})
    source.run()
    source.run("--full", "--table", "items")
    assert source.run().asked("since") == ["100", "100"]


@pytest.mark.parametrize("settings", [{}, SINCE, {"mode": "patch"}, {"history": True}],
                         ids=["merge", "incremental", "patch", "history"])
def test_full_repairs_the_rows_that_a_user_edited(pawl, source, settings):
    source.job(**settings)
    source.run()
    pawl.execute("""ALTER TABLE items ADD note; UPDATE items SET note = 'mine';
                    UPDATE items SET v = 7 WHERE id = 1; UPDATE items SET v = NULL WHERE id = 9""")
    source.run("--full", "--max-pages", 1, expect=75)
    source.run()
    assert pawl.query("SELECT DISTINCT v, note FROM items") == [(1, "mine")]
    assert pawl.column("SELECT sum(updated) FROM _pawl_runs") == [2]


@pytest.mark.parametrize("credential", [
    {"auth": {"type": "bearer", "token": "{{secret.TOKEN}}"}},
    {"headers": {"Authorization": "Bearer {{secret.TOKEN}}"}},
], ids=["auth", "header"])
def test_a_validator_is_dropped_with_the_credential_that_got_it(pawl, source, credential):
    def conditional(request):
        if request.headers["If-None-Match"]:
            return Reply("", 304)
        count = 4 if "wide" in request.headers["Authorization"] else 2
        return Reply(versions(*upto(count)), headers={"ETag": '"1"', "Vary": "Authorization"})

    source.server.handler = conditional
    pawl.table(source.server.url, **credential)
    for pawl.env["TOKEN"], count in [("a-narrow-token", 2), ("a-wide-token", 4)]:
        source.run()
        assert pawl.ids() == upto(count)
        assert source.run().requests[0].headers["If-None-Match"] == '"1"'
