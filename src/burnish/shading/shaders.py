"""The WGSL for a material's variant under some lighting: package files, constants, and a reader for its maps."""

import warnings
from collections.abc import Callable
from functools import lru_cache

from burnish.brdf import Model
from burnish.errors import BurnishWarning
from burnish.gpu import Device, Kernel
from burnish.scene.material import MAP_SLOTS
from burnish.shading.lighting import LightingKey
from burnish.shading.records import SETTINGS, transform_offsets
from burnish.shading.variant import LAYERS, MapUse, MaterialVariant
from burnish.wgsl import Parts, Snippet, Source, constants

# The roughness up to which the rasteriser traces a reflection (see slots.wgsl), and over how much that fades.
TRACED_DIELECTRIC, TRACED_METAL, TRACED_FADE = 0.22, 0.4, 0.05
ANISOTROPIC_TAPS = 8

_TEXEL = "table_texel(material_table, {})"

# What a map does other than multiply a value. `{}` is the texel that was read.
_MAP_EFFECTS = {
    "base_color_map": "inputs.color *= {}.rgb;",
    "normal_map": "inputs.normal = unpacked_normal({}, inputs.settings.normal_scale);",
    "occlusion_map": "inputs.occlusion = mix(1.0, {}.r, inputs.settings.occlusion_strength);",
}
_PBR_MAP_EFFECTS = {
    "clearcoat_normal_map": "inputs.coat_normal = unpacked_normal({}, inputs.settings.clearcoat_normal_scale);",
    "anisotropy_map": "inputs.parameters.anisotropy_rotation += unpacked_degrees({});",
    "iridescence_thickness_map": "inputs.parameters.iridescence_thickness = "
    "mix(inputs.parameters.iridescence_thickness_min, inputs.parameters.iridescence_thickness, {}.g);",
}


def color_parameter(model: Model) -> str | None:
    """The parameter that vertex colours and `base_color_map` multiply."""
    return next((name for name in ("base_color", "albedo") if _kind_of(model, name) == "color"), None)


def kernel_within_limits(
    device: Device, variant: MaterialVariant, source_for: Callable[[MaterialVariant], Source], entry: str = "main"
) -> Kernel:
    """The kernel for a variant, less the maps that the device cannot bind beside all else that the shader reads."""
    kept = variant
    while kept.maps and not device.can_bind(source_for(kept), entry):
        kept = kept.without_last_image()
    if left_out := ", ".join(use.slot for use in variant.maps if use not in kept.maps):
        message = f"a material has more images than this device can bind; left out: {left_out}"
        warnings.warn(message, BurnishWarning, stacklevel=2)
    return device.kernel(source_for(kept), entry)


@lru_cache(256)
def material_parts(variant: MaterialVariant, taps: int = 1) -> Parts:
    """Defines `read_inputs` and `described`. `taps` is the most reads of a map along a pixel's footprint."""
    return *_input_parts(variant, taps), _described(variant.model)


@lru_cache(256)
def shade_parts(variant: MaterialVariant, lighting: LightingKey, taps: int = 1) -> Parts:
    """Defines `shade`. The caller fills the slots of shading/surroundings.wgsl."""
    inputs = material_parts(variant, taps)
    if variant.unlit:
        return *inputs, "shading/unlit.wgsl"
    slots = {use.slot for use in variant.maps}
    features = constants(
        FOLLOWS_TANGENT=variant.needs_tangents and (not variant.model.is_pbr or "anisotropy" in variant.layers),
        HAS_NORMAL_MAP="normal_map" in slots,
        HAS_COAT_NORMAL_MAP="clearcoat_normal_map" in slots,
        HAS_OCCLUSION_MAP="occlusion_map" in slots,
        TRACED_DIELECTRIC=TRACED_DIELECTRIC,
        TRACED_METAL=TRACED_METAL,
        TRACED_FADE=TRACED_FADE,
        **{f"HAS_{layer.upper()}": layer in variant.layers for layer in LAYERS},
    )
    through = (*variant.model.bsdf_parts(), "shading/responses/transmitting.wgsl") if variant.transmits else ()
    passage = through or ("shading/responses/opaque.wgsl",)
    return *inputs, features, *lighting.parts(), *_response_parts(variant), *passage, "shading/shade.wgsl"


@lru_cache(256)
def opacity_parts(variant: MaterialVariant) -> Parts:
    """Defines `opacity_at`."""
    return *_input_parts(variant, 1, only="base_color_map"), "shading/opacity.wgsl"


