"""Chat exports become a message for each conversation and day."""

import io
import json
import random
import shutil
import zipfile
from datetime import datetime, timedelta

import pytest

import chat_samples as chats
from chat_samples import ANN, BOB, PEOPLE, TALK, WRITERS, ZOE, Said, within
from program import CHECKOUT, WINDROW, Index, json_of, output_of, settings
from samples import write_files, zip_of

DAY = "application/x-chat-day+zip"
CHICAGO = "--set=timezone=America/Chicago"
each_writer = pytest.mark.parametrize("name", [writer.__name__ for writer in WRITERS])


def days_of(index, folder=""):
    """By their first times. The greetings in an SMS backup are left out."""
    days = [item for item in index.items() if item["type"] == DAY and f"/{folder}" in item["source"]]
    return sorted((day for day in days if not day["meta"].get("date", "").startswith("2020")),
                  key=lambda day: day["meta"].get("date", ""))


def dates_of(index, folder=""):
    return [day["meta"]["date"][:16] for day in days_of(index, folder)]


def hits_in(index, query, folder):
    return [hit for hit in index.search(query) if f"/{folder}" in hit["source"]]


def manifest_of(index, day):
    with zipfile.ZipFile(io.BytesIO(index.native(day))) as archive:
        assert archive.testzip() is None
        return json.loads(archive.read("rsmf_manifest.json"))


@pytest.fixture(scope="module")
def exports(index_of):
    """Each export unpacked, and zipped under a top folder."""
    files = {}
    for writer in WRITERS:
        files |= within(f"{writer.__name__}/unpacked", writer())
        members = within("top", writer() | {"note.txt": "a stray note"})
        files[f"{writer.__name__}/zipped.zip"] = zip_of(members)
    return index_of(files)


@each_writer
@pytest.mark.parametrize("form", ["unpacked", "zipped"])
def test_each_day_is_a_message_with_its_people_and_attachments(exports, name, form):
    place = f"{name}/{form}"
    first, second, third = days = days_of(exports, place)
    assert dates_of(exports, place) == ["2022-03-14T15:00", "2022-03-15T02:30", "2022-03-16T03:00"]
    assert all((day["kind"], day["status"], day["family"]) == ("message", "ok", day["id"]) for day in days)

    def found(query):
        return {hit["id"] for hit in hits_in(exports, query, place)}

    assert found('"turbine is late"') == {first["id"]}
    assert found('rebate "Встреча завтра" "with R&D soon"') == {second["id"]}
    assert found("from:zoë date:2022") == {second["id"]}
    assert found("to:zoë date:2022") == {day["id"] for day in days}
    [plan] = [hit for hit in hits_in(exports, "gearbox", place) if hit["parent"]]
    assert (plan["name"], plan["family"]) == ("plan.txt", first["id"])
    assert exports.native(plan) == TALK[1].files["plan.txt"]
    assert len(found("stray")) == (form == "zipped")


def test_nothing_is_in_trouble_and_no_export_is_a_document(exports):
    assert [item["path"] for item in exports.items() if item["status"] != "ok"] == []
    assert {hit["kind"] for hit in exports.search("turbine OR agreed")} == {"message"}


def test_addresses_and_what_is_no_message_stay_findable(exports):
    assert len(hits_in(exports, "from:ann@example.org address:zoe@example.org", "slack/zipped")) == 2
    assert len(hits_in(exports, "from:15555550103 OR from:5555550103", "sms/zipped")) == 2
    assert [hit["name"] for hit in hits_in(exports, "bees", "telegram_account/zipped")] == [
        "personal_information.json"]
    assert len(hits_in(exports, "protest", "rsmf/unpacked")) == 1


def test_copies_of_a_day_fold_and_different_days_do_not(exports):
    # Telegram's two exports agree. So do WhatsApp's, but for the notice on an iPhone's first day.
    kept = exports.search("kind:message date:2022", "--unique")
    assert len(kept) == 3 * (len(WRITERS) - 2) + 1


