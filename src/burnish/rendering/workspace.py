"""The buffers and targets that frames are drawn in. They grow to the largest batch and are then reused."""

from typing import Any

import numpy as np

from burnish.gpu import Binder, Device

_UNIFORM_STRIDE = 256  # WebGPU's alignment for a binding's offset
_TARGET_SLACK = 2  # a pass clears all of its target, so one that is this much too large is made anew


class Workspace:
    def __init__(self, device: Device, binder: Binder) -> None:
        self._device, self._binder = device, binder
        self._buffers: dict[str, Any] = {}
        self._targets: dict[str, Any] = {}
        self._target_size = (0, 0)

    def buffer(self, name: str, size: int, usage: str = "STORAGE", room: float = 1) -> Any:
        """A buffer of at least `size` bytes. If one must be made, it is `room` times as large."""
        if name not in self._buffers or self._buffers[name].size < size:
            self._binder.clear()
            largest = self._device.limits["max-storage-buffer-binding-size"] // 16 * 16
            self._buffers[name] = self._device.buffer(max(size, min(int(size * room), largest)), usage)
        return self._buffers[name]

    def uniform(self, name: str, records: np.ndarray, capacity: int = 1) -> Any:
        buffer = self.buffer(name, records.itemsize * capacity, "UNIFORM")
        self._device.write(buffer, records)
        return buffer

    def numbers(self, count: int) -> list[tuple[Any, int, int]]:
        """Uniform bindings that hold 0, 1, 2 and so on."""
        before = self._buffers.get("numbers")
        buffer = self.buffer("numbers", count * _UNIFORM_STRIDE, "UNIFORM")
        if buffer is not before:
            self._device.write(buffer, np.arange(count, dtype=np.uint32).repeat(_UNIFORM_STRIDE // 4))
        return [(buffer, index * _UNIFORM_STRIDE, 16) for index in range(count)]

    def target(self, name: str, size: tuple[int, int], format: str) -> Any:
        """A view of at least this size, and of the same size as the other targets."""
        width, height = max(size[0], self._target_size[0]), max(size[1], self._target_size[1])
        fitting = (width, height) if width * height <= _TARGET_SLACK * size[0] * size[1] else size
        if fitting != self._target_size:
            self._binder.clear()
            self._targets, self._target_size = {}, fitting
        if name not in self._targets:
            self._targets[name] = self._device.texture(fitting, format, "RENDER_ATTACHMENT").create_view()
        return self._targets[name]
