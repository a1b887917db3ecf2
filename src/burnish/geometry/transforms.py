"""4×4 matrices that act on column vectors, so `parent @ child` applies the child first."""

from typing import Any

import numpy as np

from burnish.parameters import Parameter

TRANSLATE = Parameter("translate", "vector", (0.0, 0.0, 0.0), "How far to move.")
ROTATE = Parameter("rotate", "vector", (0.0, 0.0, 0.0), "Degrees about X, then about Y, then about Z.")
SCALE = Parameter("scale", "vector", (1.0, 1.0, 1.0), "The stretch along each axis; a negative one mirrors.")


def transform(translate: Any = (0, 0, 0), rotate: Any = (0, 0, 0), scale: Any = 1) -> np.ndarray:
    """The matrix that scales, then turns by degrees about the fixed X, Y and Z axes in that order, then moves."""
    return compose(TRANSLATE.check(translate), ROTATE.check(rotate), SCALE.check(scale))


def compose(translate: Any, rotate: Any = ROTATE.default, scale: Any = SCALE.default) -> np.ndarray:
    """As `transform`, unchecked, for vectors or N×3 arrays of them."""
    translate, rotate, scale = np.broadcast_arrays(translate, np.radians(rotate), scale)
    (cx, cy, cz), (sx, sy, sz) = np.cos(rotate).T, np.sin(rotate).T
    turn = [
        [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
        [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
        [-sy, sx * cy, cx * cy],
    ]
    matrices = np.zeros((*translate.shape[:-1], 4, 4))
    matrices[..., :3, :3] = np.moveaxis(np.array(turn), (0, 1), (-2, -1)) * scale[..., None, :]
    matrices[..., :3, 3], matrices[..., 3, 3] = translate, 1
    return matrices
