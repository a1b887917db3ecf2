"""Valid TOML cut into its statements, or an array into its items, and which comments belong to which."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Keys = tuple[str, ...]

_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(rf"""{_STRING}|\#[^\n]*|[][{{}},=\n]|[^][{{}},=\n"'\#]+""", re.DOTALL)
_HEADING = re.compile(r"\s*#\s*(#|[-=*~_─═]{2})")  # `## Lights`, `# --- Lights ---`


@dataclass
class Line:
    """A header, a `key = value` or an array's item; or, with no `value`, a comment or a blank line."""

    lead: str = ""  # the indentation, and a key with its `=`
    value: str = ""
    tail: str = ""  # a comment, and the line's end
    table: Keys = ()  # of the header that it is, or stands under
    keys: Keys = ()  # from the top of the document

    @property
    def is_header(self) -> bool:
        return bool(self.keys) and self.keys == self.table

    @property
    def is_blank(self) -> bool:
        return not self.value and not self.tail.strip()

    @property
    def is_comment(self) -> bool:
        return not self.value and not self.is_blank

    def __str__(self) -> str:
        return self.lead + self.value + self.tail


def statements(text: str) -> list[Line]:
    lines, table = list(_cut(text)), Keys()
    for line in lines:
        if line.lead.strip():
            line.table, line.keys = table, table + _keys(line.lead.rstrip().removesuffix("="))
        elif line.value:
            line.table = line.keys = table = _keys(line.value.strip("[]"))
    return lines


def items(array: str) -> list[Line]:
    """What stands between an array's brackets, without the commas."""
    return list(_cut(array[1:-1]))


def introduction(lines: list[Line], index: int) -> int:
    """Where the comments about a line begin: those right above it, unless they are a heading or open the file."""
    start = index
    while start and lines[start - 1].is_comment and not _HEADING.match(lines[start - 1].tail):
        start -= 1
    return start or index


def _cut(text: str) -> Iterator[Line]:
    lead, parts, tail, depth, has_comma = "", list[str](), "", 0, False

    def line() -> Line:
        body = "".join(parts)
        if not body.strip():
            return Line(tail=body + tail)
        return Line(lead + body[: -len(body.lstrip())], body.strip(), body[len(body.rstrip()) :] + tail)

    for token in _TOKEN.findall(text):
        if depth == 0 and token == "\n":
            tail += token
            yield line()
            lead, parts, tail, has_comma = "", [], "", False
        elif depth == 0 and token[0] == "#":
            tail += token
        elif depth == 0 and token == "=":
            lead, parts = "".join(parts) + token, []
        elif depth == 0 and token == ",":
            has_comma = bool("".join(parts).strip())
        else:
            if has_comma and token.strip():  # another item on the same line
                yield Line((before := line()).lead, before.value)
                lead, parts, has_comma = "", [before.tail], False
            parts.append(token)
            depth += (token in "[{") - (token in "]}")
    if parts or tail:
        yield line()


def _keys(dotted: str) -> Keys:
    if '"' not in dotted and "'" not in dotted:
        return tuple(key.strip() for key in dotted.split("."))
    keys = []
    nested: Any = tomllib.loads(f"{dotted} = 0")
    while nested:
        ((key, nested),) = nested.items()
        keys.append(key)
    return tuple(keys)
