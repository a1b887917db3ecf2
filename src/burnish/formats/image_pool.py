"""A model's images, decoded in parallel and once each, however many names they go by."""

import io
import os
import struct
import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np

from burnish.errors import BurnishError
from burnish.files import read_bytes
from burnish.formats.codecs import codec
from burnish.formats.limits import check_limit
from burnish.formats.source import Source, UnreadFileError
from burnish.formats.text import printable
from burnish.images import MAX_PIXELS, MAX_SIDE
from burnish.images.reading import decode_texture
from burnish.scene.arrays import frozen

_KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n"
_MOST_THREADS = 16
_SLOW_TEXELS = 1 << 22  # these take about a tenth of a second


class ImagePool:
    """`start` returns a key at once, and `pixels` waits for it. The decoders free the GIL."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        self._keys: dict[bytes | Path, int] = {}
        self._jobs: list[Future[np.ndarray] | None] = []
        self._texels = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)  # after an error, nobody wants the rest

    def start(self, image: bytes | memoryview | Path) -> int:
        if not isinstance(image, Path):
            return self._start(bytes(image), "the image")
        if image not in self._keys:
            check_limit("bytes in a file", image.stat().st_size)
            self._keys[image] = self._start(read_bytes(image), printable(image.name))
        return self._keys[image]

    def start_named(self, *spellings: str, beside: Path | None = None) -> int | None:
        """As `start`, for a file that the model names. None, with a warning, if it is missing or out of reach."""
        try:
            return self.start(self._source.find(*spellings, beside=beside))
        except UnreadFileError as error:
            self._source.warn(str(error), "its maps are left out")
            return None

    def pixels(self, key: int | None) -> np.ndarray | None:
        """Read-only pixels, or None (with one warning) if they cannot be decoded."""
        if key is None:
            return None
        job = self._jobs[key]
        if self._texels >= _SLOW_TEXELS:
            self._source.meanwhile()
        try:
            return None if job is None else job.result()
        except BurnishError as error:
            self._jobs[key] = None
            self._source.warn(str(error), "its maps are left out")
            return None

    def _start(self, data: bytes, name: str) -> int:
        if data not in self._keys:
            width, height = _declared_size(data)
            if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
                raise BurnishError(f"{name} is past the limit of {MAX_SIDE} a side and {MAX_PIXELS >> 20} megapixels")
            self._texels += width * height
            check_limit("texels over all images", self._texels)
            if data.startswith(_KTX2):
                codec("opengl_basisu", "a KTX2 texture")  # a missing package is an error, not a damaged image
            self._keys[data] = len(self._jobs)
            self._jobs.append(self._threads.submit(_decoded, data, name))
        return self._keys[data]


def _declared_size(data: bytes) -> tuple[int, int]:
    """From the header alone. Zero where that cannot be told, which leaves the verdict to the decoder."""
    if data.startswith(_KTX2):
        return struct.unpack_from("<II", data, 20) if len(data) >= 28 else (0, 0)
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "BMP", "TGA")) as image,
        ):
            return image.size
    except Image.DecompressionBombError:
        return MAX_PIXELS, MAX_PIXELS
    except (OSError, SyntaxError, ValueError, EOFError, struct.error):
        return 0, 0


def _decoded(data: bytes, name: str) -> np.ndarray:
    pixels = _transcoded(data, name) if data.startswith(_KTX2) else decode_texture(data, name)
    if pixels.dtype == np.uint32:
        pixels = (pixels >> 16).astype(np.uint16)
    elif pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise BurnishError(f"{name} holds NaN or infinity")
    return frozen(pixels)


def _transcoded(data: bytes, name: str) -> np.ndarray:
    basisu = codec("opengl_basisu", "a KTX2 texture")
    try:
        texture = basisu.open(data)
        pixels = texture.transcode(basisu.Target.RGBA8).data
    except ValueError as error:
        raise BurnishError(f"{name} is damaged, or is KTX2 without Basis Universal data ({error})") from None
    return pixels if texture.has_alpha else np.ascontiguousarray(pixels[..., :3])
