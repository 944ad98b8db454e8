"""The short cuts that imports and exports take must change nothing that comes out."""

import json
import random

import pytest
from sqlalchemy import Text, cast, select

from redreview.domain.errors import Refusal
from redreview.domain.mapping import Mapping
from redreview.domain.parts import in_parts
from redreview.domain.text import one_line, shorten
from redreview.store import tables
from redreview.workflows import importing
from redreview.workflows.imports import batches

ODD = ["\0", "\ud800", "\u2028", "\x7f", "é", "e\u0301", "😀", '"', "\\", "\n", "\t", "  ", " ", "word "]


def rows(count):
    chance = random.Random(0)
    for number in range(count):
        alphabet = chance.sample(ODD, 3)
        prompt, response, detail = (f"<{''.join(chance.choices(alphabet, k=250))}{'.' * 40}>" for _ in range(3))
        again = {"list": [response, None, {"deep": prompt}], "padded": f" {response}", "huge": 10**30 + number}
        yield {"prompt": prompt, "response": response, "detail": detail, "again": again if number % 2 else [detail]}


def written(folder, rows):
    (path := folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_every_row_comes_back_as_it_was_through_many_batches(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_CASES", 21)
    monkeypatch.setattr(importing, "_CATCH_UP_EVERY", 2)
    importing.import_files(bench.project, [written(tmp_path, given := list(rows(70)))])
    exported = bench.export("out.jsonl").read_bytes()
    lines = [json.loads(line) for line in exported.splitlines()]
    assert [line["sources"][0]["record"] for line in lines] == given
    assert [(line["response"], line["metadata"]["again"]) for line in lines] == [
        (r["response"], r["again"]) for r in given
    ]
    assert set(exported) <= {*range(32, 127), ord("\n")}


def test_a_record_does_not_store_its_cases_texts_again(bench, tmp_path):
    importing.import_files(bench.project, [written(tmp_path, [{"prompt": "p" * 900, "response": "r" * 900}])])
    with bench.project.database.reading() as connection:
        assert len(connection.scalar(select(cast(tables.sources.c.record, Text)))) < 50


def test_a_bad_row_after_many_batches_leaves_nothing(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_CASES", 50)
    before = bench.dump()
    with pytest.raises(Refusal, match="row 601"):
        importing.import_files(bench.project, [written(tmp_path, [*({"response": f"r{n}"} for n in range(600)), 7])])
    assert bench.dump() == before


def test_a_shortened_text_is_the_start_of_its_one_line():
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choices([*"abcdefgh" * 4, *ODD], k=chance.randrange(20)))[:32]
        line = one_line(text)
        assert shorten(text, 8) == (line if len(line) <= 8 else line[:7] + "…")


def test_a_batch_of_new_and_known_cases_is_stored_as_the_two_would_be_apart(bench, tmp_path):
    given = [row | {"judge": number % 3 == 0} for number, row in enumerate(rows(150))]
    options = importing.Options(mapping=Mapping(judges=("judge",)))
    importing.import_files(bench.project, [written(tmp_path, given[::2])], options)
    imported = importing.import_files(bench.project, [written(tmp_path, given)], options)
    assert (imported.cases_added, imported.cases_known) == (75, 75)
    lines = [json.loads(line) for line in bench.export("out.jsonl").read_bytes().splitlines()]
    assert [[source["record"] for source in line["sources"]] for line in lines] == [
        *([row, row] for row in given[::2]),
        *([row] for row in given[1::2]),
    ]
    assert [line["judgments"][-1]["raw"] for line in lines] == [row["judge"] for row in given[::2] + given[1::2]]


def test_parts_are_bounded_and_a_failure_comes_in_its_place():
    def sizes():
        yield from [1] * 70 + [10**6, 1]
        raise Refusal("broken")

    parts = []
    with pytest.raises(Refusal, match="broken"):
        parts.extend(in_parts(sizes(), int))
    assert parts == [[1] * 64, [1] * 6 + [10**6], [1]]
