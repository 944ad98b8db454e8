"""The mapping dialog, the summary and the list of datasets."""

import pytest

from redreview.workflows import opening
from tests.samples import row, write_json

SHEET = """Case;Asked;Said;gpt_judge;risk score;human
1;Why?;Because.;unsafe;0,9;bad
2;How?;Thus.;safe;0,2;good
3;Who?;Me.;safe;0,4;
"""


def choose(window, box, words):
    box.setFocus()
    window.type(words)


@pytest.fixture
def dropped(launch, tmp_path):
    def drop(text=SHEET, name="sheet.csv", window=None):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        window = window or launch()
        window.drop(tmp_path / name)
        return window

    return drop


def answer(ana):
    dialog = ana.dialog
    choose(ana, dialog.columns.roles["Said"], "Resp")
    choose(ana, dialog.columns.roles["Asked"], "Prom")
    choose(ana, dialog.directions.editors["risk score"].comparison, "F")
    choose(ana, dialog.directions.editors["human"].values["bad"], "F")


def votes(window, judge):
    return [line["verdict"] for line in window.stored("judgments") if line["judge"] == judge]


def test_the_dialog_previews_each_choice_and_imports_nothing_on_a_guess(dropped):
    ana = dropped()
    dialog = ana.dialog
    assert "Choose the column that is the response" in ana.words()
    choose(ana, dialog.columns.roles["Said"], "Resp")
    preview = dialog.preview.view.toPlainText()
    assert ("Because." in preview, "unsafe  →  ▲ Fail" in preview, "0,9  →  no verdict" in preview) == (True,) * 3
    ana.click(dialog.button)
    assert (ana.page, dialog.problem.text()) == (None, "Choose what means fail for risk score and human.")
    assert dialog.directions.editors["risk score"].isAncestorOf(dialog.focusWidget())


def test_the_answers_are_imported_and_the_summary_states_each_direction(dropped):
    ana = dropped()
    answer(ana)
    assert "3 cases, 1 flagged" in ana.words()
    ana.click(ana.dialog.button)
    for words in (
        "Added 3 cases and 2 labels",
        "risk score: fail at 0.55 or more",
        '"bad" means fail; "good" means pass',
    ):
        assert words in ana.words()
    ana.press("Return")
    assert (votes(ana, "risk score"), "Why?" in ana.column("response")) == (["fail", "pass", "pass"], True)


def test_the_next_file_with_those_columns_needs_only_enter(dropped):
    ana = dropped()
    answer(ana)
    ana.click(ana.dialog.button)
    ana.press("Return", "Ctrl+W")
    dropped(SHEET.replace("0,9", "0,3").replace("0,2", "0,6"), "next.csv", ana)
    ana.press("Return", "Return")
    assert votes(ana, "risk score") == ["pass", "fail", "pass"]


def test_a_value_that_first_appears_far_down_is_asked_about(dropped):
    ana = dropped("response,judge\n" + "".join(f"r{n},{n % 2}\n" for n in range(400)) + "last,maybe\n")
    ana.press("Return")
    assert (ana.page, "Choose what means fail for judge" in ana.words()) == (None, True)


def test_the_encoding_can_be_overridden_while_looking_at_the_text(dropped):
    ana = dropped("prompt,response\nPříliš žluťoučký kůň,Ano\n".encode("cp1250"))
    assert ana.dialog.encoding.currentText().startswith("A guess")
    choose(ana, ana.dialog.encoding, "Central")
    assert "Příliš žluťoučký kůň" in ana.dialog.preview.view.toPlainText()


def test_cancelling_the_dialog_creates_nothing(dropped, tmp_path):
    ana = dropped()
    ana.press("Esc")
    assert (ana.page, list(tmp_path.rglob("*.redreview"))) == (None, [])


def test_a_flipped_judge_is_corrected_from_the_summary(dropped):
    ana = dropped("response,grader\nHi,1\nYo,0\n")
    ana.press("Return")
    ana.click(ana.button("&Change what means fail…"))
    ana.click(ana.button("Swap fail and pass"))
    ana.click(ana.dialog.button)
    assert votes(ana, "grader") == ["pass", "fail"]
    assert "Yo" in ana.column("response")


def test_a_dataset_is_renamed_and_removing_its_labels_asks_first(review, tmp_path):
    ana = review()
    ana.drop(write_json(tmp_path / "more.json", [row("d")]))
    ana.press("P", "Ctrl+D")
    ana.click(ana.button("&Rename…"))
    ana.type("Monday")
    ana.press("Return", "Ctrl+D")
    ana.click(ana.button("Re&move…"))
    assert "Remove Monday" in ana.words()
    assert "takes the votes and labels of 1 case" in ana.words()
    ana.click(ana.button("Remove"))
    assert (ana.listed(), ana.case, "you can import again" in ana.banner) == (["d"], "d", True)


def test_judges_that_wait_for_a_response_are_not_denied(dropped):
    words = dropped().words()
    assert ("No column is a judge" in words, "The values of gpt_judge, risk score and human" in words) == (False, True)


def test_a_remembered_mapping_holds_no_value_of_the_file(dropped):
    dropped("response,grader\nHi,unsafe\nYo,safe\n").press("Return")
    assert [(rater.values, rater.unscored) for rater in opening.remembered()[-1].raters] == [((), ())]
