"""Coloured points on the surface, for Gaussian splatting to start from."""

import math
from pathlib import Path

import numpy as np

from burnish.dataset.layouts.base import OPENCV_AXES, FolderLayout
from burnish.dataset.lenses import lens_kind
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Stage
from burnish.rendering import Frame

_POINTS = 10_000
_CANDIDATES_A_POINT = 50  # pixels on a grid; to search every pixel would cost as much as encoding the depth


class LayoutWithPoints(FolderLayout):
    """`points` has for each shot rows of u, v, x, y, z, red, green and blue."""

    most_sampled_views = _POINTS

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        super().__init__(place, stage, settings)
        self.points = dict.fromkeys(range(stage.count), np.empty((0, 8)))
        firsts = range(0, stage.count, len(stage.times))  # a model that moves is sampled at its first moment
        self._sampled = firsts[:: -(-len(firsts) // self.most_sampled_views)]
        self.passes.add("depth")
        if _lens_kinds(stage, settings) - {"pinhole", "orthographic"}:
            self.passes.add("position")

    def encode(self, index: int, frame: Frame) -> None:
        super().encode(index, frame)
        if index in self._sampled:
            self.points[index] = self._seen(index, frame, -(-_POINTS // len(self._sampled)))

    def _seen(self, index: int, frame: Frame, wanted: int) -> np.ndarray:
        coarse = max(1, math.isqrt(frame.depth.size // (_CANDIDATES_A_POINT * wanted + 1)))
        for step in (coarse, 1):
            grid = frame.depth[step // 2 :: step, step // 2 :: step]
            covered = np.flatnonzero(grid > 0)
            if len(covered) >= wanted:
                break
        chosen = np.random.default_rng(index).permutation(covered)[:wanted]
        rows, columns = (step * each + step // 2 for each in np.divmod(chosen, grid.shape[1]))
        pixels = np.column_stack([columns + 0.5, rows + 0.5, np.ones(len(rows))])
        if "position" in self.passes:
            in_world = frame.position[rows, columns]
        else:
            camera = self.cameras[index]
            in_camera = pixels @ np.linalg.inv(camera.intrinsics(self.size)).T
            in_camera[:, 2 if camera.is_orthographic else 0 :] *= frame.depth[rows, columns, None]
            in_world = in_camera @ (camera.world_from_camera @ OPENCV_AXES)[:3, :3].T + camera.eye
        return np.column_stack([pixels[:, :2], in_world, frame.rgba[rows, columns, :3]])


def _lens_kinds(stage: Stage, settings: Settings) -> set[str]:
    own = [stage.scene.camera, *stage.scene.cameras] if settings.cameras == "own" else []
    return {lens_kind(camera) for camera in settings.given_cameras or own if camera}
