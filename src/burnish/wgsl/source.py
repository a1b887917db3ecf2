"""Join .wgsl files and generated text into one module, remembering where each line came from."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_INCLUDE = re.compile(r'#include "([\w/.-]+\.wgsl)"')
_SLOT = re.compile(r"#slot (fn \w+\(.*|const \w+)")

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


@cache
def _package_lines(name: str) -> list[str]:
    return (_PACKAGE / name).read_text(encoding="utf-8").split("\n")


def assemble(*parts: str | Snippet) -> Source:
    """Join snippets and package files (`"brdf/terms.wgsl"`), with each `#include "…"` taken once.

    A slot is a function or constant that a file uses and another part must define. `#slot` declares it.
    """
    lines: list[str] = []
    origins: list[tuple[str, int]] = []
    seen: set[str | Snippet] = set()
    slots: dict[str, str] = {}

    def add(part: str | Snippet) -> None:
        if part in seen:
            return
        seen.add(part)
        name, own = (part, _package_lines(part)) if isinstance(part, str) else (part.name, part.text.split("\n"))
        for number, line in enumerate(own, 1):
            if isinstance(part, str) and (include := _INCLUDE.match(line)):
                add(include[1])
            elif isinstance(part, str) and (slot := _SLOT.match(line)):
                slots[slot[1]] = name
            else:
                lines.append(line)
                origins.append((name, number))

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