def _response_parts(variant: MaterialVariant) -> Parts:
    if variant.model.is_pbr:
        return ("shading/responses/pbr.wgsl",)
    if not variant.is_integrated:
        return "shading/responses/any.wgsl", "shading/responses/matte.wgsl"
    sampling = "own_sampler" if variant.model.defines("sample") else "no_sampler"
    return "shading/responses/any.wgsl", "shading/responses/integrated.wgsl", f"shading/responses/{sampling}.wgsl"


def _input_parts(variant: MaterialVariant, taps: int, only: str | None = None) -> Parts:
    return (
        *variant.model.parts(),
        SETTINGS.wgsl,
        SETTINGS.loader("load_settings", _TEXEL),
        variant.model.struct.loader("load_parameters", _TEXEL),
        constants(
            SETTINGS_TEXELS=SETTINGS.texels,
            MAP_TAPS=taps,
            IS_MASKED=variant.coverage == "mask",
            IS_BLENDED=variant.coverage == "blend",
        ),
        "shading/inputs.wgsl",
        _reader(variant, [use for use in variant.maps if only in (None, use.slot)]),
    )


def _reader(variant: MaterialVariant, uses: list[MapUse]) -> Snippet:
    """`read_inputs`, with the bindings of the maps that it reads."""
    lines = [
        f"@group(2) var map_{binding}: texture_2d<f32>;\n@group(2) var map_sampler_{binding}: sampler;"
        for binding in sorted({use.binding for use in uses})
    ]
    lines += ["fn read_inputs(surface: Surface) -> Inputs {", "var inputs = unmapped_inputs(surface);"]
    if variant.model.is_pbr:  # a constant 0 lets the compiler drop the layer
        unused = [layer for layer in LAYERS if layer not in variant.layers]
        lines += [f"inputs.parameters.{layer} = {variant.model.struct.fields[layer]}();" for layer in unused]
    for use in uses:
        lines += _map_statements(variant, use)
    if name := color_parameter(variant.model):
        lines.append(f"inputs.color *= inputs.parameters.{name}; inputs.parameters.{name} = inputs.color;")
    return Snippet("\n".join([*lines, "return inputs;", "}"]))


def _map_statements(variant: MaterialVariant, use: MapUse) -> list[str]:
    uv = f"surface.uv{use.uv_set}"
    if use.transformed:
        uv = f"transformed_uv({uv}, surface.material + {transform_offsets(variant)[use.slot]}u)"
    lines = [f"let {use.slot} = read_map(map_{use.binding}, map_sampler_{use.binding}, {uv});"]
    effects = _MAP_EFFECTS | _PBR_MAP_EFFECTS if variant.model.is_pbr else _MAP_EFFECTS
    if use.slot in effects:
        lines.append(effects[use.slot].format(use.slot))
    for name, channels in MAP_SLOTS[use.slot].scales.items():
        kind = _kind_of(variant.model, name)
        if name != color_parameter(variant.model) and (kind == "color" or (kind == "number" and len(channels) == 1)):
            lines.append(f"inputs.parameters.{name} *= {use.slot}.{channels};")
        elif name in SETTINGS.fields:
            lines.append(f"inputs.settings.{name} *= {use.slot}.{channels};")
    return lines


def _kind_of(model: Model, name: str) -> str | None:
    return model.parameters[name].kind if name in model.parameters else None


def _described(model: Model) -> Snippet:
    """`described`: a Shaded with no light in it yet. Other models' words are put as `Material.with_model` does."""

    def first_of(choices: dict[str, str], otherwise: str) -> str:
        return next((text for name, text in choices.items() if _kind_of(model, name) == "number"), otherwise)

    widths = {"roughness": "p.roughness", "shininess": "pow(2.0 / (p.shininess + 2.0), 0.25)"}
    if _kind_of(model, "my") == "number":
        widths["mx"] = "pow(p.mx * p.my, 0.25)"
    return Snippet(
        "fn described(inputs: Inputs) -> Shaded {\n"
        "let p = inputs.parameters; var shaded: Shaded;\n"
        "shaded.opacity = opacity_of(inputs); shaded.albedo = inputs.color;\n"
        f"shaded.roughness = {first_of(widths, '1.0')};\n"
        f"shaded.metallic = {first_of({'metallic': 'p.metallic'}, '0.0')};\n"
        "return shaded;\n}"
    )
