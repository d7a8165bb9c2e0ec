"""How results and fitted estimators show in Jupyter: a few facts, and the first rows of each table."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd

MOST_ROWS, MOST_COLUMNS, MOST_NOTICES = 8, 14, 5
LONGEST_CELL, LONGEST_NOTICE = 80, 400


class ShownInNotebook:
    """Gives an estimator that sets `labels_` and `skills_` a display in Jupyter."""

    def _repr_html_(self: Any) -> str:
        if not hasattr(self, "labels_"):
            return draw_report(type(self).__name__, ["not fitted yet"], [], {})
        labels, workers = pd.DataFrame(self.labels_), pd.DataFrame(getattr(self, "workers_", self.skills_))
        facts = [count(len(labels), "label"), count(len(workers), "worker")]
        if rounds := getattr(self, "n_iter_", 0):
            facts.append(f"{'converged' if self.converged_ else 'stopped'} after round {rounds}")
        tables = {"labels_": labels, "workers_" if hasattr(self, "workers_") else "skills_": workers}
        return draw_report(type(self).__name__, facts, getattr(self, "notices_", []), tables)


def draw_result(title: str, labels: pd.DataFrame, workers: pd.DataFrame, notices: list[str]) -> str:
    facts = [count(len(labels), "label"), count(len(workers), "worker")]
    if "confidence" in labels and labels["confidence"].notna().any():
        facts.append(f"mean confidence {labels['confidence'].mean():.2f}")
    worker_title = "workers"
    if "quality" in workers:
        workers, worker_title = workers.sort_values("quality", kind="stable"), "workers, the lowest quality first"
    return draw_report(title, facts, notices, {"labels": labels, worker_title: workers})


def draw_report(
    title: str, facts: Iterable[str], notices: list[str], tables: Mapping[str, pd.DataFrame], rows: int = MOST_ROWS
) -> str:
    """Every text is escaped. `tex2jax_ignore` and its successor keep Jupyter from setting $5 to $9 as a formula."""
    parts = [f"<p><strong>{escape(title)}</strong>: {escape(', '.join(facts))}</p>"]
    if notices:
        more = [f"and {len(notices) - MOST_NOTICES} more"] * (len(notices) > MOST_NOTICES)
        items = (f"<li>{escape(_shorten(notice, LONGEST_NOTICE))}</li>" for notice in notices[:MOST_NOTICES] + more)
        parts.append(f"<ul>{''.join(items)}</ul>")
    parts += [_draw_table(name, table, rows) for name, table in tables.items()]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _draw_table(name: str, table: pd.DataFrame, rows: int) -> str:
    shown = table.iloc[:rows, :MOST_COLUMNS]
    left_out = [f"{len(shown)} of {len(table):,} rows"] * (len(table) > rows)
    left_out += [f"{MOST_COLUMNS} of {table.shape[1]:,} columns"] * (table.shape[1] > MOST_COLUMNS)
    caption = f"{name} ({', '.join(left_out)})" if left_out else name
    shown = shown.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    cells = shown.astype(object).map(_format_cell).rename(columns=_format_cell)
    with pd.option_context("display.max_colwidth", None):
        drawn = cells.to_html(index=False, border=0, escape=True)
    return f'<p style="margin:1em 0 0">{escape(caption)}</p><div style="overflow-x:auto">{drawn}</div>'


def _format_cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else _shorten(" ".join(str(value).split()), LONGEST_CELL)


def _shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
