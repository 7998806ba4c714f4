"""jobs/exposure.toml tells addresses from passwords that look like them, by the column."""

import csv
import io
import json
import random
import sqlite3

import pytest

from program import json_of, settings
from samples import message, write_files
from test_exposure import JOB, PASSWORD, files_that_hold

LOOKALIKES = ["P@{}.word", "Hunter2{}@work.com", "{}@gmail.com", "#1{}@x.net!", "a:{}@b.de",
              "a,b;c|{}@b.info", "my {}@home.org key", "it's\"{}@q.com", "{}%40enc.com", "{}@a.com@b.com"]
ORDINARY = ["123456", "password", "email", "a:b", "x,y"]


def make_people(count):
    chance = random.Random(1)
    people = []
    for number in range(count):
        is_tricky = number % 13 == 0 or number >= count - len(LOOKALIKES)
        secret = LOOKALIKES[number % len(LOOKALIKES)].format(f"{PASSWORD}{number}")
        people.append({"id": number, "name": f"name{number}",
                       "a": f"user{number}@{chance.choice(['example.org', 'mail.de', 'x.museum'])}",
                       "b": secret if is_tricky else chance.choice(ORDINARY),
                       "c": f"spare{number}@example.net" if number % 40 == 7 else None})
    return people


PEOPLE = make_people(600)
NAMES = {"id": "id", "name": "name", "a": "E-Mail", "b": "Password", "c": "recovery"}


def combos(form):
    return "".join(form.format(**person) + "\n" for person in PEOPLE)


def table(header, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*header, *(person.values() for person in PEOPLE)])
    return text.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE log (id, name, a, b, c)")
    connection.execute("CREATE TABLE people (id, name, a, b, c)")
    connection.executemany("INSERT INTO log VALUES (:id, :name, 'x', :a, NULL)", PEOPLE)
    connection.executemany("INSERT INTO people VALUES (:id, :name, :a, :b, :c)", PEOPLE)
    return connection


def mysql():
    def value(cell):
        return "NULL" if cell is None else "'" + str(cell).replace("'", "\\'").replace('"', '\\"') + "'"
    tuples = ",".join(f"({','.join(map(value, person.values()))})" for person in PEOPLE)
    return f"-- MySQL dump 10.13\nINSERT INTO `people` VALUES {tuples};\n"


def postgres():
    rows = "".join("\t".join("\\N" if cell is None else str(cell) for cell in person.values()) + "\n"
                   for person in PEOPLE)
    return f"-- PostgreSQL database dump\nCOPY public.people (id, name, a, b, c) FROM stdin;\n{rows}\\.\n"


LOGINS = {person["a"] for person in PEOPLE}
BOTH = LOGINS | {person["c"] for person in PEOPLE if person["c"]}
SEPARATORS = [":", ";", ",", "|", "\t", " ", " : ", ", ", "::", "----", "/", "="]
DUMPS = {
    **{f"combos {number}": (combos("{a}" + separator + "{b}"), LOGINS)
       for number, separator in enumerate(SEPARATORS)},
    "named combos": (combos("{name}:{a}:{b}"), LOGINS),
    "stolen logins": (combos("https://shop.example.com/login:{a}:{b}"), LOGINS),
    "remarks": (combos("{a}:{b} | Plan = Gold").replace(":my ", ":"), LOGINS),
    "no addresses": (combos("{name}:{b}") + "last:123\n", set()),
    "padded names": (combos("{name} : {b}"), set()),
    "words of a header": (combos("{id},{a},{b}").replace("\n1,", "\n0,password,webmail\n1,"), LOGINS),
    "mixed separators": ("".join(f"{person['a']}{';' if person['id'] % 39 == 0 else ':'}{person['b']}\n"
                                 for person in PEOPLE), LOGINS),
    "labels": (combos("URL: https://example.com/\nUser: {a}\nPassword: {b}\n").replace(": my ", ": ")
               .replace("a,b;c|", "").replace("it's\"", "").replace(" a:", " "), LOGINS),
    "csv": (table([]), BOTH),
    "csv with names": (table([NAMES.values()], delimiter=";", quoting=csv.QUOTE_ALL), BOTH),
    "csv with letters": (table([NAMES.keys()], delimiter="\t"), BOTH),
    "json": (json.dumps(PEOPLE), BOTH),
    "json indented": (json.dumps({"users": PEOPLE}, indent=1), BOTH),
    "json lines": ("\n".join(map(json.dumps, PEOPLE)), BOTH),
    "json rows": (json.dumps([list(person.values()) for person in PEOPLE]), BOTH),
    "json by address": (json.dumps({person["a"]: person["b"] for person in PEOPLE[:60]}),
                        {person["a"] for person in PEOPLE[:60]}),
    "mysql": (mysql(), BOTH),
    "postgres": (postgres(), BOTH),
    "sqlite dump": ("\n".join(database().iterdump()), BOTH),
    "sqlite": (database().serialize(), BOTH),
}

