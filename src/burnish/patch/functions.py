"""Nodes made from typed Python functions."""

import dataclasses
import inspect
import math
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import numpy as np

from burnish.errors import BurnishError
from burnish.patch.errors import PatchError
from burnish.patch.pins import CLASSES, SEED, WRITTEN, Pin
from burnish.patch.registry import USER_CATEGORY, Run, register
from burnish.patch.spreads import Inputs, Spread, joined, rows


class About(NamedTuple):
    """A pin's help and range: `radius: Annotated[float, About("Of the ring.", low=0)] = 1`."""

    help: str = ""
    low: float = -math.inf
    high: float = math.inf


class _Kind(NamedTuple):
    name: str


Color = Annotated[tuple[float, float, float], _Kind("color")]
Seed = Annotated[int, SEED]
Vector = tuple[float, float, float]
Transform = np.ndarray

_KINDS: dict[Any, str] = {
    bool: "bool",
    int: "integer",
    float: "number",
    str: "text",
    Path: "path",
    tuple: "vector",
    np.ndarray: "transform",
} | {cls: kind for kind, cls in CLASSES.items()}


def node(function: Any = None, /, *, name: str | None = None) -> Any:
    """Decorate a typed function, and patches may use it as a node type, under its own name or `name`.

    Each parameter is a pin. One typed `list[…]` takes a whole spread, and a `list[…]` result is joined to the output.
    """
    if function is None:
        return lambda function: node(function, name=name)
    return define(function, name or function.__name__, USER_CATEGORY)


def built_in(name: str, category: str) -> Callable[[Any], Any]:
    return lambda function: define(function, name, category)


def define(function: Callable[..., Any], name: str, category: str) -> Callable[..., Any]:
    try:
        hints = typing.get_type_hints(function, include_extras=True)
        pins = [_pin(parameter, hints) for parameter in inspect.signature(function).parameters.values()]
        output = _described(Pin("the result", None), hints.get("return"))
    except (BurnishError, NameError) as error:
        raise BurnishError(f"cannot make the node {name}: {error}") from error
    register(name, category, function.__doc__ or "", pins, output.kind, _runner(function, pins, output))
    return function


def _pin(parameter: inspect.Parameter, hints: dict[str, Any]) -> Pin:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY) or parameter.name == "type":
        raise BurnishError(f"a pin must be an ordinary parameter that is not called `type`, unlike `{parameter}`")
    pin = _described(Pin(parameter.name, None), hints.get(parameter.name))
    if parameter.default is parameter.empty:
        return dataclasses.replace(pin, required=True)
    is_written = pin.kind in WRITTEN and pin.kind != "path" and not pin.gathers and parameter.default is not None
    return dataclasses.replace(pin, default=pin.check(parameter.default)) if is_written else pin


def _described(pin: Pin, hint: Any) -> Pin:
    """`pin` with what a type annotation says about it."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        pin = _described(pin, arguments[0])
        for note in arguments[1:]:
            changes = note._asdict() if isinstance(note, About) else {"kind": note.name} if type(note) is _Kind else {}
            pin = dataclasses.replace(note, name=pin.name) if note is SEED else dataclasses.replace(pin, **changes)
        return pin
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2 and types.NoneType in arguments:
        return _described(pin, next(argument for argument in arguments if argument is not types.NoneType))
    if origin in (list, Sequence, Iterable, Iterator) and not pin.gathers:
        return _described(dataclasses.replace(pin, gathers=True), arguments[0])
    if origin is Literal and all(isinstance(argument, str) for argument in arguments):
        return dataclasses.replace(pin, kind="choice", choices=arguments)
    for cls, kind in _KINDS.items():
        if isinstance(origin or hint, type) and issubclass(origin or hint, cls):
            return dataclasses.replace(pin, kind=kind)
    known = ", ".join([*(cls.__name__ for cls in _KINDS), "Color", "Literal"])
    raise BurnishError(f"{pin.name} needs one of these type annotations, or a list of one: {known}")


def _runner(function: Callable[..., Any], pins: list[Pin], output: Pin) -> Run:
    defaults = {pin.name: pin.default for pin in pins if pin.default is not None}
    gathering = {pin.name for pin in pins if pin.gathers}
    counter = next((pin.name for pin in pins if pin.kind == "integer"), None)  # to blame for too long a result

    def run(inputs: Inputs, _: object) -> Spread:
        paired = {name: spread for name, spread in inputs.items() if name not in gathering}
        whole = {name: list(spread) for name, spread in inputs.items() if name in gathering}
        fixed = {name: value for name, value in defaults.items() if name not in inputs} | whole
        results = (function(**fixed, **row) for row in rows(paired))
        try:
            return output.check_all(joined(results, counter) if output.gathers else list(results))
        except BurnishError:
            raise
        except Exception as error:  # whatever a user's function raises belongs to its node
            raise PatchError(f"{type(error).__name__}: {error}") from error

    return run
