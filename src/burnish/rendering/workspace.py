"""The buffers and targets that frames are drawn in. They grow to the largest batch and are then reused."""

from functools import cached_property
from typing import Any

import numpy as np

from burnish.gpu import Device
from burnish.gpu.staging import StagingBuffer

_TARGET_SLACK = 2  # a pass clears all of its target, so one that is this much too large is made anew
_GROWTH = 1.25


class Workspace:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._buffers: dict[str, Any] = {}
        self._sizes: dict[str, int] = {}
        self._written: dict[str, bytes] = {}
        self._targets: dict[str, Any] = {}
        self._target_size = (0, 0)

    @cached_property
    def staging(self) -> StagingBuffer:
        """For reading a count in the middle of a batch."""
        return StagingBuffer(self._device, 16)

    def buffer(self, name: str, size: int, usage: str = "STORAGE", room: float = _GROWTH) -> Any:
        """A buffer of at least `size` bytes. If one must be made, it is `room` times as large."""
        if self._sizes.get(name, -1) < size:
            largest = self._device.limits["max-storage-buffer-binding-size"] // 16 * 16
            self._sizes[name] = max(size, min(int(size * room), largest))
            self._buffers[name] = self._device.buffer(self._sizes[name], usage)
            self._written.pop(name, None)
        return self._buffers[name]

    def uniform(self, name: str, records: np.ndarray, capacity: int = 1) -> Any:
        buffer, content = self.buffer(name, records.itemsize * capacity, "UNIFORM", 1), records.tobytes()
        if self._written.get(name) != content:
            self._device.write(buffer, records)
            self._written[name] = content
        return buffer

    def target(self, name: str, size: tuple[int, int], format: str) -> Any:
        """A view of at least this size, and of the same size as the other targets."""
        width, height = max(size[0], self._target_size[0]), max(size[1], self._target_size[1])
        fitting = (width, height) if width * height <= _TARGET_SLACK * size[0] * size[1] else size
        if fitting != self._target_size:
            self._targets, self._target_size = {}, fitting
        if name not in self._targets:
            self._targets[name] = self._device.texture(fitting, format, "RENDER_ATTACHMENT").create_view()
        return self._targets[name]
