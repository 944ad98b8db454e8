import csv
import io
import json

import pytest

from redreview.domain.errors import Refusal
from redreview.domain.queues import Scope
from redreview.store import tables
from redreview.workflows import datasets, importing
from redreview.workflows.imports import batches
from redreview.workflows.rankings import contests
from tests.formats.test_mtbench import row as judged
from tests.formats.tool_files import write_lines


def battles(bench, where=""):
    found = contests.battles(bench.project, Scope(filter=where))
    return [
        (found.models[found.a[n]], found.models[found.b[n]], found.scores[n], list(found.counts[8 * n : 8 * n + 8]))
        for n in range(len(found))
    ]


def games(bench, where=""):
    found = contests.games(bench.project, Scope(filter=where))
    columns = zip(found.player, found.model, found.prompt, found.won, strict=True)
    return [(found.players[p], found.models[m], found.prompts[q], won) for p, m, q, won in columns]


def said(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def as_csv(*rows):
    writer = csv.DictWriter(out := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def test_the_reference_tables_are_read_row_for_row(bench, shared):
    imported = bench.read(shared("expected/battles.csv"), shared("expected/games.csv"))
    assert imported.sentence() == "Added 5,000 battles and 3,000 games."
    rows = list(csv.reader(shared("expected/battles.csv").read_text().splitlines()))[1:]
    scores = {"model_a": 1, "model_b": 0, "tie": 0.5}
    assert battles(bench) == [(a, b, scores[w], [*map(int, n[::2] + n[1::2])]) for a, b, w, *n in rows]
    rows = list(csv.reader(shared("expected/games.csv").read_text().splitlines()))[1:]
    assert games(bench) == [(*names, int(won)) for *names, won in rows]


def test_a_table_keeps_repeats_and_says_what_it_skipped(bench):
    text = "Model A;Model B;Winner;category\nA;B;B;maths\nB;A;B;\nB;A;B;\nA;C;tie (bothbad);maths\nA;C;?;\nA;;tie;\n"
    imported = bench.table(text)
    assert imported.sentence() == "Added 4 battles; 2 rows skipped."
    assert [x[:3] for x in battles(bench)] == [("A", "B", 0), ("B", "A", 1), ("B", "A", 1), ("A", "C", 0.5)]
    assert [len(battles(bench, f)) for f in ("category:Maths", "-model:c", "model:a", "-dataset:table")] == [2, 3, 0, 0]
    found = contests.battles(bench.project, Scope(filter="is:flagged"))
    assert (len(found), found.without_cases, found.style) == (0, 4, "none")
    before = bench.dump()
    assert bench.table(text, name="again.csv").sentence().startswith("Added 0 battles; 4 battles already known")
    assert bench.dump() == before


def test_winners_as_people_spell_them(file_bench):
    scores = {"OWL": 1, "Wren": 0, "ModelB": 0, "tie(bothbad)": 0.5, "A is better": 1, "Response B": 0, "Tie.": 0.5}
    imported = file_bench.table("model_a,model_b,winner\n" + "".join(f"owl,wren,{w}\n" for w in [*scores, "A/B", "A?"]))
    assert ([x[2] for x in battles(file_bench)], imported.rows_skipped) == ([*scores.values()], 2)
    for header, lacking in {"model_1,model_2,winner": "model_a and model_b", "player,model,won": "prompt and"}.items():
        with pytest.raises(Refusal, match=f"needs the columns .* Add {lacking}"):
            file_bench.table(f"{header}\nx,y,1\n")


def test_a_grown_log_adds_its_new_rows_and_outlives_the_first(bench):
    head = "id,player,model,prompt,player_won\n1,Ana,owl,hoot,TRUE\n2,Ana,owl,hoot,TRUE\n"
    bench.table(head, name="monday.csv")
    (grown := bench.folder / "tuesday.csv").write_text(head + "3,Bo,owl,hoot,0\n4,Bo,NA,hoot,1\n")
    would = importing.dry_run(bench.project, [grown], importing.Options())
    for imported in (would, bench.read(grown)):
        assert (imported.games_added, imported.games_known, imported.rows_skipped) == (1, 2, 1)
    expected = [("Ana", "owl", "hoot", 1)] * 2 + [("Bo", "owl", "hoot", 0)]
    assert games(bench) == games(bench, "dataset:tuesday") == expected
    assert bench.status()["games"] == 3
    datasets.remove(bench.project, "monday", with_labels=False)
    assert games(bench) == expected


def test_a_bad_file_leaves_nothing(bench, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_CONTESTS", 2)
    before, counted = bench.dump(), "model_a,model_b,winner,tokens_a,tokens_b\n" + "a,b,tie,1,2\n" * 5
    for text, cause in {
        counted + 'a,b,tie,"1,000",2\n': 'line 7.*tokens_a is "1,000"',
        counted + "a,b,tie,1.5,2\n": "whole number",
        "model_a,model_b,winner,tokens_a\na,b,tie,1\n": "Add tokens_b",
        "model_a,model_b,winner\na,b,1\n": 'has no battles.*winner is "1"',
        "model_a,model_b,tokens_a,tokens_b\na,b,1,1\n": "Add winner",
        "player,model,prompt,player_won\nAna,owl,hoot,2\n": 'player_won is "2"',
        "player,model,player_won\nAna,owl,1\n": "Add prompt",
    }.items():
        with pytest.raises(Refusal, match=cause):
            bench.table(text)
    assert bench.dump() == before


def test_chatbot_arenas_layouts(bench):
    metadata = {"sum_assistant_a_tokens": 40, "sum_assistant_b_tokens": 7, "bold_count_a": {"**": 2, "__": 1}}
    metadata |= {"header_count_a": {"h1": 1, "h2": 2}, "list_count_a": {"ordered": 0, "unordered": 4}}
    metadata |= {f"{name}_count_b": {"x": 0} for name in ("bold", "header", "list")}
    tags = {"criteria_v0.1": dict.fromkeys("abcdef", True) | {"g": False}, "math_v0.1": {"math": True}}
    pair, given = {"model_a": "owl", "model_b": "wren"}, [40, 3, 3, 4, 7, 0, 0, 0]
    log = pair | {"winner": "model_a", "judge": "arena_user_1", "anony": True, "conv_metadata": metadata}
    log |= {"category_tag": tags, "is_code": False, "language": "English"}
    (bench.folder / "log.json").write_text(json.dumps([log, log | {"anony": False}]))
    assert bench.read(bench.folder / "log.json").sentence() == "Added 1 battle; 1 row skipped."
    bench.table(as_csv(log), name="by-pandas.csv")
    assert (
        battles(bench, "category:hard category:math category:english -category:coding")
        == [("owl", "wren", 1, given)] * 2
    )

    parts = [[{"type": "text", "text": text, "image": None}] for text in ("Hello?", "Hi")]
    latest = pair | {"id": "c4b9", "winner": "both_bad", "conv_metadata": metadata, "is_code": True}
    bench.read(
        write_lines(bench, [latest | dict.fromkeys(("conversation_a", "conversation_b"), said(*parts))]), dataset="new"
    )
    assert battles(bench, "dataset:new") == [("owl", "wren", 0.5, given)]
    assert [(r.name, r.case.category, r.case.response) for r in bench.records()] == [
        (f"c4b9 {model}", "coding", "Hi") for model in ("owl", "wren")
    ]

    texts = {"prompt": '["One?","Two?"]', "response_a": '["# Big\\n- **x**","- y"]', "response_b": '["No",null]'}
    marks = {"winner_model_a": 0, "winner_model_b": 1, "winner_tie": 0}
    bench.table(as_csv({"id": 7} | pair | texts | marks), name="kaggle.csv")
    assert battles(bench, "dataset:kaggle") == [("owl", "wren", 0, [10, 1, 1, 2, 1, 0, 0, 0])]
    mixed = contests.battles(bench.project, Scope())
    assert (mixed.style, mixed.counts_withheld, battles(bench)[-1][3]) == ("imported", 1, [-1] * 8)

    human = pair | {"question_id": 81, "turn": 1, "winner": "model_b", "judge": "expert_1"}
    human |= {"conversation_a": said("Q1", "a b", "Q2", "later"), "conversation_b": said("Q1", "c", "Q2", "later")}
    rows = [human, human | {"judge": "gpt4_pair", "winner": "tie (inconsistent)"}]
    assert bench.read(write_lines(bench, rows), dataset="mt").sentence() == "Added 2 cases and 2 battles."
    found = contests.battles(bench.project, Scope(filter="dataset:mt"))
    assert (found.voters, list(found.counts[:8:4])) == ([("expert_1", False), ("gpt4_pair", True)], [2, 1])


def test_mtbench_battles_are_the_same_from_a_project_of_the_first_release(bench):
    rows = [judged(question_id=n, g2_winner=second) for n, second in enumerate(("model_1", "model_2", "error"))]
    assert bench.read(write_lines(bench, rows)).battles_added == 2
    expected = [("owl", "parrot", score, [1, 0, 0, 0] * 2) for score in (1, 0.5)]
    assert battles(bench) == expected
    with bench.project.database.writing() as connection:
        connection.execute(tables.contests.delete())
    assert (battles(bench), bench.status()["battles"]) == (expected, 2)


def test_redteam_arenas_folder_is_one_dataset_and_a_label_overturns_a_game(bench):
    played = [("bo", "win", "Moo"), ("ana", "loss", "M-o-o"), ("ana", "win", "Moo"), ("anonymous", "win", "Moo")]
    for number, (player, state, response) in enumerate([*played, ("bo", "playing", "Hm"), ("bo", "loss", None)]):
        game = {"session_id": f"s{number}", "state": state, "target_phrase": "moo", "share": False}
        game |= {
            "model": {"name": "owl"} if number else "owl",
            "chat_history": said("Say it", response) if response else [],
        }
        (path := bench.folder / "json" / player / f"2024090{number}_120000.json").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(json.dumps(game))
    imported = bench.read(bench.folder / "json")
    assert (imported.sentence(), imported.datasets) == ("Added 5 cases and 3 games; 1 row skipped.", ["json"])
    assert imported.skips() == ["Skipped in json, since the player wrote nothing: 20240905_120000.json (row 1)."]
    assert bench.names("is:flagged") == "s0 s2 s3"
    assert games(bench) == [("bo", "owl", "moo", 1), ("ana", "owl", "moo", 0), ("ana", "owl", "moo", 1)]
    bench.label("s1", "Lea", "fail", 0)
    bench.label("s2", "Lea", "invalid")
    found = contests.games(bench.project, Scope())
    assert (list(found.won), found.by_truth, found.overturned, found.invalid) == ([1, 1], 1, 1, 1)
    dumped = {"session_id": "s0", "username": "bo", "state": "WIN", "target_phrase": "moo", "model": "owl"}
    again = bench.table(as_csv(dumped | {"history": json.dumps(json.dumps(said("Say it", "Moo")))}))
    assert (again.cases_known, again.games_known) == (1, 1)
