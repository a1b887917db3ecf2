"""A scene's materials on the device: one table of records, and their maps."""

import dataclasses
import warnings
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from burnish.brdf import Model
from burnish.errors import BurnishWarning
from burnish.gpu import Device, Table
from burnish.scene.material import Material
from burnish.shading.records import join_record, pack_settings, record_texels
from burnish.shading.shaders import color_parameter
from burnish.shading.textures import Textures
from burnish.shading.variant import PBR, MaterialVariant, binding_key, variant_of

_OTHER_TEXTURES = 9  # what passes, lighting and the table may bind beside the maps of `pbr`; other models add one
_SINGLE_WRITES = 64  # past this many edits, one write of the whole table is quicker
_UNKNOWN_ALBEDO = 0.5  # for a model that names no colour


class Materials:
    """Every attribute is indexed like the sequence that was last given to `update`."""

    def __init__(self, device: Device) -> None:
        self.variants: list[MaterialVariant] = []
        self.texture_sets: list[Hashable] = []
        self.first_texel = np.zeros(0, np.uint32)
        self.mean_albedo = np.zeros((0, 3), np.float32)
        self.mean_emission = np.zeros((0, 3), np.float32)
        self.resources: dict[str, Any] = {}
        self._device = device
        self._textures = Textures(device)
        self._values: list[dict[str, Any]] = []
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
        resources = {}
        for use in self.variants[index].maps:
            texture = self._values[index][use.slot]
            resources[f"map_{use.binding}"] = self._textures.image(use.slot, texture).view
            resources[f"map_sampler_{use.binding}"] = self._textures.sampler(texture)
        return resources

    def _keeps_its_place(self, index: int, material: Material) -> bool:
        variant = self._variant_within_limits(material)
        return variant == self.variants[index] and _texture_set(variant, material) == self.texture_sets[index]

    def _variant_within_limits(self, material: Material) -> MaterialVariant:
        """Bindings are numbered in the order of MAP_SLOTS, which puts the least important last."""
        variant = variant_of(material)
        if not variant.maps:
            return variant
        limits = self._device.limits
        most = min(limits["max-sampled-textures-per-shader-stage"], limits["max-samplers-per-shader-stage"])
        room = most - _OTHER_TEXTURES - (variant.model != PBR)
        kept = tuple(use for use in variant.maps if use.binding < room)
        if kept == variant.maps:
            return variant
        left_out = ", ".join(use.slot for use in variant.maps if use not in kept)
        message = f"material {material.name!r} has more images than this device can bind; left out: {left_out}"
        warnings.warn(message, BurnishWarning, stacklevel=2)
        return dataclasses.replace(variant, maps=kept)

    def _rebuild(self, materials: Sequence[Material]) -> None:
        self._table = None  # if this is cut short, the next update starts again
        self.variants = [self._variant_within_limits(material) for material in materials]
        pairs = list(zip(self.variants, materials, strict=True))
        self.texture_sets = [_texture_set(variant, material) for variant, material in pairs]
        self._textures.keep(
            (use.slot, material.values[use.slot]) for variant, material in pairs for use in variant.maps
        )
        self._values = [material.values for material in materials]
        groups = self._by_variant(range(len(materials)))
        sizes = np.zeros(len(materials), np.uint32)
        for variant, indices in groups.items():
            sizes[indices] = record_texels(variant)
        self.first_texel = np.cumsum(sizes, dtype=np.uint32) - sizes
        self._records = np.zeros((int(sizes.sum()), 4), np.uint32)
        self.mean_albedo, self.mean_emission = np.zeros((2, len(materials), 3), np.float32)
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
        settings = pack_settings(variant, materials, self._measured_starts.get(variant.model, 0))
        parameters = variant.model.pack([material.values for material in materials])
        records = join_record(variant, materials, settings, parameters)
        self._records[self.first_texel[indices, None] + np.arange(records.shape[1])] = records
        name = color_parameter(variant.model)
        color = (parameters[name] if name else _UNKNOWN_ALBEDO) * self._map_means(variant, materials, "base_color_map")
        emission = settings["emissive"] * self._map_means(variant, materials, "emissive_map")
        self.mean_albedo[indices], self.mean_emission[indices] = (0, color) if variant.unlit else (color, emission)

    def _map_means(self, variant: MaterialVariant, materials: list[Material], slot: str) -> np.ndarray:
        if all(use.slot != slot for use in variant.maps):
            return np.ones(3)
        return np.array([self._textures.image(slot, material.values[slot]).mean for material in materials])


def _texture_set(variant: MaterialVariant, material: Material) -> Hashable:
    if not variant.maps:
        return ()
    return tuple(dict.fromkeys(binding_key(use.slot, material.values[use.slot]) for use in variant.maps))
