"""Read `struct Parameters`, whose comments give each parameter's default, range and help."""

import math
import re
from dataclasses import dataclass, replace

from burnish.brdf.declarations import line_at, without_comments
from burnish.errors import BurnishError, unknown
from burnish.parameters import Kind, Parameter

STRUCT = re.compile(r"\bstruct\s+Parameters\s*\{([^{}]*)\}")
WGSL_TYPES: dict[Kind, str] = {"number": "f32", "integer": "i32", "color": "vec3f", "bool": "bool", "choice": "u32"}

_KINDS: dict[str, Kind] = {**{name: kind for kind, name in WGSL_TYPES.items()}, "vec3<f32>": "color"}
_MEMBER = re.compile(r"(?P<name>\w+)\s*:\s*(?P<type>[\w<>]+)\s*,?")
_ANNOTATION = re.compile(
    r"//\s*=\s*(?P<default>[^:\s][^:]*?)(?:\s+in\s*\[(?P<range>[^\]]*)\](?P<flags>(?:\s*(?:log|unswept))*))?"
    r"\s*(?::\s*(?P<help>.*))?$"
)


@dataclass(frozen=True)
class Schema:
    parameters: dict[str, Parameter]
    unswept: frozenset[str]  # those that only restate another, which checks and fits leave at their default


def read_schema(text: str, file: str) -> Schema:
    parameters: dict[str, Parameter] = {}
    unswept = set()
    struct = STRUCT.search(without_comments(text))
    lines = text.split("\n")
    for number, code in enumerate(struct[1].split("\n"), line_at(text, struct.start(1))) if struct else ():
        if not code.strip():
            continue
        member, annotation = _MEMBER.fullmatch(code.strip()), _ANNOTATION.search(" ".join(lines[number - 1].split()))
        try:
            if member is None or annotation is None:
                raise BurnishError("give each parameter a line like `name: f32, // = DEFAULT in [LOW, HIGH]: Help.`")
            if member["name"] in parameters:
                raise BurnishError(f"{member['name']} is declared twice")
            parameters[member["name"]] = _parameter(member["name"], member["type"], annotation)
        except BurnishError as error:
            raise BurnishError(f"{file}:{number}: {error}") from None
        if "unswept" in (annotation["flags"] or ""):
            unswept.add(member["name"])
    return Schema(parameters, frozenset(unswept))


def _parameter(name: str, wgsl_type: str, annotation: re.Match[str]) -> Parameter:
    if wgsl_type not in _KINDS:
        raise unknown("parameter type", wgsl_type, _KINDS)
    parameter = Parameter(name, _KINDS[wgsl_type], None, annotation["help"] or "")
    listed = [word.strip().lower() for word in (annotation["range"] or "").split(",") if word.strip()]
    if parameter.kind == "choice":
        if not listed:
            raise BurnishError(f"{name} needs its choices, such as `in [ggx, beckmann]`")
        parameter = replace(parameter, choices=tuple(listed))
    elif parameter.kind != "bool":
        low, high = _range(name, listed)
        parameter = replace(parameter, low=low, high=high, logarithmic="log" in annotation["flags"])
        if parameter.logarithmic and low <= 0:
            raise BurnishError(f"{name} is marked `log`, so its range must start above 0")
    return replace(parameter, default=parameter.parse(annotation["default"]))


def _range(name: str, listed: list[str]) -> tuple[float, float]:
    try:
        low, high = map(float, listed)
    except ValueError:
        low = high = math.nan
    if not -math.inf < low <= high < math.inf:
        raise BurnishError(f"{name} needs a finite range with its low end first, such as `in [0, 1]`")
    return low, high