def test_a_native_is_the_archive_of_rsmf(exports):
    manifest = manifest_of(exports, days_of(exports, "slack/unpacked")[0])
    assert {each["display"]: each["email"] for each in manifest["participants"]} == chats.EMAILS
    assert [(event["timestamp"], event["participant"], event["body"]) for event in manifest["events"]] == [
        ("2022-03-14T15:00:00Z", "U1", TALK[0].text), ("2022-03-14T15:05:00Z", "U2", TALK[1].text)]
    assert manifest["events"][1]["attachments"] == [{"id": "1_plan.txt", "display": "plan.txt", "size": 23}]


def test_days_follow_the_zone_and_are_delivered_after_the_evidence_is_gone(index, sources, tmp_path):
    write_files(sources, within("slack", chats.slack()) | within("phone", chats.whatsapp_iphone()))
    index.build(sources, CHICAGO, "--natives")
    assert dates_of(index, "slack") == ["2022-03-14T15:00", "2022-03-15T18:00"]
    # WhatsApp writes the phone's own clock.
    assert dates_of(index, "phone") == ["2022-03-14T20:00", "2022-03-15T07:30", "2022-03-16T08:00"]
    day = days_of(index, "slack")[0]
    assert day["meta"]["subject"] == "Slack: #general, 2022-03-14 (UTC-05:00)"
    assert f"[21:30] {ZOE}: Встреча" in index.text(day)
    native = index.native(day)
    shutil.rmtree(sources)
    assert index.native(day) == native
    json_of("export", index.folder, "turbine", "-o", tmp_path / "volume")
    delivered = [path.read_bytes() for path in (tmp_path / "volume").rglob("*") if path.is_file()]
    assert native in delivered
    assert not any(b"rebate" in content for content in delivered)


def test_a_day_in_two_files_is_whole_whichever_is_indexed(index, sources, tmp_path):
    files = chats.slack()
    early = "general/2022-03-14.json"
    write_files(sources, {name: content for name, content in files.items() if name != early})
    index.build(sources)
    write_files(sources, {early: files[early]})
    index.build(sources)
    assert dates_of(index) == ["2022-03-14T15:00", "2022-03-15T02:30", "2022-03-16T03:00"]
    assert index.build(sources).summary["files_unchanged"] == len(files)
    alone = Index(tmp_path / "alone").build(sources / early)
    assert dates_of(alone) == ["2022-03-14T15:00", "2022-03-15T02:30"]


def test_edits_deletions_reactions_replies_and_notices_are_kept(index_of):
    def at(second, **members):
        return {"type": "message", "user": "U1", "ts": f"164727{second:04}.000000", **members}

    slack = chats.slack([]) | {"general/2022-03-14.json": json.dumps([
        at(0, subtype="channel_join", text="<@U1> has joined the channel"),
        at(1, text="ask <@U2> in <#C1> or <mailto:cy@example.org|Cy>",
           reactions=[{"name": "eyes", "users": ["U3"], "count": 1}]),
        at(2, text="half an emoji \ud83d", thread_ts="1647270001.000000",
           files=[{"id": "F1", "name": "gone.pdf"}], attachments=[{"title": "a preview"}]),
        at(3, subtype="message_changed", text="ten percent", previous={"text": "forty percent"}),
        at(4, subtype="message_deleted", text="", previous={"text": "shred it"}, deleted_by="U2")])}
    event = {"@odata.type": "#microsoft.graph.membersAddedEventMessageDetail", "members": [{"id": "u-1"}]}
    graph = [chats.graph_message(TALK[0]) | {"replies": [chats.graph_message(TALK[3])]},
             chats.graph_message(TALK[1]) | {"from": None, "body": {"content": "<systemEventMessage/>"},
                                             "eventDetail": event}]
    index = index_of({"slack.zip": zip_of(slack), "teams.json": json.dumps(graph).encode("utf-16")})
    [day] = days_of(index, "slack")
    assert index.text(day).split("\n[", 1)[1].splitlines()[:12] == [
        f"15:00] {ANN}: @{ANN} has joined the channel",
        f"[15:00] {ANN}: ask @{BOB} in #general or Cy (cy@example.org)",
        f"    :eyes: (1) {ZOE}",
        f"[15:00] {ANN}: (reply) half an emoji \ufffd",
        "    title: a preview",
        "    attached: gone.pdf",
        f"[15:00] {ANN}: ten percent",
        f"    edited by {ANN}, was: forty percent",
        f"[15:00] {ANN}: (deleted) ",
        f"    edited by {BOB}, was: shred it"]
    [gone] = index.search("name:gone.pdf")
    assert (gone["family"], gone["status"], gone["size"]) == (day["id"], "partial", 0)
    assert index.count(f'"members added {ANN}"') == index.count('"reply keep the rebate"') == 1


