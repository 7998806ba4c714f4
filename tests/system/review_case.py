"""A small collection to review: posts on two topics in two languages, and a message with attachments."""

import json
import random

from program import Index, run
from samples import message, write_files, zip_of

TOPICS = {"space": "rocket orbit launch satellite planet telescope".split(),
          "garden": "compost seedling tomato pruning mulch greenhouse".split()}
GERMAN = "Der Garten ist im Sommer sehr schön, und wir sitzen dort jeden Abend mit unseren Freunden zusammen."
JOB = '[records]\njson = true\n[fields.shelf]\ntype = "exact"\njson = "shelf"\n'


def post(number):
    topic = list(TOPICS)[number % 2]
    words = " and the ".join(random.Random(number).choices(TOPICS[topic], k=8))
    text = GERMAN if number == 29 else f"This is a post about the {words}, which we have all seen."
    return {"text": f"{text} post{number}", "shelf": topic.title()}


def build_review_case(folder):
    sources = write_files(folder / "matter", {
        "posts.jsonl": "".join(json.dumps(post(number)) + "\n" for number in range(30)),
        "mail/2001/offer.eml": message("An offer.", {"papers.zip": zip_of({"terms.txt": "The terms."})},
                                       subject="=Offer, \"größer\""),
        "mail/2002/answer.eml": message("An answer.", subject="Answer", message_id="<answer@example.org>"),
        "notes/todo.txt": "Sow the rye."})
    return Index(folder / "index").build(sources, "--job",
                                         write_files(folder, {"job.toml": JOB}) / "job.toml")


def mine(index):
    run("cluster", index.folder, "--clusters", 3, "--ranks", 1)
    run("annotate", index.folder, "--ranks", 1)
    return index
