"""MTL material libraries, with their PBR extension and their exporters' habits, as PbrMaterials."""

import math
import re
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.formats.file_search import folded
from burnish.formats.image_pool import ImagePool
from burnish.formats.materials import clamped_material, roughness_from_shininess
from burnish.formats.mtl_maps import MAPS, Map, map_values
from burnish.formats.mtl_statements import Definition, numbers, parsed_map, read_definitions
from burnish.formats.source import MissingFileError, Source
from burnish.formats.text import printable
from burnish.scene import Material, Mesh

_FACTORS = {"ni": "ior", "pr": "roughness", "pm": "metallic", "pc": "clearcoat", "pcr": "clearcoat_roughness"}
_COLORS = {"ka", "kd", "ks", "ke", "tf", "ps"}
_NUMERIC = {"ns", "d", "tr", "illum", "aniso", "anisor", *_COLORS, *_FACTORS}
_WITHOUT_EFFECT = {"map_ka", "sharpness", "map_aat"}  # for other lighting; exporters write them by rote
_BLENDER_MAPS = {"map_ns": "map_pr", "map_refl": "map_pm"}
_NO_MATERIAL = ("", "(null)", "null", "none", "default")
_PLAIN_COLOR = [0.8] * 3

Numbers = dict[str, list[float]]


class Library:
    """The materials of an OBJ file. The images of those that are `used` start decoding at once."""

    def __init__(self, source: Source, pool: ImagePool, model: Path, files: list[str], used: set[str | None]) -> None:
        self._source, self._pool = source, pool
        self._materials: dict[tuple[str | None, bool, int], Material] = {}
        self._images: dict[str | None, dict[str, tuple[int | None, dict[str, str]]]] = {}
        paths = [path for names in dict.fromkeys(files) for path in self._find(names, model)]
        if not files and any(used) and (namesake := model.with_suffix(".mtl")).is_file():
            source.warn("it has no `mtllib`", f"{printable(namesake.name)} is used")
            paths.append(source.find(namesake.name))
        self._definitions = self._matched(self._read(paths), used)
        for name, definition in self._definitions.items():
            with source.at(definition.place):
                self._images[name] = self._start_maps(definition)

    def material(self, name: str | None, mesh: Mesh) -> Material | None:
        if (definition := self._definitions.get(name)) is None:
            return None
        key = name, mesh.uvs is not None, 0 if mesh.colors is None else mesh.colors.shape[1]
        if key not in self._materials:
            with self._source.at(definition.place):
                self._materials[key] = clamped_material(self._source, printable(name or ""), self._values(*key))
        return self._materials[key]

    def _values(self, name: str | None, has_uvs: bool, color_channels: int) -> dict[str, Any]:
        definition, images = self._definitions[name], self._images[name]
        given = self._numbers(definition)
        values = _factors(given)
        if definition.is_from_blender:
            values |= _blender_factors(given)
        elif not values["opacity"] and all(_is_clear(each) for each in self._definitions.values()):
            self._source.warn("every material has `d 0`, which would hide the whole model", "they are opaque")
            values["opacity"] = 1.0
        found = {keyword: (self._pool.pixels(key), options) for keyword, (key, options) in images.items()}
        maps = {keyword: Map(pixels, options) for keyword, (pixels, options) in found.items() if pixels is not None}
        if "map_d" in maps and (definition.has_blender_header or not values["opacity"]):
            values["opacity"] = 1.0  # Blender's map replaces the number, and `d 0` would hide all that the map shows
        if maps and not has_uvs:
            self._source.warn("some of its faces have no UVs", "they are drawn without its maps")
        values |= map_values(self._source, maps if has_uvs else {}, values)
        # Most exporters write a grey Kd beside the map or vertex colours that take its place, and Maya a black one.
        # Blender before 3.3 writes whatever colour the material had before it got the map.
        is_replaced = (color_channels or values["base_color_map"]) and len(set(values["base_color"])) == 1
        if is_replaced or (definition.has_blender_header and has_uvs and "map_kd" in maps):
            values["base_color"] = (1, 1, 1)
        elif "map_kd" in images and not any(values["base_color"]):
            values["base_color"] = _PLAIN_COLOR
        return values | ({"alpha_mode": "blend"} if color_channels == 4 else {})

    def _find(self, names: str, model: Path) -> list[Path]:
        """A line may hold one name with spaces or several names, and a renamed model keeps its old library's name."""
        several = re.findall(r"(?i)[^\s\"].*?\.mtl(?=[\s\"]|$)", names)
        found = []
        for name in several or [names.strip('"')]:
            try:
                found.append(self._source.find(name, name.replace("\\ ", " ")))
            except MissingFileError as error:
                namesake = model.with_suffix(".mtl")
                remedy = f"{printable(namesake.name)} is used" if namesake.is_file() else "it is left out"
                self._source.warn(str(error), remedy)
                found += [self._source.find(namesake.name)] if namesake.is_file() else []
        return found

    def _read(self, paths: list[Path]) -> dict[str, Definition]:
        definitions: dict[str, Definition] = {}
        for path in dict.fromkeys(paths):
            for name, definition in read_definitions(self._source, path):
                if definitions.get(name, definition).statements != definition.statements:
                    with self._source.at(definition.place):
                        self._source.warn("the material is defined more than once", "the last is used")
                definitions[name] = definition
                for keyword in definition.statements.keys() - _NUMERIC:
                    self._source.protect(parsed_map(definition.statements[keyword])[0][0], definition.folder)
        return definitions

    def _matched(self, defined: dict[str, Definition], used: set[str | None]) -> dict[str | None, Definition]:
        if used == {None} and len(defined) == 1:
            self._source.warn("it has no `usemtl`", "its library's only material is used")
            return {None: next(iter(defined.values()))}
        loosely = {_loose(name): definition for name, definition in defined.items()}
        matched: dict[str | None, Definition] = {}
        for name in sorted(name for name in used if name is not None):
            if definition := defined.get(name) or loosely.get(_loose(name)):
                matched[name] = definition
            elif name.lower() not in _NO_MATERIAL:
                with self._source.at(f"usemtl {name}"):
                    self._source.warn("the material is not defined", "a plain one is used")
        return matched

    def _start_maps(self, definition: Definition) -> dict[str, tuple[int | None, dict[str, str]]]:
        """Each map's key in the pool, and its options."""
        images = {}
        for written, rest in definition.statements.items():
            keyword = _BLENDER_MAPS.get(written, written) if definition.is_from_blender else written
            if keyword in MAPS:
                names, options = parsed_map(rest)
                images[keyword] = self._pool.start_named(*names, beside=definition.folder), options
            elif keyword == "map_ka" and "map_kd" not in definition.statements:
                self._source.warn(
                    "it has `map_Ka` but no `map_Kd`", "that map is ignored; rename it if it is the colour"
                )
            elif keyword not in _NUMERIC | _WITHOUT_EFFECT:
                self._source.warn(f"{keyword!r:.30} is not supported", "it is ignored")
        return images

    def _numbers(self, definition: Definition) -> Numbers:
        """Three for each numeric statement."""
        given = {}
        for keyword in sorted(_NUMERIC & definition.statements.keys()):
            try:
                values = numbers(definition.statements[keyword].removeprefix("-halo"))
                if len(values) == 2 and keyword in _COLORS:
                    raise BurnishError("a colour needs one number or three")
                given[keyword] = (values * 3)[:3]
            except BurnishError as error:
                self._source.warn(f"{keyword}: {error}", "it is ignored")
        return given


