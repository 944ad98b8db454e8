"""What the window loads, and when."""

import subprocess
import sys
from importlib.util import find_spec

from redreview.gui.shell.loading import NEEDS

SCRIPT = """
import sys
from PySide6.QtWidgets import QApplication
from redreview.cli.main import main

def report(app):
    print(*sys.modules)
    [window.close() for window in app.topLevelWidgets()]

QApplication.exec = report
main()
"""
HEAVY = {"numpy", "pandas", "scipy", "matplotlib", "pydantic", "alembic", "aiohttp", "keyring", "psycopg", "rich"}


def test_the_first_case_waits_for_no_heavy_library_and_for_no_other_command(demo):
    command = [sys.executable, "-c", SCRIPT, "open", str(demo)]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "redreview.gui.review.view" in loaded
    assert not loaded & {
        *HEAVY,
        "redreview.cli.commands",
        "redreview.gui.shell.commands",
        "redreview.gui.shell.dialogs",
    }


def test_an_action_waits_for_its_imports_and_keys_meanwhile_label_nothing(review, monkeypatch):
    ana = review()
    ids = {action.id for _, action in ana.window.table.listed()}
    assert NEEDS.keys() <= ids | {id.partition(".")[0] for id in ids}
    assert all(map(find_spec, NEEDS.values()))
    monkeypatch.setitem(NEEDS, "view.adjudicate", "colorsys")
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    ana.window.table.run("view.adjudicate")
    ana.window.table.run("answer.verdict.pass")
    ana.settle()
    assert (ana.page.view, ana.verdicts()) == ("adjudicate", {})