def test_two_phones_hold_the_same_day_of_a_chat_between_them(index_of):
    talk = [said for said in TALK if said.sender != ZOE] + [Said("2022-03-17T03:00", BOB, "agreed")]
    files = {}
    for other in [ANN, BOB]:
        chat = chats.telegram_chat(talk, other, "personal_chat", PEOPLE.index(other) + 1)
        files |= within(other, chats.whatsapp_android(talk, title=other) | {"result.json": json.dumps(chat)})
    # Telegram's attachment is missing from both.
    index = index_of(files, "--set=duplicates.date=false")
    assert (index.count("kind:message"), len(index.search("kind:message", "--unique"))) == (16, 8)


def test_an_iphone_names_the_chat_before_its_notices(index_of):
    def chat(title):
        lines = [f"{title}: \u200eMessages are end-to-end encrypted.", f"{title}: \u200eMissed voice call",
                 f"{ANN}: hi \u200e<This message was edited>", f"{BOB}: \u200eThis message was deleted.",
                 f"{BOB}: oops", f"{ANN}: \u200eimage omitted"]
        return "".join(f"[14.03.22, 15:00:00] {line}\r\n" for line in lines)

    index = index_of({"group.txt": chat("Pumps"), "direct.txt": chat(BOB)})
    [group], [direct] = days_of(index, "group"), days_of(index, "direct")
    assert (group["meta"]["title"], group["meta"]["to"]) == ("Pumps", [ANN, BOB])
    assert f"[15:00] {BOB}: Missed voice call" in index.text(direct)
    assert (f"[15:00] Missed voice call\n[15:00] {ANN}: hi\n    edited by {ANN}\n[15:00] {BOB}: (deleted)"
            in index.text(group))
    assert index.count("status:partial") == 2


def test_whatsapp_in_the_usual_locales(index_of):
    talk = [Said("2022-03-02T00:05", ANN, "one"), Said("2022-03-02T12:10", BOB, "two"),
            Said("2022-03-14T15:30", ANN, "three")]
    android = ["%d/%m/%Y, %H:%M", "%d.%m.%y, %H:%M", "%d/%m/%Y à %H:%M", "%d-%m-%Y %H:%M", "%Y-%m-%d %H:%M",
               "%-d/%-m/%y, %-I:%M %P", "%Y/%m/%d %H:%M", "%-d.%-m.%Y klo %H.%M", "%-m/%-d/%y, %H:%M"]
    iphone = ["%-m/%-d/%y, %-I:%M:%S\u202f%p", "%d/%m/%Y %H:%M:%S", "%Y-%m-%d %H:%M:%S",
              "%Y/%-m/%-d %p%-I:%M:%S"]
    texts = [text for writer, stamps in [(chats.whatsapp_android, android), (chats.whatsapp_iphone, iphone)]
             for stamp in stamps for text in writer(talk, stamp).values()]
    texts += [texts[5].replace(" am", "\u00a0a.\u00a0m.").replace(" pm", "\u00a0p.\u00a0m."),
              texts[-1].replace("AM", "上午").replace("PM", "下午"),
              "\ufeff" + texts[0], texts[0].encode("utf-16")]
    index = index_of({f"{number}/chat.txt": text for number, text in enumerate(texts)})
    for number in range(len(texts)):
        assert dates_of(index, f"sources/{number}/") == ["2022-03-02T00:05", "2022-03-14T15:30"], number
    assert index.count("NOT status:ok") == 0


