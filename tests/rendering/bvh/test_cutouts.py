"""`opacity_of_hit` against the material evaluator."""

import numpy as np
import pytest

import burnish as bn
from burnish.gpu import AssetCache
from burnish.rendering.bvh.cutouts import Cutouts
from burnish.rendering.gpu_scene import PARTS, GpuScene
from burnish.rendering.snapshot import Snapshot
from burnish.shading.shaders import opacity_parts
from burnish.wgsl import Snippet, assemble, constants

KERNEL = """
@group(0) var<storage, read_write> points: array<vec4f>; // weights and a triangle; then the two opacities

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let point = points[thread_index(thread)];
    let weights = mat3x3f(vec3f(1.0 - point.x - point.y, point.xy), vec3f(0.0), vec3f(0.0));
    let surface = surface_at(scene_triangle(triangle_id(1u, u32(point.z))), weights, vec3f(0.0, 0.0, 1.0), true);
    points[thread_index(thread)] = vec4f(opacity_at(surface), opacity_of_hit(1u, u32(point.z), point.xy), 0.0, 0.0);
}
"""
TURNED = [[0.8, -0.5, 0.3], [0.4, 1.1, -0.2]]
CASES = [
    ("blend", (7, 9, 4), np.uint8, {}),
    ("blend", (6, 3, 2), np.uint16, {"wrap_u": "clamp", "wrap_v": "mirror"}),
    ("blend", (1, 5, 4), np.float32, {"wrap_u": "mirror", "mag_filter": "nearest", "min_filter": "nearest"}),
    ("blend", (4, 4, 3), np.uint8, {}),
    ("mask", (8, 11, 4), np.uint8, {"wrap_v": "clamp", "uv_set": 1, "transform": TURNED}),
    ("opaque", (4, 4, 4), np.uint8, {}),
]


@pytest.mark.parametrize("mode, shape, dtype, sampling", CASES)
def test_rays_and_shading_agree_on_opacity(device, mode, shape, dtype, sampling):
    rng = np.random.default_rng(0)
    texture = bn.Texture(
        (rng.random(shape) * (1 if dtype == np.float32 else np.iinfo(dtype).max)).astype(dtype), **sampling
    )
    uvs, uvs1 = rng.uniform(-2, 3, (2, 30, 2))
    mesh = bn.Mesh(rng.random((30, 3)), uvs=uvs, uvs1=uvs1, colors=rng.uniform(0.6, 1, (30, 4)))
    scene, cache = bn.Scene(), AssetCache(device)
    scene.add(bn.Box(), bn.PbrMaterial(alpha_mode="mask", base_color_map=np.zeros((5, 5, 4), np.uint8)))
    material = scene.add(mesh, bn.PbrMaterial(alpha_mode=mode, alpha_cutoff=0.3, base_color_map=texture)).material
    on_device, cutouts, snapshot = GpuScene(device, cache), Cutouts(device, cache), None
    for material.opacity in (1, 0.8):
        on_device.update(snapshot := Snapshot.of(scene, None, snapshot))
        points = device.buffer(
            np.c_[rng.dirichlet([1] * 3, 2048)[:, :2], rng.integers(10, size=(2048, 2))].astype("f4")
        )
        parts = (
            *PARTS,
            "rendering/gpu_scene/surface.wgsl",
            *opacity_parts(on_device.materials.variants[1]),
            *Cutouts.parts,
        )
        kernel = device.kernel(assemble(*parts, constants(HAS_EXTRAS=True), "wgsl/threads.wgsl", Snippet(KERNEL)))
        maps = on_device.materials.map_resources(1)
        device.run(kernel, 2048, on_device.resources | maps | cutouts.resources(on_device) | {"points": points})
        shaded, traced = device.read(points, np.float32).reshape(-1, 4).T[:2]
        assert (shaded.std() > 0.03) == (mode != "opaque")
        assert np.mean(np.abs(shaded - traced) > 0.01) < 0.01  # samplers place a read to within 1/256 of a texel
