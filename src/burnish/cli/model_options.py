"""The flags that say how a model file is read, which `render`, `info` and `dataset` share."""

import argparse
import re
from typing import Any

from burnish.errors import BurnishError
from burnish.parameters import Parameter

_NAMES = ("scene", "animation", "variant", "up", "strict", "allow_outside", "root", "edges")
_TIME = Parameter("--time", "number", None)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the model")
    group.add_argument("--scene", metavar="NAME|N", help="which of a glTF file's scenes (default: the file's choice)")
    group.add_argument("--animation", metavar="NAME|N", help="pose with this animation (default with --time: 0)")
    group.add_argument("--time", metavar="T|A:B", help="the moment in seconds, or a span to play (0: is all of it)")
    group.add_argument("--variant", metavar="NAME|N", help="a material variant")
    group.add_argument("--up", type=str.lower, choices=("y", "z"), help="the model's up axis (default: y)")
    group.add_argument("--no-lights", action="store_true", help="leave out the file's own lamps")
    group.add_argument("--edges", action="store_true", help="keep the lines that only trace an OBJ's faces")
    group.add_argument(
        "--root", metavar="DIR", help="a folder under which it may read, and where missing files are sought"
    )
    group.add_argument("--strict", action="store_true", help="stop at anything that would be repaired or left out")
    group.add_argument("--allow-outside", action="store_true", help="let the model read files outside its folder")


def model_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `bn.load` for the flags that were given. A span of time is not among them."""
    values = {name: getattr(arguments, name) for name in _NAMES}
    if arguments.time is not None and span_of(arguments.time) is None:
        values["time"] = _seconds(arguments.time)
    given = {name: value for name, value in values.items() if value is not None and value is not False}
    return given | ({"lights": False} if arguments.no_lights else {})


def span_of(text: str | None) -> tuple[float, float | None] | None:
    """The start and the end, which may be left open, of `--time A:B`. None for one moment."""
    if text is None or ":" not in text:
        return None
    start, _, stop = text.partition(":")
    return _seconds(start.strip() or "0"), _seconds(stop) if stop.strip() else None


def _seconds(text: str) -> float:
    try:
        return _TIME.check(float(re.sub(r"(?i)\s*s\s*$", "", text)))
    except ValueError:
        raise BurnishError(f"--time takes seconds, as in 0.4 or 0:1.5, and {text!r} is no such number") from None
