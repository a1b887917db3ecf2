"""`Brdf`: a shading model with values for its parameters, to evaluate, sample, integrate, check and fit."""

import copy
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from burnish.analysis import quadrature
from burnish.analysis.directions import checked_directions
from burnish.analysis.fitting import fit
from burnish.analysis.laws import Verdicts, check_laws
from burnish.analysis.probe import Probe
from burnish.analysis.sphere import BOUNDARIES, Sphere
from burnish.analysis.sweep import sweep as swept_rows
from burnish.brdf import Model, load_model
from burnish.errors import BurnishError, unknown
from burnish.files import PathLike
from burnish.parameters import Parameter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BOUNDARY = Parameter("boundary", "choice", BOUNDARIES[0], choices=BOUNDARIES)
_COUNT = Parameter("count", "integer", 1, low=0, high=10_000_000)
_SEED = Parameter("seed", "integer", 0, low=0)
_VIEWS_AT_ONCE = 4096

# glTF's layers could mimic one another, so `pbr` fits them only on request.
_FITTED_OF_PBR = ("base_color", "metallic", "roughness")


class Samples(NamedTuple):
    light: np.ndarray  # …×3; some may lie under the horizon
    pdf: np.ndarray  # …, per steradian; infinite for a delta lobe
    weight: np.ndarray  # …×3, f |n·l| / pdf, whose mean is the albedo


class DeltaLobes(NamedTuple):
    reflected: np.ndarray  # …×3: the share of the light from the mirror direction
    transmitted: np.ndarray  # …×3: the share of the light from `through`
    through: np.ndarray  # …×3: the direction that is seen through the surface


class Fit(NamedTuple):
    brdf: "Brdf"
    error: float  # the RMS difference in log(1 + f (n·l) / 0.05): roughly a relative error


