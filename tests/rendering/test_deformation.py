"""The vertices that the device makes for a deformed mesh are those that the host would."""

import numpy as np
import pytest

import burnish as bn
from burnish.gpu import AssetCache
from burnish.rendering.gpu_scene import meshes
from burnish.wgsl import Snippet, assemble

READER = """
@group(0) var heap: texture_2d<u32>;
@group(0) var<uniform> first: u32;
@group(0) var<storage, read_write> texels: array<vec4u>;
@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = min(thread_index(thread), arrayLength(&texels) - 1u);
    texels[index] = table_texel(heap, first + index);
}
"""


def on_device(device, *several):
    """Each mesh's vertex records."""
    cache = AssetCache(device)
    kernel = device.kernel(assemble("wgsl/table.wgsl", "wgsl/threads.wgsl", Snippet(READER)))
    found = []
    for mesh, (_, span) in zip(several, meshes.device_meshes(cache, [(each, None) for each in several]), strict=True):
        texels, first = device.buffer(span.nbytes), device.uniform(np.array([span.first], np.uint32))
        device.run(kernel, span.texels, {"heap": cache.heap(meshes.HEAP).table.view, "first": first, "texels": texels})
        found.append(device.read(texels, np.uint32).reshape(len(mesh.offsets), -1))
    return found


def normals_in(records):
    flat = records[:, 3].copy().view(np.int16).reshape(-1, 2) / 32767
    z = 1 - np.abs(flat).sum(1, keepdims=True)
    normals = np.c_[flat - np.copysign(np.maximum(-z, 0), flat), z]
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def bent(points, phase=0.0):
    return points * (1 + 0.2 * np.sin(5 * points[:, 1:2] + phase)) + 0.3 * points[:, [2, 0, 1]] ** 2


def plain(shape, scale=1.0, **attributes):
    return bn.Mesh(shape.positions * scale, shape.indices, **attributes)


TORUS = bn.Torus()
RESTS = {
    "seams and poles": bn.Sphere(segments=80),
    "creases": bn.Cylinder(),
    "a tip": bn.Cone(),
    "no normals": plain(TORUS),
    "colours": plain(TORUS, uvs=TORUS.uvs, uvs1=TORUS.uvs[::-1], colors=np.abs(TORUS.normals)),
    "unused and back to back": bn.Mesh(np.random.default_rng(0).random((7, 3)), [(0, 1, 2), (2, 1, 0), (3, 4, 5)]),
}


@pytest.mark.parametrize("name", RESTS)
@pytest.mark.parametrize("scale", [1, 1e-20, 1e20])
def test_the_device_makes_the_hosts_vertices(device, name, scale):
    rest = RESTS[name]
    poses = [rest.deformed(bent(rest.positions, phase) * scale) for phase in (0, 2)]
    of_rest, *found = on_device(device, rest, *poses)
    for mesh, records in zip(poses, found, strict=True):
        assert "normals" not in vars(mesh)
        assert (records[:, :3].view(np.float32) == mesh.offsets).all()
        assert (records[:, 4:] == of_rest[:, 4:]).all()
        assert np.abs(normals_in(records) - mesh.normals).max() < 3e-4


def test_a_collapsed_mesh_keeps_its_rest_normals(device):
    rest = bn.Sphere(segments=8)
    (records,) = on_device(device, rest.deformed(np.zeros_like(rest.positions)))
    assert np.abs(normals_in(records) - rest.normals).max() < 1e-4


def test_given_normals_and_a_fan_too_wide_for_one_thread_are_right(device):
    angles = np.linspace(0, 6, 70_000)
    rim = np.arange(1, len(angles))
    fan = bn.Mesh(np.r_[[(0, 0, 1)], np.c_[np.cos(angles), np.sin(angles), 0 * angles]], np.c_[0 * rim, rim, rim + 1])
    poses = fan.deformed(fan.positions * (1, 2, 1)), TORUS.deformed(bent(TORUS.positions), TORUS.normals)
    for mesh, records in zip(poses, on_device(device, *poses), strict=True):
        assert np.abs(normals_in(records) - mesh.normals).max() < 1e-4
