"""Buffers that the host reads.

wgpu's own `map_async` has a thread wait for all submitted work, and nothing can be submitted during that wait. A
stream would leave the device idle between batches. This waits for one submission, on the calling thread.
"""

from typing import Any

import numpy as np

from burnish.gpu.calls import calls
from burnish.gpu.device import Device


class StagingBuffer:
    """Copy into `raw`, then `map`. It must be unmapped before the next copy."""

    def __init__(self, device: Device, size: int) -> None:
        ffi, _, lib = calls()
        self._device, self._ffi, self._lib, self.size = device, ffi, lib, size
        self.raw = device.raw.create_buffer(size=size, usage="MAP_READ|COPY_DST")
        outcomes: list[Any] = []
        self._outcomes = outcomes
        # Ctrl-C can arrive inside the callback, where cffi would swallow it.
        self._callback = ffi.callback(
            "void(WGPUMapAsyncStatus, WGPUStringView, void *, void *)",
            lambda status, *_: outcomes.append(status),
            onerror=lambda _, error, __: outcomes.append(error),
        )
        self._request = ffi.new("WGPUBufferMapCallbackInfo *")
        self._request.mode, self._request.callback = lib.WGPUCallbackMode_AllowProcessEvents, self._callback

    def map(self, submission: int, size: int) -> np.ndarray:
        """Wait for what `Commands.submit` numbered so, and return the first `size` bytes. They last until `unmap`."""
        lib, device, buffer = self._lib, self._device.raw._internal, self.raw._internal
        awaited = self._ffi.new("WGPUSubmissionIndex *", submission)
        lib.wgpuDevicePoll(device, True, awaited)
        self._outcomes.clear()
        try:
            lib.wgpuBufferMapAsync(buffer, lib.WGPUMapMode_Read, 0, size, self._request[0])
        finally:  # a request must not outlive its callback
            while not self._outcomes:
                lib.wgpuDevicePoll(device, True, awaited)
        if isinstance(outcome := self._outcomes[-1], BaseException):
            raise outcome
        if outcome != lib.WGPUMapAsyncStatus_Success:
            raise RuntimeError(f"could not map a buffer (status {outcome})")
        return np.frombuffer(self._ffi.buffer(lib.wgpuBufferGetConstMappedRange(buffer, 0, size), size), np.uint8)

    def unmap(self) -> None:
        self._lib.wgpuBufferUnmap(self.raw._internal)
