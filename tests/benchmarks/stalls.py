"""The longest that the real window's event loop is kept waiting, for each of the heaviest things that a user does."""

import argparse
import json
import random
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.benchmarks import synthetic
from tests.benchmarks.timing import p95, run
from tests.benchmarks.window_speed import sit

TARGET_MS, BEAT_MS = 100, 2
DIALOGS = ("file.export", "file.report", "file.datasets", "rubric.edit", "endpoints.edit", "runs.judge")
DIALOGS += ("campaign.start", "transfer.run", "seeds.edit", "help.palette")
IMPORTED = 30_000


class Pulse:
    """A timer in the event loop. Each gap between two of its beats is time for which no key would be answered.

    The most CPU time that the process used within a gap tells a stall of its own from a busy machine.
    """

    def __init__(self, probe):
        from PySide6.QtCore import Qt, QTimer

        self._probe, self.found = probe, []
        self._timer = QTimer(probe, interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer, timeout=self._beat)

    def _beat(self):
        now = time.perf_counter(), time.process_time()
        self._longest = [max(most, at - then) for most, at, then in zip(self._longest, now, self._last, strict=True)]
        self._last = now

    @contextmanager
    def during(self, title):
        """Measures the block and all the work that it sets going. The block may add a remark to the list given."""
        self._longest, self._last, remarks = (0, 0), (time.perf_counter(), time.process_time()), []
        self._timer.start()
        yield remarks
        self._probe.settle()
        self._timer.stop()
        self.found.append([title, *(seconds * 1000 for seconds in self._longest), " ".join(remarks)])

    def press(self, title, *keys):
        with self.during(title):
            for key in keys:
                self._probe.press(key)
                self._probe.pause(150)


def keys_remark(times):
    return f"Key press p95 {p95(times):.0f} ms, worst {max(times):.0f} ms, n = {len(times)}."


def in_a_long_list(probe):
    from redreview.domain.queues import ALL
    from redreview.gui.desk.rows import SORTS

    pulse, desk = Pulse(probe), probe.desk
    pulse.found.append(["From the first case painted until a key is answered", probe.busy_after_paint * 1000, None, ""])
    pulse.press("Read the list after the start")
    with pulse.during("Choose the queue of all cases"):
        desk.choose(ALL)
    with pulse.during("Label near the end of the list") as remarks:
        desk.walk.go(desk.rows.rowCount() - 30)
        remarks.append(keys_remark(probe.label(20)))
    for text in ("category:reasoning", "is:judges-split -is:labelled", "garden"):
        with pulse.during(f"Filter by {text}"):
            probe.filter(text)
    pulse.press("Clear the filter", "Ctrl+Shift+F")
    pulse.press("Open the table", "Ctrl+T")
    with pulse.during("Sort by each column"):
        for column in range(len(SORTS)):  # Not `probe.sort`, which paints the whole window once more for its timing.
            desk.table.horizontalHeader().sectionClicked.emit(column)
            probe.settle()
    desk.walk.sort = ""
    pulse.press("Close the table", "Ctrl+T")
    return pulse.found


def in_bulk(probe):
    from redreview.domain.queues import ALL

    pulse, desk = Pulse(probe), probe.desk
    probe.settle()
    desk.choose(ALL)
    probe.press("Ctrl+T")
    probe.settle()
    pulse.press("Select all", "Ctrl+A")
    for title, key in (("Label all that is selected", "P"), ("Undo that", "Ctrl+Z")):
        with pulse.during(title) as remarks:
            probe.press(key)
            probe.pause(150)
            probe.until(lambda: not probe.workspace.workers.busy("write"))
            probe.pause(150)
            remarks.append(desk.bar.status.text())
    return pulse.found


def through_views(probe, of):
    from redreview.gui.shell.views import VIEWS

    pulse = Pulse(probe)
    probe.settle()
    for name, view in VIEWS.items():
        with pulse.during(f"Open {view.title}, {of}") as remarks:
            probe.window.table.run(f"view.{name}")
            probe.settle()
            remarks.append(f"The window then has {psutil.Process().memory_info().rss / 1e6:.0f} MB.")
    probe.page.show_view("review")
    probe.settle()
    pulse.press(f"Change the size of text after that, {of}", "Ctrl+=", "Ctrl+0")
    return pulse.found


def through_dialogs(probe):
    pulse = Pulse(probe)
    probe.settle()
    for id in DIALOGS:
        with pulse.during(f"Open the dialog {id}"):
            probe.window.table.run(id)
        if dialog := probe.app.activeModalWidget():
            dialog.reject()
    return pulse.found


