"""Trouble that never ends, and that must not keep the rest of a table from staying right."""
import json

import pytest
from feeds import SINCE, records, upto
from harness import Raw, Reply
from sources import BY_TIME, DAY, HOUR, NEWEST_FIRST, TOTAL, daily_windows, versions

FROM_START = {**SINCE, "incremental": {**BY_TIME, "start": 1}}


def is_too_old(request):
    return float(request.query.get("since", 0)) < 5


@pytest.mark.parametrize("refused", [is_too_old, lambda request: request.page > 4],
                         ids=["look-back", "cap"])
def test_a_full_round_that_cannot_be_had_gives_way_to_the_watermark(pawl, source, refused):
    source.job("offset", **FROM_START)
    source.rows = versions(*upto(9))
    source.run()
    source.rows = versions(*upto(15))
    source.codes(5)
    source.spoil(400, when=refused)
    source.wait(DAY)
    source.rows += versions(16)
    runs = [source.run(expect=None) for _ in range(4)]
    assert runs[0].code == 76 and runs[-1].code == 0 and pawl.ids() == upto(16)
    assert any("full_every" in run.warnings for run in runs) and source.owed() == ["unread"]

    source.heal()
    source.wait(DAY)
    assert set(source.codes(12)) == {0} and source.owed() == []


def test_an_item_that_cannot_be_read_in_full_goes_on_from_its_watermark(pawl, source):
    source.each(**FROM_START)
    source.run()
    source.run()
    source.spoil(400, group="c", when=is_too_old)
    source.wait(DAY)
    source.groups["c"] += versions(7)
    assert source.codes(4) == [76, 76, 0, 0] and pawl.ids() == upto(7)


def test_old_windows_that_a_full_round_cannot_get_do_not_stay_owed(pawl, source):
    dates = daily_windows(source, 4)
    source.run()
    source.codes(3)
    source.spoil(400, group=dates[0])
    source.wait(DAY)
    assert source.codes(2) == [76, 0] and source.owed() == [] and pawl.count() == 4


def test_a_window_that_an_end_rule_passes_over_leaves_no_gap(pawl, source):
    dates = daily_windows(source, 4)
    job = json.loads(pawl.job_file.read_text())
    pawl.job_file.write_text(json.dumps({**job, "rules": {"when": {"status": 403}, "then": "end"}}))
    source.spoil(403, group=dates[1], times=1)
    source.run()
    assert source.owed() == ["passed"]
    source.run()
    assert pawl.ids() == upto(4) and source.owed() == []


@pytest.mark.parametrize("reply, budget", [(Reply("", 503, {"Retry-After": "1800"}), "5s"),
                                           (Raw([5]), "300ms")], ids=["wait", "silence"])
def test_an_item_that_pauses_every_run_does_not_starve_the_others(source, reply, budget):
    source.each()
    source.run()
    source.edit(2)
    source.spoil(reply, group="a")
    for expect in (75, 69):
        source.wait(HOUR)
        source.run("--max-time", budget, expect=expect)
    assert source.stored() == {1: 1, 2: 1, 3: 2, 4: 2, 5: 2, 6: 2} and source.owed() == ["failed"]


@pytest.mark.parametrize("reply, warns", [
    (422, False), (Reply({"total": 6}), False), (500, True),
    (Reply({"items": versions(1, 2, 3), "total": 6}), False),
], ids=["422", "no list", "500", "page one"])
def test_the_page_past_an_exact_total_cannot_fail_the_round(pawl, source, reply, warns):
    source.rows = versions(*upto(6))
    source.job("page", TOTAL)
    source.spoil(reply, page=3)
    assert source.run().warned == warns and pawl.ids() == upto(6)
    assert source.owed() == ["doubtful"] * warns


@pytest.mark.parametrize("how", ["reset", "edit"])
def test_a_deleted_parents_rows_go_even_if_their_second_look_is_forgotten(pawl, source, how):
    source.size = 100
    source.fill(a=upto(20), b=range(21, 41), c=range(41, 61))
    source.family(mode="replace", only_changed=False)
    source.run()
    source.parents.pop(0)
    assert source.run().counts["held"] == 20
    if how == "reset":
        pawl.call("reset", pawl.job_file)
    else:
        source.family(mode="replace", only_changed=False, params={"x": 1})
    source.codes(2)
    assert pawl.ids() == list(range(21, 61))


