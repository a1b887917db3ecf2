"""Write a looping animation."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.files import PathLike, write_bytes
from burnish.images.writing import SIGNED_XMP
from burnish.overwriting import SIGNATURE
from burnish.parameters import Parameter

_MOST_FPS = {".webp": 90, ".gif": 50}  # browsers slow down one that asks for more
_TICK_MS = {".webp": 1, ".gif": 10}  # the unit in which each format stores delays
ANIMATION_SUFFIXES = tuple(_TICK_MS)
_LARGEST_SIDE = 16383
_MOST_PIXELS = 1 << 30  # both encoders hold every frame in memory
_WEBP_HAS_ALPHA = 0x10
_GIF_CLEAR = 255  # the palette entry that is kept for transparency


def write_animation(path: PathLike, frames: Iterable[np.ndarray], fps: float = 25.0) -> None:
    """Write uint8 H×W×4 frames atomically as a WebP or a GIF. A GIF's pixels are either clear or opaque."""
    from PIL import Image

    suffix = Path(path).suffix.lower()
    if suffix not in _TICK_MS:
        raise BurnishError(f"an animation is written as .webp or .gif, not {Path(path).name!r}")
    fps = Parameter(f"the fps of a {suffix}", "number", None, "", 0.1, _MOST_FPS[suffix]).check(fps)
    images: list[Image.Image] = []
    for pixels in frames:
        image = Image.fromarray(pixels)
        if images and image.size != images[0].size:
            raise BurnishError(f"frame {len(images)} has the size {image.size}, but the first has {images[0].size}")
        if max(image.size) > _LARGEST_SIDE or image.width * image.height * (len(images) + 1) > _MOST_PIXELS:
            raise BurnishError(f"an animation holds at most {_LARGEST_SIDE} pixels a side and {_MOST_PIXELS:,} in all")
        images.append(_with_palette(image) if suffix == ".gif" else image)
    if not images:
        raise BurnishError("an animation needs at least one frame")

    # Rounding the moments rather than the delays keeps the whole length right at any rate.
    tick = _TICK_MS[suffix]
    moments = np.rint(np.arange(len(images) + 1) * 1000 / fps / tick).astype(int) * tick
    delays = np.diff(moments).tolist()
    clearing = {"transparency": _GIF_CLEAR, "disposal": 2, "optimize": False, "comment": SIGNATURE}
    options: dict[str, Any] = clearing if suffix == ".gif" else {"quality": 90, "method": 2, "xmp": SIGNED_XMP}
    options |= {"duration": delays if len(images) > 1 else delays[0], "loop": 0}
    file = io.BytesIO()
    images[0].save(file, suffix[1:], save_all=True, append_images=images[1:], **options)
    data = file.getbuffer()
    if data[12:16] == b"VP8X":  # libwebp crops each frame, and declares no alpha if what is left is opaque
        data[20] |= _WEBP_HAS_ALPHA
    write_bytes(path, data.tobytes())


def _with_palette(image: Any) -> Any:
    colors = image.convert("RGB")
    indexed = colors.quantize(palette=colors.quantize(_GIF_CLEAR))  # only the second step dithers
    indexed.putpalette(bytes(indexed.getpalette()).ljust(3 * 256, b"\0"))
    indexed.paste(_GIF_CLEAR, image.convert("RGBA").getchannel("A").point(lambda alpha: 255 * (alpha < 128)))
    return indexed
