"""glTF's materials in PbrMaterial's words. Layers that have no effect are left unset, so that they cost nothing."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from burnish.formats.gltf import schema_materials as schema
from burnish.formats.gltf.animation import Animations
from burnish.formats.gltf.document import Document, item
from burnish.formats.gltf.pointers import Animated
from burnish.formats.gltf.primitives import Needs
from burnish.formats.gltf.textures import Textures, uv_matrix
from burnish.formats.materials import clamped_material
from burnish.scene import Material, PbrMaterial, Texture
from burnish.scene.animation.rig import Settings as AnimatedSettings
from burnish.scene.arrays import frozen
from burnish.scene.material import settings_for

Settings = dict[str, Any]  # a map is still a TextureInfo

_DIELECTRIC_F0 = 0.04
_GLOSSINESS = "glossiness_map"  # not a slot: it becomes the roughness map
_NEED_TANGENTS = {"normal_map", "clearcoat_normal_map", "anisotropy"}


class Materials:
    """`needs` starts a material's images decoding, and `material` waits for them. None is the default material."""

    def __init__(self, document: Document, textures: Textures, animations: Animations) -> None:
        self._document, self._source, self._textures = document, document.source, textures
        self._animations = animations
        self._plans: dict[int | None, tuple[Settings, Needs]] = {}
        self._materials: dict[int | None, Material] = {}
        self._animated: dict[int | None, AnimatedSettings] = {}
        self._roughness: dict[tuple[int, float], np.ndarray] = {}

    def needs(self, index: int | None) -> Needs:
        if index not in self._plans:
            described = self._described(index)
            found = None if index is None else self._animations.fields(("materials", index), described)
            with self._source.at(f"materials[{index}]"):
                # A layer that animation brings up from 0 needs its maps and tangents from the start.
                settings = _given(_settings(found[0].filled(1.0) if found else described))
                oriented = _maps(settings) | _maps(_settings(described))
                needs = Needs(
                    self._uv_sets(settings),
                    tangents=not _NEED_TANGENTS.isdisjoint(settings),
                    tangent_transform=_tangent_transform(oriented),
                    mesh_units=bool(settings.get("thickness")),
                )
                for info in _maps(settings).values():
                    self._textures.request(info)
            self._plans[index] = settings, needs
        return self._plans[index][1]

    def animated(self, index: int | None) -> AnimatedSettings | None:
        """What animation changes of a material that was made."""
        return self._animated.get(index)

    def material(self, index: int | None) -> Material:
        if index not in self._materials:
            settings, needs = self._plans[index]
            with self._source.at(f"materials[{index}]"):
                textures = {
                    slot: self._textures.texture(info, needs.uv_sets.index(info.uv_set))
                    for slot, info in _maps(settings).items()
                }
                values: Settings = settings | textures
                if index is not None and (
                    found := self._animations.fields(("materials", index), self._described(index))
                ):
                    animated, slots = found
                    self._animated[index] = AnimatedSettings(
                        slots, partial(_posed, animated, animated.changing(_settings), textures)
                    )
                    values = _textured(_given(_settings(animated.described)), textures)
                if glossiness := values.pop(_GLOSSINESS, None):
                    values["metallic_roughness_map"] = self._roughness_map(glossiness, 1 - values["roughness"])
                    values["roughness"] = 1.0
                if values["alpha_mode"] not in ("opaque", "mask", "blend"):
                    self._source.warn(f"{values['alpha_mode']!r} is not an alphaMode", "it is opaque")
                    values["alpha_mode"] = "opaque"
                self._materials[index] = clamped_material(self._source, self._described(index).name, values)
        return self._materials[index]

    def _described(self, index: int | None) -> schema.Material:
        return schema.Material() if index is None else item(self._document.gltf.materials, index, "materials")

    def _uv_sets(self, settings: Settings) -> tuple[int | None, int | None]:
        """Any two of the file's UV sets take a mesh's two places. Maps on a third are removed from `settings`."""
        used = list(dict.fromkeys(info.uv_set for info in _maps(settings).values()))
        for slot, info in _maps(settings).items():
            if info.uv_set in used[2:]:
                self._source.warn("its maps use more than two UV sets", f"{slot} is left out")
                del settings[slot]
        higher = [number for number in used[:2] if number > 1]
        first, second = (number if number in used[:2] else higher.pop(0) if higher else None for number in (0, 1))
        return first, second

    def _roughness_map(self, glossiness: Texture, factor: float) -> Texture:
        """A grey image of 1 − factor × alpha."""
        pixels = glossiness.pixels
        if (key := (id(pixels), factor)) not in self._roughness:
            top = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
            alpha = pixels[..., -1:] if pixels.shape[2] in (2, 4) else np.full((1, 1, 1), top)
            roughness = np.clip(1 - np.float32(factor / top) * alpha, 0, 1)
            self._roughness[key] = frozen(np.rint(roughness * 255).astype(np.uint8))
        return replace(glossiness, pixels=self._roughness[key])


