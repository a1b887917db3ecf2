"""What a node may know beyond its pins: its name, and the files beside the patch."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.formats.source import Source


@dataclass(frozen=True)
class Folder:
    """Where a patch's files are, and how they are read."""

    path: Path
    allow_outside: bool = False
    strict: bool = False


@dataclass
class Context:
    """One run of one node. It notes the files that were named, and keeps what was read from them for the next run."""

    node: str
    folder: Folder
    read_before: dict[Any, Any] = field(default_factory=dict)
    read_now: dict[Any, Any] = field(default_factory=dict)
    stamps: dict[Path, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def locate(self, name: str) -> Path:
        """The file or folder that a pin names. A name from another system is looked for as a model's would be."""
        folder = self.folder
        if "\0" in name or not name.strip():
            raise BurnishError(f"{name!r} is not a file name")
        path = Path(os.path.realpath(folder.path / name.replace("\\", "/")))
        if not (folder.allow_outside or path.is_relative_to(folder.path)):
            raise BurnishError(
                f"{name!r} is outside the patch's folder; allow that with --allow-outside (allow_outside=True)"
            )
        self.stamps[path] = _stamp(path)
        if self.stamps[path] is None:
            source = Source(
                f"node {self.node!r}", folder.path, strict=folder.strict, allow_outside=folder.allow_outside
            )
            path = source.find(name)
            self.stamps[path] = _stamp(path)
            self.warnings += source.warnings
        return path

    def read(self, reader: Callable[..., Any], path: Path | str, **options: Any) -> Any:
        """`reader(path, **options)`. An unchanged file gives the same object, which the renderer has cached."""
        key = (path, self.stamps.get(Path(path)), *options.items())
        if key not in self.read_now:
            self.read_now[key] = self.read_before[key] if key in self.read_before else reader(path, **options)
        return self.read_now[key]

    @property
    def files_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self.stamps.items())


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
