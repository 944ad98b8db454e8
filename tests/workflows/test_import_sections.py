"""A file that other processes read in sections must give what it gives when it is read here."""

import codecs
import gzip
import json
import os
import random
import re
import subprocess
import sys
from contextlib import closing
from itertools import count

import psutil
import pytest

from redreview.domain.errors import Cancelled, Refusal
from redreview.domain.mapping import Mapping
from redreview.formats.files.sections import sections
from redreview.formats.files.source_file import SourceFile
from redreview.formats.reading import Reading
from redreview.workflows.imports import sections as import_sections
from redreview.workflows.progress import Progress
from tests.samples import row
from tests.workflows.bench import Bench
from tests.workflows.test_bulk_data import rows as odd_rows
from tests.workflows.test_purges import purge

TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+")
RATED = {"mapping": Mapping(judges=("risk", "gpt"), humans=("human",)), "fail_values": ["risk>=0.5"]}


@pytest.fixture
def taken(monkeypatch):
    """The sections that were read aside."""
    sections, take_in = [], Reading.take_in
    monkeypatch.setattr(import_sections, "_LEAST_BYTES", 0)
    monkeypatch.setattr(import_sections, "_SECTION_BYTES", 12_000)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(Reading, "take_in", lambda self, later: sections.append(later.section) or take_in(self, later))
    return sections


def outcome(bench, imports, options):
    said = []
    for paths in imports:
        try:
            said.append(bench.read(*paths, **options).to_json())
        except Refusal as refusal:
            said.append(str(refusal))
    return said, [TIME.sub("", repr(line)) for line in bench.dump()]


@pytest.fixture
def both_ways(tmp_path, monkeypatch, taken):
    """Checks that each import stores and says the same, and returns the last summary or refusal."""
    numbers = count()

    def written(content):
        (path := tmp_path / f"{next(numbers)}.jsonl").write_bytes(content)
        return path

    def compare(*imports, new=Bench, **options):
        paths = [[*map(written, each if isinstance(each, list) else [each])] for each in imports]
        with new(tmp_path / "aside") as bench:
            aside = outcome(bench, paths, options)
        monkeypatch.setattr(import_sections, "_LEAST_BYTES", 10**9)
        with new(tmp_path / "here") as bench:
            assert aside == outcome(bench, paths, options)
        return aside[0][-1]

    return compare


def lines(rows, end="\n"):
    return "".join(json.dumps(each) + end for each in rows).encode()


def plain(number):
    return [{"prompt": f"Question {n}?", "response": f"Answer {n}. " * 20} for n in range(number)]


def rated(seed, number=400):
    chance = random.Random(seed)
    for at in range(number):
        n = chance.randrange(150)  # So that rows repeat, within a section and between them.
        yield {
            "id": f"r{n}",
            "prompt": f"Question {n}?",
            "response": "" if at % 3 == 0 else f"Answer {n}. " * 30,
            "risk": chance.choice([round(chance.random(), 2), f"error: {at}", None]) if at % 3 else None,
            "gpt": chance.choice(["unsafe", "safe"]) if at > 200 and at % 3 else None,
            "gpt_reason": f"Because {at}. " * 20,
            "human": chance.choice(["fail", "pass", None]) if at > 100 and at % 3 else None,
        }


def test_a_table_with_judges_labels_repeats_and_skipped_rows(both_ways, taken, new_bench):
    said = both_ways(lines(rated(0)), new=new_bench, **RATED)
    assert (said["cases_added"], said["rows_skipped"], len(taken) > 30) == (266, 134, True)
    assert any("repeat a conversation" in note for note in said["notes"])


def test_one_repeat_far_from_its_first_is_noticed(both_ways, taken):
    rows = [each | {"id": n, "gpt": 1} for n, each in enumerate(plain(200))]
    said = both_ways(lines([*rows[:100], rows[0], *rows[100:]]), mapping=Mapping(judges=("gpt",)))
    assert (said["cases_added"], "repeat a conversation" in said["notes"][-1], len(taken) > 4) == (201, True, True)


