"""Truth inference: from the noisy answers of a crowd to labels with confidences."""

from inference.choice.auto import Auto
from inference.choice.dawid_skene import DawidSkene
from inference.choice.majority import MajorityVote
from inference.family import InferenceError, Problem, Result

__all__ = ["Auto", "DawidSkene", "InferenceError", "MajorityVote", "Problem", "Result"]
