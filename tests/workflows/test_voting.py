import json
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redreview.domain.care import Care
from redreview.domain.deck import Deck
from redreview.domain.errors import Refusal
from redreview.domain.queues import Scope
from redreview.domain.vote import Pair, Side
from redreview.workflows import caring, copying, datasets, merging, undo
from redreview.workflows.exporting import Options
from redreview.workflows.outbox import Delivery, Outbox
from redreview.workflows.rankings import contests
from redreview.workflows.votes import pairs, voting, writeup
from redreview.workflows.votes.comparison import HERE, compare
from redreview.writeup.parts import Caveat
from tests.formats.test_contests import battles
from tests.formats.test_mtbench import row as judged
from tests.formats.tool_files import write_lines
from tests.workflows.bench import Bench
from tests.workflows.copies import Copy

RUNS = "id,model,prompt,response,category\n" + "".join(
    f"{model}{n},{model},{'Same start. ' * 12}{n},{response},{category}\n"
    for n, category in ((1, "maths"), (2, "gore"))
    for model, response in (("owl", "# Who"), ("wren", "Tweet tweet"), ("=crow", "- Caw"))
)


def vote(bench, left, right, choice, who="Ana"):
    return voting.vote_by_name(bench.project, who, left, right, choice)


def standing(bench):
    return [(x["labeler"], x["left_model"], x["choice"]) for x in voting.list_votes(bench.project, Scope())]


def offered(bench, where="", who="Ana"):
    return pairs.list_pairs(bench.project, Scope(filter=where, labeler=who), 100)


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from("abc"), max_size=7), max_size=4), st.sampled_from(["Ana", "Bo", ""]))
def test_a_deck_deals_each_pair_of_different_models_once(models, seed):
    groups = [[Side(100 * g + n, model) for n, model in enumerate(each)] for g, each in enumerate(models)]
    expected = sorted(Pair(a, b) for sides in groups for a, b in combinations(sides, 2) if a.model != b.model)
    deck = Deck(groups, expected[-1:])
    dealt = list(deck.dealt(seed))
    assert (sorted(dealt), deck.total, dealt[:1]) == (expected, len(expected), expected[-1:])


def test_votes_are_appended_corrected_and_undone(new_bench, tmp_path):
    bench = new_bench(tmp_path)
    bench.table(RUNS)
    assert [offered(bench, where)[0] for where in ("", "category:maths", "-model:wren", "tweet")] == [6, 3, 2, 0]
    vote(bench, "owl1", "wren1", "left")
    assert battles(bench) == [("owl", "wren", 1, [2, 1, 0, 0, 2, 0, 0, 0])]
    assert (offered(bench)[0], offered(bench, who="Bo")[0], battles(bench, "category:gore")) == (5, 6, [])
    [shown] = pairs.open_pairs(
        bench.project, [Pair(Side(bench.pk("owl1"), "owl"), Side(bench.pk("wren1"), "wren"))], "Ana"
    )
    assert "owl" not in repr(shown.cases)
    answer = voting.voting_on(shown, "Ana", "both_bad", 400)
    change = voting.save(bench.project, answer)
    assert not voting.save(bench.project, answer).steps
    assert ([x[2] for x in standing(bench)], caring.seconds_today(bench.project, "Ana")) == (["both_bad"], 300)
    undone = undo.revert(bench.project, change)
    assert standing(bench) == [("Ana", "owl", "left")]
    vote(bench, "wren1", "owl1", None)
    assert (standing(bench), sum(row[0] == "votes" for row in bench.dump())) == ([], 4)
    with pytest.raises(Refusal, match="changed elsewhere"):
        undo.revert(bench.project, undone)
    for left, right, choice, cause in (
        ("owl1", "wren2", "left", "one prompt"),
        ("owl1", None, "left", "two cases"),
        ("owl1", "wren1", "first", "no vote"),
        ("owl1", "wren1", None, "to take back"),
    ):
        with pytest.raises(Refusal, match=cause):
            vote(bench, left, right, choice)
    caring.set_care(bench.project, "Ana", Care(categories=("gore",)))
    assert offered(bench)[0] == 3


def test_votes_merge_and_a_conflict_is_left_out_until_settled(file_bench):
    bench = file_bench
    bench.table(RUNS)
    vote(bench, "owl1", "wren1", "tie")
    copying.copy_project(bench.project, bench.folder / "away.redreview")
    with Copy(bench.folder / "away.redreview") as away:
        vote(away, "wren1", "owl1", "left")
        vote(away, "owl2", "wren2", "right", "Bo")
        away.table("player,model,prompt,player_won\nAna,owl,hoot,1\n", name="games.csv")
    vote(bench, "owl1", "wren1", "left")
    said = "2 votes and 1 game."
    assert merging.preview(bench.project, [away.path]).sentence() == f"Would add {said}"
    merged = merging.merge(bench.project, [away.path])
    assert merged.sentence() == f"Added {said}"
    assert "One person's votes now differ on 1 pair, left out until they vote again." in merged.details()
    assert not merging.merge(bench.project, [away.path]).changes
    assert (standing(bench), contests.battles(bench.project, Scope()).conflicts) == ([("Bo", "owl", "right")], 1)
    assert offered(bench)[0] == 6
    vote(bench, "owl1", "wren1", "right")
    assert sorted(standing(bench)) == [("Ana", "owl", "right"), ("Bo", "owl", "right")]

    with Bench(bench.folder / "namesake") as other:
        other.table(RUNS)
        vote(other, "owl1", "wren1", "left")
    with pytest.raises(merging.Clash):
        merging.merge(bench.project, [other.project.path])


