"""Encode arrays as image files."""

import io
import struct
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from isal import isal_zlib

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, write_bytes
from burnish.overwriting import SIGNATURE

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".exr", ".hdr")
SIGNED_XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{SIGNATURE}"/>'.encode()  # WebP has no plain comment

_PNG_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by channel count
_PNG_FILTER_UP = 2
_EXR_CHANNELS = {1: ("Y",), 2: ("Y", "A"), 3: ("R", "G", "B"), 4: ("R", "G", "B", "A")}
_LARGEST_SIDE = {".jpg": 65500, ".jpeg": 65500, ".webp": 16383}


def write_image(path: PathLike, pixels: np.ndarray) -> None:
    """Write H×W or H×W×C pixels atomically, in the format of the suffix (see `encode_image`)."""
    write_bytes(path, encode_image(pixels, Path(path).suffix))


def encode_image(pixels: np.ndarray, suffix: str) -> bytes:
    """The bytes of a file. Values are stored as they are, with no change of colour space.

    PNG takes uint8 or uint16. JPEG and WebP take uint8 and are lossy. EXR keeps float16, float32 and uint32.
    JPEG and HDR drop alpha.
    """
    suffix = "." + suffix.lower().lstrip(".")
    if suffix not in SUFFIXES:
        raise unknown("image format", suffix, SUFFIXES)
    pixels = np.atleast_3d(pixels)
    if pixels.ndim != 3 or not pixels.size or pixels.shape[2] > 4:
        raise BurnishError(f"an image needs H×W pixels with 1 to 4 channels, not the shape {pixels.shape}")
    if suffix in (".exr", ".hdr"):
        return _encode_with_openimageio(pixels, suffix)
    if pixels.dtype != np.uint8 and (pixels.dtype, suffix) != (np.uint16, ".png"):
        raise BurnishError(f"{suffix} cannot hold {pixels.dtype} pixels; use .exr")
    return _encode_png(pixels) if suffix == ".png" else _encode_with_pillow(pixels, suffix)


def _encode_png(pixels: np.ndarray) -> bytes:
    """One fixed filter and ISA-L's deflate, which frees the GIL: many times Pillow's speed, and 16-bit colour too."""
    height, width, channels = pixels.shape
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(height, -1).view(np.uint8)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _PNG_FILTER_UP
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    return _png_file(filtered, width, 8 * pixels.itemsize, channels)


def encode_mask(inside: np.ndarray, corner: tuple[int, int], size: tuple[int, int]) -> bytes:
    """An 8-bit PNG of this size that is 0, but 255 where the booleans with their top left at `corner` are true."""
    (x, y), (height, width) = corner, inside.shape
    rows = np.zeros((size[1], 1 + size[0]), np.uint8)  # each starts with a 0, for no filter
    np.multiply(inside, np.uint8(255), out=rows[y : y + height, 1 + x : 1 + x + width])
    return _png_file(rows, size[0], 8, 1)


def _png_file(filtered: np.ndarray, width: int, bits: int, channels: int) -> bytes:
    chunks = {
        b"IHDR": struct.pack(">IIBB3x", width, len(filtered), bits, _PNG_COLOR_TYPES[channels]),
        b"tEXt": b"Software\0" + SIGNATURE.encode(),
        b"IDAT": isal_zlib.compress(filtered.data, 1),
        b"IEND": b"",
    }
    pieces = [b"\x89PNG\r\n\x1a\n"]
    for kind, data in chunks.items():
        pieces += [
            struct.pack(">I", len(data)),
            kind,
            data,
            struct.pack(">I", isal_zlib.crc32(data, isal_zlib.crc32(kind))),
        ]
    return b"".join(pieces)


def over_white(rgba: np.ndarray) -> np.ndarray:
    """RGB, for files that have no alpha. NumPy would take ten times as long over so short a last axis."""
    from PIL import Image

    picture = Image.fromarray(np.ascontiguousarray(rgba))
    if rgba[..., 3].min() < 255:
        picture, front = Image.new("RGB", picture.size, "white"), picture
        picture.paste(front, mask=front)
    return np.frombuffer(picture.tobytes("raw", "RGB"), np.uint8).reshape(*rgba.shape[:2], 3)


def _encode_with_pillow(pixels: np.ndarray, suffix: str) -> bytes:
    from PIL import Image

    if max(pixels.shape) > _LARGEST_SIDE[suffix]:
        raise BurnishError(f"{suffix} holds at most {_LARGEST_SIDE[suffix]} pixels a side; use .png")
    image, file = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels), io.BytesIO()
    if suffix == ".webp":
        image.save(file, "WEBP", quality=95, method=2, xmp=SIGNED_XMP)
    else:
        image.convert(image.mode.removesuffix("A")).save(file, "JPEG", quality=95, subsampling=0, comment=SIGNATURE)
    return file.getvalue()


def _encode_with_openimageio(pixels: np.ndarray, suffix: str) -> bytes:
    import OpenImageIO as oiio

    if suffix == ".hdr":
        pixels = pixels[..., [0, 1, 2] if pixels.shape[2] >= 3 else [0, 0, 0]].astype(np.float32)
    kind = {"float16": "half", "uint32": "uint"}.get(pixels.dtype.name, "float")
    pixels = np.ascontiguousarray(pixels, np.float32 if kind == "float" else pixels.dtype)
    height, width, channels = pixels.shape
    spec = oiio.ImageSpec(width, height, channels, kind)
    spec.channelnames = _EXR_CHANNELS[channels]
    spec["compression"] = "zip:1"
    spec["Software"] = SIGNATURE
    spec["DateTime"] = "1970:01:01 00:00:00"  # so that the same pixels give the same bytes
    with TemporaryDirectory() as folder:  # OpenImageIO's Python module writes only files
        path = Path(folder, f"image{suffix}")
        file = oiio.ImageOutput.create(str(path))
        if not (file and file.open(str(path), spec) and file.write_image(pixels) and file.close()):
            raise BurnishError(f"cannot encode {suffix}: {(file or oiio).geterror()}")
        return path.read_bytes()
