"""Run a patch's nodes in order, and again only when something that they depend on has changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from burnish.errors import unknown
from burnish.patch.context import Context, Folder
from burnish.patch.errors import PatchError, at
from burnish.patch.pins import Pin, Wire, sources
from burnish.patch.registry import NodeType, pin_named, type_named
from burnish.patch.spreads import Spread, joined

MOST_VALUES_IN_ALL = 10_000_000

Table = dict[str, Any]  # a node as the file has it: its `type`, and what is written on each pin


@dataclass(eq=False)
class Result:
    """A node's output, with all that went into it."""

    node_type: NodeType
    table: Table
    upstream: list[object]
    context: Context
    spread: Spread

    def __post_init__(self) -> None:
        self.token = object()  # what nodes downstream remember, so that they keep no old spread alive

    def holds_for(self, table: Table, upstream: list[object]) -> bool:
        is_same = self.table is table or repr(self.table) == repr(table)  # == would take 1 for true
        is_same = is_same and self.node_type is type_named(table["type"]) and self.upstream == upstream
        return is_same and not self.context.files_changed


def settings(table: Table) -> Iterable[tuple[str, Any]]:
    return ((pin, written) for pin, written in table.items() if pin != "type")


def wiring(tables: dict[str, Table]) -> dict[str, dict[str, str]]:
    """For each node, the nodes wired to it and a pin that each arrives at. Sources come before their users."""
    wires: dict[str, dict[str, str]] = {name: {} for name in tables}
    for name, table in tables.items():
        for pin, written in settings(table):
            with at(name, pin):
                for source in sources(written):
                    if source not in tables:
                        raise unknown("node", source, tables)
                    wires[name][source] = pin
    try:
        return {name: wires[name] for name in TopologicalSorter(wires).static_order()}
    except CycleError as error:
        loop = error.args[1]
        raise PatchError(f"the wires form a cycle: {' → '.join(loop)}", loop[1], wires[loop[1]][loop[0]]) from None


def checked_items(pin: Pin, written: Any, tables: dict[str, Table]) -> list[Any]:
    items = pin.items(written)
    for source in sources(written):
        if source not in tables:
            raise unknown("node", source, tables)
        with at(source):
            kind = type_named(tables[source]["type"]).output
        pin.check_wire(source, kind)
    return items


class Evaluator:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.results: dict[str, Result] = {}  # of the latest evaluation, as far as it got
        self._kept: dict[str, Result] = {}  # these outlast an evaluation that fails

    def run(self, tables: dict[str, Table], wanted: Iterable[str]) -> None:
        """Run every node. One that lacks a required pin waits, unless a `wanted` node depends on it."""
        self.results = {}
        self._kept = {name: result for name, result in self._kept.items() if name in tables}
        wires = wiring(tables)
        needed = set(wanted)
        for name in reversed(wires):
            needed.update(wires[name] if name in needed else ())
        total = 0
        for name, upstream in wires.items():
            with at(name):
                result = self._result(name, tables, upstream, name in needed)
            if result is not None:
                self.results[name] = self._kept[name] = result
                if (total := total + len(result.spread)) > MOST_VALUES_IN_ALL:
                    raise PatchError(
                        f"the patch's spreads pass the limit of {MOST_VALUES_IN_ALL:,} values in all", name
                    )

    def _result(self, name: str, tables: dict[str, Table], upstream: Iterable[str], is_needed: bool) -> Result | None:
        table, kept = tables[name], self._kept.get(name)
        tokens = [self.results[source].token if source in self.results else None for source in upstream]
        if kept and kept.holds_for(table, tokens):
            return kept
        node_type = type_named(table["type"])
        context = Context(name, self.folder, kept.context.read_now if kept and kept.node_type is node_type else {})
        pins = node_type.pins_of(table, context)
        items = {}
        for pin, written in settings(table):
            with at(pin=pin):
                items[pin] = checked_items(pin_named(pin, pins), written, tables)
        missing = [pin for pin in pins.values() if pin.required and pin.name not in table]
        if missing and is_needed:
            raise PatchError(f"is not set; it needs {missing[0].allowed}", pin=missing[0].name)
        if missing or None in tokens:
            return None
        inputs = {pin: self._spread(pins[pin], listed, context) for pin, listed in items.items()}
        spread = node_type.run(inputs, context)
        context.read_before = {}
        return Result(node_type, table, tokens, context, spread)

    def _spread(self, pin: Pin, items: list[Any], context: Context) -> Spread:
        with at(pin=pin.name):
            if Wire in map(type, items):
                items = joined(self._received(pin, item) if type(item) is Wire else [item] for item in items)
            if pin.kind == "path":
                found = {name: name if name in pin.choices else context.locate(name) for name in dict.fromkeys(items)}
                return [found[name] for name in items]
            return items

    def _received(self, pin: Pin, wire: Wire) -> Spread:
        result = self.results[wire.source]
        return pin.received(result.spread, result.node_type.output)
