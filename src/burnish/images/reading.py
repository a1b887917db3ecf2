"""Decode images. The content decides the format, whatever the name says."""

import io
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from burnish.errors import BurnishError
from burnish.files import PathLike, read_bytes
from burnish.images.decoded import MAX_PIXELS, Decoded, check_size, damaged, opened, read_channels
from burnish.images.exr import read_exr
from burnish.images.radiance import Radiance

_PNG = b"\x89PNG\r\n\x1a\n"
# Pillow reads these not at all, or at 8 bits only.
_DEEP_FORMATS = {b"#?": ".hdr", b"v/1\x01": ".exr", b"II*\0": ".tif", b"MM\0*": ".tif"}
_PILLOW_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")
_NOT_IMAGES = {b"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`", b"<": "a web page or XML"}


def read_image(path: PathLike) -> np.ndarray:
    """H×W×C pixels (grey, grey and alpha, RGB or RGBA) as uint8, uint16, uint32 or float32, with alpha as stored."""
    return read_decoded(path).pixels


def read_decoded(path: PathLike) -> Decoded:
    """As `read_image`, with what the header says of the layout."""
    return _decode(read_bytes(path), str(path), Path(path))


def decode_image(data: bytes, name: str) -> np.ndarray:
    """As `read_image`, from a file's bytes. `name` is for errors."""
    return _decode(bytes(data), name, None).pixels


def decode_texture(data: bytes, name: str) -> np.ndarray:
    """As `decode_image`, with straight alpha."""
    return _decode(bytes(data), name, None).straight()


def _decode(data: bytes, name: str, path: Path | None) -> Decoded:
    if not data:
        raise BurnishError(f"{name} is empty")
    suffix = next((suffix for magic, suffix in _DEEP_FORMATS.items() if data.startswith(magic)), None)
    if data.startswith(_PNG) and len(data) > 24:
        width, height, depth = struct.unpack_from(">IIB", data, 16)
        check_size(width, height, name)
        suffix = ".png" if depth == 16 else None
    if suffix is None:
        return Decoded(_decode_with_pillow(data, name))
    radiance = Radiance.parse(data, name) if suffix == ".hdr" else None
    if radiance and not radiance.is_plain:
        data, path = radiance.plain_header + memoryview(data)[radiance.size :], None
    with _as_file(data, path, suffix) as stored:
        del data  # an 8k file is hundreds of megabytes
        if suffix == ".exr":
            return read_exr(stored, name)
        with opened(stored, name) as file:
            spec = file.spec()
            pixels = read_channels(file, name, range(min(spec.nchannels, 3 if spec.alpha_channel > 3 else 4)))
    is_premultiplied = suffix == ".tif" and spec.alpha_channel > 0 and not spec.get("oiio:UnassociatedAlpha")
    return radiance.applied(pixels) if radiance else Decoded(pixels, is_premultiplied=is_premultiplied)


@contextmanager
def _as_file(data: bytes, path: Path | None, suffix: str) -> Iterator[Path]:
    """OpenImageIO's Python module reads only files, and goes by their suffix."""
    with ExitStack() as stack:
        if path is None or path.suffix.lower() != suffix:
            path = Path(stack.enter_context(TemporaryDirectory()), f"image{suffix}")
            path.write_bytes(data)
        del data
        yield path


def _decode_with_pillow(data: bytes, name: str) -> np.ndarray:
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    try:
        with Image.open(io.BytesIO(data), formats=_PILLOW_FORMATS) as image:
            check_size(*image.size, name)
            image.decodermaxblock = len(data)  # between blocks, a decoding thread would wait for the GIL
            mode = ("L" if image.mode in ("1", "L", "LA") else "RGB") + "A" * image.has_transparency_data
            return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
    except UnidentifiedImageError:
        start = data[:64].lstrip(b"\xef\xbb\xbf \t\r\n")
        what = next((what for magic, what in _NOT_IMAGES.items() if start.startswith(magic)), None)
        cause = f"is not an image but {what}" if what else "is cut short, or is not PNG, JPEG, WebP, HDR, EXR or TIFF"
        raise BurnishError(f"{name} {cause}") from None
    except Image.DecompressionBombError:
        raise BurnishError(f"{name} is over the limit of {MAX_PIXELS >> 20} megapixels") from None
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        raise damaged(name, str(error)) from None
