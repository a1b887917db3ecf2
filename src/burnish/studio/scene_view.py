"""Pictures of the open scene, for the Scene and Patch views."""

import asyncio
import math
from typing import Any

import msgspec
import numpy as np

from burnish.images import encode_image
from burnish.images.previews import viewable
from burnish.rendering.options import TONE_CURVES
from burnish.scene.presets import PRESETS
from burnish.scene.skies import SKIES
from burnish.studio import describing, recipes
from burnish.studio.easel import Run
from burnish.studio.folder import Folder
from burnish.studio.outline import outline
from burnish.studio.painter import Painter, cropped
from burnish.studio.shot import Shot
from burnish.studio.staging import Staged, Stager
from burnish.studio.weight import Scales
from burnish.studio.worker import Worker
from burnish.studio.workpiece import Workpiece

_MOST_PIXELS_AT_ONCE = 1 << 21
_PIXELS_A_LINE_WIDTH = 500


class SceneView:
    def __init__(self, piece: Workpiece, folder: Folder, worker: Worker, scales: Scales) -> None:
        self._piece, self._folder = piece, folder
        self.stager, self._painter = Stager(folder, scales), Painter(worker, scales)

    def offers(self) -> dict[str, Any]:
        choices = {"skies": list(SKIES), "toneCurves": TONE_CURVES, "presets": PRESETS}
        return choices | {"nodeTypes": describing.catalogue()}

    async def picture(self, run: int = 0, **options: Any) -> dict[str, Any]:
        """A traced picture comes with its `samples`. Asking again with the same `run` gives one with more."""
        shot, staged = await self._staged(options)
        asked, samples = (staged.scene, staged.camera, shot.size, shot.shown), None
        if "samples" in shot.options:
            pixels, samples = await self._painter.trace(*asked, Run("screen", (run, shot)), **shot.options)
        else:
            pixels = await self._painter.paint(*asked, shot.pace, **shot.options)
        facts = {"view": staged.view, "bounds": staged.bounds.tolist(), "samples": samples, "isBlack": not pixels.any()}
        return facts | {"file": await asyncio.to_thread(_png, shot, staged, pixels)}

    async def export(self, **options: Any) -> dict[str, Any]:
        shot, staged = await self._staged(options)
        is_long = math.prod(shot.size) > _MOST_PIXELS_AT_ONCE  # then tiles give progress, and other tabs their turn
        render = self._painter.paint if is_long else self._painter.whole
        pixels = await render(staged.scene, staged.camera, shot.size, shot.shown, **shot.options)
        return {"file": await asyncio.to_thread(_png, shot, staged, pixels)}

    async def pick(self, at: list[float], **options: Any) -> dict[str, Any]:
        """The index of the object at a place in the picture, from 0 to 1 across and down, or None."""
        shot, staged = await self._staged(options)
        pixel = cropped(staged.camera, shot.size, (int(at[0] * shot.size[0]), int(at[1] * shot.size[1])), (1, 1))
        found = (await self._painter.whole(staged.scene, pixel, (1, 1), "id", quality="draft")).item()
        return {"index": found - 1 if found else None}

    async def outline(self, index: int, **options: Any) -> dict[str, Any]:
        """A clear picture with a line round what can be seen of one object."""
        shot, staged = await self._staged(options)
        ids = await self._painter.whole(staged.scene, staged.camera, shot.size, "id", quality="draft")
        line = await asyncio.to_thread(outline, ids == index + 1, 1 + shot.size[1] // _PIXELS_A_LINE_WIDTH)
        return {"file": await asyncio.to_thread(encode_image, line, ".png")}

    def recipe(self, **options: Any) -> dict[str, Any]:
        shot = Shot.of(options | {"dressed": True})
        staged = self.stager.staged(self._piece.shown, shot)
        if staged.is_framed_apart:
            shot = msgspec.structs.replace(shot, view=staged.view)
        return recipes.recipe(self._piece, shot, self._folder)

    def close(self) -> None:
        self._painter.close()

    async def _staged(self, options: dict[str, Any]) -> tuple[Shot, Staged]:
        shot = Shot.of(options)
        return shot, await asyncio.to_thread(self.stager.staged, self._piece.shown, shot)


def _png(shot: Shot, staged: Staged, pixels: np.ndarray) -> bytes:
    exposure = staged.scene.exposure if shot.exposure is None else shot.exposure
    return encode_image(viewable(shot.shown, pixels, exposure), ".png")
