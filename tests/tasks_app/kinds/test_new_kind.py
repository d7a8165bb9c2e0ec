"""docs/architecture.md's “Adding a kind”: kinds from outside work with no shared code changed."""

import re
import subprocess
from collections import Counter

import pytest
from django import forms

from benchmarks.stack import ROOT
from inference.choice import FAMILY
from inference.family import Column, Family, Method, Result
from tasks_app.errors import Invalid
from tasks_app.kinds import KINDS
from tasks_app.kinds.actions import Action
from tasks_app.kinds.base import Download, Kind
from tasks_app.kinds.grouping.kind import Grouping
from tasks_app.kinds.layouts import Regions, Sets
from tasks_app.kinds.settings import SettingsForm
from tasks_app.services.work import projects
from tests.tasks_app.doing import Managed, Person, picture


class WordSettings(SettingsForm):
    longest = forms.IntegerField(initial=20)


class Word(Kind):
    """The least that a kind needs."""

    name, title, summary = "word", "One word", "Workers type the word that they see."
    family, settings_form = FAMILY, WordSettings

    def clean_answer(self, answer, item, context):
        if not 0 < len(word := str(answer.get("word", ""))) <= self.settings["longest"]:
            raise Invalid("Type one word.")
        return {"word": word.lower()}

    def answer_rows(self, answer):
        return [(answer["word"], "")]

    def answer_from_rows(self, rows):
        return {"word": rows[-1][0]}

    def gold_from_text(self, text):
        return {"word": text}

    def describe(self, answer):
        return answer["word"]

    def answer_from_records(self, records):
        return {"word": records[0]["label"]}

    def records_from_answer(self, answer):
        return [{"label": answer["word"]}]


def add_up_tiles(problem):
    tiles = problem.answers.groupby(["item", "tile"])["count"].median()
    labels = tiles.groupby("item").sum().reset_index().assign(confidence=0.9)
    workers = problem.answers.groupby("worker").size().reset_index(name="answers").assign(quality=0.9)
    return Result(labels, workers)


class SmallTiles(Regions):
    tile_side = 120


class NameSpecies(Action):
    species = forms.CharField()

    def perform(self, species):
        self.project.curation["species"] = species
        self.project.save(update_fields=["curation"])


class Census(Kind):
    """A kind with a family, a layout, an action and an export of its own."""

    name, title, summary = "census", "Census", "Workers count the birds on each tile of a picture."
    family = Family(
        "counts",
        answer_columns=(Column("tile"), Column("worker"), Column("item"), Column("count", numeric=True)),
        truth_columns=(Column("item"), Column("count", numeric=True)),
        methods=(Method("auto", "Sum of medians", "Any count."),),
        solve=add_up_tiles,
        score=lambda result, truth: {},
    )
    settings_form = SettingsForm
    layout_class = SmallTiles
    actions = {"species": NameSpecies}

    def arrange(self, items, worker):
        return {"picture": items[0].token}

    def clean_answer(self, answer, item, context):
        return {"picture": context["picture"], "count": int(answer["count"])}

    def answer_rows(self, answer):
        return [(answer["picture"], answer["count"])]

    def answer_from_rows(self, rows):
        return {"picture": rows[0][0], "count": int(rows[0][1])}

    def gold_from_text(self, text):
        return {"count": int(text)}

    def describe(self, answer):
        return f"{answer['count']} birds"

    def answer_from_records(self, records):
        return {"count": int(records[0]["count"])}

    def records_from_answer(self, answer):
        return [{"count": answer["count"]}]

    def downloads(self):
        def write(outcomes):
            for outcome in outcomes:
                count = outcome.records[0]["count"]
                yield f"{outcome.item.key}: {count:g} {self.project.curation['species']}\n".encode()

        return {"census.txt": Download("Census", write)}


@pytest.fixture
def project_of(owner, monkeypatch):
    def create(kind):
        monkeypatch.setitem(KINDS, kind.name, kind)
        return Managed(owner, projects.create_project(owner.user, kind.name, title="New", access="open").pk)

    return create


def visit_pages(browser, project):
    pages = ("", "items/", "runs/", "settings/", "export/", "workers/")
    return {browser.get(f"/{project.path}{page}").status_code for page in pages}


def test_a_small_kind_gets_assignment_inference_and_export(project_of, browser):
    project = project_of(Word)
    project.upload("items", "id,text\n1,lomo\n")
    project.call("post", "publish/")
    for word in ("Loom", "loom", "room"):
        Person().answer_all(project, lambda item, word=word: {"word": word})
    assert Person().next(project) is None
    project.infer()
    assert project.table("labels").label.tolist() == ["loom"] and len(project.table("answers")) == 3
    assert visit_pages(browser, project) == {200}


def test_a_kind_can_have_its_own_layout_action_and_export(project_of, browser):
    project, regions = project_of(Census), Counter()
    project.upload("items", picture((200, 100)), "lake.png")
    project.call("post", "actions/species/", {"species": "geese"})
    project.call("post", "publish/")

    def count_birds(item):
        regions[tuple(item["region"][side] for side in ("x", "y", "width", "height"))] += 1
        assert worker.client.get(item["data"]["image"]).status_code == 200
        return {"count": item["region"]["width"] // 10}

    for worker in (Person(), Person(), Person(), Person()):
        worker.answer_all(project, count_birds)
    assert regions == {(0, 0, 120, 100): 3, (120, 0, 80, 100): 3}
    project.infer()
    assert project.export("census.txt") == b"lake.png: 20 geese\n"
    assert project.table("answers")["item"].tolist() == ["lake.png"] * 6
    assert visit_pages(browser, project) == {200}


def test_the_short_way_to_ask_for_sets_chooses_their_layout():
    class Pairs(Word):
        shows_sets = True

    assert Pairs.layout_class is Sets and Grouping.shows_sets and not Word.shows_sets


@pytest.mark.parametrize("words", ["pcb|solder|\\bjoints?\\b", "keyphrase", "\\bgrouping\\b|\\bclusters?\\b"])
def test_shared_code_does_not_name_a_kind(words):
    """`inference`, and the readers and commands that serve it without a project, know families of answers."""
    shared = ["tasks_app", "templates", "static", "platform"]
    elsewhere = ["*/kinds/*/*", "*/registry.py", "*/migrations/*", "*/demo/*", "*/locale/*"]
    for_families = [
        "*/exchange/answers/*",
        "*/commands/candidates.py",
        "*/management/help/*",
        "*/management/overview.py",
    ]
    paths = [*shared, *(f":!{path}" for path in elsewhere + for_families)]
    files = subprocess.run(["git", "ls-files", *paths], cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert len(files) > 100
    assert [name for name in files if re.search(words, (ROOT / name).read_text(), re.IGNORECASE)] == []
