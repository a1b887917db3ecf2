"""A mesh: vertex arrays and the primitives that join them. It never changes once it is made."""

from functools import cached_property
from typing import Any

import numpy as np

from burnish import geometry
from burnish.errors import BurnishError, unknown
from burnish.scene.arrays import finite_array, frozen

CORNERS = {"triangles": 3, "lines": 2, "points": 1}


class Mesh:
    """Triangles wind counter-clockwise seen from the front. UVs start at the image's top left, as in glTF.

    Missing normals are smoothed over shared vertices; `flat=True` shades each face with its own instead.
    `colors` are linear RGB or RGBA, and multiply the material's colour and opacity.
    """

    mode: str
    flat: bool
    positions: np.ndarray
    indices: np.ndarray
    given_normals: np.ndarray | None
    given_tangents: np.ndarray | None
    uvs: np.ndarray | None
    uvs1: np.ndarray | None
    colors: np.ndarray | None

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
        points = finite_array("positions", positions, (None, 3), dtype=np.float32)
        self.__dict__.update(
            mode=mode,
            flat=flat,
            positions=points,
            indices=_checked_indices(indices, len(points), CORNERS[mode]),
            given_normals=_attribute("normals", normals, len(points), 3),
            given_tangents=_attribute("tangents", tangents, len(points), 4),
            uvs=_attribute("uvs", uvs, len(points), 2),
            uvs1=_attribute("uvs1", uvs1, len(points), 2),
            colors=_attribute("colors", colors, len(points), 3, 4),
        )

    @cached_property
    def normals(self) -> np.ndarray:
        """N×3 unit normals, given or computed."""
        if self.given_normals is None:
            return frozen(geometry.smooth_normals(self.positions, self._triangles))
        return frozen(geometry.repaired_normals(self.given_normals, self.positions, self._triangles))

    @cached_property
    def tangents(self) -> np.ndarray:
        """N×4 unit tangents with the handedness in w, given or computed."""
        if self.given_tangents is None:
            return frozen(self._computed_tangents())
        return frozen(geometry.repaired_tangents(self.given_tangents, self.normals, self._computed_tangents))

    def with_tangents(self, uv_set: int = 0) -> "Mesh":
        """This mesh if it was given tangents, or one with MikkTSpace's, split where UVs mirror.

        Asking again gives the same mesh, so the renderer uploads it once.
        """
        if uv_set not in (0, 1):
            raise BurnishError(f"uv_set must be 0 or 1, not {uv_set!r}")
        if self.given_tangents is not None:
            return self
        made = self.__dict__.setdefault("_with_tangents", {})
        if uv_set not in made:
            made[uv_set] = (self._faceted() if self.flat and self.mode == "triangles" else self)._split(uv_set)
        return made[uv_set]

    @property
    def _triangles(self) -> np.ndarray:
        return self.indices if self.mode == "triangles" else np.empty((0, 3), np.uint32)

    def _computed_tangents(self) -> np.ndarray:
        if self.uvs is None:
            return geometry.any_tangents(self.normals)
        return geometry.mikktspace(self.positions, self.normals, self.uvs, self._triangles, split=False)[0]

    def _split(self, uv_set: int) -> "Mesh":
        uvs = self.uvs1 if uv_set and self.uvs1 is not None else self.uvs
        if uvs is None or self.mode != "triangles":
            return self._derived(None, given_tangents=geometry.any_tangents(self.normals))
        tangents, triangles, copied = geometry.mikktspace(self.positions, self.normals, uvs, self.indices)
        rows = np.concatenate([np.arange(len(self.positions)), copied]) if len(copied) else None
        return self._derived(rows, indices=triangles, given_tangents=tangents)

    def _faceted(self) -> "Mesh":
        """The same surface with vertices of its own for each face, which carry that face's normal."""
        normals = geometry.face_normals(self.positions, self.indices).repeat(3, axis=0)
        triangles = np.arange(self.indices.size, dtype=np.uint32).reshape(-1, 3)
        return self._derived(self.indices.ravel(), indices=triangles, given_normals=normals)

    def _derived(self, rows: np.ndarray | None, **changes: np.ndarray) -> "Mesh":
        """A mesh of the vertices `rows` (None shares them all), with some arrays replaced and nothing checked again."""
        arrays = {name: getattr(self, name) for name in ("positions", "uvs", "uvs1", "colors")}
        if "given_normals" not in changes:
            arrays["given_normals"] = self.normals
        if rows is not None:
            arrays = {name: None if array is None else array[rows] for name, array in arrays.items()}
        kept = {"mode": self.mode, "flat": self.flat, "indices": self.indices, "given_tangents": None}
        mesh = object.__new__(Mesh)
        mesh.__setstate__(kept | arrays | changes)
        return mesh

    def __setattr__(self, name: str, value: Any) -> None:
        if "positions" in self.__dict__:
            raise BurnishError(f"a mesh never changes; make another with the new {name}")
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling and copying would make the arrays writable."""
        self.__dict__.update({name: frozen(v) if isinstance(v, np.ndarray) else v for name, v in state.items()})

    def __repr__(self) -> str:
        return f"Mesh({len(self.positions)} vertices, {len(self.indices)} {self.mode})"


def _attribute(name: str, value: Any, count: int, *widths: int) -> np.ndarray | None:
    shapes = [(count, width) for width in widths]
    return None if value is None else finite_array(name, value, *shapes, dtype=np.float32)


def _checked_indices(indices: Any, vertex_count: int, corners: int) -> np.ndarray:
    array = np.arange(vertex_count) if indices is None else np.asarray(indices)
    if array.size and array.dtype.kind not in "iu":
        raise BurnishError(f"indices must be integers, not {array.dtype}")
    if array.size % corners or (array.ndim > 1 and array.shape[1:] != (corners,)):
        raise BurnishError(f"indices must come in groups of {corners}, but their shape is {array.shape}")
    if array.size and not 0 <= array.min() <= array.max() < vertex_count:
        raise BurnishError(f"indices run from {array.min()} to {array.max()}, but there are {vertex_count} vertices")
    return frozen(array.astype(np.uint32).reshape(-1, corners))