class Brdf:
    """`Brdf("phong", shininess=50)`, a .wgsl or MERL .binary file, or WGSL text. It runs the WGSL that renders.

    Directions are …×3 arrays that broadcast together. They are in the local frame (tangent +X, normal +Z), point
    away from the surface, and need not be of unit length. `values` holds only the parameters that were set.
    If the model `transmits`, light may come from under the surface, which is a thin wall until `at_boundary`.
    """

    boundary: str = _BOUNDARY.default

    def __init__(self, model: PathLike | Model = "pbr", /, **values: Any) -> None:
        self.model = load_model(model)
        self.values = {name: parameter_of(self.model, name).check(value) for name, value in values.items()}

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.values.items())
        boundary = "" if self.boundary == _BOUNDARY.default else f".at_boundary({self.boundary!r})"
        return f"Brdf({self.model.path or self.model.name!r}{settings}){boundary}"

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter's value, defaults included."""
        return {name: parameter.default for name, parameter in self.model.parameters.items()} | self.values

    @property
    def transmits(self) -> bool:
        """Whether light crosses the surface, with these values."""
        return self.model.transmits_with(self.values)

    def at_boundary(self, boundary: str) -> "Brdf":
        """The same model as a `thin` wall, or as a solid in air that is seen from `outside` or from `inside`."""
        other = copy.copy(self)
        other.boundary = _BOUNDARY.check(boundary)
        return other

    def _probe(self) -> Probe:
        return Probe(self.model, [self.parameters])

    def _sphere(self, views: np.ndarray) -> Sphere:
        return Sphere(self._probe(), 0, BOUNDARIES.index(self.boundary), views)

    def evaluate(self, light: Any, view: Any) -> np.ndarray:
        """…×3: the value per steradian, without the cosine or delta lobes. It is 0 for a view under the horizon."""
        lights, views = _checked_pair(light, view)
        if self.transmits:
            return self._sphere(views).values(lights)[0].sum(axis=-2)
        return self._probe().value(0, lights, views)

    def terms(self, light: Any, view: Any) -> dict[str, np.ndarray]:
        """`diffuse`, `specular`, the sampler's `pdf`, and those of `D`, `G` and `F` that the model defines."""
        probe, (lights, views) = self._probe(), _checked_pair(light, view)
        terms = probe.terms(0, lights, views)
        if self.transmits:
            lobes, terms["pdf"] = self._sphere(views).values(lights)
        else:
            lobes = probe.lobes(0, lights, views)
        return {"diffuse": lobes[..., 0, :], "specular": lobes[..., 1, :]} | terms

    def delta_lobes(self, view: Any) -> DeltaLobes:
        """The perfectly sharp lobes of a model that transmits, such as smooth glass, which `evaluate` cannot show."""
        views = _checked_views(view)
        if not self.transmits:
            return DeltaLobes(np.zeros_like(views), np.zeros_like(views), -views)
        sphere = self._sphere(views)
        shares = sphere.deltas()
        return DeltaLobes(shares[..., 0, :], shares[..., 1, :], -sphere.passing_views())

    def sample(self, view: Any, count: int, *, seed: int = 0) -> Samples:
        """`count` light directions for each view, from the model's sampler or else by the cosine."""
        views = _checked_views(view)[..., None, :]
        u = np.random.default_rng(_SEED.check(seed)).random((*views.shape[:-2], _COUNT.check(count), 3), np.float32)
        if self.transmits:
            return Samples(*self._sphere(views).samples(u))
        probe = self._probe()
        lights = probe.sample(0, u, views)
        density = probe.terms(0, lights, views)["pdf"]
        scale = np.divide(np.maximum(lights[..., 2], 0), density, out=np.zeros_like(density), where=density > 0)
        return Samples(lights, density, probe.value(0, lights, views) * scale[..., None])

    def albedo(self, view: Any) -> np.ndarray:
        """…×3: the directional albedo, reflected and transmitted: what shows under a uniform environment of 1."""
        return self.albedos(view).sum(axis=-2)

    def albedos(self, view: Any) -> np.ndarray:
        """…×2×3: the share of the light that is reflected, and the share that is transmitted."""
        probe, views = self._probe(), _checked_views(view)
        flat = views.reshape(-1, 3)
        albedos = np.zeros((len(flat), 2, 3))
        for start in range(0, len(flat), _VIEWS_AT_ONCE):
            part = slice(start, start + _VIEWS_AT_ONCE)
            if self.transmits:
                albedos[part] = self._sphere(flat[part]).albedos()
            else:
                albedos[part, 0] = quadrature.albedo(probe, np.zeros(len(flat[part]), int), flat[part]).sum(axis=1)
        return albedos.reshape(*views.shape[:-1], 2, 3)

    def check(self, *, sweep: bool = True) -> Verdicts:
        """A verdict for each law that applies. Parameters that were not set are swept, or else left at default."""
        free = self._unset() if sweep else []
        return check_laws(self.model, swept_rows(self.parameters, free), free)

    def plot(
        self,
        kind: str | Sequence[str] | None = None,
        *,
        against: "Brdf | Sequence[Brdf]" = (),
        side_by_side: bool = False,
        incidence: float = 45.0,
        azimuth: float = 0.0,
        log: bool = False,
    ) -> "Figure":
        """A matplotlib figure, as `burnish brdf plot` draws it: such kinds as `"polar,albedo"`, or all that apply."""
        from burnish.analysis.figure import plot  # which imports this module

        brdfs = [self, *(against if isinstance(against, list | tuple) else [against])]
        return plot(brdfs, kind, side_by_side=side_by_side, incidence=incidence, azimuth=azimuth, log=log)

    def fit(self, target: "Brdf | PathLike", *, free: Iterable[str] | None = None) -> Fit:
        """This model as near as it comes to `target`, by varying the `free` parameters or else those not set."""
        if self.model.data is not None:
            raise BurnishError(f"{self.model.name} is a measurement and has no parameters; fit an analytic model to it")
        if free is None:
            usual = _FITTED_OF_PBR if self.model.is_pbr else self.model.parameters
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
