"""One function for each kind of plot. Each draws on matplotlib axes that it is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.analysis import curves
from burnish.analysis.brdf import Brdf
from burnish.analysis.directions import direction
from burnish.color import LUMINANCE, srgb_from_linear

_GUIDE = {"color": "0.45", "linewidth": 0.8, "linestyle": ":"}
_LIGHT = "#e6a100"
_CHANNELS = ("#d62728", "#2ca02c", "#1f77b4")
_DECADES = 6  # what a logarithmic axis shows under its peak
_TERM_AXES = {
    "D": ("Distribution of normals", r"$\theta_h$", r"$D$ (sr$^{-1}$)"),
    "G": ("Masking and shadowing", r"$\theta_l = \theta_v$, mirrored", "$G$"),
    "F": ("Fresnel reflectance", r"$\theta_d$", "$F$"),
}


@dataclass(frozen=True)
class Series:
    """A model as a figure shows it."""

    brdf: Brdf
    label: str
    style: dict[str, Any]
    in_color: bool  # a curve for each channel where they differ, rather than the luminance


@dataclass(frozen=True)
class Setup:
    incidence: float
    azimuth: float
    log: bool

    def radius(self, values: np.ndarray) -> np.ndarray:
        """The distance from the origin that stands for a value, in the polar plot and the lobe."""
        shown = np.maximum(np.nan_to_num(values, posinf=0), 0)
        return np.log10(1 + shown) if self.log else shown

    @property
    def radius_label(self) -> str:
        return r"$\log_{10}(1 + f)$" if self.log else "$f$"


def _draw(axes: Any, series: Series, x: np.ndarray, rgb: np.ndarray) -> None:
    rgb = np.where(np.isfinite(rgb), rgb, np.nan)  # a gap in the curve
    if series.in_color and not np.allclose(rgb, rgb[:, :1], rtol=1e-3, equal_nan=True):
        for channel, color in zip(rgb.T, _CHANNELS, strict=True):
            axes.plot(x, channel, color=color)
    else:
        axes.plot(x, rgb @ LUMINANCE, **series.style)


def _finish(axes: Any, title: str, x_label: str, y_label: str, *, first_angle: int = 0, log: bool = False) -> None:
    axes.set(title=title, xlabel=x_label, ylabel=y_label, xlim=(first_angle, 90))
    axes.set_xticks(range(first_angle, 91, 30 if first_angle else 15))
    axes.xaxis.set_major_formatter("{x:g}°")
    axes.grid(color="0.9", linewidth=0.6)
    drawn = np.concatenate([line.get_ydata() for line in axes.lines])
    if log:
        positive = drawn[drawn > 0] if (drawn > 0).any() else np.ones(1)
        axes.set_ylim(max(positive.min(), positive.max() / 10**_DECADES) / 2, positive.max() * 2)
        axes.set_yscale("log")
    elif not (drawn < 0).any():
        axes.set_ylim(bottom=0)


def polar(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    from matplotlib.ticker import MaxNLocator

    for series in drawn:
        angles, values = curves.incidence_slice(series.brdf, setup.incidence, setup.azimuth)
        _draw(axes, series, np.radians(angles), setup.radius(values))
    reach = 1.08 * axes.dataLim.ymax or 1
    light = np.radians(setup.incidence)
    arrow = {"arrowstyle": "-|>", "color": _LIGHT, "shrinkA": 0}
    axes.annotate("", (-light, 0), (-light, 1), xycoords=axes.get_xaxis_transform(), arrowprops=arrow)
    axes.axvline(light, **_GUIDE)
    axes.set(theta_zero_location="N", theta_direction=-1, thetamin=-90, thetamax=90, ylim=(0, reach))
    axes.set_thetagrids(range(-90, 91, 30))
    axes.yaxis.set_major_locator(MaxNLocator(3, prune="lower"))
    axes.tick_params(axis="y", labelsize=7)
    axes.grid(color="0.9", linewidth=0.6)
    axes.set_title(f"Polar slice of {setup.radius_label}, light at {setup.incidence:g}°")


def cartesian(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    for series in drawn:
        _draw(axes, series, *curves.incidence_slice(series.brdf, setup.incidence, setup.azimuth))
    title = f"Slice of $f$, light at {setup.incidence:g}°"
    _finish(axes, title, r"$\theta_v$", "$f$ (sr$^{-1}$)", first_angle=-90, log=setup.log)
    axes.axvline(setup.incidence, **_GUIDE)
    axes.axvline(-setup.incidence, color=_LIGHT, linewidth=0.8)


def albedo(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    for series in drawn:
        _draw(axes, series, *curves.albedo_curve(series.brdf, setup.azimuth, 64))
    axes.axhline(1, **_GUIDE)
    _finish(axes, "Directional albedo", r"$\theta_v$", r"$\int f\,\cos\theta_l\;d\omega_l$")


def term(name: str, axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    for series in drawn:
        _draw(axes, series, *curves.term_curve(series.brdf, name, setup.azimuth))
    _finish(axes, *_TERM_AXES[name], log=name == "D")


def lobe(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    (series,) = drawn
    views, values = curves.lobe(series.brdf, setup.incidence, setup.azimuth)
    radius = setup.radius(np.nan_to_num(values, posinf=0, neginf=0) @ LUMINANCE)
    peak = float(radius.max())
    points = views * radius[..., None] / (peak or 1)
    rim = 0.6 * direction(90, np.linspace(0, 360, 73))
    axes.computed_zorder = False
    axes.plot(*rim.T, color="0.7", linewidth=0.8, zorder=1)
    for tip, style in ((direction(0), _GUIDE), (direction(setup.incidence, setup.azimuth), {"color": _LIGHT})):
        axes.plot(*np.stack([0 * tip, 0.9 * tip]).T, zorder=3, **style)
    surface = {"color": series.style["color"], "linewidth": 0, "antialiased": False, "rasterized": True, "zorder": 2}
    axes.plot_surface(*np.moveaxis(points, -1, 0), rstride=1, cstride=1, **surface)
    axes.set(
        xlim=(-0.9, 0.9), ylim=(-0.9, 0.9), zlim=(-0.1, 0.9), title=f"Lobe; {setup.radius_label} peaks at {peak:.3g}"
    )
    axes.set_box_aspect((1.8, 1.8, 1), zoom=1.75)
    axes.view_init(20, 75 + setup.azimuth)
    axes.set_axis_off()


def half_difference(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    (series,) = drawn
    values = np.pi * curves.half_difference_slice(series.brdf, setup.azimuth)
    axes.imshow(_displayed(values), origin="lower", extent=(0, 90, 0, 90))
    axes.set(title=r"$\theta_h$/$\theta_d$ slice at $\phi_d$ = 90°", xlabel=r"$\theta_h$", ylabel=r"$\theta_d$")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(range(0, 91, 30))
        axis.set_major_formatter("{x:g}°")


def sphere(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    (series,) = drawn
    picture = curves.lit_sphere(series.brdf, setup.incidence, setup.azimuth, 384)
    axes.imshow(np.dstack([_displayed(picture[..., :3]), picture[..., 3]]))
    axes.set_title("Lit sphere")
    axes.set_axis_off()


def _displayed(radiance: np.ndarray) -> np.ndarray:
    """sRGB after Reinhard's curve, which keeps a highlight's shape where clipping would flatten it."""
    shown = np.clip(np.nan_to_num(radiance), 0, 1e6)
    return srgb_from_linear(shown / (1 + shown))
