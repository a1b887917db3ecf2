"""Decode images as they are stored. The content decides the format, whatever the name says."""

import io
import struct
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from burnish.errors import BurnishError
from burnish.files import PathLike, read_bytes

MAX_SIDE = 32768
MAX_PIXELS = 16384 * 16384

_PNG = b"\x89PNG\r\n\x1a\n"
# Pillow reads these not at all, or at 8 bits only.
_DEEP_FORMATS = {b"#?": ".hdr", b"v/1\x01": ".exr", b"II*\0": ".tif", b"MM\0*": ".tif"}
_PILLOW_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")
_NOT_IMAGES = {b"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`", b"<": "a web page or XML"}


def read_image(path: PathLike) -> np.ndarray:
    """H×W×C pixels (grey, grey and alpha, RGB or RGBA) as uint8, uint16, uint32 or float32, with alpha as stored."""
    return _decode(read_bytes(path), str(path), Path(path))


def decode_image(data: bytes, name: str) -> np.ndarray:
    """As `read_image`, from a file's bytes. `name` is for errors."""
    return _decode(bytes(data), name, None)


def _decode(data: bytes, name: str, path: Path | None) -> np.ndarray:
    if not data:
        raise BurnishError(f"{name} is empty")
    suffix = next((suffix for magic, suffix in _DEEP_FORMATS.items() if data.startswith(magic)), None)
    if data.startswith(_PNG) and len(data) > 24:
        width, height, depth = struct.unpack_from(">IIB", data, 16)
        _check_size(width, height, name)
        suffix = ".png" if depth == 16 else None
    if suffix is None:
        return _decode_with_pillow(data, name)
    if path is not None and path.suffix.lower() == suffix:
        del data  # an 8k file is hundreds of megabytes
        return _read_with_openimageio(path, name)
    with TemporaryDirectory() as folder:  # OpenImageIO's Python module reads only files
        copy = Path(folder, f"image{suffix}")
        copy.write_bytes(data)
        return _read_with_openimageio(copy, name)


def _check_size(width: int, height: int, name: str) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise BurnishError(
            f"{name} is {width}×{height}; the limit is {MAX_SIDE} a side and {MAX_PIXELS >> 20} megapixels"
        )
    if width < 1 or height < 1:
        raise BurnishError(f"{name} has no pixels")


def _decode_with_pillow(data: bytes, name: str) -> np.ndarray:
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    try:
        with Image.open(io.BytesIO(data), formats=_PILLOW_FORMATS) as image:
            _check_size(*image.size, name)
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
        raise _damaged(name, str(error)) from None


def _read_with_openimageio(path: Path, name: str) -> np.ndarray:
    import OpenImageIO as oiio

    settings = oiio.ImageSpec()
    settings["oiio:UnassociatedAlpha"] = 1
    file = oiio.ImageInput.open(str(path), settings)
    if file is None:
        raise _damaged(name, oiio.geterror())
    try:
        spec = file.spec()
        _check_size(spec.width, spec.height, name)
        kind = str(spec.format) if str(spec.format) in ("uint8", "uint16", "uint") else "float"
        pixels = file.read_image(0, 0, 0, min(spec.nchannels, 3 if spec.alpha_channel > 3 else 4), kind)
        if pixels is None:
            raise _damaged(name, file.geterror())
        return np.atleast_3d(pixels)
    finally:
        file.close()


def _damaged(name: str, detail: str) -> BurnishError:
    first_line = detail.strip().partition("\n")[0]
    return BurnishError(f"{name} is cut short or damaged ({first_line:.160})")
