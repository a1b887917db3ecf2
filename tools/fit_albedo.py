"""Fit the directional albedos that the `pbr` model needs, and write src/burnish/brdf/pbr/fits.wgsl.

Each fit is a polynomial in the roughness r and in x = w / (μ + w), where μ = n·v and w is the lobe's width.
Narrow lobes are self-similar in x, so a low degree holds down to the roughness floor.
brdf/pbr/albedo.wgsl evaluates the same forms.
"""

from pathlib import Path

import numpy as np
from numpy.polynomial import legendre, polynomial

OUTPUT = Path(__file__).parents[1] / "src/burnish/brdf/pbr/fits.wgsl"
GGX_FLOOR, SHEEN_FLOOR = 0.04, 0.1
DEGREE = 7


def gauss(count):
    nodes, weights = legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


def half_vectors(mu, width):
    """n·h, v·h, n·l and the solid angle of l, at quadrature nodes over the l above the horizon."""
    nodes, weights = gauss(40)
    phi, d_phi = np.r_[nodes, nodes + 1][:, None] * np.pi / 2, np.tile(weights, 2)[:, None] * np.pi
    mu = mu[:, None, None]
    across = np.sqrt(1 - mu**2) * np.cos(phi)
    end = np.arcsinh((np.pi / 4 + np.arctan2(across, mu) / 2) / width)
    theta, d_theta = width * np.sinh(end * nodes), width * np.cosh(end * nodes) * end * weights
    v_dot_h = across * np.sin(theta) + mu * np.cos(theta)
    return np.cos(theta), v_dot_h, 2 * v_dot_h * np.cos(theta) - mu, 4 * v_dot_h * np.sin(theta) * d_theta * d_phi


def schlick_error(cosine, ior=1.5):
    """What Fresnel's equations reflect beyond Schlick's curve, as a share of 1 − f0."""
    refracted, f0 = np.sqrt(ior**2 - 1 + cosine**2), ((ior - 1) / (ior + 1)) ** 2
    s, p = (cosine - refracted) / (cosine + refracted), (ior**2 * cosine - refracted) / (ior**2 * cosine + refracted)
    return ((s * s + p * p) / 2 - f0) / (1 - f0) - (1 - cosine) ** 5


def ggx_albedos(mu, roughness):
    """What single scattering loses, and the albedo weighted by Schlick's (1 − v·h)⁵ and by that curve's error."""
    a2 = roughness**4
    n_h, v_h, n_l, solid_angle = half_vectors(mu, roughness**2)
    n_v = mu[:, None, None]
    d = a2 / (np.pi * (1 + (a2 - 1) * n_h**2) ** 2)
    v = 0.5 / (n_l * np.sqrt(a2 + (1 - a2) * n_v**2) + n_v * np.sqrt(a2 + (1 - a2) * n_l**2))
    energy = d * v * n_l * solid_angle
    return 1 - energy.sum((1, 2)), *((energy * weight).sum((1, 2)) for weight in ((1 - v_h) ** 5, schlick_error(v_h)))


def sheen_albedo(mu, roughness):
    n_h, _, n_l, solid_angle = half_vectors(mu, 10.0)
    n_v, exponent = mu[:, None, None], roughness**-2
    d = (2 + exponent) * (1 - n_h**2) ** (exponent / 2) / (2 * np.pi)
    return (d * n_l / (4 * (n_l + n_v - n_l * n_v)) * solid_angle).sum((1, 2))


def spread(low, count):
    """Points from `low` to 1 that crowd toward both ends, as polynomial fits like."""
    return low + (1 - low) * (1 - np.cos(np.linspace(0, np.pi, count))) / 2


def cosines(width):
    return np.r_[width / spread(width / (1 + width), 40)[:-1] - width, np.linspace(0.03, 1, 24)].clip(1e-6, 1)


def solve(name, basis, target, weight=1.0):
    """Least squares with a ridge that keeps coefficients small enough for float32."""
    rows = basis * np.reshape(weight, (-1, 1))
    solution = np.linalg.solve(rows.T @ rows + 1e-8 * np.eye(rows.shape[1]), rows.T @ (target * weight))
    print(f"{name}: worst error {np.abs(basis @ solution - target).max():.5f}, largest term {abs(solution).max():.1f}")
    return solution


def surface_basis(x, roughness):
    return polynomial.polyvander2d(2 * roughness - 1, 2 * x - 1, (DEGREE, DEGREE))


def samples(floor, width_of):
    levels = spread(floor, 32)
    by_level = [cosines(width_of(level)) for level in levels]
    mu, roughness = np.concatenate(by_level), np.repeat(levels, len(by_level[0]))
    return list(zip(by_level, levels, strict=True)), mu, roughness, width_of(roughness) / (mu + width_of(roughness))


def fit_ggx():
    rows, mu, r, x = samples(GGX_FLOOR, np.square)
    loss, edge, error = np.concatenate([ggx_albedos(*row) for row in rows], axis=1)
    basis = surface_basis(x, r)
    levels = spread(GGX_FLOOR, 48)
    nodes, weights = gauss(48)
    means = np.array([ggx_albedos(nodes**3, level) @ (6 * nodes**5 * weights) for level in levels])
    curve = polynomial.polyvander(2 * np.sqrt(levels) - 1, DEGREE)
    return {
        "GGX_LOSS": solve("loss", basis * (x * x)[:, None], loss, 1 / (x + 0.02)),
        "GGX_EDGE": solve("edge", basis * x[:, None], edge - (1 - mu) ** 5),
        "GGX_SCHLICK_ERROR": solve("Schlick's error", basis * x[:, None], error - schlick_error(mu)),
        "GGX_MEAN_LOSS": solve("mean loss (log2)", curve, np.log2(means[:, 0] / levels**4)),
        "GGX_MEAN_EDGE": solve("mean edge", curve, means[:, 1]),
    }


def fit_sheen():
    rows, _, r, x = samples(SHEEN_FLOOR, lambda level: level)
    albedo = np.concatenate([sheen_albedo(*row) for row in rows])
    return {"SHEEN_ALBEDO": solve("sheen", surface_basis(x, r) / r[:, None], albedo, 1 / np.maximum(albedo, 1))}


def wgsl_function(name, coefficients):
    """A surface becomes a function of the roughness that returns the polynomial in x; a curve is a constant."""

    def octic(row):
        return f"mat2x4f({', '.join(f'{value:.7g}' for value in row)})"

    if len(coefficients) == DEGREE + 1:
        return f"const {name} = {octic(coefficients)};\n"
    first, *rest = coefficients.reshape(DEGREE + 1, DEGREE + 1)[::-1]
    steps = "".join(f"    c = c * t + {octic(row)};\n" for row in rest)
    return f"fn fit_{name.lower()}(t: f32) -> mat2x4f {{\n    var c = {octic(first)};\n{steps}    return c;\n}}\n"


if __name__ == "__main__":
    header = "// Written by tools/fit_albedo.py. Each matrix holds eight coefficients; t is 2 × roughness − 1.\n"
    fits = fit_ggx() | fit_sheen()
    OUTPUT.write_text("\n".join([header, *(wgsl_function(*fit) for fit in fits.items())]), encoding="utf-8")
