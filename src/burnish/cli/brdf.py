"""`burnish brdf list | eval | check | plot | fit`."""

import argparse
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from burnish.analysis import Brdf
from burnish.analysis.brdf import parameter_of
from burnish.analysis.directions import checked_directions
from burnish.analysis.figure import KINDS, save_plot
from burnish.analysis.sphere import BOUNDARIES
from burnish.analysis.verdict import as_flags, plain, spelled
from burnish.brdf import BUILT_IN, Model, load_model
from burnish.brdf.declarations import CONTRACT
from burnish.errors import BurnishError, unknown
from burnish.overwriting import default_output
from burnish.parameters import Parameter

_MODEL_HELP = f"{', '.join(BUILT_IN)}, a .wgsl file or a MERL .binary file; MODEL:k=v:k=v sets its own parameters"
_BOUNDARY_HELP = "for a model that transmits: a `thin` wall (default), or a solid seen from `outside` or `inside`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(name: str, function: Any, summary: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        command.set_defaults(action=function)
        if name != "list":
            command.add_argument(
                "--set", action="append", default=[], metavar="K=V", help="a parameter's value; may be repeated"
            )
        if name in ("eval", "plot"):
            command.add_argument("--boundary", default=BOUNDARIES[0], metavar="SIDE", help=_BOUNDARY_HELP)
        if name != "plot":
            command.add_argument("--json", action="store_true", help="print JSON")
        return command

    listing = action("list", _list, "list models with their parameters")
    listing.add_argument("models", nargs="*", metavar="MODEL", help="a name or a file (default: all that are built in)")

    evaluate = action("eval", _evaluate, "print a model's value and terms for one pair of directions")
    evaluate.add_argument("model", metavar="MODEL", help=_MODEL_HELP)
    for name in ("light", "view"):
        evaluate.add_argument(f"--{name}", required=True, metavar="X,Y,Z", help=f"toward the {name}; the normal is +Z")

    check = action("check", _check, "test the laws, sweeping what is not set; exit with 1 if one is broken")
    check.add_argument("model", metavar="MODEL", help=_MODEL_HELP)
    check.add_argument("--no-sweep", action="store_true", help="leave parameters that are not set at their defaults")

    plot = action("plot", _plot, "plot models, overlaid or side by side")
    plot.add_argument("models", nargs="+", metavar="MODEL", help=_MODEL_HELP)
    plot.add_argument("-o", "--output", help="a .png, .svg or .pdf file (default: plot.png)")
    plot.add_argument("--kind", action="append", metavar="A,B", help=f"of {', '.join(KINDS)} (default: all that apply)")
    plot.add_argument("--side-by-side", action="store_true", help="give each model a column, rather than overlay them")
    plot.add_argument("--incidence", type=float, default=45, metavar="DEG", help="the light's angle (default: 45)")
    plot.add_argument("--azimuth", type=float, default=0, metavar="DEG", help="its turn from the tangent (default: 0)")
    plot.add_argument("--log", action="store_true", help="show the value on a logarithmic scale")

    fit = action("fit", _fit, "find the parameters of an analytic model that come nearest to a measurement")
    fit.add_argument("target", metavar="TARGET", help="a MERL .binary file, or any other model")
    fit.add_argument("--model", default="pbr", help="the model to fit; --set fixes its parameters (default: pbr)")
    fit.add_argument("--free", metavar="A,B", help="the parameters to vary (default: those not set; pbr's main three)")


def run(arguments: argparse.Namespace) -> int | None:
    return arguments.action(arguments)


def _split(setting: str) -> tuple[str, str]:
    name, equals, text = setting.partition("=")
    if not equals:
        raise BurnishError(f"write a setting as NAME=VALUE, such as roughness=0.3, not {setting!r}")
    return name.strip(), text


def _brdfs(specifications: Sequence[str], settings: Sequence[str]) -> list[Brdf]:
    """Each `MODEL:k=v:k=v`, with those of the shared `settings` that it has a parameter for."""
    pieces = [re.split(r":(?=\s*\w+\s*=)", specification) for specification in specifications]
    models = [load_model(name) for name, *_ in pieces]
    shared = dict(map(_split, settings))
    known = dict.fromkeys(name for model in models for name in model.parameters)
    for name in shared:
        if name not in known:
            raise unknown(f"{' or '.join(dict.fromkeys(model.name for model in models))} parameter", name, known)
    brdfs = []
    for model, (_, *own) in zip(models, pieces, strict=True):
        texts = {name: text for name, text in shared.items() if name in model.parameters} | dict(map(_split, own))
        brdfs.append(Brdf(model, **{name: parameter_of(model, name).parse(text) for name, text in texts.items()}))
    return brdfs


