"""The arrays behind each plot. Angles are degrees; the light stands `incidence` from the normal, at `azimuth`."""

import numpy as np

from burnish.analysis.brdf import Brdf
from burnish.analysis.directions import NORMAL, direction, from_half_angles
from burnish.analysis.energy import STEEPEST_VIEW


def _crowded(low: float, high: float, peak: float, count: int) -> np.ndarray:
    """About `count` angles from `low` to `high`, closer together toward `peak`, which is one of them."""
    steps = np.linspace(0, 1, count // 2 + 1) ** 2
    return np.unique(np.concatenate([peak + (low - peak) * steps, peak + (high - peak) * steps]))


def _scattered(brdf: Brdf, incidence: float, azimuth: float, outgoing: np.ndarray) -> np.ndarray:
    """A model that transmits is viewed from above, so its light takes the view's place: rays run alike both ways."""
    incident = direction(incidence, azimuth)
    return brdf.evaluate(outgoing, incident) if brdf.transmits else brdf.evaluate(incident, outgoing)


def passing_angle(brdf: Brdf, incidence: float, azimuth: float = 0.0) -> float:
    """The angle from the normal, between 90° and 180°, at which a smooth surface would let the light through."""
    return float(np.degrees(np.arccos(brdf.delta_lobes(direction(incidence, azimuth)).through[2])))


def incidence_slice(
    brdf: Brdf, incidence: float, azimuth: float = 0.0, count: int = 360
) -> tuple[np.ndarray, np.ndarray]:
    """View angles in the plane of incidence, negative on the light's side, and N×3 values."""
    angles = _crowded(-STEEPEST_VIEW, STEEPEST_VIEW, min(incidence, STEEPEST_VIEW), count)
    return angles, _scattered(brdf, incidence, azimuth, direction(-angles, azimuth))


def far_slice(brdf: Brdf, incidence: float, azimuth: float = 0.0, count: int = 360) -> tuple[np.ndarray, np.ndarray]:
    """`incidence_slice` carried on under the surface, from 90° through the reversed normal to 270°."""
    angles = _crowded(180 - STEEPEST_VIEW, 180 + STEEPEST_VIEW, passing_angle(brdf, incidence, azimuth), count)
    return angles, _scattered(brdf, incidence, azimuth, direction(-angles, azimuth))


def far_lobe(brdf: Brdf, incidence: float, azimuth: float = 0.0, count: int = 64) -> tuple[np.ndarray, np.ndarray]:
    """As `lobe`, for the hemisphere under the surface."""
    theta = _crowded(180 - STEEPEST_VIEW, 180, passing_angle(brdf, incidence, azimuth), count)
    views = direction(theta[:, None], azimuth + _crowded(0, 360, 180, 3 * count // 2))
    return views, _scattered(brdf, incidence, azimuth, views)


def lobe(brdf: Brdf, incidence: float, azimuth: float = 0.0, count: int = 64) -> tuple[np.ndarray, np.ndarray]:
    """A closed grid of view directions over the hemisphere, rings × spokes × 3, and the values on it."""
    theta = _crowded(0, STEEPEST_VIEW, min(incidence, STEEPEST_VIEW), count)
    views = direction(theta[:, None], azimuth + _crowded(0, 360, 180, 3 * count // 2))
    return views, _scattered(brdf, incidence, azimuth, views)


def albedo_angles(count: int) -> np.ndarray:
    """View angles from 0 to 89°, closer together toward the horizon."""
    return STEEPEST_VIEW * np.sin(np.linspace(0, np.pi / 2, count))


def albedo_curve(brdf: Brdf, azimuth: float = 0.0, count: int = 32) -> tuple[np.ndarray, np.ndarray]:
    """`albedo_angles`, and N×3 albedos."""
    angles = albedo_angles(count)
    return angles, brdf.albedo(direction(angles, azimuth))


def term_curve(brdf: Brdf, term: str, azimuth: float = 0.0, count: int = 256) -> tuple[np.ndarray, np.ndarray]:
    """Angles and N×3 values of `D` against θh, or of `G` or `F` for a light and a view that mirror each other."""
    steps = np.linspace(0, 1, count)
    angles = 89.9 * (steps**2 if term == "D" else steps)
    views = direction(angles, azimuth)
    values = brdf.terms(views if term == "D" else views * [-1, -1, 1], views)[term]
    return angles, np.broadcast_to(values.reshape(count, -1), (count, 3))


def half_difference_slice(brdf: Brdf, azimuth: float = 0.0, size: int = 180) -> np.ndarray:
    """size×size×3 values at φd = 90° (Burley 2012). θh runs from 0 to 90° along a row, and θd down the rows."""
    angles = (np.arange(size) + 0.5) * 90 / size
    return brdf.evaluate(*from_half_angles(angles, angles[:, None], 90, azimuth))


def lit_sphere(brdf: Brdf, incidence: float, azimuth: float = 0.0, size: int = 256) -> np.ndarray:
    """size×size×4 linear radiance and coverage of a sphere under a light of intensity π, `incidence` off the view.

    The light comes from the upper left. The tangent follows the lines of latitude, turned by `azimuth`.
    """
    across = (np.arange(size) + 0.5) * 2 / size - 1
    x, y = np.meshgrid(across, -across)
    normal = np.stack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 1e-4))], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    east = np.cross([0, 1, 0], normal)
    east /= np.linalg.norm(east, axis=-1, keepdims=True)
    tangent = np.cos(np.radians(azimuth)) * east + np.sin(np.radians(azimuth)) * np.cross(normal, east)
    local_from_world = np.stack([tangent, np.cross(normal, tangent), normal], axis=-2)
    lights = local_from_world @ direction(incidence, 135)
    radiance = np.pi * brdf.evaluate(lights, local_from_world @ NORMAL) * np.abs(lights[..., 2:])
    coverage = np.clip((1 - np.hypot(x, y)) * size / 2, 0, 1)
    return np.dstack([radiance, coverage])
