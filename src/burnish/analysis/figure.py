"""Lay plots of one or more models out as a figure, and save it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from burnish.analysis import panels
from burnish.analysis.brdf import Brdf
from burnish.analysis.panels import Series, Setup
from burnish.analysis.verdict import spelled
from burnish.errors import BurnishError, unknown
from burnish.files import PathLike, replacing
from burnish.overwriting import SIGNATURE, check_outputs
from burnish.parameters import Parameter

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class _Kind:
    draw: Callable[[Any, Sequence[Series], Setup], None]
    overlays: bool = True
    projection: str | None = None
    needs: str = "brdf"


KINDS = {
    "polar": _Kind(panels.polar, projection="polar"),
    "cartesian": _Kind(panels.cartesian),
    "albedo": _Kind(panels.albedo),
    **{name: _Kind(partial(panels.term, name.upper()), needs=f"term_{name}") for name in "dgf"},
    "lobe": _Kind(panels.lobe, overlays=False, projection="3d"),
    "slice": _Kind(panels.half_difference, overlays=False),
    "sphere": _Kind(panels.sphere, overlays=False),
}

_INCIDENCE = Parameter("incidence", "number", 45.0, low=0, high=89)
_AZIMUTH = Parameter("azimuth", "number", 0.0, low=-360, high=360)
_FORMATS: dict[str, dict[str, str | None]] = {  # each one's metadata, with no dates, so that files repeat
    ".png": {"Software": SIGNATURE},
    ".svg": {"Creator": SIGNATURE, "Date": None},
    ".pdf": {"Creator": SIGNATURE, "CreationDate": None},
}
_BOUNDARY_WORDS = {"thin": "thin wall", "outside": "solid from outside", "inside": "solid from inside"}
_MOST_MODELS = 16
_PANEL_INCHES = (3.4, 2.7)
# Okabe and Ito's colours, with dashes, stay apart for colour-blind readers and in grey print.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00", "#000000")
_DASHES = ("-", "--", "-.", ":")
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "burnish",
}

_Panel = tuple[_Kind, list[Series]]


def plot(
    brdfs: Sequence[Brdf],
    kinds: str | Sequence[str] | None = None,
    *,
    side_by_side: bool = False,
    incidence: float = _INCIDENCE.default,
    azimuth: float = _AZIMUTH.default,
    log: bool = False,
) -> "Figure":
    """A figure of the given kinds of plot, or of all that apply."""
    if not 0 < len(brdfs) <= _MOST_MODELS:
        raise BurnishError(f"a plot holds from 1 to {_MOST_MODELS} models, not {len(brdfs)}")
    for brdf in brdfs:
        if not isinstance(brdf, Brdf):
            raise BurnishError(f"only a bn.Brdf can be plotted, not {brdf!r:.60}")
    is_whole = any(brdf.transmits for brdf in brdfs)
    setup = Setup(_INCIDENCE.check(incidence), _AZIMUTH.check(azimuth), log, is_whole)
    series = _series(brdfs, in_color=side_by_side or len(brdfs) == 1)
    rows = _rows(_chosen(kinds, brdfs), series, side_by_side)
    with _styled():
        return _figure(rows, series, setup, side_by_side)


def save_plot(path: PathLike, brdfs: Sequence[Brdf], kinds: Sequence[str] | None = None, **options: Any) -> None:
    """Write `plot`'s figure to a .png, .svg or .pdf file."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise unknown("plot format", suffix, _FORMATS)
    check_outputs(path)
    figure = plot(brdfs, kinds, **options)
    with _styled(), replacing(path) as scratch:
        figure.savefig(scratch, dpi=200, metadata=_FORMATS[suffix])


def _styled() -> AbstractContextManager[None]:
    if find_spec("matplotlib") is None:
        raise BurnishError('plots need matplotlib: pip install "burnish[plot]"')
    import matplotlib

    return matplotlib.rc_context(_STYLE)  # type: ignore[arg-type]


def _chosen(kinds: str | Sequence[str] | None, brdfs: Sequence[Brdf]) -> list[_Kind]:
    apply = [name for name, kind in KINDS.items() if any(brdf.model.defines(kind.needs) for brdf in brdfs)]
    names = kinds if isinstance(kinds, str) else ",".join(kinds or ())
    chosen = list(dict.fromkeys(names.lower().replace(",", " ").split() or apply))
    for name in chosen:
        if name not in KINDS:
            raise unknown("kind of plot", name, KINDS)
        if name not in apply:
            raise BurnishError(f"none of these models defines `{KINDS[name].needs}`. Their plots: {', '.join(apply)}.")
    return [KINDS[name] for name in chosen]


