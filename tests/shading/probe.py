"""Run the shipped `shade` on arrays of surface points."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from burnish.gpu import AssetCache, open_device
from burnish.shading import Lighting, Materials, shade_parts
from burnish.wgsl import Snippet, Struct, assemble

POINT = Struct(
    "Point",
    position="vec3f",
    footprint="f32",
    view="vec3f",
    handedness="f32",
    normal="vec3f",
    spread="f32",
    tangent="vec3f",
    material="u32",
    uv0="vec2f",
    uv1="vec2f",
    color="vec4f",
)
PARTS = ("direct_diffuse", "direct_specular", "indirect_diffuse", "indirect_specular", "emission")
SHADED = Struct(
    "Result",
    **dict.fromkeys(PARTS, "vec3f"),
    opacity="f32",
    normal="vec3f",
    albedo="vec3f",
    roughness="f32",
    metallic="f32",
    passed="vec3f",
    passed_from="vec3f",
    absorption="vec3f",
)
PROBE = Snippet(Path(__file__).with_name("probe.wgsl").read_text(), "probe.wgsl")


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def tilted(degrees, azimuth=0.0):
    """Unit vectors at these angles from +Z."""
    theta, phi = np.broadcast_arrays(np.radians(degrees), np.radians(azimuth))
    return np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], -1)


def tangents_of(normals):
    return unit(np.cross((0.0, 1.0, 1e-4), normals))


@cache
def shared_lighting():
    assets = AssetCache(open_device())
    return assets, Lighting(open_device(), assets)


def prepare(material, lights=(), environment=None, *, high_quality=False, **given):
    """The kernel, its resources and the number of points. `material` may be a list: one variant, one for each point."""
    device, (assets, lighting) = open_device(), shared_lighting()
    materials = Materials(device, assets)
    materials.update(material if isinstance(material, list) else [material])
    lighting.set_lights(lights, np.zeros(3))
    lighting.set_environment(environment)
    assert len(set(materials.variants)) == 1

    fields = {"view": (0, 0, 1), "normal": (0, 0, 1), "handedness": 1, "color": (1, 1, 1, 1)} | given
    fields.setdefault("tangent", tangents_of(fields["normal"]))
    fields["material"] = materials.first_texel
    count = max(len(v) for name, v in fields.items() if np.ndim(v) > len(POINT.dtype[name].shape))
    source = assemble(
        *shade_parts(materials.variants[0], replace(lighting.key, high_quality=high_quality)),
        "shading/unblocked.wgsl",
        "wgsl/threads.wgsl",
        POINT.wgsl,
        SHADED.wgsl,
        PROBE,
    )
    buffers = {
        "points": device.buffer(POINT.pack(count, **fields)),
        "results": device.buffer(count * SHADED.dtype.itemsize),
    }
    lights = lighting.resources | lighting.environment_light.cell_resources()
    return device.kernel(source), buffers | materials.resources | materials.map_resources(0) | lights, count


def shade(*arguments, **options):
    """The fields of `Shaded` for each point, and their `total`."""
    kernel, resources, count = prepare(*arguments, **options)
    device = open_device()
    device.run(kernel, count, resources)
    results = device.read(resources["results"], SHADED.dtype, count)
    fields = {name: results[name].astype(float) for name in SHADED.fields}
    return SimpleNamespace(**fields, total=sum(fields[name] for name in PARTS))
