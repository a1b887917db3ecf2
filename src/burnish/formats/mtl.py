"""MTL material libraries, with their PBR extension, as PbrMaterials."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.image_pool import ImagePool
from burnish.formats.materials import clamped_material, roughness_from_shininess
from burnish.formats.source import MissingFileError, Source, read_file
from burnish.scene import Material, Texture
from burnish.scene.arrays import frozen

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(bm|boost|mm|o|s|t|texres)((?:\s+{_NUMBER}){{1,3}})|(blendu|blendv|cc|clamp|imfchan|type)\s+(\S+))\s+",
    re.IGNORECASE,
)
_MAPS = {"map_kd", "map_ke", "map_ks", "map_d", "map_pr", "map_pm", "norm"}
_SYNONYMS = {"bump": "norm", "map_bump": "norm", "map_kn": "norm", "map_normal": "norm"}
_FACTORS = {"ni": "ior", "pr": "roughness", "pm": "metallic", "pc": "clearcoat", "pcr": "clearcoat_roughness"}
_NUMERIC = {"kd", "ks", "ke", "ns", "d", "tr", "ps", "aniso", "anisor", *_FACTORS}
_WITHOUT_EFFECT = {"ka", "map_ka", "illum", "tf", "sharpness"}  # for other lighting; exporters write them by rote


@dataclass
class _Definition:
    place: str
    folder: Path
    statements: dict[str, str] = field(default_factory=dict)
    maps: dict[str, tuple[int | None, dict[str, str]]] = field(default_factory=dict)  # each image's key and options


class Library:
    """The materials of an OBJ file. The images of those that are `used` start decoding at once."""

    def __init__(self, source: Source, pool: ImagePool, model: Path, files: list[str], used: list[str]) -> None:
        self._source, self._pool = source, pool
        self._definitions: dict[str, _Definition] = {}
        self._materials: dict[tuple[str, bool], Material] = {}
        for names in dict.fromkeys(files):
            for path in self._find(names, model):
                self._read(path)
        for name in used:
            if definition := self._definitions.get(name):
                with source.at(definition.place):
                    self._start_maps(definition)
            elif name.lower() not in ("(null)", "none", "default"):
                with source.at(f"usemtl {name}"):
                    source.warn("the material is not defined", "a plain one is used")

    def material(self, name: str | None, has_colors: bool) -> Material | None:
        if name is None or (definition := self._definitions.get(name)) is None:
            return None
        if (name, has_colors) not in self._materials:
            with self._source.at(definition.place):
                values = self._factors(definition.statements)
                values |= self._maps(definition, values)
                # Most exporters write a grey Kd beside the map or vertex colours that take its place.
                if (has_colors or values["base_color_map"]) and len(set(values["base_color"])) == 1:
                    values["base_color"] = (1, 1, 1)
                self._materials[name, has_colors] = clamped_material(self._source, name, values)
        return self._materials[name, has_colors]

    def _find(self, names: str, model: Path) -> list[Path]:
        """A line may hold one name with spaces or several names, and a renamed model keeps its old library's name."""
        several = re.findall(r"(?i)\S.*?\.mtl(?=\s|$)", names)
        found = []
        for name in several if len(several) > 1 else [names.strip('"')]:
            try:
                found.append(self._source.find(name))
            except MissingFileError as error:
                namesake = model.with_suffix(".mtl")
                self._source.warn(str(error), f"{namesake.name} is used" if namesake.is_file() else "it is left out")
                found += [self._source.find(namesake.name)] if namesake.is_file() else []
        return found

    def _read(self, path: Path) -> None:
        with self._source.at(path.name):
            text = read_file(path).decode("utf-8-sig", errors="replace") if path.stat().st_size else ""
        definition = None
        for line in text.splitlines():
            keyword, rest = (*line.split(None, 1), "", "")[:2]
            keyword, rest = keyword.lower(), rest.strip()
            if keyword == "newmtl":
                definition = self._definitions[rest] = _Definition(f"{path.name}: {rest}", path.parent)
            elif definition and rest and not keyword.startswith("#"):
                definition.statements[_SYNONYMS.get(keyword, keyword)] = rest

    def _start_maps(self, definition: _Definition) -> None:
        for keyword, rest in definition.statements.items():
            if keyword in _MAPS:
                options = {}
                while option := _OPTION.match(rest):
                    options[(option[1] or option[3]).lower()] = (option[2] or option[4]).lower()
                    rest = rest[option.end() :]
                definition.maps[keyword] = self._pool.start_named(rest.strip('"'), beside=definition.folder), options
            elif keyword not in _NUMERIC | _WITHOUT_EFFECT:
                self._source.warn(f"{keyword!r:.30} is not supported", "it is ignored")

    def _factors(self, statements: dict[str, str]) -> dict[str, Any]:
        given = {}
        for keyword in sorted(_NUMERIC & statements.keys()):
            try:
                given[keyword] = (_numbers(statements[keyword].partition("#")[0]) * 3)[:3]
            except BurnishError as error:
                self._source.warn(f"{keyword}: {error}", "it is ignored")
        first = {keyword: numbers[0] for keyword, numbers in given.items()}
        values: dict[str, Any] = {"double_sided": True}
        values |= {"base_color": given.get("kd", [0.8] * 3), "emissive": given.get("ke")}
        values["roughness"] = roughness_from_shininess(first["ns"]) if "ns" in first else None
        values["specular"] = min(2 * max(given["ks"]), 1) if "ks" in given else None  # 0.5 is Blender's ordinary
        values["opacity"] = first.get("d", 1 - first.get("tr", 0) or 1)  # MeshLab writes `Tr 1` for opaque
        values["anisotropy_rotation"] = first["anisor"] % 1 * 360 if "anisor" in first else None
        values |= {name: first[keyword] for keyword, name in _FACTORS.items() if keyword in first}
        values |= {"sheen_color": given.get("ps"), "anisotropy": first.get("aniso")}
        if values.get("ior", 0) <= 1:  # the filler of exporters that know nothing of refraction
            values["ior"] = None
        return values

    def _maps(self, definition: _Definition, factors: dict[str, Any]) -> dict[str, Any]:
        maps = {keyword: self._texture(*image) for keyword, image in definition.maps.items()}
        color, opacity, roughness, metallic = (maps.get(name) for name in ("map_kd", "map_d", "map_pr", "map_pm"))
        values: dict[str, Any] = {"base_color_map": color, "specular_color_map": maps.get("map_ks")}
        if opacity:
            values |= {"base_color_map": _with_opacity(color, opacity), "alpha_mode": "blend"}
        if either := roughness or metallic:
            green, blue = (_rgb(each)[0] for each in (roughness, metallic))
            values["metallic_roughness_map"] = replace(either, pixels=_packed(green, green, blue))
            values |= {name: 1.0 for name, each in (("roughness", roughness), ("metallic", metallic)) if each}
        if emissive := maps.get("map_ke"):
            values["emissive_map"] = emissive
            values["emissive"] = factors["emissive"] if any(factors["emissive"] or ()) else (1, 1, 1)
        if (normal := maps.get("norm")) and _is_grey(normal):
            self._source.warn("height maps are not supported", "the bump map is left out")
        elif normal:
            values |= {"normal_map": normal, "normal_scale": _numbers(definition.maps["norm"][1].get("bm", "1"))[0]}
        return values

    def _texture(self, key: int | None, options: dict[str, str]) -> Texture | None:
        if (pixels := self._pool.pixels(key)) is None:
            return None
        scale_u, scale_v = [*_numbers(options.get("s", "1")), 1][:2]
        offset_u, offset_v = [*_numbers(options.get("o", "0")), 0][:2]
        matrix = [[scale_u, 0, offset_u], [0, scale_v, 1 - scale_v - offset_v]]  # for V that counts from the top
        wrap = "clamp" if options.get("clamp") == "on" else "repeat"
        return Texture(pixels, wrap_u=wrap, wrap_v=wrap, transform=matrix if {"s", "o"} & options.keys() else None)