def test_an_order_of_dates_that_is_left_open_is_reported(index_of):
    def chat(*days):
        [text] = chats.whatsapp_android([Said(f"2022-{day}T09:00", ANN, "hello") for day in days],
                                        "%d/%m/%Y, %H:%M").values()
        return text

    index = index_of({"open.txt": chat("03-04", "03-05"), "sorted.txt": chat("03-09", "04-01"),
                      "app.log": "[04/03/2022 09:00:01] INFO: started\n" * 2})
    items = index.by_path()
    assert items["open.txt"]["status"] == "partial" and "day-first" in items["open.txt"]["reason"]
    assert index.count("property:assumed_date_order=day-first") == 2
    assert items["sorted.txt"]["status"] == "ok"
    assert dates_of(index, "sorted") == ["2022-03-09T09:00", "2022-04-01T09:00"]
    assert items["app.log"]["type"] == "text/plain"


def test_no_name_leads_out_of_an_export(index, sources):
    secret = write_files(sources.parent / "outside", {"secret.txt": "the combination"}) / "secret.txt"
    chat = chats.telegram_chat(TALK[:4])
    paths = ["../outside/secret.txt", str(secret), "link.txt", "in/secret.txt"]
    for entry, path in zip(chat["messages"], paths):
        entry["file"] = path
    write_files(sources, {"result.json": json.dumps(chat)})
    (sources / "link.txt").symlink_to(secret)
    (sources / "in").symlink_to(secret.parent)
    index.build(sources)
    assert index.count("combination") == 0
    assert index.count("status:partial") == 4


def test_damage_loses_no_words(index_of):
    [whole, _] = chats.telegram().values()
    [backup] = chats.sms().values()
    index = index_of({"broken.json": whole.replace('"id": 4,', '"id": 4,,'),
                      "cut.json": whole[:whole.index("quiet")], "cut.xml": backup[:-100]})
    for name in ["broken.json", "cut.json", "cut.xml"]:
        assert index.by_path()[name]["status"] == "partial"
        assert len(hits_in(index, "turbine", name)) == len(hits_in(index, "rebate", name)) == 1
    assert len(hits_in(index, "agreed kind:message", "broken.json")) == 1


def test_a_job_with_records_gets_records(index_of, tmp_path):
    job = tmp_path / "job.toml"
    job.write_text('[records]\njson = true\nxml = ["mms"]\n')
    files = {name: content for name, content in chats.slack().items() if name.startswith("general")}
    index = index_of({"slack.zip": zip_of(files)} | chats.sms(), "--job", job)
    assert (index.count("kind:record"), index.count("kind:message")) == (2 * len(TALK), 0)


def test_ranks_share_a_large_export_whose_messages_are_in_no_order(index_of):
    chance = random.Random(1)
    start = datetime(2021, 1, 1)
    talk = [Said((start + timedelta(minutes=chance.randrange(400 * 1440))).isoformat(), chance.choice(PEOPLE),
                 f"word{number} " + "filler " * 40) for number in range(15_000)]
    files = chats.telegram(talk)
    one, two = index_of(files), index_of(files, *settings("work", slice_size="64K"), ranks=2)
    latest_first = sorted((said.when[:16] for said in talk), reverse=True)
    assert dates_of(one) == sorted({when[:10]: when for when in latest_first}.values())
    assert sum(int(day["meta"]["messages"]) for day in days_of(one)) == len(talk)
    assert [day["sha256"] for day in days_of(one)] == [day["sha256"] for day in days_of(two)]


def test_a_day_that_is_too_large_for_memory_keeps_its_order(index_of):
    talk = [Said(f"2022-03-14T{number // 60:02}:{number % 60:02}", ANN, f"word{number} " + "é " * 2000)
            for number in range(1440)]
    index = index_of(chats.teams_personal(talk))
    [day] = days_of(index)
    lines = index.text(day).split("\n[")[1:]
    expected = [f"{said.when[11:]}] {ANN}: {said.text}" for said in talk]
    assert list(map(str.strip, lines)) == list(map(str.strip, expected))


def test_the_benchmark_finds_what_it_generated(tmp_path):
    report = output_of("chats", "--messages=3000", "--repeats=1", "--no-mail", "--windrow", WINDROW,
                       "--work", tmp_path, program=CHECKOUT / "benchmarks" / "run")
    assert report.count("| 3,000 |") == 4
