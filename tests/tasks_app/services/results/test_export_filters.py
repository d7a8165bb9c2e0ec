"""Every export of every kind, against every filter."""

import io
import json
import re
import zipfile

import pytest
from django.db import transaction

from inference.grouping.simulate import simulate_grouping
from tasks_app.errors import Conflict
from tasks_app.exchange.tables.reader import read_table
from tasks_app.kinds import KINDS
from tasks_app.models import Label, Run
from tasks_app.services.results import outcomes
from tests.tasks_app.doing import Person, picture

ANSWERS = {
    "choice": ("task,worker,label", ["a,{},yes", "b,{},no"]),
    "rating": ("task,worker,label", ["a,{},1", "b,{},-1"]),
    "form": ("task,worker,question,label", ["a,{},sentiment,Mixed", "b,{},sentiment,Neutral"]),
    "keyphrase": ("task,worker,phrase", ["a,{},crowds", "b,{},labels"]),
    "spans": ("task,worker,start,end,label,text", ["a,{},0,3,PERSON,Ann left", "b,{},0,4,PLACE,Oslo froze"]),
    "pairwise": ("worker,left,right,label", ["{},a,b,a"]),
    "pcb": ("image,worker,x,y,width,height,label", ["a,{},1,1,9,9,good", "a,{},60,1,9,9,good", "b,{},1,1,9,9,good"]),
}
OF_LABELS = {"labels", "labels-wide", "embeddings", "coco", "yolo", "voc", "doccano", "spacy", "bio", "label-studio"}
AFFECTED_BY = {
    "min_confidence": OF_LABELS,
    "all": {"answers", "pairs", "label-studio"},
    "unlabelled": {"labels", "labels-wide"},
    "run": OF_LABELS | {"workers", "preferences"},
}


@pytest.fixture(scope="module", params=KINDS)
def project(request, django_db_setup, django_db_blocker):
    """Two runs, between which a worker was excluded. The first label is doubtful, and one item has none."""
    with django_db_blocker.unblock(), transaction.atomic():
        project = Person("requester").project(kind=request.param)
        if request.param == "grouping":
            answers = simulate_grouping(16, workers_per_task=3)[0].to_csv(index=False)
        else:
            header, rows = ANSWERS[request.param]
            answers = "\n".join([header, *(row.format(worker) for row in rows for worker in "uvw")])
        project.upload("answers", answers)
        project.upload("items", *(("id,text\nc,Other words\n",) if request.param != "pcb" else (picture(), "c.png")))
        project.call("post", f"workers/{project.row.workers.first().pk}/status/", {"status": "excluded"})
        project.infer()
        older, latest = project.row.runs.order_by("pk")
        older.labels.order_by("pk").last().delete()
        for number, label in enumerate(latest.labels.order_by("item")):
            set_confidence(label, 0.3 if number == 0 else 0.9)
        yield project
        transaction.set_rollback(True)


def set_confidence(label, confidence):
    """A board as a whole stays sure, with one doubtful joint."""
    columns = label.run.label_columns[1:]
    for number, row in enumerate(label.rows if "confidence" in columns else []):
        row[columns.index("confidence")] = 0.9 if number else confidence
    label.confidence = 0.9 if len(label.rows) > 1 else confidence
    label.save()


def contents(project, name, query=""):
    file = project.export(name + query)
    if name.endswith(".zip"):
        package = zipfile.ZipFile(io.BytesIO(file))
        return {entry: package.read(entry) for entry in package.namelist()}
    if name.endswith(".conll"):
        return [line for line in file.splitlines() if b"\tB-" in line]
    if name.endswith(".json"):
        return json.loads(file)
    return [row for _number, row in read_table(io.BytesIO(file), name)] if file else []


def count_labels(name, export):
    """Rows, or boxes."""
    if name == "coco.json":
        return len(export["annotations"])
    if name == "label-studio.json":
        return sum(len(prediction["result"]) for task in export for prediction in task["predictions"])
    if name == "yolo.zip":
        return sum(file.count(b"\n") for entry, file in export.items() if entry.startswith("labels/"))
    return sum(file.count(b"<object>") for file in export.values()) if name == "voc.zip" else len(export)


def names_of(project):
    return project.call("get", "exports/")["names"]


@pytest.fixture(scope="module")
def unfiltered(project):
    """One format of each table will do, since its rows are filtered before a format is chosen."""
    return {name: contents(project, name) for name in project.distinct_exports()}


@pytest.mark.parametrize("option", AFFECTED_BY)
def test_a_filter_changes_the_exports_that_it_is_for_and_no_other(db, project, unfiltered, option):
    value = {"min_confidence": 0.5, "run": project.row.runs.earliest("pk").pk}.get(option, "true")
    changed = [name for name in unfiltered if contents(project, name, f"?{option}={value}") != unfiltered[name]]
    expected = [name for name in unfiltered if name.partition(".")[0] in AFFECTED_BY[option]]
    if option == "all" and KINDS[project.row.kind].shows_sets:  # Answers about sets are no annotations.
        expected.remove("label-studio.json")
    assert changed == expected


def test_every_format_leaves_out_the_one_doubtful_label(db, project):
    everything = len(project.table("labels"))
    for name in names_of(project):
        if name.partition(".")[0] in AFFECTED_BY["min_confidence"]:
            counts = [count_labels(name, contents(project, name, f"?min_confidence={least}")) for least in (0.2, 0.5)]
            assert counts == [everything, everything - 1], name


def test_with_the_unlabelled_every_item_has_a_row(db, project):
    table = project.table("labels", "?unlabelled=true")
    assert set(table.iloc[:, 0]) == set(project.row.items.values_list("key", flat=True))
    assert [key[0] for key in table[table.source == "unlabelled"].iloc[:, 0]] == ["c"]


def test_no_export_ends_as_if_whole_when_its_run_is_deleted_meanwhile(db, project, monkeypatch):
    latest, read_items = project.row.runs.succeeded().first(), outcomes.object_batches

    def read_items_after_the_run_has_gone(*arguments):
        Run.objects.filter(pk=latest.pk).update(finished_at=None)
        Label.objects.filter(run=latest).delete()
        return read_items(*arguments)

    monkeypatch.setattr(outcomes, "object_batches", read_items_after_the_run_has_gone)
    for name in filter(re.compile("label|coco|yolo|voc|doccano|spacy|bio").match, names_of(project)):
        with pytest.raises(Conflict, match="Newer runs"), transaction.atomic():
            response = project.send("get", f"export/{name}")
            if response.status_code == 409:
                raise Conflict(response.json()["detail"])
            b"".join(response.streaming_content)