def _maps(settings: Settings) -> dict[str, schema.TextureInfo]:
    return {slot: info for slot, info in settings.items() if isinstance(info, schema.TextureInfo)}


def _given(settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if value is not None}


def _tangent_transform(maps: dict[str, schema.TextureInfo]) -> np.ndarray | None:
    """None unless the map that gives directions is turned or mirrored."""
    info = next((maps[slot] for slot in ("normal_map", "clearcoat_normal_map", "anisotropy_map") if slot in maps), None)
    transform = info.extensions.transform if info else None
    matrix = uv_matrix(transform)
    if matrix is None or not np.isfinite(matrix.astype(np.float32)).all() or not np.linalg.det(matrix[:, :2]):
        return None
    return None if transform and not transform.rotation and min(transform.scale) > 0 else matrix[:, :2]


def _textured(settings: Settings, textures: dict[str, Texture | None]) -> Settings:
    """`settings` with each map's texture, under the transform that they give it."""
    return settings | {
        slot: (texture := textures.get(slot)) and replace(texture, transform=uv_matrix(info.extensions.transform))
        for slot, info in _maps(settings).items()
    }


def _posed(
    animated: Animated, names: tuple[str, ...], textures: dict[str, Texture | None], values: list[float]
) -> Settings:
    """A cubic overshoots its keys, so values are clamped."""
    settings, parameters = _settings(animated.at(values)), settings_for(PbrMaterial().model)
    posed = _textured({name: settings.get(name) for name in names}, textures)
    return posed | {
        name: parameters[name].clamped(value) for name, value in _given(posed).items() if name in parameters
    }


def _settings(material: schema.Material) -> Settings:
    extensions = material.extensions
    if extensions.specular_glossiness:
        settings = _specular_glossiness(extensions.specular_glossiness)
    else:
        settings = _metallic_roughness(material.pbr_metallic_roughness)
    settings |= {"alpha_mode": material.alpha_mode.lower(), "double_sided": material.double_sided}
    if settings["alpha_mode"] == "mask":
        settings["alpha_cutoff"] = material.alpha_cutoff
    if extensions.unlit is not None:
        return {key: value for key, value in settings.items() if "_map" not in key or key == "base_color_map"} | {
            "unlit": True
        }
    return _reflectance(extensions) | settings | _surface(material) | _coats(extensions) | _transmission(extensions)


def _body(color: tuple[float, ...], texture: schema.TextureInfo | None) -> Settings:
    return {"base_color": color[:3], "opacity": (*color, 1.0)[3], "base_color_map": texture}


def _metallic_roughness(pbr: schema.MetallicRoughness) -> Settings:
    return _body(pbr.base_color_factor, pbr.base_color_texture) | {
        "metallic": pbr.metallic_factor,
        "roughness": pbr.roughness_factor,
        "metallic_roughness_map": pbr.metallic_roughness_texture,
    }


def _specular_glossiness(old: schema.SpecularGlossiness) -> Settings:
    """A non-metal whose F0 is the specular colour: the same model, with no guess at what is metal."""
    return _body(old.diffuse_factor, old.diffuse_texture) | {
        "metallic": 0.0,
        "roughness": 1 - old.glossiness_factor,
        "ior": 1.5,
        "specular_color": [part / _DIELECTRIC_F0 for part in old.specular_factor[:3]],
        "specular_color_map": old.specular_glossiness_texture,
        _GLOSSINESS: old.specular_glossiness_texture,
    }


