"""The opacity of masked and blended surfaces, for rays.

A ray may meet any material, but a kernel can bind only one material's maps. So the maps' alpha is copied into one
table, as tiles of 4×4 bytes that overlap by a row and a column. All four bytes of a filtered read are then in one tile.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from burnish.gpu import AssetCache, Device, Heap, Span, Table
from burnish.scene import Material, Texture
from burnish.scene.material import SURFACE_SETTINGS
from burnish.wgsl import Parts, Struct, constants

if TYPE_CHECKING:
    from burnish.rendering.gpu_scene import GpuScene

_CUTOUT = Struct(
    "Cutout",
    u_row="vec3f",  # of the map's transform
    opacity="f32",
    v_row="vec3f",
    cutoff="f32",  # below 0 if it blends
    size="vec2u",  # 0 without a map that has alpha
    first_tile="u32",
    flags="u32",
)
_FLAGS = {"CUTOUT_MIRRORS": 1, "CUTOUT_CLAMPS": 4, "CUTOUT_NEAREST": 16, "CUTOUT_UV1": 32, "CUTOUT_EXTRAS": 64}
_WRAP_FLAGS = {"repeat": 0, "mirror": _FLAGS["CUTOUT_MIRRORS"], "clamp": _FLAGS["CUTOUT_CLAMPS"]}  # doubled for v
_HEAP = "alpha"


class Cutouts:
    """`parts`, with the scene's, define `opacity_of_hit` (see cutouts.wgsl)."""

    parts: Parts = (
        constants(**_FLAGS),
        *_CUTOUT.table_parts("load_cutout", "cutout_records"),
        "rendering/bvh/cutouts.wgsl",
    )

    def __init__(self, device: Device, cache: AssetCache) -> None:
        self._device, self._cache, self._heap = device, cache, cache.heap(_HEAP)
        self._table = Table(device, 1)
        self._tiles: list[Span] = []  # in use
        self._revisions: tuple[int, int] | None = None

    def resources(self, scene: "GpuScene") -> dict[str, Any]:
        """For the scene as it is now. It must be the same one in each call."""
        if (revisions := (scene.revisions.layout, scene.revisions.materials)) != self._revisions:
            self._write(scene)
            self._revisions = revisions
        return {"cutout_records": self._table.view, "cutout_tiles": self._heap.table.view}

    def _write(self, scene: "GpuScene") -> None:
        records, tiles = _CUTOUT.pack(len(scene.distinct_materials), opacity=1), []
        for record, material in zip(records, scene.distinct_materials, strict=True):
            if material.coverage == "opaque":
                continue
            record["opacity"] = _setting(material, "opacity")
            record["cutoff"] = _setting(material, "alpha_cutoff") if material.coverage == "mask" else -1
            if (texture := material.values.get("base_color_map")) is not None and texture.pixels.shape[2] in (2, 4):
                key = "alpha", texture.wrap_u == "repeat", texture.wrap_v == "repeat"
                tiles.append(self._cache.get(texture.pixels, key, partial(_stored_tiles, self._heap, texture)))
                record["u_row"], record["v_row"] = np.eye(2, 3) if texture.transform is None else texture.transform
                record["size"], record["first_tile"] = texture.pixels.shape[1::-1], tiles[-1].first
                record["flags"] = _flags_of(texture)
        records = records[scene.material_of]
        has_extras = np.array([mesh.colors is not None or mesh.uvs1 is not None for mesh in scene.meshes], np.uint32)
        records["flags"] |= has_extras[scene.mesh_of] * np.uint32(_FLAGS["CUTOUT_EXTRAS"])
        if len(records) * _CUTOUT.texels > self._table.texels:
            self._table = Table(self._device, len(records) * _CUTOUT.texels)
        self._table.write(records)
        self._tiles = tiles


def _setting(material: Material, name: str) -> float:
    """A name that the model declares is the model's own."""
    default = SURFACE_SETTINGS[name].default
    return default if name in material.model.parameters else material.values.get(name, default)


def _flags_of(texture: Texture) -> int:
    wraps = _WRAP_FLAGS[texture.wrap_u] | _WRAP_FLAGS[texture.wrap_v] << 1
    return wraps | _FLAGS["CUTOUT_NEAREST"] * (texture.mag_filter == "nearest") | _FLAGS["CUTOUT_UV1"] * texture.uv_set


def _stored_tiles(heap: Heap, texture: Texture) -> Span:
    """The image gains a border, as its wrapping continues it."""
    alpha = texture.pixels[..., -1]
    if alpha.dtype != np.uint8:
        alpha = np.rint(alpha / 257 if alpha.dtype == np.uint16 else alpha.clip(0, 1) * 255).astype(np.uint8)
    for axis, wrap in enumerate((texture.wrap_v, texture.wrap_u)):
        rows = np.arange(-1, alpha.shape[axis] // 3 * 3 + 3)
        alpha = alpha.take(rows, axis, mode="wrap" if wrap == "repeat" else "clip")
    return heap.store(sliding_window_view(alpha, (4, 4))[::3, ::3])
