"""A struct declared once, giving the NumPy layout and the WGSL text."""

import re
from functools import cache
from typing import Any

import numpy as np

from burnish.wgsl.source import Snippet

_SCALARS = {"f32": "f", "u32": "u", "i32": "i", "bool": "u"}
_TEXEL = 16


@cache
def _shape(kind: str) -> tuple[str, int, int]:
    """The scalar letter, rows and columns (0 for what is not a matrix) of a WGSL type."""
    if kind in _SCALARS:
        return _SCALARS[kind], 1, 0
    if vector := re.fullmatch(r"vec([234])([fui])", kind):
        return vector[2], int(vector[1]), 0
    if matrix := re.fullmatch(r"mat([234])x([34])f", kind):
        return "f", int(matrix[2]), int(matrix[1])
    raise ValueError(f"no layout for {kind}")


class Struct:
    """Fields are WGSL type names, other structs, or `(vec4 type or struct, length)` for arrays.

    The size is a multiple of 16 bytes, so records suit uniforms, storage arrays and tables alike.
    A struct with `bool` fields can only be read through `loader`.
    """

    def __init__(self, name: str, /, **fields: "str | Struct | tuple[str | Struct, int]") -> None:
        self.name, self.fields = name, fields
        formats: list[Any] = []
        offsets, end = [], 0
        for kind in fields.values():
            dtype, alignment = self._layout(kind)
            formats.append(dtype)
            offsets.append(end + -end % alignment)
            end = offsets[-1] + dtype.itemsize
        self.texels = max(1, -(-end // _TEXEL))
        self.offsets = dict(zip(fields, offsets, strict=True))
        self.dtype = np.dtype(
            {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": self.texels * _TEXEL}
        )

    @classmethod
    def _layout(cls, kind: "str | Struct | tuple[str | Struct, int]") -> tuple[np.dtype, int]:
        if isinstance(kind, tuple):
            return np.dtype((cls._layout(kind[0])[0], (kind[1],))), _TEXEL
        if isinstance(kind, Struct):
            return kind.dtype, _TEXEL
        letter, rows, columns = _shape(kind)
        if columns:
            return np.dtype(("<f4", (columns, 4))), _TEXEL
        return np.dtype((f"<{letter}4", (rows,) if rows > 1 else ())), {1: 4, 2: 8}.get(rows, _TEXEL)

    @property
    def wgsl(self) -> Snippet:
        """The declaration. Nested structs are declared by their own `wgsl`."""

        def spelled(kind: "str | Struct | tuple[str | Struct, int]") -> str:
            if isinstance(kind, tuple):
                return f"array<{spelled(kind[0])}, {kind[1]}>"
            return kind if isinstance(kind, str) else kind.name

        members = [f"{name}: {spelled(kind)}" for name, kind in self.fields.items()]
        if "bool" not in self.fields.values():
            members[0] = f"@align({_TEXEL}) {members[0]}"
        return Snippet(f"struct {self.name} {{ {', '.join(members)} }}")

    def pack(self, count: int = 1, /, **values: Any) -> np.ndarray:
        """`count` records. Values broadcast, matrices are given as in maths (rows first), the rest is zero."""
        records = np.zeros(count, self.dtype)
        for name, value in values.items():
            kind = self.fields[name]
            if isinstance(kind, str) and kind.startswith("mat"):
                records[name][..., : _shape(kind)[1]] = np.swapaxes(value, -1, -2)
            elif isinstance(kind, tuple):
                records[name][:, : len(value)] = value
            else:
                records[name] = value
        return records

    def loader(self, function: str, texel: str) -> Snippet:
        """`fn function(first: u32) -> Struct`, where `texel` is a vec4u expression with `{}` for its index."""

        def read(kind: str, offset: int) -> str:
            letter, rows, columns = _shape(kind)
            if columns:
                return f"{kind}({', '.join(read(f'vec{rows}f', offset + _TEXEL * c) for c in range(columns))})"
            words = f"t{offset // _TEXEL}.{'xyzw'[offset % _TEXEL // 4 :][:rows]}"
            return f"{words} != 0u" if kind == "bool" else words if letter == "u" else f"bitcast<{kind}>({words})"

        fetches = " ".join(f"let t{i} = {texel.format(f'first + {i}u')};" for i in range(self.texels))
        members = ", ".join(read(str(kind), self.offsets[name]) for name, kind in self.fields.items())
        return Snippet(f"fn {function}(first: u32) -> {self.name} {{ {fetches} return {self.name}({members}); }}")

    def table_parts(self, function: str, table: str, first_texel: str = "0u") -> tuple[str | Snippet, ...]:
        """The declaration, and `fn function(index: u32) -> Struct` for records that follow each other in a table."""
        texel = self.loader(f"{function}_at", f"table_texel({table}, {{}})")
        indexed = f"return {function}_at({first_texel} + index * {self.texels}u);"
        return "wgsl/table.wgsl", self.wgsl, texel, Snippet(f"fn {function}(index: u32) -> {self.name} {{ {indexed} }}")
