"""Bring a batch's output to the host while the device draws the next."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from burnish.gpu import Device
from burnish.rendering.options import PASSES
from burnish.rendering.passes.kernels import FrameKind

_WORTH_A_THREAD = 1 << 18  # bytes


@cache
def _copiers() -> ThreadPoolExecutor:
    """One thread copies at a fraction of the rate that a GPU delivers."""
    return ThreadPoolExecutor(4, "burnish-readback")


class Readback:
    """Submits `encoder` with a copy of `output` for the host. `spares` holds staging buffers between batches."""

    def __init__(
        self,
        device: Device,
        encoder: Any,
        output: Any,
        kind: FrameKind,
        shape: tuple[int, int, int],
        spares: list[Any],
    ) -> None:
        self._kind, self._shape, self._spares = kind, shape, spares
        self._size = 4 * kind.words * shape[0] * shape[1] * shape[2]
        self._staging = spares.pop() if spares else None
        if self._staging is None or self._staging.size < self._size:
            self._staging = device.raw.create_buffer(size=self._size, usage="MAP_READ|COPY_DST")
        encoder.copy_buffer_to_buffer(output, 0, self._staging, 0, self._size)
        device.queue.submit([encoder.finish()])
        # The submit above is the flush that plain READ would add.
        self._mapping = self._staging.map_async("READ_NOSYNC", 0, self._size)

    def wait(self) -> None:
        self._mapping.sync_wait()

    def collect(self) -> list[dict[str, np.ndarray]]:
        """Each tile's passes, in arrays of their own."""
        self.wait()
        count, height, width = self._shape
        words = np.frombuffer(self._staging.read_mapped(copy=False), np.uint32)
        sources = []
        for name, place in self._kind.places.items():
            layout, pixels = PASSES[name], count * height * width
            section = words[place * pixels : (place + layout.words) * pixels].view(layout.dtype)
            sources += list(section.reshape(count, height, width, *[layout.channels] * bool(layout.channels)))
        copies = _copied(sources)
        del words, section, sources
        self._staging.unmap()
        self._spares.append(self._staging)
        return [dict(zip(self._kind.passes, copies[tile::count], strict=True)) for tile in range(count)]


def _copied(sources: Sequence[np.ndarray]) -> list[np.ndarray]:
    if len(sources) < 4 or sources[0].nbytes < _WORTH_A_THREAD:
        return [source.copy() for source in sources]
    copies = [np.empty_like(source) for source in sources]

    def copy_share(first: int) -> None:
        for copy, source in zip(copies[first::4], sources[first::4], strict=True):
            np.copyto(copy, source)

    list(_copiers().map(copy_share, range(4)))
    return copies
