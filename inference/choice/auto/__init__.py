"""The default method, which needs no settings. `docs/methods/auto.md` describes it."""

from inference.choice.auto.estimator import Auto

__all__ = ["Auto"]
