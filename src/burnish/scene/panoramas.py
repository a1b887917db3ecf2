"""Turn the environments that people have (panoramas, cube crosses, six faces) into a panorama of radiance."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from burnish.color import linear_from_srgb
from burnish.errors import BurnishError, BurnishWarning
from burnish.images import SUFFIXES
from burnish.images.decoded import Decoded
from burnish.images.reading import read_decoded
from burnish.images.sphere import FACES, cube_from_exr, panorama_from_cube, panorama_from_exr
from burnish.scene.arrays import frozen

_FACE_WORDS = {
    "px": "px|pos_?x|positive_?x|x_?pos|right|rt",
    "nx": "nx|neg_?x|negative_?x|x_?neg|left|lf",
    "py": "py|pos_?y|positive_?y|y_?pos|top|up",
    "ny": "ny|neg_?y|negative_?y|y_?neg|bottom|down|dn",
    "pz": "pz|pos_?z|positive_?z|z_?pos|front|ft",
    "nz": "nz|neg_?z|negative_?z|z_?neg|back|bk",
}
# The row and column of each face, for each grid of rows and columns.
_CUBE_LAYOUTS = {
    (3, 4): [(1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (1, 3)],
    (4, 3): [(1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (3, 1)],
    (1, 6): [(0, face) for face in range(6)],
    (6, 1): [(face, 0) for face in range(6)],
}
_ASPECT_SLACK = 0.02  # panoramas are often cropped by a row or two
_TALLEST_FROM_CUBE = 4096


def checked_panorama(value: Any) -> np.ndarray:
    """Read-only float32 H×W×3 radiance. An array that already is that is kept, so that caches know it again."""
    try:
        pixels = np.asarray(value)
    except ValueError:
        pixels = np.array(None)
    if pixels.dtype.kind not in "fiu":
        raise BurnishError(f"an environment needs an array of numbers, not {value!r:.60}; files need Environment.load")
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
        raise BurnishError(f"an environment needs an H×W×3 panorama, not the shape {pixels.shape}")
    shared = pixels.flags.writeable or pixels.base is not None
    return frozen(_radiance(pixels, "the environment", copy=shared))


def read_panorama(path: Path) -> np.ndarray:
    """A panorama, a cube cross or strip, or a folder of six faces."""
    if path.is_dir():
        return read_faces(_faces_in(path))
    pixels, pixel_aspect, envmap, *_ = _read_radiance(path)
    height, width = pixels.shape[:2]
    if envmap == "latlong":
        return frozen(panorama_from_exr(pixels))
    if envmap == "cube":
        if height < 6:
            raise BurnishError(f"{path} says that it is a cube map, but {height} rows cannot hold six faces")
        return _from_cube(cube_from_exr(pixels))
    if any(abs(wide - 2 * height) <= _ASPECT_SLACK * wide for wide in (width, width * pixel_aspect)):
        return frozen(pixels if pixels.base is None else pixels.copy())
    for (rows, columns), places in _CUBE_LAYOUTS.items():
        size = height // rows
        if (height, width) == (rows * size, columns * size):
            cube = np.stack([pixels[r * size : (r + 1) * size, c * size : (c + 1) * size] for r, c in places])
            if (rows, columns) == (4, 3):  # −Z hangs below −Y, so it is upside down
                cube[5] = cube[5, ::-1, ::-1]
            return _from_cube(cube)
    raise BurnishError(
        f"{path} is {width}×{height}, the wrong shape for an environment: "
        "a panorama is 2:1, a cube cross 4:3 or 3:4, and a strip of faces 6:1 or 1:6"
    )


def read_faces(paths: Sequence[Path]) -> np.ndarray:
    """Six square images, in the order +X, −X, +Y, −Y, +Z, −Z."""
    if len(paths) != 6:
        raise BurnishError(f"a cube needs six faces in the order {', '.join(FACES)}, not {len(paths)}")
    faces = [_read_radiance(path).pixels for path in paths]
    for path, face in zip(paths, faces, strict=True):
        if face.shape[:2] != (len(faces[0]),) * 2:
            raise BurnishError(f"{path} is {face.shape[1]}×{len(face)}; a cube's faces must be squares of one size")
    return _from_cube(np.stack(faces))


def _read_radiance(path: Path) -> Decoded:
    image = read_decoded(path)
    if image.unfit:
        raise BurnishError(f"{path} cannot be an environment: {image.unfit}")
    if (white := image.white_luminance) != 1:
        message = (
            f"{path}: whiteLuminance is not applied; an intensity of {white} gives cd/m², which lamps' units match"
        )
        warnings.warn(message, BurnishWarning, stacklevel=2)
    return image._replace(pixels=_radiance(image.pixels, str(path)))


def _from_cube(cube: np.ndarray) -> np.ndarray:
    # Four rows for each of a face's: enough to keep the energy of a sun one texel wide.
    return frozen(panorama_from_cube(cube, min(max(4 * cube.shape[1], 64), _TALLEST_FROM_CUBE)))


def _faces_in(folder: Path) -> list[Path]:
    images = sorted(path for path in folder.iterdir() if path.suffix.lower() in (*SUFFIXES, ".tif", ".tga", ".bmp"))
    faces = []
    for face, words in _FACE_WORDS.items():
        found = [path for path in images if re.search(rf"(?<![a-z])({words})$", path.stem.lower().replace("-", "_"))]
        if len(found) != 1:
            cause = f"both {found[0].name} and {found[1].name}" if found else "no image"
            raise BurnishError(
                f"{folder} is neither a bake (it has no ibl.json) nor a cube: it has {cause} for the face {face}. "
                f"Faces are named {', '.join(FACES)}"
            )
        faces += found
    return faces


def _radiance(pixels: np.ndarray, name: str, copy: bool = False) -> np.ndarray:
    """Linear float32 RGB, repaired. Unsigned 8 and 16-bit integers are sRGB."""
    if pixels.shape[2] != 3:
        pixels = np.take(pixels, [0, 1, 2] if pixels.shape[2] == 4 else [0, 0, 0], axis=2)
    if pixels.dtype in (np.uint8, np.uint16):
        return linear_from_srgb(np.linspace(0, 1, np.iinfo(pixels.dtype).max + 1)).astype(np.float32)[pixels]
    with np.errstate(over="ignore"):
        pixels = np.array(pixels, np.float32, order="C", copy=copy or None)
    return pixels if pixels.min() >= 0 and pixels.max() < np.inf else _repaired(pixels, name)


def _repaired(pixels: np.ndarray, name: str) -> np.ndarray:
    """Negative values become 0; NaN the mean of its neighbours; infinity (a sun that overflowed) their largest."""
    pixels = pixels if pixels.flags.writeable else pixels.copy()
    undefined, infinite, negative = np.isnan(pixels), pixels == np.inf, pixels < 0
    counts = {"NaN": undefined, "infinite": infinite, "negative": negative}
    found = ", ".join(f"{mask.any(-1).sum():,} {kind}" for kind, mask in counts.items() if mask.any())
    broken = undefined | infinite
    if broken.all():
        raise BurnishError(f"{name} holds nothing but NaN and infinity")
    pixels[broken | negative] = 0
    rows, columns, channels = np.nonzero(broken)
    total, largest, sound = np.zeros((3, len(rows)))
    for down, right in np.ndindex(3, 3):
        near = np.clip(rows + down - 1, 0, len(pixels) - 1), (columns + right - 1) % pixels.shape[1], channels
        total, largest, sound = total + pixels[near], np.maximum(largest, pixels[near]), sound + ~broken[near]
    brightest = np.where(sound > 0, largest, pixels.max())
    pixels[broken] = np.where(infinite[broken], brightest, total / np.maximum(sound, 1))
    warnings.warn(f"{name}: repaired bad texels ({found})", BurnishWarning, stacklevel=2)
    return pixels
