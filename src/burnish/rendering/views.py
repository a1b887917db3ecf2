"""Turn cameras into the records that the passes read, and lay their samples out in one raster target.

Coverage samples lie on a turned square lattice: pixel (x, y) has its centre at sample (ax + by, ay − bx). With
(a, b) = (2, 1) a pixel owns that sample and its four neighbours, which have five distinct columns and rows and no
bias. So one single-sampled pass gives both anti-aliasing and the exact centre, on any back end.
"""

import cmath
import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from burnish.rendering.options import Quality
from burnish.scene import Camera
from burnish.wgsl import Struct

VIEW = Struct(
    "View",
    clip_from_world="mat4x4f",  # onto the view's cell of the target; depth is 1 at the near plane and 0 at the far
    ray_origin="mat3x3f",  # both times (x, y, 1) in shaded pixels; the direction has unit depth
    ray_direction="mat3x3f",
    camera_from_world="mat3x3f",
    clip_per_pixel="vec4f",  # the columns of a 2×2 matrix
    cell_from_lattice="vec2i",
    cell_low="vec2i",  # the first and last texels whose neighbours are in the cell too
    cell_high="vec2i",
    depth_per_pixel="vec2f",  # x·depth + y: the step in stored depth that is as long as a pixel is wide
    rect_start="vec2u",  # the shaded pixels that the scene can cover
    rect_size="vec2u",
    corner="vec2f",  # of the tile, in the picture's own pixels
    picture_size="vec2f",
    lattice="vec3i",  # a, b, and the shaded pixels along a side of the picture's own
)

_MARGIN = 4  # pixels round the scene's outline, for wide points and lines
_CELL_STEP = 64  # cells grow in steps, so that an orbit does not make a new target for each view
_NEAREST = 1e-6  # of the far plane, for a camera inside the scene
_GUARD_BAND = 1 << 19  # samples; within it the compute rasteriser's fixed-point coordinates fit
_FLIP_YZ = np.array([1.0, -1.0, -1.0])


class Tile(NamedTuple):
    """A part of a camera's picture. A picture that is small enough is one tile."""

    camera: Camera
    size: tuple[int, int]  # of the whole picture
    corner: tuple[int, int] = (0, 0)
    lens_sample: tuple[float, float] = (0.0, 0.0)  # the point of the aperture that it is seen from, as in lens.wgsl


def _intrinsics(tiles: Sequence[Tile]) -> np.ndarray:
    """Tiles×3×3. The cameras of a stream mostly share one lens, so each distinct one is worked out once."""
    lenses = [(tile.camera.fov, tile.camera.height, id(tile.camera.k), tile.camera.size, tile.size) for tile in tiles]
    matrices = {lens: tile.camera.intrinsics(tile.size) for lens, tile in dict(zip(lenses, tiles, strict=True)).items()}
    return np.array([matrices[lens] for lens in lenses])


class _Measures(NamedTuple):
    """Four axes that an outline is measured along: x and y in pixels, and x and y in samples."""

    axes: np.ndarray  # 4×2, from a pixel
    edges: np.ndarray  # 2×1×4: the tile's two ends on each
    spread: np.ndarray  # a pixel's length on each


@lru_cache(16)
def _measures(lattice: tuple[int, int], size: tuple[int, int]) -> _Measures:
    a, b = lattice
    axes, spread = np.array([[1.0, 0], [0, 1], [a, b], [-b, a]]), np.array([1, 1, a + b, a + b])
    corners = axes @ (np.array([[0, 1, 0, 1], [0, 0, 1, 1]]) * np.array(size)[:, None])
    rim = spread * (0, 0, 2, 2)
    return _Measures(axes, np.array([[corners.min(1) - rim], [corners.max(1) + rim]]), spread)


