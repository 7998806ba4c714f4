import subprocess
from xml.etree import ElementTree

import pytest

from samples import message, write_files
from server import Server

NAMES = {"o": "http://www.openarchives.org/OAI/2.0/", "dc": "http://purl.org/dc/elements/1.1/"}
FILES = {f"{number}.txt": "rye" for number in range(450)} | {"<a>&\x01.eml": message("barley")}


@pytest.fixture(scope="module")
def catalogue(index_of):
    return index_of(FILES)


@pytest.fixture(scope="module")
def server(catalogue):
    with Server(catalogue, "--contact=desk@example.org") as running:
        yield running


def ask(server, **parameters):
    return ElementTree.fromstring(server.ask("/oai", **parameters).body)


def texts(response, path):
    return [element.text for element in response.iterfind(f".//{path}", NAMES)]


def test_a_harvester_gets_every_item_once(server, catalogue):
    url = server.root.replace("://", f"://reader:{server.token}@") + "/oai"
    printed = subprocess.run(["oai_pmh", "--metadataPrefix", "oai_dc", url], capture_output=True, text=True,
                             check=True,
                             env={"PATH": "/usr/bin:/bin"}, timeout=60).stdout
    assert sorted(line.rpartition(":")[2] for line in printed.splitlines()
                  if "identifier: " in line) == sorted(
        item["id"] for item in catalogue.items())
    assert printed.count("<dc:title>") == len(FILES)


def test_the_token_is_needed(server):
    assert server.send("/oai?verb=Identify").status == 401


def test_identify_by_a_form_and_one_record(server, catalogue):
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/x-www-form-urlencoded"}
    reply = server.send("/oai", "POST", "verb=Identify", headers)
    assert texts(ElementTree.fromstring(reply.body), "o:adminEmail") == ["desk@example.org"]
    [item] = catalogue.search("barley")
    record = ask(server, verb="GetRecord", metadataPrefix="oai_dc", identifier=f"urn:windrow:{item['id']}")
    assert texts(record, "dc:format") == [
        "message/rfc822"] and texts(record, "dc:source")[0].startswith("<a>&")


@pytest.mark.parametrize("arguments, code", [
    ("verb=Sing", "badVerb"), ("", "badVerb"), ("verb=ListRecords", "badArgument"),
    ("verb=Identify&%3Cb=1", "badArgument"), ("verb=ListSets", "noSetHierarchy"),
    ("verb=ListRecords&metadataPrefix=marc", "cannotDisseminateFormat"),
    ("verb=ListRecords&metadataPrefix=oai_dc&from=2001", "badArgument"),
    ("verb=ListRecords&metadataPrefix=oai_dc&from=2001-01-01&until=2999-01-01T00:00:00Z", "badArgument"),
    ("verb=ListRecords&metadataPrefix=oai_dc&until=2001-01-01", "noRecordsMatch"),
    ("verb=ListRecords&resumptionToken=1_7_99999_0", "badResumptionToken"),
    ("verb=ListRecords&resumptionToken=x&metadataPrefix=oai_dc", "badArgument"),
    ("verb=ListMetadataFormats&identifier=%22x", "idDoesNotExist"),
])
def test_errors(server, arguments, code):
    response = ElementTree.fromstring(server.send(f"/oai?token={server.token}&{arguments}".rstrip("&")).body)
    assert response.find("o:error", NAMES).get("code") == code


def test_an_update_ends_a_harvest_and_the_next_one_sees_it(index, sources):
    index.build(write_files(sources, FILES))
    with Server(index) as server:
        first = ask(server, verb="ListIdentifiers", metadataPrefix="oai_dc")
        index.build(write_files(sources, {"new.txt": "oat"}))
        stale = ask(server, verb="ListIdentifiers", resumptionToken=texts(first, "o:resumptionToken")[0])
        again = ask(server, verb="ListIdentifiers", metadataPrefix="oai_dc",
                    **{"from": texts(first, "o:responseDate")[0]})
    assert stale.find("o:error", NAMES).get("code") == "badResumptionToken"
    assert again.find(".//o:resumptionToken", NAMES).get("completeListSize") == str(len(FILES) + 1)
