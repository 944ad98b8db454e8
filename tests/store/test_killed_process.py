"""What is left after a process dies with no chance to tidy up."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from redreview.domain.errors import Refusal
from redreview.store import sweeping
from tests.samples import row, write_json

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")

START = """
import os, signal, sys
from pathlib import Path
from redreview.domain.location import location_of
from redreview.workflows import importing, labelling, project
from redreview.workflows.imports import batches

def die():
    os.kill(os.getpid(), signal.SIGKILL)

opened = project.open_project(location_of(sys.argv[1]))
"""
LABEL = """
labelling.save_label(opened, labelling.Sitting("Ana"), 1, {"verdict": "fail", "harm": 3})
die()
"""
IMPORT = """
from redreview.store.staging import Staging

def store(self, *arguments, real=Staging.store):
    if self.counts["cases_added"]:  # The first batch is committed.
        die()
    return real(self, *arguments)

Staging.store, batches._BATCH_CASES = store, 50
importing.import_files(opened, [Path(sys.argv[2])])
"""


on_a_server = pytest.mark.parametrize("new_bench", ["postgresql"], indirect=True)


def test_random_kills_lose_no_saved_label_and_leave_nothing_half_applied():
    command = [sys.executable, "-m", "tests.benchmarks.kills", "--kills", "10", "--cases", "30"]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


def run_until_killed(bench, script, *arguments):
    bench.project.close()  # The next read must recover the log, as after a restart.
    ended = subprocess.run(
        [sys.executable, "-c", START + script, str(bench.project.path), *arguments], capture_output=True
    )
    assert ended.returncode == -signal.SIGKILL, ended.stderr


@on_a_server
def test_a_label_survives_a_kill_straight_after_it_was_saved(bench):
    bench.add(row("a"))
    run_until_killed(bench, LABEL)
    assert bench.case("a").truth.answers == {"verdict": "fail", "harm": 3}


def test_an_import_killed_half_way_shows_nothing_and_the_next_one_sweeps_it(bench, tmp_path):
    first = write_json(tmp_path / "first.json", [row("a")])
    bench.read(first)
    stored, status, records = bench.dump(), bench.status(), bench.records()
    rows = [row("a", (False, False, False)), *(row(f"n{i}") for i in range(120))]
    run_until_killed(bench, IMPORT, write_json(tmp_path / "long.json", rows))

    assert len(bench.dump()) > len(stored) + 100
    assert (bench.status(), bench.records()) == (status, records)
    with pytest.raises(Refusal, match="no case"):
        bench.pk("n0")
    bench.read(first)
    assert bench.dump() == stored


def test_a_second_import_is_refused_while_one_runs(bench):
    with sweeping.sole_import(bench.project.database), pytest.raises(Refusal, match="Another import"):
        bench.add(row("a"))
    assert bench.add(row("a")).cases_added == 1
