"""Entities, against libphonenumber's examples and python-stdnum's checksums."""

import random
import string

import phonenumbers
import pytest
from stdnum import iban, luhn

from program import json_of, refusal, settings

ON = settings("entities", enabled="true")
WRITTEN = {
    "phone": [
        "+1 713 555 0142", "(713) 555-0143", "713.555.0144", "1-800-555-0145", "+44 (0)20 7946 0958",
        "020 7946 0959", "01 23 45 67 89", "0049 30 1234 5678", "+4930901820"
    ],
    "url": ["https://www.Example.org/a/b?c=1", "www.example.com", "http://mail.example.org:8080/x_(y)"],
    "ip": ["192.0.2.7", "198.51.100.255", "2001:db8::ff00:42:8329"],
    "money": [
        "$1,250.50", "1.250,50 \u20ac", "EUR 1 000 000", "$2.5 million", "\u00a33k", "CHF 1'200",
        "40 dollars", "$2.345"
    ],
    "card": ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"],
    "iban": ["DE89 3704 0044 0532 0130 00", "gb82west12345698765432"],
}
NEITHER = """On 01-02-2001 10:30, 2001-06-30 and 01.02.2001 10 came; SSN 123-45-6789, ZIP 02139-4307,
ISBN 0-306-40615-2, version 1.2.3.4.5, 999.1.1.1, v1.2.3.4, at 12:30:45, Face::add,
00:1a:2b:3c:4d:5e, +37.774929, order 7135550142, pi 3.4111111111111111,
4111 1111 1111 1112, DE89 3704 0044 0532 0130 01, PHP 5, $HOME, 1,250.50, http://, www."""


@pytest.fixture(scope="module")
def found(index_of):
    files = {f"{kind}{number}": f"Noted ({text}), and then {text}.\n"
             for kind, texts in WRITTEN.items() for number, text in enumerate(texts)}
    return index_of(files | {"neither": NEITHER, "fax": "Fax: 555-0199", "link": "see http://203.0.113.9/x"},
                    *ON)


def test_each_is_found_as_written_and_nothing_else_is(found):
    expected = {
        f"{kind}{number}": {kind: [text]}
        for kind, texts in WRITTEN.items() for number, text in enumerate(texts)
    }
    expected |= {"neither": {}, "fax": {"phone": ["555-0199"]},
                 "link": {"url": ["http://203.0.113.9/x"], "ip": ["203.0.113.9"]}}
    assert {item["path"]: item["entities"] for item in found.items("--fields", "path,entities")} == expected
    assert json_of("show", found.folder, found.by_path()["fax"]["id"])[0]["entities"] == expected["fax"]
    for kind, texts in WRITTEN.items():
        assert found.paths(f"entity:{kind}") == sorted(path for path in expected if kind in expected[path])
        for number, text in enumerate(texts):
            assert f"{kind}{number}" in found.paths(f'{kind}:"{text}"')
    found.assert_whole()


@pytest.mark.parametrize(
    "query, paths", {
        "phone:7135550142": "phone0",
        "phone:+17135550143": "phone1",
        'phone:"800 555 0145"': "phone3",
        "phone:0144": "phone2",
        'phone:"020 7946 0958"': "phone4",
        "phone:+442079460959": "phone5",
        "phone:+493012345678": "phone7",
        "phone:+447135550142": "",
        "url:example.org": "url0 url2",
        "url:http://example.org/a/*": "url0",
        "url:example.org/a": "",
        "ip:192.0.2.0/24": "ip0",
        "ip:192.0.0.0/4": "ip0 ip1 link",
        "ip:2001:DB8:0:0:0:ff00:42:8329": "ip2",
        "money:1250.5": "money0 money1",
        "money:$1250.50": "money0",
        "money:1m..": "money2 money3",
        "money:$2..$50": "money6 money7",
        'money:"gbp 3000"': "money4",
        "card:4111111111111111": "card0",
        "card:*4444": "card1",
        "iban:GB*": "iban1",
        "iban:de89370400440532013000": "iban0",
        "noted NOT (entity:phone OR money:* OR url:* OR entity:ip OR card:*)": "iban0 iban1",
    }.items())
def test_a_value_is_found_however_it_is_written(found, query, paths):
    assert found.paths(query) == paths.split()


@pytest.mark.parametrize("query", [
    "entity:dog", "phone:12", "ip:1.2.3", "ip:1.2.3.4/33", "money:lots", "money:$5..$1",
    "card:4111111111111112", "iban:DE00"
])
def test_a_wrong_value_is_refused(found, query):
    assert refusal("search", found.folder, query, status=2)


def test_checksums_and_phone_formats_agree_with_other_libraries(index_of):
    chance = random.Random(4)

    def digits(count):
        return "".join(chance.choices(string.digits, k=count))

    cards = [
        start + digits(size - len(start))
        for start, size in [("4", 16), ("52", 16), ("37", 15), ("6011", 16)] * 200
    ]
    ibans = [country + digits(size - 2) for country, size in [("DE", 22), ("AT", 20), ("LU", 20)] * 1000]
    examples = filter(None, map(phonenumbers.example_number, sorted(phonenumbers.SUPPORTED_REGIONS)))
    phones = {
        phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
        for number in examples
    }
    phones = sorted(text for text in phones if sum(map(str.isdigit, text)) >= 8)
    index = index_of({"card": "\n".join(cards), "iban": "\n".join(ibans), "phone": "\n".join(phones)}, *ON)
    listed = {
        item["path"]: item["entities"][item["path"]]
        for item in index.items("--fields", "path,entities")
    }
    assert listed == {"card": list(filter(luhn.is_valid, cards)), "phone": phones,
                      "iban": [number for number in ibans if iban.is_valid(number, check_country=False)]}
