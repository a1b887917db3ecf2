"""Cubes as the OpenGL and KTX specifications define them, written apart from the code under test."""

import struct

import numpy as np
from ibl_reference import convolve, relative_rms


def cube_texels(size):
    """The direction of each texel, 6×N×N×3, and its solid angle."""
    s, t = np.meshgrid(*[(2 * np.arange(size) + 1) / size - 1] * 2)
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    vectors = np.moveaxis(faces, 1, -1)
    x, y = np.meshgrid(*[np.linspace(-1, 1, size + 1)] * 2)
    areas = np.diff(np.diff(np.arctan(x * y / np.sqrt(1 + x * x + y * y)), axis=0), axis=1)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.broadcast_to(areas, (6, size, size))


def mean_of(cube):
    return np.tensordot(cube_texels(cube.shape[1])[1], cube, 3) / (4 * np.pi)


def nearest(cube, direction):
    return cube.reshape(-1, 3)[(cube_texels(cube.shape[1])[0] @ direction).argmax()]


def read_ktx2(path):
    data = path.read_bytes()
    size, count = struct.unpack_from("<I16xI", data, 20)
    places = [struct.unpack_from("<2Q", data, 80 + 24 * level) for level in range(count)]
    levels = [np.frombuffer(data[start : start + length], "<f2") for start, length in places]
    return [level.reshape(6, size >> i, size >> i, 4)[..., :3].astype(float) for i, level in enumerate(levels)]


def read_ktx1(path):
    """The header's words, the text under the first key, and the R11G11B10F levels."""
    data = path.read_bytes()
    header = struct.unpack_from("<13I", data, 12)
    text = data[68 : 64 + header[12]].split(b"\0")[1].decode() if header[12] else ""
    at, levels = 64 + header[12], []
    for size in header[6] >> np.arange(header[11]):
        assert struct.unpack_from("<I", data, at)[0] == 4 * size * size
        words = np.frombuffer(data, "<u4", 6 * size * size, at + 4).reshape(6, size, size).astype(int)
        channels = []
        for bits, digits in ((words & 2047, 64), (words >> 11 & 2047, 64), (words >> 22, 32)):
            exponent, fraction = bits // digits, bits % digits / digits
            channels.append(np.where(exponent, (1 + fraction) * 2.0 ** (exponent - 15), fraction * 2.0**-14))
        levels.append(np.stack(channels, -1))
        at += 4 + words.size * 4
    assert at == len(data)
    return header[:12], text, levels


def level_error(cube, pixels, roughness, count, panorama_from_cube=None, **lobe):
    """Relative RMS error against the sum over all of `pixels`, estimated from `count` texels.

    Half of the draw follows the texels' squared values, so that a sun's few texels count as they do in the whole.
    """
    values, directions = cube.reshape(-1, 3), cube_texels(cube.shape[1])[0].reshape(-1, 3)
    chance = (values**2).sum(1) / (values**2).sum() / 2 + 0.5 / len(values)
    picked, repeats = np.unique(np.random.default_rng(0).choice(len(values), count, p=chance), return_counts=True)
    axes = directions[picked] if panorama_from_cube is None else directions[picked] @ panorama_from_cube.T
    weights = np.sqrt(repeats / chance[picked])[:, None]
    return relative_rms(values[picked] * weights, convolve(pixels, axes, roughness, **lobe) * weights)
