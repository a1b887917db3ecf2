"""Render for a live picture: small while things move, and at rest the whole, in steps that can be abandoned."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from burnish.scene import Camera, Scene
from burnish.studio.cost import CostModel
from burnish.studio.pass_renderer import PassRenderer, Traced, TraceKey
from burnish.studio.render_process import RenderProcess
from burnish.studio.settings import Pace, Size
from burnish.studio.worker import Worker

# Tells whoever asked for the current work what share of it is done.
report_progress: ContextVar[Callable[[float], Awaitable[None]]] = ContextVar("report_progress")

_MOTION_SECONDS = 0.05
_TILE_SECONDS = 0.06  # the longest that a new drag should wait for a refinement to give way
_TRACE_SECONDS = 0.25  # between pictures, so that a fast device does not spend its time on sending them
_FEWEST_MOTION_PIXELS = 16_000
_FEWEST_TILE_PIXELS = 32_000  # in smaller tiles, a CPU spends most of its time on what each of them repeats
_TRIANGLES_A_TILE_PIXEL = 8  # each tile goes through all triangles, so more of them call for larger tiles


class _Budget:
    """How many pixels fit in some time. It moves in steps, so one slow frame (a shader compiling) costs little."""

    def __init__(self, seconds: float, fewest: int) -> None:
        self._seconds, self._fewest = seconds, fewest
        self.pixels = 2 * fewest

    def spend(self, render: Callable[[], tuple[int, np.ndarray]]) -> tuple[int, np.ndarray]:
        """`render` gives the number of pixels that it drew, and the picture."""
        start = time.perf_counter()
        count, picture = render()
        seconds = time.perf_counter() - start
        if seconds > 1.3 * self._seconds:
            self.pixels = max(self.pixels // 2, self._fewest)
        elif seconds < 0.6 * self._seconds and 2 * count > self.pixels:
            self.pixels *= 2
        return count, picture


class Viewport:
    """Draws one view's pictures. Only work that is soon over goes to the device's thread, which all tabs share."""

    def __init__(self, worker: Worker, costs: CostModel) -> None:
        self._worker, self._costs = worker, costs
        self._renderer, self._process = PassRenderer(worker.request), RenderProcess(worker.request)
        self._motion = _Budget(_MOTION_SECONDS, _FEWEST_MOTION_PIXELS)
        self._tile = _Budget(_TILE_SECONDS, _FEWEST_TILE_PIXELS)

    async def whole(self, scene: Scene, camera: Camera, size: Size, name: str, **options: Any) -> np.ndarray:
        """One pass, exactly as `burnish render` gives it."""
        if options.get("quality") != "traced":
            return await self._run("render", scene, camera, name, options | {"size": size})
        run = TraceKey("file", time.monotonic_ns())
        while (traced := await self.trace(scene, camera, size, name, run, **options)).samples < options["samples"]:
            await report_progress.get()(traced.samples / options["samples"])
        return traced.pixels

    async def trace(self, scene: Scene, camera: Camera, size: Size, name: str, run: TraceKey, **options: Any) -> Traced:
        """A finer picture than the call before gave, if that had the same `run`, scene and options."""
        step = partial(self._run, "trace", scene, camera, name, options | {"size": size}, run)
        end = time.monotonic() + _TRACE_SECONDS
        try:
            while (traced := await step()).samples < options["samples"] and time.monotonic() < end:
                pass
        except asyncio.CancelledError:
            self._renderer.drop(run)
            raise
        return traced

    async def draw(
        self, scene: Scene, camera: Camera, size: Size, name: str, pace: Pace = "resting", **options: Any
    ) -> np.ndarray:
        """One pass. In motion it may be smaller than `size`, and of a heavy scene it is a sketch."""
        if pace == "moving":
            return await self._in_motion(scene, camera, size, name, options)
        cost = self._costs.estimate(scene)
        if cost.is_heavy or options.get("quality") == "traced":
            return await self.whole(scene, camera, size, name, **options)
        self._process.close_if_idle()  # frees the memory of a scene that has gone

        def side() -> int:
            return math.isqrt(max(self._tile.pixels, int(cost.total / _TRIANGLES_A_TILE_PIXEL)))

        tiles, done = self._renderer.tiles(scene, camera, name, options | {"size": size}, side), 0
        while done < math.prod(size):
            count, picture = await self._worker.run(partial(self._tile.spend, tiles.__next__))
            done += count
            await report_progress.get()(done / math.prod(size))
        if self._worker.device.adapter.is_cpu:  # compile the preview's shaders now, and not when the next drag starts
            self._worker.leave(partial(self._renderer.preview, scene, camera, name, options | {"size": 8}))
        return picture

    def close(self) -> None:
        self._process.close()
        self._worker.leave(self._renderer.close)

    async def _in_motion(
        self, scene: Scene, camera: Camera, size: Size, name: str, options: dict[str, Any]
    ) -> np.ndarray:
        shrink = min(1, math.sqrt(self._motion.pixels / math.prod(size)))
        small = math.ceil(size[0] * shrink), math.ceil(size[1] * shrink)
        sketch = await asyncio.to_thread(self._costs.sketch, scene, camera)
        # A CPU takes up to a second to bake occlusion, however small the picture.
        render = self._renderer.preview if self._worker.device.adapter.is_cpu else self._renderer.render

        def job() -> tuple[int, np.ndarray]:
            return math.prod(small), render(sketch, camera, name, options | {"size": small})

        return (await self._worker.run(partial(self._motion.spend, job)))[1]

    async def _run(
        self, method: str, scene: Scene, camera: Camera, name: str, options: dict[str, Any], *more: Any
    ) -> Any:
        # Without a GPU there are usually few cores too, and denoising a picture takes them seconds.
        denoises_slowly = options.get("denoise") and self._worker.device.adapter.is_cpu
        if denoises_slowly or self._costs.estimate(scene).is_heavy:
            return await self._process.call(method, scene, camera, name, options, *more)
        return await self._worker.run(partial(getattr(self._renderer, method), scene, camera, name, options, *more))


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
