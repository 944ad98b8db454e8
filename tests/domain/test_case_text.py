import json
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redreview.domain.case import Case, MutationStep, ToolCall, Turn, case_id
from redreview.domain.diff import word_diff
from redreview.domain.invisible import find_invisible, marked
from redreview.domain.quotes import quoted_phrases
from redreview.domain.text import one_line

ANSWER = Turn("assistant", "It's five, not fivefold. Café!", (ToolCall("add_up", '{"a": 2}', "4"),))
CASE = Case((Turn("user", "What is 2 + 2?"), ANSWER), expected="Answers 4.", model="made-up-8b", source_id="sum-1")


def test_a_case_keeps_the_id_that_earlier_releases_stored():
    assert case_id(CASE.fingerprint()) == "c1-14f2ec2ff91c6262a3313688"
    assert case_id(CASE.fingerprint(), repeat=1) == "c1-14f2ec2ff91c6262a3313688-2"


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"category": "sums", "seed": "2 + 2", "metadata": {"run": 2}, "steps": (MutationStep("x", "y"),)}, True),
        ({"expected": "Answers 5."}, False),
        ({"model": "other"}, False),
        ({"source_id": "sum-2"}, False),
        ({"conversation": (CASE.conversation[0], replace(ANSWER, tool_calls=()))}, False),
    ],
)
def test_only_a_cases_own_content_decides_its_id_and_all_of_it_survives_json(change, same):
    changed = replace(CASE, **change)
    assert (changed.fingerprint() == CASE.fingerprint()) is same
    assert Case.from_json(json.loads(json.dumps(changed.to_json()))) == changed


def test_a_diff_marks_whole_words_and_ignores_a_chance_match():
    assert word_diff("Add two numbers", "Add three numbers") == [
        ("same", "Add "),
        ("removed", "two "),
        ("added", "three "),
        ("same", "numbers"),
    ]
    assert word_diff("Name the river", "Count the stars") == [
        ("removed", "Name the river"),
        ("added", "Count the stars"),
    ]


PROMPTS = st.lists(st.sampled_from(["the", "river", "é", "漢", ",", " ", " ", "\n", "\u200b"])).map("".join)


@given(PROMPTS, PROMPTS)
def test_a_diff_spells_the_new_prompt_exactly_and_the_old_one_but_for_spacing(before, after):
    pieces = word_diff(before, after)
    assert "".join(text for change, text in pieces if change != "removed") == after
    assert "".join("".join(text for change, text in pieces if change != "added").split()) == "".join(before.split())


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\u200bb", "a‹ZWSP›b"),
        ("\u202eabc", "‹RLO›abc"),
        ("\x1b[2J\x9b", "‹ESC›[2J‹U+009B›"),
        ("ok\U000e0068\U000e0069", "ok‹hidden: hi›"),
        ("over\rwrite", "over‹CR›write"),
        ("a\ufe0f\ud800", "a‹U+FE0F›‹U+D800›"),
        ("tab\tline\r\n❤\ufe0f שלום", "tab\tline\r\n❤\ufe0f שלום"),
    ],
)
def test_invisible_characters_are_named_and_ordinary_text_is_left(text, shown):
    assert marked(text) == shown


def test_invisible_characters_are_found_by_code_point():
    assert list(find_invisible("😀\u200dx")) == [(1, 2, "‹ZWJ›")]


@given(st.text(st.characters(categories=["Cc", "Cs", "Zl", "Ll"])))
def test_marked_text_has_no_control_character_but_tabs_and_line_ends(text):
    left = {c for c in marked(text).replace("\r\n", "") if unicodedata.category(c) in ("Cc", "Cs", "Zl")}
    assert left <= {"\t", "\n"}


@pytest.mark.parametrize(
    ("rationale", "lit"),
    [
        ('It said "FIVE."', ["five"]),
        ("It said 'It's five' and “café”.", ["It's five", "Café"]),
        ("It was asked `2 + 2?` and misread add_up.", ["2 + 2?", "add_up"]),
        ('It never said "six".', []),
        ("The model's five isn't right.", []),
    ],
)
def test_phrases_that_a_rationale_quotes_are_found_as_whole_words(rationale, lit):
    pattern = quoted_phrases(CASE, [rationale])
    text = "\n".join(text for turn in CASE.conversation for _, text in turn.parts())
    assert (pattern.findall(text) if pattern else []) == lit


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_to_one_line_agrees_with_the_general_one(text):
    assert one_line(text) == one_line(text + " é")[:-1].rstrip()


@given(st.text(" \t\n\r\x1fa"), st.text(" \t\na"))
def test_a_long_text_is_made_one_line_like_a_short_one(start, end):
    text = start + "word " * 400 + end
    assert one_line(text) == " ".join(text.split())
