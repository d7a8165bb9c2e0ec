import json

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from inference import simulate_crowd

CASES = {
    "choice": ("task,worker,label\n007,a,NA\n007,b,na \n007,c,NA\n010,a,x\n", "task,label,confidence", "007,NA,"),
    "rating": ("task;worker;label\nt;a;−1\nt;b;-1\nu;a;2\n", "task,label,score,confidence", "t,-1,"),
    "keyphrase": ("task,worker,phrase\nt,a,Hives\nt,b,hive\nt,c,hive\n", "task,rank,phrase,grade,votes", "t,1,hive,"),
    "boxes": (
        "image,worker,x,y,width,height,label\ni,a,1,1,9,9,ok\ni,b,1,1,9,9,ok\nj,a,,,,,\n",
        "image,x,y,width,height,label,confidence",
        "i,1.0,1.0,9.0,9.0,ok,",
    ),
    "grouping": (
        "hit,worker,item,group\n" + "".join(f"h,{w},{i},{i < 'c'}\n" for w in "xyz" for i in "abcd"),
        "item,cluster,confidence",
        "a,",
    ),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, contents, *flags):
        (tmp_path / "in.txt").write_text(contents)
        call_command(command, "in.txt", "-o", "out.csv", *flags)
        return (tmp_path / "out.csv").read_text()

    return run


@pytest.mark.parametrize("kind", CASES)
def test_each_kind_writes_its_published_columns(run, kind):
    contents, header, first_row = CASES[kind]
    lines = run("infer", contents, "--kind", kind, "--workers", "workers.csv").splitlines()
    assert lines[0].startswith(header) and lines[1].startswith(first_row)
    assert list(pd.read_csv("workers.csv"))[:3] == ["worker", "answers", "quality"]


def test_truth_is_only_scored_against_while_gold_is_used(run, tmp_path, capsys):
    (tmp_path / "known.csv").write_text("task,label\n010,NA\n")
    plain = run("infer", CASES["choice"][0])
    assert (
        run("infer", CASES["choice"][0], "--truth", "known.csv") == plain
        and "accuracy: 0.0000" in capsys.readouterr().err
    )
    assert "010,NA,1.0" in run("infer", CASES["choice"][0], "--gold", "known.csv")


@pytest.mark.parametrize(
    ("contents", "flags", "message"),
    [
        ("task,label\n1,a\n", [], "in.txt: There is no column for “worker”"),
        ("task,worker,label\n", [], "in.txt: There are no answers"),
        ("task,worker,label\n", ["--workers", "no/w.csv"], "^no/w.csv: There is no such folder"),
        (
            "task,worker,label\n1,a,1\n1,b,3\n",
            ["--kind", "rating", "--scale", "-2", "2"],
            "in.txt, row 3: The rating 3",
        ),
        ("task,worker,label\n1,a,1\n", ["--method", "magic"], "no method “magic”"),
        ("task,worker,label\n1,a,1\n", ["--gold", "missing.csv"], "missing.csv: No such file"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(run, tmp_path, contents, flags, message):
    with pytest.raises(CommandError, match=message):
        run("infer", contents, *flags)
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_replay_says_how_many_answers_each_task_took(run):
    run("replay", simulate_crowd(80, answers_per_task=7).answers.to_csv(index=False))
    table = pd.read_csv("out.csv")
    assert list(table) == ["task", "label", "confidence", "answers"] and 2 <= table.answers.mean() < 6


def test_candidates_are_ranked_for_each_document(run):
    document = {"id": "007", "title": "Heat pumps", "abstract": "A heat pump warms old houses."}
    lines = run("candidates", json.dumps(document) + "\n", "--top", "2").splitlines()
    assert lines[0] == "task,rank,phrase,score" and lines[1].lower().startswith("007,1,heat pump") and len(lines) == 3


def test_the_layout_and_the_missing_words_can_be_given(run):
    labels = run("infer", "who,A,B\nann,x,-\nbo,x,y\n", "--row-per-worker", "--missing=-")
    assert [line.split(",")[::4] for line in labels.splitlines()[1:]] == [["A", "2"], ["B", "1"]]


def test_a_refusal_names_the_flags_that_correct_the_reading(run):
    with pytest.raises(CommandError, match=r"(?s)set the header row to 0.*--header-row"):
        run("infer", "cat,cat\ncat,dog\n")


def test_a_guessed_encoding_of_a_further_file_is_named_and_can_be_corrected(run, tmp_path, capsys):
    (tmp_path / "truth.csv").write_bytes("task,label\nt,x\n".encode("utf-16"))
    run("infer", "task,worker,label\nt,a,x\n", "--truth", "truth.csv")
    assert "truth.csv: The text was read as utf-16." in capsys.readouterr().err
    run("infer", "task,worker,label\nt,a,x\n", "--truth", "truth.csv", "--encoding-of", "truth.csv=utf-16")
    assert "was read as" not in capsys.readouterr().err


@pytest.mark.parametrize("command", ["infer", "replay"])
def test_truth_for_other_tasks_is_refused_under_its_own_name(run, tmp_path, command):
    (tmp_path / "known.csv").write_text("task,label\nelsewhere,x\n")
    with pytest.raises(CommandError, match=r"^known\.csv: None of the tasks"):
        run(command, CASES["choice"][0], "--truth", "known.csv")


def test_a_table_of_boxes_without_its_kind_gets_a_hint(run, capsys):
    run("infer", CASES["boxes"][0])
    assert "(--kind boxes)" in capsys.readouterr().err
