"""Mirrors and glass for the rasteriser: rays that go on from a visible surface, and are shaded where they land."""

from burnish.rendering.raster.branches.rounds import Branching

__all__ = ["Branching"]
