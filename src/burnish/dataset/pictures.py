"""Turn a frame's passes into files."""

import numpy as np

from burnish.dataset.settings import Settings
from burnish.dataset.staging import Stage
from burnish.images import encode_image
from burnish.images.encodings import DEEPEST, FLOWS, PNG_ENCODINGS, encode_pass
from burnish.images.writing import over_white
from burnish.rendering import Frame

COLOR = "images"

_LARGEST_16_BIT = 65535
_PNG_BY_DEFAULT = ("depth", "id", "instance", "label")
_WORLD_VECTORS = ("normal", "face_normal", "position")
_NEVER_8_BIT = (*_PNG_BY_DEFAULT, "distance", "triangle", *FLOWS)


def suffixes_for(settings: Settings, stage: Stage) -> dict[str, str]:
    """The suffix of each file of a view: colour first, then the passes. What a PNG cannot hold goes in an EXR."""

    def fits(name: str) -> bool:
        if name in ("depth", "distance"):
            return stage.farthest <= DEEPEST
        if name in ("id", "instance"):
            return len(objects) <= _LARGEST_16_BIT
        if name in ("label", "triangle"):
            return all(
                (item.label if name == "label" else len(item.mesh.indices)) <= _LARGEST_16_BIT for item in objects
            )
        return name != "position" or stage.is_normalized

    objects, suffixes = stage.scene.objects, {COLOR: settings.image_format}
    as_png = {None: _PNG_BY_DEFAULT, "exr": ()}.get(settings.pass_format, PNG_ENCODINGS)
    for name in settings.passes:
        suffixes[name] = "flo" if name in FLOWS and not settings.pass_format else "exr"
        if name in as_png and (fits(name) or (name, settings.format) == ("depth", "bop")):
            suffixes[name] = "png"
        elif name in as_png:
            stage.warnings.append(f"{name} is written as EXR, since a 16-bit PNG cannot hold this model's values")
    return suffixes


def encode_picture(frame: Frame, name: str, suffix: str, settings: Settings) -> bytes:
    if name == COLOR:
        pixels = frame.radiance if suffix == "exr" else over_white(frame.rgba) if suffix == "jpg" else frame.rgba
        return encode_image(pixels, suffix)
    values = getattr(frame, name)
    if settings.is_z_up and name in _WORLD_VECTORS:
        values = values[..., [0, 2, 1]] * np.array([1, -1, 1], np.float32)
    is_short = settings.pass_format == "png8" and suffix == "png" and name not in _NEVER_8_BIT
    return encode_pass(name, values, suffix, 8 if is_short else None)
