"""A parser that fails, or an item that passes a limit, costs that item and nothing else."""

import pytest

from program import settings
from samples import COMPRESSORS, faulty_page, mbox, message, tar_gz_of, zip_of

STATUS_AFTER = {"crash": "crashed", "kill": "crashed", "exit": "crashed", "throw": "crashed",
                "hang": "limit", "memory": "limit"}


@pytest.mark.parametrize("fault", STATUS_AFTER)
def test_a_fault_inside_a_tar_gz_costs_one_item_and_keeps_its_text(index_of, faulty_windrow, fault):
    members = {"before.html": faulty_page("none"), "bad.html": faulty_page(fault),
               "after.html": faulty_page("none"), "after.eml": message("the last member")}
    limits = settings("limits", parser_seconds=5 if fault == "hang" else 60, parser_memory="256M")
    index = index_of({"a.tar.gz": tar_gz_of(members), "b.html": faulty_page("none")}, *limits,
                     program=faulty_windrow)
    [bad] = index.items("--status", "trouble")
    assert (bad["path"], bad["status"]) == ("a.tar.gz!/bad.html", STATUS_AFTER[fault])
    assert bad["reason"]
    assert index.paths(f'"survivor of {fault}"') == [bad["path"]]
    assert index.text(bad).count("survivor") == 1
    assert index.native(bad) == faulty_page(fault).encode()
    assert index.count('"survivor of none" OR "the last member"') == 4
    index.assert_whole()


@pytest.mark.parametrize("fault", STATUS_AFTER)
def test_a_fault_in_a_batch_of_records_costs_one_and_mixes_none_up(index_of, faulty_windrow, fault):
    marks = {30: f"<!--FAULT:{fault}-->"}
    notes = "".join(f"<note>word{number}{marks.get(number, '')}</note>\n" for number in range(150))
    limits = settings("limits", parser_seconds=3 if fault == "hang" else 60, parser_memory="256M")
    index = index_of({"notes.xml": f'<?xml version="1.0"?>\n<notes>\n{notes}</notes>'}, *limits,
                     "--set", "records.xml=note", program=faulty_windrow)
    [bad] = index.items("--status", "trouble")
    assert (bad["path"], bad["status"]) == ("notes.xml!/record 31", STATUS_AFTER[fault])
    texts = {item["path"]: item["text"].strip() for item in index.items("--fields", "path,text")}
    assert [texts[f"notes.xml!/record {number + 1}"] for number in range(150)] == [
        f"word{number}" for number in range(150)]


def test_many_crashes_on_several_ranks_spare_the_messages_around_them(index_of, faulty_windrow):
    box = mbox(message(f"cover {number}", {"bad.html": faulty_page("crash"), "good.txt": "fine"})
               for number in range(20))
    index = index_of({"box": box}, *settings("work", slice_size="2K"), ranks=3, program=faulty_windrow)
    assert index.summary["statuses"] == {"ok": 41, "crashed": 20}


def nested_zips(levels):
    content = "core"
    for level in reversed(range(levels)):
        content = zip_of({"inner": content, "beside": f"level{level + 1}"})
    return content


def test_nesting_stops_at_the_depth_limit(index_of):
    index = index_of({"deep": nested_zips(4), "shallow": nested_zips(3)}, *settings("limits", depth=3))
    [stopped] = index.items("--status", "trouble")
    assert (stopped["path"], stopped["status"]) == ("deep!/inner!/inner!/inner", "limit")
    assert index.paths("core") == ["shallow!/inner!/inner!/inner"]
    assert index.count("level3") == 2


def test_the_default_depth_limit_holds(index_of):
    [stopped] = index_of({"deep": nested_zips(45)}).items("--status", "trouble")
    assert (stopped["path"].count("!/"), stopped["status"]) == (40, "limit")


def test_a_bomb_stops_at_the_expansion_limit_and_keeps_what_came_first(index_of):
    files = {"bomb.zip": zip_of({"first": "early", "zeros": bytes(20 << 20)}), "sibling": "unharmed",
             "bomb.gz": COMPRESSORS["gz"](bytes(20 << 20)),
             "swarm.zip": zip_of({str(number): "" for number in range(5000)})}
    index = index_of(files, *settings("limits", expansion="1M", expansion_ratio=1))
    statuses = index.statuses()
    assert [statuses[name] for name in files] == ["limit", "ok", "limit", "limit"]
    assert index.paths("early OR unharmed") == ["bomb.zip!/first", "sibling"]
    index.assert_whole()


def test_raising_a_limit_reads_what_it_had_stopped(index, sources):
    (sources / "deep").write_bytes(nested_zips(3))
    assert index.build(sources, *settings("limits", depth=1)).count("core") == 0
    assert index.build(sources).count("core") == 1
    assert index.items("--status", "trouble") == []
