"""Numbers from the text formats, a whole table at a time."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from burnish.errors import BurnishError

_WINDOWS_NAN = re.compile(rb"(?i)1\.#(?:QNAN|SNAN|IND|INF|QO|IO)\d*|nan\(s?nan\)|nan\(ind\)")
_FORTRAN_EXPONENT = re.compile(rb"(?<=[\d.])[dD](?=[-+]?\d)")


def plain_text(data: bytes) -> bytes:
    """Without BOMs or padding at the end, with plain newlines, and with `nan` for what Windows programs print."""
    text = data.rstrip(b"\0\x1a")
    if not text.isascii():
        text = text.replace(b"\xef\xbb\xbf", b"")  # files that were joined have one in the middle
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in text:
        text = text.replace(b"\0\n", b"\n")  # a name that was written with the end of its C string
    # A rare byte is found far more quickly than a pair that starts with a common one.
    has_nan = re.search(rb"#(?<=\.#)", text) or (b"(" in text and b"nan(" in text)
    return _WINDOWS_NAN.sub(b"nan", text) if has_nan else text


def decoded(name: bytes) -> str:
    """Bytes that are not UTF-8 are kept, so names in any code page stay distinct, and still find their files."""
    return name.decode(errors="surrogateescape")


def printable(name: str) -> str:
    """A `decoded` name that can be shown and stored."""
    return name.encode(errors="backslashreplace").decode()


def parse_numbers(text: bytes, dtype: Any, line_of: Callable[[int], int]) -> np.ndarray:
    """All the numbers in `text`. `line_of` turns a row of the text into a line of the file, for the error."""
    if not text or text.isspace():
        return np.zeros(0, dtype)
    try:
        with warnings.catch_warnings(action="error", category=DeprecationWarning):  # how NumPy before 2.3 fails
            return np.fromstring(text, dtype, sep=" ")
    except (ValueError, DeprecationWarning):
        if np.dtype(dtype).kind == "i":  # NumPy and MATLAB write whole numbers as 3.000e+00
            return _whole(parse_numbers(text, np.float64, line_of), text, line_of).astype(dtype)
        if _FORTRAN_EXPONENT.search(text):
            return parse_numbers(_FORTRAN_EXPONENT.sub(b"e", text), dtype, line_of)
        bad = re.search(rb"(?i)(?<!\S)(?![-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)(?!\S))\S+", text)
        if bad is None:
            raise BurnishError("its numbers cannot be read") from None
        word = bad[0][:40].decode(errors="replace")
        hint = "; decimals need a point, not a comma" if re.fullmatch(r"-?\d+,\d+(?i:e[-+]?\d+)?", word) else ""
        line = line_of(text.count(b"\n", 0, bad.start()))
        raise BurnishError(f"line {line}: {word!r} is not a number{hint}") from None


def _whole(numbers: np.ndarray, text: bytes, line_of: Callable[[int], int]) -> np.ndarray:
    if len(broken := np.flatnonzero(numbers % 1 != 0)):
        line = line_of(text.count(b"\n", 0, word_starts(text)[0][broken[0]]))
        raise BurnishError(f"line {line}: {numbers[broken[0]]} is not a whole number")
    return numbers.clip(-(2**62), 2**62)


def word_starts(text: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Where each word starts, and how many words each line has."""
    characters = np.frombuffer(text, np.uint8)
    is_start = characters > ord(" ")
    is_start[1:] &= characters[:-1] <= ord(" ")
    starts = np.flatnonzero(is_start)
    ends = np.append(np.flatnonzero(characters == ord("\n")), len(text))
    return starts, np.diff(np.searchsorted(starts, ends), prepend=0)
