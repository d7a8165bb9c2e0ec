"""What the families of methods share: one shape for a question and one for its result.

The command line and the platform know a family only through these classes.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, dataclass, field, replace
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
import pandas as pd

from inference.display import draw_result
from inference.messages import gettext as _
from inference.predictions import describe_copies, drop_copies, list_copies_too

Progress = Callable[[float], None]
"""Called now and then with the share of the work that is done, from 0 to 1."""
Table = list[list[float]]
"""Classes × classes, as nested lists that can be stored as JSON."""

_Value = TypeVar("_Value")


def no_progress(share: float) -> None:
    """The default `Progress`, which tells nobody."""


class InferenceError(ValueError):
    """The input cannot be used. The message is for the user: it names the cause and the remedy."""


@dataclass(frozen=True)
class Column:
    """A column of an input table. Text columns hold `str`, numeric ones `float`."""

    name: str
    numeric: bool = False
    required: bool = True
    may_be_blank: bool = False
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Parameter:
    """A setting that a user may change: a field in the browser, a flag on the command line."""

    name: str
    type: type
    default: Any
    help: str
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    count: int = 1
    """How many values it takes; more than one come as a tuple."""

    def check(self, value: Any) -> None:
        """Raise `InferenceError` unless the parameter may take this value."""
        if value is None and self.default is None:
            return
        values = value if self.count > 1 and isinstance(value, list | tuple) else [value]
        if len(values) != self.count or not all(self._allows(part) for part in values):
            raise InferenceError(
                _("%(name)s cannot be %(value)r; it takes %(allowed)s.")
                % {"name": self.name, "value": value, "allowed": self._describe_allowed()}
            )

    def _allows(self, value: Any) -> bool:
        accepted: Any = (int, float) if self.type is float else self.type
        return (
            isinstance(value, accepted)
            and isinstance(value, bool) == (self.type is bool)
            and (not self.choices or value in self.choices)
            and (self.minimum is None or value >= self.minimum)
            and (self.maximum is None or value <= self.maximum)
        )

    def _describe_allowed(self) -> str:
        if self.choices:
            return ", ".join(self.choices)
        words = [self.type.__name__] * self.count
        if self.minimum is not None:
            words.append(f"≥ {self.minimum:g}")
        if self.maximum is not None:
            words.append(f"≤ {self.maximum:g}")
        return " ".join(words)


@dataclass(frozen=True)
class Method:
    """How a method is named and described to users, and the settings that it takes."""

    name: str
    title: str
    suits: str
    """One plain sentence on when to choose it."""
    parameters: tuple[Parameter, ...] = ()
    uses_features: bool = False
    uses_records: bool = False
    """Whether it starts from `Problem.records`."""


@dataclass(frozen=True)
class Problem:
    """Everything that a method may see. Truth that is kept for scoring never goes in here."""

    answers: pd.DataFrame
    method: str = "auto"
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Values for the family's `options` and the method's `parameters`; the rest keep their defaults."""
    features: pd.DataFrame | None = None
    """Indexed by task."""
    gold: pd.DataFrame | None = None
    """Known labels, in the family's `truth_columns`."""
    seed: int = 0
    progress: Progress = no_progress
    unscored_gold: Collection[Any] = ()
    """The tasks of `gold` that are no fair sample of a worker's answers, such as those picked for being hard."""
    predict: bool = False
    """Also label the tasks that have no answers, if the family can and other evidence has proved its worth."""
    guess: bool = False
    """With `predict`: if it has not, give those tasks the commonest label, with that label's share as confidence."""
    predictions: pd.DataFrame | None = None
    """The `task` and `worker` of each answer that a model gave. It may also have the model's `confidence`, its
    `probabilities` as a dict by label, and `was_shown` if a person saw the answer before giving theirs."""
    records: pd.DataFrame | None = None
    """`worker`, `answers`, `right`: how many answers each gave elsewhere, and how many were right, in fractions too.
    `inference.records.make_records` builds it. Only a method that `uses_records` reads it."""


