"""One table that many owners share, and that grows as they need."""

import bisect
from collections import deque

import numpy as np

from burnish.gpu.device import Device
from burnish.gpu.table import ROW, Table

_GROWTH = 1.5


class Span:
    """Texels of a heap, which are free again once this object is gone."""

    def __init__(self, first: int, texels: int, released: deque[tuple[int, int]]) -> None:
        self.first, self.texels, self._released = first, texels, released

    def __del__(self) -> None:
        self._released.append((self.first, self.texels))

    @property
    def nbytes(self) -> int:
        return 16 * self.texels


class Heap:
    """Growing replaces `table`. So allocate first, and only then bind the table or record a copy into it."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self.table = Table(device, ROW, "COPY_DST|COPY_SRC")
        self._end = 0  # all texels from here on are free
        self._gaps: list[tuple[int, int]] = []  # (first, texels), in order
        self._released: deque[tuple[int, int]] = deque()  # any thread may add to it

    def allocate(self, texels: int) -> Span:
        texels = max(texels, 1)
        while self._released:
            self._free(*self._released.popleft())
        return Span(self._take(texels), texels, self._released)

    def store(self, records: np.ndarray) -> Span:
        """A span that holds records whose bytes are whole texels."""
        span = self.allocate(records.nbytes // 16)
        self.table.write(records, span.first)
        return span

    def reserve(self, texels: int) -> None:
        """Grow at most once for allocations that will total `texels`."""
        if self._end + texels <= self.table.texels:
            return
        free = sum(size for _, size in (*self._gaps, *list(self._released)))
        self._grow_to(self._end + max(0, texels - free))

    def _take(self, texels: int) -> int:
        for index, (first, size) in enumerate(self._gaps):
            if size >= texels:
                self._gaps[index : index + 1] = [(first + texels, size - texels)] * (size > texels)
                return first
        self._grow_to(self._end + texels)
        self._end += texels
        return self._end - texels

    def _free(self, first: int, texels: int) -> None:
        index = bisect.bisect(self._gaps, (first, 0))
        if index < len(self._gaps) and self._gaps[index][0] == first + texels:
            texels += self._gaps.pop(index)[1]
        if index and sum(self._gaps[index - 1]) == first:
            index -= 1
            first, before = self._gaps.pop(index)
            texels += before
        if first + texels == self._end:
            self._end = first
        else:
            self._gaps.insert(index, (first, texels))

    def _grow_to(self, texels: int) -> None:
        if texels <= self.table.texels:
            return
        most = self._device.limits["max-texture-dimension-2d"] * ROW
        larger = Table(self._device, max(texels, min(int(_GROWTH * self.table.texels), most)), "COPY_DST|COPY_SRC")
        if self._end:
            commands = self._device.commands()
            commands.copy_texture(self.table.texture, larger.texture)
            commands.submit()
        self.table = larger