def _print_json(document: dict[str, Any]) -> None:
    print(json.dumps(plain(document), indent=2))


def _list(arguments: argparse.Namespace) -> None:
    models = [load_model(name) for name in arguments.models or BUILT_IN]
    if arguments.json:
        _print_json({model.name: _described(model) for model in models})
        return
    for model in models:
        print(f"{model.name}: {model.description}".removesuffix(": "))
        for parameter in model.parameters.values():
            print(f"  {parameter.name} = {spelled(parameter.default)} ({parameter.allowed}). {parameter.help}".rstrip())
        print()


def _described(model: Model) -> dict[str, Any]:
    def described(p: Parameter) -> dict[str, Any]:
        bounds = {} if p.kind == "bool" else {"choices": p.choices} if p.choices else {"range": (p.low, p.high)}
        return {"kind": p.kind, "default": p.default, **bounds, "help": p.help}

    return {
        "description": model.description,
        "formulas": model.formulas,
        "functions": [name for name in CONTRACT if model.defines(name)],
        "parameters": {name: described(parameter) for name, parameter in model.parameters.items()},
    }


def _direction(name: str, text: str) -> np.ndarray:
    try:
        vector = [float(part) for part in re.split(r"\s*[,;]\s*|\s+", text.strip("[]() "))]
    except ValueError:
        vector = []
    if len(vector) != 3:
        raise BurnishError(f"{name} must be three numbers X,Y,Z such as 0,0,1, not {text!r}")
    return checked_directions(name, vector)


def _evaluate(arguments: argparse.Namespace) -> None:
    brdf = _brdfs([arguments.model], arguments.set)[0].at_boundary(arguments.boundary)
    light, view = _direction("--light", arguments.light), _direction("--view", arguments.view)
    figures = {"value": brdf.evaluate(light, view)} | brdf.terms(light, view)
    if brdf.transmits and view[2] > 0:
        deltas = brdf.delta_lobes(view)
        figures |= {"mirrored": deltas.reflected, "passed": deltas.transmitted}
    if arguments.json:
        _print_json(figures | {"light": light, "view": view, "model": brdf.model.name, "parameters": brdf.parameters})
        return
    for name, figure in figures.items():
        print(f"{name:<9}", *(f"{number:.6g}" for number in np.ravel(figure)))
    if view[2] <= 0 or (light[2] <= 0 and not brdf.transmits):
        print("Nothing is reflected, because a direction lies under the surface: the normal is +Z.")


def _check(arguments: argparse.Namespace) -> int:
    (brdf,) = _brdfs([arguments.model], arguments.set)
    verdicts = brdf.check(sweep=not arguments.no_sweep)
    if arguments.json:
        _print_json({law: verdict.as_json() for law, verdict in verdicts.items()})
    else:
        print(verdicts)
    return 0 if all(verdicts.values()) else 1


def _plot(arguments: argparse.Namespace) -> None:
    brdfs = [brdf.at_boundary(arguments.boundary) for brdf in _brdfs(arguments.models, arguments.set)]
    options = {name: getattr(arguments, name) for name in ("side_by_side", "incidence", "azimuth", "log")}
    output = arguments.output or default_output(Path("plot.png"))
    save_plot(output, brdfs, arguments.kind, **options)
    print(f"wrote {output}")


def _fit(arguments: argparse.Namespace) -> None:
    (target,), (start,) = _brdfs([arguments.target], []), _brdfs([arguments.model], arguments.set)
    brdf, error = start.fit(target, free=arguments.free and arguments.free.replace(",", " ").split())
    if arguments.json:
        _print_json({"model": brdf.model.name, "parameters": brdf.parameters, "error": error})
    else:
        print(brdf.model.path or brdf.model.name, as_flags(brdf.values))
        print(f"RMS logarithmic error: {error:.4f}")
