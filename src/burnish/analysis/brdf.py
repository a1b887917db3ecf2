"""`Brdf`: a shading model with values for its parameters, to evaluate, sample, integrate, check and fit."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from burnish.analysis import quadrature
from burnish.analysis.chi_square import check_sampling
from burnish.analysis.directions import checked_directions
from burnish.analysis.energy import check_distribution, check_energy
from burnish.analysis.fitting import fit
from burnish.analysis.pointwise import check_pairs
from burnish.analysis.probe import Probe
from burnish.analysis.sweep import sweep as swept_rows
from burnish.analysis.verdict import Verdict
from burnish.brdf import Model, load_model
from burnish.errors import BurnishError, unknown
from burnish.files import PathLike
from burnish.parameters import Parameter

_COUNT = Parameter("count", "integer", 1, low=0, high=10_000_000)
_SEED = Parameter("seed", "integer", 0, low=0)
_VIEWS_AT_ONCE = 4096

# glTF's layers could mimic one another, so `pbr` fits them only on request.
_USUALLY_FITTED = {"pbr": ("base_color", "metallic", "roughness")}


class Samples(NamedTuple):
    light: np.ndarray  # …×3; some may lie under the horizon
    pdf: np.ndarray  # …, per steradian
    weight: np.ndarray  # …×3, f (n·l) / pdf, whose mean is the albedo


class Fit(NamedTuple):
    brdf: "Brdf"
    error: float  # the RMS difference in log(1 + f (n·l) / 0.05): roughly a relative error


class Brdf:
    """`Brdf("phong", shininess=50)`, `Brdf("mine.wgsl")` or `Brdf("gold.binary")`. It runs the WGSL that renders.

    Directions are …×3 arrays that broadcast together. They are in the local frame (tangent +X, normal +Z), point
    away from the surface, and need not be of unit length. `values` holds only the parameters that were set.
    """

    def __init__(self, model: PathLike | Model = "pbr", /, **values: Any) -> None:
        self.model = load_model(model)
        self.values = {name: parameter_of(self.model, name).check(value) for name, value in values.items()}

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.values.items())
        return f"Brdf({self.model.path or self.model.name!r}{settings})"

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter's value, defaults included."""
        return {name: parameter.default for name, parameter in self.model.parameters.items()} | self.values

    def _probe(self) -> Probe:
        return Probe(self.model, [self.parameters])

    def evaluate(self, light: Any, view: Any) -> np.ndarray:
        """…×3: the value per steradian, without the cosine. It is 0 where either direction is under the horizon."""
        return self._probe().value(0, *_checked_pair(light, view))

    def terms(self, light: Any, view: Any) -> dict[str, np.ndarray]:
        """`diffuse`, `specular`, the sampler's `pdf`, and those of `D`, `G` and `F` that the model defines."""
        probe, pair = self._probe(), _checked_pair(light, view)
        lobes = probe.lobes(0, *pair)
        return {"diffuse": lobes[..., 0, :], "specular": lobes[..., 1, :]} | probe.terms(0, *pair)

    def sample(self, view: Any, count: int, *, seed: int = 0) -> Samples:
        """`count` light directions for each view, from the model's sampler or else by the cosine."""
        probe, views = self._probe(), _checked_views(view)[..., None, :]
        shape = (*views.shape[:-2], _COUNT.check(count), 3)
        lights = probe.sample(0, np.random.default_rng(_SEED.check(seed)).random(shape, np.float32), views)
        density = probe.terms(0, lights, views)["pdf"]
        scale = np.divide(np.maximum(lights[..., 2], 0), density, out=np.zeros_like(density), where=density > 0)
        return Samples(lights, density, probe.value(0, lights, views) * scale[..., None])

    def albedo(self, view: Any) -> np.ndarray:
        """…×3: the directional albedo, which is what the surface shows under a uniform environment of 1."""
        probe, views = self._probe(), _checked_views(view)
        flat = views.reshape(-1, 3)
        albedos = np.empty_like(flat)
        for start in range(0, len(flat), _VIEWS_AT_ONCE):
            part = slice(start, start + _VIEWS_AT_ONCE)
            albedos[part] = quadrature.albedo(probe, np.zeros(len(flat[part]), int), flat[part]).sum(axis=1)
        return albedos.reshape(views.shape)

    def check(self, *, sweep: bool = True) -> dict[str, Verdict]:
        """A verdict for each law that applies. Parameters that were not set are swept, or else left at default."""
        free = self._unset() if sweep else []
        probe = Probe(self.model, swept_rows(self.parameters, free))
        with np.errstate(all="ignore"):  # a model's infinities are for the laws to report
            verdicts = check_pairs(probe) | {"energy": check_energy(probe, free)}
            if self.model.defines("term_d"):
                verdicts["distribution"] = check_distribution(probe)
            if self.model.defines("sample"):
                verdicts["sampling"] = check_sampling(probe)
        return verdicts

    def fit(self, target: "Brdf | PathLike", *, free: Iterable[str] | None = None) -> Fit:
        """This model as near as it comes to `target`, by varying the `free` parameters or else those not set."""
        if self.model.data is not None:
            raise BurnishError(f"{self.model.name} is a measurement and has no parameters; fit an analytic model to it")
        if free is None:
            usual = _USUALLY_FITTED.get(self.model.path or self.model.name, self.model.parameters)
            varied = [parameter for parameter in self._unset() if parameter.name in usual]
        else:
            names = [free] if isinstance(free, str) else free
            varied = [parameter_of(self.model, name) for name in dict.fromkeys(names)]
        goal = target if isinstance(target, Brdf) else Brdf(target)
        with np.errstate(all="ignore"):
            values, error = fit(goal._probe(), self.model, self.parameters, varied)
        return Fit(Brdf(self.model, **self.values | {p.name: values[p.name] for p in varied}), error)

    def _unset(self) -> list[Parameter]:
        return [parameter for parameter in self.model.swept if parameter.name not in self.values]


def parameter_of(model: Model, name: str) -> Parameter:
    if name not in model.parameters:
        raise unknown(f"{model.name} parameter", name, model.parameters)
    return model.parameters[name]


def _checked_pair(light: Any, view: Any) -> tuple[np.ndarray, np.ndarray]:
    lights, views = checked_directions("light", light), checked_directions("view", view)
    try:
        np.broadcast_shapes(lights.shape, views.shape)
    except ValueError:
        raise BurnishError(f"light has shape {lights.shape} and view {views.shape}, which do not broadcast") from None
    return lights, views


def _checked_views(view: Any) -> np.ndarray:
    views = checked_directions("view", view)
    if (views[..., 2] <= 0).any():
        raise BurnishError("view must lie above the surface: its z must be greater than 0")
    return views
