"""Pictures of the open scene, for the Scene and Patch views."""

import asyncio
import math
from typing import Any

import numpy as np

from burnish.images import encode_image
from burnish.images.previews import viewable
from burnish.rendering.options import TONE_CURVES
from burnish.scene.presets import PRESETS
from burnish.scene.skies import SKIES
from burnish.studio import descriptions, recipes
from burnish.studio.cost import CostModel
from burnish.studio.document import Document
from burnish.studio.folder import Folder
from burnish.studio.outline import outline
from burnish.studio.pass_renderer import TraceKey
from burnish.studio.scene_builder import BuiltScene, SceneBuilder
from burnish.studio.settings import Settings
from burnish.studio.viewport import Viewport, cropped
from burnish.studio.worker import Worker

_MOST_PIXELS_AT_ONCE = 1 << 21
_PIXELS_A_LINE_WIDTH = 500


class SceneView:
    def __init__(self, document: Document, folder: Folder, worker: Worker, costs: CostModel) -> None:
        self._document, self._folder = document, folder
        self.builder, self._viewport = SceneBuilder(folder, costs), Viewport(worker, costs)

    def offers(self) -> dict[str, Any]:
        choices = {"skies": list(SKIES), "toneCurves": TONE_CURVES, "presets": PRESETS}
        return choices | {"nodeTypes": descriptions.catalogue()}

    async def picture(self, run: int = 0, **options: Any) -> dict[str, Any]:
        """A traced picture comes with its `samples`. Asking again with the same `run` gives one with more."""
        settings, built = await self._built(options)
        asked, samples = (built.scene, built.camera, settings.size, settings.shown), None
        if "samples" in settings.options:
            pixels, samples = await self._viewport.trace(
                *asked, TraceKey("screen", (run, settings)), **settings.options
            )
        else:
            pixels = await self._viewport.draw(*asked, settings.pace, **settings.options)
        facts = {"view": built.view, "bounds": built.bounds.tolist(), "samples": samples, "isBlack": not pixels.any()}
        return facts | {"file": await asyncio.to_thread(_png, settings, built, pixels)}

    async def export(self, **options: Any) -> dict[str, Any]:
        settings, built = await self._built(options)
        is_long = math.prod(settings.size) > _MOST_PIXELS_AT_ONCE  # then tiles give progress, and other tabs their turn
        render = self._viewport.draw if is_long else self._viewport.whole
        pixels = await render(built.scene, built.camera, settings.size, settings.shown, **settings.options)
        return {"file": await asyncio.to_thread(_png, settings, built, pixels)}

    async def pick(self, at: list[float], **options: Any) -> dict[str, Any]:
        """The index of the object at a place in the picture, from 0 to 1 across and down, or None."""
        settings, built = await self._built(options)
        pixel = cropped(
            built.camera, settings.size, (int(at[0] * settings.size[0]), int(at[1] * settings.size[1])), (1, 1)
        )
        found = (await self._viewport.whole(built.scene, pixel, (1, 1), "id", quality="draft")).item()
        return {"index": found - 1 if found else None}

    async def outline(self, index: int, **options: Any) -> dict[str, Any]:
        """A clear picture with a line round what can be seen of one object."""
        settings, built = await self._built(options)
        ids = await self._viewport.whole(built.scene, built.camera, settings.size, "id", quality="draft")
        line = await asyncio.to_thread(outline, ids == index + 1, 1 + settings.size[1] // _PIXELS_A_LINE_WIDTH)
        return {"file": await asyncio.to_thread(encode_image, line, ".png")}

    def recipe(self, **options: Any) -> dict[str, Any]:
        built = self.builder.build(self._document.shown, Settings.of(options | {"dressed": True}))
        return recipes.recipe(self._document, built.settings, self._folder)

    def close(self) -> None:
        self._viewport.close()

    async def _built(self, options: dict[str, Any]) -> tuple[Settings, BuiltScene]:
        settings = Settings.of(options)
        return settings, await asyncio.to_thread(self.builder.build, self._document.shown, settings)


def _png(settings: Settings, built: BuiltScene, pixels: np.ndarray) -> bytes:
    exposure = built.scene.exposure if settings.exposure is None else settings.exposure
    return encode_image(viewable(settings.shown, pixels, exposure), ".png")
