"""Seeded chat exports of any size, laid out as their programs write them."""

import json
import random
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from generated_records import PLANTED_EVERY, PLANTED_PHRASE, Vocabulary

START = 1_420_070_400
YEARS = 8
PEOPLE = 40
MEMBERS = 8


@dataclass(frozen=True)
class Message:
    conversation: int
    sender: int
    seconds: int
    text: str

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.seconds, timezone.utc)


def name_of(person: int) -> str:
    return f"{['Ann', 'Bob', 'Cy', 'Dee', 'Eli'][person % 5]} {'KLMNPRST'[person // 5]}ayne"


def members_of(conversation: int) -> list[int]:
    return [(3 * conversation + place) % PEOPLE for place in range(MEMBERS)]


def messages(count: int, conversations: int) -> Iterator[Message]:
    """In the order of their times. A million span eight years."""
    rng = random.Random(1)
    words = Vocabulary(rng, 50_000)
    for number in range(1, count + 1):
        conversation = rng.randrange(conversations)
        planted = " " + PLANTED_PHRASE if number % PLANTED_EVERY == 0 else ""
        yield Message(conversation, rng.choice(members_of(conversation)),
                      START + number * YEARS * 365 * 86_400 // 1_000_000, words.text(2, 20) + planted)


@dataclass
class Written:
    """What a correct index of the export has."""

    unpacked_size: int
    days: int
    planted_days: int


def summarise(size: int, written: list[Message]) -> Written:
    def days(chosen: list[Message]) -> int:
        return len({(message.conversation, message.seconds // 86_400) for message in chosen})

    planted = [message for message in written if message.text.endswith(PLANTED_PHRASE)]
    return Written(size, days(written), days(planted))


def write_slack(path: Path, count: int) -> Written:
    channels = 12
    written = list(messages(count, channels))
    files: dict[str, list[object]] = defaultdict(list)
    files["users.json"] = [{"id": f"U{person:08}", "profile": {"real_name": name_of(person),
                                                               "email": f"user{person}@example.org"}}
                           for person in range(PEOPLE)]
    files["channels.json"] = [{"id": f"C{number:08}", "name": f"channel-{number}",
                               "members": [f"U{person:08}" for person in members_of(number)]}
                              for number in range(channels)]
    for message in written:
        section = {"type": "rich_text_section", "elements": [{"type": "text", "text": message.text}]}
        files[f"channel-{message.conversation}/{message.time:%Y-%m-%d}.json"].append({
            "user": f"U{message.sender:08}", "type": "message", "ts": f"{message.seconds}.000200",
            "text": message.text, "team": "T00000001", "user_profile": {"real_name": name_of(message.sender)},
            "blocks": [{"type": "rich_text", "elements": [section]}]})
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), json.dumps(files[name], indent=4), zipfile.ZIP_DEFLATED)
        return summarise(sum(member.file_size for member in archive.infolist()), written)


def write_telegram(path: Path, count: int) -> Written:
    written = list(messages(count, 1))
    with path.open("w") as file:
        file.write('{\n "name": "Pumps",\n "type": "private_group",\n "id": 7,\n "messages": [\n')
        for number, message in enumerate(written, 1):
            file.write(("" if number == 1 else ",\n") + json.dumps({
                "id": number, "type": "message", "date": f"{message.time:%Y-%m-%dT%H:%M:%S}",
                "date_unixtime": str(message.seconds), "from": name_of(message.sender),
                "from_id": f"user{message.sender}", "text": message.text,
                "text_entities": [{"type": "plain", "text": message.text}]}, indent=1))
        file.write("\n ]\n}\n")
    return summarise(path.stat().st_size, written)


def write_sms(path: Path, count: int) -> Written:
    written = list(messages(count, PEOPLE))
    with path.open("w") as file:
        file.write(f"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\n<smses count=\"{count}\">\n")
        for message in written:
            file.write(f'  <sms protocol="0" address="+155555501{message.conversation:02}" '
                       f'date="{message.seconds}000" type="{1 + message.sender % 2}" subject="null" '
                       f'body="{message.text}" toa="null" sc_toa="null" service_center="null" read="1" '
                       f'status="-1" locked="0" date_sent="0" sub_id="1" '
                       f'readable_date="{message.time:%b %-d, %Y %-I:%M:%S %p}" '
                       f'contact_name="{name_of(message.conversation)}" />\n')
        file.write("</smses>\n")
    return summarise(path.stat().st_size, written)


def write_whatsapp(path: Path, count: int) -> Written:
    written = list(messages(count, 1))
    with path.open("w") as file:
        for message in written:
            file.write(f"[{message.time:%d.%m.%y, %H:%M:%S}] {name_of(message.sender)}: {message.text}\r\n")
    return summarise(path.stat().st_size, written)
