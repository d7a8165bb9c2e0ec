"""All that differs between kinds of task. docs/architecture.md shows how to add one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import pandas as pd
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from inference.agreement import krippendorff_alpha
from inference.family import Family, Result
from inference.screening import far_below_the_crowd
from tasks_app.errors import Invalid
from tasks_app.exchange.answers.answer_file import AnswerFile
from tasks_app.exchange.answers.frames import read_decimal_commas
from tasks_app.exchange.chat.prompts import ModelQuestion

# Kinds written against a release import the checks from here.
from tasks_app.kinds.answer_fields import Answer, clean_point, list_in, only_keys, text_in  # noqa: F401
from tasks_app.kinds.contents import Content, Vectors, list_shown_contents, tabulate_vectors
from tasks_app.kinds.layouts import Layout, OneItem, Sets
from tasks_app.kinds.settings import Labels, SettingsForm
from tasks_app.models import Item, Project, Run, Verdict
from tasks_app.models.media import PICTURE_COLUMN

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Record = dict[str, Any]
"""A row of the family's output table, without the column that names the item."""
KNOWN_SOURCES = ("gold", "verdict")


class Outcome(NamedTuple):
    """What an item's label is, as of now."""

    item: Item
    records: list[Record]
    confidence: float
    source: str
    """inferred, model (inferred without any person's answer), gold or verdict."""
    probabilities: list[float] | None = None

    def at_least(self, confidence: float) -> Outcome | None:
        """The outcome with only the records that are at least so sure, or None if that leaves nothing of it."""
        if not self.records:
            return self if self.confidence >= confidence else None
        records = [record for record in self.records if record.get("confidence", self.confidence) >= confidence]
        return self._replace(records=records) if records else None


class Part(NamedTuple):
    """Something about an item that has a label, a confidence and a verdict of its own."""

    question: str
    """Its name. Blank where the item is labelled as a whole."""
    label: str
    """In words."""
    confidence: float
    source: str
    value: Answer
    """The verdict that would confirm this label, and decide nothing else."""

    @property
    def is_known(self) -> bool:
        return self.source in KNOWN_SOURCES


class ExportFilters(NamedTuple):
    run: Run | None = None
    least_confidence: float = 0
    every_answer: bool = False
    """Also the rejected answers, and those of excluded workers."""
    with_unlabelled: bool = False


class Table(NamedTuple):
    """An export in any of the table formats."""

    title: StrOrPromise
    rows: Callable[[], Iterator[Sequence[Any]]]
    """The header comes first."""
    uses_run: bool = True


class Download(NamedTuple):
    title: StrOrPromise
    write: Callable[[Iterable[Outcome]], Iterator[bytes]]


class Preset(NamedTuple):
    """A use of a kind that New project offers as a card of its own."""

    title: StrOrPromise
    summary: StrOrPromise
    settings: dict[str, Any]
    """What the settings form starts with."""