def test_the_rows_of_an_item_that_left_its_batch_go_at_the_next_full_round(pawl, source):
    source.each(batch=3, mode="replace", **SINCE)
    source.run()
    source.each(groups="bc", batch=3, mode="replace", **SINCE)
    source.run()
    source.run("--full", "--allow-shrink")
    assert pawl.ids() == [3, 4, 5, 6]


def test_an_item_of_a_batch_that_goes_empty_once_keeps_its_rows(pawl, source):
    source.each(batch=3, mode="replace")
    source.run()
    source.groups["a"] = []
    assert source.run().counts["held"] == 2
    assert source.run().counts["deleted"] == 2


def test_items_that_rejoin_their_batch_owe_no_second_look(pawl, source):
    source.each(batch=3, mode="replace")
    source.run()
    source.spoil(403, when=lambda request: "b" in request.query["group"].split(","))
    source.run(expect=77)
    source.heal()
    source.run()
    assert source.owed() == [] and pawl.ids() == upto(6)


def test_an_item_that_changed_its_name_and_failed_keeps_its_rows(pawl, source):
    source.touch("a", "b", "c")
    items = source.settings(mode="replace", for_each={"sql": "SELECT id, edits FROM parents"},
                            params={"group": "{{each.id}}"})
    pawl.job({"parents": {"url": source.parents_url, "key": "id"}, "items": items})
    source.run()
    source.touch("a")
    source.spoil(500, group="a")
    assert source.codes(2) == [69, 69] and pawl.ids() == upto(6)
    source.heal()
    source.groups["a"].pop()
    source.run()
    assert pawl.ids() == [1, 3, 4, 5, 6]


def test_witnesses_are_items_that_still_have_a_parent(source):
    source.fill(**{name: [n] for n, name in enumerate("abcdefgh")})
    source.parents = records(*"abcdefgh")
    source.family()
    source.run()
    del source.parents[:2]
    source.spoil(404, when=lambda request: request.query["group"] in "gh")
    source.touch("g", "h")
    assert source.codes(4) == [0] * 4 and source.owed() == []


def test_a_few_conflicts_in_a_small_round_are_measured_against_the_table(pawl, source):
    source.size = 100
    source.fill(a=upto(50), b=range(51, 101))
    source.each(**SINCE)
    source.run()
    for group in "ab":
        source.groups[group] += [{**record, "score": group} for record in versions(200, 201)]
    assert source.run().warned and pawl.count() == 102


def test_a_value_that_all_changed_records_lack_is_checked_by_a_full_round(source):
    source.size = 100
    source.rows = [{**record, "assignee": {"name": "x"}} for record in versions(*upto(50))]
    source.job(columns={"who": "$.assignee.name"}, **SINCE)
    source.run()
    for record in source.rows[-4:]:
        del record["assignee"]
        record["at"] = 600
    assert source.run().asked("since") == ["500", None]
    assert list(source.stored("who").values()).count(None) == 4


def test_a_record_of_a_new_shape_among_others_is_an_ordinary_change(pawl, source):
    source.each()
    source.run()
    source.groups["a"][0] = {"id": 1, "deleted": True}
    assert not source.run().warned and source.stored("deleted")[1] == 1


def test_editing_a_feeds_only_record_is_no_sign_of_drift(source):
    source.fill(a=[1], b=[3])
    source.each(**NEWEST_FIRST)
    source.run()
    source.groups["a"][0]["at"] += 5000
    assert not source.run().warned


def test_editing_the_newest_record_under_a_content_key_is_no_sign_of_drift(source):
    source.job(key="_hash", params=SINCE["params"], incremental={**BY_TIME, "overlap": 5})
    source.run()
    source.rows[-1]["at"] += 1
    assert not source.run().warned
