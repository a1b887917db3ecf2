"""Render for a live picture: small drafts in motion, and at rest the whole in tiles that can be abandoned."""

import math
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from typing import Any, Literal

import numpy as np

from burnish.rendering import Renderer
from burnish.scene import Camera, Scene
from burnish.studio.worker import Worker

Size = tuple[int, int]
# While a control is held but still, the picture is a full-size draft: the occlusion bake could not be abandoned.
Pace = Literal["moving", "held", "resting"]

# Tells whoever asked for the current work what share of it is done.
report_progress: ContextVar[Callable[[float], Awaitable[None]]] = ContextVar("report_progress")

_MOTION_SECONDS = 0.055
_TILE_SECONDS = 0.06  # the longest that a new drag should wait for a refinement to give way
_FEWEST_PIXELS = 16_000


class _Budget:
    """How many pixels fit in some time. It moves in steps, so one slow frame (a shader compiling) costs little."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.pixels = 4 * _FEWEST_PIXELS

    def spend(self, pixels: int, render: Callable[[], np.ndarray]) -> np.ndarray:
        start = time.perf_counter()
        result = render()
        seconds = time.perf_counter() - start
        if seconds > 1.3 * self._seconds:
            self.pixels = max(self.pixels // 2, _FEWEST_PIXELS)
        elif seconds < 0.6 * self._seconds and 2 * pixels > self.pixels:
            self.pixels *= 2
        return result


class Painter:
    """Has its own Renderer, because a Renderer keeps only what its latest scene uses."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._renderer = worker, Renderer()
        self._motion, self._tile = _Budget(_MOTION_SECONDS), _Budget(_TILE_SECONDS)

    async def whole(self, scene: Scene, camera: Camera, size: Size, name: str, **options: Any) -> np.ndarray:
        """One pass, exactly as `burnish render` gives it."""
        return await self._worker.run(partial(self._render, scene, camera, size, name, options))

    async def paint(
        self, scene: Scene, camera: Camera, size: Size, name: str, pace: Pace = "resting", **options: Any
    ) -> np.ndarray:
        """One pass. In motion it may be smaller than `size`."""
        options["quality"] = "default" if pace == "resting" else "draft"

        async def timed(budget: _Budget, camera: Camera, size: Size) -> np.ndarray:
            job = partial(self._render, scene, camera, size, name, options)
            return await self._worker.run(partial(budget.spend, math.prod(size), job))

        if pace == "moving":
            shrink = min(1, math.sqrt(self._motion.pixels / math.prod(size)))
            return await timed(self._motion, camera, (math.ceil(size[0] * shrink), math.ceil(size[1] * shrink)))
        if any(item.material.values.get("transmission") for item in scene.objects):  # glass sees across tiles
            return await self.whole(scene, camera, size, name, **options)
        (width, height), bands, top = size, [], 0
        while top < height:
            side = math.isqrt(self._tile.pixels)
            rows, columns, tiles = _even_step(height - top, side), _even_step(width, side), []
            for left in range(0, width, columns):
                part = min(columns, width - left), rows
                tiles.append(await timed(self._tile, cropped(camera, size, (left, top), part), part))
                await report_progress.get()((top + rows * (left + part[0]) / width) / height)
            bands.append(np.hstack(tiles))
            top += rows
        return np.vstack(bands)

    def close(self) -> None:
        self._worker.leave(self._renderer.close)

    def _render(self, scene: Scene, camera: Camera, size: Size, name: str, options: dict[str, Any]) -> np.ndarray:
        return getattr(self._renderer.render(scene, camera, size=size, passes=[name], **options), name)


def _even_step(length: int, near: int) -> int:
    return math.ceil(length / max(1, round(length / near)))


def cropped(camera: Camera, size: Size, corner: Size, part: Size) -> Camera:
    """The camera that sees `part` pixels, from `corner` on, of the picture that `camera` takes at `size`."""
    k = camera.intrinsics(size)
    k[:2, 2] -= corner
    if not camera.is_orthographic:
        return Camera(camera.world_from_camera, k=k, size=part, near=camera.near, far=camera.far)
    right, down = (np.divide(part, 2) - k[:2, 2]) / k[1, 1]
    pose = camera.world_from_camera.copy()
    pose[:, 3] = pose @ (right, -down, 0, 1)
    return Camera(pose, height=part[1] / k[1, 1], near=camera.near, far=camera.far)
