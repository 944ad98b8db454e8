"""Kill the process at random while it labels, imports, merges, exports and migrates, and see what is left.

Each round forks this warmed process on a fresh copy of a project. The child dies by SIGKILL at a seeded step of its
operation (an SQL statement, a commit or a file operation), or a seeded moment after it, which also reaches the inside
of a commit. Meanwhile a second thread saves labels, and reports each once it would be shown as saved.
"""

import argparse
import json
import logging
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import closing
from pathlib import Path

from sqlalchemy import Engine, event

from redreview.domain.queues import Scope
from redreview.store import labels
from redreview.store.tables import FORMAT
from redreview.workflows import browsing, bulk_labelling, exporting, importing, labelling, merging
from redreview.workflows.imports import batches
from redreview.workflows.labelling import Sitting
from redreview.workflows.progress import Progress
from redreview.workflows.project import create_project, open_project
from redreview.workflows.upkeep import checking, rolling
from tests.samples import row, write_json

OPERATIONS = ("label", "import", "merge", "export", "migrate")
BESIDE = "Kim"  # Who labels meanwhile.
FAIL, EARLIER = {"verdict": "fail", "harm": 2}, "An earlier export\n"
OLD_FORMAT = Path(__file__).parents[1] / "store/formats/0001.sql"


class Scene:
    def __init__(self, folder, cases):
        self.folder, self.work = folder, folder / "round"
        self.path, self.out = self.work / "work.redreview", self.work / "out.jsonl"
        own = write_json(folder / "own.json", [row(f"a{n}") for n in range(20)])
        # Some of its cases are known, and judged differently this time.
        rows = [*(row(f"a{n}", (False, False, True)) for n in range(5)), *(row(f"b{n}") for n in range(cases))]
        self.results = write_json(folder / "results.json", rows)
        for name, files in (("Ana", [own]), ("Ben", [own, self.results])):
            with create_project(folder / name) as project:
                importing.import_files(project, files)
                bulk_labelling.save_in_bulk(
                    project, Sitting(name), range(1, 11 if name == "Ana" else cases), FAIL, Progress()
                )
        with closing(sqlite3.connect(folder / "old")) as old:
            old.executescript(f"{OLD_FORMAT.read_text('utf-8')}; PRAGMA journal_mode = WAL")

    def reset(self, operation):
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()
        shutil.copy(self.folder / ("old" if operation == "migrate" else "Ana"), self.path)
        self.out.write_text(EARLIER)

    def perform(self, operation, project, say):
        if operation == "label":
            for pk in range(1, 9):
                say(saved=save(project, "Ana", pk))
                rolling.add_page(project)
            bulk_labelling.save_in_bulk(project, Sitting("Cy"), range(1, 21), FAIL, Progress())
        elif operation == "import":
            importing.import_files(project, [self.results])
        elif operation == "merge":
            merging.merge(project, [self.folder / "Ben"])
        elif operation == "export":
            exporting.export(project, self.out, Scope())
        else:
            open_project(self.path).close()

    def state(self, project):
        """All that a user could see, less the labels that are saved one by one."""
        found = []
        for record in browsing.records(project, Scope()):
            names = sorted(who for label in record.labels if (who := label.labeler.name) not in ("Ana", BESIDE))
            found.append((record.id, record.judgments, len(record.sources), names))
        return found

    def exported(self):
        text = self.out.read_text()
        return text if text == EARLIER else [json.loads(line)["id"] for line in text.splitlines()]


def save(project, name, pk):
    answer = labelling.new_label(project, Sitting(name), pk, FAIL)
    labelling.save(project, answer)
    return answer.id


