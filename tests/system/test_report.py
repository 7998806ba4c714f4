import collections

from deliveries import read_csv
from program import json_of, output_of, run


def test_the_report_adds_up_to_the_items(reference):
    items = reference.items()
    expected = collections.defaultdict(lambda: [0, 0])
    for item in items:
        for key in ("status", None, item["status"]), ("type", item["type"], item["status"]):
            expected[key][0] += 1
            expected[key][1] += item["size"]
    lines = json_of("report", reference.folder)
    assert {(line["section"], line.get("type"), line["status"]): [line["items"], line["bytes"]]
            for line in lines if line["section"] in ("status", "type")} == expected
    assert output_of("items", reference.folder, "--count") == f"{len(items)}\n"


def test_the_report_says_what_is_in_trouble_and_why(reference):
    [item] = reference.items("--status", "trouble")
    [line] = [line for line in json_of("report", reference.folder) if line["section"] == "trouble"]
    assert (line["id"], line["reason"]) == (item["id"], item["reason"])
    assert f"{item['source']}: {item['reason']}" in output_of("report", reference.folder)


def test_every_item_is_accounted_for(reference, collection):
    items = reference.items()
    [total] = [line for line in json_of("report", reference.folder) if line["section"] == "total"]
    containers = sum(item["kind"] == "container" for item in items)
    assert total == {"section": "total", "custodian": None, "items": len(items), "containers": containers,
                     "files": sum(path.is_file() for path in collection.rglob("*")), "known": 0,
                     "duplicates": 5, "to_review": len(items) - containers - 5, "in_trouble": 1}
    assert total in json_of("report", reference.folder, "--within", "*")
    narrow = read_csv(run("report", reference.folder, "--within", "serial7", "--csv").stdout)[-1]
    assert (narrow["Custodian"], narrow["Items out"], narrow["To review"]) == ("Total", "2", "2")


def test_the_commonest_domain_is_listed_with_its_occurrences(index_of):
    index = index_of({"list.txt": "ann@a.org\nbob@a.org\nann@b.org\n"})
    lines = json_of("report", index.folder)
    assert {"section": "domain", "domain": "a.org", "occurrences": 2} in lines
    assert {"section": "prefix", "prefix": "ann", "occurrences": 2} in lines
