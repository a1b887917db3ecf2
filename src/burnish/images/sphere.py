"""Where directions lie in panoramas and cubes, and resampling that keeps energy.

A panorama has u = atan2(z, x)/2π + ½ and v = acos(y)/π from the top. A cube is 6×N×N×C, with the faces and
their axes of OpenGL, Vulkan and Direct3D, looked up by the world direction.
"""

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


def cube_solid_angles(size: int) -> np.ndarray:
    """The solid angle of each texel of one face."""
    s, t = np.meshgrid(*[np.linspace(-1, 1, size + 1)] * 2)
    return np.diff(np.diff(np.arctan2(s * t, np.sqrt(1 + s * s + t * t)), axis=0), axis=1)


def resize_panorama(pixels: np.ndarray, height: int, width: int | None = None) -> np.ndarray:
    """The mean over each new texel's solid angle, with the old texels taken as flat. Energy is kept exactly."""
    width = width or 2 * height
    if height != len(pixels):
        edges = [-np.cos(np.linspace(0, np.pi, rows + 1)) for rows in (len(pixels), height)]
        pixels = _rebin(pixels, edges[0], edges[1])
    if width != pixels.shape[1]:
        edges = [np.linspace(0, 1, columns + 1) for columns in (pixels.shape[1], width)]
        pixels = _rebin(pixels.swapaxes(0, 1), edges[0], edges[1]).swapaxes(0, 1)
    return np.ascontiguousarray(pixels)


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
        result += values[old] * share[:, None, None]
    return result


def sample_cube(cube: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Bilinear reads, clamped to each face's edge."""
    size = cube.shape[1]
    face = (directions @ FACE_AXES[:, 2].T).argmax(-1)
    local = np.einsum("...ij,...j->...i", FACE_AXES[face], directions)
    place = np.clip((local[..., :2] / local[..., 2:] + 1) * (size / 2) - 0.5, 0, size - 1)
    near = place.astype(np.intp)
    far, part = np.minimum(near + 1, size - 1), (place - near).astype(np.float32)
    top, bottom = (
        cube[face, row, near[..., 0]] * (1 - part[..., :1]) + cube[face, row, far[..., 0]] * part[..., :1]
        for row in (near[..., 1], far[..., 1])
    )
    return top * (1 - part[..., 1:]) + bottom * part[..., 1:]


def panorama_from_cube(cube: np.ndarray, height: int) -> np.ndarray:
    panorama = np.empty((height, 2 * height, cube.shape[-1]), np.float32)
    step = max(1, _BLOCK // (2 * height))
    for top in range(0, height, step):
        directions = directions_at(centres(2 * height), centres(height)[top : top + step, None])
        panorama[top : top + step] = sample_cube(cube, directions)
    return panorama


def with_border(panorama: np.ndarray) -> np.ndarray:
    """One more texel all round, continued over the seam and the poles, so that bilinear reads show neither."""
    poles = np.roll(panorama[[0, -1]], panorama.shape[1] // 2, axis=1)
    tall = np.concatenate([poles[:1], panorama, poles[1:]])
    return np.concatenate([tall[:, -1:], tall, tall[:, :1]], axis=1)
