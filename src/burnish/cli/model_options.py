"""The flags that say how a model file is read, which `render`, `info` and `dataset` share."""

import argparse
from typing import Any

_NAMES = ("scene", "animation", "time", "variant", "up", "strict", "allow_outside", "root", "edges")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the model")
    group.add_argument("--scene", metavar="NAME|N", help="which of a glTF file's scenes (default: the file's choice)")
    group.add_argument("--animation", metavar="NAME|N", help="pose with this animation (default with --time: 0)")
    group.add_argument("--time", type=float, metavar="SECONDS", help="the moment of the animation (default: 0)")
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
    """The keyword arguments of `bn.load` for the flags that were given."""
    values = {name: getattr(arguments, name) for name in _NAMES}
    given = {name: value for name, value in values.items() if value is not None and value is not False}
    return given | ({"lights": False} if arguments.no_lights else {})
