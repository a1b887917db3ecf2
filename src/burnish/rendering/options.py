"""What a render can be asked for."""

import re
from dataclasses import dataclass
from typing import Any

from burnish.brdf import load_model
from burnish.errors import BurnishError, unknown
from burnish.parameters import Checked, setting
from burnish.scene.camera import checked_size


@dataclass(frozen=True)
class Pass:
    dtype: str
    channels: int  # 0 for an H×W array
    is_light: bool  # anti-aliased and lit; the others hold the value at the pixel's centre

    @property
    def words(self) -> int:
        return 1 if self.dtype == "uint8" else max(1, self.channels)

    def shape(self, size: tuple[int, int]) -> tuple[int, ...]:
        return (size[1], size[0], self.channels) if self.channels else (size[1], size[0])


LIGHT_PARTS = ("direct_diffuse", "direct_specular", "indirect_diffuse", "indirect_specular", "emission")
FLOWS = ("flow", "backward_flow")
PASSES = {
    "rgba": Pass("uint8", 4, True),
    "radiance": Pass("float32", 4, True),
    "depth": Pass("float32", 0, False),
    "id": Pass("uint32", 0, False),
    "normal": Pass("float32", 3, False),
    "albedo": Pass("float32", 3, False),
    "roughness": Pass("float32", 0, False),
    "metallic": Pass("float32", 0, False),
    "distance": Pass("float32", 0, False),
    "camera_normal": Pass("float32", 3, False),
    "instance": Pass("uint32", 0, False),
    "label": Pass("uint32", 0, False),
    "position": Pass("float32", 3, False),
    "face_normal": Pass("float32", 3, False),
    "uv": Pass("float32", 2, False),
    "triangle": Pass("uint32", 0, False),
    "barycentric": Pass("float32", 3, False),
    **dict.fromkeys(FLOWS, Pass("float32", 2, False)),
    "annotations": Pass("uint32", 0, False),  # on the device, the instances that the visible masks are made from
    **dict.fromkeys(LIGHT_PARTS, Pass("float32", 3, True)),
}
_PLAIN = frozenset((str, int, float, bool, tuple, list, type(None)))
_last_checked: dict[str, "Options"] = {}
TONE_CURVES = ("neutral", "agx", "aces", "none")


@dataclass(frozen=True)
class Quality:
    lattice: tuple[int, int]  # (a, b): a² + b² coverage samples in each shaded pixel (see views.py)
    supersample: int  # shaded pixels along each side of a picture's pixel; odd, so that one is central
    shadow_size: int
    occlusion: bool  # with bounced light, and traced reflections
    is_high: bool = False
    mirror_rays: int = 3  # the most in a row that follow mirrors, and that follow glass
    glass_rays: int = 8
    aperture_samples: int = 16  # the pictures that depth of field is the mean of


QUALITIES = {
    "draft": Quality((1, 0), 1, 1024, occlusion=False, aperture_samples=8),
    "default": Quality((2, 1), 1, 2048, occlusion=True),
    "high": Quality((2, 1), 3, 4096, occlusion=True, is_high=True, mirror_rays=5, glass_rays=12, aperture_samples=32),
    "traced": Quality((2, 1), 1, 2048, occlusion=True),  # the rasteriser makes only its data passes
}


@dataclass
class Options(Checked):
    size: Any = None  # one number or (width, height); by default the camera's own, or 512
    passes: Any = ("rgba",)
    shadows: bool = setting("bool", True, "Shadows, occlusion and bounced light.")
    quality: str = setting("choice", "default", "Trades time for accuracy.", choices=tuple(QUALITIES))
    exposure: float | None = setting("number", None, "Stops of exposure; by default the scene's own.", -64, 64)
    tonemap: str = setting("choice", "neutral", "The tone curve.", choices=TONE_CURVES)
    gamma: float | None = setting("number", None, "Encode with this power law instead of sRGB.", 0.1, 10)
    shading: Any = None  # a model that takes the place of every material's own
    transparent_glass: bool = setting("bool", False, "Glass lets a transparent background through.")
    samples: int = setting("integer", 256, "Traced paths for each pixel.", 1, 1 << 20)
    bounces: int = setting("integer", 12, "The most times that a traced path scatters.", 0, 1024)
    seed: int = setting("integer", 0, "Chooses the noise of a traced picture.", 0, 2**32 - 1)
    denoise: bool = setting("bool", False, "Remove a traced picture's noise with Open Image Denoise.")
    clamp: float | None = setting("number", None, "The most radiance that one traced path may add.", 1e-30)
    time_limit: float | None = setting("number", None, "Seconds after which a traced picture stops refining.", 0)
    progress: Any = None  # called with (done, total) while a picture is traced
    is_preview = False  # no option: see interactive.py

    def __post_init__(self) -> None:
        self.size = None if self.size is None else checked_size(self.size)
        self.passes = checked_passes(self.passes)
        self.shading = None if self.shading is None else load_model(self.shading)
        if self.progress is not None and not callable(self.progress):
            raise BurnishError(f"progress must be a function of (done, total), not {self.progress!r:.60}")

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        """Plain values that come again, as they do in a loop of renders, are checked once and share their result."""
        is_plain = _PLAIN.issuperset(map(type, given.values())) and given.get("shading") is None  # files may change
        if (text := repr((cls, given)) if is_plain else "") and (last := _last_checked.get(text)):
            return last
        for name in given.keys() - cls.__dataclass_fields__.keys():
            raise unknown("render option", name, cls.__dataclass_fields__)
        checked = cls(**given)
        if text:
            _last_checked.clear()
            _last_checked[text] = checked
        return checked

    @property
    def is_lit(self) -> bool:
        return any(PASSES[name].is_light for name in self.passes)


def checked_passes(passes: Any) -> tuple[str, ...]:
    """Pass names from a list, or from text such as `rgba, depth`, each once and in the order of `PASSES`."""
    given = re.findall(r"[^,;\s]+", passes) if isinstance(passes, str) else passes
    if not given or not hasattr(given, "__iter__"):
        raise BurnishError(f"passes must name at least one of {', '.join(PASSES)}")
    names = [str(name).strip().lower().replace("-", "_") for name in given]
    for name in names:
        if name not in PASSES:
            raise unknown("pass", name, PASSES)
    return tuple(name for name in PASSES if name in names)
