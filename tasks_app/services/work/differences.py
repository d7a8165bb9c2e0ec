"""How one Markdown text differs from another, as its reader would put it: by paragraphs, and within them by words."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

MOST_COMPARISONS = 1_000_000
"""Beyond this many pairs of words or paragraphs, the old text is shown whole, and then the new."""
LEAST_SHARE_KEPT = 0.4
"""A paragraph that keeps less of its text was rewritten, and marks on single words would only confuse."""
MOST_TRIED = 5
"""How many new paragraphs are tried as the edit of an old one."""
LONGEST_CONTEXT = 160
# Chinese and Japanese have no spaces, so each of their characters is compared by itself.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+(?:['’.][^\W{_UNSPACED}]+)*|\s+|.")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


class Piece(NamedTuple):
    change: Literal["same", "removed", "added"]
    text: str


Paragraph = list[Piece]
GAP = [Piece("same", "…")]


# Every worker is shown the same change, and a long text that was wholly rewritten can take seconds.
@lru_cache(maxsize=32)
def compare_markdown(old: str, new: str) -> list[Paragraph]:
    """The paragraphs that changed, each after the one that leads up to it. `GAP` stands for the others."""
    before, after = list(_read_paragraphs(old)), list(_read_paragraphs(new))
    if before == after:
        # Only the marks for headings, emphasis or lists can show such a change.
        before, after = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    paragraphs: list[Paragraph] = []
    for is_same, removed, added in _match(before, after):
        paragraphs += _abridge(added) if is_same else _compare_paragraphs(removed, added)
    while paragraphs and all(piece.change == "same" for piece in paragraphs[-1]):
        paragraphs.pop()
    return paragraphs


def _read_paragraphs(markdown: str) -> Iterator[str]:
    """Each paragraph, heading, list entry, row of a table and line of code, as plain text."""
    cells: list[str] | None = None
    for token in _MARKDOWN.parse(markdown):
        if token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            yield " | ".join(cells or ())
            cells = None
        elif token.type == "inline" and cells is not None:
            cells.append(_read_inline(token))
        elif token.type == "inline":
            yield _read_inline(token)
        else:
            yield from filter(str.strip, token.content.splitlines())


def _read_inline(inline: Token) -> str:
    texts, address = [], ""
    for token in inline.children or ():
        address = str(token.attrs.get("href") or token.attrs.get("src") or address)
        texts.append(" " if token.type.endswith("break") else token.content)
        if token.type in ("link_close", "image"):
            texts.append(f" ({address})")
    return "".join(texts)


def _match(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, Sequence[str], Sequence[str]]]:
    """Stretches of the two, and whether they are the same."""
    # Most edits leave a long start and a long end alone, and these cost nothing to find.
    start = _count_shared(old, new)
    end = _count_shared(old[start:][::-1], new[start:][::-1])
    before, after = old[start : len(old) - end], new[start : len(new) - end]
    if start:
        yield True, old[:start], new[:start]
    if len(before) * len(after) > MOST_COMPARISONS:
        yield False, before, after
    else:
        for tag, first, last, new_first, new_last in SequenceMatcher(None, before, after).get_opcodes():
            yield tag == "equal", before[first:last], after[new_first:new_last]
    if end:
        yield True, old[-end:], new[-end:]


def _count_shared(old: Sequence[str], new: Sequence[str]) -> int:
    """How many parts both start with."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((place for place, (one, other) in pairs if one != other), min(len(old), len(new)))


def _abridge(unchanged: Sequence[str]) -> list[Paragraph]:
    if not unchanged:
        return []
    last = unchanged[-1] if len(unchanged[-1]) <= LONGEST_CONTEXT else "…" + unchanged[-1][-LONGEST_CONTEXT:]
    return [GAP, [Piece("same", last)]] if len(unchanged) > 1 else [[Piece("same", last)]]


def _compare_paragraphs(removed: Sequence[str], added: Sequence[str]) -> list[Paragraph]:
    """Pair each old paragraph with the next new one that is an edit of it."""
    paragraphs: list[Paragraph] = []
    place = 0
    for old in removed:
        edits = ((at, _compare_words(old, added[at])) for at in range(place, min(place + MOST_TRIED, len(added))))
        if found := next(((at, pieces) for at, pieces in edits if pieces), None):
            paragraphs += [*([Piece("added", new)] for new in added[place : found[0]]), found[1]]
            place = found[0] + 1
        else:
            paragraphs.append([Piece("removed", old)])
    return paragraphs + [[Piece("added", new)] for new in added[place:]]


def _compare_words(old: str, new: str) -> Paragraph:
    """Empty if the two have too little in common."""
    stretches: list[tuple[bool, str, str]] = []
    for is_same, old_words, new_words in _match(_WORD.findall(old), _WORD.findall(new)):
        removed, added = "".join(old_words), "".join(new_words)
        # A space or a single character that two changes happen to leave between them would chop the text up.
        if not is_same and len(stretches) > 1 and len(stretches[-1][1]) == 1:
            between, earlier = stretches.pop()[1], stretches.pop()
            removed, added = earlier[1] + between + removed, earlier[2] + between + added
        stretches.append((is_same, removed, added))
    if sum(len(text) for is_same, text, _ in stretches if is_same) < LEAST_SHARE_KEPT * min(len(old), len(new)):
        return []
    pieces = []
    for is_same, removed, added in stretches:
        pieces += [Piece("same", added)] if is_same else [Piece("removed", removed), Piece("added", added)]
    return [piece for piece in pieces if piece.text]
