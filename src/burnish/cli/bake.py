"""`burnish bake`: image-based lighting for another engine."""

import argparse
import sys
import warnings
from collections import Counter
from pathlib import Path

from burnish.baking import bake
from burnish.baking.options import Options
from burnish.errors import BurnishError
from burnish.overwriting import note_read
from burnish.parameters import parameters_of
from burnish.scene import Environment

_PLACEMENT = parameters_of(Environment)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="ENV", help="a panorama, a cube cross, a folder of six faces, studio, sky or white"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="several inputs get a folder each in it"
    )
    for name, parameter in (parameters_of(Options) | _PLACEMENT).items():
        flag = "--for" if name == "engine" else "--" + name.replace("_", "-")
        if parameter.kind == "bool":
            action = argparse.BooleanOptionalAction if parameter.default else "store_true"
            parser.add_argument(flag, action=action, default=parameter.default, help=parameter.help)
        else:
            default = "" if parameter.default is None else f" Default: {parameter.default}."
            parser.add_argument(
                flag,
                dest=name,
                type=parameter.parse,
                default=parameter.default,
                metavar="|".join(parameter.choices) or "N",
                help=parameter.help + default,
            )


def run(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in parameters_of(Options)}
    Options(**options)  # a bad size is refused once, and before any file is read
    placement = {name: getattr(arguments, name) for name in _PLACEMENT}
    for source in arguments.inputs:  # so that one bake cannot replace the input of a later one
        note_read(source)
    several, failures = len(arguments.inputs) > 1, 0
    for number, (source, name) in enumerate(zip(arguments.inputs, _folder_names(arguments.inputs), strict=True), 1):
        folder = arguments.output / name if several else arguments.output
        if several:
            print(f"[{number}/{len(arguments.inputs)}] {source}", file=sys.stderr)
        try:
            with warnings.catch_warnings(action="always"):  # two inputs may earn the same words
                manifest = bake(Environment.load(source, **placement), folder, **options)
        except BurnishError as error:
            print(f"error: {error}", file=sys.stderr)
            failures += 1
        else:
            print(f"{folder}: {manifest['size']}×{manifest['size']}, {len(manifest['roughness'])} levels", flush=True)
    if several and failures:
        print(f"{failures} of {len(arguments.inputs)} failed", file=sys.stderr)
    return 1 if failures else 0


def _folder_names(inputs: list[str]) -> list[str]:
    """Each input's stem, numbered where two would collide, even on a file system that ignores case."""
    names: list[str] = []
    taken: Counter[str] = Counter()
    for source in inputs:
        name = stem = Path(source).absolute().stem.strip(".") or "environment"
        while taken[name.lower()]:
            taken[stem.lower()] += 1
            name = f"{stem}-{taken[stem.lower()]}"
        taken[name.lower()] += 1
        names.append(name)
    return names
