"""What a decoder gives back, and the checks that all decoders share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from burnish.errors import BurnishError

MAX_SIDE = 32768
MAX_PIXELS = 16384 * 16384


class Decoded(NamedTuple):
    """Pixels, with what their header says that only an environment or a texture needs to know."""

    pixels: np.ndarray
    pixel_aspect: float = 1.0  # a pixel's width over its height
    envmap: str = ""  # OpenEXR's own layouts: "latlong" or "cube"
    unfit: str = ""  # why it cannot be an environment
    is_premultiplied: bool = False
    white_luminance: float = 1.0  # the cd/m² of a pixel of 1

    def straight(self) -> np.ndarray:
        """The pixels with colour that is not multiplied by alpha, as textures have it."""
        if not self.is_premultiplied or self.pixels.shape[2] not in (2, 4):
            return self.pixels
        top = 1 if self.pixels.dtype.kind == "f" else np.iinfo(self.pixels.dtype).max
        alpha = self.pixels[..., -1:] / top
        colors = self.pixels[..., :-1] / np.where(alpha > 0, alpha, 1)
        colors = colors if top == 1 else colors.round().clip(0, top)
        return np.dstack([colors.astype(self.pixels.dtype), self.pixels[..., -1]])


def check_size(width: int, height: int, name: str) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise BurnishError(
            f"{name} is {width}×{height}; the limit is {MAX_SIDE} a side and {MAX_PIXELS >> 20} megapixels"
        )
    if width < 1 or height < 1:
        raise BurnishError(f"{name} has no pixels")


def damaged(name: str, detail: str) -> BurnishError:
    first_line = detail.strip().partition("\n")[0]
    return BurnishError(f"{name} is cut short or damaged ({first_line:.160})")


@contextmanager
def opened(path: Path, name: str) -> Iterator[Any]:
    """OpenImageIO's reader of a file."""
    import OpenImageIO as oiio

    settings = oiio.ImageSpec()
    settings["oiio:UnassociatedAlpha"] = 1
    file = oiio.ImageInput.open(str(path), settings)
    if file is None:
        raise damaged(name, oiio.geterror())
    try:
        yield file
    finally:
        file.close()


def read_channels(file: Any, name: str, channels: Sequence[int], part: int = 0) -> np.ndarray:
    """H×W×C from an `opened` file, as stored if that is unsigned integers, and otherwise as float32."""
    spec, first = file.spec(part, 0), min(channels)
    check_size(spec.width, spec.height, name)
    kinds = {str(spec.channelformat(channel)) for channel in channels}
    kind = kinds.pop() if len(kinds) == 1 and kinds < {"uint8", "uint16", "uint"} else "float"
    pixels = file.read_image(part, 0, first, max(channels) + 1, kind)
    if pixels is None:
        raise damaged(name, file.geterror())
    pixels, order = np.atleast_3d(pixels), [channel - first for channel in channels]
    return pixels if order == list(range(pixels.shape[2])) else pixels.take(order, axis=2)
