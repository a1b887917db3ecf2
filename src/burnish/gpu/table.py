"""Long arrays of records, kept in textures.

Mesa's software drivers read a texel several times faster than 16 bytes of a storage buffer, and a texture
may be far larger than a storage binding. Shaders read them with `table_texel` (wgsl/table.wgsl).
"""

from collections.abc import Iterator

import numpy as np

from burnish.errors import BurnishError
from burnish.gpu.device import Device

ROW = 4096  # 1 << TABLE_ROW_BITS
_GAP_WORTH_A_WRITE = 256  # records


class Table:
    def __init__(self, device: Device, texels: int, usage: str = "COPY_DST") -> None:
        rows = max(1, -(-texels // ROW))
        if rows > (most_rows := device.limits["max-texture-dimension-2d"]):
            most = most_rows * ROW * 16
            raise BurnishError(f"the scene needs a table of {texels * 16 >> 20} MB; this device holds {most >> 20} MB")
        self._device = device
        # Mesa's software drivers compile a shader again when a texture's side becomes, or stops being, a power of two.
        # So the width always is one, and the height is not.
        width = min(ROW, 1 << (max(1, int(texels)) - 1).bit_length())
        height = max(3, rows + (int(rows).bit_count() == 1))
        self.texture = device.texture((width, min(height, most_rows)), "rgba32uint", usage)
        self.texels = width * rows
        self.view = self.texture.create_view()

    @classmethod
    def of(cls, device: Device, records: np.ndarray) -> "Table":
        table = cls(device, records.nbytes // 16)
        table.write(records)
        return table

    def write(self, records: np.ndarray, first_texel: int = 0) -> None:
        """Store records whose bytes are whole texels."""
        texels = np.ascontiguousarray(records).reshape(-1).view(np.uint32).reshape(-1, 4)
        for column, row, width, height in self.blocks(first_texel, len(texels)):
            block, texels = texels[: width * height], texels[width * height :]
            self._device.write_texture(self.texture, block.reshape(height, width, 4), at=(column, row))

    @staticmethod
    def blocks(first_texel: int, texels: int) -> Iterator[tuple[int, int, int, int]]:
        """The rectangles (column, row, width, height) that a run of texels fills, in order. At most three."""
        while texels:
            row, column = divmod(first_texel, ROW)
            width = min(ROW - column, texels)
            height = texels // ROW if width == ROW else 1
            yield column, row, width, height
            first_texel, texels = first_texel + width * height, texels - width * height

    def write_changes(self, records: np.ndarray, before: np.ndarray) -> None:
        """Store only the records that differ from `before`, which the table holds from its start."""
        new, old = (array.view(np.uint32).reshape(len(array), -1) for array in (records, before))
        changed = np.flatnonzero((new != old).any(1))
        for run in np.split(changed, np.flatnonzero(np.diff(changed) > _GAP_WORTH_A_WRITE) + 1):
            if len(run):
                self.write(new[run[0] : run[-1] + 1], int(run[0]) * new.shape[1] // 4)
