"""Multiple selection from a tree or a very long list, at a cost that grows with the ticks and not with the options.

Each option that someone ticked for a task is a yes-or-no question to all who answered that task, and these
questions make one problem. In a tree, a tick also counts for the branches above it.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from inference.choice.encoding import describe_unused_gold, id_codes, sorted_codes
from inference.choice.multiple import NOTHING
from inference.choice.paths import find_parent, list_lineage
from inference.choice.result import ChoiceResult
from inference.choice.single import solve_single
from inference.family import Problem


def solve_pooled(problem: Problem, is_tree: bool) -> ChoiceResult:
    """`labels` is as for any multiple selection. In a tree it has the deepest entries that apply."""
    task, tasks = id_codes(problem.answers, "task")
    worker, workers = id_codes(problem.answers, "worker")
    answered = pd.DataFrame({"task": task, "worker": worker}).drop_duplicates()
    ticks = _list_ticks(problem.answers.assign(task=task, worker=worker), ["task", "worker"], is_tree)
    gold = problem.answers[:0] if problem.gold is None else problem.gold
    gold_task = tasks.get_indexer(gold["task"])
    unanswered = sorted_codes(gold["task"][gold_task < 0])[1]
    true_ticks = _list_ticks(gold.assign(task=gold_task)[gold_task >= 0], ["task"], is_tree)

    # One question to each task stands for the options that nobody ticked. It shows the method what "no" looks like.
    unticked = pd.DataFrame({"task": range(len(tasks)), "option": NOTHING})
    questions = pd.concat([unticked, ticks[["task", "option"]], true_ticks]).drop_duplicates()
    questions = questions.sort_values(["task", "option"], ignore_index=True)
    numbered = questions.rename_axis("question").reset_index()
    votes = _ask(numbered.merge(answered), ticks)
    votes["worker"] = workers.take(votes["worker"])
    known = _ask(numbered[numbered["task"].isin(gold_task)], true_ticks)
    unscored = numbered["question"][tasks.isin(problem.unscored_gold)[numbered["task"]]]
    pooled = Problem(votes, problem.method, problem.parameters, None, known, problem.seed, problem.progress)
    found = solve_single(replace(pooled, unscored_gold=set(unscored), records=problem.records))

    assert found.probas is not None
    questions = questions.assign(
        chance=found.probas[1].to_numpy(), chosen=(found.labels["label"] == 1).to_numpy(), tie=found.labels["tie"]
    )
    questions.loc[questions["option"] == NOTHING, ["chosen", "tie"]] = False
    report = found.workers.assign(worker=workers, answers=np.bincount(answered["worker"]))
    result = ChoiceResult(_label_table(questions, tasks, np.bincount(answered["task"]), is_tree), report)
    result.notices = found.notices + ([describe_unused_gold(unanswered)] if len(unanswered) else [])
    result.multiple, result.is_tree = True, is_tree
    result.task_confidence = (questions["chance"] - 0.5).abs().groupby(questions["task"]).min().set_axis(tasks) + 0.5
    return result


def _list_ticks(rows: pd.DataFrame, keys: list[str], is_tree: bool) -> pd.DataFrame:
    codes, labels = sorted_codes(rows["label"])
    options = pd.Series([list_lineage(str(each)) if is_tree else [str(each)] for each in labels], dtype=object)
    ticks = rows[keys][codes >= 0].assign(option=options.to_numpy()[codes[codes >= 0]])
    return ticks.explode("option").drop_duplicates()


def _ask(questions: pd.DataFrame, ticks: pd.DataFrame) -> pd.DataFrame:
    """Rows for a choice between 0 and 1, in which each question is a task."""
    is_ticked = questions.merge(ticks.assign(label=1), how="left")["label"].notna().to_numpy()
    return questions.assign(task=questions["question"], label=pd.Categorical(is_ticked.astype(int), [0, 1]))


def _label_table(questions: pd.DataFrame, tasks: pd.Index, answers: np.ndarray, is_tree: bool) -> pd.DataFrame:
    chosen = questions[questions["chosen"]]
    if is_tree:
        parents = set(zip(chosen["task"], map(find_parent, chosen["option"]), strict=True))
        chosen = chosen.loc[[pair not in parents for pair in zip(chosen["task"], chosen["option"], strict=True)]]
    # A branch's chance includes that of its entries.
    widest = questions[questions["option"].map(find_parent) == ""] if is_tree else questions
    none = (1 - widest["chance"]).groupby(widest["task"]).prod().drop(chosen["task"].unique())
    empty = pd.DataFrame({"task": none.index, "option": NOTHING, "chance": none.to_numpy()})
    rows = pd.concat([chosen, empty]).sort_values("task", kind="stable")
    task = rows["task"].to_numpy()
    return pd.DataFrame(
        {
            "task": tasks.take(task),
            "label": rows["option"].to_numpy(),
            "confidence": rows["chance"].to_numpy(),
            "tie": questions["tie"].groupby(questions["task"]).any().to_numpy()[task],
            "answers": answers[task],
        }
    )
