"""A file that is unreadable, damaged or strange is an item, and its siblings go on."""

import io
import os
import random
import re
import socket
import tarfile
import zipfile

import pytest

from program import Index, json_of, on_terminal, output_of, settings
from samples import COMPRESSORS, POSTSCRIPT, mbox, message, prose, tar_gz_of, tar_of, write_files, zip_of

MEMBERS = {f"{number}.txt": f"member{number}\n" + prose(random.Random(number), 200) for number in range(10)}
CONTROLS = "\x1b]0;title\x07 \x1b[31m \x9b31m \x08\x7f"


def test_unreadable_files_and_folders_are_items_and_are_read_once_they_can_be(unprivileged):
    folder, as_user = unprivileged
    sources = write_files(folder / "sources", {"open": "word", "shut": "word", "vault/inner": "word"})
    index = Index(folder / "index")
    for name in ("shut", "vault"):
        (sources / name).chmod(0)
    index.build(sources, ranks=2, **as_user)
    assert index.statuses() == {"open": "ok", "shut": "unreadable", "vault": "unreadable"}
    assert all("Permission denied" in item["reason"] for item in index.items("--status", "unreadable"))

    for name in ("shut", "vault"):
        (sources / name).chmod(0o755)
    assert index.build(sources, **as_user).statuses() == {"open": "ok", "shut": "ok", "inner": "ok"}


def test_prune_keeps_what_an_unreadable_folder_hides(unprivileged):
    folder, as_user = unprivileged
    sources = write_files(folder / "sources", {"vault/inner": "word"})
    index = Index(folder / "index").build(sources, **as_user)
    (sources / "vault").chmod(0)
    assert index.build(sources, "--prune", **as_user).statuses() == {"vault": "unreadable", "inner": "ok"}


def test_links_pipes_sockets_and_devices_are_listed_and_never_opened(index, sources, monkeypatch):
    write_files(sources, {"plain": "word"})
    links = {"loop": ".", "self": "self", "dangling": "absent", "endless": "/dev/zero"}
    for name, target in links.items():
        (sources / name).symlink_to(target)
    os.mkfifo(sources / "fifo")
    # A socket's path must be short.
    monkeypatch.chdir(sources)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
    index.build(sources, "/dev/zero")
    special = dict.fromkeys([*links, "fifo", "socket", "zero"], "unsupported")
    assert index.statuses() == special | {"plain": "ok"}
    assert "absent" in index.by_path()["dangling"]["reason"]


def test_a_link_that_is_named_as_an_input_is_followed(tmp_path, index, sources):
    (tmp_path / "link").symlink_to(write_files(sources, {"a": "word"}))
    [item] = index.build(tmp_path / "link").items()
    assert item["source"] == str(sources / "a")


def test_any_name_gives_valid_json_and_its_own_native(index, sources):
    names = [b"caf\xe9", b"caf\xe8", b"\xff\xfe/inner", b"new\nline", b'"quote\\', b"-dash", b"a!/b",
             b"x" * 255]
    write_files(sources, {os.fsdecode(name): f"word {name.hex()} a@b.org" for name in names})
    index.build(sources, ranks=2)
    assert len({item["source"].encode() for item in index.items()}) == len(names)
    natives = {index.native(hit).decode() for hit in index.search("word")}
    assert natives == {f"word {name.hex()} a@b.org" for name in names}
    assert len(index.email("a@b.org")) == output_of("items", index.folder).count("\n") == len(names)
    assert index.build(sources, "--prune").summary["files_unchanged"] == len(names)


