"""What the studio asks of a renderer, one pass at a time, on the device's thread or in a process of their own."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.rendering import Frame
from burnish.rendering.interactive import InteractiveRenderer
from burnish.scene import Camera, Scene


class TraceKey(NamedTuple):
    """Names a trace. One for each purpose can be under way at a time."""

    purpose: Literal["screen", "file"]
    identity: object


class Traced(NamedTuple):
    pixels: np.ndarray
    samples: int


class PassRenderer:
    def __init__(self, device: str | None = None) -> None:
        self._renderer = InteractiveRenderer(device)
        self._traces: dict[str, tuple[object, Iterator[Frame]]] = {}  # by purpose

    def render(self, scene: Scene, camera: Camera, name: str, options: dict[str, Any]) -> np.ndarray:
        return getattr(self._renderer.render(scene, camera, passes=[name], **options), name)

    def preview(self, scene: Scene, camera: Camera, name: str, options: dict[str, Any]) -> np.ndarray:
        return getattr(self._renderer.render_preview(scene, camera, passes=[name], **options), name)

    def tiles(
        self, scene: Scene, camera: Camera, name: str, options: dict[str, Any], side: Callable[[], int]
    ) -> Iterator[tuple[int, np.ndarray]]:
        """After each tile, the number of its pixels and the picture so far."""
        for count, frame in self._renderer.render_tiles(scene, camera, side, passes=[name], **options):
            yield count, getattr(frame, name)

    def trace(self, scene: Scene, camera: Camera, name: str, options: dict[str, Any], run: TraceKey) -> Traced:
        """The next, finer picture of the trace `run`. Another run, or one that has ended, starts afresh."""

        def stop_if_dropped(*_: int) -> None:
            if run.purpose not in self._traces:
                raise BurnishError("the trace was dropped")

        key = scene, name, options, run
        earlier, frames = self._traces.get(run.purpose, (None, iter(())))
        frame = next(frames, None) if earlier == key else None
        if frame is None:
            frames = self._renderer.render_progressive(
                scene, camera, passes=[name], progress=stop_if_dropped, **options
            )
            self._traces[run.purpose] = key, frames
            frame = next(frames)
        return Traced(getattr(frame, name), frame.samples or options["samples"])  # a data pass is whole at once

    def drop(self, run: TraceKey) -> None:
        """Any thread may call this. The trace stops within a step, even in the middle of a sample."""
        self._traces.pop(run.purpose, None)

    def close(self) -> None:
        self._traces.clear()
        self._renderer.close()
