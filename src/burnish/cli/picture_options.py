"""The flags that become the renderer's options."""

import argparse
import re
import warnings
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError, BurnishWarning
from burnish.parameters import Parameter
from burnish.rendering.options import QUALITIES, TONE_CURVES
from burnish.scene.texture import load_photo

_NAMES = ("quality", "exposure", "tonemap", "gamma", "shading", "transparent_glass")
_TRACED_NAMES = ("samples", "bounces", "denoise", "clamp", "time_limit")
_COLOR = Parameter("--background, if not transparent, env or a photo,", "color", None, low=0)


def add_picture_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the picture")
    group.add_argument("--size", metavar="N|WxH", help="in pixels (default: 512)")
    group.add_argument("--quality", type=str.lower, choices=QUALITIES, help="trades time for accuracy")
    group.add_argument("--no-shadows", action="store_true", help="leave out shadows, occlusion and bounced light")
    group.add_argument("--exposure", type=float, metavar="EV", help="stops of exposure (default: 0)")
    group.add_argument("--tonemap", type=str.lower, choices=TONE_CURVES, help="the tone curve (default: neutral)")
    group.add_argument("--gamma", type=float, metavar="G", help="encode with this power law instead of sRGB")
    group.add_argument("--shading", metavar="MODEL", help="a built-in model or a .wgsl file, for every material")
    group.add_argument(
        "--transparent-glass", action="store_true", default=None, help="see the background's alpha through glass"
    )
    group.add_argument("--device", metavar="D", help="cpu, gpu, gpu:N, or a number or name from `burnish doctor`")
    traced = parser.add_argument_group("with --quality traced")
    traced.add_argument("--samples", type=int, metavar="N", help="paths for each pixel (default: 256)")
    traced.add_argument("--bounces", type=int, metavar="N", help="the most times that a path scatters (default: 12)")
    traced.add_argument("--denoise", action="store_true", default=None, help="remove the noise (the `denoise` extra)")
    traced.add_argument("--clamp", type=float, metavar="L", help="the most radiance that one path may add")
    traced.add_argument("--time-limit", type=float, metavar="SECONDS", help="stop refining a picture after this long")


def picture_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `Renderer.render` for the flags that were given."""
    options = {name: value for name in (*_NAMES, *_TRACED_NAMES) if (value := getattr(arguments, name)) is not None}
    for name in () if arguments.quality == "traced" else filter(options.__contains__, _TRACED_NAMES):
        warnings.warn(f"--{name.replace('_', '-')} does nothing without --quality traced", BurnishWarning, stacklevel=2)
    if arguments.size is not None:
        options["size"] = size_of(arguments.size)
    return options | {"shadows": not arguments.no_shadows}


def size_of(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})(?:\s*[x×,]\s*(\d{1,9}))?\s*", text, re.IGNORECASE)
    if sides is None:
        raise BurnishError(f"--size must be N or WxH in whole pixels, not {text!r}")
    return int(sides[1]), int(sides[2] or sides[1])


def background_of(text: str) -> Any:
    word = text.strip().lower()
    if re.fullmatch(r"\.[a-z][a-z0-9]*", Path(word).suffix):
        return load_photo(text)
    return word if word in ("transparent", "env") else _COLOR.parse(text)
