"""The window and the command line beside Label Studio and Potato, in one run on the same kind of cases."""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks import synthetic
from tests.benchmarks.timing import p95, run
from tests.benchmarks.window_speed import measure_window, sit

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT.parent / "shared" / "baseline"
MIB = 2**20 / 1e6
REPEATS = 3  # Of our import and export.
QUOTA = 1000  # Without one, Potato takes minutes to give every case to each user.


@dataclass(frozen=True)
class Row:
    title: str
    unit: str
    times: int | None = None  # How many times faster than the faster peer it must be.
    most: int | None = None


ROWS = {
    "key": Row("Key press to next case painted, label committed, p95", "ms", times=12, most=16),
    "start": Row("Start to first case painted", "s", times=5),
    "import": Row("Import", "s", times=4),
    "search": Row("Text search to first page", "ms", times=20),
    "export": Row("Export everything", "s", times=25),
    "memory": Row("Peak memory over all of these", "MB", most=300),
}

# How to read each row from what a peer's script prints. Where it measures a row twice, the better figure counts.
LABEL_STUDIO = {
    "key": lambda said: min(figure["p95_ms"] for name, figure in said.items() if name.startswith("submit_and_next")),
    "start": lambda said: said["second_start_s"],
    "import": lambda said: {said["import"]["tasks"]: said["import"]["seconds"]}[said["tasks"]],  # Only a whole one.
    "search": lambda said: said["contains_filter"]["median_ms"],
    "export": lambda said: said["export_all"]["seconds"],
    "memory": lambda said: said["memory_after_export"]["peak_mib"] * MIB,
}
POTATO = {
    "key": lambda said: said["round_trip_ms"]["p95"],
    "start": lambda said: min(said["start_to_200_s"], said["restart_to_200_s"]),
    "import": lambda said: min(said["start_to_200_s"], said["restart_to_200_s"]),  # It reads its file at every start.
    "memory": lambda said: max(said["rss_ready_mib"], said["rss_after_labelling_mib"]) * MIB,
}
PEERS = {
    "Label Studio": ("measure_label_studio.py", "label-studio/bin/label-studio", (), LABEL_STUDIO),
    "Potato": ("measure_potato.py", "potato-annotation/bin/potato", ("--quota", str(QUOTA)), POTATO),
}


def tell(news):
    print(news, file=sys.stderr, flush=True)


def timed(command, project, file, made, counted, repeats):
    """The seconds of each run, and the peak MB. What it `made` is deleted before each."""
    runs = []
    for _ in range(repeats):
        made.unlink(missing_ok=True)
        os.sync()  # Or the command would wait for the benchmark's own writes.
        said, _, seconds, peak = run(project.parent, "redreview", command, str(project), str(file), "--json")
        assert json.loads(said).items() >= counted.items()
        runs.append((seconds, peak))
    file.unlink()
    return [seconds for seconds, _ in runs], max(peak for _, peak in runs)


def import_into(project, count, *, judged, repeats=1):
    synthetic.write_like_peers(file := project.with_suffix(".jsonl"), count, judged=judged)
    return timed("import", project, file, project, {"cases_added": count}, repeats)


def export_from(project, count, repeats=1):
    return timed("export", project, out := project.with_name("export.jsonl"), out, {"cases": count}, repeats)


def label_while_indexing(probe):
    probe.settle()
    probe.until(lambda: probe.window.minder.indexer)
    (waiting := threading.Thread(target=probe.window.minder.indexer.wait)).start()
    times = probe.label(1)
    while waiting.is_alive():
        times += probe.label(1)
    return times, time.time() - probe.painted_at


