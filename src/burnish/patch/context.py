"""What a node may know beyond its pins: its name, the files beside the patch, the time and the view's seed."""

import dataclasses
import hashlib
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.source import Source
from burnish.scene import Group, Scene


@dataclass(frozen=True)
class Folder:
    """Where a patch's files are, and how they are read."""

    path: Path
    allow_outside: bool = False
    strict: bool = False
    root: Path | None = None  # another folder under which files may be read

    def holds(self, path: Path) -> bool:
        return self.allow_outside or any(each and path.is_relative_to(each) for each in (self.path, self.root))


@dataclass
class Context:
    """One run of one node. It notes what the node depends on, and keeps what it read or made for the next run."""

    node: str
    folder: Folder
    kept_before: dict[Any, Any] = field(default_factory=dict)
    kept_now: dict[Any, Any] = field(default_factory=dict)
    stamps: dict[Path, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    moment: dict[str, Any] = field(default_factory=dict)  # the `time` and the `seed` of this evaluation
    used: dict[str, Any] = field(default_factory=dict)  # those of them that the node asked for
    groups: list[Group] = field(default_factory=list)  # members do not keep their group alive

    def asked(self, name: str) -> Any:
        """The evaluation's `time` or `seed`. The node runs again when that changes."""
        return self.used.setdefault(name, self.moment.get(name))

    def view_seed(self, pin: str, index: int) -> int:
        """A seed that differs between views, and between nodes, so that what they draw is unrelated."""
        text = repr((self.asked("seed"), self.node, pin, index))
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=4).digest())

    def group(self, model: Scene, transform: np.ndarray, name: str, label: int = 0) -> Group:
        """A model's objects as one instance. Its lamps and cameras travel on wires of their own."""
        self.groups.append(self.kept(model, _bare_group, model).placed_copy(transform, name, label))
        return self.groups[-1]

    def locate(self, name: str) -> Path:
        """The file or folder that a pin names. A name from another system is looked for as a model's would be."""
        folder = self.folder
        if "\0" in name or not name.strip():
            raise BurnishError(f"{name!r} is not a file name")
        path = Path(os.path.realpath(folder.path / name.replace("\\", "/")))
        if not folder.holds(path):
            cure = "give a folder that holds both as --root (root=), or use --allow-outside (allow_outside=True)"
            raise BurnishError(f"{name!r} is outside the patch's folder; {cure}")
        self.stamps[path] = _stamp(path)
        if self.stamps[path] is None:
            source = Source(
                f"node {self.node!r}",
                folder.path,
                strict=folder.strict,
                allow_outside=folder.allow_outside,
                root=folder.root,
            )
            path = source.find(name)
            self.stamps[path] = _stamp(path)
            self.warnings += source.warnings
        return path

    def read(self, reader: Callable[..., Any], path: Path | str, **options: Any) -> Any:
        """`reader(path, **options)`. An unchanged file gives the same object, which the renderer has cached."""
        return self.kept((path, self.stamps.get(Path(path)), *options.items()), reader, path, **options)

    def kept(self, key: Hashable, make: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """`make(*arguments, **options)`, or what this node made for the same key in this run or its last."""
        if key not in self.kept_now:
            self.kept_now[key] = self.kept_before[key] if key in self.kept_before else make(*arguments, **options)
        return self.kept_now[key]

    @property
    def files_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self.stamps.items())


def _bare_group(model: Scene) -> Group:
    return Group(dataclasses.replace(model, lights=[], cameras=[]))


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
