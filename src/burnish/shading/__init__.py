"""Everything between a `Surface` and a `Shaded`: materials, maps and lights on the device, and their shaders."""

from burnish.shading.lighting import Lighting, LightingKey
from burnish.shading.materials import Materials
from burnish.shading.shaders import kernel_within_limits, material_parts, opacity_parts, shade_parts
from burnish.shading.variant import MaterialVariant, variant_of

__all__ = [
    "Lighting",
    "LightingKey",
    "MaterialVariant",
    "Materials",
    "kernel_within_limits",
    "material_parts",
    "opacity_parts",
    "shade_parts",
    "variant_of",
]
