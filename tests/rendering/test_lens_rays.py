"""lens.wgsl against OpenCV's projection, in float64."""

import dataclasses

import numpy as np
import pytest

import burnish as bn
from burnish.rendering.lens import lens_parts, pack_lenses
from burnish.scene.distortion import distorted
from burnish.wgsl import Snippet, assemble

SIZE = (640, 480)
KERNEL = """
@group(0) var<uniform> probed: Lens;
@group(0) var<storage> samples: array<vec4f>;
@group(0) var<storage, read_write> results: array<mat3x4f>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let index = min(thread_index(thread), arrayLength(&samples) - 1u);
    let ray = lens_ray(probed, samples[index].xy, samples[index].zw);
    let again = lens_pixel(probed, (ray.origin - probed.eye + 3.0 * ray.direction) * probed.axes);
    results[index] = mat3x4f(vec4f(ray.origin, ray.reach), vec4f(ray.direction, 0.0), vec4f(again, 0.0, 0.0));
}
"""
POSE = bn.Camera.look_at((1, 2, 3)).world_from_camera


def real(focal, distortion, fisheye=False):
    k = [[focal, 0.3, 325], [0, 1.02 * focal, 236], [0, 0, 1]]
    return bn.Camera(POSE, k=k, size=SIZE, distortion=distortion, fisheye=fisheye)


CAMERAS = {
    "pinhole": bn.Camera(POSE, fov=50),
    "orthographic": bn.Camera(POSE, height=3),
    "pincushion": real(500, [0.3, 0.1, 0.01, -0.02]),
    "barrel": real(380, [-0.283, 0.074, 2e-4, 2e-5, 0]),
    "nearly folded": real(500, [-0.22, 0, 0, 0]),
    "rational": real(250, [5.3, 3.5, 1e-4, -1e-4, 0.18, 5.6, 5.2, 0.96]),
    "long": real(9000, [2.0, 0, 0.01, 0]),
    "fisheye": real(300, [-0.01, 0.04, -0.03, 0.005], True),
    "fisheye past 180°": real(190, [0.003, 0.0007, -0.002, 0.0002], True),
}


def rays_of(device, camera, pixels, lens_samples=(0, 0)):
    """Origins and directions in OpenCV's axes, reaches, and the pixels that `lens_pixel` gives back."""
    samples = np.concatenate(np.broadcast_arrays(pixels, lens_samples), 1).astype("f4")
    results = device.buffer(48 * len(samples))
    lens = device.uniform(pack_lenses([camera], SIZE, camera.eye))
    kernel = device.kernel(assemble(*lens_parts(True), "wgsl/threads.wgsl", Snippet(KERNEL)))
    device.run(kernel, len(samples), {"probed": lens, "samples": device.buffer(samples), "results": results})
    rows, axes = device.read(results, "f4").reshape(-1, 3, 4), POSE[:3, :3] * (1, -1, -1)
    return rows[:, 0, :3] @ axes, rows[:, 1, :3] @ axes, rows[:, 0, 3], rows[:, 2, :2]


@pytest.mark.parametrize("name", CAMERAS)
def test_a_pixels_ray_projects_to_that_pixel(device, name):
    camera = CAMERAS[name]
    pixels = np.stack(np.meshgrid(np.linspace(0, 640, 129), np.linspace(0, 480, 121)), 2).reshape(-1, 2)
    origins, directions, _, again = rays_of(device, camera, pixels)
    points = origins + 2 * directions
    image = (
        points[:, :2] if camera.is_orthographic else distorted(points, camera.distortion or (0,) * 4, camera.fisheye)
    )
    k = camera.intrinsics(SIZE)
    assert np.abs(image @ k[:2, :2].T + k[:2, 2] - pixels).max() < 0.005
    assert np.abs(again - pixels).max() < 0.005


@pytest.mark.parametrize("name", ["pinhole", "barrel", "fisheye past 180°"])
def test_rays_through_the_aperture_meet_in_focus(device, name):
    camera = dataclasses.replace(CAMERAS[name], aperture=0.4, focus=3)
    origins, directions, *_ = rays_of(device, camera, [[30, 40]], np.random.default_rng(0).random((4000, 2)))
    central = rays_of(device, camera, [[30, 40]])[1][0]
    sharp = 3 * central / (1 if camera.fisheye else central[2])
    assert np.abs(np.cross(sharp - origins, directions)).max() < 1e-5
    radii = np.linalg.norm(origins, axis=1)
    assert radii.max() == pytest.approx(0.2, rel=0.01) and np.median(radii) == pytest.approx(0.2 / 2**0.5, rel=0.03)


def test_rays_run_from_the_near_plane_to_the_far(device):
    origins, directions, reaches, _ = rays_of(device, bn.Camera(POSE, fov=80, near=0.5, far=4), [[5, 9], [300, 200]])
    assert np.allclose(origins[:, 2], 0.5) and np.allclose(origins[:, 2] + reaches * directions[:, 2], 4)
