"""Turn cameras into the records that the passes read, and lay their samples out in one raster target.

Coverage samples lie on a turned square lattice: pixel (x, y) has its centre at sample (ax + by, ay − bx). With
(a, b) = (2, 1) a pixel owns that sample and its four neighbours, which have five distinct columns and rows and no
bias. So one single-sampled pass gives both anti-aliasing and the exact centre, on any back end.
"""

import cmath
import math
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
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

Size = tuple[int, int]


class Tile(NamedTuple):
    """A part of a camera's picture. A picture that is small enough is one tile."""

    camera: Camera
    size: Size  # of the whole picture
    corner: tuple[int, int] = (0, 0)
    lens_sample: tuple[float, float] = (0.0, 0.0)  # the point of the aperture that it is seen from, as in lens.wgsl


def _intrinsics(tiles: Sequence[Tile]) -> np.ndarray:
    """Tiles×3×3. The cameras of a stream mostly share one lens, so each distinct one is worked out once."""
    lenses = [(tile.camera.fov, tile.camera.height, id(tile.camera.k), tile.camera.size, tile.size) for tile in tiles]
    matrices = {lens: tile.camera.intrinsics(tile.size) for lens, tile in dict(zip(lenses, tiles, strict=True)).items()}
    return np.array([matrices[lens] for lens in lenses])


class Projections:
    """What does not depend on the scene, for tiles that all have `tile_size` and one kind of lens."""

    def __init__(self, tiles: Sequence[Tile], tile_size: Size, quality: Quality, origin: np.ndarray) -> None:
        self.tiles, self.tile_size, self.quality = tiles, tile_size, quality
        poses = np.array([tile.camera.world_from_camera for tile in tiles])
        axes, eyes = poses[:, :3, :3] * _FLIP_YZ, poses[:, :3, 3] - origin  # x right, y down, z forward
        self.k, corners = _intrinsics(tiles), np.array([tile.corner for tile in tiles])
        if tiles[0].camera.aperture and tiles[0].camera.distortion is None:
            self._shift_over_aperture(axes, eyes)
        self.k[:, :2, 2] -= corners
        self.k[:, :2] *= quality.supersample
        inverse = axes.swapaxes(1, 2)
        seen = np.concatenate([inverse, -inverse @ eyes[..., None]], 2)
        depth_rows, ray_origin, ray_direction = seen[:, 2:].copy(), np.zeros(axes.shape), axes @ np.linalg.inv(self.k)
        ray_origin[..., 2] = eyes
        if flat := [index for index, tile in enumerate(tiles) if tile.camera.is_orthographic]:
            forward = axes[flat] * (0, 0, 1)
            ray_origin[flat] += ray_direction[flat] - forward
            ray_direction[flat], seen[flat, 2] = forward, (0, 0, 0, 1)
        # Tiles×6×4, from the world: a point's pixel and its sample, all four times the divisor; the divisor; its depth.
        self.rows = np.concatenate([_pixel_and_sample(quality.lattice) @ self.k @ seen, depth_rows], 1)
        self.records = VIEW.pack(
            len(tiles),
            ray_origin=ray_origin,
            ray_direction=ray_direction,
            camera_from_world=poses[:, :3, :3].swapaxes(1, 2),
            corner=corners,
            picture_size=[tile.size for tile in tiles],
            lattice=(*quality.lattice, quality.supersample),
        )

    def _shift_over_aperture(self, axes: np.ndarray, eyes: np.ndarray) -> None:
        """Move the eye, and shear the view so that what is in focus keeps its pixels."""
        for index, tile in enumerate(self.tiles):
            (area, turn), camera = tile.lens_sample, tile.camera
            shift = cmath.rect(camera.aperture / 2 * math.sqrt(area), 2 * math.pi * turn)
            eyes[index] += axes[index, :, :2] @ (shift.real, shift.imag)
            self.k[index, :2, 2] += self.k[index, :2, :2] @ (shift.real, shift.imag) / camera.focus


