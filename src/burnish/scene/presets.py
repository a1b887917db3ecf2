"""Everyday materials by name."""

import re
from typing import Any

from burnish.errors import unknown
from burnish.scene.material import PbrMaterial

# A metal's colour is its linear reflectance at normal incidence, as Unity's Shader Graph publishes it in its Metal
# Reflectance node. Steel takes iron's. The other colours, and every roughness, are chosen by eye.
_IRON = (0.560, 0.570, 0.580)
PRESETS: dict[str, dict[str, Any]] = {
    "gold": {"base_color": (1.000, 0.766, 0.336), "metallic": 1, "roughness": 0.25},
    "silver": {"base_color": (0.972, 0.960, 0.915), "metallic": 1, "roughness": 0.12},
    "copper": {"base_color": (0.955, 0.637, 0.538), "metallic": 1, "roughness": 0.3},
    "iron": {"base_color": _IRON, "metallic": 1, "roughness": 0.4},
    "aluminium": {"base_color": (0.913, 0.921, 0.925), "metallic": 1, "roughness": 0.35},
    "rough steel": {"base_color": _IRON, "metallic": 1, "roughness": 0.7},
    "plastic": {"base_color": (0.6, 0.02, 0.02), "roughness": 0.3},
    "glossy paint": {"base_color": (0.015, 0.09, 0.42), "roughness": 0.08},
    "rubber": {"base_color": (0.015, 0.015, 0.015), "roughness": 0.9, "specular": 0.5},
    "leather": {"base_color": (0.16, 0.065, 0.028), "roughness": 0.9, "specular": 0},  # worn, so no highlight
    "concrete": {"base_color": (0.42, 0.41, 0.38), "roughness": 0.95},
    "wood": {"base_color": (0.38, 0.19, 0.07), "roughness": 0.6},
    "brick": {"base_color": (0.34, 0.09, 0.05), "roughness": 0.9},
}


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).lower()


_SPELLINGS = {_letters(name): name for name in PRESETS} | {"aluminum": "aluminium", "wornleather": "leather"}


def preset_name(name: str) -> str:
    """The key in `PRESETS` that `name` spells, whatever its case, spaces, hyphens and underscores."""
    if (key := _SPELLINGS.get(_letters(str(name)))) is None:
        raise unknown("preset", name, PRESETS)
    return key


def preset(name: str, /, **changes: Any) -> PbrMaterial:
    """A new material such as `gold` or `rough steel`, with any of its settings changed."""
    key = preset_name(name)
    return PbrMaterial(**({"name": key} | PRESETS[key] | changes))