def _numbers(text: str) -> list[float]:
    words = text.split()
    if words and all(re.fullmatch(_NUMBER, word, re.IGNORECASE) and math.isfinite(float(word)) for word in words):
        return [float(word) for word in words]
    raise BurnishError(f"{text.strip()!r:.60} is not a list of numbers")


def _rgb(texture: Texture | None) -> list[np.ndarray]:
    """Red, green and blue planes; white for no texture."""
    pixels = np.full((1, 1, 1), 255, np.uint8) if texture is None else texture.pixels
    return [pixels[..., channel if pixels.shape[2] > 2 else 0] for channel in range(3)]


def _is_grey(texture: Texture) -> bool:
    red, _, blue = (plane[::8, ::8].mean() for plane in _rgb(texture))
    return bool(blue < 1.2 * red)  # a normal map is about twice as blue as red


def _with_opacity(color: Texture | None, opacity: Texture) -> Texture:
    has_alpha = opacity.pixels.shape[2] in (2, 4) and opacity.pixels[..., -1].min() < opacity.pixels[..., -1].max()
    if color and color.pixels is opacity.pixels and color.pixels.shape[2] in (2, 4):
        return color
    return replace(color or opacity, pixels=_packed(*_rgb(color), opacity.pixels[..., -1 if has_alpha else 0]))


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
