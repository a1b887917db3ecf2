"""One device a process, with buffers, textures and kernels made from NumPy arrays and WGSL."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import numpy as np

from burnish.errors import DeviceError
from burnish.gpu.adapters import Adapter, choose, quiet_driver
from burnish.gpu.bindings import names_reached, number_bindings
from burnish.gpu.calls import calls, texture_region
from burnish.gpu.commands import Commands
from burnish.gpu.diagnostics import ShaderError
from burnish.gpu.merged_uniforms import kernel_with_merged_uniforms
from burnish.gpu.pipeline import Kernel, Resources
from burnish.wgsl import Source

_OPTIONAL_FEATURES = {"shader-int64", "shader-int64-atomic-min-max"}
_KERNELS_KEPT = 256

_opening = threading.Lock()
_devices: dict[Adapter, "Device"] = {}
_owner_pid: int | None = None


class Device:
    """A wgpu device (`raw`). Threads that share it hold `lock` while they use it."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.features = _OPTIONAL_FEATURES & set(adapter.raw.features)
        try:
            with quiet_driver():
                self.raw = adapter.raw.request_device_sync(required_features=sorted(self.features))
        except RuntimeError as error:
            raise DeviceError(f"{adapter} would not open: {' '.join(str(error).split())}") from error
        self.queue = self.raw.queue
        self.limits: dict[str, int] = self.raw.limits
        self.lock = threading.RLock()
        self._numbers: dict[int, Any] = {}
        self.sampler = cache(self.raw.create_sampler)
        self._kernel = lru_cache(_KERNELS_KEPT)(self._new_kernel)

    def kernel(self, source: Source, entry: str = "main") -> Kernel:
        """The compute pipeline for `source`, compiled once for each distinct text."""
        return self._kernel(source, entry)

    def _new_kernel(self, source: Source, entry: str) -> Kernel:
        if self.adapter.inlines_uniforms_badly:
            return kernel_with_merged_uniforms(self.raw, source, entry, self.uniform)
        return Kernel(self.raw, source, entry)

    def can_bind(self, source: Source, entry: str = "main") -> bool:
        """Whether an entry point reads no more textures and samplers than this device allows."""
        reached = names_reached(source.text, entry)
        kinds = Counter(next(iter(each.layout())) for each in number_bindings(source.text)[1] if each.name in reached)
        return (
            kinds["texture"] <= self.limits["max-sampled-textures-per-shader-stage"]
            and kinds["sampler"] <= self.limits["max-samplers-per-shader-stage"]
        )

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
        data = _bytes_of(content)
        calls().checked.wgpuQueueWriteBuffer(self.queue._internal, buffer._internal, offset, data, len(data))

    def read(self, buffer: Any, dtype: Any, count: int | None = None) -> np.ndarray:
        """The first `count` items of a buffer, after all submitted work."""
        self.commands().submit()  # raises if the device is lost, where the read's own submit would abort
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
        ffi, checked, _ = calls()
        place, extent = texture_region(texture, level, at, (width, height, pixels.shape[0] if pixels.ndim == 4 else 1))
        layout = ffi.new("WGPUTexelCopyBufferLayout *", (0, width * channels * pixels.itemsize, height))
        data = _bytes_of(pixels)
        checked.wgpuQueueWriteTexture(self.queue._internal, place, data, len(data), layout, extent)

    def run(self, kernel: Kernel, threads: int, resources: Resources) -> None:
        """Submit one flat kernel (see wgsl/threads.wgsl), with its bindings given by name."""
        commands = self.commands()
        commands.run(kernel, threads, resources)
        commands.submit()

    def commands(self, is_awaited: bool = False) -> Commands:
        return Commands(self, is_awaited)

    def number(self, value: int) -> Any:
        """A uniform that holds one u32, for telling dispatches of one kernel apart."""
        if value not in self._numbers:
            self._numbers[value] = self.uniform(np.array([value], np.uint32))
        return self._numbers[value]

    @property
    def is_lost(self) -> bool:
        """Whether the driver has given this device up, as it does after a reset."""
        import wgpu

        try:
            with self.lock:
                self.raw.create_command_encoder().finish()
        except wgpu.GPUError:
            return True
        return False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Hold the lock, and raise the driver's errors as DeviceError."""
        import wgpu

        refuse_after_fork()
        with self.lock:
            try:
                yield
            except (wgpu.GPUError, ShaderError, RuntimeError) as error:  # a map that fails is a RuntimeError
                if self.is_lost:
                    raise DeviceError(f"{self.adapter} was lost; make a new Renderer to open it again") from error
                if isinstance(error, wgpu.GPUError):
                    raise DeviceError(f"{self.adapter} failed: {' '.join(error.message.split())}") from error
                raise


def _bytes_of(array: np.ndarray) -> Any:
    return calls().ffi.from_buffer(np.ascontiguousarray(array))


def refuse_after_fork() -> None:
    if _owner_pid not in (None, os.getpid()):
        raise DeviceError(
            "this process was forked after its parent opened a device, and drivers hang after a fork. "
            "Start workers with multiprocessing's 'spawn' method, or open no device before forking."
        )


def open_device(request: str | int | None = None) -> Device:
    """The device for a request (see `adapters.choose`). None means the one first opened, or the best.

    A device that was lost is opened anew.
    """
    global _owner_pid
    refuse_after_fork()
    with _opening:
        _owner_pid = os.getpid()
        adapter = next(iter(_devices)) if request is None and _devices else choose(request)
        if adapter not in _devices or _devices[adapter].is_lost:
            _devices[adapter] = Device(adapter)
        return _devices[adapter]
