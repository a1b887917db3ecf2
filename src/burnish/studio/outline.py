"""The line round the selected object."""

import numpy as np

_LINE = np.array([255, 176, 64, 255], np.uint8)
# It sets the line off from a bright picture. A CSS shadow would cost a browser without a GPU 50 ms at every frame.
_RIM = np.array([0, 0, 0, 110], np.uint8)


def outline(inside: np.ndarray, thickness: int) -> np.ndarray:
    """Clear RGBA pixels, with a line just outside the places where `inside` is true."""
    line = _grown(inside, thickness) & ~inside
    return np.where(line[..., None], _LINE, _grown(line, 1)[..., None] * _RIM)


def _grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    grown = mask.copy()
    for _ in range(pixels):
        grown[1:] |= grown[:-1]
        grown[:-1] |= grown[1:]
        grown[:, 1:] |= grown[:, :-1]
        grown[:, :-1] |= grown[:, 1:]
    return grown
