"""What a candidate's words say about it, as learned from the crowd's work on other passages.

A clue is something that places in the text share, such as their word or the capitals round them. Its value at one place
is how the others have turned out. Three small regressions weigh the clues: whether a span begins at a word, whether it
goes on, and what its label is.
"""

import numpy as np
import pandas as pd
import scipy
from scipy import sparse
from scipy.special import log_softmax

from inference.spans.candidates import Candidates
from inference.spans.corpus import Corpus

IMAGINED_CASES = 3.0
"""They hold a clue's value to the average."""
RIDGE = 10.0
MOST_CELLS = 60_000
"""The weights are fitted to a sample of at most so many rows × outcomes."""
NEGLIGIBLE = 0.01
OUTLINED_WORDS = 5


class _Clue:
    """How the rows that share a key have turned out, apart from those that also share `own`."""

    def __init__(self, key: np.ndarray, own: np.ndarray) -> None:
        self._keys = [key, _combine(key, own)]
        size = len(key)
        self._members = [sparse.csr_array((np.ones(size), (each, np.arange(size)))) for each in self._keys]

    def measure(self, outcomes: np.ndarray, usual: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        """For some rows: how much likelier than usual each outcome is among the others, in logs."""
        everyone, own = (
            (members @ outcomes)[key[rows]] for members, key in zip(self._members, self._keys, strict=True)
        )
        counts = (everyone - own).clip(min=0)
        return np.log((counts / usual + IMAGINED_CASES) / (counts @ np.ones((len(usual), 1)) + IMAGINED_CASES))


class Clues:
    def __init__(self, corpus: Corpus, candidates: Candidates) -> None:
        self._size = len(corpus.word)
        self._first, self._after = first, after = corpus.locate(candidates.table)
        self.has_words = after > first
        word, shape, task = corpus.word, corpus.shape, corpus.task
        word_before, shape_before = np.roll(word, 1), np.roll(shape, 1)
        word_after, shape_after = np.roll(word, -1), np.roll(shape, -1)
        each_word = np.arange(self._size)
        beside = [_combine(shape, other) for other in (shape_before, shape_after, word_before, word_after)]
        self._begins = _list_clues(
            [word, shape, *beside, _combine(shape, corpus.ending)], [word, shape], task, each_word
        )
        pair, shapes = _combine(word_before, word), _combine(shape_before, shape)
        keys = [word, word_before, pair, shape, shapes, _combine(shapes, shape_after)]
        self._goes_on = _list_clues(keys, [pair], task, each_word)

        last, words, shape_list = after - 1, word.tolist(), shape.tolist()
        ranges = list(zip(first.tolist(), after.tolist(), strict=True))
        phrase = _number([tuple(words[start:end]) for start, end in ranges])
        outline = _number([tuple(shape_list[start : min(end, start + OUTLINED_WORDS)]) for start, end in ranges])
        setting = _combine(shape_before[first], shape[after])
        keys = [phrase, outline, word[first], word[last], word_before[first], word[after], corpus.ending[last]]
        # A candidate without words shares no clue with any other.
        alone = np.where(self.has_words, 0, np.arange(1, len(first) + 1))
        self._label = _list_clues(
            [_combine(key, alone) for key in (*keys, _combine(outline, setting))],
            [_combine(key, alone) for key in (phrase, word[last], setting)],
            candidates.task,
            candidates.sites,
        )

    def predict_presence(self, is_span: np.ndarray) -> np.ndarray:
        """The log odds of each candidate against no span on its words. Meaningless where it has no words."""
        first, after, size = self._first, self._after, self._size
        begun, ended = (np.bincount(words, is_span * self.has_words, size) for words in (first, after))
        continued = (np.cumsum(begun - ended) - begun).clip(min=0)
        stays_out, begins = _regress(self._begins, np.column_stack([(1 - continued - begun).clip(min=0), begun])).T
        ends, goes_on = _regress(self._goes_on, np.column_stack([ended, continued])).T
        outside, inside = np.cumsum(stays_out), np.cumsum(goes_on)
        return begins[first] + inside[after - 1] - inside[first] + ends[after] - outside[after - 1] + outside[first - 1]

    def predict_labels(self, chances: np.ndarray) -> np.ndarray:
        """The log chance of each label for each candidate, if it is a span."""
        return _regress(self._label, chances)


def _list_clues(anywhere: list[np.ndarray], nearby: list[np.ndarray], task: np.ndarray, own: np.ndarray) -> list[_Clue]:
    """A worker repeats a mistake within a text, so other texts and the rest of the same text count separately."""
    return [*(_Clue(key, task) for key in anywhere), *(_Clue(_combine(key, task), own) for key in nearby)]


def _regress(clues: list[_Clue], outcomes: np.ndarray) -> np.ndarray:
    """Predict the log chance of each column of `outcomes`."""
    usual = (outcomes.sum(axis=0) + 1) / (outcomes.sum() + outcomes.shape[1])
    sample = np.flatnonzero(outcomes.sum(axis=1) > NEGLIGIBLE)
    sample = sample[:: 1 + len(sample) * len(usual) // MOST_CELLS]
    values = np.stack([clue.measure(outcomes, usual, sample) for clue in clues], axis=-1)
    weights, offsets = _fit_weights(values, outcomes[sample], np.log(usual))
    scores = np.tile(offsets, (len(outcomes), 1))
    for weight, clue in zip(weights, clues, strict=True):
        if weight:
            scores += weight * clue.measure(outcomes, usual, slice(None))
    return log_softmax(scores, axis=1)


def _fit_weights(values: np.ndarray, outcomes: np.ndarray, usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit a conditional logit: a weight of at least 0 for each clue, and an offset for each outcome."""
    clues, totals = values.shape[2], outcomes.sum(axis=1, keepdims=True)
    flat = values.reshape(-1, clues)

    def measure_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax((flat @ parameters[:clues]).reshape(outcomes.shape) + usual + parameters[clues:], axis=1)
        errors = np.exp(logs) * totals - outcomes
        slope = np.concatenate([errors.ravel() @ flat, errors.sum(axis=0)]) + RIDGE * parameters
        return RIDGE / 2 * parameters @ parameters - (outcomes * logs).sum(), slope

    bounds = [(0, None)] * clues + [(None, None)] * len(usual)
    best = scipy.optimize.minimize(
        measure_loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"ftol": 1e-5}
    ).x
    return best[:clues], usual + best[clues:]


def _number(keys: list[tuple]) -> np.ndarray:
    numbers: dict[tuple, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _combine(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    for other in others:
        first = pd.factorize(first * (other.max() + 1) + other)[0]
    return first
