import collections

from program import json_of, output_of


def test_the_report_adds_up_to_the_items(reference):
    items = reference.items()
    expected = collections.defaultdict(lambda: [0, 0])
    for item in items:
        for key in ("status", None, item["status"]), ("type", item["type"], item["status"]):
            expected[key][0] += 1
            expected[key][1] += item["size"]
    lines = json_of("report", reference.folder)
    assert {(line["section"], line.get("type"), line["status"]): [line["items"], line["bytes"]]
            for line in lines if line["section"] != "trouble"} == expected
    assert output_of("items", reference.folder, "--count") == f"{len(items)}\n"


def test_the_report_says_what_is_in_trouble_and_why(reference):
    [item] = reference.items("--status", "trouble")
    [line] = [line for line in json_of("report", reference.folder) if line["section"] == "trouble"]
    assert (line["id"], line["reason"]) == (item["id"], item["reason"])
    assert f"{item['source']}: {item['reason']}" in output_of("report", reference.folder)
