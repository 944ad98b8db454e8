"""Work in another process gives what it would give here, and ends in words however it fails."""

import multiprocessing
import os
import pickle
import threading
import time

import pytest

from redreview.domain.errors import Cancelled, Damaged, Fault, Refusal
from redreview.domain.queues import Scope
from redreview.store import label_backup
from redreview.workflows import aside, reporting, topics
from redreview.workflows.aside import Aside
from redreview.workflows.demo import demo_project
from redreview.workflows.progress import Progress
from redreview.workflows.project import create_project, open_project
from redreview.workflows.upkeep import rolling
from redreview.workflows.upkeep.fault_log import log_path
from redreview.writeup import cells
from redreview.writeup.portable import dumps


def work(project, question, progress):
    progress.report(1, 4)
    match question:
        case "refuse":
            raise Refusal("There is no such dataset.")
        case "damage":
            raise Damaged("It is damaged.", project.path)
        case "break":
            raise KeyError("case text")
        case "die":
            os._exit(9)
        case "linger":
            time.sleep(60)
    return project.name, os.getpid()


def test_one_process_answers_until_it_dies_or_is_cancelled(tmp_path):
    with create_project(tmp_path / "p.redreview") as project, Aside(project, work) as other:
        name, first = other.ask("", progress := Progress())
        assert (name, progress.share) == ("p", 0.25)
        assert first != os.getpid()
        with pytest.raises(Refusal, match="There is no such dataset"):
            other.ask("refuse", Progress())
        with pytest.raises(Damaged, match="It is damaged") as damage:
            other.ask("damage", Progress())
        assert damage.value.path == project.path
        with pytest.raises(Fault, match="KeyError"):
            other.ask("break", Progress())
        assert "in work" in log_path().read_text()
        assert "case text" not in log_path().read_text()
        assert other.ask("", Progress()) == ("p", first)
        with pytest.raises(Refusal, match="lack of memory"):
            other.ask("die", Progress())
        assert other.ask("", Progress())[1] != first
        threading.Timer(0.1, (progress := Progress()).cancel).start()
        with pytest.raises(Cancelled):
            other.ask("linger", progress)
        assert not multiprocessing.active_children()


def test_a_portable_writeup_opens_the_same_cases_and_makes_the_same_report(tmp_path, monkeypatch):
    def behind(writeup):
        return [cell.cases and tuple(cell.cases()) for table in writeup.tables() for *_, cell in cells.shown(table)]

    monkeypatch.setattr(aside, "LARGE", 1)
    with open_project(demo_project(tmp_path / "demo.redreview")) as project:
        writeup = topics.writeup_of(project, Scope(), "attacks")
        assert any(behind(writeup))
        assert behind(pickle.loads(dumps(writeup))) == behind(writeup)
        for name, elsewhere in (("here.html", False), ("aside.html", True)):
            reporting.write_report(project, tmp_path / name, Scope(), reporting.Options(aside=elsewhere), Progress())
    assert (tmp_path / "here.html").read_text() == (tmp_path / "aside.html").read_text()


def test_a_backlog_of_labels_is_backed_up_aside(tmp_path, monkeypatch, qtbot):
    monkeypatch.setattr(aside, "LARGE", 1)
    monkeypatch.setattr(label_backup, "PAGE", 1)  # In this process only.
    with open_project(demo_project(tmp_path / "demo.redreview")) as project:
        roller = rolling.Roller(project, (troubles := []).append)

        def count():
            return sum(label_backup.LabelBackup(path).count() for path in rolling.files_of(project.path))

        qtbot.waitUntil(lambda: count() > 3, timeout=20_000)
        roller.stop(wait=True)
        backed_up = count()
        rolling.catch_up(project)
    assert (count(), troubles, multiprocessing.active_children()) == (backed_up, [], [])
