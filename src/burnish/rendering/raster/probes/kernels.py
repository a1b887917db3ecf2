"""The records and kernels of a bake."""

from dataclasses import replace
from functools import lru_cache

from burnish.gpu import Device, Kernel
from burnish.ibl import ENVIRONMENT_PARTS
from burnish.rendering.emitters import Emitters
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.rendering.raster.probes import caustics, floor
from burnish.rendering.raster.probes.lattice import COLORS
from burnish.rendering.raster.probes.layout import ANCHOR
from burnish.rendering.raster.probes.placement import OWNER, PLACEMENT
from burnish.rendering.raster.shadows.maps import WIDEST_SUN
from burnish.shading import LightingKey, MaterialVariant, kernel_within_limits, material_parts
from burnish.wgsl import Parts, Snippet, Source, Struct, assemble, constants

PROBE_TEXELS = 4
MOST_LIGHT_RAYS = 256

PROBE_SET = Struct(
    "ProbeSet",
    floor=floor.FLOOR,
    first_placement="u32",  # texels
    first_owner="u32",
    first_floor_probe="u32",
    probes="u32",  # with the floor's
    nodes="u32",  # with the followers too
)
BAKE = Struct(
    "Bake",
    rays="u32",
    enclosed_rays="u32",
    light_rays="u32",
    emitter_rays="u32",
    floor_finish="u32",
    caustic_step="f32",  # the light that 1 stands for in the sums of photons; 0 if there are none
    light_slots=("vec4u", MOST_LIGHT_RAYS),  # for each ray: its kind of light, that light, its number, and how many
)
TOWARD = {"TOWARD_SOURCE": 0, "TOWARD_LAMP": 1, "TOWARD_AREA": 2, "TOWARD_EMITTER": 3}
RAY_KINDS = {"FIRST_RAYS": 0, "ENCLOSED_RAYS": 1, "LIGHT_RAYS": 2}
SMOOTHINGS = {"SMOOTH_FIRST": 0, "SMOOTH_AGAIN": 1, "SMOOTH_INDOORS": 2, "SMOOTH_LAST": 3}

_FOLDER = "rendering/raster/probes"
_NO_EXTRAS = constants(HAS_EXTRAS=False)
_FINISH_MAPS = ("base_color_map", "emissive_map", "metallic_roughness_map", "transmission_map", "thickness_map")


@lru_cache
def _node_parts(has_tiles: bool) -> Parts:
    return (
        constants(HAS_TILED_FLOOR=has_tiles, PROBE_TEXELS=PROBE_TEXELS, FLOOR_CELLS=floor.CELLS, FLOOR_LEAF=floor.LEAF),
        floor.FLOOR.wgsl,
        PROBE_SET.wgsl,
        *PLACEMENT.table_parts("load_placement", "probe_layouts", "probe_set.first_placement"),
    )


@lru_cache
def lookup_parts(has_tiles: bool, has_contacts: bool) -> Parts:
    return *_node_parts(has_tiles), constants(HAS_CONTACTS=has_contacts), f"{_FOLDER}/lookup.wgsl"


def _bake_parts(has_tiles: bool = True) -> Parts:
    numbers = constants(
        LATTICE_COLORS=COLORS,
        ANCHOR_TEXELS=ANCHOR.texels,
        ANCHOR_PROBE_WORD=ANCHOR.offsets["probe"] // 4,
        FOCUSING_RADIUS=caustics.FOCUSING_RADIUS,
        WIDEST_SUN=float(WIDEST_SUN),
        **TOWARD,
        **RAY_KINDS,
        **SMOOTHINGS,
    )
    anchors = ANCHOR.wgsl, ANCHOR.loader("load_anchor_at", "table_texel(probe_layouts, {})")
    owners = OWNER.table_parts("load_owner", "probe_layouts", "probe_set.first_owner")
    return *_node_parts(has_tiles), numbers, BAKE.wgsl, *anchors, *owners


