"""A scene as the device holds it. Nothing here depends on the view."""

from burnish.rendering.stage.draws import Bin, Draw, Finish
from burnish.rendering.stage.stage import Stage

__all__ = ["Bin", "Draw", "Finish", "Stage"]
