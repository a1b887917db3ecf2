"""The line round the selected object."""

import numpy as np

_OUTLINE = np.array([255, 176, 64, 255], np.uint8)


def outline(inside: np.ndarray, thickness: int) -> np.ndarray:
    """Clear RGBA pixels, with a line just outside the places where `inside` is true."""
    grown = inside.copy()
    for _ in range(thickness):
        grown[1:] |= grown[:-1]
        grown[:-1] |= grown[1:]
        grown[:, 1:] |= grown[:, :-1]
        grown[:, :-1] |= grown[:, 1:]
    return (grown & ~inside)[..., None] * _OUTLINE