@lru_cache(32)
def step(device: Device, file: str, entry: str = "main") -> Kernel:
    """A kernel that is the same for every scene."""
    shared = (*SCENE_PARTS, _NO_EXTRAS) if file == "place" else ENVIRONMENT_PARTS
    return device.kernel(assemble(*_bake_parts(), *shared, f"{_FOLDER}/{file}.wgsl"), entry)


@lru_cache(32)
def radiosity(device: Device, entry: str, team: int) -> Kernel:
    """It takes `team` threads for each probe."""
    sums = constants(TEAM=team), f"{_FOLDER}/{'team' if team > 1 else 'no_team'}.wgsl"
    return device.kernel(assemble(*_bake_parts(), *ENVIRONMENT_PARTS, f"{_FOLDER}/radiosity.wgsl", *sums), entry)


@lru_cache(32)
def trace(
    device: Device, ray_parts: Parts, has_tiles: bool, has_emitters: bool, lights: tuple[bool, bool] | None
) -> Kernel:
    """`lights` is None for the rays over the hemisphere, and otherwise says whether there are lamps and area lights."""
    has_lamps, has_areas = lights or (False, False)
    lighting = LightingKey(lamps=LightingKey.lamps * has_lamps, has_areas=has_areas)
    emitters = (*Emitters.parts, f"{_FOLDER}/emitters.wgsl") if has_emitters else (f"{_FOLDER}/no_emitters.wgsl",)
    parts = (*_bake_parts(has_tiles and lights is None), *ray_parts, _NO_EXTRAS, *lighting.parts(), *emitters)
    return device.kernel(assemble(constants(TOWARD_LIGHTS=lights is not None), *parts, f"{_FOLDER}/trace.wgsl"))


@lru_cache(8)
def photons(device: Device, ray_parts: Parts, has_tiles: bool) -> Kernel:
    parts = (*_bake_parts(has_tiles), *ray_parts, _NO_EXTRAS, *LightingKey().parts(), caustics.BEAM.wgsl)
    return device.kernel(assemble(*parts, caustics.BEAMS.wgsl, f"{_FOLDER}/caustics.wgsl"))


@lru_cache(256)
def finish(device: Device, variant: MaterialVariant, has_extras: bool) -> Kernel:
    parameters = variant.model.parameters
    boundary = "Boundary(1.0, inputs.settings.thickness <= 0.0)"
    passes = f"specular_transmittance(inputs.parameters, vec3f(0.0, 0.0, 1.0), {boundary})"
    ior = "model_ior(inputs.parameters)" if variant.transmits else "1.0"
    gloss = "inputs.parameters.specular" if variant.model.is_pbr else "1.0" if "metallic" in parameters else "0.0"
    facts = Snippet(
        f"fn glass_passes(inputs: Inputs) -> vec3f {{ return {passes if variant.transmits else 'vec3f(0.0)'}; }}\n"
        f"fn glass_ior(inputs: Inputs) -> f32 {{ return {ior}; }}\n"
        f"fn reflects_gloss(inputs: Inputs) -> f32 {{ return {gloss}; }}"
    )
    switches = constants(HAS_EXTRAS=has_extras, IS_UNLIT=variant.unlit)
    glass = variant.model.bsdf_parts() if variant.transmits else ()

    def source_for(kept: MaterialVariant) -> Source:
        own = (*material_parts(kept), *glass, facts, switches)
        return assemble(*_bake_parts(), *SCENE_PARTS, *own, f"{_FOLDER}/finish.wgsl")

    # Variants that differ only in what bounced light cannot show share a kernel.
    maps = tuple(use for use in variant.maps if use.slot in _FINISH_MAPS)
    plain = replace(variant, coverage="opaque", layers=variant.layers & {"transmission"}, maps=maps)
    return kernel_within_limits(
        device, plain if not any(use.transformed for use in variant.maps) else variant, source_for
    )
