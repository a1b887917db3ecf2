"""Colours: numbers are linear, `#rrggbb` strings are sRGB."""

import re
from typing import Any

import numpy as np

Color = tuple[float, float, float]

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # ITU-R BT.709

_NAMED = {
    "white": "#ffffff",
    "black": "#000000",
    "grey": "#808080",
    "gray": "#808080",
    "red": "#ff0000",
    "green": "#008000",
    "blue": "#0000ff",
}


def linear_from_srgb(encoded: Any) -> np.ndarray:
    encoded = np.asarray(encoded)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((np.maximum(encoded, 0) + 0.055) / 1.055) ** 2.4)


def srgb_from_linear(linear: Any) -> np.ndarray:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


LINEAR_FROM_BYTE = linear_from_srgb(np.arange(256) / 255)
_LINEAR_FROM_BYTE_LIST: list[float] = LINEAR_FROM_BYTE.tolist()


def color_from_text(text: str) -> Color | None:
    """The linear colour that `#rgb`, `#rrggbb` or a basic name stands for, or None for any other text."""
    code = text.strip().lower()
    code = _NAMED.get(code, code)
    if not re.fullmatch(r"#([0-9a-f]{3}){1,2}", code):
        return None
    digits = code[1:] if len(code) == 7 else "".join(2 * digit for digit in code[1:])
    red, green, blue = (_LINEAR_FROM_BYTE_LIST[byte] for byte in bytes.fromhex(digits))
    return red, green, blue
