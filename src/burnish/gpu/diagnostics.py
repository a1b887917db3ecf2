"""Restate the shader compiler's reports against the file and line that the author wrote."""

import re

from burnish.errors import BurnishError
from burnish.wgsl.source import OWN_SUFFIX, Source

_VECTOR = re.compile(r"Vector \{ size: (Bi|Tri|Quad), scalar: (\w+) \}")
_SCALAR = re.compile(r"Scalar \{ kind: (Float|Uint|Sint|Bool), width: \d+ \}")
_SCALAR_NAMES = {"Float": "f32", "Uint": "u32", "Sint": "i32", "Bool": "bool"}
_VECTOR_SIZES = {"Bi": 2, "Tri": 3, "Quad": 4}


class ShaderError(BurnishError):
    """WGSL that does not compile. `file` and `line` are the author's own, where the compiler gives a place."""

    def __init__(self, message: str, file: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.file, self.line = file, line


def shader_error(report: str, source: Source) -> ShaderError:
    cause = _cause(report)
    number = _faulty_line(report)
    if not 0 < number <= len(source.origins):
        return ShaderError(cause)
    lines = source.text.split("\n")
    if "`return` expression" in cause:
        number = _returning_line(lines, number)
    file, line = source.origins[number - 1]
    quoted = lines[number - 1].strip().replace(OWN_SUFFIX, "")
    if cause.startswith("expected `;`"):
        cause += " (it may be missing from the line before)"
    return ShaderError(f"{file}:{line}: {cause}\n    {quoted}", file, line)


def _faulty_line(report: str) -> int:
    """The last line that the report underlines, or else the first that it quotes: the function round the fault."""
    underlined = re.findall(r"^\s*(\d+) │.*\n\s*│[ │]*\^", report, re.MULTILINE)
    spanned = re.findall(r"^\s*(\d+) │.*\n\s*│ │ ╭", report, re.MULTILINE)  # an expression of several lines
    place = re.findall(r"┌─ \w*:(\d+):", report)
    return int((underlined[-1:] or spanned or place or ["0"])[0])


def _returning_line(lines: list[str], number: int) -> int:
    """For `return name;` the compiler points at where the name was given its value. Follow it to the statement."""
    names = "|".join(re.findall(r"(\w+)\s*[:=]", lines[number - 1]))
    if not names or re.search(r"\breturn\b", lines[number - 1]):
        return number
    returns = (n for n, line in enumerate(lines[number:], number + 1) if re.search(rf"\breturn\s+({names})\s*;", line))
    return next(returns, number)


def _cause(report: str) -> str:
    """The report's sentences, with types as WGSL spells them and without the compiler's own numbering."""
    summary = re.findall(r"(?:parsing|validation) error: (.+)", report)
    notes = re.findall(r"^\s*= (?:note: )?(?!Expression \[\d+\] is invalid)(.+)", report, re.MULTILINE)
    cause = "; ".join(summary[:1] + notes) or " ".join(report.split())
    cause = _SCALAR.sub(lambda scalar: _SCALAR_NAMES[scalar[1]], cause)
    cause = _VECTOR.sub(lambda vector: f"vec{_VECTOR_SIZES[vector[1]]}<{vector[2]}>", cause)
    cause = re.sub(r"Scalar\((\w+)\)", r"\1", cause)
    cause = re.sub(r"\[\d+\] \(of type ([\w<>]+)\)", r"\1", cause)
    cause = re.sub(r"(?: (?:of|to|in))? (?:Some\(\[\d+\]\)|\[\d+\])", "", cause)
    return cause.replace(OWN_SUFFIX, "")
