"""Bring a batch's output to the host while the device draws the next."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from burnish.gpu import Commands, Device
from burnish.rendering.film import Output
from burnish.rendering.options import PASSES

_COPIERS = 6  # one thread copies at a fraction of the rate that a GPU delivers
_BYTES_WORTH_A_THREAD = 1 << 20


@cache
def _copiers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_COPIERS, "burnish-readback")


class Staging:
    """Buffers that the host can map, kept between batches. They are made `count` at a time."""

    def __init__(self, device: Device, count: int) -> None:
        self._device, self._count = device, count
        self._spares: list[Any] = []

    def take(self, size: int) -> Any:
        self._spares = [spare for spare in self._spares if spare.size >= size] or [
            self._device.raw.create_buffer(size=size, usage="MAP_READ|COPY_DST") for _ in range(self._count)
        ]
        return self._spares.pop()

    def give_back(self, buffer: Any) -> None:
        buffer.unmap()
        self._spares.append(buffer)


class Readback:
    """Submits `commands`, with a copy of their output for the host."""

    def __init__(self, commands: Commands, output: Output, staging: Staging) -> None:
        self._layout, self._shape, self._size, self._staging = output.layout, output.shape, output.nbytes, staging
        self._buffer = staging.take(output.buffer.size)
        commands.copy(output.buffer, self._buffer, self._size)
        commands.submit()
        # The submit above is the flush that plain READ would add.
        self._mapping = self._buffer.map_async("READ_NOSYNC", 0, self._size)
        self._copies: list[np.ndarray] = []
        self._copying: list[Future[None]] | None = None

    def start_copying(self) -> None:
        """Wait for the device, then copy each tile's passes into arrays of their own, on other threads if large."""
        if self._copying is not None:
            return
        self._mapping.sync_wait()
        count, height, width = self._shape
        words = np.frombuffer(self._buffer.read_mapped(copy=False), np.uint32)
        sources = []
        for name, place in self._layout.places.items():
            layout, pixels = PASSES[name], count * height * width
            section = words[place * pixels : (place + layout.words) * pixels].view(layout.dtype)
            sources += list(section.reshape(count, height, width, *[layout.channels] * bool(layout.channels)))
        self._copies = [np.empty_like(source) for source in sources]
        pairs = list(zip(self._copies, sources, strict=True))
        shares = min(_COPIERS, len(pairs), self._size // _BYTES_WORTH_A_THREAD)
        if shares < 2:
            self._copy(pairs)
        self._copying = [_copiers().submit(self._copy, pairs[i::shares]) for i in range(shares if shares > 1 else 0)]

    def _copy(self, pairs: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """A method, so that a running copy keeps the mapped buffer alive if its stream is dropped."""
        while pairs:
            np.copyto(*pairs.pop())

    def collect(self) -> list[dict[str, np.ndarray]]:
        self.start_copying()
        for copying in self._copying or ():
            copying.result()
        self._staging.give_back(self._buffer)
        count = self._shape[0]
        return [dict(zip(self._layout.passes, self._copies[tile::count], strict=True)) for tile in range(count)]
