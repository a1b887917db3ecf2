"""Float64 BRDFs in the local frame, and their sums over a panorama, written apart from the shaders."""

import numpy as np
from ibl_reference import texels
from shading.probe import tangents_of, unit


def schlick(f0, cosine):
    return f0 + (1 - f0) * (1 - cosine) ** 5


def ggx(h, alpha):
    return alpha**2 / (np.pi * (1 + (alpha**2 - 1) * h[..., 2] ** 2) ** 2)


def smith_correlated(l, v, alpha):
    def masked(a, b):
        return a[..., 2] * np.sqrt(alpha**2 + (1 - alpha**2) * b[..., 2] ** 2)

    return 0.5 / (masked(l, v) + masked(v, l))


def cook_torrance(l, v, base_color, metallic, roughness):
    """With k = α/2, as under an environment."""
    h, k = unit(l + v), roughness**2 / 2
    fresnel = schlick(0.04 + (base_color - 0.04) * metallic, h @ v)
    visibility = 0.25 / ((l[:, 2] * (1 - k) + k) * (v[2] * (1 - k) + k))
    return ggx(h, roughness**2) * visibility * fresnel + (1 - fresnel) * (1 - metallic) * base_color / np.pi


def kurt(l, v, albedo, f0, mx, my):
    h = unit(l + v)
    d = np.exp(-((h[:, 0] / mx) ** 2 + (h[:, 1] / my) ** 2) / h[:, 2] ** 2) / (np.pi * mx * my * h[:, 2] ** 4)
    fresnel = schlick(f0, h @ v)
    return (1 - fresnel) * albedo / np.pi + fresnel * d / (4 * (h @ v) * (l[:, 2] * v[2]) ** 0.25)


def phong(l, v, albedo, specular, shininess):
    return (albedo + specular * np.maximum(l @ (v * (-1, -1, 1)), 0) ** shininess / l[:, 2]) / np.pi


def texel_lights(pixels):
    """The direction and the irradiance of every texel."""
    directions, solid_angles = texels(*pixels.shape[:2])
    return directions.reshape(-1, 3), (pixels * solid_angles[..., None]).reshape(-1, 3)


def merged_lights(pixels, step):
    """`texel_lights`, quicker to sum: bright texels stay, and the others are merged in blocks of step × step."""
    directions, light = texel_lights(pixels)
    is_bright = pixels.sum(-1).ravel() > 30 * pixels.sum(-1).mean()
    dim = (light * ~is_bright[:, None]).reshape(len(pixels) // step, step, -1, step, 3)
    centres = unit((directions.reshape(dim.shape) * (dim.sum(-1, keepdims=True) + 1e-20)).sum((1, 3)))
    return np.r_[directions[is_bright], centres.reshape(-1, 3)], np.r_[light[is_bright], dim.sum((1, 3)).reshape(-1, 3)]


def under_lights(brdf, lights, normals, view, **values):
    """What a grey BRDF shows at each normal."""
    directions, light = lights
    sums = []
    for normal, tangent in zip(normals, tangents_of(normals), strict=True):
        frame = np.stack([tangent, np.cross(normal, tangent), normal], 1)
        above = np.flatnonzero(directions @ normal > 0)
        l = directions[above] @ frame
        sums.append((brdf(l, view @ frame, **values) * l[:, 2]) @ light[above])
    return np.array(sums)


def sphere_normals(count):
    """The normals that evenly spread pixels see on a sphere, looked at from +Z."""
    index = np.arange(count) + 0.5
    radius, angle = np.sqrt(index / count), index * np.pi * (3 - np.sqrt(5))
    return np.c_[radius * np.cos(angle), radius * np.sin(angle), np.sqrt(1 - radius**2)]
