"""Colours. On a wire they are linear."""

import colorsys
from typing import Annotated

import numpy as np

from burnish.color import linear_from_srgb
from burnish.patch.functions import About, Color, Seed, built_in
from burnish.patch.nodes.numbers import Count, random_vectors
from burnish.patch.pins import Pin
from burnish.patch.registry import register
from burnish.patch.spreads import Inputs, Spread, rows

_HSV = (
    Pin("hue", "number", 0.0, "Degrees round the colour wheel: 0 is red, 120 green and 240 blue."),
    Pin("saturation", "number", 0.7, "0 is grey.", 0, 1),
    Pin("value", "number", 0.9, "0 is black.", 0, 1),
)


@built_in("ColorPicker", "Colours")
def _color_picker(color: Annotated[Color, About("One colour or many.", low=0)] = (0.8, 0.8, 0.8)) -> Color:
    """Colours that several pins can share."""
    return color


@built_in("MixColors", "Colours")
def _mix_colors(
    a: Annotated[Color, About("The colour at 0.", low=0)] = (0, 0, 0),
    b: Annotated[Color, About("The colour at 1.", low=0)] = (1, 1, 1),
    amount: Annotated[float, About("How far from `a` to `b`.", 0, 1)] = 0.5,
) -> Color:
    """A blend of two colours, in linear light."""
    rest = 1 - amount
    return a[0] * rest + b[0] * amount, a[1] * rest + b[1] * amount, a[2] * rest + b[2] * amount


@built_in("RandomColors", "Colours")
def _random_colors(
    count: Count = 5,
    low: Annotated[Color, About("The least of each channel.", low=0)] = (0, 0, 0),
    high: Annotated[Color, About("The most of each channel.", low=0)] = (1, 1, 1),
    seed: Seed = 0,
) -> list[Color]:
    """Random colours, with each linear channel drawn by itself."""
    return random_vectors(count, low, high, seed)


def _hsv_colors(inputs: Inputs, _: object) -> Spread:
    settings = rows({pin.name: [pin.default] for pin in _HSV} | inputs)
    encoded = [colorsys.hsv_to_rgb(row["hue"] / 360 % 1, row["saturation"], row["value"]) for row in settings]
    return list(map(tuple, np.minimum(linear_from_srgb(encoded), 1).tolist()))


register("HsvColor", "Colours", "An sRGB colour by hue, saturation and value.", _HSV, "color", _hsv_colors)
