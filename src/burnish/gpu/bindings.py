"""Number a module's bindings and derive their layouts, so that Python binds resources by name.

Shaders declare `@group(1) var name: type;` without `@binding`. A float texture that cannot be filtered
(32-bit or depth) is declared with the type `unfiltered_2d`.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

# These two start with a literal and then look behind it, which is several times quicker to search for than ^ or \b.
_DECLARATION = re.compile(r"@(?<![^\n]@)group\((\d)\) (var(?:<([^>]*)>)? (\w+): ([^;]+);)")
_FUNCTION = re.compile(r"fn(?<!\wfn)\s+(\w+)")
_COMMENT = re.compile(r"//.*")
_IDENTIFIER = re.compile(r"(?<![.\w])[A-Za-z_]\w*")
_SAMPLE_TYPES = {"f32": "float", "u32": "uint", "i32": "sint"}
_ALIASES = "alias unfiltered_2d = texture_2d<f32>;"


@dataclass(frozen=True)
class Binding:
    name: str
    group: int
    number: int
    space: str
    type: str

    def layout(self) -> dict[str, Any]:
        if self.space:
            access = "storage" if "read_write" in self.space else "read-only-storage"
            return {"buffer": {"type": "uniform" if self.space == "uniform" else access}}
        if self.type.startswith("sampler"):
            return {"sampler": {"type": "comparison" if self.type == "sampler_comparison" else "filtering"}}
        if self.type == "unfiltered_2d":
            return {"texture": {"sample_type": "unfilterable-float"}}
        family, _, arguments = self.type.rstrip(">").partition("<")
        dimension = re.sub("texture_(storage_|depth_)?", "", family).replace("_", "-")
        if "storage" in family:
            format = arguments.split(",")[0]
            return {"storage_texture": {"format": format, "access": "write-only", "view_dimension": dimension}}
        return {"texture": {"sample_type": _SAMPLE_TYPES.get(arguments, "depth"), "view_dimension": dimension}}


@lru_cache(8)
def number_bindings(text: str) -> tuple[str, tuple[Binding, ...]]:
    """The module with `@binding` added to each declaration, on the same lines, and those bindings."""
    bindings: list[Binding] = []
    used: Counter[int] = Counter()

    def numbered(match: re.Match[str]) -> str:
        group = int(match[1])
        bindings.append(Binding(match[4], group, used[group], match[3] or "", match[5]))
        used[group] += 1
        return f"@group({group}) @binding({bindings[-1].number}) {match[2]}"

    return f"{_DECLARATION.sub(numbered, text)}\n{_ALIASES}", tuple(bindings)


def names_reached(text: str, entry: str) -> set[str]:
    """The identifiers in `entry` and in the functions that it calls, however deeply."""
    bodies = _bodies(text)
    reached, waiting = {entry}, [entry]
    while waiting:
        found = _identifiers(bodies.get(waiting.pop(), "")) - reached
        reached |= found
        waiting += found
    return reached


@lru_cache(8)
def _bodies(text: str) -> dict[str, str]:
    """For each function, the text from its name to the next function."""
    pieces = _FUNCTION.split(_COMMENT.sub("", text))
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


@lru_cache(4096)  # modules share most of their functions
def _identifiers(body: str) -> frozenset[str]:
    return frozenset(_IDENTIFIER.findall(_DECLARATION.sub("", body)))
