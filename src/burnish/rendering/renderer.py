"""The renderer, which keeps a scene on the device from one frame to the next."""

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Self

import numpy as np

from burnish.errors import BurnishError, DeviceError
from burnish.gpu import Device, open_device
from burnish.gpu.device import refuse_after_fork
from burnish.rendering import stream
from burnish.rendering.frame import Frame
from burnish.rendering.options import Options
from burnish.rendering.raster.integrator import RasterIntegrator
from burnish.rendering.raster.passes.backdrop import Backdrop
from burnish.rendering.readback import Readback, Staging
from burnish.rendering.setting import Setting
from burnish.rendering.views import Tile
from burnish.scene import Camera, Scene, frame_scene


class Renderer:
    """Renders on one device: `cpu`, `gpu`, `gpu:N`, or an adapter's index, back end or name. By default, the best.

    Options of `render` and `render_views`: `size`, `passes`, `shadows`, `quality`, `exposure`, `tonemap`, `gamma`
    and `shading`.
    """

    def __init__(self, device: str | int | None = None) -> None:
        self._device: Device = open_device(device)
        self.adapter = str(self._device.adapter)
        # On a GPU, one batch is drawn and one is copied while the caller reads a third; on a CPU, copying is quick.
        # OpenGL cannot wait for one batch while it is given the next.
        adapter = self._device.adapter
        self._batches_ahead = 0 if adapter.backend == "OpenGL" else 1 if adapter.is_cpu else 2
        self._forget()

    def _forget(self) -> None:
        self._setting: Setting | None = None
        self._backdrop: Backdrop | None = None
        self._job: _Job | None = None
        self._staging = Staging(self._device, self._batches_ahead + 1)

    def close(self) -> None:
        """Free what is held on the device. Frames stay valid."""
        refuse_after_fork()
        with self._device.lock:
            self._forget()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def render(self, scene: Scene, camera: Camera | None = None, **options: Any) -> Frame:
        """One frame. Without a camera, the scene's own is taken, or one that shows everything."""
        if camera is None and isinstance(scene, Scene):
            camera = scene.camera or frame_scene(scene, options.get("size") or stream.DEFAULT_SIZE)
        (frame,) = self.render_views(scene, [camera], **options)
        return frame

    def render_views(self, scene: Scene, cameras: Iterable[Camera], **options: Any) -> Iterator[Frame]:
        """A frame for each camera, in order and in bounded memory. Views are drawn ahead, so edit the scene after."""
        if not isinstance(scene, Scene):
            raise BurnishError(f"a render needs a bn.Scene, such as bn.load gives, not {scene!r:.60}")
        if not isinstance(cameras, Iterable):
            raise BurnishError(f"render_views needs a list of cameras, such as bn.orbit gives, not {cameras!r:.60}")
        return stream.frames(self._tiles(_Job(scene, Options.of(options)), cameras))

    def render_frames(self, steps: Iterable[tuple[Scene, Camera | None]], **options: Any) -> Iterator[Frame]:
        """A frame for each (scene, camera). Each is captured when it is yielded, so one scene may be edited."""
        return (self.render(scene, camera, **options) for scene, camera in steps)

    def _tiles(self, job: "_Job", cameras: Iterable[Camera]) -> Iterator[tuple[Tile, dict[str, np.ndarray]]]:
        with self._working_on(job):
            plan = stream.batches(cameras, job.options.size, job.painter.tile_size, job.painter.batch_size)
        waiting: list[tuple[list[Tile], Readback]] = []
        for tiles, tile_size in plan:
            with self._working_on(job):
                waiting.append((tiles, self._submit(job, tiles, tile_size)))
                for _, readback in waiting[: -1 if self._batches_ahead else None]:
                    readback.start_copying()
            if len(waiting) > self._batches_ahead:
                yield from self._collect(*waiting.pop(0))
        for batch in waiting:
            yield from self._collect(*batch)

    @contextmanager
    def _using_device(self) -> Iterator[None]:
        import wgpu

        refuse_after_fork()
        with self._device.lock:
            try:
                yield
            except wgpu.GPUError as error:
                self._forget()
                raise DeviceError(f"{self.adapter} failed: {' '.join(error.message.split())}") from error

    @contextmanager
    def _working_on(self, job: "_Job") -> Iterator[None]:
        """Hold the device, with the job's scene on it. Another render may have come between two of its batches."""
        with self._using_device():
            if self._job is not job:
                self._job = None
                self._setting = self._setting or Setting(self._device)
                job.prepare(self._device, self._setting)
                self._job = job
            yield

    def _submit(self, job: "_Job", tiles: list[Tile], tile_size: tuple[int, int]) -> Readback:
        behind = self._paint_backdrop(job.backdrop_painter, tiles[0]) if job.backdrop_painter else {}
        encoder, _ = job.painter.paint(tiles, tile_size, behind)
        shape = (len(tiles), tile_size[1], tile_size[0])
        return Readback(self._device, encoder, job.painter.output, job.painter.kind, shape, self._staging)

    def _paint_backdrop(self, painter: RasterIntegrator, tile: Tile) -> dict[str, Any]:
        """Draw the whole picture without its glass, in one tile."""
        shrink = max(1, max(tile.size) / painter.longest_side)
        size = max(1, round(tile.size[0] / shrink)), max(1, round(tile.size[1] / shrink))
        if self._backdrop is None or self._backdrop.size != size:
            self._backdrop = Backdrop(self._device, size)
        encoder, views = painter.paint([Tile(tile.camera, size)], size, {})
        self._device.queue.submit([encoder.finish()])
        self._backdrop.fill(
            painter.output, views.picture_from_world[0] / np.array([[painter.kind.supersample]] * 2 + [[1]])
        )
        return self._backdrop.resources

    def _collect(self, tiles: list[Tile], readback: Readback) -> Iterable[tuple[Tile, dict[str, np.ndarray]]]:
        with self._using_device():
            return zip(tiles, readback.collect(), strict=True)


class _Job:
    """One call's scene and options, with the painters that draw them."""

    def __init__(self, scene: Scene, options: Options) -> None:
        self.scene, self.options = scene, options

    def prepare(self, device: Device, setting: Setting) -> None:
        setting.update(self.scene, self.options)
        self.painter = RasterIntegrator(device, setting, self.scene, self.options)
        self.backdrop_painter = None
        if self.painter.has_glass:
            behind = dataclasses.replace(self.options, passes=["radiance"])
            self.backdrop_painter = RasterIntegrator(device, setting, self.scene, behind, skips_glass=True)


@cache
def _shared_renderer(device: str | int | None) -> Renderer:
    return Renderer(device)


def render(scene: Scene, camera: Camera | None = None, *, device: str | int | None = None, **options: Any) -> Frame:
    """One frame, from a renderer that is kept for the next call. See `Renderer` for the options."""
    return _shared_renderer(device).render(scene, camera, **options)
