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
_FAR_SIDE = {"color": "0.95", "linewidth": 0, "zorder": 0}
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
    is_whole: bool  # whether to show the far side of the surface too

    def radius(self, values: np.ndarray) -> np.ndarray:
        """The distance from the origin that stands for a value, in the polar plot and the lobe."""
        shown = np.maximum(np.nan_to_num(values, posinf=0), 0)
        return np.log10(1 + shown) if self.log else shown

    @property
    def radius_label(self) -> str:
        return r"$\log_{10}(1 + f)$" if self.log else "$f$"


def _has_color(rgb: np.ndarray) -> bool:
    return not np.allclose(rgb, rgb[:, :1], rtol=1e-3, equal_nan=True)


def _draw(axes: Any, series: Series, x: np.ndarray, rgb: np.ndarray) -> None:
    rgb = np.where(np.isfinite(rgb), rgb, np.nan)  # a gap in the curve
    if series.in_color and _has_color(rgb):
        for channel, color in zip(rgb.T, _CHANNELS, strict=True):
            axes.plot(x, channel, color=color)
    else:
        axes.plot(x, rgb @ LUMINANCE, **series.style)


def _finish(
    axes: Any, title: str, x_label: str, y_label: str, *, angles: tuple[int, int] = (0, 90), log: bool = False
) -> None:
    axes.set(title=title, xlabel=x_label, ylabel=y_label, xlim=angles)
    axes.set_xticks(np.linspace(*angles, 5 if angles[1] > 90 else 7))
    axes.xaxis.set_major_formatter("{x:g}°")
    axes.grid(color="0.9", linewidth=0.6)
    drawn = np.concatenate([line.get_ydata() for line in axes.lines])
    if log:
        positive = drawn[drawn > 0] if (drawn > 0).any() else np.ones(1)
        axes.set_ylim(max(positive.min(), positive.max() / 10**_DECADES) / 2, positive.max() * 2)
        axes.set_yscale("log")
    elif not (drawn < 0).any():
        axes.set_ylim(bottom=0)


def _slice(brdf: Brdf, setup: Setup) -> tuple[np.ndarray, np.ndarray]:
    angles, values = curves.incidence_slice(brdf, setup.incidence, setup.azimuth)
    if not brdf.transmits:
        return angles, values
    far_angles, far_values = curves.far_slice(brdf, setup.incidence, setup.azimuth)
    return np.concatenate([angles, [90], far_angles]), np.concatenate([values, np.full((1, 3), np.nan), far_values])


def _deltas(brdf: Brdf, setup: Setup) -> list[tuple[float, float]]:
    """The angle in the plane of incidence, and the share of the light, of each delta lobe."""
    reflected, transmitted, _ = brdf.delta_lobes(direction(setup.incidence, setup.azimuth))
    angles = setup.incidence, curves.passing_angle(brdf, setup.incidence, setup.azimuth)
    shares = float(reflected @ LUMINANCE), float(transmitted @ LUMINANCE)
    return [(angle, share) for angle, share in zip(angles, shares, strict=True) if share > 1e-6]


