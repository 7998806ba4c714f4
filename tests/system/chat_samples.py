"""Small chat exports. Each writer takes the same messages, and returns the export's files by their paths."""

import base64
import collections
import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from email.message import EmailMessage
from html import escape
from xml.sax.saxutils import quoteattr

from samples import zip_of

ANN, BOB, ZOE = PEOPLE = ["Ann Lee", "Bob Ray", "Zoë Kim"]
EMAILS = dict(zip(PEOPLE, ["ann@example.org", "bob@example.org", "zoe@example.org"]))
PHONES = dict(zip(PEOPLE, ["+15555550101", "+15555550102", "+15555550103"]))
# Slack cuts its files at midnight in the workspace's zone.
PACIFIC = timezone(timedelta(hours=-8))


@dataclass
class Said:
    when: str
    sender: str
    text: str
    files: dict = field(default_factory=dict)

    @property
    def time(self):
        return datetime.fromisoformat(self.when).replace(tzinfo=timezone.utc)

    @property
    def seconds(self):
        return int(self.time.timestamp())

    @property
    def number(self):
        return PEOPLE.index(self.sender) + 1


# Three days in UTC, and two in Chicago. The second lies in two of Slack's files.
TALK = [
    Said("2022-03-14T15:00", ANN, "the turbine is late"),
    Said("2022-03-14T15:05", BOB, "here is the plan", {"plan.txt": b"ship the gearbox in May"}),
    Said("2022-03-15T02:30", ZOE, "Встреча завтра\nwith R&D <soon>"),
    Said("2022-03-15T18:00", ANN, "keep the rebate quiet"),
    Said("2022-03-16T03:00", BOB, "agreed"),
]


def slack(messages=TALK, channel="general"):
    """With the files where tools that fetch them put them."""
    days, files = collections.defaultdict(list), {}
    for said in messages:
        entry = {"type": "message", "user": f"U{said.number}", "ts": f"{said.seconds}.000100",
                 "text": escape(said.text, quote=False)}
        for name, content in said.files.items():
            entry.setdefault("files", []).append({"id": f"F{said.seconds}", "name": name})
            files[f"__uploads/F{said.seconds}/{name}"] = content
        days[f"{channel}/{said.time.astimezone(PACIFIC):%Y-%m-%d}.json"].append(entry)
    users = [{"id": f"U{number}", "name": name.split()[0].lower(),
              "profile": {"real_name": name, "email": EMAILS[name]}} for number, name in enumerate(PEOPLE, 1)]
    channels = [{"id": "C1", "name": channel, "members": [user["id"] for user in users]}]
    lists = {"users.json": users, "channels.json": channels, **days}
    return {name: json.dumps(value, indent=4) for name, value in lists.items()} | files


def attached(messages, folder=""):
    return {folder + name: content for said in messages for name, content in said.files.items()}


def whatsapp_iphone(messages=TALK, stamp="%d.%m.%y, %H:%M:%S"):
    lines = [f"[{messages[0].time:{stamp}}] Pumps: \u200eMessages and calls are end-to-end encrypted."]
    for said in messages:
        tail = "".join(f" \u200e<attached: {name}>" for name in said.files)
        lines.append(("\u200e" if tail else "") + f"[{said.time:{stamp}}] {said.sender}: {said.text}{tail}")
    return {"_chat.txt": "\r\n".join(lines) + "\r\n"} | attached(messages)


def whatsapp_android(messages=TALK, stamp="%-m/%-d/%y, %-I:%M\u202f%p", title="Pumps"):
    lines = [f"{said.time:{stamp}} - {said.sender}: "
             + "".join(f"{name} (file attached)\n" for name in said.files) + said.text for said in messages]
    return {f"WhatsApp Chat with {title}.txt": "\n".join(lines) + "\n"} | attached(messages)


def telegram_chat(messages=TALK, name="Pumps", kind="private_group", chat_id=7):
    return {"name": name, "type": kind, "id": chat_id, "messages": [
        {"id": number, "type": "message", "date": f"{said.time:%Y-%m-%dT%H:%M:%S}",
         "date_unixtime": str(said.seconds), "from": said.sender, "from_id": f"user{said.number}",
         **{"file": f"files/{name}" for name in said.files},
         "text": [said.text[:4], {"type": "bold", "text": said.text[4:]}]}
        for number, said in enumerate(messages, 1)]}


def telegram(messages=TALK):
    chat = json.dumps(telegram_chat(messages), indent=1, ensure_ascii=False)
    return {"result.json": chat} | attached(messages, "files/")


def telegram_account(messages=TALK):
    account = {"about": "Here is the data you requested from Telegram.",
               "personal_information": {"first_name": "Ann", "bio": "keeps bees"},
               "chats": {"about": "This page lists all chats.", "list": [telegram_chat(messages)]}}
    return {"result.json": json.dumps(account, indent=1)} | attached(messages, "files/")


