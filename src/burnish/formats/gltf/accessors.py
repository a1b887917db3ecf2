"""Accessors as NumPy arrays: strided, sparse, normalised, and without a copy where that is possible."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.gltf.document import Document, item
from burnish.formats.gltf.schema import Accessor, Sparse
from burnish.formats.limits import check_limit

DTYPES = {
    code: np.dtype(name)
    for code, name in zip(range(5120, 5127), ("i1", "u1", "<i2", "<u2", "<i4", "<u4", "<f4"), strict=True)
}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}


@dataclass(frozen=True)
class Elements:
    """N×width values as they are stored."""

    stored: np.ndarray
    normalized: bool

    def floats(self, rows: Any = slice(None)) -> np.ndarray:
        values = self.stored[rows]
        if self.normalized and values.dtype.kind in "iu":
            return np.maximum(values.astype(np.float32) / np.float32(np.iinfo(values.dtype).max), -1)
        return values.astype(np.float32, copy=False)


class Accessors:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._read: dict[int, Elements] = {}

    def describe(self, index: int) -> Accessor:
        return item(self._document.gltf.accessors, index, "accessors")

    def read(self, index: int, *types: str) -> Elements:
        """An accessor that must have one of these types."""
        accessor = self.describe(index)
        if accessor.type not in types:
            raise BurnishError(f"accessors[{index}] is {accessor.type}, where {' or '.join(types)} is needed")
        if index not in self._read:
            with self._document.source.at(f"accessors[{index}]"):
                self._read[index] = Elements(self._stored(accessor), accessor.normalized)
        return self._read[index]

    def check_extent(self, index: int) -> int:
        """An accessor's count, once it is known to fit its view. Nothing is read."""
        accessor = self.describe(index)
        if accessor.buffer_view is not None:
            view = item(self._document.gltf.buffer_views, accessor.buffer_view, "bufferViews")
            if accessor.count > view.byte_length:
                raise BurnishError(
                    f"accessors[{index}]: its count, {accessor.count:,}, is more than the "
                    f"{view.byte_length:,} bytes of bufferViews[{accessor.buffer_view}] hold"
                )
        return accessor.count

    def _stored(self, accessor: Accessor) -> np.ndarray:
        dtype, shape = DTYPES[accessor.component_type], (accessor.count, _WIDTHS[accessor.type])
        if accessor.buffer_view is None:
            check_limit("elements that no buffer holds", accessor.count)
            values = np.broadcast_to(np.zeros(1, dtype), shape)
        else:
            values = self._array(accessor.buffer_view, accessor.byte_offset, dtype, shape)
        return values if accessor.sparse is None else self._with_sparse(values, accessor.sparse)

    def _with_sparse(self, base: np.ndarray, sparse: Sparse) -> np.ndarray:
        where, what = sparse.indices, sparse.values
        rows = self._array(where.buffer_view, where.byte_offset, DTYPES[where.component_type], (sparse.count, 1))[:, 0]
        if rows.size and rows.max() >= len(base):
            raise BurnishError(f"sparse index {rows.max():,} is out of range: there are {len(base):,} elements")
        self._document.reserve(base.nbytes)
        values = base.copy() if base.strides[0] else np.zeros(base.shape, base.dtype)  # untouched zeros cost nothing
        values[rows] = self._array(what.buffer_view, what.byte_offset, base.dtype, (sparse.count, base.shape[1]))
        return values

    def _array(self, view: int, start: int, dtype: np.dtype, shape: tuple[int, int]) -> np.ndarray:
        data = self._document.view(view)
        count, size = shape[0], shape[1] * dtype.itemsize
        stride = self._document.gltf.buffer_views[view].byte_stride or size
        if not count:
            return np.zeros(shape, dtype)
        if stride < size:
            raise BurnishError(f"its elements take {size} bytes, but the stride of bufferViews[{view}] is {stride}")
        if (end := start + (count - 1) * stride + size) > len(data):
            raise BurnishError(f"its count, {count:,}, needs {end:,} bytes, but bufferViews[{view}] has {len(data):,}")
        return np.ndarray(shape, dtype, data, start, (stride, dtype.itemsize))