def _draw_deltas(axes: Any, drawn: Sequence[Series], setup: Setup, *, in_radians: bool = False) -> None:
    """A delta lobe has no finite value, so it is an arrow that is marked with its share."""
    for index, series in enumerate(drawn):
        color, along = series.style["color"], axes.get_xaxis_transform()
        for angle, share in _deltas(series.brdf, setup):
            x, length = np.radians(angle) if in_radians else angle, 0.8 - 0.6 * index / len(drawn)
            arrow = {"arrowstyle": "-|>", "color": color, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", (x, length), (x, 0), xycoords=along, arrowprops=arrow)
            label = {"textcoords": "offset points", "color": color, "fontsize": 7}
            axes.annotate(f"{share:.1%}", (x, length), (3, 0), xycoords=along, **label)


def polar(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    from matplotlib.ticker import MaxNLocator

    for series in drawn:
        angles, values = _slice(series.brdf, setup)
        _draw(axes, series, np.radians(angles), setup.radius(values))
    reach = 1.08 * axes.dataLim.ymax or 1
    light = np.radians(setup.incidence)
    arrow = {"arrowstyle": "-|>", "color": _LIGHT, "shrinkA": 0}
    axes.annotate("", (-light, 0), (-light, 1), xycoords=axes.get_xaxis_transform(), arrowprops=arrow)
    axes.axvline(light, **_GUIDE)
    axes.set(theta_zero_location="N", theta_direction=-1, ylim=(0, reach))
    if setup.is_whole:
        axes.axvspan(np.pi / 2, 3 * np.pi / 2, **_FAR_SIDE)
        axes.set_thetagrids(range(0, 360, 30), [f"{(angle + 90) % 360 - 90}°" for angle in range(0, 360, 30)])
        axes.set_rlabel_position(-90)
    else:
        axes.set(thetamin=-90, thetamax=90)
        axes.set_thetagrids(range(-90, 91, 30))
    _draw_deltas(axes, drawn, setup, in_radians=True)
    axes.yaxis.set_major_locator(MaxNLocator(3, prune="lower"))
    axes.tick_params(axis="y", labelsize=7)
    axes.grid(color="0.9", linewidth=0.6)
    axes.set_title(f"Polar slice of {setup.radius_label}, light at {setup.incidence:g}°")


def cartesian(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    for series in drawn:
        _draw(axes, series, *_slice(series.brdf, setup))
    title = f"Slice of $f$, light at {setup.incidence:g}°"
    _finish(axes, title, r"$\theta_v$", "$f$ (sr$^{-1}$)", angles=(-90, 270 if setup.is_whole else 90), log=setup.log)
    if setup.is_whole:
        axes.axvspan(90, 270, **_FAR_SIDE)
    _draw_deltas(axes, drawn, setup)
    axes.axvline(setup.incidence, **_GUIDE)
    axes.axvline(-setup.incidence, color=_LIGHT, linewidth=0.8)


def albedo(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    """Always by channel, since one channel can gain energy while the luminance is low."""
    angles = curves.albedo_angles(64)
    for series in drawn:
        sides = series.brdf.albedos(direction(angles, setup.azimuth))
        sides[~np.isfinite(sides)] = np.nan
        _draw_channels(axes, series, angles, sides.sum(axis=1))
        if series.brdf.transmits:
            _draw_channels(axes, series, angles, sides[:, 0], linewidth=0.7, alpha=0.6)
    axes.axhline(1, **_GUIDE)
    title = "Albedo (fine line: reflected only)" if setup.is_whole else "Directional albedo"
    _finish(axes, title, r"$\theta_v$", r"$\int f\,|\cos\theta_l|\;d\omega_l$")


def _draw_channels(axes: Any, series: Series, x: np.ndarray, rgb: np.ndarray, **style: Any) -> None:
    """Where a curve's colour stands for its model, a letter names its channel."""
    if not _has_color(rgb):
        axes.plot(x, rgb[:, 0], **series.style | style)
        return
    for index, (channel, color) in enumerate(zip(rgb.T, _CHANNELS, strict=True)):
        axes.plot(x, channel, **({"color": color} if series.in_color else series.style) | style)
        if not series.in_color:
            at = 2 + 2 * index
            axes.annotate("RGB"[index], (x[at], channel[at]), va="bottom", color=series.style["color"], fontsize=7)


def term(name: str, axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    for series in drawn:
        _draw(axes, series, *curves.term_curve(series.brdf, name, setup.azimuth))
    _finish(axes, *_TERM_AXES[name], log=name == "D")


def lobe(axes: Any, drawn: Sequence[Series], setup: Setup) -> None:
    (series,) = drawn
    sides = [curves.far_lobe, curves.lobe] if series.brdf.transmits else [curves.lobe]
    grids = [side(series.brdf, setup.incidence, setup.azimuth) for side in sides]
    radii = [setup.radius(np.nan_to_num(values, posinf=0, neginf=0) @ LUMINANCE) for _, values in grids]
    peak = float(max(radius.max() for radius in radii))
    rim = 0.6 * direction(90, np.linspace(0, 360, 73))
    axes.computed_zorder = False
    axes.plot(*rim.T, color="0.7", linewidth=0.8, zorder=1)
    for tip, style in ((direction(0), _GUIDE), (direction(setup.incidence, setup.azimuth), {"color": _LIGHT})):
        axes.plot(*np.stack([0 * tip, 0.9 * tip]).T, zorder=3, **style)
    surface = {"color": series.style["color"], "linewidth": 0, "antialiased": False, "rasterized": True, "zorder": 2}
    for (views, _), radius in zip(grids, radii, strict=True):
        points = views * radius[..., None] / (peak or 1)
        axes.plot_surface(*np.moveaxis(points, -1, 0), rstride=1, cstride=1, clip_on=False, **surface)
    for angle, share in _deltas(series.brdf, setup):
        tip = 0.9 * direction(-angle, setup.azimuth)
        axes.plot(*np.stack([0 * tip, tip]).T, zorder=3, color=series.style["color"])
        axes.text(*tip, f" {share:.1%}", color=series.style["color"], fontsize=7)
    title = f"Lobe; {setup.radius_label} peaks at {peak:.3g}"
    floor = -0.9 if setup.is_whole else -0.1
    axes.set(xlim=(-0.9, 0.9), ylim=(-0.9, 0.9), zlim=(floor, 0.9), title=title)
    axes.set_box_aspect((1.8, 1.8, 0.9 - floor), zoom=1.5 if setup.is_whole else 1.75)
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