def facebook(messages=TALK, in_each_file=2):
    def by_bytes(text):
        return text.encode().decode("latin-1")

    folder = "messages/inbox/pumps_1/"
    entries = [{"sender_name": by_bytes(said.sender), "timestamp_ms": said.seconds * 1000,
                "content": by_bytes(said.text),
                "files": [{"uri": f"{folder}files/{name}"} for name in said.files]}
               for said in reversed(messages)]
    return {f"{folder}message_{start // in_each_file + 1}.json": json.dumps(
        {"participants": [{"name": by_bytes(name)} for name in PEOPLE],
         "messages": entries[start:start + in_each_file], "title": "Pumps"}, indent=2)
        for start in range(0, len(entries), in_each_file)} | attached(messages, folder + "files/")


def as_html(text):
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>"


def graph_message(said):
    return {"id": str(said.seconds), "replyToId": None, "messageType": "message",
            "createdDateTime": f"{said.time:%Y-%m-%dT%H:%M:%S}.31Z", "chatId": "19:a@thread.v2",
            "from": {"application": None, "user": {"id": f"u-{said.number}", "displayName": said.sender}},
            "body": {"contentType": "html", "content": as_html(said.text)},
            "attachments": [{"contentType": "reference", "contentUrl": f"https://example.org/{name}",
                             "name": name} for name in said.files]}


def teams_graph(messages=TALK):
    page = {"@odata.count": len(messages), "value": [graph_message(said) for said in reversed(messages)]}
    return {"messages.json": json.dumps(page)} | attached(messages)


def teams_personal(messages=TALK):
    entries = [{"id": str(said.seconds), "displayName": said.sender, "from": f"8:live:user{said.number}",
                "originalarrivaltime": f"{said.time:%Y-%m-%dT%H:%M:%S}.000Z", "messagetype": "RichText/Html",
                "content": as_html(said.text) + "".join(f'<OriginalName v="{name}"/>' for name in said.files),
                "amsreferences": [f"0-{said.seconds}" for _ in said.files] or None, "properties": None}
               for said in reversed(messages)]
    chat = {"id": "19:a@thread.skype", "threadProperties": {"topic": "Pumps"}, "MessageList": entries}
    media = {f"media/0-{said.seconds}.1.{name.split('.')[-1]}": content
             for said in messages for name, content in said.files.items()}
    return {"messages.json": json.dumps({"userId": "8:live:user1", "conversations": [chat]})} | media


def sms(messages=TALK):
    """A group's messages, on the phone of someone who wrote none of them."""
    def element(said):
        parts = [f'<part ct="text/plain" name="null" text={quoteattr(said.text)} />',
                 *(f'<part ct="application/octet-stream" name="{name}" text="null" '
                   f'data="{base64.b64encode(content).decode()}" />' for name, content in said.files.items())]
        return (f'<mms date="{said.seconds}000" msg_box="1" address="{"~".join(PHONES.values())}">'
                f'<parts>{"".join(parts)}</parts>'
                f'<addrs><addr address="{PHONES[said.sender]}" type="137" /></addrs></mms>')

    # A phone gives a number's name only with a message from that number alone.
    greetings = [f'<sms address="{PHONES[name][2:]}" date="1600000000000" type="1" body="hello" '
                 f'contact_name="{name}" />' for name in PEOPLE]
    return {"sms-20220317.xml": "\n".join(["<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>",
                                           "<smses>", *greetings, *map(element, messages), "</smses>"])}


def rsmf_manifest(messages=TALK):
    return {"version": "2.0.0",
            "participants": [{"id": str(number), "display": name, "email": EMAILS[name]}
                             for number, name in enumerate(PEOPLE, 1)],
            "conversations": [{"id": "c", "display": "Pumps", "platform": "Signal",
                               "participants": ["1", "2", "3"]}],
            "events": [{"type": "message", "conversation": "c", "participant": str(said.number),
                        "timestamp": said.time.isoformat(), "body": said.text,
                        "attachments": [{"id": name} for name in said.files]} for said in messages]}


def rsmf(messages=TALK, manifest=None):
    mail = EmailMessage()
    mail["From"], mail["X-RSMF-Version"] = "collector@example.org", "2.0.0"
    mail.set_content("Collected under protest\n\n" + "\n".join(said.text for said in messages))
    members = {"rsmf_manifest.json": json.dumps(manifest or rsmf_manifest(messages))} | attached(messages)
    mail.add_attachment(zip_of(members), "application", "zip", filename="rsmf.zip")
    mail.set_boundary("RSMFEML")
    return {"pumps.rsmf": mail.as_bytes()}


WRITERS = [slack, whatsapp_iphone, whatsapp_android, telegram, telegram_account, facebook, teams_graph,
           teams_personal, sms, rsmf]


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}
