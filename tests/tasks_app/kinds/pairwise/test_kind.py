import io
import json

import pandas as pd
import pytest
from django.core.management import call_command

from tasks_app.kinds import kind_of
from tasks_app.models import Band, Project
from tests.tasks_app.doing import Managed, Person, work_off

REPLIES = "id,prompt,reply,model,gold,explanation\n" + "".join(
    f"{prompt}{number},Ask {prompt},{number},secret,,\n" for prompt in "pq" for number in range(3)
)


def pick_larger(lease, column="reply"):
    return {"winner": max(lease["items"], key=lambda item: int(item["data"][column]))["id"]}


def answer_all(person, project, pick=pick_larger):
    leases = []
    while lease := person.next(project):
        assert person.submit(lease, pick(lease)).status_code == 200
        leases.append(lease)
    return leases


def publish(owner, items=REPLIES, **fields):
    project = owner.project(kind="pairwise", **fields)
    assert project.upload("items", items)["state"] == "done"
    project.call("post", "publish/")
    work_off()
    return project


def read_preferences(project, query=""):
    return [json.loads(line) for line in project.export(f"preferences.jsonl{query}").splitlines()]


@pytest.mark.parametrize("stops_early", [True, False])
def test_pairs_come_in_rounds_until_the_comparisons_are_spent(owner, stops_early):
    items = "id,reply\n" + "".join(f"i{number},{number}\n" for number in range(15))
    fields = {"adaptive": stops_early, "answers_per_task": 1, "target_confidence": 0.99}
    project, worker = publish(owner, items, settings={"comparisons_per_item": 6}, **fields), Person()
    assert project.row.tasks.count() == 15
    leases = []
    while found := answer_all(worker, project):
        leases += found
        assert not project.call("get", "dashboard/")["finished"]
        project.infer()
    assert len(leases) == project.row.tasks.count() == 45 and project.call("get", "dashboard/")["finished"]
    assert 10 < sum(pick_larger(lease)["winner"] == lease["items"][0]["id"] for lease in leases) < 35
    labels = project.table("labels")
    assert labels["score"].astype(float).corr(labels["reply"].astype(int), "spearman") > 0.95


def test_a_pair_of_replies_is_asked_again_only_until_it_is_settled(owner):
    items = "id,prompt,reply\n" + "".join(f"{prompt}{n},{prompt},{n}\n" for prompt in "pq" for n in range(2))
    project = publish(owner, items, answers_per_task=9, settings={"comparisons_per_item": 20})
    while answer_all(Person(), project):
        project.infer()
    assert project.row.tasks.count() == 2 and 4 <= project.row.assignments.count() < 12
    assert (project.table("labels")["confidence"].astype(float) >= project.row.target_confidence).all()


def test_replies_are_compared_within_their_prompt_and_exported_for_training(owner, browser):
    project = publish(owner)
    leases = answer_all(Person(), project)
    assert [len({item["data"]["prompt"] for item in lease["items"]}) for lease in leases] == [1] * 6
    assert "secret" not in json.dumps(leases)
    project.infer()
    assert project.table("labels")["rank"].tolist() == list("321321")
    found = read_preferences(project)
    assert sorted((each["prompt"], each["chosen"], each["rejected"]) for each in found) == [
        (f"Ask {prompt}", *pair) for prompt in "pq" for pair in ("10", "20", "21")
    ]
    assert all(0.5 < each["confidence"] < 1 for each in found)
    least = max(each["confidence"] for each in found) - 0.01
    assert {each["chosen"] + each["rejected"] for each in read_preferences(project, f"?min_confidence={least}")} == {
        "20"
    }
    assert browser.get(f"/projects/{project.pk}/results/").content.count(b"<circle cx") >= 6
    assert browser.get(f"/projects/{project.pk}/review/audit/").status_code == 404
    for name in project.call("get", "exports/")["names"]:
        project.export(name)


def test_only_one_of_the_two_or_an_allowed_tie_is_an_answer(owner):
    project, worker = publish(owner), Person()
    lease = worker.next(project)
    for answer in ({"winner": None}, {"winner": "p0"}, {"winner": []}, {"label": "a"}, {"left": "x"}):
        assert worker.submit(lease, answer).status_code == 400
    project.call("patch", "", {"settings": {"ties": True}})
    assert worker.submit(lease, {"winner": None}).status_code == 200
    assert project.table("answers")["label"].tolist() == ["tie"]
    project.infer()
    assert read_preferences(project) == []


