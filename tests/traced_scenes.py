"""What the path tracer's tests share. A new mix of materials and lights compiles a kernel, so they keep to a few."""

import numpy as np
from simple_scenes import FRONT, scene_of

import burnish as bn

WHITE = bn.Environment(np.ones((2, 4, 3)))


def patchy_sky():
    """A dim sky with one bright, warm window."""
    pixels = np.full((16, 32, 3), 0.3)
    pixels[2:6, 18:23] = 8, 6, 4
    return bn.Environment(pixels)


def sunlit(*items, **sun):
    """Under a white sky and one lamp. Specks of two models, out of sight, make all such scenes share kernels."""
    specks = ((bn.Plane(1e-3), material, (0, -50, 0)) for material in (bn.LambertMaterial(), bn.PbrMaterial()))
    return scene_of(*items, *specks, bn.DirectionalLight(**sun), environment=WHITE)


def traced(scene, camera=FRONT, size=16, samples=32, **options):
    """H×W×4 radiance."""
    return bn.render(
        scene, camera, size=size, passes=["radiance"], quality="traced", samples=samples, **options
    ).radiance


def assert_mean(values, expected, within=0.01):
    """Pixels are independent. Their mean must be within four standard errors, and those must be under `within`."""
    ratios = (np.asarray(values, float) / expected).reshape(-1, np.shape(values)[-1])
    error = ratios.std(0) / np.sqrt(len(ratios))
    assert (4 * error < within).all(), f"too noisy to tell: ±{error}"
    assert (np.abs(ratios.mean(0) - 1) < 4 * error + within / 10).all(), f"{ratios.mean(0)} ± {error} of what is right"


def glass(**settings):
    return bn.PbrMaterial(**{"base_color": 1, "roughness": 0, "transmission": 1, "thickness": 1, **settings})


def chalk(color=1, **settings):
    """Matte, in the model that glass has."""
    return bn.PbrMaterial(base_color=color, roughness=1, specular=0, **settings)


def fresnel(cosine, eta):
    """The reflectance for unpolarised light, and the cosine of the refracted ray."""
    refracted = np.sqrt(1 - (1 - cosine**2) / eta**2)
    across = (cosine - eta * refracted) / (cosine + eta * refracted)
    along = (eta * cosine - refracted) / (eta * cosine + refracted)
    return (across**2 + along**2) / 2, refracted


def form_factor(points, corners):
    """Lambert's formula, from points that face +Y to a polygon above them."""
    rays = np.asarray(corners, float) - points[..., None, :]
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    normals = np.cross(rays, np.roll(rays, -1, -2))
    sines = np.linalg.norm(normals, axis=-1)
    return np.abs((np.arctan2(sines, (rays * np.roll(rays, -1, -2)).sum(-1)) * normals[..., 1] / sines).sum(-1)) / (
        2 * np.pi
    )


def floor_points(size=16, parts=4):
    """size × size × parts² points within the pixels of `ABOVE`, on the plane y = 0."""
    steps = ((np.arange(size * parts) + 0.5) / (size * parts) * 4 - 2).reshape(size, parts)
    x, z = np.broadcast_arrays(steps[None, :, None, :], steps[:, None, :, None])
    return np.stack([x, np.zeros_like(x), z], -1).reshape(size, size, -1, 3)
