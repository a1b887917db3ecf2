"""MTL's maps, each an image of its own, packed into the channels that a PbrMaterial reads."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from burnish.formats.materials import alpha_mode_for
from burnish.formats.mtl_statements import numbers
from burnish.formats.source import Source
from burnish.scene import Texture
from burnish.scene.arrays import frozen

MAPS = ("map_kd", "map_ke", "map_ks", "map_d", "map_pr", "map_pm", "norm", "bump")

_WHITE = np.full((1, 1), 255, np.uint8)
_CHANNELS = {"r": 0, "g": 1, "b": 2}


class Map(NamedTuple):
    pixels: np.ndarray
    options: dict[str, str]

    def texture(self) -> Texture:
        scale_u, scale_v = [*numbers(self.options.get("s", "1")), 1][:2]
        offset_u, offset_v = [*numbers(self.options.get("o", "0")), 0][:2]
        matrix = [[scale_u, 0, offset_u], [0, scale_v, 1 - scale_v - offset_v]]  # for V that counts from the top
        wrap = "clamp" if self.options.get("clamp") == "on" else "repeat"
        is_moved = bool({"s", "o"} & self.options.keys())
        return Texture(self.pixels, wrap_u=wrap, wrap_v=wrap, transform=matrix if is_moved else None)

    def rgb(self) -> list[np.ndarray]:
        return [self.pixels[..., channel if self.pixels.shape[2] > 2 else 0] for channel in range(3)]

    def scalar(self, default: str = "r") -> np.ndarray:
        """The channel that `-imfchan` names; `m`, for matte, is alpha."""
        name = self.options.get("imfchan", default)
        return self.pixels[..., -1] if name == "m" and self.has_alpha else self.rgb()[_CHANNELS.get(name, 0)]

    @property
    def has_alpha(self) -> bool:
        return self.pixels.shape[2] in (2, 4)


def map_values(source: Source, maps: dict[str, Map], factors: dict[str, Any]) -> dict[str, Any]:
    """The material's maps, and the factors that they replace."""
    values = _color_values(maps.get("map_kd"), maps.get("map_d"), factors["opacity"])
    if any(numbers(each.options.get("mm", "0 1")) not in ([0], [0, 1]) for each in maps.values()):
        source.warn("the map option -mm is not supported", "it is ignored")
    if specular := maps.get("map_ks"):
        values |= {"specular_color_map": specular.texture(), "specular": factors["specular"] or None}
    roughness, metallic = maps.get("map_pr"), maps.get("map_pm")
    if either := roughness or metallic:
        green, blue = (each.scalar() if each else _WHITE for each in (roughness, metallic))
        values["metallic_roughness_map"] = replace(either.texture(), pixels=_packed(green, green, blue))
        values |= {name: 1.0 for name, each in (("roughness", roughness), ("metallic", metallic)) if each}
    if emissive := maps.get("map_ke"):
        values["emissive_map"] = emissive.texture()
        values["emissive"] = factors["emissive"] if any(factors["emissive"] or ()) else (1, 1, 1)
    if (normal := maps.get("norm") or maps.get("bump")) and _is_grey(normal):
        source.warn("height maps are not supported", "the bump map is left out")
    elif normal:
        values |= {"normal_map": normal.texture(), "normal_scale": numbers(normal.options.get("bm", "1"))[0]}
    return values


def _color_values(color: Map | None, opacity: Map | None, opacity_factor: float) -> dict[str, Any]:
    if opacity is None:
        mode = alpha_mode_for(color.pixels) if color and opacity_factor >= 1 else None
        return {"base_color_map": color and color.texture(), "alpha_mode": mode}
    if color and color.pixels is opacity.pixels and color.has_alpha:
        return {"base_color_map": color.texture(), "alpha_mode": "blend"}
    last = opacity.pixels[..., -1]
    alpha = opacity.scalar("m" if last.min() < last.max() else "r")
    pixels = _packed(*(color.rgb() if color else [_WHITE] * 3), alpha)
    return {"base_color_map": replace((color or opacity).texture(), pixels=pixels), "alpha_mode": "blend"}


def _is_grey(image: Map) -> bool:
    red, _, blue = (plane[::8, ::8].mean() for plane in image.rgb())
    return bool(blue < 1.2 * red)  # a normal map is about twice as blue as red


def _packed(*planes: np.ndarray) -> np.ndarray:
    """Planes of any size and depth as the channels of one 8-bit image, as large as the largest."""
    height, width = max((plane.shape for plane in planes), key=math.prod)
    image = np.empty((height, width, len(planes)), np.uint8)
    for channel, plane in enumerate(planes):
        if plane.dtype != np.uint8:
            plane = plane >> 8 if plane.dtype == np.uint16 else plane.clip(0, 1) * 255
        rows, columns = np.arange(height) * len(plane) // height, np.arange(width) * plane.shape[1] // width
        image[..., channel] = plane[rows][:, columns]
    return frozen(image)
