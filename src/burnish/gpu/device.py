"""One device a process, with buffers, textures and kernels made from NumPy arrays and WGSL."""

import os
import threading
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from burnish.errors import DeviceError
from burnish.gpu.adapters import Adapter, choose, quiet_driver
from burnish.gpu.pipeline import Kernel, Resources, groups_for
from burnish.wgsl import Source

_OPTIONAL_FEATURES = {"shader-int64", "shader-int64-atomic-min-max"}
_KERNELS_KEPT = 256

_opening = threading.Lock()
_first_device: "Device | None" = None
_owner_pid: int | None = None


class Device:
    """A wgpu device (`raw`). Threads that share it hold `lock` while they use it."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.features = _OPTIONAL_FEATURES & set(adapter.raw.features)
        with quiet_driver():
            self.raw = adapter.raw.request_device_sync(required_features=sorted(self.features))
        self.queue = self.raw.queue
        self.limits: dict[str, int] = self.raw.limits
        self.lock = threading.RLock()
        self.sampler = cache(self.raw.create_sampler)
        self._kernel = lru_cache(_KERNELS_KEPT)(lambda source, entry: Kernel(self.raw, source, entry))

    def kernel(self, source: Source, entry: str = "main") -> Kernel:
        """The compute pipeline for `source`, compiled once for each distinct text."""
        return self._kernel(source, entry)

    def buffer(self, content: np.ndarray | int, usage: str = "STORAGE") -> Any:
        """A buffer that holds an array, or that many zero bytes. It can always be written and read back."""
        size = content.nbytes if isinstance(content, np.ndarray) else int(content)
        buffer = self.raw.create_buffer(size=max(16, size + -size % 16), usage=f"{usage}|COPY_SRC|COPY_DST")
        if isinstance(content, np.ndarray) and size:
            self.write(buffer, content)
        return buffer

    def uniform(self, content: np.ndarray | int) -> Any:
        return self.buffer(content, "UNIFORM")

    def write(self, buffer: Any, content: np.ndarray, offset: int = 0) -> None:
        self.queue.write_buffer(buffer, offset, _bytes_of(content))

    def read(self, buffer: Any, dtype: Any, count: int | None = None) -> np.ndarray:
        """The first `count` items of a buffer, after all submitted work."""
        size = None if count is None else count * np.dtype(dtype).itemsize
        return np.frombuffer(self.queue.read_buffer(buffer, 0, size), dtype)

    def texture(self, size: tuple[int, ...], format: str, usage: str = "COPY_DST", levels: int = 1) -> Any:
        """A 2D texture of (width, height) or (width, height, layers) that shaders can read."""
        return self.raw.create_texture(
            size=(*size, 1)[:3], format=format, usage=f"TEXTURE_BINDING|{usage}", mip_level_count=levels
        )

    def write_texture(self, texture: Any, pixels: np.ndarray, level: int = 0, at: tuple[int, int] = (0, 0)) -> None:
        """Write H×W×C or layers×H×W×C pixels, which have the texture's own texel layout."""
        height, width, channels = pixels.shape[-3:]
        self.queue.write_texture(
            {"texture": texture, "mip_level": level, "origin": (*at, 0)},
            _bytes_of(pixels),
            {"bytes_per_row": width * channels * pixels.itemsize, "rows_per_image": height},
            (width, height, pixels.shape[0] if pixels.ndim == 4 else 1),
        )

    def run(self, kernel: Kernel, threads: int, resources: Resources) -> None:
        """Submit one flat kernel (see wgsl/threads.wgsl), with its bindings given by name."""
        self.run_in_turn([(kernel, threads, resources)])

    def run_in_turn(self, steps: Iterable[tuple[Kernel, int, Resources]]) -> None:
        """`run` for several in one submit. Lavapipe holds up a submit until the one before it is done."""
        encoder = self.raw.create_command_encoder()
        compute = encoder.begin_compute_pass()
        for kernel, threads, resources in steps:
            kernel.use(compute, kernel.bind(resources))
            compute.dispatch_workgroups(*groups_for(threads))
        compute.end()
        self.queue.submit([encoder.finish()])


def _bytes_of(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def refuse_after_fork() -> None:
    if _owner_pid not in (None, os.getpid()):
        raise DeviceError(
            "this process was forked after its parent opened a device, and drivers hang after a fork. "
            "Start workers with multiprocessing's 'spawn' method, or open no device before forking."
        )


@cache
def _device_of(adapter: Adapter) -> Device:
    return Device(adapter)


def open_device(request: str | int | None = None) -> Device:
    """The device for a request (see `adapters.choose`). None means the one already open, or the best."""
    global _first_device, _owner_pid
    refuse_after_fork()
    with _opening:
        if request is None and _first_device is not None:
            return _first_device
        _owner_pid = os.getpid()
        device = _device_of(choose(request))
        _first_device = _first_device or device
        return device
