"""Where the cameras stand round a model."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from burnish.dataset.ranges import Range
from burnish.scene.camera import Camera
from burnish.scene.framing import direction_at

RIGS = ("orbit", "sphere", "random", "axes")
FRAMINGS = ("cube", "model", "tight")
MODEL_RADIUS = math.sqrt(3) / 2  # to the corner of the unit cube that holds every normalised model
FIRST_AZIMUTH = 30.0
AXES = ((0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (0, -90))  # the azimuths and elevations of six sides

_GOLDEN_ANGLE = 180 * (3 - math.sqrt(5))
_MARGIN = 1.04  # of a framing that follows the model
_CLEARANCE = 0.05  # of the model's side, between it and a camera that it points at
_WIDEST = 170.0  # degrees
_NUMBERS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Extent:
    """A cube round the model, and its vertices as N×3 arrays."""

    center: tuple[float, float, float] = (0.0, 0.0, 0.0)
    side: float = 1.0
    points: Callable[[], Iterable[np.ndarray]] = tuple


@dataclass(frozen=True)
class Rig:
    """Cameras that look at a model's centre. Each draws its values evenly from the ranges.

    What is left open is fitted: an orthographic camera's `height`, or else the `distance`. With a given distance,
    a `framing` that follows the model fits the field of view.
    """

    kind: str
    count: int
    fov: Range
    elevation: Range
    distance: Range | None = None
    azimuth: float = FIRST_AZIMUTH
    framing: str = "cube"
    is_orthographic: bool = False
    height: Range | None = None
    nearest: float = 0.0  # the least fitted distance

    def cameras(self, size: tuple[int, int], random: np.random.Generator, extent: Extent) -> list[Camera]:
        turn, lift, zoom, reach = random.random((self.count, 4)).T
        backs = np.array([direction_at(*angles) for angles in self._angles(turn, lift)])
        fovs, radius = np.interp(zoom, (0, 1), self.fov), MODEL_RADIUS * extent.side
        distances = np.maximum(extent.side * fitted_distance(fovs, size), self.nearest)
        if self.distance:
            distances = np.interp(reach, (0, 1), self.distance)
        heights = np.interp(zoom, (0, 1), self.height or (2 * radius * max(1, size[1] / size[0]),) * 2)

        def most(measure: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
            found = _most_over_points(measure, backs, size, extent)
            return found if self.framing == "tight" else np.full(self.count, found.max())

        if self.framing == "cube":
            pass
        elif self.is_orthographic:
            heights = 2 * most(lambda out, toward: out)
        elif self.distance:
            slopes = most(lambda out, toward: out / np.maximum(distances - toward, 1e-6 * radius))
            fovs = np.minimum(2 * np.degrees(np.arctan(slopes)), _WIDEST)
        else:
            slopes = np.tan(np.radians(fovs) / 2)
            distances = most(lambda out, toward: toward + np.maximum(out / slopes, _CLEARANCE * extent.side))
        eyes = extent.center + distances[:, None] * backs
        make, lenses = (Camera.orthographic, heights) if self.is_orthographic else (Camera.look_at, fovs)
        return [make(eye, extent.center, lens) for eye, lens in zip(eyes, lenses.tolist(), strict=True)]

    def _angles(self, turn: np.ndarray, lift: np.ndarray) -> Iterable[tuple[float, float]]:
        if self.kind == "axes":
            return [(self.azimuth + azimuth, elevation) for azimuth, elevation in AXES[: self.count]]
        steps = np.arange(self.count)
        azimuths = self.azimuth + 360 * steps / self.count
        if self.kind == "sphere":  # a Fibonacci lattice
            azimuths, lift = self.azimuth + _GOLDEN_ANGLE * steps, 1 - (steps + 0.5) / self.count
        elif self.kind == "random":
            azimuths = 360 * turn
        # Even steps in height are even steps in area.
        elevations = np.degrees(np.arcsin(np.interp(lift, (0, 1), np.sin(np.radians(self.elevation)))))
        return zip(azimuths, elevations, strict=True)

    def distances(self, size: tuple[int, int], side: float) -> Range:
        """The least and the most for a cube of this side."""
        farthest, nearest = np.maximum(side * fitted_distance(np.array(self.fov), size), self.nearest).tolist()
        return self.distance or (nearest, farthest)


def fitted_distance(fovs: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """From which the unit cube fits the picture, however it is turned."""
    narrower_half = np.arctan(np.tan(np.radians(fovs) / 2) * min(1, size[0] / size[1]))
    return MODEL_RADIUS / np.sin(narrower_half)


def _most_over_points(
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray], backs: np.ndarray, size: tuple[int, int], extent: Extent
) -> np.ndarray:
    """For each view, the most that any vertex measures.

    `measure` gets two arrays of vertices × views: the half height of the picture that would show the vertex if it
    lay in the centre's plane, and how far it lies toward the camera.
    """
    axes = np.array([Camera.look_at(back).world_from_camera[:3, :3] for back in backs]).transpose(2, 1, 0)
    axes = axes * np.array([_MARGIN * size[1] / size[0], _MARGIN, 1])[:, None, None]
    least = np.full((1, len(backs)), 1e-3 * extent.side)  # a model with no extent still gets a camera
    most, step = measure(least, 0 * least)[0], max(1, _NUMBERS_AT_ONCE // len(backs))
    for points in extent.points():
        for start in range(0, len(points), step):
            x, y, toward = (points[start : start + step] - extent.center) @ axes
            most = np.maximum(most, measure(np.maximum(np.abs(x), np.abs(y)), toward).max(0))
    return most
