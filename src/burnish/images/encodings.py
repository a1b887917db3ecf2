"""Data passes as PNG and .flo, for readers that have no EXR. docs/datasets.md gives users these encodings."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from burnish.color import srgb_from_linear
from burnish.errors import BurnishError
from burnish.images.writing import encode_image

DEEPEST = 65.535  # what 16 bits of millimetres hold
FLOWS = ("flow", "backward_flow")

_TYPES = {8: np.uint8, 16: np.uint16}
_KITTI_STEPS_A_PIXEL = 64


def _fraction(values: np.ndarray, top: int) -> np.ndarray:
    return np.rint(np.clip(values, 0, 1) * np.float32(top))


def _signed(values: np.ndarray, top: int) -> np.ndarray:
    if (reach := np.abs(values).max()) > 1.001:
        raise BurnishError(f"it reaches {reach:.4g}, and a PNG holds −1 to 1")
    return _fraction(values / 2 + 0.5, top)


def _srgb(values: np.ndarray, top: int) -> np.ndarray:
    return _fraction(srgb_from_linear(values), top)


def _uv(values: np.ndarray, top: int) -> np.ndarray:
    wrapped = np.where(values == 1, 1, values % 1)
    return _fraction(np.dstack([wrapped, np.zeros_like(wrapped[..., 0])]), top)


def _whole(values: np.ndarray, top: int) -> np.ndarray:
    if values.max() > top:
        raise BurnishError(f"it reaches {values.max():,}, and {top.bit_length()} bits end at {top:,}")
    return values


def _millimetres(depth: np.ndarray, top: int) -> np.ndarray:
    if (farthest := depth.max()) > DEEPEST:
        raise BurnishError(f"it reaches {farthest:.4g}, and 16-bit millimetres end at {DEEPEST}")
    if depth.min() < 0:  # as a fisheye of over 180° gives
        raise BurnishError("it is negative behind the camera; the distance pass is not")
    scaled = depth * np.float32(1000)
    return np.maximum(np.rint(scaled, out=scaled).astype(np.uint16), depth > 0)  # 0 must mean nothing, not near


def _flow(flow: np.ndarray, top: int) -> np.ndarray:
    """As the KITTI benchmark stores it, where blue is 1 for a valid value. 8 bits hold whole pixels."""
    steps = np.rint(flow * (_KITTI_STEPS_A_PIXEL if top > 255 else 1)) + (top + 1) // 2
    fitted = np.clip(np.nan_to_num(steps), 0, top)
    return np.dstack([fitted, (fitted == steps).all(-1)])


@dataclass(frozen=True)
class Encoding:
    integers: Callable[[np.ndarray, int], np.ndarray]  # from a pass and the largest integer
    bits: tuple[int, ...]  # the first is the default


PNG_ENCODINGS = {
    **dict.fromkeys(("normal", "camera_normal", "face_normal", "position"), Encoding(_signed, (16, 8))),
    **dict.fromkeys(("roughness", "metallic", "mask"), Encoding(_fraction, (8, 16))),
    **dict.fromkeys(("id", "instance", "label", "triangle"), Encoding(_whole, (16, 8))),
    **dict.fromkeys(("depth", "distance"), Encoding(_millimetres, (16,))),
    **dict.fromkeys(FLOWS, Encoding(_flow, (16, 8))),
    "albedo": Encoding(_srgb, (8, 16)),
    "barycentric": Encoding(_fraction, (16, 8)),
    "uv": Encoding(_uv, (16, 8)),
}


def encode_pass(name: str, values: np.ndarray, suffix: str, bits: int | None = None) -> bytes:
    """The bytes of a file that holds a pass, or a boolean `mask`. `bits` is 8 or 16, for PNG."""
    suffix = "." + suffix.lower().lstrip(".")
    if suffix == ".png" and name in PNG_ENCODINGS:
        return encode_image(_png_pixels(name, values, bits), suffix)
    if bits is not None and (name, bits) != ("rgba", 8):
        raise BurnishError(f"bits chooses the depth of a data pass's PNG, not of {name} as {suffix}")
    if suffix == ".flo":
        return _encode_flo(name, values)
    if values.shape[2:] == (2,):  # readers would take a second channel for alpha
        values = np.dstack([values, np.zeros_like(values[..., 0])])
    return encode_image(values, suffix)


def _png_pixels(name: str, values: np.ndarray, bits: int | None) -> np.ndarray:
    encoding = PNG_ENCODINGS[name]
    bits = encoding.bits[0] if bits is None else bits
    if bits not in encoding.bits:
        raise BurnishError(f"a PNG of {name} has {' or '.join(map(str, sorted(encoding.bits)))} bits, not {bits!r}")
    try:
        return encoding.integers(values, (1 << bits) - 1).astype(_TYPES[bits], copy=False)
    except BurnishError as error:
        raise BurnishError(f"cannot store {name} as PNG: {error}. Use EXR") from None


def _encode_flo(name: str, flow: np.ndarray) -> bytes:
    """Middlebury's format: a tag, the width and height, and then x and y for each pixel."""
    if name not in FLOWS:
        raise BurnishError(f"a .flo file holds {' or '.join(FLOWS)}, not {name}")
    return b"PIEH" + struct.pack("<ii", flow.shape[1], len(flow)) + flow.astype("<f4").tobytes()
