"""The two things that the studio asks of a Renderer, on the device's thread or in a process of their own."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from burnish.rendering import Frame, Renderer
from burnish.scene import Camera, Scene


class Traced(NamedTuple):
    pixels: np.ndarray
    samples: int


class Easel:
    def __init__(self, device: str | None = None) -> None:
        self._renderer = Renderer(device)
        self._tracing: tuple[object, Iterator[Frame]] | None = None

    def render(self, scene: Scene, camera: Camera, name: str, options: dict[str, Any]) -> np.ndarray:
        return getattr(self._renderer.render(scene, camera, passes=[name], **options), name)

    def trace(self, scene: Scene, camera: Camera, name: str, options: dict[str, Any], run: object) -> Traced:
        """The next, finer picture of the trace `run`. Another run, or one that has ended, starts afresh."""
        key = scene, name, options, run
        frame = next(self._tracing[1], None) if self._tracing and self._tracing[0] == key else None
        if frame is None:
            self._tracing = key, self._renderer.render_progressive(scene, camera, passes=[name], **options)
            frame = next(self._tracing[1])
        return Traced(getattr(frame, name), frame.samples)

    def close(self) -> None:
        self._tracing = None
        self._renderer.close()
