"""Lay out a batch's masks. Each has a bit for every pixel of a rectangle round its instance, in rows of whole words."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.rendering.annotations import PackedMasks
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.views import Tile
from burnish.rendering.workspace import Workspace
from burnish.scene import Camera
from burnish.scene.distortion import distorted, widest_angle
from burnish.wgsl import Parts, Struct

_REGION = Struct("AmodalRegion", corner="u32", width="u32", height="u32", first_word="u32")
_TURNS = np.linspace(0, 2 * math.pi, 16, endpoint=False)
_CIRCLE = np.stack([np.cos(_TURNS), np.sin(_TURNS)])[:, :, None]
_CORNERS = np.array(list(product((False, True), repeat=3)))[:, None]  # whether each takes the high x, y and z
_WIDE_CONE = 0.5  # radians; an instance that looks larger may be anywhere
_MARGIN, _MARGIN_PIXELS = 0.05, 4  # for the outline between its samples, and for the width of lines and points


def amodal_parts(is_wanted: bool) -> Parts:
    """Defines `mark_covered`."""
    return (_REGION.wgsl, "rendering/raster/amodal/mark.wgsl") if is_wanted else ("rendering/raster/amodal/none.wgsl",)


class AmodalMasks:
    """Once `buffer` is cleared, drawn into and read back, `split` gives each tile's."""

    def __init__(self, scene: GpuScene, space: Workspace, tiles: Sequence[Tile], tile_size: tuple[int, int]) -> None:
        self._instances, owners = np.unique([tag[1] for tag in scene.snapshot.tags], return_inverse=True)
        low, high = np.full((2, len(self._instances), 3), [[[np.inf]], [[-np.inf]]])
        np.minimum.at(low, owners, scene.boxes[: len(owners), 0])
        np.maximum.at(high, owners, scene.boxes[: len(owners), 1])
        low, high = low + scene.origin, high + scene.origin

        self._corners = np.array([tile.corner for tile in tiles])[:, :, None]
        ends = np.minimum(np.array([tile.size for tile in tiles]) - self._corners[..., 0], tile_size)[:, :, None]
        bounds = np.array([_pixel_bounds(tile.camera, tile.size, low, high) for tile in tiles]).swapaxes(0, 1)
        self._starts, stops = np.clip(bounds - self._corners, 0, ends).astype(np.int64)  # tiles×2×instances
        self._sizes = np.maximum(stops - self._starts, 0)
        words = -(-self._sizes[:, 0] // 32) * self._sizes[:, 1]
        self._first_words = words.cumsum().reshape(words.shape) - words
        self.nbytes = 4 * max(1, int(words.sum()))
        if self.nbytes > scene.device.limits["max-storage-buffer-binding-size"]:
            raise BurnishError(
                f"the masks of {len(self._instances):,} instances need {self.nbytes >> 20} MB, more than this device "
                "can bind. Render a smaller picture, or add objects that belong together as one model"
            )

        regions = np.zeros((max(1, len(scene.boxes)), len(tiles), 4), np.uint32)  # the ground's stay empty
        fields = self._starts[:, 0] | self._starts[:, 1] << 16, *self._sizes.swapaxes(0, 1), self._first_words
        regions[: len(owners)] = np.array(fields).T[owners]
        self.buffer = space.buffer("amodal_bits", self.nbytes, room=2)
        self.resources: dict[str, Any] = {
            "amodal_bits": self.buffer,
            "amodal_regions": space.buffer("amodal_regions", regions.nbytes),
            "amodal_views": scene.device.number(len(tiles)),
        }
        scene.device.write(self.resources["amodal_regions"], regions)

    def split(self, words: np.ndarray) -> list[PackedMasks]:
        firsts = self._first_words[:, 0].tolist() if len(self._instances) else [0] * len(self._starts)
        return [
            PackedMasks(starts.T, sizes.T, first_words - first, words[first:end].copy())
            for starts, sizes, first_words, first, end in zip(
                self._starts + self._corners, self._sizes, self._first_words, firsts, [*firsts[1:], None], strict=True
            )
        ]


def _pixel_bounds(camera: Camera, size: tuple[int, int], low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """2×2×N: the least and the greatest x and y of pixels that hold the images of N boxes in the world."""
    pose, k = camera.world_from_camera, camera.intrinsics(size)
    camera_from_world = np.linalg.inv(pose[:3, :3] * (1, -1, -1))
    if camera.distortion is None:
        corners = (np.where(_CORNERS, high, low) - pose[:3, 3]) @ camera_from_world.T
        if camera.is_orthographic:
            corners[..., 2] = 1
        return _straight_bounds((corners @ k.T).transpose(2, 0, 1), size)
    # A lens bends a box's edges, but the sphere round it still has a simple outline.
    centres, radii = camera_from_world @ ((low + high) / 2 - pose[:3, 3]).T, np.linalg.norm(high - low, axis=1) / 2
    outlines, is_anywhere, is_nowhere = _cone_outlines(camera, centres, radii)
    pixels = np.tensordot(k[:2, :2], outlines, 1) + k[:2, 2:, None]
    least, most = pixels.min(1), pixels.max(1)
    margin = np.where(is_anywhere, np.inf, _MARGIN * (most - least).max(0) + _MARGIN_PIXELS)
    return np.where(is_nowhere, 0, [least - margin, most + margin])


def _straight_bounds(corners: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """From 3×8×N homogeneous pixels. A box that passes the camera may be anywhere, unless it is wholly to one side."""
    scaled, depths = corners[:2], corners[2]
    pixels = scaled / np.maximum(depths, 1e-30)
    margin = np.where((depths > 0).all(0), _MARGIN_PIXELS, np.inf)
    ends = np.reshape(size, (2, 1, 1)) + _MARGIN_PIXELS
    is_aside = (scaled < -_MARGIN_PIXELS * depths).all(1) | (scaled > ends * depths).all(1)
    return np.where(is_aside.any(0) | (depths <= 0).all(0), 0, [pixels.min(1) - margin, pixels.max(1) + margin])


def _cone_outlines(camera: Camera, seen: np.ndarray, radii: np.ndarray) -> tuple[Any, Any, Any]:
    """Image points (2×16×N) round the spheres; which spheres look too large for that; and which are out of sight."""
    assert camera.distortion is not None and camera.k is not None and camera.size is not None
    widest = widest_angle(camera.k, camera.size, camera.distortion, camera.fisheye)
    sines = radii / (np.linalg.norm(seen, axis=0) + 1e-300)
    spread = np.where(sines < 1, np.arcsin(np.minimum(sines, 1)), math.pi)
    angle, turn = np.arctan2(np.hypot(seen[0], seen[1]), seen[2]), np.arctan2(seen[1], seen[0])
    along, (outward, around) = np.cos(spread), np.sin(spread) * _CIRCLE
    sideways, forward = along * np.sin(angle) + outward * np.cos(angle), along * np.cos(angle) - outward * np.sin(angle)
    # A lens's model means nothing outside the picture, so what lies there is drawn back toward it.
    angles = np.minimum(np.arctan2(np.hypot(sideways, around), forward), widest)
    turns = turn + np.arctan2(around, sideways)
    directions = np.stack([np.sin(angles) * np.cos(turns), np.sin(angles) * np.sin(turns), np.cos(angles)], -1)
    outlines = np.moveaxis(distorted(directions, camera.distortion, camera.fisheye), -1, 0)
    return outlines, (spread > _WIDE_CONE) | (angle + spread > 3), angle - spread > 1.1 * widest
