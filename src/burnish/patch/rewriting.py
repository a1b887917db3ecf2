"""Write a changed patch into the text that it came from, so that comments, order and spelling stay."""

from itertools import pairwise
from typing import Any

import tomlkit
from tomlkit.items import Array, Comment, InlineTable, Table, Whitespace

from burnish.patch.document import Document


def rewritten(text: str, before: Document, after: Document) -> str:
    """`text`, which holds `before`, changed as little as makes it hold `after`."""
    root = tomlkit.parse(text if text.endswith("\n") else text + "\n")
    introductions = _lift_introductions(root)
    is_headed = not any(
        key.key == "nodes" and (key.is_dotted() or isinstance(item, InlineTable)) for key, item in root.body if key
    )
    for key in ("nodes", "layout"):
        old, new = getattr(before, key), getattr(after, key)
        if new and key not in root:
            root[key] = tomlkit.table(is_super_table=key == "nodes")
        _update(root, key, old, new, headers=is_headed)
    for table, lines in introductions:
        table.trivia.indent = lines + table.trivia.indent
    return tomlkit.dumps(root)


def _headed_tables(container: Any) -> list[Table]:
    """Every table that has a [header], in the order of the text."""
    tables = [item for _, item in container.body if isinstance(item, Table)]
    return [
        found for table in tables for found in ([] if table.is_super_table() else [table]) + _headed_tables(table.value)
    ]


def _lift_introductions(root: Any) -> list[tuple[Table, str]]:
    """Take out the blank lines and comments above each header, and return them with the table that they introduce.

    tomlkit counts them as the end of the table before. They would go when it goes, and its new pins would follow them.
    """
    tables = _headed_tables(root)
    introductions = []
    for previous, table in pairwise(tables):
        body, lines = previous.value.body, ""
        while body and isinstance(body[-1][1], Comment | Whitespace):
            lines = body.pop()[1].as_string() + lines
        introductions.append((table, lines))
    return introductions


def _update(parent: Any, name: str | int, old: dict[str, Any], new: dict[str, Any], headers: bool = False) -> None:
    """Change the table `parent[name]`. One that is scattered through the text must be looked up after each change."""
    for key in old.keys() - new.keys():
        del parent[name][key]
    for key, value in new.items():
        if key not in old:
            parent[name][key] = _section(value) if headers and isinstance(value, dict) else _inline(value)
        elif repr(value) != repr(old[key]):
            _change(parent[name], key, old[key], value)


def _change(parent: Any, name: str | int, old: Any, new: Any) -> None:
    if isinstance(old, dict) and isinstance(new, dict):
        _update(parent, name, old, new)
    elif isinstance(parent[name], Array) and isinstance(new, list) and "\n" in parent[name].as_string():
        _update_array(parent[name], old, new)  # an array of several lines may hold comments
    else:
        parent[name] = _inline(new)


def _update_array(target: Array, old: list[Any], new: list[Any]) -> None:
    for index, (was, now) in enumerate(zip(old, new, strict=False)):
        if repr(was) != repr(now):
            _change(target, index, was, now)
    for index in reversed(range(len(new), len(old))):
        del target[index]
    for value in new[len(old) :]:
        target.append(_inline(value))


def _section(values: dict[str, Any]) -> Table:
    table = tomlkit.table()
    table.update({key: _inline(value) for key, value in values.items()})
    return table


def _inline(value: Any) -> Any:
    return tomlkit.value(_spelled(value))


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{tomlkit.key(key).as_string()} = {_spelled(item)}' for key, item in value.items())} }}"
    return tomlkit.item(value).as_string()
