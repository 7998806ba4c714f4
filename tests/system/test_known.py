"""`windrow known` and `--known`."""

import contextlib
import hashlib
import random
import sqlite3

import pytest

from program import Index, json_of, refusal, run, settings
from samples import flip_byte, mbox, message, numbered_messages, write_files, zip_of

SYSTEM = {"kernel.txt": b"stock kernel notes\n", "licence.txt": b"stock licence terms\n"}
OWN = b"a letter of our own\n"


def digest(name, content):
    return hashlib.new(name, content).hexdigest()


def lines(form, start=""):
    return start + "".join(
        form.format(name=name, **{kind: digest(kind, content)
                                  for kind in ("md5", "sha1", "sha256")}) for name, content in SYSTEM.items())


def make_set(folder, *lists):
    [summary] = json_of("known", *lists, "-o", folder / "known.set")
    return folder / "known.set", summary


def set_of(folder, content):
    (folder / "list").write_bytes(content.encode() if isinstance(content, str) else content)
    path, summary = make_set(folder, folder / "list")
    assert summary["skipped"] == 0
    return path.read_bytes()


LISTS = {
    "spaced": ("sha1", lines("{name}, {md5}, {sha1}\n", "name, md5, sha1\n")),
    "sum": ("md5", lines("{md5} *" + digest("sha256", OWN) + "\n", "# stock files\n\n")),
    "tagged": ("sha1", lines("SHA1 (old " + digest("md5", OWN) + " copy) = {sha1}\n")),
    "windows":
    ("sha256", lines("SHA256    {sha256}   C:\\{name}\r\n",
                     "\r\nAlgorithm Hash Path\r\n--- --- ---\r\n").upper().encode("utf-16")),
    "nsrl":
    ("sha1",
     lines('"{sha1}","{md5}","0A1B2C3D","caf\xe9, "{name}",19,1,"358",""\r\n',
           '"SHA-1","MD5","CRC32","FileName","FileSize","ProductCode","OpSystemCode","SpecialCode"\r\n').
     upper().encode("latin-1")),
    "hashdeep": ("sha256",
                 lines("19,{md5},{sha256},/{name}\n",
                       "%%%% HASHDEEP-1.0\n%%%% size,md5,sha256,filename\n## Invoked from: /\n")),
    "sheet":
    ("md5", lines(digest("md5", OWN) + ";{name};{md5}\r;;\r", "\ufeffStock files\rid;Name;MD5 hash\r")),
}


@pytest.mark.parametrize("form", LISTS)
def test_a_list_in_any_form_gives_the_set_of_its_bare_hashes(tmp_path, form):
    kind, content = LISTS[form]
    assert set_of(tmp_path, content) == set_of(tmp_path, lines("{%s}\n" % kind))


def test_an_nsrl_database_an_index_and_a_set_give_their_hashes(tmp_path, index_of):
    expected = set_of(tmp_path, lines("{sha256}\n"))
    with sqlite3.connect(tmp_path / "rds.db") as database:
        database.execute("CREATE TABLE METADATA (sha256, sha1, md5, file_name)")
        database.execute("CREATE VIEW FILE AS SELECT * FROM METADATA")
        rows = [[digest(kind, content).upper() for kind in ("sha256", "sha1", "md5")] + [name]
                for name, content in SYSTEM.items()]
        database.executemany("INSERT INTO METADATA VALUES (?, ?, ?, ?)", rows * 2)
    for source in tmp_path / "rds.db", index_of(SYSTEM).folder, tmp_path / "known.set":
        path, summary = make_set(tmp_path, source)
        assert (summary["hashes"], path.read_bytes()) == (2, expected)
    assert path.stat().st_mode & 0o077 == 0


NAMES = [f"file{number}" for number in range(3000)]


def file_row(name, package=1):
    hashes = [digest(kind, name.encode()).upper() for kind in ("sha256", "sha1", "md5")]
    return [*(f"'{each}'" for each in hashes), "'0A1B2C3D'", f"'{name}; it''s\n-- \"x'", "7", str(package)]


FILE_COLUMNS = ["sha256", "sha1", "md5", "crc32", "file_name", "file_size", "package_id"]


