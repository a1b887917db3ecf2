"""A mesh: vertex arrays and the primitives that join them. It never changes once it is made."""

import math
import warnings
from functools import cached_property
from operator import sub
from typing import Any

import numpy as np

from burnish import geometry
from burnish.color import linear_from_srgb
from burnish.errors import BurnishError, BurnishWarning, unknown
from burnish.geometry.deformation import CarriedNormals, CarriedTangents, SmoothNormals, moving_normals
from burnish.scene.arrays import check_finite, finite_array, frozen, frozen_values, shaped_array

CORNERS = {"triangles": 3, "lines": 2, "points": 1}

_PER_VERTEX = ("positions", "offsets", "given_normals", "given_tangents", "uvs", "uvs1", "colors")
_STORED = (*_PER_VERTEX, "origin", "indices", "one_sided", "tangent_transform", "mode", "flat")
_FAR = 32  # a mesh this many times its own size from the origin would lose five of float32's 24 bits
_ZERO = frozen(np.zeros(3))


class Mesh:
    """Triangles wind counter-clockwise seen from the front. UVs start at the image's top left, as in glTF.

    Missing normals are smoothed over shared vertices; `flat=True` shades each face with its own instead.
    `colors` are RGB or RGBA, and multiply the material's colour and opacity. Floats are linear; bytes are sRGB.
    `one_sided` marks triangles that are drawn from the front only, even by a double-sided material.

    `positions` are float32, unless that would spoil a mesh far from the origin (map coordinates). The renderer draws
    `offsets`, which are always float32, from `origin`, which is zero for all other meshes.
    """

    mode: str
    flat: bool
    positions: np.ndarray
    origin: np.ndarray
    offsets: np.ndarray
    indices: np.ndarray
    given_normals: np.ndarray | None
    given_tangents: np.ndarray | None
    uvs: np.ndarray | None
    uvs1: np.ndarray | None
    colors: np.ndarray | None
    one_sided: np.ndarray | None
    tangent_transform: np.ndarray | None = None
    _rest: "Mesh | None" = None
    _rows: np.ndarray | None = None  # of a mesh that `with_tangents` split: the vertex that each one was before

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
        one_sided: Any = None,
    ) -> None:
        if mode not in CORNERS:
            raise unknown("mesh mode", mode, CORNERS)
        placed = _placed(positions, None)
        count = len(placed["positions"])
        primitives = _checked_indices(indices, count, CORNERS[mode])
        self.__dict__.update(
            placed,
            mode=mode,
            flat=flat,
            indices=primitives,
            given_normals=_attribute("normals", normals, count, 3),
            given_tangents=_attribute("tangents", tangents, count, 4),
            uvs=_attribute("uvs", uvs, count, 2),
            uvs1=_attribute("uvs1", uvs1, count, 2),
            colors=_linear_colors(colors, count),
            one_sided=_checked_sides(one_sided, len(primitives)),
        )

    @property
    def rest(self) -> "Mesh":
        """The undeformed mesh that this one came from, or itself."""
        return self if self._rest is None else self._rest

    @cached_property
    def extent(self) -> np.ndarray:
        """2×3: the lowest and the highest of `offsets`."""
        return _extent_of(self.offsets)

    def deformed(self, positions: Any, normals: Any = None, tangents: Any = None) -> "Mesh":
        """The same triangles, UVs and colours at new positions. Normals and tangents follow unless they are given."""
        count = len(self.positions)
        if normals is None and self.mode != "triangles":
            normals = self.given_normals  # there is no surface for them to follow
        return self._with(
            **_placed(positions, count),
            given_normals=_attribute("normals", normals, count, 3),
            given_tangents=_attribute("tangents", tangents, count, 4),
            _rest=self.rest,
        )

    def with_one_sided(self, marked: Any) -> "Mesh":
        """The same mesh with these triangles (a bool for each) drawn from the front only."""
        return self._with(one_sided=_checked_sides(marked, len(self.indices)))

    def with_tangent_transform(self, matrix: Any) -> "Mesh":
        """The same mesh, whose computed tangents follow its UVs as a normal map's 2×2 transform moves them."""
        return self._with(tangent_transform=finite_array("a tangent transform", matrix, (2, 2), dtype=np.float32))

    @cached_property
    def normals(self) -> np.ndarray:
        """N×3 unit normals, given or computed. They point to the side that the winding calls the front."""
        if self.given_normals is not None:
            normals = geometry.repaired_normals(self.given_normals, self.offsets, self._triangles)
            return frozen(geometry.along_winding(normals, self.offsets, self._triangles))
        if self._rest is not None and len(self._triangles):
            return frozen(self._rest._moving_normals.at(self.offsets))
        return frozen(geometry.smooth_normals(self.offsets, self._triangles))

    @cached_property
    def tangents(self) -> np.ndarray:
        """N×4 unit tangents with the handedness in w, given or computed."""
        if self.given_tangents is None:
            return frozen(self._computed_tangents())
        return frozen(geometry.repaired_tangents(self.given_tangents, self.normals, self._computed_tangents))

    def with_tangents(self, uv_set: int = 0) -> "Mesh":
        """This mesh if it was given tangents, or one with MikkTSpace's, split where UVs mirror.

        Asking again gives the same mesh, so the renderer uploads it once. A deformed mesh is split as its rest mesh is.
        """
        if uv_set not in (0, 1):
            raise BurnishError(f"uv_set must be 0 or 1, not {uv_set!r}")
        if self.rest.given_tangents is not None:
            return self
        made = self.__dict__.setdefault("_with_tangents", {})
        if uv_set not in made:
            made[uv_set] = self._split(uv_set) if self._rest is None else self._like(self._rest.with_tangents(uv_set))
        return made[uv_set]

    @property
    def _triangles(self) -> np.ndarray:
        return self.indices if self.mode == "triangles" else np.empty((0, 3), np.uint32)

    @cached_property
    def _moving_normals(self) -> SmoothNormals | CarriedNormals:
        return moving_normals(
            self.offsets, self.indices, None if self.given_normals is None or self.flat else self.normals
        )

    @cached_property
    def _moving_tangents(self) -> CarriedTangents:
        return CarriedTangents(self.offsets, self.indices, self.normals, self.tangents)

    def _computed_tangents(self) -> np.ndarray:
        if self._rest is not None and len(self._triangles):
            return self._rest._moving_tangents.at(self.offsets, self.normals)
        if self.uvs is None:
            return geometry.any_tangents(self.normals)
        return geometry.mikktspace(self.offsets, self.normals, self._as_mapped(self.uvs), self._triangles, split=False)[
            0
        ]

    def _as_mapped(self, uvs: np.ndarray) -> np.ndarray:
        return uvs if self.tangent_transform is None else uvs @ self.tangent_transform.T

    def _split(self, uv_set: int) -> "Mesh":
        mesh = self._faceted() if self.flat and self.mode == "triangles" else self._with(given_normals=self.normals)
        uvs = mesh.uvs1 if uv_set and mesh.uvs1 is not None else mesh.uvs
        if uvs is None or mesh.mode != "triangles":
            return mesh._with(given_tangents=geometry.any_tangents(mesh.normals), _rows=mesh._rows)
        tangents, triangles, copied = geometry.mikktspace(
            mesh.offsets, mesh.normals, self._as_mapped(uvs), mesh.indices
        )
        if len(copied):
            mesh = mesh._of_vertices(np.concatenate([np.arange(len(mesh.offsets)), copied]))
        return mesh._with(indices=triangles, given_tangents=tangents, _rows=mesh._rows)

    def _like(self, split: "Mesh") -> "Mesh":
        """This deformed mesh with the vertices of `split`, which `with_tangents` made of its rest mesh."""
        names = ("positions", "offsets", "given_tangents")
        arrays = {name: getattr(self, name) for name in names} | {"given_normals": None if self.flat else self.normals}
        return split._with(**_taken(arrays, split._rows), origin=self.origin, _rest=split)

    def _faceted(self) -> "Mesh":
        """The same surface with vertices of its own for each face, which carry that face's normal."""
        normals = geometry.face_normals(self.offsets, self.indices).repeat(3, axis=0)
        triangles = np.arange(self.indices.size, dtype=np.uint32).reshape(-1, 3)
        loose = self._of_vertices(self.indices.ravel())
        return loose._with(indices=triangles, given_normals=normals, _rows=loose._rows)

    def _of_vertices(self, rows: np.ndarray) -> "Mesh":
        """A mesh of the vertices `rows`, whose indices are yet to be replaced."""
        arrays = {name: getattr(self, name) for name in _PER_VERTEX}
        return self._with(**_taken(arrays, rows), _rows=rows if self._rows is None else self._rows[rows])

    def _with(self, **changes: Any) -> "Mesh":
        """A mesh that shares all but `changes` with this one. Nothing is checked again."""
        mesh = object.__new__(Mesh)
        mesh.__dict__.update({name: getattr(self, name) for name in _STORED}, **frozen_values(changes))
        return mesh

    def __setattr__(self, name: str, value: Any) -> None:
        if "positions" in self.__dict__:
            raise BurnishError(f"a mesh never changes; make another with the new {name}")
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(frozen_values(state))

    def __repr__(self) -> str:
        return f"Mesh({len(self.positions)} vertices, {len(self.indices)} {self.mode})"