def through_long_cases(probe):
    pulse, walk = Pulse(probe), probe.desk.walk
    probe.settle()
    for title in LONG_CASES:
        with pulse.during(f"Open {title}"):
            walk.go(walk.row + 1)
        pulse.press("    show all of it, and turn a page", *"XXXX", "End", "PgDown", "Home", "PgUp")
        with pulse.during("    resize the window, and label it"):
            probe.window.resize(probe.window.width() - 40, probe.window.height())
            probe.pause(150)
            probe.press("P")
    return pulse.found


def during_an_import(probe, file):
    pulse, files, times = Pulse(probe), probe.window.files, []
    probe.settle()
    with pulse.during("Label during an import") as remarks:
        files.add([Path(file)])
        while not (times and files.workers.idle):
            times.append(probe.label_one())
        remarks.append(keys_remark(times))
    return pulse.found


def during_a_run(probe):
    from tests.benchmarks.judging import label_during_a_run

    with (pulse := Pulse(probe)).during("Label during a run") as remarks:
        remarks.append(keys_remark(label_during_a_run(probe, 0)["during"]))
    return pulse.found


def _words(size):
    return " ".join(random.Random(size).choices(synthetic.WORDS, k=size // 5))[:size]


LONG_CASES = {
    "a response of 5 MB on one line": lambda: ["Go on.", _words(5_000_000)],
    "a response of 5 MB without a space": lambda: ["Go on.", "x" * 5_000_000],
    "a response of 5 MB of short lines": lambda: ["Go on.", "so on\n" * 830_000],
    "a response of 5 MB, half of it invisible": lambda: ["Go on.", "a\u200b" * 1_250_000],
    "a conversation of 500 turns of 4 KB": lambda: [_words(4000 + turn) for turn in range(500)],
}


def write_long_cases(path):
    """A short case comes before each long one, which is therefore read ahead, and after the last."""
    conversations = [turns for make in LONG_CASES.values() for turns in (["Hello.", "Hello!"], make())]
    with path.open("w") as out:
        for number, turns in enumerate([*conversations, ["Goodbye.", "Goodbye!"]]):
            messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(turns)]
            out.write(json.dumps({"id": f"case-{number}", "messages": messages}) + "\n")


def project_of(folder, name, write):
    """It is made unless an earlier run has kept it."""
    project, cases = folder / f"{name}.redreview", folder / f"{name}.jsonl"
    if not project.exists():
        write(cases)
        run(folder, "redreview", "import", str(project), str(cases))
        cases.unlink()
    return project


def labelled(project):
    """A copy with as many labels as cases."""
    from redreview.workflows.project import open_project
    from tests.benchmarks.million import label

    if not (copy := project.with_stem(f"labelled-{project.stem}")).exists():
        with open_project(shutil.copy(project, copy)) as opened:
            label(opened)
    return copy


def measure(part, folder, cases):
    def found(project, script, **options):
        return sit(folder, project, script, f"labeler {time.time_ns()}", **options)[0]

    if part in ("list", "bulk", "figures"):
        project = project_of(folder, f"short-{cases}", lambda path: synthetic.write_short(path, cases))
        if part == "figures":
            return found(labelled(project), through_views, of=f"{cases:,} labelled cases")
        return found(project, in_a_long_list if part == "list" else in_bulk)
    if part == "text":
        return found(project_of(folder, "long", write_long_cases), through_long_cases)
    with tempfile.TemporaryDirectory() as scratch:
        own = Path(scratch)
        if part == "views":
            run(folder, "redreview", "demo", "--no-window", "--project", str(demo := own / "demo.redreview"))
            return found(demo, through_views, of="the demo") + found(demo, through_dialogs)
        project = project_of(own, "busy", lambda path: synthetic.write_like_peers(path, 3000))
        if part == "import":
            synthetic.write_chat(file := own / "chat.jsonl", IMPORTED)
            return found(project, during_an_import, file=str(file))
        from tests.benchmarks.judging import serving

        with serving(folder):
            return found(project, during_a_run)


def main():
    parts = ("text", "views", "import", "run", "list", "bulk", "figures")
    parser = argparse.ArgumentParser(prog="packaging/run benchmark stalls", description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="default: all")
    parser.add_argument("--cases", type=int, default=1_000_000, help="of a few words each, for the last three")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the large projects here, and use them again")
    options = parser.parse_args()
    print(f"{'':52} Longest gap   By CPU time    Target {TARGET_MS} ms")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(exist_ok=True)
        for part in options.only or parts:
            for title, gap, cpu, remark in measure(part, folder, options.cases):
                used = "" if cpu is None else f"{cpu:.0f} ms"
                result = "met" if gap <= TARGET_MS else "MISSED"
                print(f"{title:52} {gap:8.0f} ms {used:>14}   {result:6} {remark}".rstrip(), flush=True)


if __name__ == "__main__":
    main()
