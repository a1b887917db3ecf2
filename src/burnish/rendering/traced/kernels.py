"""The tracer's kernels, specialised by what the scene and the options use."""

from functools import lru_cache

from burnish.gpu import Device, Kernel
from burnish.rendering import gpu_scene
from burnish.rendering.bvh import Bvh
from burnish.rendering.bvh.cutouts import Cutouts
from burnish.rendering.gpu_scene import ShaderVariant
from burnish.rendering.traced import lights, records
from burnish.shading import MaterialVariant
from burnish.shading.shaders import kernel_within_limits, material_parts
from burnish.wgsl import Parts, Snippet, Source, assemble, constants


@lru_cache(256)
def integrator(device: Device, shader: ShaderVariant, scene_parts: Parts) -> Kernel:
    """`scene_parts` are those that all of a render's kernels share."""

    def source(variant: MaterialVariant) -> Source:
        own = constants(HAS_EXTRAS=shader.has_extras, IS_GROUND=shader.is_ground)
        common = *gpu_scene.PARTS, *Bvh.parts, *Cutouts.parts, *lights.PARTS, *records.PARTS, *scene_parts
        return assemble(*_material_parts(variant), own, *common, "rendering/traced/integrator.wgsl")

    return kernel_within_limits(device, shader.variant, source)


def _material_parts(variant: MaterialVariant) -> Parts:
    model, slots = variant.model, {use.slot for use in variant.maps}
    switches = constants(
        IS_UNLIT=variant.unlit,
        CAN_TRANSMIT=variant.transmits
        or "diffuse_transmission" in variant.layers
        or (model.transmits and not model.is_pbr),
        FOLLOWS_TANGENT=variant.needs_tangents and (not model.is_pbr or "anisotropy" in variant.layers),
        HAS_NORMAL_MAP="normal_map" in slots,
        HAS_CLEARCOAT="clearcoat" in variant.layers,
        HAS_COAT_NORMAL_MAP="clearcoat_normal_map" in slots,
    )
    glass = "inputs.parameters.transmission" if model.is_pbr else f"{float(model.transmits)}"
    specular = (
        f"fn is_all_specular(inputs: Inputs) -> bool {{ return max(described(inputs).metallic, {glass}) > 0.5; }}"
    )
    return *model.bsdf_parts(), *material_parts(variant), switches, Snippet(specular)


@lru_cache(16)
def helper(device: Device, name: str, entry: str = "main") -> Kernel:
    return device.kernel(assemble(*records.PARTS, f"rendering/traced/{name}.wgsl"), entry)
