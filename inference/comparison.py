"""Several methods on one table of answers: how good each is, how long it takes, and where they differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, TypeAlias

import pandas as pd

from inference.choice.encoding import check_columns
from inference.display import count, draw_report
from inference.families import FAMILIES
from inference.family import Family, InferenceError, Problem, Result
from inference.messages import gettext as _
from inference.progress import progress_bar

Known: TypeAlias = pd.DataFrame | pd.Series | None
"""A table in the family's `truth_columns`, or labels indexed by task."""


@dataclass
class Comparison:
    summary: pd.DataFrame
    """By method: the family's scores if there was truth, the mean `confidence`, and `seconds`."""
    results: dict[str, Result]
    labels: pd.DataFrame | None
    """Tasks × methods. A task's several labels are joined as text. None for boxes, groupings and pairs."""
    refusals: dict[str, str]
    """Why each method that is missing could not run on these answers."""

    @property
    def agreement(self) -> pd.DataFrame | None:
        """Methods × methods: the share of the tasks that both label alike."""
        if (labels := self.labels) is None:
            return None
        return pd.DataFrame({name: labels.eq(labels[name], axis=0).mean() for name in labels}).rename_axis("method")

    @property
    def disagreements(self) -> pd.DataFrame | None:
        """The rows of `labels` in which the methods differ."""
        return None if self.labels is None else self.labels[self.labels.ne(self.labels.iloc[:, 0], axis=0).any(axis=1)]

    def _repr_html_(self) -> str:
        facts, tables = [count(len(self.summary), "method")], {"summary": self.summary}
        if self.labels is not None and self.disagreements is not None:
            facts.append(f"which differ on {len(self.disagreements):,} of {count(len(self.labels), 'task')}")
            tables["agreement"] = self.agreement
        notices = [f"{name}: {reason}" for name, reason in self.refusals.items()]
        return draw_report("Comparison", facts, notices, tables, rows=len(self.summary))


def compare_methods(
    answers: pd.DataFrame,
    methods: Sequence[str] | None = None,
    *,
    kind: str = "choice",
    truth: Known = None,
    gold: Known = None,
    features: pd.DataFrame | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Comparison:
    """Run the named methods of a family, by default all, with their default settings.

    The methods may use `gold`. They never see `truth`, which scores them on the tasks that are not gold.
    `options` are the family's, such as `{"multiple": True}`.
    """
    if kind not in FAMILIES:
        raise InferenceError(_("Choose a kind from: %(kinds)s.") % {"kinds": ", ".join(FAMILIES)})
    family = FAMILIES[kind]
    chosen = [methods] if isinstance(methods, str) else list(methods or (method.name for method in family.methods))
    for name in chosen:
        family.check_parameters(name, options or {})
    gold, truth = _as_table(gold, family), _as_table(truth, family)
    if gold is not None and truth is not None:
        key = family.truth_columns[0].name
        for table in (gold, truth):
            check_columns(table, (key,))
        truth = truth[~truth[key].isin(gold[key])]
        if truth.empty:
            raise InferenceError(_("All of the truth was given as gold, so nothing is left to score."))

    problem = Problem(answers, parameters=options or {}, features=features, gold=gold, seed=seed)
    results, rows, refusals = {}, {}, {}
    with progress_bar("Comparing methods") as progress:
        for done, name in enumerate(chosen):
            progress(done / len(chosen))
            started = perf_counter()
            try:
                results[name] = family.infer(replace(problem, method=name))
            except InferenceError as error:
                refusals[name] = str(error)
            else:
                rows[name] = _summarise(family, results[name], truth, perf_counter() - started)
    if not results:
        raise InferenceError(refusals[chosen[0]])
    summary = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
    return Comparison(summary, results, _tabulate_labels(family, results, answers), refusals)


def _as_table(known: Known, family: Family) -> pd.DataFrame | None:
    if not isinstance(known, pd.Series):
        return known
    return known.rename_axis(family.truth_columns[0].name).reset_index(name=family.truth_columns[1].name)


def _summarise(family: Family, result: Result, truth: pd.DataFrame | None, seconds: float) -> dict[str, float]:
    scores = {} if truth is None else family.score(result, truth)
    sureness = {"confidence": result.labels["confidence"].mean()} if "confidence" in result.labels else {}
    return scores | sureness | {"seconds": seconds}


def _tabulate_labels(family: Family, results: dict[str, Result], answers: pd.DataFrame) -> pd.DataFrame | None:
    """Only labels of tasks can be set side by side: methods name clusters, place boxes and scale scores freely."""
    key, *columns = (column.name for column in family.truth_columns)
    if key != "task":
        return None
    tables = {name: result.labels.set_index(key)[columns] for name, result in results.items()}
    if len(columns) == 1 and all(table.index.is_unique for table in tables.values()):
        labels = {name: table[columns[0]].astype(object) for name, table in tables.items()}
    else:
        labels = {name: _join_rows(table) for name, table in tables.items()}
    # A task in which no method found anything is one on which they agree.
    return pd.DataFrame(labels).reindex(pd.Index(answers[key].unique(), name=key)).fillna("")


def _join_rows(table: pd.DataFrame) -> pd.Series:
    texts = pd.Series([" ".join(map(str, row)) for row in table.itertuples(index=False)], table.index, object)
    return texts.sort_values().groupby(level=0).agg("; ".join)