def _loose(name: str) -> str:
    """A name without what differs between an OBJ and its MTL: quotes, a comment, letter case and kinds of space."""
    return "_".join(folded(name.partition(" #")[0]).strip("\"' ").split())


def _is_clear(definition: Definition) -> bool:
    return bool(re.fullmatch(r"0\.?0*", definition.statements.get("d", "1")))


def _factors(given: Numbers) -> dict[str, Any]:
    first = {keyword: each[0] for keyword, each in given.items()}
    values: dict[str, Any] = {"double_sided": True}
    values |= {"base_color": given.get("kd", _PLAIN_COLOR), "emissive": given.get("ke")}
    values["roughness"] = roughness_from_shininess(first["ns"]) if "ns" in first else None
    values["specular"] = min(2 * max(given["ks"]), 1) if "ks" in given else None  # 0.5 is Blender's ordinary
    values["opacity"] = first.get("d", 1 - first.get("tr", 0) or 1)  # MeshLab writes `Tr 1` for opaque
    if first.get("illum") == 4 and given.keys() & {"d", "tr", "tf"} == {"tf"}:  # Maya writes opacity as Tf
        values["opacity"] = min(sum(given["tf"]) / 3, 1) or 1
    values["anisotropy_rotation"] = first["anisor"] % 1 * 360 if "anisor" in first else None
    values |= {name: first[keyword] for keyword, name in _FACTORS.items() if keyword in first}
    values |= {"sheen_color": given.get("ps"), "anisotropy": first.get("aniso")}
    if values.get("ior", 0) <= 1:  # the filler of exporters that know nothing of refraction
        values["ior"] = None
    return values


def _blender_factors(given: Numbers) -> dict[str, Any]:
    """Undo what Blender's exporter does to its Principled BSDF."""
    values: dict[str, Any] = {}
    if "ns" in given and "pr" not in given:
        values["roughness"] = 1 - math.sqrt(min(max(given["ns"][0], 0), 1000) / 1000)
    if "pm" not in given and given.get("illum", [0])[0] in (3, 6):  # 6 is for a metal that is also transparent
        values["metallic"] = sum(given.get("ka", [3])) / 3
    if "pcr" in given and "tf" in given:  # only with its PBR extension
        values["transmission"] = sum(given["tf"]) / 3
    if "pc" in given:  # Pc keeps the scale of Blender 3, whose full coat was a quarter of a real one
        values["clearcoat"] = given["pc"][0] / 4
    return values
