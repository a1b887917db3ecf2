"""Bring a batch's output to the host while the device draws the next."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import numpy as np

from burnish.gpu import Commands, Device
from burnish.gpu.staging import StagingBuffer
from burnish.rendering.frame_memory import FrameMemory
from burnish.rendering.options import PASSES
from burnish.rendering.raster import RasterOutput
from burnish.rendering.stream import View
from burnish.rendering.views import Tile

_COPIERS = 8  # one thread copies at a fraction of the rate that a GPU delivers
_BYTES_WORTH_A_THREAD = 1 << 20
_SHARE_BYTES = 8 << 20  # about what each thread is given: every share takes Python's lock from the caller twice

_Copy = tuple[np.ndarray, np.ndarray]  # to, and from


@cache
def _copiers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_COPIERS, "burnish-readback")


class HostMemory:
    """What readbacks keep between batches."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._spares: list[StagingBuffer] = []
        self._frames: dict[str, FrameMemory] = {}

    def take(self, size: int) -> StagingBuffer:
        self._spares = [spare for spare in self._spares if spare.size >= size]
        return self._spares.pop() if self._spares else StagingBuffer(self._device, size)

    def give_back(self, buffer: StagingBuffer) -> None:
        buffer.unmap()
        self._spares.append(buffer)

    def frames(self, name: str, shape: tuple[int, ...]) -> FrameMemory:
        if name not in self._frames or self._frames[name].shape != shape:
            self._frames[name] = FrameMemory(shape, PASSES[name].dtype)
        return self._frames[name]


class Readback:
    """Submits `commands`, with a copy of their output for the host. Each tile goes to its place in its view."""

    def __init__(
        self, commands: Commands, output: RasterOutput, memory: HostMemory, tiles: list[Tile], views: list[View]
    ) -> None:
        self._output, self._memory, self._tiles, self._views = output, memory, tiles, views
        self._is_tiled = views[0].size != output.shape[:0:-1]
        masks = output.masks
        self._size = output.nbytes + (masks.nbytes if masks else 0)
        self._staging = memory.take(output.buffer.size + (masks.buffer.size if masks else 0))
        commands.copy(output.buffer, self._staging.raw, output.nbytes)
        if masks:
            commands.copy(masks.buffer, self._staging.raw, masks.nbytes, 0, output.nbytes)
        self._submission = commands.submit()
        self._copying: list[Future[None]] | None = None

    def start_copying(self, is_awaited: bool = False) -> None:
        """Wait for the device, then copy each tile's passes to its view's arrays, on other threads if that pays."""
        if self._copying is not None:
            return
        output = self._output
        copies: list[_Copy] = []
        count, height, width = output.shape
        words = self._staging.map(self._submission, self._size).view(np.uint32)
        for name, place in output.layout.places.items():
            layout, pixels = PASSES[name], count * height * width
            section = words[place * pixels : (place + layout.words) * pixels].view(layout.dtype)
            sources = section.reshape(count, *layout.shape((width, height)))
            copies += self._tile_copies(name, sources) if self._is_tiled else self._block_copies(name, sources)
        if output.masks:
            for view, masks in zip(self._views, output.masks.split(words[output.nbytes // 4 :]), strict=True):
                view.masks.append(masks)
        shares = max(1, min(_COPIERS, len(copies), round(self._size / _SHARE_BYTES)))
        if self._size < _BYTES_WORTH_A_THREAD or (is_awaited and shares == 1):
            self._copy(copies)
            self._copying = []
        else:
            self._copying = [_copiers().submit(self._copy, copies[i::shares]) for i in range(shares)]

    def _tile_copies(self, name: str, sources: np.ndarray) -> Iterator[_Copy]:
        for source, tile, view in zip(sources, self._tiles, self._views, strict=True):
            (x, y), (height, width) = tile.corner, source.shape[:2]
            target = view.array(name)[y : y + height, x : x + width]
            yield target, source[: target.shape[0], : target.shape[1]]

    def _block_copies(self, name: str, sources: np.ndarray) -> Iterator[_Copy]:
        if (row := self._views[0].row) and name in row.arrays:
            blocks = [row.arrays[name][row.index : row.index + len(sources)]]
        else:
            arrays, blocks = self._memory.frames(name, sources.shape[1:]).take(len(sources))
            for view, array in zip(self._views, arrays, strict=True):
                view.passes[name] = array
        step = max(1, _SHARE_BYTES // sources[0].nbytes)
        for block in blocks:
            own, sources = sources[: len(block)], sources[len(block) :]
            yield from ((block[start : start + step], own[start : start + step]) for start in range(0, len(own), step))

    def _copy(self, copies: list[_Copy]) -> None:
        """A method, so that a running copy keeps the mapped buffer and the views alive if its stream is dropped."""
        while copies:
            np.copyto(*copies.pop())

    def collect(self) -> list[View]:
        """The views whose last tile this batch holds."""
        self.start_copying(is_awaited=True)
        for copying in self._copying or ():
            copying.result()
        self._memory.give_back(self._staging)
        if not self._is_tiled:
            return self._views
        _, height, width = self._output.shape
        return [
            view
            for view, tile in zip(self._views, self._tiles, strict=True)
            if tile.corner[0] + width >= tile.size[0] and tile.corner[1] + height >= tile.size[1]
        ]
