"""Everything between a `Surface` and a `Shaded`: materials, maps and lights on the device, and their shaders."""

from burnish.shading.lighting import Lighting, LightingKey
from burnish.shading.look import Look, look_of
from burnish.shading.materials import Materials
from burnish.shading.shaders import opacity_parts, shade_parts

__all__ = ["Lighting", "LightingKey", "Look", "Materials", "look_of", "opacity_parts", "shade_parts"]
