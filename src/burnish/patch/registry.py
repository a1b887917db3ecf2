"""The types of node that a patch may name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from burnish.errors import BurnishError, unknown
from burnish.patch.context import Context
from burnish.patch.errors import at
from burnish.patch.pins import Pin
from burnish.patch.spreads import Inputs, Spread

Run = Callable[[Inputs, Context], Spread]
USER_CATEGORY = "Yours"


@dataclass(frozen=True, eq=False)
class NodeType:
    """`output` is the kind of value that it gives. `run` turns the spreads on its pins into a spread of those."""

    name: str
    category: str
    help: str
    pins: dict[str, Pin]
    output: str
    run: Run
    further_pins: Callable[[dict[str, Any], Context], list[Pin]] | None = None  # those that a node's settings add

    def pins_of(self, table: dict[str, Any], context: Context) -> dict[str, Pin]:
        further = self.further_pins(table, context) if self.further_pins else []
        return self.pins | {pin.name: pin for pin in further if pin.name not in self.pins}


NODE_TYPES: dict[str, NodeType] = {}


def register(name: str, category: str, help: str, pins: Iterable[Pin], output: str, run: Run, **more: Any) -> None:
    """A user's node may be defined again, as happens in a notebook; a built-in one may not."""
    if name in NODE_TYPES and NODE_TYPES[name].category != USER_CATEGORY:
        raise BurnishError(f"{name} is a built-in node; give yours another name")
    summary = " ".join(help.strip().split("\n\n")[0].split())
    NODE_TYPES[name] = NodeType(name, category, summary, {pin.name: pin for pin in pins}, output, run, **more)


def type_spelled(typed: str) -> str:
    """The name of the one type that differs from `typed` only in letter case or outer spaces, or else `typed`."""
    alike = [] if typed in NODE_TYPES else [name for name in NODE_TYPES if name.lower() == typed.strip().lower()]
    return alike[0] if len(alike) == 1 else typed


def type_named(name: str) -> NodeType:
    with at(pin="type"):
        if name not in NODE_TYPES:
            raise unknown("node type", name, NODE_TYPES)
    return NODE_TYPES[name]


def pin_named(name: str, pins: dict[str, Pin]) -> Pin:
    if name not in pins:
        raise unknown("pin", name, pins)
    return pins[name]
