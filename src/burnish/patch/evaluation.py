"""Run a patch's nodes in order, and again only when something that they depend on has changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from operator import is_
from typing import Any

from burnish.errors import unknown
from burnish.patch.context import Context, Folder
from burnish.patch.errors import PatchError, at
from burnish.patch.pins import VIEW, Pin, Wire, sources
from burnish.patch.registry import NODE_TYPES, NodeType, pin_named, type_named
from burnish.patch.spreads import Spread, joined
from burnish.scene.objects import IDENTITY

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

    def holds_for(self, table: Table, upstream: list[object], moment: dict[str, Any]) -> bool:
        is_same = self.table is table or repr(self.table) == repr(table)  # == would take 1 for true
        is_same = is_same and self.node_type is NODE_TYPES.get(table["type"]) and self.upstream == upstream
        return is_same and self.context.used.items() <= moment.items() and not self.context.files_changed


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


class _Plan:
    """What follows from the patch's text alone. It lasts while only the time, the seed or files change."""

    def __init__(self, tables: dict[str, Table]) -> None:
        self._tables, self._types = dict(tables), dict(NODE_TYPES)
        self.wires = wiring(tables)
        self.items: dict[str, dict[str, list[Any]]] = {}  # by node and pin, once they are checked

    def holds_for(self, tables: dict[str, Table]) -> bool:
        is_same = list(tables) == list(self._tables) and all(map(is_, tables.values(), self._tables.values()))
        return is_same and self._types == NODE_TYPES


class Evaluator:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.moment: dict[str, Any] = {"time": None, "seed": 0}
        self.results: dict[str, Result] = {}  # of the latest evaluation, as far as it got
        self._kept: dict[str, Result] = {}  # these outlast an evaluation that fails
        self._plan = _Plan({})

    def run(self, tables: dict[str, Table], wanted: Iterable[str]) -> None:
        """Run every node. One that lacks a required pin waits, unless a `wanted` node depends on it."""
        self.results = {}
        if not self._plan.holds_for(tables):
            self._kept = {name: result for name, result in self._kept.items() if name in tables}
            self._plan = _Plan(tables)
        wires = self._plan.wires
        needed = set(wanted)
        for name in reversed(wires):
            needed.update(wires[name] if name in needed else ())
        total = 0
        for name, upstream in wires.items():
            result = self._kept.get(name)
            tokens = [self.results[source].token if source in self.results else None for source in upstream]
            if not (result and result.holds_for(tables[name], tokens, self.moment)):
                with at(name):
                    result = self._result(name, tables, tokens, name in needed)
            if result is not None:
                self.results[name] = self._kept[name] = result
                if (total := total + len(result.spread)) > MOST_VALUES_IN_ALL:
                    raise PatchError(
                        f"the patch's spreads pass the limit of {MOST_VALUES_IN_ALL:,} values in all", name
                    )

    def _result(self, name: str, tables: dict[str, Table], tokens: list[object], is_needed: bool) -> Result | None:
        table, kept = tables[name], self._kept.get(name)
        node_type = type_named(table["type"])
        before = kept.context.kept_now if kept and kept.node_type is node_type else {}
        context = Context(name, self.folder, before, moment=self.moment)
        pins = node_type.pins_of(table, context)
        if name not in self._plan.items or node_type.further_pins:
            items = {}
            for pin, written in settings(table):
                with at(pin=pin):
                    items[pin] = checked_items(pin_named(pin, pins), written, tables)
            self._plan.items[name] = items
        missing = [pin for pin in pins.values() if pin.required and pin.name not in table]
        if missing and is_needed:
            raise PatchError(f"is not set; it needs {missing[0].allowed}", pin=missing[0].name)
        if missing or None in tokens:
            return None
        inputs = {pin: self._spread(pins[pin], listed, context) for pin, listed in self._plan.items[name].items()}
        spread = node_type.run(inputs, context)
        context.kept_before = {}
        return Result(node_type, table, tokens, context, spread)

    def _spread(self, pin: Pin, items: list[Any], context: Context) -> Spread:
        with at(pin=pin.name):
            if Wire in map(type, items):
                items = joined(self._received(pin, item, context) if type(item) is Wire else [item] for item in items)
            if pin.kind == "path":
                found = {name: name if name in pin.choices else context.locate(name) for name in dict.fromkeys(items)}
                return [found[name] for name in items]
            if pin.takes_view_seed:
                return [context.view_seed(pin.name, n) if item == VIEW else item for n, item in enumerate(items)]
            return list(items)

    def _received(self, pin: Pin, wire: Wire, context: Context) -> Spread:
        result = self.results[wire.source]
        if (pin.kind, result.node_type.output) == ("object", "model"):
            return joined(context.group(model, IDENTITY, wire.source).objects for model in result.spread)
        return pin.received(result.spread, result.node_type.output)
