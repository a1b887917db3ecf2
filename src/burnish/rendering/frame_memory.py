"""Memory for frames' arrays, used again once the program has let go of them.

Fresh memory costs a page fault every 4 kB, which takes longer than a GPU takes to draw those pixels. And arrays that
lie side by side can be filled by one call, which matters because a copying thread needs Python's lock between calls.
"""

import math
import weakref
from collections import deque
from itertools import groupby
from typing import Any

import numpy as np

_SLAB_BYTES = 8 << 20  # the most that one array can keep alive beside itself
_SLABS_KEPT = 24  # enough for the batches that a stream has under way


class _Slab:
    def __init__(self, count: int, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.rows = np.empty((count, *shape), dtype)
        self._lent: list[weakref.ref[np.ndarray] | None] = [None] * count

    def free_runs(self) -> list[range]:
        runs, start = [], 0
        for is_free, group in groupby([lent is None or lent() is None for lent in self._lent]):
            stop = start + len(list(group))
            if is_free:
                runs.append(range(start, stop))
            start = stop
        return runs

    def lend(self, index: int) -> np.ndarray:
        # NumPy ties a view to the first array over its memory. The memoryview makes this array that one, so that it
        # lives for as long as any slice of it does.
        array = np.asarray(self.rows[index].data)
        self._lent[index] = weakref.ref(array)
        return array


class FrameMemory:
    """Arrays of one shape and type."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self.shape, self._dtype = shape, np.dtype(dtype)
        self._most_rows = _SLAB_BYTES // (math.prod(shape) * self._dtype.itemsize)
        self._slabs: deque[_Slab] = deque(maxlen=_SLABS_KEPT if self._most_rows else 0)

    def take(self, count: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """`count` arrays, and the same memory as a few blocks that have those arrays along their first axis."""
        arrays: list[np.ndarray] = []
        blocks, kept = [], iter(list(self._slabs))
        while missing := count - len(arrays):
            if (slab := next(kept, None)) is None:
                slab = _Slab(max(1, min(missing, self._most_rows)), self.shape, self._dtype)
                self._slabs.append(slab)
            for run in slab.free_runs():
                if taken := run[: count - len(arrays)]:
                    blocks.append(slab.rows[taken.start : taken.stop])
                    arrays += map(slab.lend, taken)
        return arrays, blocks
