"""From a file's material values to a PbrMaterial, with values out of range brought into it."""

from typing import Any

import numpy as np

from burnish.formats.source import Source
from burnish.scene import Material, Mesh, PbrMaterial
from burnish.scene.material import settings_for

_ROUNDING = 1e-4  # exporters write 1.0000001 for 1, which is not worth a warning
_LARGEST = 1e30


def clamped_material(source: Source, name: str, values: dict[str, Any]) -> Material:
    """`values` are settings and maps by name. None stands for the default."""
    settings = settings_for(PbrMaterial().model)
    kept = {key: value for key, value in values.items() if value is not None}
    for key, value in kept.items():
        if key in settings and settings[key].kind in ("number", "color"):
            low, high = max(settings[key].low, -_LARGEST), min(settings[key].high, _LARGEST)
            parts = [float(part) for part in value] if settings[key].kind == "color" else [float(value)]
            if not all(low - _ROUNDING <= part <= high + _ROUNDING for part in parts):
                source.warn(f"{key} is outside {low:g} to {high:g}", "it is clamped")
            parts = [min(max(low, part), high) for part in parts]
            kept[key] = parts if settings[key].kind == "color" else parts[0]
    return PbrMaterial(name=name, **kept)


def plain_material(mesh: Mesh, **values: Any) -> Material:
    """For a mesh that came without a material. Such formats promise no winding, so both sides are drawn."""
    if mesh.colors is not None or values.get("base_color_map"):
        values["base_color"] = 1.0
    if texture := values.get("base_color_map"):
        values["alpha_mode"] = alpha_mode_for(texture.pixels)
    if mesh.colors is not None and mesh.colors.shape[1] == 4:
        values["alpha_mode"] = "blend"
    return material_for(mesh, PbrMaterial(double_sided=True, **values), {})


def alpha_mode_for(pixels: np.ndarray) -> str:
    """For formats that do not say what a colour map's alpha means. Cut-outs, soft at their edges only, are `mask`."""
    if pixels.shape[2] not in (2, 4):
        return "auto"
    alpha, top = pixels[..., -1], 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
    is_open = alpha < 0.98 * top
    if not is_open.any() or not alpha.any():  # 32-bit BMP and TGA files often leave it zero
        return "auto"
    is_soft = is_open & (alpha > 0.02 * top)
    is_inner = is_soft[4:, 4:] & is_soft[:-4, 4:] & is_soft[4:, :-4] & is_soft[:-4, :-4] & is_soft[2:-2, 2:-2]
    return "blend" if is_soft.mean() > 0.1 or is_inner.sum() > 0.001 * alpha.size else "mask"


def roughness_from_shininess(shininess: float) -> float:
    """Walter et al. 2007: α² = 2 / (shininess + 2)."""
    return (2 / (max(shininess, 0) + 2)) ** 0.25


def material_for(mesh: Mesh, material: Material, unlit_twins: dict[Material, Material]) -> Material:
    """Points and lines without normals cannot be lit, so they take an unlit copy of their material."""
    if mesh.mode == "triangles" or mesh.given_normals is not None:
        return material
    if material not in unlit_twins:
        unlit_twins[material] = material.replace(unlit=True)
    return unlit_twins[material]
