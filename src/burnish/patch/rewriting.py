"""Write a changed patch into the text that it came from, so that comments, order and spelling stay.

A comment belongs to the line that it is on or right above, and goes only when that does.
"""

from collections import defaultdict, deque
from dataclasses import replace
from itertools import takewhile
from typing import Any

import tomlkit

from burnish.patch.document import Document
from burnish.patch.lines import Keys, Line, introduction, items, statements

_PIN = 3  # the number of keys in `nodes.NAME.PIN`


def rewritten(text: str, before: Document, after: Document) -> str:
    """`text`, which holds `before`, changed as little as makes it hold `after`."""
    lines = statements(text if text.endswith("\n") else text + "\n")
    old, new = vars(before), vars(after)
    gone, written = set[int](), set[Keys]()
    for index, line in enumerate(lines):
        if not line.keys or line.keys == ("version",):
            continue
        keys = line.keys[:_PIN]
        was, now = _at(old, keys), _at(new, keys)
        is_changed = was is not now and repr(was) != repr(now)
        is_part_of_a_pin = len(line.keys) + line.is_header > _PIN  # `mesh.from = …`, or a header of its own
        if now is None or (is_changed and is_part_of_a_pin):
            gone.update(_extent(lines, index))
        elif is_part_of_a_pin or not line.is_header:
            written.add(keys)
            line.value = _respelled(line.value, was, now) if is_changed else line.value
    added = _additions(lines, new, written)
    return "".join(("" if index in gone else str(line)) + added[index] for index, line in enumerate(lines))


def _at(tables: Any, keys: Keys) -> Any:
    for key in keys:
        tables = tables.get(key) if isinstance(tables, dict) else None
    return tables


def _extent(lines: list[Line], index: int) -> range:
    """The lines that go with a statement. A header takes its table, and the blank line that set it apart."""
    start, end = introduction(lines, index), index + 1
    if lines[index].is_header:
        end = _end_of_table(lines, index)
        if end < len(lines) and lines[end].is_blank:
            end += 1
        elif end == len(lines) and start and lines[start - 1].is_blank:
            start -= 1
    return range(start, end)


def _end_of_table(lines: list[Line], index: int) -> int:
    """Past the last pin and the comments that hang under it, unless those lead to the next table or close the file."""
    rest = list(takewhile(lambda later: not lines[later].is_header, range(index + 1, len(lines))))
    end = max((later for later in rest if lines[later].value), default=index) + 1
    hanging = end + len(list(takewhile(lambda later: lines[later].is_comment, range(end, len(lines)))))
    is_set_apart = index + len(rest) + 1 < len(lines) and lines[hanging].is_blank
    return hanging if is_set_apart and introduction(lines, hanging) == end else end


def _additions(lines: list[Line], new: dict[str, Any], written: set[Keys]) -> defaultdict[int, str]:
    """The text to put after each line, for what no line says yet."""
    last: dict[Keys, int] = {}  # for each table, the last line after which a key of it may stand
    for index, line in enumerate(lines):
        for length in range(len(line.table), len(line.keys) + line.is_header):
            last[line.keys[:length]] = index
    added, sections = defaultdict[int, str](str), {"nodes": "", "layout": ""}
    tables = {("nodes", name): table for name, table in new["nodes"].items() if ("nodes",) not in written}
    for keys, table in (tables | {("layout",): new["layout"]}).items():
        missing = {key: value for key, value in table.items() if written.isdisjoint([keys, (*keys, key)])}
        if missing and keys in last:
            anchor = lines[last[keys]]
            indent = anchor.lead.removesuffix(anchor.lead.lstrip())
            added[last[keys]] += _pairs(missing, keys[len(anchor.table) :], indent)
        elif missing:
            sections[keys[0]] += f"\n[{_dotted(keys)}]\n{_pairs(missing)}"
    headers = [index for index, line in enumerate(lines) if line.is_header]
    for name, section in sections.items():
        above = [index for index in headers if name == "layout" or lines[index].keys[0] == name] or headers
        added[(_end_of_table(lines, above[-1]) if above else len(lines)) - 1] += section
    return added


def _pairs(values: dict[str, Any], prefix: Keys = (), indent: str = "") -> str:
    return "".join(f"{indent}{_dotted((*prefix, key))} = {_spelled(value)}\n" for key, value in values.items())


def _respelled(text: str, old: Any, new: Any) -> str:
    """The text of a value that has changed, with the spelling and the comments of the parts that have not."""
    if repr(old) == repr(new):
        return text
    if isinstance(old, list) and isinstance(new, list) and "\n" in text:
        return _respelled_array(text, old, new)
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = [item for item in items(text) if item.value]
        if len(pairs) == len(old) and not any("." in pair.lead for pair in pairs):
            kept = {key: pair for key, pair in zip(old, pairs, strict=True) if key in new}
            parts = [pair.lead.lstrip() + _respelled(pair.value, old[key], new[key]) for key, pair in kept.items()]
            parts += _pairs({key: value for key, value in new.items() if key not in old}).splitlines()
            return f"{{ {', '.join(parts)} }}"
    return _spelled(new)


def _respelled_array(text: str, old: list[Any], new: list[Any]) -> str:
    lines = items(text)
    places = [index for index, line in enumerate(lines) if line.value]
    starts = [introduction(lines, place) for place in places]
    own = {index for start, place in zip(starts, places, strict=True) for index in range(start, place + 1)}
    others = deque(index for index in range(len(lines)) if index not in own)  # these stay, in their order
    indent = next((lines[place].lead for place in places if place and lines[place - 1].tail.endswith("\n")), "  ")
    result, reached = list[Line](), starts[0] if starts else 1
    for origin, value in zip(_origins(old, new), new, strict=True):
        reached = reached if origin is None else starts[origin]
        while others and others[0] < reached:
            result.append(lines[others.popleft()])
        if origin is None:
            result.append(Line(indent, _spelled(value), "\n"))
        else:
            *above, item = lines[reached : places[origin] + 1]
            result += [*above, replace(item, value=_respelled(item.value, old[origin], value))]
    spelled = "["
    for line in result + [lines[index] for index in others]:
        spelled += "\n" * (line.is_comment and line is not lines[0] and not spelled.endswith("\n"))
        spelled += line.lead + line.value + "," * bool(line.value) + line.tail
    return spelled + "]"


def _origins(old: list[Any], new: list[Any]) -> list[int | None]:
    """For each new item, the index of the old one that it is: an equal one, or a figure edited in its place."""
    if len(old) == len(new) and not any(isinstance(item, dict) for item in old + new):
        return list(range(len(old)))
    equals = defaultdict[str, deque[int]](deque)
    for index, item in enumerate(old):
        equals[repr(item)].append(index)
    found = [same.popleft() if (same := equals[repr(item)]) else None for item in new]
    edited = {index for index, item in enumerate(old) if not isinstance(item, dict)}.difference(found)
    return [index if origin is None and index in edited else origin for index, origin in enumerate(found)]


def _dotted(keys: Keys) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys)


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_dotted((key,))} = {_spelled(item)}' for key, item in value.items())} }}"
    return tomlkit.item(value).as_string()
