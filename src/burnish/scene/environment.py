"""Light from all round the scene."""

from dataclasses import dataclass

import numpy as np

from burnish.parameters import Checked, setting


@dataclass(eq=False, repr=False)
class Environment(Checked):
    """A panorama of linear radiance, H×W×3: u = atan2(z, x)/2π + ½, and v = acos(y)/π from the top."""

    pixels: np.ndarray
    intensity: float = setting("number", 1.0, "Multiplies the radiance.", 0)
    rotation: float = setting("number", 0.0, "Degrees about +Y, counter-clockwise seen from above.")
