"""Undo and redo for a text, kept as differences so that the page can store them."""

from collections import deque
from os.path import commonprefix
from typing import NamedTuple

_MOST_CHARACTERS_STORED = 200_000  # for each of undo and redo; a browser stores about 5 million for a tab


class Splice(NamedTuple):
    """Turns one text into another: keep `head` and `tail` characters at the ends, and put `middle` between."""

    head: int
    tail: int
    middle: str

    @classmethod
    def between(cls, text: str, other: str) -> "Splice":
        head = _shared_start(text, other)
        tail = _shared_start(text[head:][::-1], other[head:][::-1])
        return cls(head, tail, other[head : len(other) - tail])

    def on(self, text: str) -> str:
        return text[: self.head] + self.middle + text[len(text) - self.tail :]


def _shared_start(text: str, other: str) -> int:
    return len(commonprefix([text, other]))  # noqa: RUF071 (these are texts, not paths)


def rebase(steps: deque[Splice], text: str, changed: str) -> None:
    """Let the next of `steps` lead from `changed` to where it led from `text`."""
    if steps:
        steps[-1] = Splice.between(changed, steps[-1].on(text))


def nearest(steps: deque[Splice]) -> list[Splice]:
    """As many of the next steps as are worth storing."""
    kept, room = deque[Splice](), _MOST_CHARACTERS_STORED
    for step in reversed(steps):
        if (room := room - len(step.middle)) < 0:
            break
        kept.appendleft(step)
    return list(kept)