class Kind(ABC):
    """A kind, bound to one project. Its form is `kinds/<name>/form.html` with `kinds/<name>/form.js`."""

    name: ClassVar[str]
    title: ClassVar[StrOrPromise]
    summary: ClassVar[StrOrPromise]
    family: ClassVar[Family]
    settings_form: ClassVar[type[SettingsForm]]
    presets: ClassVar[dict[str, Preset]] = {}
    """By name. If there are any, New project offers them in place of the kind, and the first is the usual one."""
    defaults: ClassVar[dict[str, Any]] = {}
    """Project fields that start with another value than usual."""
    overlap_hint: ClassVar[StrOrPromise] = ""
    gold_columns: ClassVar[tuple[str, ...]] = ()
    """Further names for the `gold` column of an item table."""
    is_wide: ClassVar[bool] = False
    """Its form needs the whole width of the screen."""
    needs_picture: ClassVar[bool] = False
    """Its tasks are about the picture, so other files alone make no item."""
    allows_opinions: ClassVar[bool] = False
    """Good workers may well disagree, so the dashboard does not warn of it."""
    gold_outranks_runs: ClassVar[bool] = True
    """Otherwise gold is only what the crowd's result is scored against, and is the label only where there is none."""
    known_answers_are_labels: ClassVar[bool] = True
    """Otherwise gold and verdicts only bind the runs, as one comparison does a ranking, and no label can be audited."""
    label_column: ClassVar[str] = "label"
    """The column of the family's output whose commonest values the overview shows."""
    options_setting: ClassVar[str] = ""
    """The setting that lists the options, if there is one. A requester can then rename and merge them."""
    further_option_columns: ClassVar[tuple[str, ...]] = ()
    """Columns of the family's output, beside `label_column`, that may name an option."""
    has_plain_labels: ClassVar[bool] = False
    """Each item or part has one `label`, which is right or wrong. Such labels can be certified."""
    has_parts: ClassVar[bool] = False
    """An item has several labels, and gold or a verdict may cover only some. See the methods under Parts."""
    layout_class: ClassVar[type[Layout]] = OneItem
    shows_sets: ClassVar[bool] = False
    """Short for `layout_class = Sets`."""
    actions: ClassVar[dict[str, Any]] = {}
    """What else a requester can do: a name for the page and the API → an `actions.Action` class, or its path."""

    def __init_subclass__(cls) -> None:
        if cls.shows_sets and cls.layout_class is OneItem:
            cls.layout_class = Sets
        cls.shows_sets = issubclass(cls.layout_class, Sets)

    def __init__(self, project: Project) -> None:
        self.project, self.settings = project, project.settings
        self.layout = self.layout_class(self)

    # Settings

    @classmethod
    def list_presets(cls) -> dict[str, Preset]:
        """The kind's cards on New project."""
        return cls.presets or {cls.name: Preset(cls.title, cls.summary, {})}

    def get_title(self) -> StrOrPromise:
        """What pages call this project's kind of task: a preset's title, say."""
        return self.title

    @classmethod
    def settings_for(cls, labels: Sequence[Any], multiple: bool) -> dict[str, Any]:
        """The settings of a project that is made from answers with these labels."""
        return {}

    @classmethod
    def settings_for_file(cls, file: AnswerFile, labels: Sequence[Any]) -> dict[str, Any]:
        """The same, for a kind that needs more of the file. It is asked before the rows are read, and again after."""
        return cls.settings_for(labels, file.multiple)

    def get_reading_options(self) -> dict[str, Any]:
        """The `ReadOptions` that follow from the settings, for a file of answers to this project."""
        return {}

    def check_change(self, settings: dict[str, Any]) -> None:  # noqa: B027
        """Refuse new settings under which the answers already given would be wrong."""

    # Options. Stored answers keep the names that were chosen, so read them through `follow_options`.

    @classmethod
    def list_options(cls, settings: dict[str, Any]) -> list[str]:
        return settings[cls.options_setting] if cls.options_setting else []

    @property
    def has_options(self) -> bool:
        return bool(self.options_setting)

    def list_own_options(self) -> list[str]:
        """Those that a requester can rename, merge and drop."""
        return self.settings[self.options_setting]

    def replace_options(self, options: list[str], rename: Mapping[str, str]) -> dict[str, Any]:
        """The settings with these in place of `list_own_options`."""
        return self.settings | {self.options_setting: options}

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.list_options(self.settings), self.project.former_options)

    def list_chosen(self, answer: Answer) -> list[str]:
        """The names of the options in a stored answer, as they stand in it."""
        return []

    def follow_options(self, answer: Answer) -> Answer:
        """A stored answer, with each option that was renamed or merged since under its present name."""
        return answer

    def is_same_answer(self, one: Answer, other: Answer) -> bool:
        return self.follow_options(one) == self.follow_options(other)

    # From items to tasks

    def prepare(self, items: list[dict[str, Any]]) -> list[dict[str, Any] | Invalid]:
        """For each new item's data: what to keep as `Item.prepared`, or why the item won't do."""
        return [{} for _data in items]

    def is_ready(self, prepared: dict[str, Any]) -> bool:
        """Whether an item can be put to workers."""
        return True

    def can_keep_answers(self, before: Item, after: Item) -> bool:
        """Whether answers to an item can still be true of it after an edit."""
        return self.layout.can_keep_tasks(before, after)

    def plan(self, new: list[int], planned: list[int]) -> list[list[int]]:
        """For the layout `Sets`: the sets of item ids that bring `new` items in."""
        raise NotImplementedError

    def plan_follow_ups(self, result: Result, doubtful: list[str]) -> list[list[str]]:
        """For the layout `Sets`: further sets of item keys that would settle the doubtful ones."""
        return []

    def obstacle(self) -> str:
        """Why the project cannot be published yet, if it cannot."""
        return ""

    def warnings(self) -> list[str]:
        """What the overview should say about settings that are allowed, but probably not meant."""
        return []

    # Putting a task to a worker

    def shown_data(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """The texts that workers see."""
        return {c: data[c] for c in self.project.shown_columns if c in data and not self.project.is_file_column(c)}

    def can_show(self, data: Mapping[str, Any], media: Mapping[str, Any] | None) -> bool:
        """Whether an item can go to workers: it has something to show, and awaits no file that it names."""
        media, project = media or {}, self.project
        files = [c for c in project.shown_columns if c != PICTURE_COLUMN and project.is_file_column(c)]
        if any(column in data and column not in media for column in files):
            return False
        has_file = not self.needs_picture and any(column in media for column in files)
        return has_file or self.has_contents(data, PICTURE_COLUMN in media)

    def has_contents(self, data: Mapping[str, Any], has_picture: bool) -> bool:
        """Whether a worker would see anything of an item's texts and picture."""
        shows_picture = has_picture and "image" in self.project.shown_columns
        return shows_picture or any(str(value).strip() for value in self.shown_data(data).values())

    def is_option(self, text: str) -> bool:
        """Whether the text is one of the answers on offer, which a shown column should not hold."""
        return False

    def arrange(self, items: list[Item], worker: int) -> dict[str, Any]:
        """How the task is put to this worker. It is stored with their answer."""
        return {}

    def present(self, item: Item, context: dict[str, Any]) -> dict[str, Any]:
        """What the answer form needs about an item, beyond its shown columns."""
        return {}

    def verdict_kind(self, run: Run | None) -> Kind:
        """The kind whose form and answers a reviewer uses for one item."""
        return self

    # Answers

    @abstractmethod
    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        """The answer in its one stored form, or `Invalid`. For gold and verdicts the context has `by_reviewer`."""

    def clean_gold(self, answer: Answer, item: Item, run: Run | None) -> Answer:
        """Check an item's gold. By default it takes the shape of a verdict."""
        reviewer = self.verdict_kind(run)
        return reviewer.clean_answer(answer, item, reviewer.arrange([item], 0))

    @abstractmethod
    def answer_rows(self, answer: Answer) -> list[tuple]:
        """The answer in the family's `answer_columns`, after the task and the worker."""

    @abstractmethod
    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        """The reverse of `answer_rows`, for imports. None if the rows are blank."""

    def fit_answers(self, file: AnswerFile) -> None:  # noqa: B027
        """Match or check an imported file's rows against the project's items, by wrapping `file.rows`."""

    def check_answers(self, file: AnswerFile) -> None:  # noqa: B027
        """The same, for what must also hold where the project is made from the file."""

    @abstractmethod
    def gold_from_text(self, text: str) -> Answer:
        """What a cell of the gold column means."""

    def read_gold(self, cell: str, data: Mapping[str, Any]) -> Answer:
        """In place of `gold_from_text`, where the meaning depends on the item's data."""
        return self.gold_from_text(cell)

    @abstractmethod
    def describe(self, answer: Answer) -> str:
        """A few words for a table cell."""

    def describe_on(self, answer: Answer, item: Item) -> str:
        """Like `describe`, where the item is at hand and can be quoted."""
        return self.describe(answer)

    def describe_to_worker(self, answer: Answer, item: Item) -> str:
        """The right answer, as it is told after a training task."""
        return self.describe_on(answer, item)

    def describe_expected(self, expected: Answer, given: Answer, item: Item) -> str:
        """In place of `describe_to_worker`, where the words depend on how the task was put to this worker."""
        return self.describe_to_worker(expected, item)

    def describe_own(self, answer: Answer) -> str:
        """For the worker who gave the answer, who must learn nothing from it that their task did not show."""
        return self.describe(answer)

    def describe_briefly(self, answer: Answer) -> str:
        """For a row of several answers, where only the first words of each show."""
        return self.describe(answer)

    def agreement(self, answer: Answer, truth: Answer) -> float:
        """From 0 to 1."""
        return float(answer == truth)

    def score(self, answer: Answer, truth: Answer) -> float | None:
        """A worker's mark from 0 to 1, or None if the truth says nothing about what they were asked."""
        return self.agreement(answer, truth)

    def is_right(self, answer: Answer, truth: Answer) -> bool:
        """What a worker is told after a training task."""
        return self.agreement(answer, truth) >= self.project.pass_mark

    def label_studio_results(self, answer: Answer, item: Item) -> list[dict[str, Any]]:
        value = {"text": [self.describe(answer)]}
        return [{"from_name": "label", "to_name": "text", "type": "textarea", "value": value}]

    def answer_columns(self) -> list[str]:
        return [column.name for column in self.family.answer_columns]

    # Asking a language model

    @classmethod
    def takes_models(cls) -> bool:
        return cls.list_model_questions is not Kind.list_model_questions

    def list_model_questions(self) -> list[ModelQuestion]:
        """The fields of a model's reply. Unless a kind has this, models cannot work on it."""
        return []

    def answer_from_model(self, fields: dict[str, Any]) -> Answer:
        """The fields that a model filled in, in the shape of an answer. `clean_answer` checks it next."""
        raise NotImplementedError

    def answer_for_model(self, answer: Answer) -> dict[str, Any]:
        """The reverse, for the examples in a prompt."""
        raise NotImplementedError

    # Parts. Unless the kind `has_parts`, an item is one part without a name.

    def name_parts(self) -> list[str]:
        return [""]

    def list_parts(self, outcome: Outcome) -> list[Part]:
        """The parts that have a label."""
        value = self.answer_from_records(outcome.records)
        return [Part("", self.describe(value), outcome.confidence, outcome.source, value)]

    def keep_parts(self, answer: Answer, names: Collection[str]) -> Answer | None:
        """What the answer says about the named parts, if anything."""
        return answer if "" in names else None

    def lay_over(self, known: Answer | None, newer: Answer) -> Answer:
        """Lay a verdict over gold, or over an earlier verdict. What it leaves out stays as it was."""
        return newer

    def correct_gold(self, gold: Answer, verdict: Answer | None) -> Answer:
        """What workers are marked against. A verdict on a part that has no gold tests nobody."""
        return verdict or gold

    def join_parts(self, item: Item, inferred: Outcome | None, verdict: Answer | None) -> Outcome:
        """For a kind that `has_parts`: label each by the verdict, or else by the item's gold, or else by the run."""
        raise NotImplementedError

    def list_whole_verdicts(self) -> QuerySet[Verdict]:
        """The verdicts that leave no need for more answers to their items."""
        return self.project.verdicts.all()

    def list_least_sure(self, run: Run, question: str) -> list[str]:
        """For a kind that `has_parts`: the keys of the items to review first for one of them."""
        raise NotImplementedError

    # Inference

    def family_options(self) -> dict[str, Any]:
        return {}

    def features(self, items: Iterable[Item]) -> pd.DataFrame | None:
        """Indexed by item key."""
        rows = {item.key: item.data | _picture_numbers(item) for item in items}
        return read_decimal_commas(pd.DataFrame.from_dict(rows, orient="index")) if any(rows.values()) else None

    @property
    def can_learn(self) -> bool:
        """Whether embeddings are of any use to it."""
        return any(method.uses_features for method in self.family.methods)

    def list_contents(self, item: Item) -> list[Content]:
        """What to embed of an item."""
        return list_shown_contents(self.project, self.shown_data(item.data), item.media)

    def add_embeddings(self, features: pd.DataFrame | None, vectors: Vectors) -> pd.DataFrame:
        """Join the vectors of `list_contents` to `features`. A picture's takes the place of its simple descriptors."""
        pictures = tabulate_vectors(vectors, "picture")
        if features is not None and not pictures.empty:
            features = features.loc[:, ~features.columns.str.fullmatch(r"picture \d+")]
        return pd.concat([features, tabulate_vectors(vectors, "text"), pictures], axis=1)

    def complete_verdict(self, value: Answer, shown: Answer | None) -> Answer:
        """Make the verdict to store. It may keep what the form leaves out of the label that was `shown`."""
        return value

    def note_verdict(self, value: Answer) -> None:  # noqa: B027
        """Change `project.curation` as a new verdict requires."""

    def curate(self, result: Result) -> None:  # noqa: B027
        """Apply the requester's edits to a new result."""

    def finish_run(self, run: Run) -> None:  # noqa: B027
        """Apply edits made since `curate` to a stored run, under the project's lock, just before it is saved."""

    def confidences(self, result: Result) -> pd.Series:
        """One for each item that has a result, indexed by key."""
        return result.labels.groupby(result.labels.columns[0], sort=False)["confidence"].first()

    def stopping_confidences(self, result: Result) -> pd.Series:
        """What an item's task is stopped by, once it reaches the target."""
        return self.confidences(result)

    @abstractmethod
    def answer_from_records(self, records: list[Record]) -> Answer:
        """An inferred label in the shape of an answer."""

    @abstractmethod
    def records_from_answer(self, answer: Answer) -> list[Record]:
        """Gold or a verdict in the family's output columns."""

    def list_known_records(self, known: Mapping[str, Answer], answered: Set[str]) -> list[Record]:
        """What a run learns from gold and verdicts, which are by item key, in the family's `truth_columns`."""
        key = self.family.truth_columns[0].name
        named = known.keys() & answered
        return [{key: name} | record for name in named for record in self.records_from_answer(known[name]) or [{}]]

    def records_from_verdict(self, value: Answer, inferred: list[Record]) -> list[Record]:
        """Like `records_from_answer`, for a kind that keeps the run's figures for what a verdict confirms."""
        return self.records_from_answer(value)

    def fill_in_records(self, records: list[Record], item: Item) -> list[Record]:
        """For an export of gold or a verdict: add those of the family's columns that follow from the item."""
        return records

    def alpha(self, answers: pd.DataFrame, sample: pd.DataFrame) -> float | None:
        """Krippendorff's alpha. `answers` has the family's columns; `sample` has whole answers as `label`."""
        return krippendorff_alpha(sample, lambda one, other: 1 - self.agreement(one, other))

    def suspects(self, answers: pd.DataFrame, gold: pd.DataFrame | None, result: Result) -> Iterable[str]:
        """The workers who, on enough evidence, are not doing the task."""
        return far_below_the_crowd(result.workers)

    def own_statistics(self, result: Result, answers: pd.DataFrame) -> dict[str, Any]:
        """Figures to add to `Run.statistics`, or to put in the place of the usual ones."""
        return {}

    def summarise(self, result: Result, answers: pd.DataFrame, gold: pd.DataFrame | None) -> dict[str, Any]:
        """What to keep as `Run.summary`."""
        return {}

    # Results

    def get_results_title(self) -> str:
        """The tab for `kinds/<name>/results.html`, if the kind has one. Blank where this project has no use for it."""
        return _("Results")

    def results_context(self, run: Run, query: Mapping[str, Any]) -> dict[str, Any]:
        """For `kinds/<name>/results.html`, if the kind has one."""
        return {}

    def item_context(self, outcome: Outcome) -> dict[str, Any]:
        """For `kinds/<name>/item.html`, if the kind has one."""
        return {}

    def answer_context(self, answer: Answer, item: Item | None) -> dict[str, Any]:
        """For `kinds/<name>/answer.html`, if the kind has one: it shows a reviewer more than `describe` can."""
        return {}

    def downloads(self) -> dict[str, Download]:
        """Exports of the kind's own, by file name."""
        return {}

    def tables(self) -> dict[str, tuple[StrOrPromise, Callable[[], Iterator[Sequence[Any]]]]]:
        """Further tables to export in any format: a name → a title, and its rows, the header first."""
        return {}

    def filtered_tables(self, filters: ExportFilters) -> dict[str, Table]:
        """In place of `tables`, for tables that an export's filters apply to."""
        return {name: Table(title, rows) for name, (title, rows) in self.tables().items()}

    def explanations(self) -> dict[str, Callable[[Record], Any]]:
        """Further columns for the exports of labels and answers: a name → its value for a row, which names its item."""
        return {}

    def answer_details(self) -> dict[str, Callable[[Record, dict[str, Any]], Any]]:
        """Further columns for the export of answers: a name → its value for a row and what `arrange` stored."""
        return {}


def _picture_numbers(item: Item) -> dict[str, float]:
    return {f"picture {number}": value for number, value in enumerate(item.features or ())}
