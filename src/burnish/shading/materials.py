"""A scene's materials on the device: one table of records, and their maps."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from burnish.brdf import Model
from burnish.gpu import AssetCache, Device, Table
from burnish.scene.material import Material
from burnish.shading.records import join_record, pack_settings, record_texels
from burnish.shading.shaders import TRACED_DIELECTRIC, TRACED_METAL
from burnish.shading.textures import DeviceImage, ImageKey, device_images, sampler_for
from burnish.shading.variant import MaterialVariant, binding_key, image_key, variant_of

_SINGLE_WRITES = 64  # past this many edits, one write of the whole table is quicker


class Materials:
    """Every attribute is indexed like the sequence that was last given to `update`.

    `is_mirror` marks those that are smooth enough for the rasteriser to trace their reflections.
    """

    def __init__(self, device: Device, cache: AssetCache) -> None:
        self.variants: list[MaterialVariant] = []
        self.texture_sets: list[Hashable] = []
        self.first_texel = np.zeros(0, np.uint32)
        self.is_mirror = np.zeros(0, bool)
        self.resources: dict[str, Any] = {}
        self._device, self._cache = device, cache
        self._images: dict[ImageKey, DeviceImage] = {}
        self._values: list[dict[str, Any]] = []
        self._map_resources: dict[Hashable, dict[str, Any]] = {}
        self._measured_starts: dict[Model, int] = {}
        self._records = np.zeros((0, 4), np.uint32)
        self._table: Table | None = None

    def update(self, materials: Sequence[Material]) -> bool:
        """Upload what changed. True if variants, texture sets, `first_texel` or `resources` did."""
        if self._table is not None and len(materials) == len(self._values):
            edited = [i for i, material in enumerate(materials) if material.values is not self._values[i]]
            if all(self._keeps_its_place(i, materials[i]) for i in edited):
                self._rewrite(self._table, materials, edited)
                return False
        self._rebuild(materials)
        return True

    def map_resources(self, index: int) -> dict[str, Any]:
        if (key := self.texture_sets[index]) not in self._map_resources:
            resources = self._map_resources[key] = {}
            for use in self.variants[index].maps:
                texture = self._values[index][use.slot]
                resources[f"map_{use.binding}"] = self._images[image_key(use.slot, texture)].view
                resources[f"map_sampler_{use.binding}"] = sampler_for(self._device, texture)
        return self._map_resources[key]

    def _keeps_its_place(self, index: int, material: Material) -> bool:
        variant = variant_of(material)
        return variant == self.variants[index] and _texture_set(variant, material) == self.texture_sets[index]

    def _rebuild(self, materials: Sequence[Material]) -> None:
        self._table = None  # if this is cut short, the next update starts again
        self.variants = [variant_of(material) for material in materials]
        pairs = list(zip(self.variants, materials, strict=True))
        self.texture_sets = [_texture_set(variant, material) for variant, material in pairs]
        maps = [(use.slot, material.values[use.slot]) for variant, material in pairs for use in variant.maps]
        wanted = {image_key(slot, texture): texture.pixels for slot, texture in maps}
        self._images, self._map_resources = device_images(self._device, self._cache, wanted), {}
        self._values = [material.values for material in materials]
        groups = self._by_variant(range(len(materials)))
        sizes = np.zeros(len(materials), np.uint32)
        for variant, indices in groups.items():
            sizes[indices] = record_texels(variant)
        self.first_texel = np.cumsum(sizes, dtype=np.uint32) - sizes
        self._records = np.zeros((int(sizes.sum()), 4), np.uint32)
        self.is_mirror = np.zeros(len(materials), bool)
        table = self._table_with_measurements({variant.model for variant in groups})
        for variant, indices in groups.items():
            self._pack(variant, [materials[i] for i in indices], indices)
        table.write(self._records)
        self._table, self.resources = table, {"material_table": table.view}

    def _table_with_measurements(self, models: set[Model]) -> Table:
        """A table with room for the records, followed by the data of the measured models."""
        measured = {model: model.data for model in models if model.data is not None}
        starts = np.cumsum([len(self._records), *map(len, measured.values())]).tolist()
        self._measured_starts = dict(zip(measured, starts, strict=False))
        table = Table(self._device, starts[-1])
        for model, data in measured.items():
            table.write(data, self._measured_starts[model])
        return table

    def _rewrite(self, table: Table, materials: Sequence[Material], edited: list[int]) -> None:
        for index in edited:
            self._values[index] = materials[index].values
        for variant, indices in self._by_variant(edited).items():
            self._pack(variant, [materials[i] for i in indices], indices)
        if len(edited) > _SINGLE_WRITES:
            table.write(self._records)
            return
        for index in edited:
            first = int(self.first_texel[index])
            table.write(self._records[first : first + record_texels(self.variants[index])], first)

    def _by_variant(self, indices: Sequence[int]) -> dict[MaterialVariant, list[int]]:
        groups = defaultdict(list)
        for index in indices:
            groups[self.variants[index]].append(index)
        return groups

    def _pack(self, variant: MaterialVariant, materials: list[Material], indices: list[int]) -> None:
        parameters = variant.model.pack([material.values for material in materials])
        self.is_mirror[indices] = mirrors = self._mirrors(variant, materials, parameters)
        settings = pack_settings(variant, materials, self._measured_starts.get(variant.model, 0), mirrors)
        records = join_record(variant, materials, settings, parameters)
        self._records[self.first_texel[indices, None] + np.arange(records.shape[1])] = records

    def _mirrors(self, variant: MaterialVariant, materials: list[Material], parameters: np.ndarray) -> np.ndarray:
        """A material with a roughness map counts only if it is smooth on the whole, since all its pixels would pay."""
        names = () if variant.unlit else parameters.dtype.names or ()
        if "roughness" in names:
            roughness = parameters["roughness"]
        elif "shininess" in names:
            roughness = (2 / (parameters["shininess"] + 2)) ** 0.25
        else:
            return np.zeros(len(materials), bool)
        metallic = parameters["metallic"] if "metallic" in names else 0
        slot = "metallic_roughness_map"
        if any(use.slot == slot for use in variant.maps):
            means = [self._images[image_key(slot, material.values[slot])].mean[1] for material in materials]
            roughness, metallic = roughness * means, 0
        is_smooth = roughness < TRACED_DIELECTRIC + (TRACED_METAL - TRACED_DIELECTRIC) * metallic
        if "clearcoat" in variant.layers:
            is_smooth |= parameters["clearcoat_roughness"] < TRACED_DIELECTRIC
        return is_smooth


def _texture_set(variant: MaterialVariant, material: Material) -> Hashable:
    if not variant.maps:
        return ()
    return tuple(dict.fromkeys(binding_key(use.slot, material.values[use.slot]) for use in variant.maps))
