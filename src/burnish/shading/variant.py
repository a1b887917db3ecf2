"""What a material asks of its shader. Materials with one variant differ only in data, and share a pipeline."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from burnish.brdf import Model, load_model
from burnish.scene.material import MAP_SLOTS, Material
from burnish.scene.texture import Texture

# Each optional layer of `pbr` is named after the parameter that turns it on, and lists the maps that only it reads.
LAYERS = {
    "clearcoat": ("clearcoat_map", "clearcoat_roughness_map", "clearcoat_normal_map"),
    "sheen_color": ("sheen_color_map", "sheen_roughness_map"),
    "anisotropy": ("anisotropy_map",),
    "iridescence": ("iridescence_map", "iridescence_thickness_map"),
    "transmission": ("transmission_map", "thickness_map"),
    "diffuse_transmission": ("diffuse_transmission_map", "diffuse_transmission_color_map"),
    "dispersion": (),
}

_LAMBERT = load_model("lambert")
_LAYER_OF_MAP = {slot: layer for layer, slots in LAYERS.items() for slot in slots}
_SHARED_MAPS = ("base_color_map", "normal_map", "occlusion_map", "emissive_map")
_UNLIT_MAPS = ["base_color_map", "emissive_map"]
_ISOTROPIC = ("lambert", "phong", "blinn-phong", "cook-torrance")
_SPECIALISING = frozenset((*LAYERS, *MAP_SLOTS, "unlit"))
_OFF = (0.0, (0.0, 0.0, 0.0))


@dataclass(frozen=True)
class MapUse:
    slot: str
    binding: int  # slots that read one image in one way share a binding
    uv_set: int
    transformed: bool


@dataclass(frozen=True)
class MaterialVariant:
    model: Model
    coverage: str  # "opaque", "mask" or "blend"
    unlit: bool = False
    layers: frozenset[str] = frozenset()
    maps: tuple[MapUse, ...] = ()

    @property
    def transmits(self) -> bool:
        return "transmission" in self.layers

    @property
    def is_integrated(self) -> bool:
        """Whether an environment's light is summed numerically."""
        return not self.model.is_pbr and self.model != _LAMBERT

    @cached_property
    def _oriented_maps(self) -> list[MapUse]:
        return [use for use in self.maps if use.slot in ("normal_map", "clearcoat_normal_map", "anisotropy_map")]

    @property
    def needs_tangents(self) -> bool:
        is_known = self.model.is_pbr or (self.model.name in _ISOTROPIC and not self.model.path)
        is_isotropic = is_known and "anisotropy" not in self.layers
        return not self.unlit and (bool(self._oriented_maps) or not is_isotropic)

    @property
    def tangent_uv_set(self) -> int:
        return self._oriented_maps[0].uv_set if self._oriented_maps else 0

    def without_last_image(self) -> "MaterialVariant":
        """Bindings are numbered in the order of MAP_SLOTS, which puts the least important last."""
        last = max(use.binding for use in self.maps)
        return replace(self, maps=tuple(use for use in self.maps if use.binding != last))

    @property
    def uv_sets(self) -> frozenset[int]:
        return frozenset(use.uv_set for use in self.maps)


def image_key(slot: str, texture: Texture) -> tuple[int, bool]:
    """Equal for maps that are one texture on the device: the same pixels, and whether they are sRGB."""
    return id(texture.pixels), MAP_SLOTS[slot].is_color and texture.pixels.dtype.kind != "f"


def binding_key(slot: str, texture: Texture) -> Hashable:
    sampling = texture.wrap_u, texture.wrap_v, texture.mag_filter, texture.min_filter, texture.mipmaps
    return image_key(slot, texture), sampling


_shared_variant = lru_cache(4096)(MaterialVariant)


def variant_of(material: Material) -> MaterialVariant:
    values, model = material.values, material.model
    if not model.path and _SPECIALISING.isdisjoint(values):
        return _shared_variant(model, material.coverage, False, frozenset(), ())
    if values.get("unlit"):
        return _shared_variant(model, material.coverage, True, frozenset(), _map_uses(values, _UNLIT_MAPS))
    layers = _layers_of(material)
    slots = [slot for slot in MAP_SLOTS if slot in values and _is_read(slot, model, layers)]
    return _shared_variant(model, material.coverage, False, layers, _map_uses(values, slots))


def _layers_of(material: Material) -> frozenset[str]:
    if material.model.is_pbr:  # a copy may have defaults of its own
        return frozenset(layer for layer in LAYERS if getattr(material, layer) not in _OFF)
    return frozenset(["transmission"] if material.model.transmits_with(material.values) else [])


def _is_read(slot: str, model: Model, layers: frozenset[str]) -> bool:
    if model.is_pbr:
        return slot not in _LAYER_OF_MAP or _LAYER_OF_MAP[slot] in layers
    if slot == "thickness_map":
        return "transmission" in layers
    return slot in _SHARED_MAPS or any(name in model.parameters for name in MAP_SLOTS[slot].scales)


def _map_uses(values: dict[str, Any], slots: list[str]) -> tuple[MapUse, ...]:
    bindings: dict[Hashable, int] = {}
    uses = []
    for slot in slots:
        if (texture := values.get(slot)) is not None:
            binding = bindings.setdefault(binding_key(slot, texture), len(bindings))
            uses.append(MapUse(slot, binding, int(texture.uv_set), texture.transform is not None))
    return tuple(uses)
