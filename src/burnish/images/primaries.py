"""From other RGB primaries to Burnish's: linear ITU-R BT.709, which are sRGB's."""

from collections.abc import Sequence

import numpy as np

from burnish.errors import BurnishError

# Chromaticities: CIE x and y of red, green, blue and white.
BT709 = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290)
ACES_AP0 = (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767)
# By their names in the Color Interop Forum's identifiers, such as `lin_ap1_scene`.
NAMED = {
    "rec709": BT709,
    "ap0": ACES_AP0,
    "ap1": (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767),
    "p3d65": (0.680, 0.320, 0.265, 0.690, 0.150, 0.060, 0.3127, 0.3290),
    "rec2020": (0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290),
    "adobergb": (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, 0.3127, 0.3290),
}

_CIE_XYZ = (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3)
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])  # Lam 1985
_SAME = 1e-3  # headers round chromaticities to three or four decimals


def convert_primaries(pixels: np.ndarray, chromaticities: Sequence[float], name: str) -> None:
    """In place, on H×W×3 or 4 floats. White stays white, and colours beyond BT.709 are cut at its edge."""
    if not any(chromaticities) or np.allclose(chromaticities, BT709, rtol=0, atol=_SAME):  # Photoshop writes zeros
        return
    source, target = _xyz_from_rgb(chromaticities, name), _xyz_from_rgb(BT709, name)
    if not np.allclose(chromaticities, _CIE_XYZ, rtol=0, atol=_SAME):  # XYZ is absolute, and has no white to adapt
        gains = (_BRADFORD @ target.sum(1)) / (_BRADFORD @ source.sum(1))
        source = np.linalg.solve(_BRADFORD, gains[:, None] * _BRADFORD @ source)
    matrix = np.linalg.solve(target, source).T.astype(np.float32)
    with np.errstate(all="ignore"):
        for row in pixels[..., :3]:  # so that a large image needs no second copy
            row[:] = np.where(np.isfinite(row).all(1, keepdims=True), np.maximum(row @ matrix, 0), row)


def _xyz_from_rgb(chromaticities: Sequence[float], name: str) -> np.ndarray:
    x, y = np.reshape(chromaticities, (4, 2)).T
    points = np.array([x, y, 1 - x - y])
    if not (np.isfinite(points).all() and y[3] > 0 and abs(np.linalg.det(points[:, :3])) > 1e-6):
        raise BurnishError(f"{name} has impossible primaries (chromaticities): {tuple(chromaticities)}")
    return points[:, :3] * np.linalg.solve(points[:, :3], points[:, 3] / y[3])
