"""OpenEXR: find the colour among a file's parts and layers, and honour its windows, primaries and layout."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from burnish.color import linear_from_srgb
from burnish.errors import BurnishError
from burnish.images.decoded import Decoded, check_size, opened, read_channels
from burnish.images.primaries import ACES_AP0, NAMED, convert_primaries

_LETTERS = {"red": "r", "green": "g", "blue": "b", "alpha": "a"}
_BEAUTY = ("combined", "beauty", "rgba", "rgb", "color", "composite", "image")  # what renderers call the picture
_ENVMAPS = {"LatLong Environment": "latlong", "CubeFace Environment": "cube"}  # OpenImageIO's words for `envmap`


class _Layer(NamedTuple):
    part: int
    name: str  # empty for the channels that have no prefix
    label: str  # that, or else its part's name
    channels: dict[str, int]


def read_exr(path: Path, name: str) -> Decoded:
    with opened(path, name) as file:
        layer, channels, is_color = _chosen(_layers(file), name)
        spec = file.spec(layer.part, 0)
        if spec.deep:
            raise BurnishError(f"{name} is a deep image, with many samples in a pixel; flatten it first")
        pixels = read_channels(file, name, channels, layer.part)
    if is_color and pixels.dtype.kind == "f":
        _convert_color(pixels, spec, name)
    unfit = "" if is_color else f"its channels are {', '.join(spec.channelnames)}, not R, G and B"
    image = Decoded(pixels, unfit=unfit, is_premultiplied=is_color, white_luminance=spec.get("whiteLuminance", 1.0))
    if envmap := _ENVMAPS.get(spec.get("textureformat"), ""):  # these are defined over the data window
        return image._replace(envmap=envmap)
    return image._replace(pixels=_in_display_window(pixels, spec, name), pixel_aspect=spec.get("PixelAspectRatio", 1.0))


def _layers(file: Any) -> list[_Layer]:
    layers: dict[tuple[int, str], _Layer] = {}
    part = 0
    while file.seek_subimage(part, 0):
        spec = file.spec()
        for index, channel in enumerate(spec.channelnames):
            prefix, _, letter = channel.rpartition(".")
            layer = layers.setdefault((part, prefix), _Layer(part, prefix, prefix or spec.get("name", ""), {}))
            layer.channels[_LETTERS.get(letter.lower(), letter.lower())] = index
        part += 1
    return list(layers.values())


def _chosen(layers: list[_Layer], name: str) -> tuple[_Layer, list[int], bool]:
    """The layer to read, its channels in order, and whether they are colour."""
    if any("ry" in layer.channels for layer in layers):
        raise BurnishError(f"{name} holds luminance and chroma (Y, RY, BY); convert it to R, G and B")
    colored = [layer for layer in layers if layer.channels.keys() >= set("rgb")]
    colored = colored or [layer for layer in layers if "y" in layer.channels and "x" not in layer.channels]
    if not colored and len(layers) == 1 and len(layers[0].channels) <= 4:
        return layers[0], list(layers[0].channels.values()), False
    choices = (
        [layer for layer in colored if not layer.label],
        [layer for layer in colored if layer.label.rpartition(".")[2].lower() in _BEAUTY],
        [layer for layer in colored if not layer.name],
        colored,
    )
    if (only := next((choice[0] for choice in choices if len(choice) == 1), None)) is None:
        labels = ", ".join(layer.label or "/".join(layer.channels).upper() for layer in layers)
        raise BurnishError(
            f"{name} has no single colour layer among its layers and channels ({labels:.200}); save one alone"
        )
    letters = ("rgb" if "r" in only.channels and only.channels.keys() >= set("gb") else "y") + "a" * (
        "a" in only.channels
    )
    return only, [only.channels[letter] for letter in letters], True


def _convert_color(pixels: np.ndarray, spec: Any, name: str) -> None:
    chromaticities = spec.get("chromaticities") or (ACES_AP0 if spec.get("acesImageContainerFlag") else None)
    space = spec.get("colorInteropID", "unknown")
    colors = pixels[..., : 3 if pixels.shape[2] > 2 else 1]
    if (known := re.fullmatch(r"(lin|srgb)_(\w+)_(?:scene|display)", space)) and known[2] in NAMED:
        chromaticities = NAMED[known[2]]
        if known[1] == "srgb":
            colors[:] = linear_from_srgb(colors)
    elif space == "data":
        return
    elif space != "unknown" and not (chromaticities and "lin" in space):
        raise BurnishError(
            f"{name} is in the colour space {space!r:.80}, which is not supported; convert it to linear sRGB"
        )
    if chromaticities and pixels.shape[2] > 2:
        convert_primaries(pixels, chromaticities, name)


def _in_display_window(pixels: np.ndarray, spec: Any, name: str) -> np.ndarray:
    """The picture is the display window. The data window may cover only part of it (the rest is zero), or more."""
    if spec.roi == spec.roi_full:
        return pixels
    check_size(spec.full_width, spec.full_height, name)
    picture = np.zeros((spec.full_height, spec.full_width, pixels.shape[2]), pixels.dtype)
    top, left = spec.y - spec.full_y, spec.x - spec.full_x
    shown, held = picture[max(top, 0) :, max(left, 0) :], pixels[max(-top, 0) :, max(-left, 0) :]
    height, width = np.minimum(shown.shape[:2], held.shape[:2])
    shown[:height, :width] = held[:height, :width]
    return picture
