"""Seven meshes with UVs and exact normals and tangents. Each is centred, and by default fits the unit cube."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from burnish.parameters import Checked, setting
from burnish.scene.mesh import Mesh

_LONGEST = 1e30  # sums of lengths stay inside float32
_MOST_STEPS = 2048
_X, _Y, _Z = np.eye(3)


class _Sheet(NamedTuple):
    """A piece of surface. Its vertex arrays are indexed by row (down the image), column and component."""

    positions: np.ndarray
    normals: np.ndarray
    tangents: np.ndarray
    uvs: np.ndarray


@dataclass(eq=False, repr=False)
class Shape(Mesh, Checked):
    def __post_init__(self) -> None:
        sheets = self._sheets()
        starts = np.cumsum([0] + [sheet.positions.size // 3 for sheet in sheets])
        indices = np.concatenate([_triangles(sheet) + start for sheet, start in zip(sheets, starts, strict=False)])
        positions, normals, tangents, uvs = map(np.concatenate, zip(*map(_vertices, sheets), strict=True))
        tangents = np.column_stack([tangents, np.ones(len(tangents), np.float32)])
        super().__init__(positions, indices, normals=normals, tangents=tangents, uvs=uvs)

    def _sheets(self) -> list[_Sheet]:
        raise NotImplementedError

    def __repr__(self) -> str:
        settings = ", ".join(f"{field.name}={getattr(self, field.name)}" for field in fields(self))
        return f"{type(self).__name__}({settings})"


@dataclass(eq=False, repr=False)
class Box(Shape):
    """A box with the whole image on each face."""

    size: Any = setting("vector", (1.0, 1.0, 1.0), "The length along X, Y and Z.", 0, _LONGEST)

    def _sheets(self) -> list[_Sheet]:
        faces = ((_X, -_Z), (-_X, _Z), (_Y, _X), (-_Y, _X), (_Z, _X), (-_Z, -_X))
        return [_rectangle(normal, right, self.size, lift=0.5) for normal, right in faces]


@dataclass(eq=False, repr=False)
class Plane(Shape):
    """A rectangle in XZ that faces +Y."""

    size: float = setting("number", 1.0, "The length along X.", 0, _LONGEST)
    depth: float | None = setting("number", None, "The length along Z, if it differs from `size`.", 0, _LONGEST)

    def _sheets(self) -> list[_Sheet]:
        return [self._divided(1, 1)]

    def _divided(self, columns: int, rows: int) -> _Sheet:
        return _rectangle(_Y, _X, (self.size, 0, self.size if self.depth is None else self.depth), columns, rows)


@dataclass(eq=False, repr=False)
class Grid(Plane):
    """A rectangle in XZ that faces +Y, divided into cells."""

    columns: int = setting("integer", 10, "Cells along X.", 1, _MOST_STEPS)
    rows: int = setting("integer", 10, "Cells along Z.", 1, _MOST_STEPS)

    def _sheets(self) -> list[_Sheet]:
        return [self._divided(self.columns, self.rows)]


@dataclass(eq=False, repr=False)
class Sphere(Shape):
    """A sphere that wears its image as a globe does, with the middle toward +Z."""

    radius: float = setting("number", 0.5, "The distance from the centre.", 0, _LONGEST)
    segments: int = setting("integer", 48, "Steps round the equator; half as many join the poles.", 3, _MOST_STEPS)

    def _sheets(self) -> list[_Sheet]:
        polar = np.linspace(0, np.pi, (self.segments + 1) // 2 + 1)
        outward = np.column_stack([np.sin(polar), np.cos(polar)])
        outward[-1, 0] = 0  # sin(π) is not quite zero, and would leave a hole
        return [_revolved(self.radius * outward, outward, self.segments)]


@dataclass(eq=False, repr=False)
class Cylinder(Shape):
    """A closed cylinder along Y."""

    radius: float = setting("number", 0.5, "The distance from the axis.", 0, _LONGEST)
    height: float = setting("number", 1.0, "The length along Y.", 0, _LONGEST)
    segments: int = setting("integer", 48, "Steps round the axis.", 3, _MOST_STEPS)

    def _sheets(self) -> list[_Sheet]:
        top = self.height / 2
        side = _revolved([(self.radius, top), (self.radius, -top)], [(1, 0)], self.segments)
        return [side, _cap(self.radius, top, 1, self.segments), _cap(self.radius, -top, -1, self.segments)]


@dataclass(eq=False, repr=False)
class Cone(Shape):
    """A closed cone with its tip toward +Y."""

    radius: float = setting("number", 0.5, "The radius of the base.", 0, _LONGEST)
    height: float = setting("number", 1.0, "The length along Y.", 0, _LONGEST)
    segments: int = setting("integer", 48, "Steps round the axis.", 3, _MOST_STEPS)

    def _sheets(self) -> list[_Sheet]:
        down = np.linspace(0, 1, 9)  # one long triangle to the tip would show each segment in a highlight
        profile = np.column_stack([self.radius * down, self.height * (0.5 - down)])
        slope = np.arctan2(self.radius, self.height)
        side = _revolved(profile, [(np.cos(slope), np.sin(slope))], self.segments)
        return [side, _cap(self.radius, -self.height / 2, -1, self.segments)]


@dataclass(eq=False, repr=False)
class Torus(Shape):
    """A ring that lies in XZ."""

    radius: float = setting("number", 0.35, "From the axis to the middle of the tube.", 0, _LONGEST)
    tube_radius: float = setting("number", 0.15, "The radius of the tube.", 0, _LONGEST)
    segments: int = setting("integer", 48, "Steps round the axis; half as many run round the tube.", 3, _MOST_STEPS)

    def _sheets(self) -> list[_Sheet]:
        sine, cosine = _circle(max(3, self.segments // 2))
        outward = np.column_stack([cosine, -sine])
        return [_revolved(self.tube_radius * outward + (self.radius, 0), outward, self.segments)]


SHAPES = (Box, Sphere, Plane, Cylinder, Cone, Torus, Grid)


def _image_grid(columns: int, rows: int) -> np.ndarray:
    return np.stack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)), -1)


def _rectangle(
    normal: np.ndarray, right: np.ndarray, size: Any, columns: int = 1, rows: int = 1, lift: float = 0
) -> _Sheet:
    uvs = _image_grid(columns, rows)
    positions = (uvs - 0.5) @ np.array([right, np.cross(right, normal)]) + lift * normal
    return _Sheet(positions * size, normal, right, uvs)


def _circle(steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Sines and cosines from −180° to 180°. The last are the first exactly, so that a seam has no crack."""
    angles = 2 * np.pi * (np.arange(steps + 1) % steps / steps - 0.5)
    return np.sin(angles), np.cos(angles)