def _series(brdfs: Sequence[Brdf], in_color: bool) -> list[Series]:
    """Labels name only what tells models of one name apart, or for a lone model all that was set."""
    series = []
    for index, brdf in enumerate(brdfs):
        twins = [other.parameters for other in brdfs if other.model == brdf.model]
        differing = {name: value for name, value in brdf.parameters.items() if any(t[name] != value for t in twins)}
        shown = brdf.values if len(brdfs) == 1 else differing
        settings = ", ".join(f"{name}={spelled(value)}" for name, value in shown.items())
        if brdf.transmits:
            settings = ", ".join(filter(None, [settings, _BOUNDARY_WORDS[brdf.boundary]]))
        namesakes = list(dict.fromkeys(other.model for other in brdfs if other.model.name == brdf.model.name))
        title = brdf.model.name + (f" {namesakes.index(brdf.model) + 1}" if len(namesakes) > 1 else "")
        label = f"{title} ({settings})" if settings else title
        style = {"color": _COLORS[index % len(_COLORS)], "linestyle": _DASHES[index % len(_DASHES)]}
        series.append(Series(brdf, label.replace("$", r"\$"), style, in_color))
    return series


def _rows(kinds: list[_Kind], series: list[Series], side_by_side: bool) -> list[list[_Panel]]:
    def having(kind: _Kind, candidates: list[Series]) -> _Panel:
        return kind, [one for one in candidates if one.brdf.model.defines(kind.needs)]

    def wrapped(row: list[_Panel], most: int) -> list[list[_Panel]]:
        width = -(-len(row) // -(-len(row) // most)) if row else 1
        return [row[start : start + width] for start in range(0, len(row), width)]

    shared = [kind for kind in kinds if len(series) == 1 or (kind.overlays and not side_by_side)]
    rows = wrapped([having(kind, series) for kind in shared], 3)
    for kind in kinds:
        if kind not in shared:
            rows += wrapped([having(kind, [one]) for one in series], len(series) if side_by_side else 4)
    return rows


def _figure(rows: list[list[_Panel]], series: list[Series], setup: Setup, side_by_side: bool) -> "Figure":
    from matplotlib.lines import Line2D

    from burnish.analysis.notebook_figure import NotebookFigure

    width = _PANEL_INCHES[0] * max(map(len, rows))
    has_legend = len(series) > 1 and not side_by_side and any(kind.overlays for row in rows for kind, _ in row)
    legend_columns = max(1, min(len(series), int(width / (0.7 + 0.07 * max(len(one.label) for one in series)))))
    heading = 0.2 * (-(-len(series) // legend_columns) if has_legend else 1)
    figure = NotebookFigure((width, _PANEL_INCHES[1] * len(rows) + heading), layout="constrained")
    grid = figure.add_gridspec(len(rows), max(map(len, rows)))
    for index, row in enumerate(rows):
        named = len(series) > 1 and (side_by_side or not row[0][0].overlays)
        _draw_row(figure, [grid[index, column] for column in range(len(row))], row, setup, named)
    if has_legend:
        handles = [Line2D([], [], **one.style) for one in series]
        labels = [one.label for one in series]
        figure.legend(handles, labels, loc="outside upper center", ncols=legend_columns, frameon=False)
    elif len(series) == 1:
        figure.suptitle(series[0].label, fontsize=10, wrap=True)
    return figure


def _draw_row(figure: Any, cells: list[Any], row: list[_Panel], setup: Setup, named: bool) -> None:
    """A `named` row shows one kind of plot for several models, so its curves share their scale."""
    curve_axes = []
    for cell, (kind, drawn) in zip(cells, row, strict=True):
        if drawn:
            axes = figure.add_subplot(cell, projection=kind.projection)
            kind.draw(axes, drawn, setup)
            if named:
                axes.set_title(f"{drawn[0].label}\n{axes.get_title()}", wrap=True)
                curve_axes += [axes] * kind.overlays
    limits = [limit for axes in curve_axes for limit in axes.get_ylim()]
    for axes in curve_axes:
        axes.set_ylim(min(limits), max(limits))