def test_gold_pairs_train_and_test_workers_without_naming_an_id(owner):
    items = REPLIES.replace("p2,Ask p,2,secret,,", "p2,Ask p,2,secret,p0,It says more.")
    items = items.replace("q2,Ask q,2,secret,,", "q2,Ask q,2,secret,q0,").replace(
        "q1,Ask q,1,secret,,", "q1,Ask q,1,,p0,"
    )
    project, good, bad = publish(owner, items, training=True, test_tasks=1), Person(), Person()
    lesson = good.next(project)
    feedback = good.submit(lesson, pick_larger(lesson)).json()["feedback"]
    side = "AB"[lesson["items"][1]["data"]["reply"] == "2"]
    assert feedback == {"right": True, "expected": side, "explanation": "It says more."}
    assert [lease["stage"] for lease in answer_all(good, project)] == ["test"] + ["work"] * 4
    for _stage in ("training", "test"):
        lease = bad.next(project)
        bad.submit(lease, {"winner": min(lease["items"], key=lambda item: item["data"]["reply"])["id"]})
    assert bad.send("post", f"{project.path}next/").status_code >= 400
    project.infer()
    assert sorted(project.table("workers")["gold_score"].astype(float)) == [0, 1]
    assert {each["chosen_id"] for each in read_preferences(project) if each["source"] == "gold"} == {"p2", "q2"}
    assert "“q1”" in kind_of(project.row).warnings()[0]


def test_a_verdict_binds_the_ranking_and_outranks_gold_from_either_side(owner):
    project = publish(owner, REPLIES.replace("p2,Ask p,2,secret,,", "p2,Ask p,2,secret,p0,"), least_answers=3)
    for _each in range(3):
        answer_all(Person(), project)
    path = f"items/{project.row.items.get(key='p0').pk}/verdict/"
    for rival in ("p0", "q1", "nobody"):
        assert project.send("put", path, {"value": {"better_than": rival}}).status_code == 400
    assert project.send("put", path, {"value": {"better_than": "p2", "token": "older"}}).status_code == 409
    project.call("put", path, {"value": {"better_than": "p2", "token": project.row.items.get(key="p2").token}})
    project.infer()
    labels = project.table("labels").set_index("item")
    assert labels.loc["p0", "rank"] < labels.loc["p2", "rank"] and set(labels["source"]) == {"inferred"}
    known = [(each["chosen_id"], each["source"]) for each in read_preferences(project) if each["confidence"] == 1]
    assert known == [("p0", "verdict")]


def test_a_project_survives_its_archive_its_own_answers_file_and_a_removal(owner):
    project = publish(owner, REPLIES.replace("p2,Ask p,2,secret,,", "p2,Ask p,2,secret,p0,"), gold_share=0.5)
    answer_all(Person(), project)
    project.infer()
    assert project.upload("answers", project.export("answers.csv"))["notices"][0] == "Answers added: 0."
    for name, route in (("archive.zip", "from-archive"), ("answers.csv", "from-results")):
        job = owner.finished(owner.upload(f"projects/{route}/", name, project.export(name)))
        assert job["state"] == "done", job["error"]
        twin = Managed(owner, Project.objects.latest("pk").pk)
        assert twin.row.kind == "pairwise" and twin.row.assignments.count() == project.row.assignments.count()
        assert dict(twin.table("labels")[["item", "rank"]].values) == dict(
            project.table("labels")[["item", "rank"]].values
        )
    project.call("delete", f"items/{project.row.items.get(key='p0').pk}/")
    work_off()
    assert not project.row.tasks.filter(band=Band.GOLD).exists()
    project.infer()
    assert "p0" not in project.export("preferences.csv").decode() + project.export("answers.csv").decode()


def test_an_imported_comparison_across_groups_is_refused_by_row(owner):
    job = publish(owner).upload("answers", "worker,left,right,label\nu,p0,p1,p1\nu,p0,q1,q1\n")
    assert job["state"] == "failed" and "3" in job["error"] and "“p0” and “q1”" in job["error"]


def test_the_command_line_reads_winners_as_people_write_them(tmp_path):
    rows = "Worker;Model_A;Model_B;Winner\nu;X;x;x\nv;X;y;model_b\nu;y;x;Right\nv;x;X;A\nu;y;X;Y\nv;X;y;draw\nw;X;y;\n"
    (tmp_path / "in.csv").write_text(rows)
    (tmp_path / "truth.csv").write_text("item,score\nx,3\ny,2\nX,1\n")
    files, report = [tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--truth", tmp_path / "truth.csv"], io.StringIO()
    call_command("infer", *map(str, files), "--kind", "pairwise", stderr=report)
    assert pd.read_csv(tmp_path / "out.csv")["item"].tolist() == ["x", "y", "X"]
    assert "1 skipped" in report.getvalue() and "spearman: 1.0000" in report.getvalue()


def test_small_groups_are_not_expected_to_take_more_answers_than_their_pairs_can(owner, browser):
    project = publish(owner, settings={"comparisons_per_item": 20}, adaptive=True, answers_per_task=2)
    assert project.call("get", "dashboard/")["answers_wanted"] == 6 * 2
    assert "of all that the settings allow" in browser.get(f"/{project.path}").text
