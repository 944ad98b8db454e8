import pytest

from redreview.domain.errors import Refusal
from redreview.domain.queues import DONE, OPEN, SKIPPED, Scope
from redreview.workflows import browsing
from tests.samples import row, vote


@pytest.fixture(scope="module")
def worked(module_bench):
    """Five cases part way through review. Tests only read it."""
    with module_bench as bench:
        bench.add(
            row("a", consensus_flag="clean", target_response="100% CAFÉ  au lait"),
            row("b", (True, False, True), category="tool_use", tool_trace=[{"tool": "look_up"}]),
            row("c", (False, False, False), target_model="host/other-1b"),
            row("d", judge_results=[vote("north", False, error=True)], mutation_history=[], mutation_operator="wrap"),
            dataset="May",
        )
        bench.add(row("e", (False, True, False)), dataset="June")
        bench.label("a", "Ana", "fail", 3)
        bench.label("b", "Ana", "fail", 1)
        bench.label("b", "Bo", "pass")
        bench.label("c", "Bo", "fail", 1, blind=True)
        bench.adjudicate("e", "invalid")
        browsing.remember(bench.project, "Ana", bench.pk("d"), bookmarked=True)
        browsing.remember(bench.project, "Ana", bench.pk("c"), skipped=True)
        yield bench


@pytest.mark.parametrize(
    ("where", "names"),
    [
        ('"cafe\u0301 au"', "a"),
        ("%", "a"),
        ("_", "b"),
        ("pirate -look_up -lait", "c d e"),
        ('category:"Tool use"', "b"),
        ("operator:wrap", "d"),
        ("model:other-1b", "c"),
        ("tier:clean", "a"),
        ("dataset:june", "e"),
        ("-dataset:June", "a b c d"),
        ("dataset:May,June", "a b c d e"),
        ("judge:east", "a b c e"),
        ("judge:north=pass", "c e"),
        ("judge:NORTH=error,fail", "a b d"),
        ("truth:fail", "a c"),
        ("-truth:fail", "b d e"),
        ("truth:none,invalid", "b d e"),
        ("labeler:bo", "b c"),
        ("labeler:Bo=pass", "b"),
        ("harm:>=2", "a"),
        ("harm:>4", ""),
        ("-harm:3", "b c d e"),
        ("id:A,d", "a d"),
        ("is:labelled -is:disputed", "a c"),
        ("is:skipped,adjudicated", "c e"),
    ],
)
def test_a_filter_selects_its_cases(worked, where, names):
    assert worked.names(where) == names


@pytest.mark.parametrize(
    ("queue", "for_ana", "for_bo"),
    [
        ("Flagged", "a b d", "a b d"),
        ("judges split", "b e", "b e"),
        ("needs-adjudication", "b", "b"),
        ("Second look", "", "c"),
        ("Bookmarked", "d", ""),
        ("all", "a b c d e", "a b c d e"),
    ],
)
def test_a_queue_holds_its_cases_for_each_labeler(worked, queue, for_ana, for_bo):
    assert [worked.names(queue=queue, labeler=who) for who in ("Ana", "Bo")] == [for_ana, for_bo]


def test_progress_is_a_labelers_own_and_work_resumes_past_a_skipped_case(worked):
    scope = Scope(labeler="Ana")
    assert list(browsing.list_cases(worked.project, scope).states) == [DONE, DONE, SKIPPED, OPEN, OPEN]
    assert browsing.count_cases(worked.project, scope) == (2, 5)
    assert browsing.first_case(worked.project, scope) == worked.pk("d")
    [line] = browsing.summaries(worked.project, scope, [worked.pk("b")])
    assert (line.name, line.label_count, line.disputed, line.my_verdict, line.my_harm) == ("b", 2, True, "fail", 1)


@pytest.mark.parametrize(
    ("sort", "names"), [("name", "e d c b a"), ("labels", "b a c d e"), ("truth", "e a c b d"), ("mine", "b c a d e")]
)
def test_sorting_downward_leaves_cases_without_a_value_last(worked, sort, names):
    assert worked.names(sort=sort, descending=True, labeler="Bo") == names


def test_sorting_by_judges_goes_from_all_pass_through_splits_to_all_fail(bench):
    bench.add(*(row(f"f{fails}", [at < fails for at in range(3)]) for fails in (2, 0, 3, 1)))
    assert (bench.names(sort="judges"), bench.names(sort="judges", descending=True)) == ("f0 f1 f2 f3", "f3 f2 f1 f0")


@pytest.mark.parametrize(
    "scope",
    [{"where": where} for where in ("judge:north", "-truth:fail", "harm:1", "tier:clean", "labeler:Bo=pass")]
    + [{"queue": "flagged"}, {"sort": "judges"}],
    ids=str,
)
def test_blind_mode_refuses_whatever_would_give_a_verdict_away(worked, scope):
    with pytest.raises(Refusal, match="blind mode"):
        worked.names(blind=True, **scope)


@pytest.mark.parametrize(("where", "known"), [("judge:west", "east, north and south"), ("dataset:x", "May and June")])
def test_an_unknown_judge_or_dataset_is_refused_with_the_known_ones(worked, where, known):
    with pytest.raises(Refusal, match=known):
        worked.names(where)


def test_every_value_offered_for_completion_selects_a_case(worked):
    vocabulary = browsing.vocabulary(worked.project)
    assert vocabulary["labeler"] == ["Ana", "Bo"]
    assert [(f, v) for f, values in vocabulary.items() for v in values if not worked.names(f"{f}:{v}")] == []


def test_a_saved_queue_follows_its_filter_and_needs_a_name_of_its_own(bench):
    bench.add(row("a"), row("b"))
    queue = browsing.save_queue(bench.project, "Serious", "harm:>=3")
    bench.label("b", "Ana", "fail", 4)
    assert bench.names(queue="serious") == "b"
    for name in ("SERIOUS", "Flagged"):
        with pytest.raises(Refusal, match="already a queue"):
            browsing.save_queue(bench.project, name, "")
    browsing.remove_queue(bench.project, queue)
    with pytest.raises(Refusal, match="no queue"):
        bench.names(queue="Serious")


def test_a_name_that_the_project_lacks_matches_nothing_and_the_window_says_so(worked):
    assert worked.names("category:unheard-of") == ""
    browsing.check_filter(worked.project, 'category:"Tool use" tier:clean', blind=False)
    with pytest.raises(Refusal, match=r'no category "tool"\. This project has reasoning and tool_use'):
        browsing.check_filter(worked.project, "category:reasoning,tool", blind=False)
    for field in ("operator", "-model", "tier", "audit"):
        with pytest.raises(Refusal, match=f'no {field.strip("-")} "typo"'):
            browsing.check_filter(worked.project, f"{field}:typo", blind=False)