class Extra(Generic[_Value]):
    """A typed field of a `Result`. It reads and writes one key of `Result.extras`, so the two cannot differ.

    The key is the field's name, unless `key` is given. Where it is absent, the field is `derive(result)` or
    `default`; with neither, reading it raises AttributeError. Setting the field to None removes the key.
    """

    def __init__(self, *, key: str = "", default: Any = MISSING, derive: Callable[[Any], _Value] | None = None) -> None:
        self._key = key
        self._default = default
        self._derive = derive

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = self._key or name

    @overload
    def __get__(self, result: None, owner: type) -> Self: ...

    @overload
    def __get__(self, result: "Result", owner: type) -> _Value: ...

    def __get__(self, result: "Result | None", owner: type) -> Self | _Value:
        if result is None:
            return self
        if self._key in result.extras:
            return result.extras[self._key]
        if self._derive is not None:
            return self._derive(result)
        if self._default is MISSING:
            raise AttributeError(f"This {owner.__name__} has no {self._key!r} in its extras.")
        return self._default

    def __set__(self, result: "Result", value: _Value) -> None:
        if value is None:
            result.extras.pop(self._key, None)
        else:
            result.extras[self._key] = value


def _sum_confusions(result: "Result") -> Table | None:
    if not result.confusions:
        return None
    return np.sum(list(result.confusions.values()), axis=0).round(2).tolist()


@dataclass
class Result:
    """What any family infers. Each family returns a subclass that adds typed fields of its own."""

    labels: pd.DataFrame
    """The output table, starting with the family's published columns."""
    workers: pd.DataFrame
    """One row per worker: `worker`, `answers`, `quality` from 0 to 1, then the family's own columns."""
    probas: pd.DataFrame | None = None
    """Calibrated class probabilities, indexed by task, where the family has classes."""
    notices: list[str] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)
    """The values of the `Extra` fields by key, and whatever else a caller stores."""

    classes = Extra[list[Any] | None](default=None)
    """The names of the rows and columns of `confusions` and `crowd_table`."""
    confusions = Extra[dict[Any, Table] | None](default=None)
    """By worker: true class × given label. In a very large crowd, only the busiest workers have a table."""
    crowd_table = Extra[Table | None](derive=_sum_confusions)
    """The table of all workers together: a table of chances if one was set, or else the sum of `confusions`."""
    disputes = Extra[pd.DataFrame | None](default=None)
    """The tasks that plausible models label differently, where a few verdicts would decide between the models.

    Indexed by task, the most telling first. `rival` is the other label, and `worth` what orders them.
    """

    @property
    def crowd_table_is_chance(self) -> bool:
        """Whether `crowd_table` holds chances, rather than counts of answers."""
        return "crowd_table" in self.extras

    def _repr_html_(self) -> str:
        return draw_result(type(self).__name__, self.labels, self.workers, self.notices)

    @classmethod
    def from_result(cls, result: "Result") -> Self:
        """Read any result, such as one built by hand, through this class's fields. Nothing is copied."""
        return cls(result.labels, result.workers, result.probas, result.notices, result.extras)


_FamilyResult = TypeVar("_FamilyResult", bound=Result, covariant=True)


@dataclass(frozen=True)
class Family(Generic[_FamilyResult]):
    """The methods for one shape of answer."""

    name: str
    answer_columns: tuple[Column, ...]
    truth_columns: tuple[Column, ...]
    methods: tuple[Method, ...]
    solve: Callable[[Problem], _FamilyResult]
    score: Callable[[Result, pd.DataFrame], dict[str, float]]
    """Figures of merit against a table in `truth_columns`."""
    options: tuple[Parameter, ...] = ()
    """Settings that apply whatever the method."""
    reads_texts: bool = False
    """Its `Problem.features` has the column `text`: each item's, exactly as the workers saw it."""

    def method(self, name: str) -> Method:
        for method in self.methods:
            if method.name == name:
                return method
        raise InferenceError(
            _("There is no method “%(name)s” for %(family)s. Choose from: %(known)s.")
            % {"name": name, "family": self.name, "known": ", ".join(m.name for m in self.methods)}
        )

    def check_parameters(self, method: str, values: Mapping[str, Any]) -> None:
        known = {p.name: p for p in (*self.options, *self.method(method).parameters)}
        for name, value in values.items():
            if name not in known:
                raise InferenceError(
                    _("The method “%(method)s” has no parameter “%(name)s”.") % {"method": method, "name": name}
                )
            known[name].check(value)

    def infer(self, problem: Problem) -> _FamilyResult:
        """Check the problem's method and parameters, then solve it."""
        self.check_parameters(problem.method, problem.parameters)
        if problem.answers.empty:
            raise InferenceError(_("There are no answers to infer from yet."))
        if problem.predictions is None:
            return self.solve(problem)
        answers, originals = drop_copies(problem.answers, problem.predictions)
        result = self.solve(replace(problem, answers=answers))
        result.workers = list_copies_too(result.workers, originals)
        result.notices = [*result.notices, *describe_copies(originals)]
        return result
