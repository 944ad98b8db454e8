"""Columns that are too long to lay out at once."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from redreview.gui.case import paging
from redreview.gui.case.cards import Card, Run
from tests.samples import row

TEXTS = st.builds(str.__mul__, st.sampled_from(["word ", "x", "a\n", "漢\U0001f600", "a\u200b"]), st.integers(0, 40))


@given(st.lists(st.lists(TEXTS, max_size=3), min_size=1, max_size=6), st.booleans())
def test_pages_hold_every_character_once_and_know_where_it_is_from(texts, backwards):
    cards = [
        Card([Run("title")], [[Run(text, part=(turn, str(at)))] for at, text in enumerate(own)])
        for turn, own in enumerate(texts)
    ]
    with patch.multiple(paging, BUDGET=400, _SLICE=10):
        pages = [paging.page_of(cards, 10**9 if backwards else 0)]
        while at := pages[-1].start if backwards else pages[-1].stop:
            pages.append(paging.page_of(cards, at, backwards=backwards))
    found = {(turn, str(at)): "" for turn, own in enumerate(texts) for at in range(len(own))}
    for page in pages[:: -1 if backwards else 1]:
        runs = [run for card in page.cards for runs in card.paragraphs for run in runs]
        assert sum(len(run.text) for run in runs) <= 400
        for run in runs:
            assert run.offset == len(found[run.part])
            found[run.part] += run.text
    assert list(found.values()) == [text for own in texts for text in own]


def test_page_keys_go_through_a_long_response_and_evidence_keeps_its_place(review, monkeypatch):
    monkeypatch.setattr(paging, "BUDGET", 2500)
    response = " ".join(f"w{number:04}" for number in range(1000))
    ana = review(row("a", target_response=response))
    assert "w0000" in ana.column("response")
    ana.press(*["End", "PgDown"] * 3)
    assert "w0999" in ana.column("response")
    assert "There is more above" in ana.column("response")
    ana.press(*["Home", "PgUp"] * 3)
    assert "Prompt as sent" in ana.column("response")
    assert "There is more above" not in ana.column("response")
    ana.press("End", "PgDown")
    view = ana.desk.columns.response.view
    assert view.find("w0400")
    ((start, end),) = view.selected_parts().values()
    assert response[start:end] == "w0400"


def test_a_case_that_was_pictured_in_advance_stays_in_place_once_it_is_laid_out(review):
    ana = review(*(row(name, target_response=f"{name} and so on. " * 400) for name in "ab"))
    view = ana.desk.columns.response.view
    with ana.qtbot.waitSignal(ana.desk.walk.foreseen):
        ana.desk.walk.refresh()
    ana.desk.walk.step(1)
    bar = view.verticalScrollBar()
    assert not view.document().isLayoutEnabled()
    pictured = bar.value(), bar.maximum()
    ana.qtbot.waitUntil(view.document().isLayoutEnabled)
    assert bar.maximum() == pictured[1] > bar.value() == pictured[0] > 0


def test_a_long_response_can_be_scrolled_to_its_end_after_its_column_narrows(review):
    ana = review(row("a", target_response="\n\n".join("word " * 40 for _ in range(90))))
    view = ana.desk.columns.response.view
    ana.press("L")
    height = view.document().size().height()
    fresh = view.document().clone()
    fresh.setTextWidth(view.document().textWidth())
    assert abs(height - fresh.size().height()) < 50


def test_a_short_case_that_was_pictured_in_advance_is_painted_before_it_is_laid_out(review, monkeypatch):
    ana = review(*(row(name, target_response=name) for name in "ab"))
    view, laid_out = ana.desk.columns.response.view, []
    with ana.qtbot.waitSignal(ana.desk.walk.foreseen):
        ana.desk.walk.refresh()
    ana.qtbot.wait(50)
    paint = view.paint_ahead
    monkeypatch.setattr(view, "_thaw_soon", lambda: None)
    monkeypatch.setattr(view, "paint_ahead", lambda: laid_out.append(view.document().isLayoutEnabled()) or paint())
    ana.desk.walk.step(1)
    ana.qtbot.waitUntil(lambda: laid_out == [False])
