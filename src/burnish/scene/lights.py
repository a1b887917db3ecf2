"""Lamps. A white matte surface shows radiance 1 when it faces a directional light of intensity π."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.parameters import Checked, Parameter, setting

SIDE = Parameter("size", "number", 1.0, low=1e-30)


@dataclass(kw_only=True)
class Light(Checked):
    def __setattr__(self, name: str, value: Any) -> None:
        before = getattr(self, name, None)
        super().__setattr__(name, value)
        if name == "direction" and not any(getattr(self, name)):
            object.__setattr__(self, name, before)
            raise BurnishError("a light's direction must not be the zero vector")


@dataclass(kw_only=True)
class DirectionalLight(Light):
    """Parallel light from far away, like the sun's."""

    direction: Any = setting("vector", (-0.4, -0.8, -0.45), "The way that the light travels.")
    color: Any = setting("color", (1.0, 1.0, 1.0), "Multiplies the intensity.", 0)
    intensity: float = setting("number", math.pi, "The irradiance on a surface that faces the light.", 0)
    shadows: bool = setting("bool", True, "Whether it casts shadows.")
    radius: float = setting("number", 0.0, "Its radius in the sky, in degrees. Softens traced shadows.", 0, 45)


@dataclass(kw_only=True)
class PointLight(Light):
    """Light from a point, falling off with the square of the distance."""

    position: Any = setting("vector", (0.0, 2.0, 0.0), "Where the light is.")
    color: Any = setting("color", (1.0, 1.0, 1.0), "Multiplies the intensity.", 0)
    intensity: float = setting("number", 10.0, "The irradiance at a distance of 1.", 0)
    range: float = setting("number", 0.0, "The distance at which it has faded out; 0 is no limit.", 0)
    shadows: bool = setting("bool", True, "Whether it casts shadows.")
    radius: float = setting("number", 0.0, "The radius of the bulb. Softens traced shadows.", 0)


@dataclass(kw_only=True)
class SpotLight(PointLight):
    """A point light confined to a cone."""

    direction: Any = setting("vector", (0.0, -1.0, 0.0), "The way that the light travels.")
    inner_angle: float = setting("number", 0.0, "Degrees from the axis at which it starts to fade.", 0, 90)
    outer_angle: float = setting("number", 45.0, "Degrees from the axis at which it has faded out.", 0, 90)


@dataclass
class AreaLight(Light):
    """A glowing rectangle, such as a softbox. It shines from one side; the camera sees only its reflections."""

    position: Any = setting("vector", (0.0, 2.0, 0.0), "Where its centre is.")
    direction: Any = setting("vector", (0.0, -1.0, 0.0), "The way that it faces.")
    size: Any = (1.0, 1.0)  # its width and height, or one number for both
    color: Any = setting("color", (1.0, 1.0, 1.0), "Multiplies the intensity.", 0)
    intensity: float = setting("number", 10.0, "Its radiance.", 0)
    _: KW_ONLY
    up: Any = setting("vector", (0.0, 1.0, 0.0), "The way that its height runs, as nearly as `direction` allows.")
    shadows: bool = setting("bool", True, "Whether it casts shadows.")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "size":
            sides = tuple(value) if isinstance(value, tuple | list | np.ndarray) else (value, value)
            if len(sides) != 2:
                raise BurnishError(f"an area light's size must be one number or (width, height), not {value!r:.60}")
            value = SIDE.check(sides[0]), SIDE.check(sides[1])
        super().__setattr__(name, value)

    def half_sides(self) -> np.ndarray:
        """2×3: from the centre to the middles of two edges. Their cross product points along `direction`."""
        return rectangle_axes(self.direction, self.up) * np.array(self.size)[:, None] / 2


def rectangle_axes(direction: Any, up: Any) -> np.ndarray:
    """2×3: the unit vectors along an area light's width and height."""
    facing = np.divide(direction, math.hypot(*direction))
    # Where `up` says nothing, as for a ceiling panel, the width runs along X.
    for upward in (up, (0, 0, 1), (0, 1, 0)):
        across = np.cross(upward, facing)
        if (length := math.hypot(*across)) > 1e-6 * math.hypot(*upward):
            break
    return np.array([across, np.cross(facing, across)]) / length


@dataclass(kw_only=True)
class HemisphereLight(Light):
    """Ambient light that adds mix(ground, sky, n.y/2 + 1/2) × intensity × albedo."""

    sky: Any = setting("color", (1.0, 1.0, 1.0), "The colour from above.", 0)
    ground: Any = setting("color", (0.2, 0.2, 0.2), "The colour from below.", 0)
    intensity: float = setting("number", 1.0, "Multiplies both colours.", 0)
    mask_direct: bool = setting("bool", False, "Multiply by 1 − n·l of the main light. A look, not physics.")
