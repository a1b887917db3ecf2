"""A spread is a list of values. This is how several are paired, and how long one may be."""

from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from typing import Any

from burnish.patch.errors import PatchError

MOST_VALUES = 1_000_000

Spread = list[Any]
Inputs = dict[str, Spread]  # by pin; only the pins that the patch sets


def check_length(length: float, pin: str | None = None) -> None:
    if length > MOST_VALUES:
        raise PatchError(f"a spread of {length:,.0f} values is past the limit of {MOST_VALUES:,}", pin=pin)


def run_count(inputs: Inputs) -> int:
    """The length of the longest input; but none if an input is empty, and one if there is no input."""
    return max(map(len, inputs.values()), default=1) if all(inputs.values()) else 0


def wrapped(spread: Spread, length: int) -> Spread:
    return spread if len(spread) == length else list(islice(cycle(spread), length))


def rows(inputs: Inputs) -> Iterator[dict[str, Any]]:
    """The values for each run of a node: paired element by element, with shorter spreads wrapping round."""
    count = run_count(inputs)
    if not inputs:
        return iter([{}])
    columns = zip(*(wrapped(spread, count) for spread in inputs.values()), strict=True)
    return (dict(zip(inputs, values, strict=True)) for values in columns)


def joined(parts: Iterable[Iterable[Any]], pin: str | None = None) -> Spread:
    """One after another. It stops at the limit, so a part may be endless."""
    whole: Spread = []
    for part in parts:
        whole.extend(islice(part, MOST_VALUES + 1 - len(whole)))
        if len(whole) > MOST_VALUES:
            raise PatchError(f"the spread grows past the limit of {MOST_VALUES:,} values", pin=pin)
    return whole
