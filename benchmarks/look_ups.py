"""One search and one address look-up, from start to exit, beside Xapian's `quest` on the same database."""

from pathlib import Path
from statistics import median

from commands import BenchmarkError, Command, output_of
from engines import Windrow
from report import Report, median_and_range, table, verdict
from timing import time_job
from trial import Trial
from workloads import MAIL

# Each is in one message, or a few.
RARE_WORD = "walrus"
RARE_ADDRESS = "bruces@yami.57thstreet.com"
RUNS = 101
MOST_OVER_QUEST = 3


def measure_look_ups(program: Path, work: Path) -> Report:
    Trial("look-ups", Windrow(program, MAIL.item_kind), MAIL.fetch(work), ()).run(work)
    index = work / "index" / "windrow"
    commands: dict[str, Command] = {
        "quest": ["quest", "--stemmer=none", f"--db={index / 'fulltext'}", RARE_WORD],
        "windrow search": [program, "search", index, RARE_WORD],
        "windrow email": [program, "email", index, RARE_ADDRESS],
    }
    hits = {name: int(output_of([*command, "--count"]))
            for name, command in commands.items() if name != "quest"}
    hits["quest"] = output_of(commands["quest"]).count("\nid=")
    if hits["quest"] != hits["windrow search"] or not all(hits.values()):
        raise BenchmarkError(f"the look-ups have these hits: {hits}")

    milliseconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            milliseconds[name].append(1000 * time_job(command).wall_seconds)
    rows = []
    for name, times in milliseconds.items():
        ratio = median(times) / median(milliseconds["quest"])
        against = [f"{ratio:.2f}x", verdict(f"{MOST_OVER_QUEST}x", ratio <= MOST_OVER_QUEST)]
        rows.append([name, str(hits[name]), median_and_range(times),
                     *(["", ""] if name == "quest" else against)])
    markdown = table(["command", "hits", f"wall ms, {RUNS} runs", "over quest's", "target"], rows)
    return Report(f"## look-ups in the mail\n\n{markdown}", {"milliseconds": milliseconds}, [])
