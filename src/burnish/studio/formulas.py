"""Typeset a model's formulas."""

import base64
import io
import threading
from functools import lru_cache
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

_LONGEST = 1000
_POINTS = 13
_INK = "#e9e7e3"
_one_at_a_time = threading.Lock()  # matplotlib's parser and settings are global


@lru_cache(256)
def typeset(latex: str) -> dict[str, Any]:
    """The formula's `text`, and if mathtext can set it an `image`: the address of an SVG for an <img>."""
    if len(latex) > _LONGEST:
        return {"text": latex[:_LONGEST]}
    displayed = "$" + latex.replace(r"\frac", r"\dfrac") + "$"
    font, file = FontProperties(size=_POINTS, math_fontfamily="stix"), io.BytesIO()
    with _one_at_a_time, rc_context({"svg.fonttype": "path", "text.usetex": False}):
        try:
            width, height, depth, *_ = MathTextParser("path").parse(displayed, 72, font)
        except (ValueError, RecursionError):
            return {"text": latex}
        figure = Figure(((width + 2) / 72, (height + 2) / 72))
        figure.text(0, (depth + 1) / (height + 2), displayed, fontproperties=font, color=_INK)
        figure.savefig(file, format="svg", transparent=True)
    return {"text": latex, "image": "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()}