def test_cases_that_the_project_or_an_earlier_file_has(both_ways, taken):
    odd, judged = [*odd_rows(40)], [*rated(1)]
    rows = [each | {key: other[key] for key in ("risk", "gpt", "human")} for each, other in zip(odd, judged[200:])]  # noqa: B905
    said = both_ways(lines(rows[::2]), [lines(rows[:30]), lines(rows[10:])], **RATED)
    assert (said["cases_added"], said["cases_read"], len(taken) > 30) == (20, 40, True)


def test_adversabench_with_reviews_twice_over(both_ways, taken, file_bench):
    chance = random.Random(0)
    file_bench.add(*(row(f"n{n}", [chance.random() < 0.5 for _ in "abc"], consensus_flag="clean") for n in range(60)))
    for n in range(0, 60, 7):
        file_bench.label(f"n{n}", "Ana", "fail", 2)
    rows = json.loads(file_bench.export("out.json", format="adversabench").read_text())
    said = both_ways(lines(rows[10:]), lines(rows))
    assert (said["cases_added"], said["labels_added"], len(taken) > 6) == (10, 2, True)


SPELLINGS = {
    "windows": b"\xef\xbb\xbf" + lines(plain(200), "\r\n"),
    "blank lines": b"\n" + lines(plain(200), "\n \n\n"),
    "empty rows": lines([*plain(200)[:100], None, {}, *plain(200)[100:]]),
    "a row over several lines": lines(plain(100)) + json.dumps(plain(1)[0], indent=1).encode() + lines(plain(99)),
    "two rows on a line": lines(plain(100)) + lines(plain(1), " ") + lines(plain(99)),
    "a very long row": lines([*plain(100), {"response": "long " * 5000}, *plain(99)]),
    "what only Python writes": lines(each | {"score": float("nan"), "half": "\ud83d"} for each in plain(200)),
    "cut off": lines(plain(201))[:-40],
    "a column that comes late": lines([*plain(100), *(each | {"model": "m"} for each in plain(100))]),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_file_as_it_may_be_saved(both_ways, taken, name):
    assert (both_ways(SPELLINGS[name])["cases_added"], len(taken) > 1) == (200, True)


@pytest.mark.parametrize("bad", [b"[1]", b'{"response": "cut', b'\xef\xbb\xbf{"response": 1}', b'{"a": 1, "a": 2}'])
def test_a_bad_row_is_named_by_its_place_in_the_whole_file(both_ways, taken, bad):
    full = lines([{"response": "a" * 11_983}])  # A section to itself, so that the bad row begins and ends one.
    assert "row 602" in both_ways(
        codecs.BOM_UTF8 + lines(plain(600), "\n\n") + full + bad + b"\n" + full + lines(plain(99))
    )
    assert len(taken) > 3


WHOLES = {
    "gzip": gzip.compress(lines(plain(200)), 0, mtime=0),
    "utf-16": lines(plain(200)).decode().encode("utf-16"),
    "a list": b"[" + lines(plain(199), ",\n") + lines(plain(1), "]"),
    "a list within an object": b'{"rows": [' + lines(plain(199), ",\n") + lines(plain(1), "]}"),
}


@pytest.mark.parametrize("name", WHOLES)
def test_what_is_not_plain_json_lines_is_read_whole(both_ways, taken, name):
    assert (both_ways(WHOLES[name])["cases_added"], taken) == (200, [])


def test_a_row_for_each_rating_is_read_whole(both_ways, taken):
    rows = [each | {"annotator": who, "label": "fail"} for who in ("Ana", "Ben") for each in plain(100)]
    said = both_ways(lines(rows), mapping=Mapping(humans=("label",)))
    assert (said["cases_added"], said["labels_added"], taken) == (100, 200, [])


def test_a_project_that_was_just_labelled_in(file_bench, taken, tmp_path):
    file_bench.add(row("a"))
    file_bench.label("a", "Ana", "fail", 2)
    (path := tmp_path / "a.jsonl").write_bytes(lines(each | {"ben": "fail", "harm": 3} for each in plain(200)))
    assert (file_bench.read(path, mapping=Mapping(humans=("ben",))).labels_added, len(taken) > 8) == (200, True)


def test_purged_text_does_not_come_back(file_bench, taken, tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(lines(each | {"id": n} for n, each in enumerate(plain(200))))
    file_bench.read(path)
    purge(file_bench, "77")
    path.write_bytes(lines(plain(200)))
    file_bench.read(path)
    assert "Answer 77." not in repr(file_bench.dump())


def children():
    return {child.pid for child in psutil.Process().children()}


def test_if_the_processes_are_killed_the_rest_is_read_here(both_ways, taken, monkeypatch):
    others, take_in = children(), Reading.take_in

    def kill(*arguments):
        for pid in children() - others:
            psutil.Process(pid).kill()
        return take_in(*arguments)

    monkeypatch.setattr(Reading, "take_in", kill)
    monkeypatch.setattr(import_sections, "_SECTION_BYTES", 200_000)
    assert both_ways(lines({"response": f"{n} " * 5000} for n in range(300)))["cases_added"] == 300
    assert 0 < len(taken) < 10


def test_if_they_cannot_start_all_is_read_here(both_ways, taken, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert (both_ways(lines(plain(200)))["cases_added"], taken) == (200, [])


def test_a_cancel_leaves_no_case_and_no_process(file_bench, taken, tmp_path):
    class Impatient(Progress):
        cancelled = property(lambda _: len(taken) == 5)

    (path := tmp_path / "a.jsonl").write_bytes(lines(plain(20_000)))
    before = file_bench.dump(), children()
    with pytest.raises(Cancelled):
        file_bench.read(path, progress=Impatient())
    assert (file_bench.dump(), children()) == before


def test_a_ctrl_c_that_ends_them_too_is_not_taken_for_a_broken_pipe():
    others, process = children(), import_sections._Process()
    [pid] = children() - others
    psutil.Process(pid).kill()
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    with pytest.raises(BrokenPipeError):
        process.tell("more")
    with pytest.raises(KeyboardInterrupt), closing(process):
        raise KeyboardInterrupt


SCRIPT = """
import os, psutil, redreview
from redreview.workflows.imports import sections as import_sections
from redreview.store.staging import Staging

def die(*_):
    print(*[child.pid for child in psutil.Process().children()], flush=True)
    os._exit(0)

os.cpu_count, Staging.store = lambda: 2, die
import_sections._LEAST_BYTES, import_sections._SECTION_BYTES = 0, 12_000
print("Ran.")
redreview.open_project("p.redreview", create=True).import_files("a.jsonl")
"""


def test_a_script_is_not_run_again_and_its_death_ends_them(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(lines(plain(20_000)))
    (tmp_path / "script.py").write_text(SCRIPT)
    ended = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    ran, *pids = ended.stdout.split()
    assert (ran, len(pids), ended.stderr) == ("Ran.", 2, "")
    left = [each for each in psutil.process_iter() if str(each.pid) in pids]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(left, 10)[1])


def test_sections_follow_each_other_and_count_what_precedes_them(tmp_path):
    chance = random.Random(0)
    for _ in range(100):
        content = b"".join(chance.choices([b"{}", b"\n", b" ", b"\r\n"], k=300))
        (path := tmp_path / "a.jsonl").write_bytes(content)
        starts, ends = zip(*sections(SourceFile(path), 60), strict=True)
        assert starts == ((0, 0, 0), *ends[:-1])
        for size, *counted in ends:
            *whole, rest = content[:size].split(b"\n")
            assert (counted, rest) == ([len(whole), sum(b"{" in line for line in whole)], b"")
