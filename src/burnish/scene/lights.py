"""Lamps. A white matte surface shows radiance 1 when it faces a directional light of intensity π."""

import math
from dataclasses import dataclass
from typing import Any

from burnish.errors import BurnishError
from burnish.parameters import Checked, setting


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


@dataclass(kw_only=True)
class PointLight(Light):
    """Light from a point, falling off with the square of the distance."""

    position: Any = setting("vector", (0.0, 2.0, 0.0), "Where the light is.")
    color: Any = setting("color", (1.0, 1.0, 1.0), "Multiplies the intensity.", 0)
    intensity: float = setting("number", 10.0, "The irradiance at a distance of 1.", 0)
    range: float = setting("number", 0.0, "The distance at which it has faded out; 0 is no limit.", 0)
    shadows: bool = setting("bool", True, "Whether it casts shadows.")


@dataclass(kw_only=True)
class SpotLight(PointLight):
    """A point light confined to a cone."""

    direction: Any = setting("vector", (0.0, -1.0, 0.0), "The way that the light travels.")
    inner_angle: float = setting("number", 0.0, "Degrees from the axis at which it starts to fade.", 0, 90)
    outer_angle: float = setting("number", 45.0, "Degrees from the axis at which it has faded out.", 0, 90)


@dataclass(kw_only=True)
class HemisphereLight(Light):
    """Ambient light that adds mix(ground, sky, n.y/2 + 1/2) × intensity × albedo."""

    sky: Any = setting("color", (1.0, 1.0, 1.0), "The colour from above.", 0)
    ground: Any = setting("color", (0.2, 0.2, 0.2), "The colour from below.", 0)
    intensity: float = setting("number", 1.0, "Multiplies both colours.", 0)
    mask_direct: bool = setting("bool", False, "Multiply by 1 − n·l of the main light. A look, not physics.")
