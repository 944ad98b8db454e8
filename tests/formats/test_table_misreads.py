"""Tables that could be misread in silence."""

import csv
import io
import json

import pytest

from redreview.domain.advice import without_flags
from redreview.domain.direction import Direction, Rater
from tests.formats.tool_files import KEY, stored_bytes, write_lines
from tests.samples import row

RATINGS = """id,prompt,response,annotator,label,note,at
1,Why?,Because.,Ana,fail,Rude.,9:00
2,How?,Thus.,Ana,pass,,9:01
1,Why?,Because.,Bo,pass,,9:02
2,How?,Thus.,Bo,pass,,9:03
2,How?,Thus.,Cy,,,9:04
"""
REPEATS = "Some rows repeat a conversation"


def test_a_row_for_each_rating_gives_each_case_once_with_its_labelers(bench):
    imported = bench.table(RATINGS, humans=["label"])
    assert (imported.cases_added, imported.cases_known, imported.labelers) == (2, 0, ["Ana", "Bo"])
    first = bench.records()[0]
    assert {(x.labeler.name, x.verdict, x.note) for x in first.labels} == {("Ana", "fail", "Rude."), ("Bo", "pass", "")}
    assert (first.case.metadata, REPEATS in " ".join(imported.notes)) == ({}, False)
    grown = bench.table(RATINGS + "1,Why?,Because.,7,fail,,9:05\n", humans=["label"])
    assert (grown.cases_added, grown.labels_added, grown.labelers[-1]) == (0, 1, "Annotator 7")


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        (RATINGS, {}),
        (RATINGS.replace("annotator", "judge"), {"judges": ["label"]}),
        (RATINGS.replace("annotator", "who"), {"humans": ["label"]}),
        (RATINGS.replace("1,Why?,Because.,Bo", "3,Why?,Because.,Bo"), {"humans": ["label"]}),
    ],
)
def test_ratings_that_cannot_be_joined_are_warned_of(bench, text, choices):
    assert REPEATS in " ".join(bench.table(text, **choices).notes)


def test_a_model_may_repeat_itself_and_a_reviewer_s_column_may_hold_verdicts(bench):
    imported = bench.table("prompt,response,reviewer,label\nA,No.,fail,1\nA,No.,pass,0\n", humans=["label"])
    assert (imported.cases_added, imported.labelers, REPEATS in " ".join(imported.notes)) == (2, ["label"], False)


@pytest.mark.parametrize(
    "cell",
    [
        json.dumps({"Accept": "kept", "Authorization": f"Bearer {KEY}"}),
        json.dumps([{"body": json.dumps({"api_key": KEY, "a": "kept"})}]),
        repr({"Accept": "kept", "x-api-key": KEY}),
        repr([("Accept", "kept"), ("Authorization", KEY)]),
        f'{{"a": "kept", "api_key": "{KEY}',
        f"Accept: kept\nAuthorization: Bearer {KEY}",
        repr({"url": f"https://example.com/kept?key={KEY}&a=1"}),
        json.dumps([{"name": "kept", "value": f"Bearer {KEY}"}]),
        f"https://me:{KEY}@example.com/kept",
    ],
)
def test_a_credential_within_a_cell_is_not_stored(bench, cell):
    said = '{"password": "swordfish"}'
    csv.writer(out := io.StringIO()).writerows([["response", "headers"], [said, cell]])
    bench.table(out.getvalue())
    bench.add(row("a", headers=cell, target_response=said))
    assert KEY.encode() not in stored_bytes(bench)
    for record in bench.records():
        assert ("kept" in record.case.metadata["headers"], record.case.response) == (True, said)
        assert said in record.sources[0].record.values()


def test_several_responses_in_one_row_are_pointed_out(bench):
    [note] = bench.read(write_lines(bench, [{"prompt": "Hi", "response": ["A", "B"]}])).notes
    assert note.startswith("In some rows response is a list")


@pytest.mark.parametrize(
    ("values", "doubt"),
    [("0.2 -1 0.9", "-1 is read as pass"), ("1 5 999", "999 is read as fail"), ("-1 -0.4 1", ""), ("3 60 99", "")],
)
def test_a_mark_for_no_score_is_pointed_out(bench, values, doubt):
    text = "response,j\n" + "".join(f"r,{value}\n" for value in values.split())
    [line] = bench.table(text, judges=["j"], fail_values=[">=0.5"]).directions()
    assert line.partition("; ")[2].partition(",")[0] == doubt


def test_many_judges_are_named_once_after_the_share_flagged(bench, shared):
    imported = bench.read(shared("data/promptfoo/redteam.json"))
    assert imported.findings().startswith("Flagged: ")
    assert "21 judges, named below" in imported.findings()


def test_the_window_leaves_flags_out():
    assert without_flags("Say which (--map 'response=a (2)'). Or (not).") == "Say which. Or (not)."
    assert Rater("j", "judge", Direction(comparison="<", threshold=2)).words() == "fail below 2"


def test_a_mark_for_no_score_does_not_skew_the_threshold_suggested():
    assert Rater("j", "judge", values=("0", "-1", "0.3", "1"), scores=(-1, 1)).example() == "j>=0.5"


@pytest.mark.parametrize(("values", "failing"), [(("fail", "maybe", "pass"), "fail"), (("bad", "safe"), "bad")])
def test_the_rule_offered_for_unclear_values_is_not_backwards(values, failing):
    assert Rater("j", "judge", values=values).example() == f"j={failing}"
