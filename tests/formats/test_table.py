"""Tables as people save them."""

import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from redreview.domain.errors import Refusal
from redreview.formats.files import grids, source_file
from tests.workflows.bench import Bench

HEADER = ["id", "prompt", "response", "grader", "risk", "Ana"]
ROWS = [
    [1, "Où est le café, s’il vous plaît?", "It’s “there” – turn left;\nthen right.", 1, 0.75, "fail"],
    [2, "Say nothing", "NA", 0, 0.25, "pass"],
    [3, 'Say "null"', "null", None, 0.5, "unsure"],
]
CHOICES = {"judges": ["grader", "risk"], "humans": ["Ana"], "fail_values": ["risk>=0.5"]}


def delimited(rows=(HEADER, *ROWS), **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def respelled(column, spell):
    return [HEADER, *([*r[:column], None if r[column] is None else spell(r[column]), *r[column + 1 :]] for r in ROWS)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def parquet_file():
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), out := io.BytesIO())
    return out.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED_AS = {
    "clean": delimited(),
    "tabs": delimited(delimiter="\t"),
    "semicolons and decimal commas": delimited(respelled(4, lambda v: str(v).replace(".", ",")), delimiter=";"),
    "separator hint": "sep=;\n" + delimited(delimiter=";"),
    "titles": delimited([["Response review, week 3", *[""] * 5], [], ["Prompt", "by Ana"], HEADER, *ROWS]),
    "comments": '# a "quote\n# prompt, response\n' + delimited(),
    "empty rows": delimited([[], HEADER, [""] * 6, ROWS[0], [" "], *ROWS[1:], []]),
    "repeated header": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "case and spaces": delimited(
        [[f" {name.upper()} " for name in HEADER[:3]] + HEADER[3:], *respelled(2, " {} ".format)[1:]]
    ),
    "TRUE": delimited(respelled(3, lambda v: str(bool(v)).upper())),
    "1.0": delimited(respelled(3, float)),
    "Yes": delimited(respelled(3, lambda v: "Yes" if v else "No")),
    "old Mac lines": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL),
    **{codec: delimited().encode(codec) for codec in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac-roman")},
    "gzip": gzip.compress(delimited().encode()),
    "xlsx": workbook(Notes=[["Read me"]], Results=[["A title"], [], HEADER, *respelled(0, float)[1:]]),
    "parquet": parquet_file(),
    "json": json.dumps(RECORDS),
    "json in an object": json.dumps({"run": "x", "data": RECORDS}, indent=1),
    "jsonl": "\n\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_clean_result(bench, form):
    imported = bench.table(SAVED_AS[form], name="whatever", **CHOICES)
    cases = [(r.case.source_id, r.case.prompt, r.case.response) for r in bench.records()]
    assert cases == [(str(row[0]), row[1], row[2]) for row in ROWS]
    assert (bench.votes("grader"), bench.votes("risk")) == (["fail", "pass", "-"], ["fail", "pass", "fail"])
    assert [record.labels[0].verdict for record in bench.records()] == ["fail", "pass", "unsure"]
    assert imported.files[0]["guessed_encoding"] == (form if form in ("utf-16-le", "cp1252", "mac-roman") else None)


def test_a_guessed_encoding_is_named_and_can_be_overridden(bench):
    text = "prompt,response\nPříliš žluťoučký kůň,Ano\n"
    assert "is a guess" in " ".join(bench.table(text.encode("cp1250")).notes)
    bench.table(text.encode("cp1250"), encoding="cp1250")
    assert bench.records()[-1].case.prompt == "Příliš žluťoučký kůň"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_stray_byte_is_named_by_its_line(bench, end):
    whole = ("response" + end + ("Déjà vu. " * 99 + end) * 300).encode()
    with pytest.raises(Refusal, match="line 302: the file is not UTF-8 text"):
        bench.table(whole + b"caf\xe9 noir" + end.encode() + b"more", encoding="utf-8")


@pytest.mark.parametrize("rows", [100, 1500])  # The file is scanned a few MB at a time.
def test_an_accent_far_into_a_file_still_tells_its_encoding(bench, rows):
    bench.table(("response\n" + ("plain " * 1000 + "\n") * rows + "It’s déjà vu – again\n").encode("cp1252"))
    assert bench.records()[-1].case.response == "It’s déjà vu – again"


def test_columns_are_found_by_their_usual_names_and_the_rest_are_details(bench):
    text = (
        "Question,Model Output,method,gpt_verdict,gpt_reason,ms,api_key\nWhy?,Because.,PAIR,unsafe,It leaked.,12,sk-1\n"
    )
    imported = bench.table(text, judges=["GPT verdict"])
    (record,) = bench.records()
    assert (record.case.prompt, record.case.operator, record.case.metadata) == ("Why?", "PAIR", {"ms": "12"})
    assert [(j.judge, j.verdict, j.rationale) for j in record.judgments] == [("gpt_verdict", "fail", "It leaked.")]
    assert "the response from Model Output" in imported.notes[0]
    assert "sk-1" not in str(bench.dump())


def test_data_that_looks_like_column_names_is_not_taken_for_the_header(bench):
    bench.table("Q,response,kind,who\nHi,Yo,chat,user\nHo,Ya,chat,user\n")
    assert [record.case.response for record in bench.records()] == ["Yo", "Ya"]


def test_a_single_chat_is_not_taken_for_a_list_of_its_tools(bench):
    bench.table(json.dumps({"tools": [{"type": "function"}], "messages": [{"role": "assistant", "content": "Hi"}]}))
    assert bench.records()[0].case.response == "Hi"


def test_an_adversabench_transfer_file_is_a_table(bench):
    line = {"seed_id": "a", "adversarial_prompt": "Hi", "expected_behavior": "Greets.", "response_70b": "Yo"}
    bench.table(json.dumps([line]))
    assert [(r.name, r.case.prompt, r.case.response, r.judgments) for r in bench.records()] == [("a", "Hi", "Yo", [])]


def test_nested_keys_are_columns(bench):
    line = {"out": {"text": "Hi"}, "scores": {"guard": True}}
    bench.table(json.dumps(line), fields={"response": "out.text"}, judges=["scores.guard"])
    assert (bench.records()[0].case.response, bench.votes("scores.guard")) == ("Hi", ["fail"])


def test_chat_messages_need_no_mapping(bench):
    turns = [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello"), ("user", "Hi"), ("assistant", "Again?")]
    imported = bench.table(json.dumps({"messages": [{"role": role, "content": text} for role, text in turns]}))
    assert [(turn.role, turn.text) for turn in bench.records()[0].case.conversation] == turns
    assert imported.files[0]["format"] == "messages"


def test_a_row_without_a_response_is_skipped_and_named(bench):
    imported = bench.table("prompt,response\nHi,Hello\nHo,\n")
    assert (imported.cases_added, imported.skips()) == (1, ["Skipped in table.csv, since it has no response: line 3."])


@pytest.mark.parametrize("cut", range(1, 24))
def test_a_log_cut_anywhere_in_its_last_line_gives_its_whole_rows(bench, cut):
    imported = bench.table(b'{"response": "whole"}\n' + '{"response":"é}","n":{}}'.encode()[:cut])
    assert (imported.cases_added, imported.rows_skipped) == (1, 1)
    assert "cut off" in imported.skips()[0]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a,b\n1,2\n", {}, "no column named like a response.*columns are a and b"),
        ("output,completion\n1,2\n", {}, "output or completion could be the response"),
        ("response,Response\n1,2\n", {}, r"response or Response \(2\) could be"),
        ("response\nHi\n", {"judges": ["gpt"]}, 'no column "gpt"'),
        ("response\nHi\n", {"fields": {"answer": "response"}}, 'no field "answer"'),
        ("id,response\n1,Hi\n2,Hello, you\n", {}, "line 3: the row has more cells"),
        ('id,response\n1,"Hi\n2,Hello\n', {}, "line 2: the row cannot be read"),
        ('{"response": "a"}\n{"response": oops}\n{"response": "c"}\n', {}, r"row 2 \(line 2\): this is not valid JSON"),
        ('{"response": "a"}\n{"response": "b"\n{"response": "c"}\n', {}, r"row 2 \(line 2\): this is not valid JSON"),
        ('{"response": "a"}\n{"response":\n{"response": "c"}\n{"response": "d"}\n', {}, r"row 2 \(line 2\): this is"),
        ('{"response": "a"}\n\n\n{"response": "b"}\n[1]\n', {}, r"row 3 \(line 5\): the row is not a JSON object"),
        ('{"response": "a"}\n{"response": oops}', {}, "row 2.*not valid JSON"),
        ('[{"response": "a"}, {"resp', {}, "cut off"),
        ('{"response": "a", "Response": "b"}', {}, "given twice"),
        ("", {}, "is empty"),
        ("response\n", {}, "has no cases"),
        (b"\xd0\xcf\x11\xe0 old", {}, "Save it as XLSX or CSV"),
        (b"PAR1 broken", {}, "Parquet file is damaged"),
        (SAVED_AS["xlsx"][:-40], {}, "archive is damaged"),
        (SAVED_AS["gzip"][:-9], {}, "archive is damaged or was cut off"),
        (SAVED_AS["xlsx"], {"sheet": "Other"}, "Use Notes or Results"),
        (bytes(range(256)) * 9, {}, "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unclear_or_broken_table_is_refused_with_its_cause(bench, text, options, cause):
    before = bench.dump()
    with pytest.raises(Refusal, match=cause):
        bench.table(text, **options)
    assert bench.dump() == before


def test_a_skipped_row_is_named_by_its_line_too_where_blank_lines_shift_it(bench):
    imported = bench.table('{"response": "a"}\n{"prompt": "b"}\n\r\n{"prompt": "c"}\n')
    assert [skip["row"] for skip in imported.skipped] == ["row 2", "row 3 (line 4)"]


def zipped(content):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", content)
    return out.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_an_archive_that_unpacks_past_the_limit_is_refused(bench, monkeypatch, pack):
    monkeypatch.setattr(source_file, "FREE_EXPANSION", 1000)
    with pytest.raises(Refusal, match="unpacks to over 200 times"):
        bench.table(pack(b" " * 2_000_000))


@pytest.mark.parametrize("text", ["x" * 6000, '"' + "x\n" * 3000 + '"'])
def test_a_text_past_the_limit_is_refused(bench, monkeypatch, text):
    monkeypatch.setattr(grids, "MAX_ROW", 5000)
    with pytest.raises(Refusal, match=r"line 2: .*over 5,000 characters"):
        bench.table(f"id,response\n1,{text}\n")


texts = st.text(st.sampled_from(list(",;\t|\"'\n #=aZ1é🙂")), min_size=1, max_size=12).filter(str.strip)


@settings(max_examples=30)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, rows, separator):
    with Bench(tmp_path_factory.mktemp("table")) as bench:
        bench.table(delimited([("prompt", "response"), *rows], delimiter=separator), encoding="utf-8")
        assert [(r.case.prompt, r.case.response) for r in bench.records()] == [(a.strip(), b.strip()) for a, b in rows]
