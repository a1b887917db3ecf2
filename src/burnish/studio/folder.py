"""The one folder that the studio reads and writes."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from burnish.errors import BurnishError
from burnish.files import PathLike

KINDS = {
    "patch": (".toml",),
    "model": (".glb", ".gltf", ".obj", ".ply", ".stl"),
    "environment": (".hdr", ".exr"),
    "shading": (".wgsl", ".binary"),
    "image": (".png", ".jpg", ".jpeg", ".webp"),
}
UPLOADS = "uploads"

_MOST_LISTED = 5000
_MOST_VISITED = 100_000
_SKIPPED = {"node_modules", "site-packages", "__pycache__"}


def kind_of(path: PathLike) -> str | None:
    suffix = Path(path).suffix.lower()
    return next((kind for kind, suffixes in KINDS.items() if suffix in suffixes), None)


def openable() -> str:
    return f"the studio opens {', '.join(suffix for suffixes in KINDS.values() for suffix in suffixes)} files"


class Folder:
    def __init__(self, root: PathLike) -> None:
        self.root = Path(root).resolve()
        if not self.root.is_dir():
            raise BurnishError(f"{root} is not a folder")

    def path(self, name: PathLike) -> Path:
        """The file that a name stands for, with links followed, or an error if it lies outside."""
        if "\0" in str(name):
            raise BurnishError(f"{name!r} is not a file name")
        path = Path(os.path.realpath(self.root / name))
        if not path.is_relative_to(self.root):
            raise BurnishError(f"{name} is outside the studio's folder. To reach it, start the studio with --folder.")
        return path

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def reach_of(self, folder: Path) -> Path:
        """The folder under which a model or a patch in `folder` may read. What was dropped keeps to its own drop."""
        parts = folder.relative_to(self.root).parts
        return self.root.joinpath(*parts[:2]) if parts[:1] == (UPLOADS,) and parts[1:] else self.root

    def listing(self) -> list[dict[str, str]]:
        """The files that the studio can use, nearest first."""
        usable = (path for path in islice(self._files(), _MOST_VISITED) if kind_of(path))
        inside = (path for path in usable if Path(os.path.realpath(path)).is_relative_to(self.root))
        return [{"name": self.name(path), "kind": kind_of(path) or ""} for path in islice(inside, _MOST_LISTED)]

    def _files(self) -> Iterator[Path]:
        for parent, folders, files in os.walk(self.root):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SKIPPED)
            yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
