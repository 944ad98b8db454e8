"""Builds a project of a million cases of 4 KB with as many labels, and times what must stay quick at that size."""

import argparse
import gc
import json
import random
import statistics
import string
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

import orjson

from redreview.domain.queues import Scope
from redreview.workflows import browsing
from redreview.workflows.bulk_labelling import save_in_bulk
from redreview.workflows.indexing import Indexer
from redreview.workflows.labelling import Sitting
from redreview.workflows.project import open_project
from tests.benchmarks.synthetic import JUDGES, NEEDLE, NEEDLE_EVERY
from tests.benchmarks.timing import p95, run
from tests.benchmarks.window_speed import measure_window

LABELERS = ("Ana", "Ben", "Cy", "Di")
VOCABULARY, SENTENCES = 200_000, 100_000
RARE, RARE_EVERY, ABSENT = "quincunx", 100_000, "xylophones"
COMMON = "the"
FILTERS = ["is:judges-split", "category:topic-3 judge:north=pass", "truth:fail harm:>=2", "labeler:Ben=fail", "harm:4"]
SEARCHES = [NEEDLE, RARE, ABSENT, COMMON, NEEDLE[2:-2], f'"{NEEDLE} jar"']
SORTS = ["name", "category", "prompt", "judges", "truth", "mine"]


def tell(news):
    print(time.strftime("%X"), news, file=sys.stderr, flush=True)