ANN, BO, CY = "ann@example.org", "bo@other.net", "cy@third.museum"
SECRET = f"{PASSWORD}@work.com"
SMALL = {
    "comma": (f"{ANN},P@{PASSWORD}.word", {ANN}),
    "colon": (f"{ANN}:{SECRET}", {ANN}),
    "header": (f"user,password,email\nann,{SECRET},{ANN}\n", {ANN}),
    "member": (json.dumps({"email": ANN, "auth": {"pwd": SECRET}, "backup": BO}), {ANN, BO}),
    "create": (f"CREATE TABLE t (\n id int(11),\n `pass` text,\n x text\n);\n"
               f"INSERT INTO t VALUES (1,'{SECRET}','{ANN}');\n", {ANN}),
    "log": (f"12:00:01 sign-in of {ANN} failed with password={SECRET} twice\n", {ANN}),
    "in a cell": (json.dumps([{"line": f"{ANN}:{SECRET}"}]), {ANN}),
    "two columns": (f"Von,An\n{ANN},{BO}\n", {ANN, BO}),
    "recipients": (f"{ANN};{BO};{CY}\n", {ANN, BO, CY}),
    "sentence": (f"{ANN}, {BO}\n", {ANN, BO}),
    "notes": ("id,note\n" + "1,called them twice\n" * 30 + f"2,write to {ANN} instead\n", {ANN}),
    "sparse log": ("12:00:01 cache was flushed\n" * 30 + f"12:00:02 login by {ANN}\n", {ANN}),
    "settings": ("colour: red\n" * 30 + f"owner: {ANN}\n", {ANN}),
    "few logins": ("name:123\n" * 50 + f"{ANN}:123\n", {ANN}),
    "joined lists": (combos("{a}:123") + "".join(f"n:{n}@late.org\n" for n in range(20)),
                     LOGINS | {f"{n}@late.org" for n in range(20)}),
    "two address columns": (combos("{a}:{name}@example.com:123"),
                            LOGINS | {f"{person['name']}@example.com" for person in PEOPLE}),
}
CASES = DUMPS | SMALL


@pytest.fixture(scope="module", params=[(1, []), (2, settings("work", part_size="4K"))],
                ids=["whole", "in parts"])
def exposure(index_of, request):
    ranks, options = request.param
    files = {name: content for name, (content, _) in CASES.items()}
    body = f"From: {ANN}\nSent: Monday\nTo: {BO}; {CY}\nSubject: keys\n\nHello,\nYour password: {SECRET}\n"
    return index_of(files | {"reply.eml": message(body)}, *JOB, *options, ranks=ranks)


@pytest.fixture(scope="module")
def addresses(exposure, tmp_path_factory):
    # A pattern gives only the first address that it fits in a record, so each address has its own.
    patterns = set().union(*(expected for _, expected in CASES.values())) | {f"{start}*" for start in "1hipz"}
    listed = write_files(tmp_path_factory.mktemp("patterns"), {"list": "\n".join(sorted(patterns))}) / "list"
    found = {}
    for hit in json_of("email", exposure.folder, "--from", listed):
        found.setdefault(hit["path"], set()).add(hit["address"])
    return found


@pytest.mark.parametrize("name", CASES)
def test_a_dump_gives_its_addresses_and_no_password(addresses, name):
    assert addresses.get(name, set()) == CASES[name][1]


def test_quoted_headers_form_no_table(addresses):
    assert addresses["reply.eml"] >= {ANN, BO, CY}


def test_no_password_is_in_the_files_of_the_index(exposure):
    assert files_that_hold("user19", exposure.folder)
    assert files_that_hold(PASSWORD, exposure.folder) == set()


def test_a_listed_domain_keeps_no_password(index_of):
    index = index_of({"a": combos("{a}:{b}")}, *JOB, "--set=index.domains=work.com")
    assert index.email("*") == []
