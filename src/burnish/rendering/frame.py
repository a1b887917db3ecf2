"""The arrays of one rendered view."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, write_bytes
from burnish.images.encodings import encode_pass
from burnish.images.previews import frame_preview
from burnish.images.writing import over_white
from burnish.rendering.options import PASSES
from burnish.scene import Camera

_PICTURES = (".png", ".jpg", ".jpeg", ".webp")
SUFFIXES = (*_PICTURES, ".exr", ".npy", ".flo")


class MissingPassError(BurnishError, AttributeError):
    """A pass was read from a frame that was rendered without it."""


def pass_for(path: PathLike) -> str:
    """The pass that a file of this name holds."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise unknown("output format", suffix, SUFFIXES)
    return "rgba" if suffix in _PICTURES else "flow" if suffix == ".flo" else "radiance"


class Frame:
    """Each pass that was asked for is an attribute, such as `frame.rgba` or `frame.depth`. Row 0 is the top."""

    def __init__(self, camera: Camera, passes: dict[str, Any], samples: int | None = None) -> None:
        self.camera = camera
        self.passes = passes
        self.samples = samples  # the paths traced for each pixel, if the light was traced

    def __getattr__(self, name: str) -> Any:
        if name not in PASSES:
            raise AttributeError(f"a frame has no attribute {name!r}")
        if name not in self.passes:
            raise MissingPassError(f"this frame has no {name}; render it with passes=[{name!r}]")
        return self.passes[name]

    def save(self, path: PathLike, name: str | None = None, *, bits: int | None = None) -> None:
        """Write a pass: by default `rgba` to a .png, .jpg or .webp, `radiance` to an .exr or .npy, `flow` to a .flo.

        `bits` is 8 or 16, for a data pass in a PNG. docs/datasets.md gives the encodings.
        """
        default = pass_for(path)
        if name is not None and name not in PASSES:
            raise unknown("pass", name, PASSES)
        if name == "annotations":
            raise BurnishError("annotations are no picture: save the `instance` pass, or write a coco or bop dataset")
        pixels, suffix = getattr(self, name or default), Path(path).suffix.lower()
        if suffix == ".npy" and bits is None:
            content = io.BytesIO()
            np.save(content, pixels)
            write_bytes(path, content.getvalue())
        else:
            pixels = over_white(pixels) if name in (None, "rgba") and "jp" in suffix else pixels
            write_bytes(path, encode_pass(name or default, pixels, suffix, bits))

    def _repr_png_(self) -> bytes | None:
        return frame_preview(self.passes)

    def __repr__(self) -> str:
        sizes = [f"{each.shape[1]}×{each.shape[0]}" for each in self.passes.values() if isinstance(each, np.ndarray)]
        return f"Frame({', '.join([*sizes[:1], *self.passes])})"
