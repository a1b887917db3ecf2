"""The environment of each model: its own, one for all, or a seeded choice from a folder."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from burnish.dataset.notes import noting
from burnish.errors import BurnishError
from burnish.files import PathLike
from burnish.images import SUFFIXES
from burnish.scene import Environment, Scene
from burnish.scene.skies import SKIES

_ENVIRONMENTS_KEPT = 4
_BYTES_DIGESTED = 1 << 16


@dataclass(frozen=True)
class Lighting:
    """`choices` are names and absolute paths, or none to leave each model the light that it loads with."""

    choices: tuple[str, ...]
    is_drawn: bool
    intensity: float
    rotation: float

    @classmethod
    def of(cls, source: PathLike | None, intensity: float, rotation: float) -> "Lighting":
        if source is None:
            return cls((), False, intensity, rotation)
        if isinstance(source, str) and (word := source.strip().lower()) in (*SKIES, "none"):
            return cls((word,), False, intensity, rotation)
        if not isinstance(source, str | Path):
            raise BurnishError(f"a dataset's environment is a name, a file or a folder, not {source!r:.60}")
        path = Path(source).absolute()
        try:
            Environment.load(path)  # here, since a mistake in it would fail every model in turn
        except BurnishError:
            if not path.is_dir() or (path / "ibl.json").exists():
                raise
            return cls(tuple(map(str, _environments_in(path))), True, intensity, rotation)
        return cls((str(path),), False, intensity, rotation)

    def describe(self) -> str | None:
        """A built-in name, or a digest that follows the files' content and not their place."""
        if not self.choices or not Path(self.choices[0]).is_absolute():
            return self.choices[0] if self.choices else None
        paths = [Path(choice) for choice in self.choices]
        digest = hashlib.sha256()
        for path in paths:
            for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
                with file.open("rb") as content:  # a library of panoramas is too large to read whole in every job
                    digest.update(
                        b"%d:%b" % (file.stat().st_size, content.read(_BYTES_DIGESTED if self.is_drawn else -1))
                    )
        return f"{f'{len(paths)} to choose from' if self.is_drawn else 'file'}:{digest.hexdigest()[:16]}"

    def apply(self, scene: Scene, random: np.random.Generator) -> dict[str, Any] | None:
        """Light the scene, and return the record of how."""
        source = self.choices[random.integers(len(self.choices))] if self.choices else None
        turn = self.rotation + (random.uniform(0, 360) if self.is_drawn else 0)
        base = scene.environment
        if source is not None:
            base, notes = (None, []) if source == "none" else _loaded(source)
            scene.warnings.extend(notes)
        if base is None:
            scene.environment = None
            return None
        lit = scene.environment = Environment(base.pixels, base.intensity * self.intensity, base.rotation + turn)
        return {"source": source or "default", "intensity": lit.intensity, "rotation": lit.rotation}


def _environments_in(folder: Path) -> list[Path]:
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    images = [path for path in entries if path.suffix.lower() in SUFFIXES]
    # Libraries put a small JPEG beside each HDR, which must not be drawn as a light.
    radiant = [path for path in images if path.suffix.lower() in (".hdr", ".exr")]
    choices = (radiant or images) + [path for path in entries if (path / "ibl.json").exists()]
    if not choices:
        raise BurnishError(f"{folder} holds no environments ({', '.join(SUFFIXES)}, or bakes)")
    return choices


@lru_cache(_ENVIRONMENTS_KEPT)
def _loaded(source: str) -> tuple[Environment, list[str]]:
    """Kept, since the renderer bakes again for any array that it has not just seen."""
    with noting([]) as notes:
        return Environment.load(source), notes