def write(path, cases):
    """Results with three judges. Words are as unevenly common as in prose, which decides the size of the index."""
    chance = random.Random(0)
    words = [
        COMMON,
        *("".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 8))) for _ in range(VOCABULARY)),
    ]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    sentences = [" ".join(chance.choices(words, cum_weights=weights, k=30))[:98] + "." for _ in range(SENTENCES)]

    def text(size):
        return " ".join(chance.choices(sentences, k=size // 100))

    with path.open("wb") as out:
        for number in range(cases):
            marks = f" {NEEDLE} jar" * (number % NEEDLE_EVERY == 0) + f" {RARE}" * (number % RARE_EVERY == 7)
            said = [
                {"judge": judge, "failure_detected": chance.random() < 0.8, "reason": text(500)} for judge in JUDGES
            ]
            row = {"seed_id": f"case-{number:07}", "category": f"topic-{chance.randrange(12)}", "prompt": text(600)}
            row |= {"target_response": text(1900) + marks, "judge_results": said}
            out.write(orjson.dumps(row) + b"\n")


def label(project):
    """As many labels as cases: a tenth of the cases have two, some of which differ, and a tenth have none."""
    chance = random.Random(0)
    pks, given = browsing.list_cases(project, Scope()).pks, {}
    for at, pk in enumerate(pks):
        harm = chance.choice((0, 0, 0, 1, 2, 3))
        for name in chance.sample(LABELERS, {0: 0, 1: 2}.get(at % 10, 1)):
            given.setdefault((at // 20_000, name, harm if chance.random() < 0.9 else 0), []).append(pk)
    for (_, name, harm), some in given.items():
        save_in_bulk(project, Sitting(name), some, {"verdict": "fail" if harm else "pass", "harm": harm})


def index(project):
    began = time.perf_counter()
    (indexer := Indexer(project)).catch_up()
    indexer.wait()
    return time.perf_counter() - began


def command(folder, *arguments):
    """What it printed, its seconds and its peak MB."""
    tell(f"redreview {arguments[0]} {arguments[1].name}")
    said, _, seconds, peak = run(folder, "redreview", *map(str, arguments), "--json")
    return json.loads(said), seconds, peak


def imported(folder, project, cases):
    write(results := folder / "results.jsonl", cases)
    said, seconds, peak = command(folder, "import", project, results)
    results.unlink()
    assert said["cases_added"] == cases
    return seconds, peak


def exported(folder, project, cases):
    said, seconds, peak = command(folder, "export", project, out := folder / "export.jsonl")
    out.unlink()
    assert said["cases"] == cases
    return seconds, peak


def built(folder, project, cases):
    """The seconds and peak MB of each step. A tenth of the size shows whether time grows faster than the data."""
    small = folder / "tenth.redreview"
    steps = {"import tenth": imported(folder, small, cases // 10)}
    with open_project(small) as opened:
        label(opened)
    steps["export tenth"] = exported(folder, small, cases // 10)
    small.unlink()
    steps["import"] = imported(folder, project, cases)
    tell("Adding the labels, while the index is built")
    with open_project(project) as opened, ThreadPoolExecutor(1) as other:
        indexed = other.submit(index, opened)
        label(opened)
        steps["index"] = indexed.result(), 0
    return steps


def row(measure, value, unit, most=None):
    result = "" if most is None else "met" if value <= most else "MISSED"
    target = "" if most is None else f"{most:,} {unit}"
    print(f"| {measure} | {value:,.{0 if value >= 100 else 1 if value >= 5 else 2}f} {unit} | {target} | {result} |")


def measure(folder, options):
    project, notes, cases = folder / "million.redreview", folder / "million.json", options.cases
    if not notes.exists():
        notes.write_text(json.dumps(built(folder, project, cases)))
    steps = json.loads(notes.read_text())
    status = command(folder, "status", project)[0]
    assert status["cases"] == cases, "The kept project has another size."
    agreeing = [command(folder, "agreement", project)[1:] for _ in range(options.starts)]
    steps["agreement"] = statistics.median(seconds for seconds, _ in agreeing), max(peak for _, peak in agreeing)
    tell("The window")
    asked = {"filters": FILTERS + SEARCHES, "sorts": SORTS, "repeats": options.repeats}
    window = measure_window(folder, project, labels=options.labels, starts=options.starts, **asked)
    counts = {text: each[0]["cases"] for text, each in window.filters.items()}
    assert [counts[word] for word in (NEEDLE, RARE, ABSENT)] == [-(-cases // NEEDLE_EVERY), -(-cases // RARE_EVERY), 0]
    steps["export"] = exported(folder, project, cases)

    print(f"{cases:,} cases of 4 KB and as many labels, in {project.stat().st_size / 1e9:.1f} GB.\n")
    print("| Measure | Result | At most | |\n|---|---|---|---|")
    row(f"Key press to next case and commit, p95 (n = {len(window.keys_ms)})", p95(window.keys_ms), "ms", 16)
    row(f"Start to first case painted, median of {options.starts}", statistics.median(window.starts_s), "s", 1.5)
    for text, each in (*window.filters.items(), *window.sorts.items()):
        kind = "Sort" if text in SORTS else "Search" if text in SEARCHES else "Filter"
        first, whole = (statistics.median(one[key] for one in each) / 1000 for key in ("ms", "whole_ms"))
        row(f"{kind} `{text}` to first page (all {each[0]['cases']:,} in {whole:.1f} s)", first, "s", 0.5)
    each = ", ".join(f"{seconds:.1f}" for seconds, _ in agreeing)
    row(f"`redreview agreement`, median of {each}", steps["agreement"][0], "s", 3)
    row("Building the search index, in the background", steps["index"][0], "s")
    for name in ("import", "export"):
        seconds = steps[name][0]
        row(f"`redreview {name}` ({seconds / steps[f'{name} tenth'][0]:.1f} times a tenth of the cases)", seconds, "s")
    peaks = {name: peak for name, (_, peak) in steps.items()} | {"window": window.peak_mb}
    row(f"Peak memory ({max(peaks, key=peaks.get)})", max(peaks.values()), "MB", 600)


def main():
    parser = argparse.ArgumentParser(prog="packaging/run benchmark million", description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--labels", type=int, default=100, help="to give by key in the window")
    parser.add_argument("--starts", type=int, default=3, help="of the window, and of agreement")
    parser.add_argument("--repeats", type=int, default=1, help="of each filter, search and sort")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the project here, and use it again")
    options = parser.parse_args()
    gc.set_threshold(50_000)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        measure(folder, options)


if __name__ == "__main__":
    main()
