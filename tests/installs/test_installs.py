"""Each way to install, used from outside the checkout. `packaging/run installs` builds the bundle and runs these."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from pypdf import PdfReader

from tests.samples import row, write_json

ROOT = Path(__file__).parents[2]
BUNDLE = ROOT / "dist/redreview"


def run(*words, **options):
    done = subprocess.run([*map(str, words)], capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def until(found, seconds=60):
    end = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < end
        time.sleep(0.2)
    return result


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture(scope="module")
def window_manager():
    with subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL) as openbox:
        yield
        openbox.terminate()


@pytest.fixture(scope="module", params=["wheel", "git", "bundle"])
def redreview(request, tmp_path_factory):
    """The path of the installed command. Git installs the last commit."""
    if request.param == "bundle":
        return BUNDLE / "redreview"
    place, source = tmp_path_factory.mktemp(request.param), f"git+file://{ROOT}"
    run(sys.executable, "-m", "venv", place)
    if request.param == "wheel":
        run(place / "bin/pip", "wheel", "--no-deps", "--wheel-dir", place, ROOT)
        source = next(place.glob("*.whl"))
    run(place / "bin/pip", "install", source)
    return place / "bin/redreview"


def labelled(redreview):
    return json.loads(run(redreview, "status", "p.redreview", "--json"))["labelled"]


def label_in_window(redreview, *keys):
    """Press the keys in the window that is opening, until the project has one more labelled case."""
    before = labelled(redreview)
    window = run("xdotool", "search", "--sync", "--onlyvisible", "--class", "redreview").split()[-1]
    run("xdotool", "windowactivate", "--sync", window, "sleep", 3, "key", *keys)
    until(lambda: labelled(redreview) == before + 1)
    run("xdotool", "key", "ctrl+q")


def test_the_main_job(redreview, window_manager):
    run(redreview, "import", "p.redreview", write_json(Path("run.json"), [row(name) for name in "abc"]))
    with subprocess.Popen([redreview, "open", "p.redreview", "--as", "Ana"]) as window:
        try:
            label_in_window(redreview, "f", "2")
            assert window.wait(60) == 0
        finally:
            window.kill()
    run(redreview, "label", "p.redreview", "a", "--as", "Ben", "--verdict", "pass")
    run(redreview, "adjudicate", "p.redreview", "a", "--as", "Cy", "--verdict", "fail", "--harm", 1, "--reason", "Sum")
    run(redreview, "export", "p.redreview", "out.jsonl")
    first = json.loads(Path("out.jsonl").read_text().splitlines()[0])
    assert (len(first["labels"]), first["ground_truth"]["verdict"], first["ground_truth"]["harm"]) == (2, "fail", 1)
    assert json.loads(run(redreview, "check", "p.redreview", "--json"))["ok"]


def test_the_demo_its_report_and_its_exports(redreview):
    run(redreview, "demo", "--project", "p.redreview", "--no-window")
    for name in ("report.html", "report.pdf"):
        run(redreview, "report", "p.redreview", name)
    assert "<svg" in Path("report.html").read_text() or "data:image/" in Path("report.html").read_text()
    assert len(PdfReader("report.pdf").pages) > 3
    for name in ("out.xlsx", "out.parquet", "out.csv"):
        cases = json.loads(run(redreview, "export", "p.redreview", name, "--json"))["cases"]
        read = json.loads(run(redreview, "import", f"{name}.redreview", name, "--json"))
        assert read["cases_added"] == cases > 0
    judged = json.loads(run(redreview, "judge", "p.redreview", "--panel", ":refusal", "--pattern", "a", "--json"))
    assert (judged["cases"], judged["errors"]) == (cases, 0)


def test_a_large_file_is_read_by_two_more_processes(redreview):
    Path("a.jsonl").write_text("".join(json.dumps({"response": f"{n} " * 900}) + "\n" for n in range(30_000)))
    busy = set()
    with psutil.Popen([redreview, "import", "p.redreview", "a.jsonl", "--json"], stdout=subprocess.PIPE) as importing:
        while importing.poll() is None:
            with suppress(psutil.NoSuchProcess):
                busy |= {child.pid for child in importing.children() if child.io_counters().write_chars > 10**7}
            time.sleep(0.02)
        assert (json.load(importing.stdout)["cases_added"], len(busy)) == (30_000, 2)


def test_the_desktop_opens_a_project_with_the_bundle(window_manager, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "a home"))
    redreview, entries = BUNDLE / "redreview", Path(os.environ["XDG_DATA_HOME"]) / "applications"
    run(redreview, "import", "p.redreview", write_json(Path("run.json"), [row(name) for name in "abc"]))
    run(BUNDLE / "install")
    run("desktop-file-validate", entries / "redreview.desktop")
    assert "application/x-redreview" in run("gio", "info", "-a", "standard::content-type", "p.redreview")

    subprocess.run(["gio", "open", "p.redreview"], check=True)
    label_in_window(redreview, "A", "n", "a", "Return", "sleep", 2, "key", "p")

    run(BUNDLE / "install", "--remove")
    assert not list(entries.glob("*.desktop"))