class Views:
    """Projections fitted to a scene's hull. Each gets a cell of `cell_size` samples in the target."""

    def __init__(self, projections: Projections, hull: np.ndarray) -> None:
        self.tiles, self.tile_size, self.k = projections.tiles, projections.tile_size, projections.k
        self._projections, self.count = projections, len(self.tiles)
        points = np.ones((4, max(len(hull), 1)))
        points[:3] = hull.T if len(hull) else 0
        projected = (projections.rows.reshape(-1, 4) @ points).reshape(self.count, 6, -1)
        projected[:, :4] *= 1 / np.maximum(projected[:, 4:5], 1e-100)  # of no use where a point lies behind the camera
        least, most = projected.min(2), projected.max(2)
        cameras = (tile.camera for tile in self.tiles)
        fitted = map(_fitted_depth, cameras, least[:, 5].tolist(), most[:, 5].tolist())
        self._depth_scale, self._depth_offset, self._has_perspective, is_in_front = zip(*fitted, strict=True)
        self._fit_outlines(least[:, :4], most[:, :4], is_in_front)
        columns = math.ceil(math.sqrt(self.count))
        width, height = (-(-(side + 1) // _CELL_STEP) * _CELL_STEP for side in self._cell_extent.max(0).tolist())
        self.cell_size: Size = width, height
        self.cell_corners = np.array([(i % columns * width, i // columns * height) for i in range(self.count)])
        self.target_size: Size = columns * width, -(-self.count // columns) * height

    def _fit_outlines(self, least: np.ndarray, most: np.ndarray, is_in_front: Sequence[bool]) -> None:
        """Bound the scene in pixels and in samples. Where it passes behind the camera, it may be anywhere."""
        quality = self._projections.quality
        edges, reach = _edges_and_reach(quality.lattice, quality.supersample, self.tile_size)
        ends = np.array([least - reach, most + reach])
        self.needs_no_clipping = all(is_in_front) and bool(np.abs(ends).max() < _GUARD_BAND)
        for index, tile in enumerate(self.tiles):
            if not (is_in_front[index] or tile.camera.is_orthographic):
                ends[:, index] = edges
        ends = np.minimum(np.maximum(ends, edges[0]), edges[1])
        low = np.floor(ends[0]).astype(int)
        sizes = np.ceil(ends[1]).astype(int) - low
        self._rect_start, self._rect_sizes = low[:, :2], sizes[:, :2]
        self._lattice_low, self._cell_extent = low[:, 2:], np.maximum(sizes[:, 2:], 2)
        self.largest_rect: list[int] = self._rect_sizes.max(0).tolist()
        self.rect_pixels = int(sizes[:, 0] @ sizes[:, 1])

    @cached_property
    def _clip_from_sample(self) -> np.ndarray:
        """Views×3×3, from the lattice to a view's cell."""
        across, down = 2 / self.cell_size[0], -2 / self.cell_size[1]
        matrices = np.zeros((self.count, 3, 3))
        matrices[:] = (across, 0, across / 2 - 1), (0, down, down / 2 + 1), (0, 0, 1)
        matrices[:, :2, 2] -= self._lattice_low * (across, down)
        return matrices

    @property
    def clip_from_pixel(self) -> np.ndarray:
        """Views×3×3, from the shaded pixels of a tile to its cell."""
        return self._clip_from_sample @ _pixel_and_sample(self._projections.quality.lattice)[2:]

    @cached_property
    def records(self) -> np.ndarray:
        projections, scale = self._projections, np.array(self._depth_scale)
        records, rows = projections.records.copy(), projections.rows
        clip = np.empty((self.count, 4, 4))
        clip[:, :3] = self._clip_from_sample @ rows[:, 2:5]
        clip[:, 3], clip[:, 2] = clip[:, 2], -scale[:, None] * rows[:, 5]
        clip[:, 2, 3] += self._depth_offset
        records["clip_from_world"] = clip.swapaxes(1, 2)
        a, b = projections.quality.lattice
        across, down = (2 * projections.quality.supersample / side for side in self.cell_size)
        records["clip_per_pixel"] = a * across, b * down, b * across, -a * down
        records["cell_from_lattice"] = self.cell_corners - self._lattice_low
        records["cell_low"], records["cell_high"] = self.cell_corners + 1, self.cell_corners + self._cell_extent - 1
        records["depth_per_pixel"] = (np.array([self._has_perspective, scale]) / self.k[:, 1, 1]).T
        if self.tiles[0].camera.distortion is not None:  # its depth keys are inverse distances, with no far plane
            records["depth_per_pixel"][:, 1] = 0
        records["rect_start"], records["rect_size"] = self._rect_start, self._rect_sizes
        return records


def _fitted_depth(camera: Camera, nearest: float, farthest: float) -> tuple[float, float, bool, bool]:
    """Planes round the scene's depths, as the scale and offset for which clip z = offset − scale × depth.

    Then whether the camera has perspective, and whether all of the scene is in front, so that its outline can be told.
    """
    has_perspective = not camera.is_orthographic
    slack = 0.01 * (farthest - nearest) + 1e-4 * abs(farthest) + 1e-20
    far = min(farthest + slack, camera.far or math.inf)
    near = max(nearest - slack, max(far * _NEAREST, 1e-30) if has_perspective else 0, camera.near or 0)
    is_in_front = nearest > near and camera.distortion is None
    if far <= near:
        return 0, -1, has_perspective, is_in_front  # it sees nothing
    scale = (near if has_perspective else 1) / (far - near)
    return scale, scale * far, has_perspective, is_in_front


@cache
def _pixel_and_sample(lattice: tuple[int, int]) -> np.ndarray:
    """5×3, from (x, y, 1) in a tile to its pixel, its sample and 1. Those have their centres on whole numbers."""
    a, b = lattice
    return np.array([[1, 0, -0.5], [0, 1, -0.5], [a, b, -(a + b) / 2], [-b, a, (b - a) / 2], [0, 0, 1]])


@lru_cache(16)
def _edges_and_reach(lattice: tuple[int, int], supersample: int, tile_size: Size) -> tuple[np.ndarray, np.ndarray]:
    """Along x and y in pixels, and x and y in samples: a tile's two ends (2×4), and the margin round an outline."""
    axes = _pixel_and_sample(lattice)[:4, :2]
    corners = axes @ (np.array([[0, 1, 0, 1], [0, 0, 1, 1]]) * np.array(tile_size)[:, None] * supersample)
    spread = np.abs(axes).sum(1)
    rim = spread * (0, 0, 2, 2)
    return np.array([corners.min(1) - rim, corners.max(1) + rim]), _MARGIN * supersample * spread
