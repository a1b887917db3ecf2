"""Where the cameras stand round a normalised model."""

import math
from dataclasses import dataclass

import numpy as np

from burnish.scene.camera import Camera
from burnish.scene.framing import direction_at

Range = tuple[float, float]

RIGS = ("orbit", "sphere", "random")
MODEL_RADIUS = math.sqrt(3) / 2  # to the corner of the unit cube that holds every model
_FIRST_AZIMUTH = 30.0
_GOLDEN_ANGLE = 180 * (3 - math.sqrt(5))


@dataclass(frozen=True)
class Rig:
    """Cameras that look at the origin. Each draws its values evenly from the ranges."""

    kind: str
    count: int
    fov: Range
    elevation: Range
    distance: Range | None  # None is as near as shows any model whole

    def cameras(self, size: tuple[int, int], random: np.random.Generator) -> list[Camera]:
        steps = np.arange(self.count)
        turn, lift, zoom, reach = random.random((self.count, 4)).T
        azimuths = _FIRST_AZIMUTH + 360 * steps / self.count
        if self.kind == "sphere":  # a Fibonacci lattice
            azimuths, lift = _FIRST_AZIMUTH + _GOLDEN_ANGLE * steps, 1 - (steps + 0.5) / self.count
        elif self.kind == "random":
            azimuths = 360 * turn
        # Even steps in height are even steps in area.
        elevations = np.degrees(np.arcsin(np.interp(lift, (0, 1), np.sin(np.radians(self.elevation)))))
        fovs = np.interp(zoom, (0, 1), self.fov)
        distances = np.interp(reach, (0, 1), self.distance) if self.distance else _fitted_distance(fovs, size)
        return [
            Camera.look_at(distance * direction_at(azimuth, elevation), fov=fov)
            for azimuth, elevation, distance, fov in zip(azimuths, elevations, distances, fovs.tolist(), strict=True)
        ]

    def farthest(self, size: tuple[int, int]) -> float:
        return self.distance[1] if self.distance else float(_fitted_distance(np.array(self.fov), size).max())


def _fitted_distance(fovs: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    narrower_half = np.arctan(np.tan(np.radians(fovs) / 2) * min(1, size[0] / size[1]))
    return MODEL_RADIUS / np.sin(narrower_half)
