"""Where directions lie in panoramas and cubes, and resampling that keeps energy.

A panorama has u = atan2(z, x)/2π + ½ and v = acos(y)/π from the top. A cube is 6×N×N×C, with the faces and
their axes of OpenGL, Vulkan and Direct3D, looked up by the world direction.
"""

from functools import lru_cache
from typing import Literal

import numpy as np

FACES = ("px", "nx", "py", "ny", "pz", "nz")
# For each face, the directions of a row (rightward), a column (downward), and the face's centre.
FACE_AXES = np.array(
    [
        [(0, 0, -1), (0, -1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, -1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 0, 1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, -1, 0), (0, 0, -1)],
    ],
    np.float32,
)
_BLOCK = 1 << 18  # texels resampled at a time, which bounds the scratch memory

Taps = tuple[np.ndarray, np.ndarray, np.ndarray]  # the upper left texel's index; the next column's and row's shares


def directions_at(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """The unit vectors at panorama coordinates, which broadcast against each other."""
    longitude, polar = (u - 0.5) * (2 * np.pi), v * np.pi
    sine = np.sin(polar)
    return np.stack(np.broadcast_arrays(sine * np.cos(longitude), np.cos(polar), sine * np.sin(longitude)), -1)


def centres(count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def panorama_directions(height: int, width: int) -> np.ndarray:
    return directions_at(centres(width), centres(height)[:, None])


def panorama_solid_angles(height: int, width: int) -> np.ndarray:
    """The solid angle of one texel in each row."""
    return -np.diff(np.cos(np.linspace(0, np.pi, height + 1))) * (2 * np.pi / width)


def cube_directions(size: int) -> np.ndarray:
    s, t = np.meshgrid(2 * centres(size) - 1, 2 * centres(size) - 1)
    local = np.stack([s, t, np.ones_like(s)], -1) / np.sqrt(1 + s * s + t * t)[..., None]
    return local @ FACE_AXES[:, None]


@lru_cache(16)
def cube_solid_angles(size: int) -> np.ndarray:
    """The solid angle of each texel of one face."""
    s, t = np.meshgrid(*[np.linspace(-1, 1, size + 1)] * 2)
    return np.diff(np.diff(np.arctan2(s * t, np.sqrt(1 + s * s + t * t)), axis=0), axis=1)


def resize_panorama(pixels: np.ndarray, height: int, width: int | None = None, smooth: bool = False) -> np.ndarray:
    """The mean over each new texel's solid angle. Energy is kept exactly.

    The old texels are taken as flat. With `smooth`, those that are enlarged blend into their neighbours instead.
    """
    width = width or 2 * height
    if height != len(pixels):
        old, new = (-np.cos(np.linspace(0, np.pi, rows + 1)) for rows in (len(pixels), height))
        pixels = _ramped(pixels, old, new, "clip") if smooth and len(new) > len(old) else _rebin(pixels, old, new)
    if width != pixels.shape[1]:
        old, new = (np.linspace(0, 1, count + 1) for count in (pixels.shape[1], width))
        columns = pixels.swapaxes(0, 1)
        columns = _ramped(columns, old, new, "wrap") if smooth and len(new) > len(old) else _rebin(columns, old, new)
        pixels = columns.swapaxes(0, 1)
    return np.ascontiguousarray(pixels)


def without_steps(enlarged: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A panorama that was enlarged from this shape, without the steps that a mirror would show between its texels."""
    height, width = enlarged.shape[:2]
    small = resize_panorama(enlarged, min(shape[0], height), min(shape[1], width))
    return resize_panorama(small, height, width, smooth=True)


def _ramped(
    values: np.ndarray, old_edges: np.ndarray, new_edges: np.ndarray, ends: Literal["clip", "wrap"]
) -> np.ndarray:
    """`_rebin`, with each step between two bins made a ramp from the centre of one to that of the other.

    For bins of one size this is linear interpolation. Otherwise the ramp bends at the edge, so that the energy that
    one side gains is what the other loses.
    """
    places = np.interp(new_edges, old_edges, np.arange(len(old_edges)))
    nearest = np.rint(places).astype(np.intp)
    before, after = (np.diff(old_edges).take(nearest + side, mode=ends) for side in (-1, 0))
    # The energy that the ramps move backward across each new edge.
    moved = (values.take(nearest, 0, mode=ends) - values.take(nearest - 1, 0, mode=ends)).astype(np.float32, copy=False)
    moved *= (before * after / (before + after) * (0.5 - np.abs(places - nearest)) ** 2).astype(np.float32)[
        :, None, None
    ]
    result = np.diff(moved, axis=0)
    result /= np.diff(new_edges).astype(np.float32)[:, None, None]
    result += _rebin(values, old_edges, new_edges)
    return np.maximum(result, 0, out=result)


def _rebin(values: np.ndarray, old_edges: np.ndarray, new_edges: np.ndarray) -> np.ndarray:
    """Means along the first axis, over new bins."""
    low, high = new_edges[:-1], new_edges[1:]
    slack = 1e-6 * (high - low)  # edges that coincide but for rounding add no tap
    first = np.searchsorted(old_edges, low + slack, "right") - 1
    last = np.searchsorted(old_edges, high - slack) - 1
    result = np.zeros((len(low), *values.shape[1:]), np.float32)
    for tap in range((last - first).max() + 1):
        old = np.minimum(first + tap, last)
        overlap = np.minimum(old_edges[old + 1], high) - np.maximum(old_edges[old], low)
        share = (overlap / (high - low) * (first + tap <= last)).astype(np.float32)
        taken = values[old].astype(np.float32, copy=False)
        taken *= share[:, None, None]
        result += taken
    return result


def panorama_from_exr(latlong: np.ndarray) -> np.ndarray:
    """OpenEXR's latitude-longitude map has +Z in the middle, and its outer pixels centred on the poles and the seam."""
    height, width = len(latlong), -(-latlong.shape[1] // 4) * 4
    old, new = (-np.cos(np.pi * edges) for edges in (_bordered_edges(height), np.linspace(0, 1, height + 1)))
    columns = _rebin(latlong, old, new).swapaxes(0, 1)
    columns = _rebin(columns, _bordered_edges(len(columns)), np.linspace(0, 1, width + 1))
    return np.ascontiguousarray(np.roll(columns, width // 4, axis=0).swapaxes(0, 1))


def cube_from_exr(strip: np.ndarray) -> np.ndarray:
    """OpenEXR's cube map has the faces in our order, but mirrored, with their outer pixels centred on the edges."""
    size = min(strip.shape[1], len(strip) // 6)
    edges = _bordered_edges(size), np.linspace(0, 1, size + 1)
    faces = (strip[face * size : (face + 1) * size, :size] for face in range(6))
    even = (_rebin(_rebin(face, *edges).swapaxes(0, 1), *edges).swapaxes(0, 1) for face in faces)
    return np.stack([face[::-1] if "y" in name else face[:, ::-1] for name, face in zip(FACES, even, strict=True)])


def _bordered_edges(count: int) -> np.ndarray:
    """The edges of pixels whose first and last centres lie at 0 and 1."""
    return np.concatenate([[0], (np.arange(1, count) - 0.5) / max(count - 1, 1), [1]])


def panorama_from_cube(cube: np.ndarray, height: int, cube_from_world: np.ndarray | None = None) -> np.ndarray:
    faces, panorama = with_neighbours(cube), np.empty((height, 2 * height, cube.shape[-1]), np.float32)
    step = max(1, _BLOCK // (2 * height))
    for top in range(0, height, step):
        directions = directions_at(centres(2 * height), centres(height)[top : top + step, None])
        directions = directions if cube_from_world is None else directions @ cube_from_world.T.astype(np.float32)
        panorama[top : top + step] = blend_taps(faces, cube_taps(cube.shape[1], directions))
    return panorama


def cube_places(directions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The face that each direction meets, and how far across and down it, from 0 to 1."""
    x, y, z = np.moveaxis(directions, -1, 0)
    major = np.maximum(np.abs(x), np.maximum(np.abs(y), np.abs(z)))
    on_x = np.abs(x) == major
    on_y = (np.abs(y) == major) & ~on_x
    face = np.where(on_x, x < 0, np.where(on_y, 2 + (y < 0), 4 + (z < 0)))
    across = np.where(on_x, -z * np.sign(x), np.where(on_y, x, x * np.sign(z)))
    down = np.where(on_y, z * np.sign(y), -y)
    return face, 0.5 + 0.5 * across / major, 0.5 + 0.5 * down / major


def bilinear_taps(x: np.ndarray, y: np.ndarray, width: int) -> Taps:
    """For places given in texels."""
    column, row = np.floor(x), np.floor(y)
    return row.astype(np.intp) * width + column.astype(np.intp), x - column, y - row


def cube_taps(size: int, directions: np.ndarray) -> Taps:
    """Where directions lie in a cube that has been through `with_neighbours`."""
    face, across, down = cube_places(directions)
    first, *shares = bilinear_taps(across * size + 0.5, down * size + 0.5, size + 2)
    return first + face * (size + 2) ** 2, shares[0], shares[1]


def blend_taps(pixels: np.ndarray, taps: Taps) -> np.ndarray:
    """Bilinear reads from …×W×C pixels."""
    flat, width = pixels.reshape(-1, pixels.shape[-1]), pixels.shape[-2]
    # Broadcasting over so short a last axis would be several times slower.
    right, down = (np.stack([share] * flat.shape[1], -1) for share in taps[1:])
    a, b, c, d = (flat[offset:].take(taps[0], 0, mode="clip") for offset in (0, 1, width, width + 1))
    for near, far, share in ((a, b, right), (c, d, right), (a, c, down)):
        far -= near
        far *= share
        near += far
    return a


def with_neighbours(cube: np.ndarray) -> np.ndarray:
    """Each face with a border of one texel from the faces round it, so that bilinear reads show no seam."""
    size = cube.shape[1]
    faces = np.empty((6, size + 2, size + 2, cube.shape[-1]), np.float32)
    faces[:, 1:-1, 1:-1] = cube
    rows, columns, taps = _border(size)
    faces[:, rows, columns] = faces[:, rows.clip(1, size), columns.clip(1, size)]  # reads at corners reach these
    faces[:, rows, columns] = blend_taps(faces, taps)
    return faces


@lru_cache(16)
def _border(size: int) -> tuple[np.ndarray, np.ndarray, Taps]:
    """The rows and columns of the texels round a face, and where each face's lie on its neighbours."""
    rows, columns = np.nonzero(np.pad(np.zeros((size, size), bool), 1, constant_values=True))
    local = np.stack([(2 * columns - 1) / size - 1, (2 * rows - 1) / size - 1, np.ones(len(rows))], -1)
    return rows, columns, cube_taps(size, local.astype(np.float32) @ FACE_AXES)


def with_border(panorama: np.ndarray) -> np.ndarray:
    """One more texel all round, continued over the seam and the poles, so that bilinear reads show neither."""
    height, width, channels = panorama.shape
    bordered = np.empty((height + 2, width + 2, channels), panorama.dtype)
    bordered[1:-1, 1:-1] = panorama
    bordered[[0, -1], 1:-1] = np.roll(panorama[[0, -1]], width // 2, axis=1)
    bordered[:, [0, -1]] = bordered[:, [-2, 1]]
    return bordered


def panorama_mean(panorama: np.ndarray) -> np.ndarray:
    """The mean over the sphere, for each channel."""
    height, width = panorama.shape[:2]
    return panorama_solid_angles(height, width) @ (np.ones(width, np.float32) @ panorama) / (4 * np.pi)


def cube_mean(cube: np.ndarray) -> np.ndarray:
    weights = cube_solid_angles(cube.shape[1]).ravel() / (4 * np.pi)
    return weights @ cube.sum(0, dtype=np.float32).reshape(len(weights), -1)


def turn_about_y(degrees: float) -> np.ndarray:
    """The 3×3 rotation that is counter-clockwise seen from above."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
