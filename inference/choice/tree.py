"""One choice from a tree: the method runs once for each level, on the answers within the branch that won above."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from inference.choice.base import progress_of_part
from inference.choice.encoding import gold_by_task, sorted_codes
from inference.choice.paths import group_children, list_lineage
from inference.choice.result import ChoiceResult
from inference.choice.single import solve_single
from inference.family import Problem

SURE_STEP = 0.8
"""A label goes down to an entry that most of its branch's answers chose, or that has this chance within the branch."""


def solve_tree(problem: Problem, options: Sequence[str]) -> ChoiceResult:
    """`label` goes as deep as the crowd agrees, and `leaf` all the way. The tables of classes cover the top level."""
    answers = _with_paths(problem.answers[["task", "worker", "label"]])
    gold = gold_by_task(None if problem.gold is None else _with_paths(problem.gold))
    gold = pd.Series([], dtype=object) if gold is None else gold[gold != ""]
    lineages = {path: list_lineage(path) for path in sorted({*answers["label"], *gold} - {""})}
    children = group_children([*options, *lineages])
    levels = max(map(len, lineages.values()), default=1)

    top = {path: lineage[0] for path, lineage in lineages.items()}
    at_top = answers.assign(label=pd.Categorical(answers["label"].map(top), children[""]))
    progress = progress_of_part(problem.progress, 0, levels)
    result = solve_single(replace(problem, answers=at_top, gold=_as_table(gold.map(top)), progress=progress))
    labels = result.labels.set_index("task").astype({"label": object})
    if len(children[""]) == 1 and options:
        labels["confidence"] = 1.0
    labels = labels.assign(leaf=labels["label"], leaf_confidence=labels["confidence"])
    # Features predict the top level alone.
    labels.loc[(labels["answers"] == 0) & labels["leaf"].isin(children), ["leaf", "leaf_confidence"]] = ["", 0.0]

    answers = answers[answers["label"] != ""].drop_duplicates(["task", "worker"], keep="last")
    for depth in range(1, levels):
        branches = labels["leaf"][labels["leaf"].isin(children.keys() - {""})]
        above = {path: lineage[depth - 1] for path, lineage in lineages.items() if len(lineage) >= depth}
        answers = answers[
            answers["label"].map(above).to_numpy(object) == answers["task"].map(branches).to_numpy(object)
        ]
        if answers.empty:
            break
        below = {path: lineage[depth] for path, lineage in lineages.items() if len(lineage) > depth}
        progress = progress_of_part(problem.progress, depth, levels)
        level = Problem(answers, problem.method, problem.parameters, seed=problem.seed, progress=progress)
        level = replace(level, predictions=problem.predictions, records=problem.records)
        steps, workers = _choose_children(level, gold.map(below).dropna(), below, branches, children)
        _descend(labels, steps)
        _discount_quality(result.workers, workers)

    known = gold[gold.index.isin(labels.index)].groupby(level=0).last()
    for column in ("label", "leaf"):
        labels.loc[known.index, column] = known
    labels.loc[known.index, ["confidence", "leaf_confidence"]] = 1.0
    result.labels, result.is_tree = labels.reset_index(), True
    return result


def _with_paths(table: pd.DataFrame) -> pd.DataFrame:
    codes, paths = sorted_codes(table["label"])
    return table.assign(label=np.array([*map(str, paths), ""], object)[codes])


def _as_table(gold: pd.Series) -> pd.DataFrame | None:
    return pd.DataFrame({"task": gold.index, "label": gold.to_numpy()}) if len(gold) else None


def _choose_children(
    problem: Problem, gold: pd.Series, below: dict[str, str], branches: pd.Series, children: dict[str, list[str]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By task: the best `entry` of its branch, its `chance` and its `share` of the votes. Also the workers.

    A class is a place among siblings, so all branches make one problem, as wide as the widest of them.
    If any worker stopped at a branch, the first place stands for stopping, and its entry is blank.
    """
    entry = problem.answers["label"].map(below).fillna("").astype(object)
    stop = [""] if (entry == "").any() else []
    offered = {branch: [*stop, *children[branch]] for branch in branches.unique()}
    places = {each: place for siblings in offered.values() for place, each in enumerate(siblings)}
    width = max(map(len, offered.values()))
    votes = problem.answers.assign(entry=entry, label=entry.map(places))
    answers = votes.assign(label=pd.Categorical(votes["label"], range(width)))
    known = gold[gold.index.isin(votes["task"])].map(places).dropna().astype(int)
    result = solve_single(replace(problem, answers=answers, gold=_as_table(known)))

    named = votes.groupby(["task", "label", "entry"], sort=False).size().rename("votes").reset_index()
    won = result.labels.set_index("task").loc[named["task"]]
    named["wins"] = won["label"].to_numpy() == named["label"]
    named["share"] = named["votes"] / won["answers"].to_numpy()
    siblings = named["task"].map(branches).map({branch: len(each) for branch, each in offered.items()}).to_numpy()
    if result.probas is None:
        named["chance"] = named["wins"] * won["confidence"].to_numpy()
    else:
        # Places that this branch does not have cannot be right.
        row, chances = result.probas.index.get_indexer(named["task"]), result.probas.to_numpy()
        possible = chances.cumsum(axis=1)[row, siblings - 1]
        named["chance"] = np.minimum(chances[row, named["label"]] / np.maximum(possible, 1e-12), 1)
    named.loc[siblings == 1, "chance"] = 1.0
    best = named.sort_values(["wins", "chance", "label"]).drop_duplicates("task", keep="last")
    return best.set_index("task"), result.workers


def _descend(labels: pd.DataFrame, steps: pd.DataFrame) -> None:
    stopped, steps = steps[steps["entry"] == ""], steps[steps["entry"] != ""]
    labels.loc[stopped.index, "leaf_confidence"] *= stopped["chance"]
    before = labels.loc[steps.index]
    chance = before["leaf_confidence"] * steps["chance"]
    is_agreed = (steps["share"] > 0.5) | (steps["chance"] >= SURE_STEP)
    moving = steps.index[is_agreed & (before["label"] == before["leaf"])]
    labels.loc[steps.index, "leaf"], labels.loc[steps.index, "leaf_confidence"] = steps["entry"], chance
    labels.loc[moving, "label"], labels.loc[moving, "confidence"] = steps["entry"][moving], chance[moving]


def _discount_quality(workers: pd.DataFrame, level: pd.DataFrame) -> None:
    """A right answer is right at every level. Not all of a worker's answers have this one."""
    level = level.set_index("worker").reindex(workers["worker"]).set_axis(workers.index)
    reach = np.minimum(level["answers"] / np.maximum(workers["answers"] * workers["quality"], 1e-9), 1)
    for column in ("quality", "quality_low", "quality_high"):
        workers[column] *= (1 - reach * (1 - level[column])).fillna(1)
