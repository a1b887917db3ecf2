"""An image with the way that it is laid on a surface."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from burnish.errors import BurnishError, unknown
from burnish.files import PathLike
from burnish.scene.arrays import finite_array, frozen, frozen_values

WRAPS = ("repeat", "clamp", "mirror")
FILTERS = ("linear", "nearest")


@dataclass(frozen=True, eq=False)
class Texture:
    """Pixels as an image file holds them: H×W with 1 to 4 channels; uint8, uint16, or floats from 0 to 1.

    The slot decides the colour space: integers in a colour map are sRGB; floats, and all other maps, are linear.
    Textures made from one read-only array (such as another's `pixels`) share one copy on the device.
    """

    pixels: np.ndarray
    _: KW_ONLY
    wrap_u: str = "repeat"
    wrap_v: str = "repeat"
    mag_filter: str = "linear"
    min_filter: str = "linear"
    mipmaps: bool = True
    uv_set: int = 0
    transform: Any = None  # 2×3: (u, v, 1) to the coordinates that are looked up

    def __post_init__(self) -> None:
        object.__setattr__(self, "pixels", _checked_pixels(self.pixels))
        for name, allowed in (("wrap_u", WRAPS), ("wrap_v", WRAPS), ("mag_filter", FILTERS), ("min_filter", FILTERS)):
            if getattr(self, name) not in allowed:
                raise unknown(name, getattr(self, name), allowed)
        if self.uv_set not in (0, 1):
            raise BurnishError(f"uv_set must be 0 or 1, not {self.uv_set!r}")
        if self.transform is not None:
            object.__setattr__(self, "transform", finite_array("a texture's transform", self.transform, (2, 3)))

    @classmethod
    def load(cls, path: PathLike, **options: Any) -> "Texture":
        from burnish.images.reading import read_decoded

        return cls(frozen(read_decoded(path).straight()), **options)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(frozen_values(state))

    def __repr__(self) -> str:
        return f"Texture({self.pixels.shape[1]}×{self.pixels.shape[0]})"


def load_photo(path: PathLike) -> Texture:
    """Turned upright as its EXIF data says, which viewers do for a photo but not for a map."""
    from burnish.images.photos import read_photo

    return Texture(read_photo(path))


def _checked_pixels(value: Any) -> np.ndarray:
    if getattr(value, "mode", None) in ("1", "P", "PA", "CMYK", "YCbCr"):  # Pillow images whose numbers are not RGB
        value = value.convert("RGBA" if value.has_transparency_data else "RGB")
    pixels = np.asarray(value)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or not 1 <= pixels.shape[2] <= 4 or not pixels.size:
        raise BurnishError(f"a texture needs H×W pixels with 1 to 4 channels, not the shape {np.shape(value)}")
    if pixels.dtype.kind == "f":
        if not np.isfinite(pixels).all():
            raise BurnishError("a texture's pixels hold NaN or infinity")
    elif pixels.dtype not in (np.uint8, np.uint16):
        raise BurnishError(f"a texture's pixels must be uint8, uint16 or floats, not {pixels.dtype}")
    return frozen(pixels.copy()) if pixels.flags.writeable else pixels
