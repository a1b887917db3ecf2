"""Bring a batch's output to the host while the device draws the next."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from burnish.gpu import Commands, Device
from burnish.rendering.options import PASSES
from burnish.rendering.raster import RasterOutput
from burnish.rendering.stream import View
from burnish.rendering.views import Tile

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
    """Submits `commands`, with a copy of their output for the host. Each tile goes to its place in its view."""

    def __init__(
        self, commands: Commands, output: RasterOutput, staging: Staging, tiles: list[Tile], views: list[View]
    ) -> None:
        self._output, self._staging, self._tiles, self._views = output, staging, tiles, views
        masks = output.masks
        self._size = output.nbytes + (masks.nbytes if masks else 0)
        self._buffer = staging.take(output.buffer.size + (masks.buffer.size if masks else 0))
        commands.copy(output.buffer, self._buffer, output.nbytes)
        if masks:
            commands.copy(masks.buffer, self._buffer, masks.nbytes, 0, output.nbytes)
        commands.submit()
        # The submit above is the flush that plain READ would add.
        self._mapping = self._buffer.map_async("READ_NOSYNC", 0, self._size)
        self._copying: list[Future[None]] | None = None

    def start_copying(self) -> None:
        """Wait for the device, then copy each tile's passes to its view's arrays, on other threads if large."""
        if self._copying is not None:
            return
        self._mapping.sync_wait()
        output, pairs = self._output, []
        count, height, width = output.shape
        words = np.frombuffer(self._buffer.read_mapped(copy=False), np.uint32)
        for name, place in output.layout.places.items():
            layout, pixels = PASSES[name], count * height * width
            section = words[place * pixels : (place + layout.words) * pixels].view(layout.dtype)
            sources = section.reshape(count, *layout.shape((width, height)))
            for source, tile, view in zip(sources, self._tiles, self._views, strict=True):
                x, y = tile.corner
                target = view.array(name)[y : y + height, x : x + width]
                pairs.append((target, source[: target.shape[0], : target.shape[1]]))
        if output.masks:
            for view, masks in zip(self._views, output.masks.split(words[output.nbytes // 4 :]), strict=True):
                view.masks.append(masks)
        shares = min(_COPIERS, len(pairs), self._size // _BYTES_WORTH_A_THREAD)
        if shares < 2:
            self._copy(pairs)
        self._copying = [_copiers().submit(self._copy, pairs[i::shares]) for i in range(shares if shares > 1 else 0)]

    def _copy(self, pairs: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """A method, so that a running copy keeps the mapped buffer alive if its stream is dropped."""
        while pairs:
            np.copyto(*pairs.pop())

    def collect(self) -> list[View]:
        """The views whose last tile this batch holds."""
        self.start_copying()
        for copying in self._copying or ():
            copying.result()
        self._staging.give_back(self._buffer)
        _, height, width = self._output.shape
        return [
            view
            for view, tile in zip(self._views, self._tiles, strict=True)
            if tile.corner[0] + width >= tile.size[0] and tile.corner[1] + height >= tile.size[1]
        ]
