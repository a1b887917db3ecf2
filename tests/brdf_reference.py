"""The classic models in float64, written from their formulas and sharing nothing with the shaders."""

import math

import numpy as np

PI = np.pi
erf = np.vectorize(math.erf)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def dot(a, b):
    return (a * b).sum(axis=-1, keepdims=True)


def random_directions(seed, count, lowest=0.02):
    z, turn = np.random.default_rng(seed).uniform((lowest, 0), (1, 2 * PI), (count, 2)).T
    return np.stack([np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z], axis=-1)


def lambert(l, v, albedo):
    return np.array(albedo) / PI + 0 * l


def phong(l, v, albedo, specular, shininess, normalized):
    lobe = np.array(specular) * np.maximum(dot(l * [-1, -1, 1], v), 0) ** shininess
    return np.array(albedo) / PI + lobe * ((shininess + 2) / (2 * PI) if normalized else 1 / (PI * l[..., 2:]))


def blinn_phong(l, v, albedo, specular, shininess, normalized):
    s = shininess
    factor = (s + 2) * (s + 4) / (8 * PI * (2 ** (-s / 2) + s)) if normalized else 1 / (PI * l[..., 2:])
    return np.array(albedo) / PI + np.array(specular) * factor * unit(l + v)[..., 2:] ** s


def schlick(f0, cosine):
    return f0 + (1 - f0) * (1 - cosine) ** 5


def exact_fresnel(f0, c):
    """As Cook and Torrance wrote it."""
    ior = (1 + np.sqrt(f0)) / (1 - np.sqrt(f0))
    g = np.sqrt(ior**2 + c**2 - 1)
    return 0.5 * ((g - c) / (g + c)) ** 2 * (1 + ((c * (g + c) - 1) / (c * (g - c) + 1)) ** 2)


def smith_lambda(cosine, alpha, d):
    a = cosine / (alpha * np.sqrt(np.maximum(1 - cosine**2, 1e-30)))
    if d == "ggx":
        return (np.sqrt(1 + 1 / a**2) - 1) / 2
    return (erf(a) - 1) / 2 + np.exp(-(a**2)) / (2 * a * np.sqrt(PI))


def cook_torrance(l, v, base_color, metallic, roughness, d="ggx", g="schlick-ggx", f="schlick", k=None):
    h = unit(l + v)
    nl, nv, nh, vh = l[..., 2:], v[..., 2:], h[..., 2:], dot(v, h)
    alpha, k = roughness**2, k or (roughness + 1) ** 2 / 8
    distribution = {
        "ggx": lambda: alpha**2 / (PI * (nh**2 * (alpha**2 - 1) + 1) ** 2),
        "beckmann": lambda: np.exp((nh**2 - 1) / (alpha * nh) ** 2) / (PI * alpha**2 * nh**4),
        "blinn": lambda: nh ** (2 / alpha**2 - 2) / (PI * alpha**2),
    }[d]()
    masking = {
        "schlick-ggx": lambda: nl / (nl * (1 - k) + k) * nv / (nv * (1 - k) + k),
        "smith": lambda: 1 / (1 + smith_lambda(nl, alpha, d)) / (1 + smith_lambda(nv, alpha, d)),
        "smith-correlated": lambda: 1 / (1 + smith_lambda(nl, alpha, d) + smith_lambda(nv, alpha, d)),
        "v-cavity": lambda: np.minimum(1, np.minimum(2 * nh * nv / vh, 2 * nh * nl / vh)),
        "kelemen": lambda: nl * nv / vh**2,
        "implicit": lambda: nl * nv,
    }[g]()
    f0 = 0.04 * (1 - metallic) + np.array(base_color) * metallic
    fresnel = {"schlick": schlick, "exact": exact_fresnel, "none": lambda f0, _: f0}[f](f0, vh)
    return distribution * masking * fresnel / (4 * nl * nv) + (1 - fresnel) * (1 - metallic) * base_color / PI


def kurt(l, v, albedo, f0, mx, my, exponent, visibility="power"):
    h = unit(l + v)
    theta, phi = np.arccos(np.minimum(h[..., 2:], 1)), np.arctan2(h[..., 1:2], h[..., :1])
    falloff = np.tan(theta) ** 2 * (np.cos(phi) ** 2 / mx**2 + np.sin(phi) ** 2 / my**2)
    distribution = np.exp(-falloff) / (PI * mx * my * np.cos(theta) ** 4)
    nl, nv, fresnel = l[..., 2:], v[..., 2:], schlick(np.array(f0), dot(v, h))
    divisor = (nl * nv) ** exponent if visibility == "power" else np.maximum(nl, nv)
    return (1 - fresnel) * np.array(albedo) / PI + fresnel * distribution / (4 * dot(v, h) * divisor)


def hemisphere(rings=400, spokes=800):
    """A plain midpoint grid of directions, and the solid angle of each."""
    theta, phi = np.meshgrid((np.arange(rings) + 0.5) * PI / 2 / rings, (np.arange(spokes) + 0.5) * 2 * PI / spokes)
    directions = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], axis=-1)
    return directions.reshape(-1, 3), np.sin(theta).reshape(-1, 1) * PI**2 / (rings * spokes)


def fresnel(cosine, eta):
    """Fresnel's sine and tangent laws, for a ray that meets the relative index `eta`."""
    i = np.arccos(np.clip(cosine, 0, 1 - 1e-12))
    t = np.arcsin(np.minimum(np.sin(i) / eta, 1))
    reflected = ((np.sin(i - t) / np.sin(i + t)) ** 2 + (np.tan(i - t) / np.tan(i + t)) ** 2) / 2
    return np.where(np.sin(i) < eta, reflected, 1)


def rough_dielectric(l, v, alpha, eta):
    """Walter et al. 2007, equations 20 and 21, as shares of the energy that arrives along v."""
    is_reflected = l[..., 2:] > 0
    h = unit(v + l * np.where(is_reflected, 1, eta))
    h = h * np.sign(h[..., 2:])
    nl, nv, vh, lh = abs(l[..., 2:]), v[..., 2:], dot(v, h), dot(l, h)
    facets = alpha**2 / (PI * (h[..., 2:] ** 2 * (alpha**2 - 1) + 1) ** 2)
    facets /= (1 + smith_lambda(nl, alpha, "ggx")) * (1 + smith_lambda(nv, alpha, "ggx")) * nl * nv
    through = (1 - fresnel(vh, eta)) * vh * -lh * eta**2 / (vh + eta * lh) ** 2
    return facets * np.where(is_reflected, fresnel(vh, eta) / 4, through * (vh > 0) * (lh < 0))