class Views:
    """Tiles that all have `tile_size` and one kind of lens. Each gets a cell of `cell_size` samples in the target."""

    def __init__(
        self,
        tiles: Sequence[Tile],
        tile_size: tuple[int, int],
        quality: Quality,
        hull: np.ndarray,
        origin: np.ndarray,
    ) -> None:
        self.count, self.tile_size, self.tiles = len(tiles), tile_size, tiles
        columns = math.ceil(math.sqrt(self.count))
        self._pixel_scale = quality.supersample
        a, b = quality.lattice
        self._lattice = np.array([[a, b], [-b, a]])
        self._read_cameras(tiles, origin)
        points = np.ones((4, max(len(hull), 1)))
        points[:3] = hull.T if len(hull) else 0
        shaded_size = tile_size[0] * quality.supersample, tile_size[1] * quality.supersample
        measures = _measures(quality.lattice, shaded_size)
        # Views×5×points, by one product: the place along each of the measures' axes times the divisor, and the depth.
        rows = np.concatenate([measures.axes @ self.picture_from_world[:, :2], self._seen_from_world[:, 2:]], 1)
        projected = (rows.reshape(-1, 4) @ points).reshape(self.count, 5, -1)
        self._fit_depth(tiles, projected[:, 4])
        self._fit_outline(projected, measures)
        width, height = (-(-(side + 1) // _CELL_STEP) * _CELL_STEP for side in self._cell_extent.max(0).tolist())
        self.cell_size: tuple[int, int] = width, height
        self.cell_corners = np.array([(i % columns * width, i // columns * height) for i in range(self.count)])
        self.target_size: tuple[int, int] = columns * width, -(-self.count // columns) * height

    def _read_cameras(self, tiles: Sequence[Tile], origin: np.ndarray) -> None:
        poses = np.array([tile.camera.world_from_camera for tile in tiles])
        self._turn, self._eye = poses[:, :3, :3], poses[:, :3, 3] - origin
        self._is_orthographic = np.array([tile.camera.is_orthographic for tile in tiles])
        self.k = _intrinsics(tiles)
        self._is_distorted = tiles[0].camera.distortion is not None
        if tiles[0].camera.aperture and not self._is_distorted:
            self._shift_over_aperture(tiles)
        self.k[:, :2, 2] -= [tile.corner for tile in tiles]
        self.k[:, :2] *= self._pixel_scale
        axes = (self._turn * _FLIP_YZ).swapaxes(1, 2)  # x right, y down, z forward
        self._seen_from_world = np.concatenate([axes, -axes @ self._eye[..., None]], 2)
        divided = self._seen_from_world.copy()
        divided[self._is_orthographic, 2] = (0, 0, 0, 1)
        self.picture_from_world = self.k @ divided

    def _shift_over_aperture(self, tiles: Sequence[Tile]) -> None:
        """Move the eye, and shear the view so that what is in focus keeps its pixels."""
        for index, tile in enumerate(tiles):
            (area, turn), camera = tile.lens_sample, tile.camera
            shift = cmath.rect(camera.aperture / 2 * math.sqrt(area), 2 * math.pi * turn)
            self._eye[index] += self._turn[index, :, :2] @ (shift.real, -shift.imag)
            self.k[index, :2, 2] += self.k[index, :2, :2] @ (shift.real, shift.imag) / camera.focus

    def _fit_depth(self, tiles: Sequence[Tile], depths: np.ndarray) -> None:
        nearest, farthest = depths.min(1), depths.max(1)
        slack = 0.01 * (farthest - nearest) + 1e-4 * np.abs(farthest) + 1e-20
        far = np.minimum(farthest + slack, [tile.camera.far or math.inf for tile in tiles])
        floor = np.where(self._is_orthographic, 0, np.maximum(far * _NEAREST, 1e-30))
        near = np.maximum(np.maximum(nearest - slack, floor), [tile.camera.near or 0 for tile in tiles])
        self._is_in_front = (nearest > near) & (not self._is_distorted)  # or else its outline cannot be told
        self._is_blind = far <= near
        near, far = np.where(self._is_blind, 1, near), np.where(self._is_blind, 2, far)
        scale = np.where(self._is_orthographic, 1, near) / (far - near)
        self._depth_row = -scale[:, None] * self._seen_from_world[:, 2]
        self._depth_row[:, 3] += scale * far
        self._depth_row[self._is_blind] = (0, 0, 0, -1)
        per_pixel = 1 / self.k[:, 1, 1]
        self._depth_per_pixel = (np.array([~self._is_orthographic, scale * (not self._is_distorted)]) * per_pixel).T

    def _fit_outline(self, projected: np.ndarray, measures: _Measures) -> None:
        """Bound the scene in pixels and in samples. Where it passes behind the camera, it may be anywhere."""
        bounded = (self._is_in_front | self._is_orthographic)[:, None]
        places, depths, edges = projected[:, :4], projected[:, 4:], measures.edges
        depths[self._is_orthographic | ~self._is_in_front] = 1
        places *= 1 / depths
        centre = measures.axes.sum(1) / 2
        least, most = places.min(2) - centre, places.max(2) - centre
        reach = _MARGIN * self._pixel_scale * measures.spread
        ends = np.where(bounded, np.array([least - reach, most + reach]), edges)
        ends = np.minimum(np.maximum(ends, edges[0]), edges[1])
        low, high = np.floor(ends[0]).astype(int), np.ceil(ends[1]).astype(int)
        self._rect_start, self._rect_sizes = low[:, :2], high[:, :2] - low[:, :2]
        self.largest_rect: list[int] = self._rect_sizes.max(0).tolist()
        self.rect_pixels = int(self._rect_sizes[:, 0] @ self._rect_sizes[:, 1])
        self._lattice_low, self._cell_extent = low[:, 2:], np.maximum(high[:, 2:] - low[:, 2:], 2)
        self.needs_no_clipping = bool(self._is_in_front.all() and np.maximum(-least, most).max() < _GUARD_BAND)

    @cached_property
    def clip_from_pixel(self) -> np.ndarray:
        """Views×3×3, from the shaded pixels of a tile to its cell."""
        clip_per_sample = np.array([2, -2]) / self.cell_size
        matrices = np.zeros((self.count, 3, 3))
        matrices[:, :2, :2], matrices[:, 2, 2] = clip_per_sample[:, None] * self._lattice, 1
        matrices[:, :2, 2] = (0.5 - self._lattice.sum(1) / 2 - self._lattice_low) * clip_per_sample + (-1, 1)
        return matrices

    @cached_property
    def records(self) -> np.ndarray:
        clip = np.empty((self.count, 4, 4))
        clip[:, (0, 1, 3)], clip[:, 2] = self.clip_from_pixel @ self.picture_from_world, self._depth_row
        ray_origin, ray_direction = self._rays()
        return VIEW.pack(
            self.count,
            clip_from_world=clip,
            ray_origin=ray_origin,
            ray_direction=ray_direction,
            camera_from_world=self._turn.swapaxes(1, 2),
            clip_per_pixel=self.clip_from_pixel[0, :2, :2].T.ravel() * self._pixel_scale,
            cell_from_lattice=self.cell_corners - self._lattice_low,
            cell_low=self.cell_corners + 1,
            cell_high=self.cell_corners + self._cell_extent - 1,
            depth_per_pixel=self._depth_per_pixel,
            rect_start=self._rect_start,
            rect_size=self._rect_sizes,
            corner=[tile.corner for tile in self.tiles],
            picture_size=[tile.size for tile in self.tiles],
            lattice=(*self._lattice[0], self._pixel_scale),
        )

    def _rays(self) -> tuple[np.ndarray, np.ndarray]:
        through = (self._turn * _FLIP_YZ) @ np.linalg.inv(self.k)
        start, forward = np.zeros((2, self.count, 3, 3))
        start[..., 2], forward[..., 2] = self._eye, -self._turn[..., 2]
        is_orthographic = self._is_orthographic[:, None, None]
        return start + np.where(is_orthographic, through - forward, 0), np.where(is_orthographic, forward, through)
