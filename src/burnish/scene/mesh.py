"""A mesh: vertex arrays and the primitives that join them. It never changes once it is made."""

from functools import cached_property
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.scene.arrays import finite_array, frozen

CORNERS = {"triangles": 3, "lines": 2, "points": 1}


class Mesh:
    """Triangles wind counter-clockwise seen from the front. UVs start at the image's top left, as in glTF.

    Missing normals are smoothed over shared vertices; `flat=True` shades each face with its own instead.
    `colors` are linear RGB or RGBA, and multiply the material's colour and opacity.
    """

    def __init__(
        self,
        positions: Any,
        indices: Any = None,
        *,
        normals: Any = None,
        uvs: Any = None,
        uvs1: Any = None,
        tangents: Any = None,
        colors: Any = None,
        mode: str = "triangles",
        flat: bool = False,
    ) -> None:
        if mode not in CORNERS:
            raise unknown("mesh mode", mode, CORNERS)
        self.mode, self.flat = mode, flat
        self.positions = finite_array("positions", positions, (None, 3), dtype=np.float32)
        self.indices = _checked_indices(indices, len(self.positions), CORNERS[mode])
        self.given_normals = self._attribute("normals", normals, 3)
        self.given_tangents = self._attribute("tangents", tangents, 4)
        self.uvs = self._attribute("uvs", uvs, 2)
        self.uvs1 = self._attribute("uvs1", uvs1, 2)
        self.colors = self._attribute("colors", colors, 3, 4)

    def _attribute(self, name: str, value: Any, *widths: int) -> np.ndarray | None:
        shapes = [(len(self.positions), width) for width in widths]
        return None if value is None else finite_array(name, value, *shapes, dtype=np.float32)

    @cached_property
    def normals(self) -> np.ndarray:
        """N×3 unit normals, given or computed."""
        raise NotImplementedError

    @cached_property
    def tangents(self) -> np.ndarray:
        """N×4 unit tangents with the handedness in w, given or computed."""
        raise NotImplementedError

    def with_tangents(self, uv_set: int = 0) -> "Mesh":
        """This mesh if it was given tangents, or one with MikkTSpace's, split where UVs mirror."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"Mesh({len(self.positions)} vertices, {len(self.indices)} {self.mode})"


def _checked_indices(indices: Any, vertex_count: int, corners: int) -> np.ndarray:
    array = np.arange(vertex_count) if indices is None else np.asarray(indices)
    if array.size and array.dtype.kind not in "iu":
        raise BurnishError(f"indices must be integers, not {array.dtype}")
    if array.size % corners or (array.ndim > 1 and array.shape[1:] != (corners,)):
        raise BurnishError(f"indices must come in groups of {corners}, but their shape is {array.shape}")
    if array.size and not 0 <= array.min() <= array.max() < vertex_count:
        raise BurnishError(f"indices run from {array.min()} to {array.max()}, but there are {vertex_count} vertices")
    return frozen(array.astype(np.uint32).reshape(-1, corners))
