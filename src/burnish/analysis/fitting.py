"""Find the parameters that bring a model nearest to a table of values."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from burnish.analysis.directions import from_half_angles
from burnish.analysis.probe import Probe, Values
from burnish.analysis.sweep import from_fraction, sweep, to_fraction
from burnish.brdf import Model
from burnish.errors import BurnishError
from burnish.parameters import Parameter

_PAIRS = 3000
_STEEPEST = np.cos(np.radians(80))  # measurements are least reliable near the horizon
_KNEE = 0.05  # errors are absolute for f (n·l) under this, and relative over it
_STARTS = 3
_ITERATIONS = 40
_TRIAL_ITERATIONS = 2
_STEP = 2e-4  # of a parameter's range, for finite differences
_DAMPINGS = (1e-6, 1e-4, 1e-2, 0.3, 10.0)
_error_of = itemgetter(1)


def fit(target: Probe, model: Model, base: Values, free: Sequence[Parameter]) -> tuple[Values, float]:
    """The best values, and the RMS of log(1 + f (n·l)/0.05) that they leave."""
    problem = _Problem(target, model, free)
    starts = sweep(base, free)
    order = np.argsort(problem.errors(starts))[:_STARTS]
    best = min((problem.descend(starts[index]) for index in dict.fromkeys([0, *order])), key=_error_of)
    # Choices can make up for one another, so each combination is judged after the numbers have adapted to it.
    choices = [parameter for parameter in free if parameter.kind not in ("number", "color")]
    if choices:
        tried = sorted((problem.descend(row, _TRIAL_ITERATIONS) for row in sweep(best[0], choices)), key=_error_of)
        best = min(best, *(problem.descend(row) for row, _ in tried[:_STARTS]), key=_error_of)
    if not np.isfinite(best[1]):
        raise BurnishError(f"{model.name} cannot be fitted: its values are not finite (see `burnish brdf check`)")
    return best


class _Problem:
    def __init__(self, target: Probe, model: Model, free: Sequence[Parameter]) -> None:
        self._model = model
        self._numbers = [parameter for parameter in free if parameter.kind in ("number", "color")]
        u = np.random.default_rng(0).random((4, _PAIRS))
        # Squaring crowds the pairs toward the highlight, as MERL's own cells do.
        lights, views = from_half_angles(80 * u[0] ** 2, 80 * u[1], 360 * u[2], 360 * u[3])
        values = target.value(0, lights, views)
        usable = (lights[:, 2] > _STEEPEST) & (views[:, 2] > _STEEPEST) & np.isfinite(values).all(axis=1)
        if target.model.data is not None:
            usable &= values.any(axis=1)  # a gap in the measurement is not black
        if not usable.any():
            raise BurnishError(f"{target.model.name} has no values to fit to")
        self._lights, self._views = lights[usable], views[usable]
        self._wanted = self._compressed(values[usable])

    def _compressed(self, values: np.ndarray) -> np.ndarray:
        return np.log1p(np.maximum(values, 0) * (self._lights[:, 2:] / _KNEE))

    def _residuals(self, rows: Sequence[Values]) -> np.ndarray:
        values = Probe(self._model, rows).value(np.arange(len(rows))[:, None], self._lights, self._views)
        return (self._compressed(values) - self._wanted).reshape(len(rows), -1)

    def errors(self, rows: Sequence[Values]) -> np.ndarray:
        return np.nan_to_num(np.sqrt(np.mean(self._residuals(rows) ** 2, axis=1)), nan=np.inf, posinf=np.inf)

    def _moved(self, row: Values, fractions: np.ndarray) -> Values:
        shares = iter(fractions)
        moved = dict(row)
        for parameter in self._numbers:
            channels = [from_fraction(parameter, next(shares)) for _ in range(np.size(parameter.default))]
            moved[parameter.name] = tuple(channels) if parameter.kind == "color" else channels[0]
        return moved

    def descend(self, row: Values, iterations: int = _ITERATIONS) -> tuple[Values, float]:
        """Levenberg-Marquardt within the ranges. Each step tries several dampings in one dispatch."""
        x = np.array([to_fraction(p, channel) for p in self._numbers for channel in np.ravel(row[p.name])])
        error = float(self.errors([row])[0])
        for _ in range(iterations if len(x) and np.isfinite(error) else 0):
            steps = np.where(x > 0.5, -_STEP, _STEP)
            residuals = self._residuals([self._moved(row, point) for point in (x, *(x + np.diag(steps)))])
            jacobian = np.nan_to_num((residuals[1:] - residuals[0]) / steps[:, None], posinf=0, neginf=0)
            gradient = jacobian @ residuals[0]
            movable = ~((x <= 0) & (gradient > 0) | (x >= 1) & (gradient < 0))
            normal = (jacobian @ jacobian.T) * np.outer(movable, movable)
            scale = np.diag(normal.diagonal() + 1e-3)
            points = [np.clip(x - np.linalg.solve(normal + d * scale, gradient * movable), 0, 1) for d in _DAMPINGS]
            errors = self.errors([self._moved(row, point) for point in points])
            gain = error - errors.min()
            if gain > 0:
                x, error = points[np.argmin(errors)], float(errors.min())
                row = self._moved(row, x)
            if gain <= 1e-4 * error + 1e-7:
                break
        return row, error