def measure_ours(folder, options):
    """Our figure for each row, and notes on them."""
    project, plain = folder / "judged.redreview", folder / "plain.redreview"
    tell("Importing…")
    imported, plain_peak = import_into(plain, options.cases, judged=False, repeats=REPEATS)
    exported, exporting = export_from(plain, options.cases, REPEATS)
    plain.unlink()
    (with_judgments,), judged_peak = import_into(project, options.cases, judged=True)
    importing = max(plain_peak, judged_peak)
    tell("Letting the window build its search index…")
    (meanwhile, indexed), _, indexing = sit(folder, project, label_while_indexing)
    tell("Labelling, searching and starting…")
    window = measure_window(folder, project, labels=options.labels, starts=options.starts, filters=[synthetic.NEEDLE])
    searches = window.filters[synthetic.NEEDLE]
    assert {search["cases"] for search in searches} == {len(range(0, options.cases, synthetic.NEEDLE_EVERY))}
    tell("Exporting…")
    (judged_out,), peak = export_from(project, options.cases)
    exporting = max(exporting, peak)
    figures = {
        "key": p95(window.keys_ms),
        "start": statistics.median(window.starts_s),
        "import": statistics.median(imported),
        "search": statistics.median(search["ms"] for search in searches),
        "export": statistics.median(exported),
        "memory": max(importing, indexing, window.peak_mb, exporting),
    }
    return figures, [
        f"Key press: n = {len(window.keys_ms)}, median {statistics.median(window.keys_ms):.1f} ms, "
        f"worst {max(window.keys_ms):.1f} ms.",
        f"Start: median of {len(window.starts_s)}, from {min(window.starts_s):.2f} to {max(window.starts_s):.2f} s; "
        f"a labeler's very first took {window.first_start_s:.2f} s.",
        f"Search: median of {len(searches)}; the first took {searches[0]['ms']:.0f} ms. All {searches[0]['cases']:,} "
        f"matches were listed after a median of {statistics.median(each['whole_ms'] for each in searches):.0f} ms.",
        f"Import and export: medians of {[round(x, 1) for x in imported]} and {[round(x, 1) for x in exported]} s.",
        f"They are of the five plain fields that the peers get. With three of them as judgments they took "
        f"{with_judgments:.1f} and {judged_out:.1f} s, and every other row is measured on that project.",
        f"Index: the first window had built it after {indexed:.0f} s; keys meanwhile: p95 {p95(meanwhile):.1f} ms, "
        f"n = {len(meanwhile)}. The rows are from later windows.",
        f"Memory, child processes included: import {importing:.0f}, window while indexing {indexing:.0f}, "
        f"window {window.peak_mb:.0f}, export {exporting:.0f} MB.",
    ]


def measure_peer(name, options):
    """The rows that the peer's script got as far as, and a note on them."""
    script, program, flags, readers = PEERS[name]
    needed = SCRIPTS / script, options.peers / program
    if missing := next((path for path in needed if not path.exists()), None):
        return {}, f"{name} was not measured: {missing} is absent."
    tell(f"Measuring {name}…")
    output = subprocess.run([sys.executable, *needed, str(options.cases), *flags], stdout=subprocess.PIPE).stdout
    said, figures = json.loads(output or '{"error": "its script printed nothing"}'), {}
    for row, read in readers.items():
        try:
            figures[row] = read(said)
        except (KeyError, ValueError):
            if "error" not in said:
                raise
    measured = ", ".join(f"{row} {amount(figure, ROWS[row])}" for row, figure in figures.items()) or "nothing"
    stopped = f" It stopped early: {said['error']}" if "error" in said else ""
    return figures, f"{name} {said.get('version') or ''}: {measured}.{stopped}"


def amount(figure, row):
    return f"{figure:,.{0 if figure >= 100 else 1 if figure >= 5 else 2}f} {row.unit}"


def cells(row, ours, theirs):
    """`theirs` has this row's figure for each peer that gave one."""
    peer = min(theirs, key=theirs.get, default=None)
    ratio = theirs[peer] / ours if peer else None
    target = [f"{row.times} times faster"] * bool(row.times) + [f"at most {row.most} {row.unit}"] * bool(row.most)
    if (row.most and ours > row.most) or (row.times and peer and ratio < row.times):
        result = "MISSED"
    elif row.times and not peer:
        result = "limit met, ratio unknown" if row.most else "unknown"
    else:
        result = "met"
    compared = [f"{amount(theirs[peer], row)} ({peer})", f"{ratio:.1f}"] if peer else ["not measured", ""]
    return [row.title, amount(ours, row), *compared, ", and ".join(target), result]


def hardware():
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else platform.machine()}, {memory:.0f} GiB, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, Python {platform.python_version()}"
    )


def main():
    parser = argparse.ArgumentParser(prog="packaging/run benchmark peers", description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=300)
    parser.add_argument("--starts", type=int, default=9)
    holds = "holds the environments label-studio and potato-annotation; default: .consumers"
    parser.add_argument("--peers", type=Path, default=ROOT / ".consumers", metavar="FOLDER", help=holds)
    parser.add_argument("--no-peers", action="store_true", help="measure redreview alone")
    options = parser.parse_args()
    if not (0 < 2 * options.labels <= options.cases and options.starts > 0):
        parser.error("give at least one start, one label, and twice as many cases as labels")
    load, peers = os.getloadavg()[0], {}
    with tempfile.TemporaryDirectory() as scratch:
        ours, notes = measure_ours(Path(scratch), options)
    for name in () if options.no_peers else PEERS:
        peers[name], note = measure_peer(name, options)
        notes.append(note)
    table = [["Measure", "redreview", "Faster peer", "Ratio", "Target", "Result"]]
    for id, row in ROWS.items():
        table.append(cells(row, ours[id], {name: figures[id] for name, figures in peers.items() if id in figures}))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    print(f"{options.cases:,} cases of 4 KB on {hardware()}. Load before the run: {load:.1f}.\n")
    for line in table:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
