"""Write the node reference at the end of docs/patches.md from the nodes' own declarations."""

import math
from itertools import groupby
from pathlib import Path

from burnish.patch import node_types

PAGE = Path(__file__).parents[1] / "docs" / "patches.md"
HEADING = "## Node reference\n"
ORDER = ["Shapes", "Files", "Materials", "Transforms", "Spreads", "Arithmetic", "Colours", "Lights", "Scene"]
INTRODUCTION = """
Each pin is shown with its default. `python tools/node_reference.py` writes this section from the nodes' declarations.
A material node has a pin for each parameter of its model, and for the shared settings and maps in
[Materials](materials.md).
"""


def spelled(value):
    if isinstance(value, tuple):
        return spelled(value[0]) if len(set(value)) == 1 else f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{value}"' if isinstance(value, str) else f"{value:.4g}"


def pin_entry(pin):
    default = "" if pin.default is None else f" = {spelled(pin.default)}"
    facts = [" / ".join(pin.choices) if pin.kind == "choice" else pin.kind]
    if pin.low > -math.inf:
        facts.append(f"{pin.low:g} to {pin.high:,.0f}" if pin.high < 1e20 else f"from {pin.low:g}")
    return f"`{pin.name}{default}` ({', '.join(facts + ['required'] * pin.required)}) {pin.help}"


def row(node):
    pins = list(node.pins.values())
    if node.category == "Materials" and node.name not in ("Preset", "CustomMaterial"):
        own = pins[: list(node.pins).index("opacity")]
        entries = ", ".join(f"`{pin.name}`" for pin in own)
    else:
        entries = "<br>".join(map(pin_entry, pins[:1] if node.name == "Preset" else pins))
    return f"| **{node.name}** → {node.output}<br>{node.help} | {entries} |\n"


def reference():
    nodes = sorted(node_types().values(), key=lambda node: ORDER.index(node.category))
    return "".join(
        f"\n### {category}\n\n| Node | Pins |\n| --- | --- |\n{''.join(map(row, members))}"
        for category, members in groupby(nodes, lambda node: node.category)
    )


if __name__ == "__main__":
    manual = PAGE.read_text("utf-8").partition(HEADING)[0]
    PAGE.write_text(manual + HEADING + INTRODUCTION + reference(), "utf-8")
