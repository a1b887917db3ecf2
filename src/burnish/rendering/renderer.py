"""The renderer, which keeps scenes on the device from one frame to the next."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from burnish.errors import BurnishError, BurnishWarning, DeviceError
from burnish.gpu import Device, open_device
from burnish.gpu.device import refuse_after_fork
from burnish.parameters import Parameter
from burnish.rendering import stream
from burnish.rendering.annotations import subjects_of
from burnish.rendering.batch import Batch, batch_arrays
from burnish.rendering.diagnosis import diagnose
from burnish.rendering.frame import Frame
from burnish.rendering.options import FLOWS, Options
from burnish.rendering.raster_queue import RasterQueue
from burnish.rendering.residence import Residence
from burnish.rendering.stream import Capture, View
from burnish.rendering.traced import traced_frames
from burnish.scene import Camera, Scene, frame_scene

_ASSET_BUDGET = Parameter("asset_budget", "integer", None, "Bytes.", 0)
_OF_OBJECTS = frozenset((*FLOWS, "annotations"))  # the passes that need to know more than a snapshot holds


class Renderer:
    """Renders on one device: `cpu`, `gpu`, `gpu:N`, or an adapter's index, back end or name. By default, the best.

    Meshes, textures and environments stay on the device for as long as the program holds them, within `asset_budget`
    bytes: by default a quarter of the device's memory. The options of every method are those of docs/rendering.md.
    """

    _scenes_kept = 4  # on the device at once

    def __init__(self, device: str | int | None = None, *, asset_budget: int | None = None) -> None:
        self._asset_budget = None if asset_budget is None else _ASSET_BUDGET.check(asset_budget)
        self._device: Device = open_device(device)
        self.adapter = str(self._device.adapter)
        self._forget()

    def _forget(self) -> None:
        self._residence = Residence(self._device, self._asset_budget, self._scenes_kept)
        self._queue = RasterQueue(self._device)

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
        (frame,) = self.render_frames([(scene, camera)], **options)
        return frame

    def render_views(self, scene: Scene, cameras: Iterable[Camera], **options: Any) -> Iterator[Frame]:
        """A frame for each camera, in order and in bounded memory, of the scene as it is at the first of them."""
        _check_scene(scene)
        _check_cameras("render_views", cameras)
        checked = Options.of(options)
        return self._frames(self._views_of_one(scene, cameras, checked), checked)

    def render_frames(self, steps: Iterable[tuple[Scene, Camera | None]], **options: Any) -> Iterator[Frame]:
        """A frame for each (scene, camera), in order and in bounded memory.

        Each is captured when it is yielded, so a generator may edit one scene, or give different ones.
        """
        if not isinstance(steps, Iterable):
            raise BurnishError(f"render_frames needs pairs of a scene and a camera, not {steps!r:.60}")
        checked = Options.of(options)
        return self._frames((self._view_of(step, checked) for step in steps), checked)

    def render_progressive(self, scene: Scene, camera: Camera | None = None, **options: Any) -> Iterator[Frame]:
        """Traced frames of the scene as it is now, with ever more `frame.samples`. The last is what `render` gives."""
        checked = Options.of({"quality": "traced", **options})
        return self._frames([self._view_of((scene, camera), checked)], checked, is_progressive=True)

    def render_batch(
        self, scene: Scene, cameras: Iterable[Camera], *, out: Mapping[str, Any] | None = None, **options: Any
    ) -> Batch:
        """All the cameras' views, as one array for each pass. `out` gives arrays or host tensors to write them into."""
        _check_scene(scene)
        _check_cameras("render_batch", cameras)
        named = {"passes": list(out)} if isinstance(out, Mapping) and out else {}
        checked = Options.of(named | options)
        views = list(self._views_of_one(scene, cameras, checked))
        if len(sizes := {view.size for view in views}) > 1:
            raise BurnishError(f"a batch's views need one size, but its cameras have {sorted(sizes)}; give size=")
        size = views[0].size if views else stream.picture_size(checked.size, None, scene.background)
        passes: dict[str, Any] = batch_arrays(checked.passes, len(views), size, {} if out is None else out)
        for index, view in enumerate(views):
            view.row = stream.Row(passes, index)
            view.passes = {name: array[index] for name, array in passes.items()}
        annotations, samples = [], []
        for view, frame in zip(views, self._frames(views, checked), strict=True):
            annotations.append(frame.passes.get("annotations"))
            samples.append(frame.samples)
            for name in passes:
                if frame.passes[name] is not view.passes[name]:  # traced light is developed on the host
                    view.passes[name][...] = frame.passes[name]
        if "annotations" in checked.passes:
            passes["annotations"] = annotations
        return Batch([view.camera for view in views], passes, samples)

    def _captured(self, scene: Scene, options: Options) -> Capture:
        refuse_after_fork()
        with self._device.lock:
            resident = self._residence.of(scene)
            snapshot = resident.capture(scene, options.shading)
        if _OF_OBJECTS.isdisjoint(options.passes):
            return Capture(resident, snapshot)
        shown = [item for item in scene.objects if item.shown]
        return Capture(
            resident, snapshot, subjects_of(shown) if "annotations" in options.passes else None, scene, shown
        )

    def _views_of_one(self, scene: Scene, cameras: Iterable[Camera], options: Options) -> Iterator[View]:
        capture = self._captured(scene, options)
        for camera in cameras:
            if camera is None:
                raise BurnishError("a view needs a bn.Camera, not None")
            yield View(capture, camera, stream.picture_size(options.size, camera, capture.snapshot.film[0]))

    def _view_of(self, step: Any, options: Options) -> View:
        if not isinstance(step, tuple | list) or len(step) != 2:
            raise BurnishError(f"each step of render_frames must be (scene, camera), not {step!r:.60}")
        scene, camera = step
        _check_scene(scene)
        if camera is None:
            camera = scene.camera or frame_scene(scene, stream.picture_size(options.size, None, scene.background))
        return View(self._captured(scene, options), camera, stream.picture_size(options.size, camera, scene.background))

    def _frames(self, views: Iterable[View], options: Options, is_progressive: bool = False) -> Iterator[Frame]:
        """The stream takes views ahead. If taking one fails, the frames before it are delivered before the error is."""
        if any(name in options.passes for name in FLOWS):
            views = stream.with_neighbours(views)
        errors: list[Exception] = []
        views = stream.until_error(views, errors)
        if options.quality == "traced" and options.is_lit:
            yield from traced_frames(views, options, self._queue.rasterised, is_progressive)
        else:
            yield from (view.frame() for view in self._queue.rasterised(views, options))
        if errors:
            raise errors.pop()


def _check_cameras(method: str, cameras: Any) -> None:
    if not isinstance(cameras, Iterable):
        raise BurnishError(f"{method} needs a list of cameras, such as bn.orbit gives, not {cameras!r:.60}")


def _check_scene(scene: Any) -> None:
    if not isinstance(scene, Scene):
        raise BurnishError(f"a render needs a bn.Scene, such as bn.load gives, not {scene!r:.60}")


_shared_renderers: dict[str | int | None, Renderer] = {}


def render(scene: Scene, camera: Camera | None = None, *, device: str | int | None = None, **options: Any) -> Frame:
    """One frame, from a renderer that is kept for the next call. A picture that shows nothing gets a warning."""
    if device not in _shared_renderers:
        _shared_renderers[device] = Renderer(device)
    try:
        frame = _shared_renderers[device].render(scene, camera, **options)
    except DeviceError:
        _shared_renderers.pop(device, None)  # the next call opens the device again
        raise
    if "rgba" in frame.passes and (message := diagnose(frame.rgba, scene, options.get("exposure"))):
        warnings.warn(message, BurnishWarning, stacklevel=2)
    return frame