def minimal_release():
    def insert(*row):
        return f"INSERT INTO FILE({','.join(FILE_COLUMNS)}) VALUES({','.join(file_row(*row))});"

    def where(*row):
        return "WHERE " + " AND ".join(map("=".join, zip(FILE_COLUMNS, file_row(*row))))
    base = [f"CREATE TABLE FILE ({','.join(FILE_COLUMNS)}, PRIMARY KEY ({','.join(FILE_COLUMNS)}));",
            *map(insert, NAMES), insert("file2", 2)]
    delta = [*(insert(name + "new") for name in NAMES), insert("brief"),
             f"DELETE FROM FILE {where('brief')};", "DELETE FROM FILE WHERE rowid=5;",
             f"DELETE FROM FILE {where('file1')};", f"DELETE FROM FILE {where('file2')};",
             f"UPDATE FILE SET sha256={file_row('mended')[0]} {where('file3')};"]
    return base, delta


def full_release():
    def insert(number, name):
        sha256, sha1, md5 = file_row(name)[:3]
        return (f"INSERT INTO METADATA(metadata_id,object_id,key_hash,md5,sha1,sha256) "
                f"VALUES({number},{number % 100},{file_row('key')[0]},{md5},{sha1},{sha256});")
    base = ["CREATE TABLE METADATA (metadata_id PRIMARY KEY, object_id, key_hash, md5, sha1, sha256);",
            "CREATE TABLE PACKAGE_OBJECT (object_id PRIMARY KEY);",
            "CREATE VIEW FILE AS SELECT sha256, sha1, md5 FROM METADATA NATURAL JOIN PACKAGE_OBJECT;",
            *(f"INSERT INTO PACKAGE_OBJECT VALUES({number});" for number in range(100)),
            *(insert(number, name) for number, name in enumerate(NAMES))]
    delta = [*(insert(5000 + number, name + "new") for number, name in enumerate(NAMES)),
             "DELETE FROM METADATA WHERE metadata_id=1;", "DELETE FROM PACKAGE_OBJECT WHERE object_id=9;",
             f"UPDATE METADATA SET sha256={file_row('mended')[0]} WHERE metadata_id=3;"]
    return base, delta


def script(statements):
    return "\n".join(["BEGIN TRANSACTION;", *statements, "COMMIT;\n"])


@pytest.mark.parametrize("release", [minimal_release, full_release])
def test_a_delta_gives_what_its_database_holds_once_it_is_applied(tmp_path, release):
    base, delta = release()
    with contextlib.closing(sqlite3.connect(tmp_path / "rds.db")) as database:
        database.executescript(script(base))
        untouched = (tmp_path / "rds.db").read_bytes()
        database.executescript(script(delta))
        expected = set_of(tmp_path, "\n".join(row[0] for row in database.execute("SELECT sha256 FROM FILE")))
    write_files(tmp_path, {"old.db": untouched, "delta.sql": script(delta), "1.sql": script(delta[:-2]),
                           "2.sql": "-- The next quarter\n" + script(delta[-2:])})
    for names in ["old.db", "delta.sql"], ["delta.sql", "old.db"], ["old.db", "1.sql", "2.sql"]:
        assert make_set(tmp_path, *(tmp_path / name for name in names))[0].read_bytes() == expected
    assert (tmp_path / "old.db").read_bytes() == untouched

    added = set_of(tmp_path, "\n".join(digest("sha256", f"{name}new".encode()) for name in NAMES))
    assert "found no row" in run("known", tmp_path / "delta.sql", "-o", tmp_path / "known.set").stderr
    assert (tmp_path / "known.set").read_bytes() == added


def test_a_delta_that_cannot_be_applied_is_refused(tmp_path):
    base, delta = minimal_release()
    with contextlib.closing(sqlite3.connect(tmp_path / "rds.db")) as database:
        database.executescript(script(base))
    cases = {"cut short": script(delta)[:-9], "no such table": script(full_release()[1]),
             "not authorized": script([f"ATTACH '{tmp_path}/other.db' AS other;"])}
    for cause, text in cases.items():
        (tmp_path / "delta.sql").write_text(text)
        assert cause in refusal("known", tmp_path / "rds.db", tmp_path / "delta.sql", "-o", tmp_path / "set",
                                status=1)


