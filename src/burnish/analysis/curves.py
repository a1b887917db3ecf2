"""The arrays behind each plot. Angles are degrees; the light stands `incidence` from the normal, at `azimuth`."""

import numpy as np

from burnish.analysis.brdf import Brdf
from burnish.analysis.directions import NORMAL, direction, from_half_angles, reflected
from burnish.analysis.energy import STEEPEST_VIEW

_TRIED_RINGS, _TRIED_SPOKES = 48, 240  # of the grid on which a lobe's own is laid out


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
    """A closed grid of view directions over the hemisphere, rings × spokes × 3, and the values on it.

    The grid is polar in the half vector, where an anisotropic highlight's ridge is a spoke. A grid of view angles
    would cross the ridge at a slant, and draw a row of spikes. Rings and spokes crowd where the lobe changes fastest.
    """
    light = direction(min(incidence, STEEPEST_VIEW), azimuth)
    reaches, turns = np.linspace(0, 1, _TRIED_RINGS + 1), np.linspace(0, 360, _TRIED_SPOKES + 1)
    views = _reflections(light, reaches, turns)
    heights = np.log1p(20 * np.nan_to_num(_scattered(brdf, incidence, azimuth, views), posinf=0).max(-1).clip(0))
    points = views * (0.2 + heights / (heights.max() or 1))[..., None]
    views = _reflections(light, _evenly(reaches, points, count), _evenly(turns, points.swapaxes(0, 1), 2 * count))
    return views, _scattered(brdf, incidence, azimuth, views)


def _reflections(light: np.ndarray, reaches: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """The light's reflections in half vectors that lean from the normal (reach 0) until the view grazes (reach 1)."""
    along, lowest = direction(90, turns) @ light, direction(STEEPEST_VIEW)[2]
    steepest = (np.arctan2(along, light[2]) + np.arccos((lowest / np.hypot(along, light[2])).clip(max=1))) / 2
    return reflected(light, direction(np.degrees(steepest.clip(0)) * reaches[:, None] ** 2, turns))


def _evenly(places: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    """About `count` of `places`, whose rows of `points` are about equally far apart, and those where a ridge runs."""
    gaps = np.linalg.norm(np.diff(points, axis=0), axis=-1).max(1)
    travelled = np.concatenate([[0], np.cumsum(gaps + 1e-9)])
    bulk = np.linalg.norm(points, axis=-1).sum(1)
    ridges = [part.start + np.argmax(bulk[part]) for part in (slice(0, len(bulk) // 2), slice(len(bulk) // 2, None))]
    return np.union1d(np.interp(np.linspace(0, travelled[-1], count + 1), travelled, places), places[ridges])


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
