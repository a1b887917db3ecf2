"""The table of instances: for each shown object, its transform, its mesh, its material and its numbers."""

from typing import Any

import numpy as np

from burnish.gpu import Device, Table
from burnish.rendering.gpu_scene.meshes import ONE_SIDED
from burnish.wgsl import Struct, constants

INSTANCE = Struct(
    "Object",
    row_x="vec4f",
    row_y="vec4f",
    row_z="vec4f",
    material="u32",
    first_vertex="u32",
    is_flat="bool",
    double_sided="bool",
    tags="vec3u",  # its values in the `id`, `instance` and `label` passes
    first_id="u32",
)
NUMBERING = Struct("Numbering", origin="vec3f", block_bits="u32", bin_count="u32")

# The bits of an instance's mask in the BVH. Each has exactly one of the first five.
MASKS = {
    "MASK_OPAQUE": 1,
    "MASK_CUT_OUT": 2,
    "MASK_BLENDED": 4,
    "MASK_GLASS": 8,  # it transmits, and may be cut out or blended too
    "MASK_GROUND": 16,
    "MASK_HAS_ALPHA": 32,
    "MASK_DOUBLE_SIDED": 64,
    "MASK_HAS_TWINS": 128,  # some of its triangles are one-sided
    "MASK_VOLUME": 256,  # glass with a thickness
}
PARTS = (
    constants(ONE_SIDED=ONE_SIDED, **MASKS),
    NUMBERING.wgsl,
    *INSTANCE.table_parts("load_object", "scene_instances"),
    "rendering/gpu_scene/scene.wgsl",
)

_FEW = 256  # instances that are quicker to write whole than to compare


class InstanceTable:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._table = Table(device, 1)
        self._written = INSTANCE.pack(0)

    @property
    def view(self) -> Any:
        return self._table.view

    def write(self, records: np.ndarray) -> None:
        if len(records) * INSTANCE.texels > self._table.texels:
            self._table = Table.of(self._device, records)
        elif len(records) == len(self._written) > _FEW:
            self._table.write_changes(records, self._written)
        elif records.tobytes() != self._written.tobytes():
            self._table.write(records)
        self._written = records
