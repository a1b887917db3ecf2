"""Turn a frame's passes into files."""

import numpy as np

from burnish.dataset.settings import DEEPEST, Settings
from burnish.errors import BurnishError
from burnish.images import encode_image
from burnish.rendering import Frame
from burnish.rendering.frame import over_white
from burnish.scene import Scene

COLOR = "images"
_LARGEST_16_BIT = 65535


def suffixes_for(settings: Settings, scene: Scene) -> dict[str, str]:
    """The suffix of each file of a view: colour first, then the passes."""
    as_png = ("depth", "id") if len(scene.objects) <= _LARGEST_16_BIT else ("depth",)
    return {COLOR: settings.image_format} | {name: "png" if name in as_png else "exr" for name in settings.passes}


def passes_for(suffixes: dict[str, str], scene: Scene) -> set[str]:
    """What must be rendered for these files, and for `is_empty`."""
    color = "radiance" if suffixes[COLOR] == "exr" else "rgba"
    return {color, *suffixes.keys() - {COLOR}, *([] if scene.background == "transparent" else ["depth"])}


def encode_pass(frame: Frame, name: str, suffix: str) -> bytes:
    if name == COLOR:
        pixels = frame.radiance if suffix == "exr" else over_white(frame.rgba) if suffix == "jpg" else frame.rgba
    elif name == "depth":
        pixels = _millimetres(frame.depth)
    else:
        pixels = frame.id.astype(np.uint16) if suffix == "png" else getattr(frame, name)
    return encode_image(pixels, suffix)


def is_empty(frame: Frame, scene: Scene, color_suffix: str) -> bool:
    if scene.background != "transparent":
        return not frame.depth.max()
    return not (frame.radiance if color_suffix == "exr" else frame.rgba)[..., 3].max()


def _millimetres(depth: np.ndarray) -> np.ndarray:
    if depth.max() > DEEPEST:
        raise BurnishError(f"depth reaches {depth.max():.4g}, but 16-bit millimetres end at {DEEPEST}")
    scaled = depth * np.float32(1000)
    return np.maximum(np.rint(scaled, out=scaled).astype(np.uint16), depth > 0)  # 0 must mean nothing, not near