def _surface(material: schema.Material) -> Settings:
    settings: Settings = {}
    if normal := material.normal_texture:
        settings |= {"normal_map": normal, "normal_scale": normal.scale}
    if occlusion := material.occlusion_texture:
        settings |= {"occlusion_map": occlusion, "occlusion_strength": occlusion.strength}
    if any(material.emissive_factor[:3]):
        settings |= {"emissive": material.emissive_factor[:3], "emissive_map": material.emissive_texture}
        if strength := material.extensions.emissive_strength:
            settings["emissive_strength"] = strength.emissive_strength
    return settings


def _reflectance(extensions: schema.MaterialExtensions) -> Settings:
    settings: Settings = {"ior": extensions.ior.ior} if extensions.ior else {}
    if specular := extensions.specular:
        settings |= {
            "specular": specular.specular_factor,
            "specular_map": specular.specular_texture,
            "specular_color": specular.specular_color_factor[:3],
            "specular_color_map": specular.specular_color_texture,
        }
    if (stretch := extensions.anisotropy) and stretch.anisotropy_strength:
        settings |= {
            "anisotropy": stretch.anisotropy_strength,
            "anisotropy_rotation": math.degrees(stretch.anisotropy_rotation) % 360,
            "anisotropy_map": stretch.anisotropy_texture,
        }
    return settings


def _coats(extensions: schema.MaterialExtensions) -> Settings:
    settings: Settings = {}
    if (coat := extensions.clearcoat) and coat.clearcoat_factor:
        settings |= {
            "clearcoat": coat.clearcoat_factor,
            "clearcoat_map": coat.clearcoat_texture,
            "clearcoat_roughness": coat.clearcoat_roughness_factor,
            "clearcoat_roughness_map": coat.clearcoat_roughness_texture,
        }
        if normal := coat.clearcoat_normal_texture:
            settings |= {"clearcoat_normal_map": normal, "clearcoat_normal_scale": normal.scale}
    if (sheen := extensions.sheen) and any(sheen.sheen_color_factor[:3]):
        settings |= {
            "sheen_color": sheen.sheen_color_factor[:3],
            "sheen_color_map": sheen.sheen_color_texture,
            "sheen_roughness": sheen.sheen_roughness_factor,
            "sheen_roughness_map": sheen.sheen_roughness_texture,
        }
    if (film := extensions.iridescence) and film.iridescence_factor:
        settings |= {
            "iridescence": film.iridescence_factor,
            "iridescence_map": film.iridescence_texture,
            "iridescence_ior": film.iridescence_ior,
            "iridescence_thickness": film.iridescence_thickness_maximum,
            "iridescence_thickness_min": film.iridescence_thickness_minimum,
            "iridescence_thickness_map": film.iridescence_thickness_texture,
        }
    return settings


def _transmission(extensions: schema.MaterialExtensions) -> Settings:
    settings: Settings = {}
    if (glass := extensions.transmission) and glass.transmission_factor:
        settings |= {"transmission": glass.transmission_factor, "transmission_map": glass.transmission_texture}
        if (prism := extensions.dispersion) and prism.dispersion:
            settings["dispersion"] = prism.dispersion
    if (leaf := extensions.diffuse_transmission) and leaf.diffuse_transmission_factor:
        settings |= {
            "diffuse_transmission": leaf.diffuse_transmission_factor,
            "diffuse_transmission_map": leaf.diffuse_transmission_texture,
            "diffuse_transmission_color": leaf.diffuse_transmission_color_factor[:3],
            "diffuse_transmission_color_map": leaf.diffuse_transmission_color_texture,
        }
    if settings and (volume := extensions.volume):
        distance = volume.attenuation_distance
        settings |= {
            "thickness": volume.thickness_factor,
            "thickness_map": volume.thickness_texture,
            "attenuation_color": volume.attenuation_color[:3],
            "attenuation_distance": distance if distance and distance < 1e30 else None,  # FLT_MAX stands for clear
        }
    return settings