def child(scene, operation, pipe, fatal_step, delay):
    def say(**news):
        os.write(pipe, f"{json.dumps(news)}\n".encode())

    def step(*_):
        nonlocal steps
        if threading.current_thread().name != BESIDE and (steps := steps + 1) == fatal_step:
            say(due=True)
            if not delay:
                os.kill(os.getpid(), signal.SIGKILL)

    def label_beside():
        while not ended.is_set():
            say(saved=save(project, BESIDE, random.randint(1, 20)))
            ended.wait(0.01)

    steps, ended = 0, threading.Event()
    threading.excepthook = lambda hook: (traceback.print_exception(hook.exc_value), os._exit(1))
    project = None if operation == "migrate" else open_project(scene.path)
    if project:
        say(saved=save(project, BESIDE, 1))
        (beside := threading.Thread(target=label_beside, name=BESIDE)).start()
    for name in ("before_cursor_execute", "commit"):
        event.listen(Engine, name, step)
    sys.addaudithook(lambda name, _: name in ("open", "os.rename", "os.remove", "os.chmod", "os.mkdir") and step())
    began = time.perf_counter()
    scene.perform(operation, project, say)
    say(steps=steps, seconds=time.perf_counter() - began)
    ended.set()
    if project:
        beside.join()
        project.close()  # A late kill lands while the log is folded in.
    if fatal_step:
        signal.pause() if steps >= fatal_step else os.kill(os.getpid(), signal.SIGKILL)


def run(scene, operation, fatal_step=0, delay=0.0):
    """The labels that were shown as saved, and the operation's last word if it ended."""
    scene.reset(operation)
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        try:
            child(scene, operation, writer, fatal_step, delay)
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    os.close(writer)
    saved, end = [], None
    with os.fdopen(reader) as pipe:
        for news in map(json.loads, pipe):
            if "due" in news:
                time.sleep(delay)
                os.kill(pid, signal.SIGKILL)
            elif "saved" in news:
                saved.append(news["saved"])
            else:
                end = news
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == (-signal.SIGKILL if fatal_step else 0)
    return saved, end


def tables_of(path):
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        named = file.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()
        return file.execute("SELECT version_num FROM alembic_version").fetchone()[0], named


def left(scene, saved):
    """What the next start finds, which must open, have every saved label and pass `check`."""
    copies = {str(tables_of(path)) for path in scene.work.glob("*.bak")}
    assert copies <= {str(tables_of(scene.folder / "old"))}, "a backup is not whole"
    stored = tables_of(scene.path)
    with open_project(scene.path) as project:
        with project.database.reading() as connection:
            assert labels.known_ids(connection, saved) == set(saved), "a saved label is lost"
        assert not (found := checking.check(project)).problems, found.sentences()
        for backup in map(rolling.LabelBackup, rolling.files_of(scene.path)):
            backup.count()
        return stored, scene.state(project), scene.exported()


def measure(folder, kills, seed, cases):
    os.environ["XDG_DATA_HOME"] = str(folder / "round" / "data")
    logging.disable(logging.WARNING)
    batches._BATCH_CASES = cases // 3  # So that a small import is killed between its batches too.
    scene, chance, whole, outcomes = Scene(folder, cases), random.Random(seed), {}, Counter()
    for operation in OPERATIONS:
        scene.reset(operation)
        before = left(scene, [])
        if operation == "export":  # So that no child has to import the writer.
            with open_project(scene.path) as project:
                scene.perform(operation, project, None)
        saved, end = run(scene, operation)
        whole[operation] = before, after, _ = before, left(scene, saved), end
        assert before != after
        assert after[0][0] == FORMAT
    for number in range(kills):
        before, after, usual = whole[operation := OPERATIONS[number % len(OPERATIONS)]]
        step = chance.randint(1, usual["steps"])
        delay = chance.choice([0, chance.uniform(0, 3 * usual["seconds"] / usual["steps"])])
        try:
            saved, end = run(scene, operation, step, delay)
            found = left(scene, saved)
            assert found in ([after] if end else [before, after]), "the operation is half applied"
        except Exception as error:
            sys.exit(f"Kill {number + 1}, at step {step} of {operation}: {error!r}")
        outcomes[operation, "after" if end else "applied" if found == after else "undone"] += 1
        outcomes[operation, "labels"] += len(saved)
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="packaging/run benchmark kills", description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=150, help="that an import or a merge adds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        counts = measure(Path(scratch), options.kills, options.seed, options.cases)
    print(
        "| Killed while it | Inside, and nothing applied | Inside, and all applied | Just after | Saved labels found |"
    )
    print("|---|--:|--:|--:|--:|")
    for name in OPERATIONS:
        print(f"| {name}s |", *(f"{counts[name, each]:,} |" for each in ("undone", "applied", "after", "labels")))
    print(
        f"\n{options.kills:,} kills: no saved label was lost, nothing was half applied, and every project passed check."
    )