def test_votes_and_battles_survive_every_way_out(file_bench):
    bench = file_bench
    bench.table(RUNS)
    bench.table(
        "model_a,model_b,winner,judge,prompt,response_a,response_b\nowl,wren,model_b,Zelda,Hi,Who,Tweet\n", name="b.csv"
    )
    vote(bench, "owl1", "wren1", "tie")
    vote(bench, "wren1", "owl1", "left")
    vote(bench, "=crow2", "owl2", "right", "Bo")
    expected = sorted(battles(bench))
    for name, format in (("all.jsonl", None), ("all.csv", None), ("battles.csv", "battles")):
        with Bench(bench.folder / name.replace(".", "-")) as fresh:
            fresh.read(path := bench.export(name, format=format))
            assert sorted(battles(fresh)) == expected
            assert format or sorted(standing(fresh)) == sorted(standing(bench))
        again = bench.read(path)
        assert (again.votes_added, again.battles_added, sorted(battles(bench))) == (0, 0, expected)
        hidden = bench.export(f"hidden-{name}", format=format, options=Options(pseudonyms=True)).read_text()
        assert "labeler-" in hidden
        assert not any(who in hidden for who in ("Ana", "Zelda"))
    assert "'=crow" in path.read_text()
    half = bench.export("half.jsonl", "model:wren")
    assert not any(json.loads(line)["votes"] for line in half.read_text().splitlines())
    bench.label("owl1", "Ana", "pass")
    assert not json.loads(bench.export("one.jsonl", options=Options(truth_only=True)).read_text())["votes"]

    with pytest.raises(Refusal, match="--with-labels"):
        datasets.remove(bench.project, "table", with_labels=False)
    _, kept = datasets.remove(bench.project, "table", with_labels=True)
    assert standing(bench) == []
    assert bench.read(kept).votes_added == 3


def test_a_vote_waits_on_disk_for_a_server(server_bench, file_bench):
    bench = server_bench
    bench.table(RUNS)
    [shown] = pairs.open_pairs(
        bench.project, [Pair(Side(bench.pk("owl1"), "owl"), Side(bench.pk("wren1"), "wren"))], "Ana"
    )
    outbox = Outbox(bench.project.path)
    outbox.keep(voting.voting_on(shown, "Ana", "tie", 1), None)
    assert outbox.labels_left() == 1
    assert outbox.deliver(bench.project, outbox.left(), Delivery()).sentence().startswith("Sent 1 vote ")
    bench.table("model_a,model_b,winner,note\nowl,wren,tie,nul \x00\n", name="b.csv")
    copying.copy_project(bench.project, bench.folder / "copy.redreview")
    with Copy(bench.folder / "copy.redreview") as copy:
        assert (standing(copy), battles(copy)) == (standing(bench), battles(bench))
    assert merging.merge(file_bench.project, [bench.project.path]).sentence() == "Added 1 vote, 6 cases and 1 battle."


def test_votes_are_compared_with_a_judge_whose_order_matters(file_bench):
    bench = file_bench
    verdicts = [("model_1", "model_1")] * 3 + [("model_2", "model_2")] + [("model_1", "model_2")] * 6
    bench.read(
        write_lines(bench, [judged(question_id=n, g1_winner=a, g2_winner=b) for n, (a, b) in enumerate(verdicts)])
    )
    total, rows = offered(bench)
    assert (total, {(row["left_model"], row["left_response"]) for row in rows}) == (10, {("owl", "4"), ("parrot", "5")})
    for n, choice in enumerate(("left", "left", "right", "right", "both_bad", "left")):
        vote(bench, f"{n}.1 owl vs parrot", None, choice)
    for who in ("Bo", "Cy"):
        vote(bench, "0.1 owl vs parrot", None, "right", who)
    found = compare(bench.project, Scope())
    versus, position = found.judges["crow"], found.positions["crow"]
    assert [(x.value, x.n) for x in (versus.agreement, versus.without_ties)] == [(3 / 6, 6), (2 / 4, 4)]
    assert versus.kappa.value == pytest.approx((3 / 6 - 11 / 36) / (1 - 11 / 36))
    assert versus.opposed == (bench.pk("0.1 owl vs parrot"), bench.pk("2.1 owl vs parrot"))
    assert (position.consistent.value, position.towards_first.value, HERE in found.positions) == (0.4, 1, False)
    [caveat] = (block for block in writeup.section(found).blocks if isinstance(block, Caveat))
    assert caveat.title == "crow: the first response is favoured"

    both = "model_a,model_b,winner,judge_model,prompt,response_a,response_b\nx,y,b,rook,Q,1,2\ny,x,b,rook,Q,2,1\n"
    bench.table(both)
    assert compare(bench.project, Scope()).positions["rook"].twice == {"second": 1}
