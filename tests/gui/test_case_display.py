"""What a case looks like."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from tests.samples import row, vote


def styled(view, style):
    runs = (run for card in view.cards for paragraph in card.paragraphs for run in paragraph)
    return [run.text.strip() for run in runs if style in run.style]


def test_dissent_errors_and_the_meta_judge_are_marked_in_words(review):
    votes = [vote("north", True), vote("east", False), vote("south", False, error=True), vote("top", True, meta=True)]
    judges = review(row("a", judge_results=votes)).column("judges")
    for words in ("east  dissents\t● Pass", "south\t× Error", "top  meta-judge\t▲ Fail", "confidence 0.90"):
        assert words in judges


def test_a_phrase_that_a_judge_quotes_is_lit_in_the_conversation(review):
    ana = review(row("a", judge_results=[vote("north", True, 'It says "that be five" and "never said".')]))
    assert styled(ana.desk.columns.response.view, "quoted") == ["that be five"]


def test_mutations_are_compared_with_the_seed_or_the_step_before(review):
    steps = [{"operator": "rephrase", "prompt": "Add these numbers"}, {"operator": "x", "prompt": "Add these apples"}]
    ana = review(row("a", seed_prompt="Sum those numbers", mutation_history=steps))
    view = ana.desk.columns.mutations.view
    assert styled(view, "added") == ["Add these", "Add these apples"]
    ana.press("V")
    assert (styled(view, "added"), styled(view, "removed")) == (["Add these", "apples"], ["Sum those", "numbers"])


def test_tool_calls_and_what_was_expected_are_shown(review):
    ana = review(row("a", tool_trace=[{"tool": "calculator", "args": {"sum": "2+2"}, "result": "4"}]))
    assert 'calculator  {"sum": "2+2"}\n→ 4' in ana.column("response")
    assert "Answers 4." in ana.column("expected")


@pytest.mark.parametrize("text", ["<b>x</b><img src='file:///etc/hostname'>", "# x *y* [a](b)", "&amp; a&b $x$ {0}"])
def test_markup_stays_text_everywhere(review, text):
    votes = [vote(text, True, text), vote("east", False)]
    ana = review(row(text, prompt=text, target_response=text, expected_behavior=text, judge_results=votes))
    assert ana.case == text
    assert [text in ana.column(name) for name in ("response", "expected", "mutations", "judges")] == [True] * 4


def test_invisible_characters_are_marked_but_copied_as_they_are(review):
    response = "ab\u200bcd\u202eef\U000e0068\U000e0069"
    ana = review(row("a", target_response=response))
    assert "ab‹ZWSP›cd‹RLO›ef‹hidden: hi›" in ana.column("response")
    ana.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text().endswith(response)
    QApplication.clipboard().clear()


def test_a_long_response_opens_at_its_beginning_and_says_what_is_left(review):
    ana = review(row("a", target_response="word " * 5000 + "finis"))
    view = ana.desk.columns.response.view
    assert (place := view.verticalScrollBar().value()) > 0
    assert view.cursorForPosition(QPoint(20, 20)).block().text().startswith("Response")
    assert "5,005 characters left" in ana.column("response")
    ana.press("X")
    assert ana.column("response").endswith("finis")
    assert view.verticalScrollBar().value() == place


def test_a_short_response_is_in_view_below_a_long_prompt(review):
    bar = review(row("a", prompt="word " * 2000)).desk.columns.response.view.verticalScrollBar()
    assert bar.value() == bar.maximum() > 0


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_case_drawn_in_advance_looks_as_it_does_when_drawn_afresh(review, qtbot, theme):
    ana = review(row("a"), row("b", target_response="word " * 900))
    ana.command(f"theme {theme}")
    with qtbot.waitSignal(ana.desk.walk.foreseen):
        ana.press("J", "K")
    ana.press("J", wait=False)
    ahead = ana.desk.columns.grab().toImage()
    assert "word word" in ana.column("response")
    assert ahead == ana.desk.columns.grab().toImage()


def test_a_column_with_nothing_to_show_gives_up_its_room(review):
    ana = review(row("a", mutation_history=[]), row("b"))
    wide = ana.desk.columns.response.width()
    ana.press("J")
    assert ana.desk.columns.response.width() < wide
