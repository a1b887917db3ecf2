"""The environment of each model or view: its own, one for all, or a seeded choice from a folder."""

import copy
import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from burnish.dataset.normalization import Edits
from burnish.dataset.notes import noting
from burnish.dataset.ranges import Range, drawn, varies
from burnish.errors import BurnishError
from burnish.files import PathLike
from burnish.images import SUFFIXES
from burnish.scene import Environment, Scene
from burnish.scene.skies import SKIES

_BYTES_KEPT = 1 << 29  # of environments in each worker: about eighty 1k panoramas
_BYTES_DIGESTED = 1 << 16

_kept: dict[str, tuple[Environment, list[str]]] = {}  # the least recently used first
_keeping = threading.Lock()


@dataclass(frozen=True)
class Draw:
    """One choice of light. Without a `source`, the scene keeps its own environment."""

    source: str | None
    intensity: float
    rotation: float

    def apply(self, scene: Scene, edits: Edits, notes: list[str]) -> dict[str, Any] | None:
        """Light the scene, and return the record of how."""
        base = scene.environment
        if self.source is not None:
            base, warnings = (None, []) if self.source == "none" else _loaded(self.source)
            notes += [warning for warning in warnings if warning not in notes]
        edits.set(scene, "environment", lit := copy.copy(base))
        if lit is None:
            return None
        lit.intensity, lit.rotation = lit.intensity * self.intensity, lit.rotation + self.rotation
        return {"source": self.source or "default", "intensity": lit.intensity, "rotation": lit.rotation}


@dataclass(frozen=True)
class Lighting:
    """`choices` are names and absolute paths, or none to leave each model the light that it loads with."""

    choices: tuple[str, ...]
    is_library: bool  # a folder to draw from
    intensity: Range
    rotation: Range
    is_per_view: bool

    @classmethod
    def of(cls, source: PathLike | None, intensity: Range, rotation: Range, per: str | None) -> "Lighting":
        has_range = varies(intensity) or varies(rotation)
        return cls(*_choices(source), intensity, rotation, has_range if per is None else per == "view")

    def draw(self, random: np.random.Generator) -> Draw:
        source = self.choices[random.integers(len(self.choices))] if self.choices else None
        any_turn = random.uniform(0, 360) if self.is_library and not varies(self.rotation) else 0
        rotation = drawn(self.rotation, random) + any_turn
        return Draw(source, drawn(self.intensity, random), rotation)

    def describe(self) -> dict[str, Any]:
        return {
            "environment": self._name(),
            "env_intensity": self.intensity if varies(self.intensity) else self.intensity[0],
            "env_rotation": self.rotation if varies(self.rotation) else self.rotation[0],
            "env_per": "view" if self.is_per_view else None,
        }

    def _name(self) -> str | None:
        """A built-in name, or a digest that follows the files' content and not their place."""
        if not self.choices or not Path(self.choices[0]).is_absolute():
            return self.choices[0] if self.choices else None
        paths = [Path(choice) for choice in self.choices]
        digest = hashlib.sha256()
        for path in paths:
            for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
                with file.open("rb") as content:  # a library of panoramas is too large to read whole in every job
                    digest.update(
                        b"%d:%b" % (file.stat().st_size, content.read(_BYTES_DIGESTED if self.is_library else -1))
                    )
        return f"{f'{len(paths)} to choose from' if self.is_library else 'file'}:{digest.hexdigest()[:16]}"


def _choices(source: PathLike | None) -> tuple[tuple[str, ...], bool]:
    if source is None:
        return (), False
    if isinstance(source, str) and (word := source.strip().lower()) in (*SKIES, "none"):
        return (word,), False
    if not isinstance(source, str | Path):
        raise BurnishError(f"a dataset's environment is a name, a file or a folder, not {source!r:.60}")
    path = Path(source).absolute()
    try:
        Environment.load(path)  # here, since a mistake in it would fail every model in turn
    except BurnishError:
        if not path.is_dir() or (path / "ibl.json").exists():
            raise
        return tuple(map(str, _environments_in(path))), True
    return (str(path),), False


def _environments_in(folder: Path) -> list[Path]:
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    images = [path for path in entries if path.suffix.lower() in SUFFIXES]
    # Libraries put a small JPEG beside each HDR, which must not be drawn as a light.
    radiant = [path for path in images if path.suffix.lower() in (".hdr", ".exr")]
    choices = (radiant or images) + [path for path in entries if (path / "ibl.json").exists()]
    if not choices:
        raise BurnishError(f"{folder} holds no environments ({', '.join(SUFFIXES)}, or bakes)")
    return choices


def _loaded(source: str) -> tuple[Environment, list[str]]:
    """Kept with its warnings, since the renderer filters again any array that it has not seen."""
    with _keeping:
        if source in _kept:
            _kept[source] = _kept.pop(source)
            return _kept[source]
        with noting([]) as notes:
            _kept[source] = Environment.load(source), notes
        while len(_kept) > 1 and sum(kept.pixels.nbytes for kept, _ in _kept.values()) > _BYTES_KEPT:
            del _kept[next(iter(_kept))]
        return _kept[source]
