"""From what a tab has open and its settings, to the scene and the camera that are drawn."""

import dataclasses
import math
import threading
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np

from burnish.errors import BurnishError
from burnish.scene import Camera, Environment, Ground, Scene, frame_scene
from burnish.scene.camera import FOV
from burnish.scene.skies import SKIES
from burnish.scene.subject import Subject
from burnish.studio.cost import CostModel
from burnish.studio.document import Shown
from burnish.studio.folder import Folder
from burnish.studio.overrides import with_overrides
from burnish.studio.settings import Settings, View
from burnish.studio.timeline import PATCH_TIME, Timeline
from burnish.studio.watch import Watch

_POSES_FRAMED = 12


class BuiltScene(NamedTuple):
    scene: Scene
    camera: Camera
    view: View  # the like of the camera, for the user to orbit from
    bounds: np.ndarray  # of all that is framed, 2×3
    settings: Settings  # with the view and the ground's height, where `burnish render` would choose others


class SceneBuilder:
    """Each step keeps its latest result, so that a moving camera is given the same scene again and again."""

    def __init__(self, folder: Folder, costs: CostModel) -> None:
        self._folder, self._costs = folder, costs
        self._one_at_a_time = threading.Lock()
        self._watch = Watch()
        self._environment = lru_cache(1)(self._read_environment)
        self._posed, self._overridden, self._lit = (
            lru_cache(1)(_posed),
            lru_cache(1)(with_overrides),
            lru_cache(1)(_in_surroundings),
        )
        self._subject, self._framing = lru_cache(1)(self._measure), lru_cache(2)(frame_scene)

    def load_environment(self, name: str) -> None:
        """Read the environment that later pictures will name. After a bad file, the one before stays."""
        watch = self._watch
        try:
            self._environment(name)
        except BurnishError:
            self._watch = watch
            raise

    def environment_changed(self) -> bool:
        """Whether its file has changed on disk. The next picture then reads it again."""
        if not self._watch.has_changed():
            return False
        self._watch = Watch()
        self._environment.cache_clear()
        return True

    def build(self, shown: Shown, settings: Settings) -> BuiltScene:
        """The camera and the ground suit all of the motion and the hidden parts, so they stay put as those change."""
        with self._one_at_a_time:
            overrides = shown.overrides if settings.dressed else ()
            scene = self._posed(shown.scene, shown.timeline, settings.animation, settings.time)
            scene = self._overridden(scene, overrides)
            subject, bounds = self._subject(shown._replace(overrides=()), settings.animation)
            shows_a_part = settings.animation is not None or any(override.hidden for _, override in overrides)
            if shows_a_part and _follows_lowest_point(ground_of(scene, settings)):
                settings = msgspec.structs.replace(settings, ground_height=float(bounds[0, 1]))
            light = scene.environment if settings.environment is None else self._environment(settings.environment)
            scene = self._lit(scene, light, settings.surroundings)
            if settings.view:
                return BuiltScene(scene, settings.view.camera, settings.view, bounds, settings)
            if settings.camera is not None and settings.camera >= len(scene.cameras):
                raise BurnishError(f"the scene has no camera {settings.camera}")
            if own := scene.camera if settings.camera is None else scene.cameras[settings.camera]:
                return BuiltScene(scene, own, _view_like(own, bounds), bounds, settings)
            camera = self._framing(subject, settings.size)
            view = _view_like(camera, bounds)
            if shows_a_part or self._costs.estimate(shown.scene).is_heavy:
                camera, settings = view.camera, msgspec.structs.replace(settings, view=view)
            return BuiltScene(scene, camera, view, bounds, settings)

    def _measure(self, shown: Shown, animation: str | None) -> tuple[Subject, np.ndarray]:
        times = [0] if animation is None else np.linspace(0, shown.animations.get(animation, 0), _POSES_FRAMED).tolist()
        subject = Subject(self._costs.sketch(_posed(shown.scene, shown.timeline, animation, time)) for time in times)
        return subject, subject.bounds()

    def _read_environment(self, name: str) -> Environment | None:
        self._watch = Watch()
        if name in ("none", *SKIES):
            return None if name == "none" else Environment.load(name)
        path = self._folder.path(name)
        with self._watch.reading(path):
            if not path.is_file():
                raise BurnishError(f"cannot read {name}: no such file")
            return Environment.load(path)


def _posed(scene: Scene, timeline: Timeline | None, animation: str | None, time: float) -> Scene:
    if animation is None:
        return scene
    return timeline.at(time) if timeline and animation == PATCH_TIME else scene.posed(animation, time)


def _in_surroundings(scene: Scene, environment: Environment | None, settings: Settings) -> Scene:
    """The scene with the chosen light, background and ground."""
    changes: dict[str, Any] = settings.scene_settings | {"ground": ground_of(scene, settings)}
    light = environment and dataclasses.replace(environment, **settings.environment_settings)
    return dataclasses.replace(scene, environment=light, **changes)


def ground_of(scene: Scene, settings: Settings) -> bool | Ground:
    if not (scene.ground if settings.ground is None else settings.ground):
        return False
    if settings.ground_height is None:
        return scene.ground or True
    return dataclasses.replace(
        scene.ground if isinstance(scene.ground, Ground) else Ground(), height=settings.ground_height
    )


def _follows_lowest_point(ground: bool | Ground) -> bool:
    return ground.height is None if isinstance(ground, Ground) else ground


def _view_like(camera: Camera, bounds: np.ndarray) -> View:
    eye, ahead = camera.eye, -camera.world_from_camera[:3, 2]
    nearest = float(np.linalg.norm(bounds[1] - bounds[0])) / 20 or 0.1
    target = eye + ahead * max(np.dot(bounds.mean(0) - eye, ahead), nearest)
    digits = 4 - math.floor(math.log10(math.dist(eye, target)))  # five of the distance keep a copied command short
    return View(
        tuple(eye.round(digits).tolist()),
        tuple(target.round(digits).tolist()),
        camera.fov or FOV.default,
        camera.height,
    )
