"""Pictures of the open scene, for the Scene and Patch views."""

import asyncio
import dataclasses
import math
from functools import lru_cache
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.images import encode_image
from burnish.rendering.options import TONE_CURVES
from burnish.scene import Camera, Environment, Scene, frame_scene
from burnish.scene.camera import FOV
from burnish.scene.presets import PRESETS
from burnish.scene.skies import SKIES
from burnish.studio import describing, recipes
from burnish.studio.display import viewable
from burnish.studio.folder import Folder
from burnish.studio.painter import Painter, Size, cropped
from burnish.studio.shot import Shot, View
from burnish.studio.worker import Worker
from burnish.studio.workpiece import Workpiece

_MOST_PIXELS_AT_ONCE = 1 << 21


class SceneView:
    def __init__(self, piece: Workpiece, folder: Folder, worker: Worker) -> None:
        self._piece, self._folder = piece, folder
        self._painter = Painter(worker)
        self._environments: dict[str, Environment | None] = {}
        self._own_view = lru_cache(1)(_own_view)

    def offers(self) -> dict[str, Any]:
        choices = {"skies": list(SKIES), "toneCurves": TONE_CURVES, "presets": PRESETS}
        return choices | {"nodeTypes": describing.catalogue()}

    def load_environment(self, name: str) -> None:
        """Read the environment that later shots will name. After a bad file, the one before stays."""
        if name == "none":
            self._environments = {name: None}
        elif name in SKIES:
            self._environments = {name: Environment.load(name)}
        elif (path := self._folder.path(name)).is_file():
            self._environments = {name: Environment.load(path)}
        else:
            raise BurnishError(f"cannot read {name}: no such file")

    async def picture(self, **options: Any) -> dict[str, Any]:
        shot = Shot.of(options)
        scene, camera, view = await asyncio.to_thread(self._staged, shot)
        pixels = await self._painter.paint(scene, camera, shot.size, shot.shown, shot.pace, **shot.options)
        return {"view": view, "file": await asyncio.to_thread(_png, shot, pixels)}

    async def export(self, **options: Any) -> dict[str, Any]:
        shot = Shot.of(options)
        scene, camera, _ = await asyncio.to_thread(self._staged, shot)
        is_long = math.prod(shot.size) > _MOST_PIXELS_AT_ONCE  # then tiles give progress, and other tabs their turn
        render = self._painter.paint if is_long else self._painter.whole
        pixels = await render(scene, camera, shot.size, shot.shown, **shot.options)
        return {"file": await asyncio.to_thread(_png, shot, pixels)}

    async def pick(self, at: list[float], **options: Any) -> dict[str, Any]:
        """The index of the object at a place in the picture, from 0 to 1 across and down, or None."""
        shot = Shot.of(options)
        scene, camera, _ = await asyncio.to_thread(self._staged, shot)
        pixel = cropped(camera, shot.size, (int(at[0] * shot.size[0]), int(at[1] * shot.size[1])), (1, 1))
        found = (await self._painter.whole(scene, pixel, (1, 1), "id", quality="draft")).item()
        return {"index": found - 1 if found else None}

    def recipe(self, **options: Any) -> dict[str, Any]:
        return recipes.recipe(self._piece, Shot.of(options), self._folder)

    def close(self) -> None:
        self._painter.close()

    def _staged(self, shot: Shot) -> tuple[Scene, Camera, View]:
        scene = self._piece.dressed if shot.dressed else self._piece.plain
        lit = self._environments.get(shot.environment or "", scene.environment)
        lit = lit and dataclasses.replace(lit, **shot.environment_settings)
        camera, view = (shot.view.camera, shot.view) if shot.view else self._own_view(self._piece.plain, shot.size)
        return dataclasses.replace(scene, environment=lit, **shot.scene_settings), camera, view


def _own_view(scene: Scene, size: Size) -> tuple[Camera, View]:
    """The camera that `burnish render` would take, and the like of it for the user to orbit from."""
    camera = scene.camera or frame_scene(scene, size)
    center, radius = scene.bounding_sphere()
    eye, ahead = camera.eye, -camera.world_from_camera[:3, 2]
    target = eye + ahead * max(np.dot(center - eye, ahead), radius / 10)
    return camera, View(eye.tolist(), target.tolist(), camera.fov or FOV.default)


def _png(shot: Shot, pixels: np.ndarray) -> bytes:
    return encode_image(viewable(shot.shown, pixels, shot.exposure), ".png")