def test_a_cut_container_is_in_trouble_and_keeps_its_early_members(index_of):
    whole = {"a.zip": zip_of(MEMBERS), "a.tar": tar_of(MEMBERS), "a.tar.gz": tar_gz_of(MEMBERS),
             "a.eml": message("Cover", MEMBERS)}
    cut = {name: content[:len(content) * 2 // 3] for name, content in whole.items()}
    index = index_of(cut | {"b": "word"})
    items = index.by_path()
    assert all(items[name]["status"] == "partial" and items[name]["reason"] for name in whole)
    assert index.paths("member0") == sorted(f"{name}!/0.txt" for name in whole)
    assert items["b"]["status"] == "ok"


def test_a_cut_stream_never_passes_for_whole(index_of):
    index = index_of({name: pack(MEMBERS["0.txt"].encode())[:-6] for name, pack in COMPRESSORS.items()})
    statuses = index.statuses()
    assert {statuses[name] for name in COMPRESSORS} <= {"partial", "corrupt"}


def test_a_bad_zip_member_costs_only_itself(index_of):
    stored = zip_of({"a": "first", "b": "second", "c": "third"}, zipfile.ZIP_STORED)
    locked = bytearray(stored)
    locked[6] |= 1
    locked[locked.index(b"PK\1\2") + 8] |= 1
    index = index_of({"changed": stored.replace(b"second", b"sekond"), "locked": bytes(locked)})
    assert {item["path"]: item["status"] for item in index.items("--status", "trouble")} == {
        "changed!/b": "corrupt", "locked!/a": "encrypted"}
    assert index.count("third") == 2


def test_members_with_paths_that_lead_outside_are_never_written(tmp_path, index, sources):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
    members = dict.fromkeys(["link/escaped", "../../../escaped", str(tmp_path / "escaped")], "word")
    index.build(write_files(sources, {"a.tar": buffer.getvalue()[:512] + tar_of(members)}), cwd=sources)
    assert index.count("word") == len(members)
    assert not any(tmp_path.rglob("escaped"))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 20))])
def test_every_mangled_file_is_an_item_and_no_parser_crashes(index_of, seed):
    chance = random.Random(seed)
    few = {"a.txt": prose(chance, 9), "b.html": "<html><body><p>Text &amp; <a href='http://a.org/'>link</a>"}
    letter = message("Cover", few | {"c.eml": message("Inner")})
    originals = [zip_of(few), tar_of(few)[:3072], letter, mbox([letter] * 3), POSTSCRIPT,
                 *(pack(tar_of(few)) for pack in COMPRESSORS.values())]
    files = {}
    for number in range(400):
        content = bytearray(chance.choice(originals))
        for _ in range(chance.randint(1, 6)):
            start = chance.randrange(len(content))
            content[start:start + chance.choice([1, 1, 9])] = chance.randbytes(chance.choice([1, 1, 4]))
        files[str(number)] = bytes(content)
    index = index_of(files, *settings("work", slice_size="1K"), ranks=2)
    items = index.items()
    assert {item["path"] for item in items if item["parent"] is None} == files.keys()
    assert [item for item in items if item["status"] == "crashed"] == []
    assert all(item["reason"] for item in items if item["status"] != "ok")
    index.assert_whole()


def test_control_characters_never_reach_a_terminal(index, sources):
    text = f"word {CONTROLS} a@b.org over\rwritten\n" + "plain padding\n" * 50
    encoded = "=?utf-8?q?{}?=".format("".join(f"={byte:02X}" for byte in CONTROLS.encode()))
    letter = f"From: {encoded} <a@b.org>\nTo: c@d.org\nSubject: word {encoded}\n\n{text}"
    write_files(sources, {f"text{CONTROLS}": text, "mail": letter, "zip": zip_of({CONTROLS: text}),
                          f"gone{CONTROLS}": ""})
    (sources / "link").symlink_to(CONTROLS)
    index.build(sources, "--custodian", f"Ann {CONTROLS}")
    assert len([hit for hit in index.search("padding", "--fields", "text") if "\x1b" in hit["text"]]) == 3

    commands = [["search", "word"], ["search", "word", "--fields", "path,meta,meta.subject,snippet,text"],
                ["email", "a@b.org"], ["items"], ["items", "--fields", "source,custodian,text"]]
    commands += [["show", item["id"], *form] for item in index.items() for form in ([], ["--text"])]
    screens = [on_terminal(command, index.folder, *rest, *form)
               for command, *rest in commands for form in ([], ["--json"])]
    screens.append(on_terminal("items", sources / CONTROLS, status=1))
    screens.append(on_terminal("search", index.folder, f"date:{CONTROLS}", status=2))
    (sources / f"gone{CONTROLS}").unlink()
    screens.append(on_terminal(*index.job(sources)).partition("Read 0")[2])
    assert "gone" in screens[-1]
    for shown in screens:
        without_our_own = re.sub(r"\x1b\[[01]m|\r\n|\t", "", shown)
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]", without_our_own), shown


def test_a_native_is_not_written_to_a_terminal(reference):
    [item] = json_of("items", reference.folder, "--limit", 1)
    assert "redirect" in on_terminal("show", reference.folder, item["id"], "--native", status=2)
