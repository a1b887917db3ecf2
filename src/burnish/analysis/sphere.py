"""Run a model that transmits over the whole sphere of light directions, through the functions that the tracer calls."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.analysis import quadrature
from burnish.analysis.probe import Probe

# A thin wall, a solid seen from outside, and a solid seen from within. The other side is always air.
BOUNDARIES = ("thin", "outside", "inside")

_LOWEST_CENTRE = np.sin(np.radians(88))  # where the nodes crowd when a smooth surface would transmit nothing


@dataclass(frozen=True)
class Sphere:
    """Rows of a probe, each at a boundary (its place in `BOUNDARIES`) and a view. The three broadcast together."""

    probe: Probe
    rows: Any
    boundaries: Any
    views: np.ndarray

    def subset(self, chosen: Any) -> "Sphere":
        return Sphere(self.probe, self.rows[chosen], self.boundaries[chosen], self.views[chosen])

    def _ask(self, file: str, given: np.ndarray) -> np.ndarray:
        return self.probe.ask(f"sphere/{file}", self.rows, given, self.views, boundary=self.boundaries)

    def values(self, lights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """…×2×3 diffuse and specular lobes, and the sampler's density. Both leave out the delta lobes."""
        answer = self._ask("values", lights)
        return answer[..., :3], answer[..., 0, 3]

    def deltas(self) -> np.ndarray:
        """…×2×3: the shares of the light that are mirrored, and that pass with no blur."""
        return self._ask("deltas", self.views)[..., :3]

    def samples(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Directions, densities and weights. The density is infinite for a delta lobe, and 0 for a lost sample."""
        answer = self._ask("samples", u)
        return answer[..., 0, :3], np.where(answer[..., 1, 3] > 0, np.inf, answer[..., 0, 3]), answer[..., 1, :3]

    def passing_views(self) -> np.ndarray:
        """The views that a mirror would send where the surface sends each view through, but for the side."""
        eta = np.where(np.equal(self.boundaries, 0), 1, self._ask("deltas", self.views)[..., 0, 3])
        across = self.views[..., :2] / eta[..., None]
        sine = np.linalg.norm(across, axis=-1, keepdims=True)
        across = np.where(sine < 1, across, across * _LOWEST_CENTRE / np.maximum(sine, 1))
        return np.concatenate([across, np.sqrt(1 - (across**2).sum(axis=-1, keepdims=True))], axis=-1)

    def hemispheres(self) -> tuple["Hemisphere", "Hemisphere"]:
        """The near side and the far side of N views."""
        return Hemisphere(self, 1, self.views), Hemisphere(self, -1, self.passing_views())

    def albedos(self, pieces: int = 3) -> np.ndarray:
        """N×2×3: the shares of the light that are reflected and transmitted, delta lobes included.

        The critical angle leaves edges in a lobe, so each band of the quadrature is cut into `pieces`.
        """
        jobs = np.arange(len(self.views))
        spread = [quadrature.albedo(side, jobs, side.centres, pieces).sum(axis=1) for side in self.hemispheres()]
        return np.stack(spread, axis=1) + self.deltas()


@dataclass(frozen=True)
class Hemisphere:
    """One side of a `Sphere`, as quadrature.py integrates it. Its rows are the sphere's N views."""

    sphere: Sphere
    side: int
    centres: np.ndarray  # N×3: the nodes crowd round the mirror direction of each

    def spokes(self, of: str, nodes: np.ndarray, row: Any, given: np.ndarray, v: np.ndarray, **more: Any) -> np.ndarray:
        sphere = self.sphere
        rows, boundaries = (np.broadcast_to(each, len(sphere.views))[row] for each in (sphere.rows, sphere.boundaries))
        more |= {"boundary": boundaries, "side": self.side, "seen_from": sphere.views[row]}
        return sphere.probe.ask("sphere/spoke", rows, given, v, of=of, nodes=nodes, **more)[..., :3]