def _placed(value: Any, count: int | None) -> dict[str, np.ndarray]:
    """A mesh's `positions`, `origin` and `offsets`, and their `extent` if it is known."""
    points = shaped_array("positions", value, (count, 3), dtype=np.float32)
    extent = _extent_of(points)
    low, high = extent.tolist()
    if not math.isfinite(sum(low + high)):  # a NaN or an infinity anywhere shows in the extent
        check_finite("positions", points)
    if not len(points) or max(map(abs, points[0].tolist())) / _FAR <= max(map(sub, high, low)):
        return {"positions": points, "origin": _ZERO, "offsets": points, "extent": extent}
    exact = np.array(value, np.float64, order="C")
    origin = (exact.min(0) + exact.max(0)) / 2
    offsets = (exact - origin).astype(np.float32)
    return frozen_values(
        {"positions": points if (points == exact).all() else exact, "origin": origin, "offsets": offsets}
    )


def _extent_of(points: np.ndarray) -> np.ndarray:
    extent = np.zeros((2, 3), np.float32)
    if len(points):
        rows = points.T.copy()  # NumPy reduces along rows many times faster
        extent[0], extent[1] = np.minimum.reduce(rows, 1), np.maximum.reduce(rows, 1)
    return frozen(extent)


def _taken(arrays: dict[str, Any], rows: np.ndarray | None) -> dict[str, Any]:
    if rows is None:
        return arrays
    taken = {name: None if array is None else array.take(rows, axis=0) for name, array in arrays.items()}
    return taken | ({"offsets": taken["positions"]} if arrays["offsets"] is arrays["positions"] else {})


def _linear_colors(value: Any, count: int) -> np.ndarray | None:
    colors = _attribute("colors", value, count, 3, 4)
    if colors is None:
        return None
    dtype, brightest = np.asarray(value).dtype, colors.max(initial=0)
    if dtype in (np.uint8, np.uint16) or (dtype.kind in "iu" and 1 < brightest <= 255):
        scaled = colors / np.float32(65535 if dtype == np.uint16 else 255)
        scaled[:, :3] = linear_from_srgb(scaled[:, :3])
        return frozen(scaled)
    if brightest > 2:
        message = f"vertex colours reach {brightest:g} and are cut at 1; give values from 0 to 255 as uint8"
        warnings.warn(message, BurnishWarning, stacklevel=3)
    return colors


def _checked_sides(value: Any, count: int) -> np.ndarray | None:
    return None if value is None else finite_array("one_sided", value, (count,), dtype=bool)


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
