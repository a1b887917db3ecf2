"""An environment's pixels as a quadtree of weights, from which sky.wgsl draws directions (Clarberg et al. 2005)."""

import numpy as np

from burnish.color import LUMINANCE
from burnish.gpu import Heap
from burnish.images.sphere import panorama_solid_angles, resize_panorama

_MOST_DEPTH = 9  # 512 rows
_LEAST_DEPTH = 4
_NEGLIGIBLE = 1e-4  # of the light


class SkyWeights:
    """The cells are a panorama of 2^depth rows. A texel holds the shares of four cells in the light of the sky.

    The first texel has the panorama's two halves. Each further level has one texel for each cell of the level above.

    Scattered rays find dim, even light better than these samples do. So only what is brighter than a floor counts
    (MIS compensation, Karlík et al. 2019), and an even sky has no `span`: it is left to them altogether.
    """

    def __init__(self, heap: Heap, pixels: np.ndarray) -> None:
        self.depth = min(max((len(pixels) - 1).bit_length(), _LEAST_DEPTH), _MOST_DEPTH)
        rows = 1 << self.depth
        brightness = _filtered(pixels @ LUMINANCE.astype(np.float32))
        brightness = resize_panorama(brightness[..., None], rows)[..., 0].astype(np.float64)
        solid_angles = panorama_solid_angles(rows, 2 * rows)[:, None]
        whole = float((brightness * solid_angles).sum())
        weights = np.maximum(brightness - whole / (4 * np.pi), 0) * solid_angles
        self.irradiance = float(weights.sum()) / 4  # the mean over all normals, of the light that is sampled
        self.span = heap.store(_quadtree(weights / weights.sum())) if weights.sum() > _NEGLIGIBLE * whole else None
        self.nbytes = self.span.nbytes if self.span else 0


def _filtered(values: np.ndarray) -> np.ndarray:
    """The mean over each texel of what a bilinear read gives, in which a sun spills onto its neighbours."""
    values = 0.75 * values + 0.125 * np.roll(values, 1, 1) + 0.125 * np.roll(values, -1, 1)
    padded = np.pad(values, ((1, 1), (0, 0)), "edge")
    return 0.75 * values + 0.125 * padded[:-2] + 0.125 * padded[2:]


def _quadtree(shares: np.ndarray) -> np.ndarray:
    levels = []
    while len(shares) > 1:
        quads = [shares[row::2, column::2] for row in (0, 1) for column in (0, 1)]
        levels.append(np.stack(quads, -1).reshape(-1, 4))
        shares = quads[0] + quads[1] + quads[2] + quads[3]
    return np.vstack([[*shares[0], 0, 0], *levels[::-1]]).astype(np.float32)