def _revolved(profile: Any, outward: Any, segments: int) -> _Sheet:
    """Turn a profile of (distance from the axis, y), with its normals in the same terms, round +Y."""
    sine, cosine = _circle(segments)
    radial = np.column_stack([sine, np.zeros_like(sine), cosine])
    positions, normals = (
        pairs[:, :1, None] * radial + pairs[:, 1:, None] * _Y for pairs in (np.asarray(profile), np.asarray(outward))
    )
    return _Sheet(positions, normals, np.cross(_Y, radial), _image_grid(segments, len(profile) - 1))


def _cap(radius: float, y: float, facing: int, segments: int) -> _Sheet:
    """A disc cut from the middle of the image, facing up (1) or down (−1)."""
    disc = _revolved([(0, 0), (1, 0)][::facing], [(0, facing)], segments)
    uvs = 0.5 + disc.positions[..., ::2] * (0.5, 0.5 * facing)
    return _Sheet(disc.positions * radius + y * _Y, disc.normals, _X, uvs)


def _vertices(sheet: _Sheet) -> list[np.ndarray]:
    grid = sheet.positions.shape[:2]
    whole = (np.broadcast_to(array.astype(np.float32), (*grid, array.shape[-1])) for array in sheet)
    return [array.reshape(-1, array.shape[-1]) for array in whole]


def _triangles(sheet: _Sheet) -> np.ndarray:
    """Two for each cell, but one where a row has shrunk to a pole."""
    rows, columns = sheet.positions.shape[:2]
    at = np.arange(rows * columns).reshape(rows, columns)
    upper = np.stack([at[:-1, :-1], at[1:, :-1], at[:-1, 1:]], -1)
    lower = np.stack([at[:-1, 1:], at[1:, :-1], at[1:, 1:]], -1)
    has_length = (sheet.positions[:, :-1] != sheet.positions[:, 1:]).any(-1)
    return np.stack([upper, lower], 2)[np.stack([has_length[:-1], has_length[1:]], 2)]
