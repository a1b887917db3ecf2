"""From light to a frame's arrays: backgrounds, tone curves, and the layout in which passes leave the device."""

from burnish.rendering.film.film import Film
from burnish.rendering.film.layout import Output, OutputLayout

__all__ = ["Film", "Output", "OutputLayout"]
