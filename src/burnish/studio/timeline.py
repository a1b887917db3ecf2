"""A patch with a Time node, played as if it were one more of a scene's animations."""

from functools import cached_property
from pathlib import Path

from burnish.patch import Patch
from burnish.scene import Scene

PATCH_TIME = "The patch's time"
PATCH_SECONDS = 10.0  # a patch's motion has no end of its own


class Timeline:
    """It has a Patch of its own, because scenes are built for pictures while the editor's is being changed."""

    def __init__(self, text: str, folder: Path, root: Path | None) -> None:
        self._text, self._folder, self._root = text, folder, root

    @cached_property
    def _patch(self) -> Patch:
        return Patch(self._text, folder=self._folder, root=self._root)

    def at(self, time: float) -> Scene:
        return self._patch.evaluate(time=time)
