"""The header of a Radiance picture (.hdr), as Greg Ward's "Radiance File Formats" defines it."""

import math
import re
from dataclasses import dataclass

import numpy as np

from burnish.errors import BurnishError
from burnish.images.decoded import Decoded, check_size, damaged
from burnish.images.primaries import convert_primaries

_RESOLUTION = re.compile(rb"\n([-+][XY]) +(\d{1,10}) +([-+][XY]) +(\d{1,10}) *\r?\n")
_SETTING = re.compile(r"^([A-Z]+)=(.*)", re.MULTILINE)  # indented ones describe the pictures that this was made from
_FORMAT = "32-bit_rle_rgbe"
_SHORT_HEADER = 128  # no line in so short a header can be too long for OpenImageIO
_LONGEST_HEADER = 1 << 20


@dataclass
class Radiance:
    """OpenImageIO unpacks the pixels, but takes only the plainest headers and applies nothing in them."""

    name: str
    settings: list[tuple[str, str]]
    axes: tuple[bytes, bytes]  # from scanline to scanline, and along one
    plain_header: bytes
    size: int  # of the file's own header
    is_plain: bool  # whether OpenImageIO takes that one

    @classmethod
    def parse(cls, data: bytes, name: str) -> "Radiance":
        found = _RESOLUTION.search(data, 0, _LONGEST_HEADER)
        if found is None or found[1][1] == found[3][1]:
            raise damaged(name, "its header does not end in a resolution")
        check_size(int(found[4]), int(found[2]), name)
        settings = _SETTING.findall(data[: found.start()].decode(errors="replace"))
        if other := next((text.strip() for key, text in settings if key == "FORMAT" and text.strip() != _FORMAT), None):
            raise BurnishError(f"{name} has FORMAT={other:.40}, not RGBE; `ra_xyze -r` converts XYZE pictures")
        plain = f"#?RADIANCE\nFORMAT={_FORMAT}\n\n-Y {int(found[2])} +X {int(found[4])}\n"
        header, ending = data[: found.end()], plain.partition("\n")[2].encode()
        is_plain = len(header) < _SHORT_HEADER and header.count(b"\n\n") == 1 and header.endswith(ending)
        return cls(name, settings, (found[1], found[3]), plain.encode(), found.end(), is_plain)

    def applied(self, scanlines: np.ndarray) -> Decoded:
        """The picture upright, with the radiance that it had before it was exposed."""
        # X runs to the right, and Y upward.
        steps = [1 if axis in (b"-Y", b"+X") else -1 for axis in self.axes]
        pixels = scanlines[:: steps[0], :: steps[1]]
        pixels = np.ascontiguousarray(pixels.swapaxes(0, 1) if self.axes[0].endswith(b"X") else pixels)
        if (gamma := self._product("GAMMA", 1)[0]) != 1:  # Bruce Walter's rgbe.c added it: the pixels are encoded
            with np.errstate(over="ignore"):
                pixels **= np.float32(gamma)
        gain = self._product("EXPOSURE", 1) * self._product("COLORCORR", 3)
        if (gain != 1).any():
            pixels /= gain.astype(np.float32)
        for primaries in self._numbers("PRIMARIES", 8)[-1:]:
            convert_primaries(pixels, primaries, self.name)
        is_fisheye = any(key == "VIEW" and re.search("-vt[ahs]", text) for key, text in self.settings)
        return Decoded(pixels, 1 / self._product("PIXASPECT", 1)[0], unfit="its VIEW is a fisheye's" * is_fisheye)

    def _product(self, key: str, count: int) -> np.ndarray:
        """Each program that scales a picture adds a line. Some write 0 for "not known"."""
        return np.prod([[1.0] * count, *(each for each in self._numbers(key, count) if min(each) > 0)], axis=0)

    def _numbers(self, key: str, count: int) -> list[list[float]]:
        lines = []
        for text in (text.strip() for name, text in self.settings if name == key):
            try:
                lines.append([float(word) for word in text.split()[:count]])
            except ValueError:
                lines.append([])
            if len(lines[-1]) < count or not math.isfinite(sum(lines[-1])):
                raise damaged(self.name, f"its header has {key}={text}")
        return lines
