"""`burnish info`: what a model file holds, and what of it would be ignored."""

import argparse
import json
from collections.abc import Iterable
from typing import Any

from burnish.cli.model_options import add_model_arguments, model_options, span_of
from burnish.errors import BurnishError

_MOST_LISTED = 20
_ALWAYS_SHOWN = ("base_color", "metallic", "roughness")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE", help="a .glb, .gltf, .obj, .ply or .stl file")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from burnish.formats import read_model
    from burnish.formats.summary import summarize

    if span_of(arguments.time):
        raise BurnishError("`burnish info` describes one moment, so its --time is one number")
    summary = {"file": arguments.input} | summarize(read_model(arguments.input, **model_options(arguments)))
    if arguments.json:
        print(json.dumps(summary, indent=2))
        return
    for heading, lines in _sections(summary).items():
        if len(lines) > _MOST_LISTED and heading != "warnings":
            lines = [*lines[:_MOST_LISTED], f"and {len(lines) - _MOST_LISTED} more (--json lists all)"]
        for number, line in enumerate(lines):
            printable = "".join(letter if letter.isprintable() else "?" for letter in line)  # names come from the file
            print(f"{'' if number else heading:12}{printable}")


def _sections(summary: dict[str, Any]) -> dict[str, list[str]]:
    bounds, ignored = summary["bounds"], summary["ignored_extensions"]
    return {
        "file": [summary["file"]],
        "format": [", from ".join(filter(None, [summary["format"], summary["generator"]]))],
        "counts": [", ".join(f"{name} {count:,}" for name, count in summary["counts"].items() if count) or "none"],
        "bounds": [f"{_shown(bounds['min'])} to {_shown(bounds['max'])}, size {_shown(bounds['size'])}"],
        "materials": [_material(material) for material in summary["materials"]],
        "scenes": _numbered(summary["scenes"]) if len(summary["scenes"]) > 1 else [],
        "animations": _numbered(f"{each['name']} ({each['duration']:.3g} s)" for each in summary["animations"]),
        "variants": _numbered(summary["variants"]),
        "cameras": _numbered(summary["cameras"]),
        "extensions": [name + " (ignored)" * (name in ignored) for name in summary["extensions"]],
        "warnings": summary["warnings"] or ["none: nothing is repaired or ignored"],
    }


def _numbered(names: Iterable[str]) -> list[str]:
    return [f"{number}: {name.strip() or '(unnamed)'}" for number, name in enumerate(names)]


def _material(material: dict[str, Any]) -> str:
    from burnish.scene import PbrMaterial

    defaults = PbrMaterial(alpha_mode="opaque")
    parts = [
        name if value is True else f"{name} {_shown(value)}"
        for name, value in material["settings"].items()
        if name in _ALWAYS_SHOWN or value != getattr(defaults, name)
    ]
    parts += [f"{slot} {width}×{height}" for slot, (width, height) in material["maps"].items()]
    return f"{material['name'] or '(unnamed)'}: {', '.join(parts)}"


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_shown, value))})"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