def test_known_files_are_set_aside_but_never_taken_from_a_message(tmp_path):
    installer = zip_of({"inner.txt": "unseen"})
    (tmp_path / "list").write_text(lines("{md5}\n") + digest("sha1", installer))
    sources = write_files(
        tmp_path / "sources", {
            "kernel.txt":
            SYSTEM["kernel.txt"], "own.txt":
            OWN, "installer.zip":
            installer, "backup.zip":
            zip_of(SYSTEM), "mail.eml":
            message("hello",
                    {"licence.txt": SYSTEM["licence.txt"], "all.zip": zip_of({"k": SYSTEM["kernel.txt"]})})
        })
    index = Index(tmp_path / "index").build(sources, "--known",
                                            make_set(tmp_path, tmp_path / "list")[0], ranks=2)
    known = sorted(path for path, status in index.statuses().items() if status == "known")
    assert known == ["backup.zip!/kernel.txt", "backup.zip!/licence.txt", "installer.zip", "kernel.txt"]
    assert index.paths("status:known") == known
    assert index.paths("stock OR unseen") == ["mail.eml!/all.zip!/k", "mail.eml!/licence.txt"]
    index.assert_whole()


def test_a_new_set_changes_what_an_index_already_has(tmp_path, index):
    box = mbox(numbered_messages(random.Random(1), 3000))
    sources = write_files(tmp_path / "sources", {"own.txt": OWN, "backup.zip": zip_of(SYSTEM), "box": box})
    small_slices = settings("work", slice_size="256K")

    def known_after(*listed):
        (tmp_path / "list").write_text("\n".join(digest("sha1", content) for content in listed))
        index.build(sources, *small_slices,
                    *(["--known", make_set(tmp_path, tmp_path / "list")[0]] if listed else []))
        return index.paths("status:known"), index.count("kind:message")
    assert known_after(OWN) == (["own.txt"], 3000)
    assert known_after(SYSTEM["kernel.txt"], box) == known_after() == (["backup.zip!/kernel.txt", "box"], 0)
    assert known_after(b"other") == ([], 3000)
    index.assert_whole()


def test_hashes_that_differ_in_one_digit_do_not_match(tmp_path):
    chance = random.Random(1)
    files = {f"{number}.txt": f"file {number}\n".encode() for number in range(600)}
    listed = set(chance.sample(sorted(files), 300))
    hashes = [chance.randbytes(20).hex() for _ in range(200_000)]
    for name, content in files.items():
        own = digest(chance.choice(["md5", "sha1", "sha256"]), content)
        place = chance.choice([0, len(own) - 1, chance.randrange(len(own))])
        hashes.append(own if name in listed else f"{own[:place]}{int(own[place], 16) ^ 1:x}{own[place + 1:]}")
    (tmp_path / "list").write_text("\n".join(hashes))
    path, summary = make_set(tmp_path, tmp_path / "list")
    assert summary["hashes"] == len(hashes)
    index = Index(tmp_path / "index").build(write_files(tmp_path / "sources", {"a.zip": zip_of(files)}),
                                            "--known", path)
    assert {item["name"] for item in index.items("--status", "known")} == listed


def test_bad_lists_and_sets_are_named(tmp_path, sources):
    write_files(
        tmp_path, {
            "prose": "no hashes here\n", "cut": lines("{md5}\n") + "0123456789abcdef0123456789abcde\n",
            "rds.zip": zip_of({"NSRLFile.txt": ""})
        })
    output = tmp_path / "known.set"
    assert "holds no MD5" in refusal("known", tmp_path / "prose", "-o", output, status=1)
    assert "unpack it" in refusal("known", tmp_path / "rds.zip", "-o", output, status=1)
    assert "not a set" in refusal("known", tmp_path / "cut", "-o", tmp_path / "prose", status=1)
    assert "-o SET" in refusal("known", tmp_path / "cut", status=2)
    assert not output.exists()
    assert "line 3" in run("known", tmp_path / "cut", "-o", output).stderr

    job = ["index", sources, "-o", tmp_path / "index", "--known"]
    assert "windrow known" in refusal(*job, tmp_path / "cut", status=1)
    flip_byte(output)
    assert "damaged" in refusal(*job, output, status=1)
