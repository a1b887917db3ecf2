"""Read a photo the right way up. A phone stores its pixels as the sensor lay, and notes the turn in EXIF."""

import numpy as np

from burnish.files import PathLike
from burnish.images.reading import read_decoded

_ORIENTATION = 0x0112


def read_photo(path: PathLike) -> np.ndarray:
    pixels, orientation = read_decoded(path).straight(), _orientation(path)
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1].copy()


def _orientation(path: PathLike) -> int:
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(path, formats=("JPEG", "PNG", "WEBP")) as image:
            return image.getexif().get(_ORIENTATION, 1)
    except UnidentifiedImageError:  # another format
        return 1
