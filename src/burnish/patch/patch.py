"""A patch that can be read, changed, evaluated and saved."""

import copy
import dataclasses
import itertools
import os
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, read_text, write_bytes
from burnish.parameters import Parameter
from burnish.patch.context import Context, Folder
from burnish.patch.document import VERSION, Document, NodeName, check_place, parse, plain, saved_like
from burnish.patch.errors import PatchError, at
from burnish.patch.evaluation import Evaluator, Table, checked_items, settings, wiring
from burnish.patch.pins import VIEW, Pin, sources
from burnish.patch.registry import NODE_TYPES, pin_named, type_named
from burnish.scene import Scene
from burnish.scene.animation.player import TIME

_SEED = Parameter("seed", "integer", 0, low=0)


class Patch:
    """A graph of nodes that evaluates to a Scene. A pin's address is `node.pin`.

    An edit that is refused leaves the patch as it was. Paths are relative to `folder`, and stay inside it or `root`
    unless `allow_outside` is set. `strict` makes errors of a loaded model's warnings.
    """

    def __init__(
        self,
        text: str = "",
        *,
        folder: PathLike = ".",
        allow_outside: bool = False,
        strict: bool = False,
        root: PathLike | None = None,
    ) -> None:
        if root is not None and not (isinstance(root, str | os.PathLike) and Path(root).is_dir()):
            raise BurnishError(f"root must be a folder, and {str(root)!r:.200} is not one")
        self._folder = Folder(
            Path(folder).resolve(), allow_outside, strict, None if root is None else Path(root).resolve()
        )
        self._evaluator = Evaluator(self._folder)
        self._file: str | None = None
        self.text = text

    @classmethod
    def load(
        cls, path: PathLike, *, allow_outside: bool = False, strict: bool = False, root: PathLike | None = None
    ) -> "Patch":
        patch = cls(folder=Path(path).parent, allow_outside=allow_outside, strict=strict, root=root)
        patch._file = str(path)
        patch.text = read_text(path)
        return patch

    def save(self, path: PathLike, *, like: PathLike | None = None) -> None:
        """Write the text, atomically. In another folder, paths are rewritten so that they name the same files.

        Line endings and a BOM stay as the file, or the file `like`, has them.
        """
        old, new = self._folder.path, Path(path).parent.resolve()
        tables = {name: _moved(table, old, new) if new != old else table for name, table in self._tables.items()}
        text = self._written(Document(tables, self._document.layout))
        data = saved_like(text, like or (path if Path(path).exists() else self._file))
        write_bytes(path, data, saving_back=Path(path).suffix.lower() == ".toml" or str(path) == self._file)

    @property
    def text(self) -> str:
        """The TOML, with its comments and order. Setting it keeps the results of the nodes that it leaves alone."""
        return self._written(self._document)

    @text.setter
    def text(self, text: str) -> None:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n") or f"version = {VERSION}\n"
        with at(file=self._file):
            self._original = parse(text)
        self._text, self._document = text, Document(dict(self._original.nodes), dict(self._original.layout))

    @property
    def is_animated(self) -> bool:
        """Whether it has a Time node."""
        return any(table["type"] == "Time" for table in self._tables.values())

    @property
    def is_random(self) -> bool:
        """Whether a seed pin says `view`."""
        return any(
            isinstance(item, str) and item.strip().lower() == VIEW
            for table in self._tables.values()
            for pin in (NODE_TYPES[table["type"]].pins.values() if table["type"] in NODE_TYPES else ())
            if pin.takes_view_seed and (written := table.get(pin.name))
            for item in (written if isinstance(written, list) else [written])
        )

    def evaluate(self, *, time: float | None = None, seed: int = 0) -> Scene:
        """The scene of the RenderScene node. What did not have to be made again is shared with the scene before.

        Time nodes give `time`, and each seed pin that says `view` gets a seed of its own that follows from `seed`.
        """
        self._evaluator.moment = {"time": None if time is None else TIME.check(time), "seed": _SEED.check(seed)}
        with at(file=self._file):
            outputs = [name for name, table in self._tables.items() if table["type"] == "RenderScene"]
            self._evaluator.run(self._tables, outputs)
            if len(outputs) != 1:
                found = f"has {len(outputs)}: {', '.join(outputs)}" if outputs else "has none"
                raise PatchError(
                    f"a patch needs one RenderScene node, but this {found}", outputs[-1] if outputs else None
                )
        results = self._evaluator.results
        warnings = list(dict.fromkeys(warning for result in results.values() for warning in result.context.warnings))
        (scene,) = results[outputs[0]].spread
        scene = dataclasses.replace(scene, cameras=list(scene.cameras), warnings=warnings)
        for group in scene.groups:
            group._join(scene)
        return scene

    def spread(self, node: str) -> list[Any]:
        """The values that a node gives."""
        with at(file=self._file):
            self._table(node)
            self._evaluator.run(self._tables, [node])
        return list(self._evaluator.results[node].spread)

    @property
    def lengths(self) -> dict[str, int]:
        """The length of each node's spread, for the nodes that the latest evaluation reached."""
        return {name: len(result.spread) for name, result in self._evaluator.results.items()}

    def material_source(self, material: Any) -> tuple[str, int] | None:
        """The node that made an object's material, and the index in its spread. None if no material node did."""
        for name, result in self._evaluator.results.items():
            if result.node_type.output == "material":
                for index, made in enumerate(result.spread):
                    if made.values is material.values:  # an object's own copy shares these
                        return name, index
        return None

    @property
    def nodes(self) -> dict[str, Table]:
        """A copy of each node's table, as the file would have it."""
        return copy.deepcopy(self._tables)

    @property
    def layout(self) -> dict[str, list[float]]:
        """Where an editor shows the nodes that have been given a place."""
        return {name: list(place) for name, place in self._document.layout.items() if name in self._tables}

    def pins(self, node: str) -> dict[str, Pin]:
        """The pins of one node: its type's, and those of the model file that it names."""
        return self._pins(node, self._table(node))

    def add(self, node_type: str, name: str | None = None, /, **pins: Any) -> NodeName:
        """Add a node and return its name, which is a wire when given as the value of a pin."""
        if name is None:
            numbered = (f"{node_type.lower()}{number if number > 1 else ''}" for number in itertools.count(1))
            name = next(free for free in numbered if free not in self._tables)
        if not isinstance(name, str) or not name or name in self._tables:
            raise PatchError(f"a new node needs a name that no other has, not {name!r}")
        self._put(str(name), {"type": node_type}, pins)
        return NodeName(name)

    def remove(self, node: str) -> None:
        """Remove a node, and the wires from it."""
        self._table(node)
        for name, table in list(self._tables.items()):
            for pin, written in settings(table):
                if node in sources(written):
                    self.disconnect(f"{name}.{pin}", node)
        del self._tables[node]
        self._document.layout.pop(node, None)

    def get(self, address: str) -> Any:
        """What is written on a pin, or else its default."""
        node, pin = self._address(address)
        with at(node, pin):
            table = self._tables[node]
            return copy.deepcopy(table[pin]) if pin in table else pin_named(pin, self.pins(node)).default

    def set(self, address: str, value: Any) -> None:
        """Write a value, a wire or a list of them on a pin. Text is read as `--set` reads it; None is the default."""
        node, pin = self._address(address)
        self._put(node, self._tables[node], {pin: value})

    def connect(self, source: str, address: str, *, join: bool = False) -> None:
        """Wire a node to a pin, in the place of what is there or, with `join`, after the wires that are."""
        node, pin = self._address(address)
        names = [*(sources(self._tables[node].get(pin)) if join else ()), source]
        self.set(address, [NodeName(name) for name in names] if names[1:] else NodeName(source))

    def disconnect(self, address: str, source: str | None = None) -> None:
        """Take the wires from `source`, or all wires, off a pin. With nothing left on it, it has its default."""
        node, pin = self._address(address)
        written = self.get(address)
        if cut := [{"from": name} for name in sources(written) if source in (None, name)]:
            left = [item for item in (written if isinstance(written, list) else [written]) if item not in cut]
            self._tables[node] = _changed(self._tables[node], {pin: left or None})

    def move(self, node: str, x: float, y: float) -> None:
        """Give a node its place in an editor. Evaluation ignores it."""
        self._table(node)
        with at(node):
            check_place(place := plain([x, y]))
        self._document.layout[str(node)] = place

    @property
    def _tables(self) -> dict[str, Table]:
        return self._document.nodes

    def _table(self, node: str) -> Table:
        if node not in self._tables:
            raise PatchError(str(unknown("node", node, self._tables)), node)
        return self._tables[node]

    def _address(self, address: str) -> tuple[str, str]:
        node, dot, pin = address.strip().rpartition(".")
        if not dot:
            raise PatchError(f"name a pin as NODE.PIN, such as looks.roughness, not {address!r}")
        with at(pin=pin):
            self._table(node)
        return node, pin

    def _pins(self, node: str, table: Table) -> dict[str, Pin]:
        with at(node):
            return type_named(table["type"]).pins_of(table, Context(node, self._folder))

    def _put(self, node: str, table: Table, values: dict[str, Any]) -> None:
        """Store `table` with `values` written on it, if they are right."""
        changes = {pin: plain(value) for pin, value in values.items()}
        if "type" in changes:
            raise PatchError("a node keeps its type; add another node", node, "type")
        pins = self._pins(node, _changed(table, changes))
        for name, value in changes.items():
            with at(node, name):
                if value is not None or name not in table:  # a misspelt pin may be taken off
                    pin = pin_named(name, pins)
                if value is not None:
                    changes[name] = pin.typed(value) if isinstance(value, str) else value
                    checked_items(pin, changes[name], self._tables)
        table = _changed(table, changes)
        if node in self._tables and any(map(sources, changes.values())):
            wiring(self._tables | {node: table})
        self._tables[node] = table

    def _written(self, document: Document) -> str:
        if repr(document) == repr(self._original):
            return self._text
        from burnish.patch.rewriting import rewritten  # tomlkit is slow to import, and loading does without it

        return rewritten(self._text, self._original, document)

    def __repr__(self) -> str:
        return f"Patch({len(self._tables)} nodes)"


def _moved(table: Table, old: Path, new: Path) -> Table:
    """A node whose paths start from another folder. A file that was copied there already keeps its name."""

    def renamed(name: Any, pin: Pin) -> Any:
        if isinstance(name, list):
            return [renamed(item, pin) for item in name]
        if not isinstance(name, str) or name.strip().lower() in pin.choices:
            return name
        path = Path(name.replace("\\", "/"))
        is_right = not path.is_relative_to(new) if path.is_absolute() else os.path.lexists(new / path)
        return name if is_right else Path(os.path.relpath(old / path, new)).as_posix()

    pins = NODE_TYPES[table["type"]].pins.values() if table["type"] in NODE_TYPES else ()
    return table | {pin.name: renamed(table[pin.name], pin) for pin in pins if pin.kind == "path" and pin.name in table}


def _changed(table: Table, changes: dict[str, Any]) -> Table:
    return {pin: written for pin, written in (table | changes).items() if written is not None}
