"""A material's record in the table: its settings, its model's parameters, then a transform for each map with one."""

from collections.abc import Sequence

import numpy as np

from burnish.scene.material import SURFACE_SETTINGS, Material
from burnish.shading.variant import MaterialVariant
from burnish.wgsl import Struct

# Ordered so that a plain material reads only the first texel.
SETTINGS = Struct(
    "SurfaceSettings",
    emissive="vec3f",
    opacity="f32",
    normal_scale="f32",
    occlusion_strength="f32",
    alpha_cutoff="f32",
    is_mirror="f32",  # 1 if the rasteriser traces its reflections
    attenuation_color="vec3f",
    attenuation_distance="f32",
    thickness="f32",
    clearcoat_normal_scale="f32",
    measured_start="u32",  # the first texel of a measured model's data
)
TRANSFORM_TEXELS = 2  # the rows of a 2×3 matrix


def transform_offsets(variant: MaterialVariant) -> dict[str, int]:
    """The texel, within the record, of each map's transform."""
    first = SETTINGS.texels + variant.model.struct.texels
    slots = [use.slot for use in variant.maps if use.transformed]
    return {slot: first + TRANSFORM_TEXELS * index for index, slot in enumerate(slots)}


def record_texels(variant: MaterialVariant) -> int:
    return SETTINGS.texels + variant.model.struct.texels + TRANSFORM_TEXELS * len(transform_offsets(variant))


def pack_settings(
    variant: MaterialVariant, materials: Sequence[Material], measured_start: int, mirrors: np.ndarray
) -> np.ndarray:
    rows = [material.values for material in materials]
    # A name that the model declares is the model's own.
    given = set().union(*rows) - variant.model.parameters.keys()

    def column(name: str) -> np.ndarray:
        default = SURFACE_SETTINGS[name].default
        return np.array([row.get(name, default) for row in rows] if name in given else [default])

    columns = {name: column(name) for name in SETTINGS.fields if name in SURFACE_SETTINGS}
    emitted = columns["emissive"] * column("emissive_strength")[:, None]
    columns["emissive"] = np.minimum(emitted, np.finfo(np.float32).max)
    return SETTINGS.pack(len(rows), measured_start=measured_start, is_mirror=mirrors, **columns)


def join_record(
    variant: MaterialVariant, materials: Sequence[Material], settings: np.ndarray, parameters: np.ndarray
) -> np.ndarray:
    """The whole records, as materials × texels × 4 words."""
    parts = [settings, parameters]
    for slot in transform_offsets(variant):
        parts.append(np.zeros((len(materials), TRANSFORM_TEXELS, 4), np.float32))
        parts[-1][..., :3] = [material.values[slot].transform for material in materials]
    return np.concatenate([part.view(np.uint32).reshape(len(materials), -1, 4) for part in parts], axis=1)
