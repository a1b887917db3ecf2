"""The BRDF half of the split sum (Karis 2013): n·v across, roughness down, both at texels' centres."""

from functools import cache

import numpy as np

from burnish.images.sphere import centres

SIZE = 128
_SAMPLES = 233  # a Fibonacci lattice
_LATTICE_STEP = 144


def brdf_table(multiscatter: bool, sheen: bool) -> np.ndarray:
    """SIZE×SIZE×3. The reflectance is f0·R + G; with `multiscatter` see `describe`. B is the sheen's albedo."""
    albedo, grazing = ggx_integrals()
    blue = _charlie_albedo() if sheen else np.zeros_like(albedo)
    return np.dstack([grazing, albedo, blue] if multiscatter else [albedo - grazing, grazing, blue])


def describe(multiscatter: bool) -> dict[str, str]:
    formula = "mix(R, G, f0) * (1 + f0 * (1 / G - 1))" if multiscatter else "f0 * R + G"
    return {"u": "n.v", "v": "roughness, from 0 in the top row", "reflectance": formula}


@cache
def ggx_integrals() -> tuple[np.ndarray, np.ndarray]:
    """The albedo of GGX with height-correlated Smith and F = 1, and its part that Schlick's (1 − v·h)⁵ weights.

    Visible normals are drawn from a spherical cap (Dupuy and Benyoub 2023), so each sample weighs G2/G1.
    """
    n_dot_v = centres(SIZE)[:, None]
    view_x = np.sqrt(1 - n_dot_v**2)
    # The lobe is even in y, so half a turn will do. The samples crowd toward the cap's rim, where the tail is.
    turn = np.pi * centres(_SAMPLES)[np.arange(_SAMPLES) * _LATTICE_STEP % _SAMPLES]
    height, weights = centres(_SAMPLES) ** 2, 2 * centres(_SAMPLES) / _SAMPLES
    albedo, grazing = np.empty((2, SIZE, SIZE), np.float32)
    for row, alpha in enumerate(centres(SIZE) ** 2):
        length = np.hypot(alpha * view_x, n_dot_v)
        z = height * (1 + n_dot_v / length)
        sine = np.sqrt(np.maximum(1 - (z - n_dot_v / length) ** 2, 0))
        x, y = alpha * (sine * np.cos(turn) + alpha * view_x / length), alpha * sine * np.sin(turn)
        scale = 1 / np.sqrt(x * x + y * y + z * z)
        v_dot_h = (view_x * x + n_dot_v * z) * scale
        n_dot_l = np.maximum(2 * v_dot_h * z * scale - n_dot_v, 0)
        light = np.sqrt(alpha**2 + (1 - alpha**2) * n_dot_l**2)
        shadowing = n_dot_l * (n_dot_v + length) / (n_dot_l * length + n_dot_v * light)
        away = 1 - v_dot_h
        albedo[row], grazing[row] = shadowing @ weights, (shadowing * away * (away * away) ** 2) @ weights
    return np.minimum(albedo, 1), grazing


@cache
def _charlie_albedo() -> np.ndarray:
    """With the visibility term of Neubelt and Pettineo 2013, held to at most 1 at grazing views."""
    n_dot_v, n_dot_l, turn = centres(SIZE)[:, None, None], centres(32)[:, None] ** 2, np.pi * centres(16)
    l_dot_v = n_dot_l * n_dot_v + np.sqrt((1 - n_dot_l**2) * (1 - n_dot_v**2)) * np.cos(turn)
    sine_squared = np.maximum(1 - (n_dot_l + n_dot_v) ** 2 / (2 + 2 * l_dot_v), 0)
    weight = n_dot_l / (4 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v)) * 2 * np.sqrt(n_dot_l)
    rows = [((2 + 1 / alpha) * sine_squared ** (0.5 / alpha) * weight).mean((1, 2)) for alpha in centres(SIZE) ** 2]
    return np.minimum(rows, 1)
