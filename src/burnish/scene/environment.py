"""Light from all round the scene."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.files import PathLike
from burnish.images.previews import panorama_preview
from burnish.parameters import Checked, setting
from burnish.scene.arrays import frozen
from burnish.scene.bakes import MANIFEST, Prefiltered, read_bake
from burnish.scene.panoramas import checked_panorama, read_faces, read_panorama
from burnish.scene.skies import SKIES, sky_pixels


@dataclass(eq=False, repr=False)
class Environment(Checked):
    """A panorama of linear radiance, H×W×3: u = atan2(z, x)/2π + ½, and v = acos(y)/π from the top.

    `pixels` is a read-only copy. Environments that share it share one bake, whatever their intensity and rotation.
    """

    pixels: np.ndarray
    intensity: float = setting("number", 1.0, "Multiplies the radiance.", 0)
    rotation: float = setting("number", 0.0, "Degrees about +Y, counter-clockwise seen from above.")
    prefiltered: Prefiltered | None = field(default=None, kw_only=True)  # the maps of the bake that it was read from

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "pixels":
            value, self.prefiltered = checked_panorama(value), None
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling and copying would make the pixels writable."""
        self.__dict__.update(state)
        frozen(self.pixels)

    @classmethod
    def load(
        cls, source: PathLike | Sequence[PathLike], intensity: float = 1.0, rotation: float = 0.0
    ) -> "Environment":
        """`studio`, `sky` or `white`; a panorama or cube cross; six faces, or their folder; or a bake's folder."""
        if isinstance(source, list | tuple):
            return cls(read_faces([Path(path) for path in source]), intensity, rotation)
        if isinstance(source, str) and source.strip().lower() in SKIES:
            return cls(sky_pixels(source.strip().lower()), intensity, rotation)
        if not isinstance(source, str | Path):
            raise BurnishError(f"an environment is loaded from a path or a name, not {source!r:.60}")
        path = Path(source)
        if not path.exists():
            raise BurnishError(f"cannot read {path}: no such file. The built-in environments are {', '.join(SKIES)}")
        if path.name == MANIFEST or (path / MANIFEST).is_file():
            pixels, prefiltered = read_bake(path if path.is_dir() else path.parent)
            return cls(pixels, intensity, rotation, prefiltered=prefiltered)
        return cls(read_panorama(path), intensity, rotation)

    def _repr_png_(self) -> bytes:
        return panorama_preview(self.pixels, self.intensity)

    def __repr__(self) -> str:
        height, width = self.pixels.shape[:2]
        return f"Environment({width}×{height}, intensity={self.intensity:g}, rotation={self.rotation:g})"
