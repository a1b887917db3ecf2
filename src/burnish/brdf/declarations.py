"""What a model's WGSL declares: checked against the contract, and renamed so that it can clash with nothing."""

import re
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.wgsl.source import OWN_SUFFIX

SPHERE_CONTRACT = {
    "bsdf": "(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> Lobes",
    "sample_sphere": "(p: Parameters, v: vec3f, boundary: Boundary, u: vec3f) -> vec3f",
    "pdf_sphere": "(p: Parameters, l: vec3f, v: vec3f, boundary: Boundary) -> f32",
    "delta_lobes": "(p: Parameters, v: vec3f, boundary: Boundary) -> DeltaLobes",
    "transmittance": "(p: Parameters, v: vec3f, boundary: Boundary) -> vec3f",
}
CONTRACT = {
    "brdf": "(p: Parameters, l: vec3f, v: vec3f) -> Lobes",
    "sample": "(p: Parameters, v: vec3f, u: vec3f) -> vec3f",
    "pdf": "(p: Parameters, l: vec3f, v: vec3f) -> f32",
    "term_d": "(p: Parameters, h: vec3f) -> f32",
    "term_g": "(p: Parameters, l: vec3f, v: vec3f) -> f32",
    "term_f": "(p: Parameters, v_dot_h: f32) -> vec3f",
    **SPHERE_CONTRACT,
}

_NEEDS = (
    ("sample", "pdf"),
    ("pdf", "sample"),
    ("sample_sphere", "pdf_sphere"),
    ("pdf_sphere", "sample_sphere"),
)

_COMMENT_MARK = re.compile(r"//|/\*|\*/|\n")
_INCLUDE = re.compile(r'^#include "((?:brdf|wgsl)(?:/[\w-]+)+\.wgsl)"', re.MULTILINE)
_FORBIDDEN = re.compile(
    r"@\s*(?:group|binding|compute|vertex|fragment)\b|\bvar\s*<\s*(?:uniform|storage|workgroup)|\boverride\b"
)
_PER_PIXEL = re.compile(r"\bdiscard\b|\b(?:dpdx|dpdy|fwidth)(?:Fine|Coarse)?(?=\s*\()")
_DECLARATION_OR_BRACE = re.compile(r"\b(?:(?:fn|const|struct|alias|var)\s+|var\s*<[^<>]*>\s*)(\w+)|[{}]")
_STRUCT_BODY_OR_NAME = re.compile(r"(\bstruct\s+\w+\s*\{[^{}]*\})|\.\s*[^\W\d]\w*|\b\w+")


@dataclass(frozen=True)
class Declarations:
    code: str  # without comments or includes, on the same lines, and with the author's own names made private
    includes: tuple[str, ...]
    functions: frozenset[str]  # those of the contract


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def without_comments(text: str) -> str:
    """The text with spaces for its comments, so that offsets and lines stay. WGSL's block comments nest."""
    pieces, depth, in_line_comment, start = [], 0, False, 0
    for mark in _COMMENT_MARK.finditer(text + "\n"):
        was_comment = in_line_comment or depth > 0
        if mark[0] == "\n":
            in_line_comment = False
        elif not in_line_comment:
            in_line_comment = mark[0] == "//" and depth == 0
            depth = max(0, depth + (mark[0] == "/*") - (mark[0] == "*/"))
        before = text[start : mark.start()]
        pieces.append(" " * len(before) if was_comment else before)
        pieces.append("  " if mark[0] != "\n" and (was_comment or mark[0] != "*/") else mark[0])
        start = mark.end()
    return "".join(pieces)[:-1]


def read_declarations(text: str, file: str) -> Declarations:
    code = without_comments(text)
    if forbidden := _FORBIDDEN.search(code):
        raise BurnishError(
            f"{file}:{line_at(code, forbidden.start())}: a model may not declare bindings or entry points "
            f"(`{forbidden[0]}`). Give it its inputs in `struct Parameters`."
        )
    if per_pixel := _PER_PIXEL.search(code):
        raise BurnishError(f"{file}:{line_at(code, per_pixel.start())}: a model has no pixels, so no `{per_pixel[0]}`")
    includes = _INCLUDE.findall(code)
    for include in _INCLUDE.finditer(code):
        if not (Path(__file__).parents[1] / include[1]).is_file():
            raise BurnishError(f"{file}:{line_at(code, include.start())}: the library has no {include[1]}")
    code = _INCLUDE.sub("", code)
    lines = _top_level_names(code, file)
    functions = _contract_functions(code, lines, file)
    private = set(lines) - functions - {"Parameters"}
    return Declarations(_renamed(code, private), tuple(includes), functions)


def _top_level_names(code: str, file: str) -> dict[str, int]:
    """The line of each declaration that lies outside all braces."""
    lines, opened, line, offset = {}, [], 1, 0
    for found in _DECLARATION_OR_BRACE.finditer(code):
        line, offset = line + code.count("\n", offset, found.start()), found.start()
        if found[0] == "{":
            opened.append(line)
        elif found[0] == "}":
            if not opened:
                raise BurnishError(f"{file}:{line}: this `}}` closes nothing")
            opened.pop()
        elif not opened:
            lines[found[1]] = line
    if opened:
        raise BurnishError(f"{file}:{opened[-1]}: this `{{` is never closed; is the file cut short?")
    if "Lobes" in lines:
        raise BurnishError(f"{file}:{lines['Lobes']}: the library declares `Lobes`; remove this declaration")
    return lines


def _contract_functions(code: str, lines: dict[str, int], file: str) -> frozenset[str]:
    aliases = {"vec3<f32>": "vec3f"}
    for name, meaning in re.findall(r"\balias\s+(\w+)\s*=\s*([\w<>]+)", code):
        aliases[name] = aliases.get(meaning, meaning)

    def types(signature: str) -> list[str]:
        return [aliases.get(kind, kind) for kind in re.findall(r"(?::|->)([\w<>]+)", "".join(signature.split()))]

    found = set()
    for name, wanted in CONTRACT.items():
        signature = re.search(rf"\bfn\s+{name}\s*(\([^{{]*)", code)
        # Without the library's type that marks it as the contract's, a function of this name is the author's helper.
        mark = "Boundary" if name in SPHERE_CONTRACT else "Parameters"
        if not signature or (name in SPHERE_CONTRACT and mark in lines):
            continue
        if types(signature[1]) == types(wanted):
            found.add(name)
        elif name == "brdf" or mark in types(signature[1]):
            raise BurnishError(f"{file}:{line_at(code, signature.start())}: write it as `fn {name}{wanted}`")
    if "brdf" not in found:
        raise BurnishError(f"{file}: a model needs `fn brdf{CONTRACT['brdf']}`")
    for has, lacks in _NEEDS:
        if has in found and lacks not in found:
            raise BurnishError(f"{file}:{lines.get(has, 1)}: `{has}` also needs `fn {lacks}{CONTRACT[lacks]}`")
    return frozenset(found)


def _renamed(code: str, private: set[str]) -> str:
    """`code` with a suffix on each private name, other than where it names a struct's member."""

    def suffixed(word: re.Match[str]) -> str:
        if word[1]:
            return re.sub(r"\b\w+\b(?!\s*:)", lambda name: name[0] + OWN_SUFFIX * (name[0] in private), word[1])
        return word[0] + OWN_SUFFIX * (word[0] in private)

    return _STRUCT_BODY_OR_NAME.sub(suffixed, code)
