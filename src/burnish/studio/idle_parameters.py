"""Which of a shading model's parameters make no difference, so that their controls can be dimmed."""

from typing import Any

import numpy as np

from burnish.analysis import Brdf
from burnish.analysis.directions import direction, reflected
from burnish.parameters import Parameter

_PAIRS = 256


def idle_parameters(brdf: Brdf) -> list[str]:
    """Those that change nothing while the others stay as they are, such as a coat's roughness with no coat."""
    random = np.random.default_rng(0)
    lights = direction(random.uniform(0, 88, _PAIRS), random.uniform(0, 360, _PAIRS))
    halves = direction(60 * random.random(_PAIRS) ** 4, random.uniform(0, 360, _PAIRS))  # many within a sharp highlight
    views = reflected(lights, halves)

    def scattering(one: Brdf) -> np.ndarray:
        sharp = one.delta_lobes(lights)
        return np.stack([*one.evaluate([lights, lights * (1, 1, -1)], views), sharp.reflected, sharp.transmitted])

    now = scattering(brdf)

    def is_same(name: str, value: Any) -> bool:
        return np.allclose(scattering(Brdf(brdf.model, **brdf.values | {name: value})), now, 1e-4, 1e-7, equal_nan=True)

    return [name for name, each in brdf.model.parameters.items() if all(is_same(name, value) for value in _tried(each))]


def _tried(parameter: Parameter) -> list[Any]:
    if parameter.kind in ("bool", "choice"):
        return list(parameter.choices or (False, True))
    values = [min(parameter.low + share * (parameter.high - parameter.low), parameter.high) for share in (0.37, 1, 0)]
    return [round(value) if parameter.kind == "integer" else value for value in values]
