"""Join .wgsl files and generated text into one module, remembering where each line came from."""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parents[1]
_DIRECTIVE = re.compile(r'#include "([\w/.-]+\.wgsl)"|#slot (fn \w+\(.*|const \w+)')

# Added to the names that an author declares, so that they clash with none of ours. Messages leave it out.
OWN_SUFFIX = "_ofTheModel"


@dataclass(frozen=True)
class Snippet:
    """WGSL that is not a file of the package: generated text, or a user's file. Its includes are not followed."""

    text: str
    name: str = "<generated>"


@dataclass(frozen=True)
class Source:
    text: str
    origins: tuple[tuple[str, int], ...] = field(compare=False)  # the file and line of each line of `text`


Parts = tuple[str | Snippet, ...]  # the arguments of `assemble`


class _Run(NamedTuple):
    """Lines of WGSL, and the directive that follows them, if any."""

    lines: list[str]
    origins: list[tuple[str, int]]
    include: str | None = None
    slot: str | None = None


def _run(name: str, lines: list[str], first: int = 1) -> _Run:
    return _Run(lines, list(zip(repeat(name), range(first, first + len(lines)))))


@cache
def _package_runs(name: str) -> list[_Run]:
    lines, runs, start = (_PACKAGE / name).read_text(encoding="utf-8").split("\n"), [], 0
    for index, line in enumerate(lines):
        if directive := _DIRECTIVE.match(line):
            runs.append(_run(name, lines[start:index], start + 1)._replace(include=directive[1], slot=directive[2]))
            start = index + 1
    return [*runs, _run(name, lines[start:], start + 1)]


def assemble(*parts: str | Snippet) -> Source:
    """Join snippets and package files (`"brdf/terms.wgsl"`), with each `#include "…"` taken once.

    A slot is a function or constant that a file uses and another part must define. `#slot` declares it.
    """
    lines: list[str] = []
    origins: list[tuple[str, int]] = []
    seen: set[str | Snippet] = set()
    slots: dict[str, str | Snippet] = {}

    def add(part: str | Snippet) -> None:
        if part in seen:
            return
        seen.add(part)
        for run in _package_runs(part) if isinstance(part, str) else [_run(part.name, part.text.split("\n"))]:
            lines.extend(run.lines)
            origins.extend(run.origins)
            if run.include:
                add(run.include)
            elif run.slot:
                slots[run.slot] = part

    for part in parts:
        add(part)
    text = "\n".join(lines)
    for signature, name in slots.items():
        if f"{signature} " not in text:
            raise ValueError(f"{name} declares the slot `{signature}`, and no part fills it")
    return Source(text, tuple(origins))


def constants(**values: bool | int | float) -> Snippet:
    """Module constants that specialise a shader: bool, u32 or f32, by the Python type."""

    def literal(value: bool | int | float) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        return f"{value}u" if isinstance(value, int) else f"{float(value)!r}f"

    return Snippet("\n".join(f"const {name} = {literal(value)};" for name, value in values.items()))
