"""From the flags of `burnish render` to a scene and a camera for each frame."""

import argparse
import dataclasses
import math
import re
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from burnish.cli.model_options import model_options, span_of
from burnish.cli.picture_options import background_of
from burnish.errors import BurnishError, BurnishWarning, unknown
from burnish.geometry import transform
from burnish.loading import is_patch, load, patch_scenes
from burnish.parameters import Parameter, chosen
from burnish.rendering.stream import DEFAULT_SIZE
from burnish.scene import Camera, Environment, Ground, Scene, Texture, frame_scene, orbit
from burnish.scene.camera import FOV
from burnish.scene.subject import Subject

MOST_FRAMES = 100_000
FPS = Parameter("--fps", "number", 25.0, "Frames a second.", 0.1, 240)
_TURNS = Parameter("--turntable", "integer", None, low=1, high=3600)
_MOST_FRAMED_VERTICES = 100_000_000  # over all poses; past this, the framing looks at evenly spaced ones
_GROUND_CLEARANCE = 1e-3  # of the scene's radius, so that a floor of its own stays on top


def is_sequence(arguments: argparse.Namespace) -> bool:
    many = arguments.turntable is not None or span_of(arguments.time) is not None
    if arguments.fps is not None and not many:
        raise BurnishError("--fps goes with --time A:B or --turntable N")
    return many


class Shots:
    """With both a span of time and a turntable, the shorter one repeats until the longer one ends."""

    def __init__(self, arguments: argparse.Namespace, size: tuple[int, int] | None) -> None:
        self._arguments = arguments
        self.fps = FPS.default if arguments.fps is None else FPS.check(arguments.fps)
        self._turn = 1 if arguments.turntable is None else _TURNS.check(arguments.turntable)
        self._fov = FOV.default if arguments.fov is None else FOV.check(arguments.fov)
        self._eye, self._target = (_point(flag, getattr(arguments, flag)) for flag in ("eye", "target"))
        if arguments.camera is not None and (self._eye or self._target):
            raise BurnishError("give either --camera, or --eye and --target")
        self._settings = _scene_settings(arguments)
        self._times, self._posed = _motion(arguments, self.fps)
        self.count = max(len(self._times), self._turn)
        self.scene = self._scene(0)
        photo = self.scene.background.pixels.shape[1::-1] if isinstance(self.scene.background, Texture) else None
        self.size = size or photo
        # The first frame settles the framing and the ground, which pose the scene anew; no later frame does.
        self._camera(self.scene, 0)
        self._floor = self._lowest() if self.scene.ground and len(self._times) > 1 else None

    def __iter__(self) -> Iterator[tuple[Scene, Camera]]:
        for number in range(self.count):
            if len(self._times) > 1:
                self.scene = self._scene(number)
                ground = Ground() if self.scene.ground is True else self.scene.ground
                if isinstance(ground, Ground) and ground.height is None:
                    self.scene.ground = dataclasses.replace(ground, height=self._floor)
            yield self.scene, self._camera(self.scene, number)

    def _scene(self, number: int) -> Scene:
        scene, arguments = self._posed(self._times[number % len(self._times)]), self._arguments
        for name, value in self._settings.items():
            setattr(scene, name, value)
        for name, value in (("intensity", arguments.env_intensity), ("rotation", arguments.env_rotation)):
            if value is not None and scene.environment is not None:
                setattr(scene.environment, name, value)
        given = {"height": arguments.ground_height, "strength": arguments.ground_strength}
        if changes := {name: value for name, value in given.items() if value is not None}:
            scene.ground = dataclasses.replace(
                scene.ground if isinstance(scene.ground, Ground) else Ground(), **changes
            )
        scene.ground = scene.ground or arguments.ground
        return scene

    @cached_property
    def _subject(self) -> Subject:
        """The whole motion."""
        if len(self._times) == 1:
            return Subject(self.scene)
        vertices = sum(len(item.mesh.positions) for item in self.scene.objects) * len(self._times)
        step = math.ceil(vertices / _MOST_FRAMED_VERTICES) or 1
        return Subject(self._posed(time) for time in (*self._times[::step], self._times[-1]))

    @cached_property
    def _center(self) -> Any:
        return self._subject.bounds().mean(0)

    def _lowest(self) -> float:
        return float(self._subject.bounds()[0, 1]) - _GROUND_CLEARANCE * self._subject.bounding_sphere()[1]

    @cached_property
    def _framing(self) -> Camera:
        size = self.size or DEFAULT_SIZE
        if self._eye is not None:
            return Camera.look_at(self._eye, self._target or self._center, self._fov)
        if self._target is None and self._arguments.turntable is not None:
            return orbit(self._subject, 1, fov=self._fov, size=size)[0]
        return frame_scene(self._subject, size, fov=self._fov, target=self._target)

    def _camera(self, scene: Scene, number: int) -> Camera:
        arguments = self._arguments
        own = scene.camera if arguments.camera is None else _file_camera(scene, arguments.camera)
        camera = self._framing if own is None or self._eye or self._target else own
        changes: dict[str, Any] = {}
        if camera is own and arguments.fov is not None:
            changes |= {"fov": self._fov, "height": None, "k": None}
        if arguments.aperture is not None:
            changes["aperture"] = arguments.aperture
        if arguments.focus is not None:
            changes["focus"] = arguments.focus
        elif arguments.aperture and camera.focus is None:
            depth = (camera.eye - (self._target or self._center)) @ camera.world_from_camera[:3, 2]
            if depth <= 0:
                raise BurnishError("the scene's centre is behind the camera, so --aperture needs a --focus")
            changes["focus"] = float(depth)
        if self._turn > 1:
            turn = transform(self._center, (0, 360 * number / self._turn, 0)) @ transform(-self._center)
            changes["world_from_camera"] = turn @ camera.world_from_camera
        return dataclasses.replace(camera, **changes) if changes else camera


def _scene_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if name := arguments.env or (None if is_patch(arguments.input) else "studio"):
        settings["environment"] = None if name.strip().lower() == "none" else Environment.load(name)
    if arguments.background is not None:
        settings["background"] = background_of(arguments.background)
    if arguments.background_blur is not None:
        settings["background_blur"] = arguments.background_blur
    return settings


def _motion(arguments: argparse.Namespace, fps: float) -> tuple[list[Any], Callable[[Any], Scene]]:
    """The time of each frame, and what gives the scene at one."""
    options, span = model_options(arguments), span_of(arguments.time)
    options["overrides"] = dict(map(_override, arguments.set))
    if is_patch(arguments.input):
        time = options.pop("time", None)
        times = [time] if span is None else _times(*span, fps)
        scene_at, said = patch_scenes(arguments.input, seed=arguments.seed or 0, **options), set()

        def evaluated(time: float | None) -> Scene:
            scene = scene_at(time)
            for warning in scene.warnings:
                if warning not in said:
                    said.add(warning)
                    warnings.warn(warning, BurnishWarning, stacklevel=2)
            return scene

        return times, evaluated
    scene = load(arguments.input, **(options if span is None else options | {"time": span[0]}))
    if span is None:
        return [None], lambda _: scene
    if not scene.animations:
        raise BurnishError(f"{arguments.input} has no animation to play; --turntable N shows it from all round")
    name, length = list(scene.animations.items())[chosen("animation", arguments.animation or 0, list(scene.animations))]

    def posed(time: float) -> Scene:
        with warnings.catch_warnings(action="ignore", category=BurnishWarning):  # loading gave them
            scene.pose(name, time)
        return scene

    return _times(span[0], length if span[1] is None else span[1], fps), posed


def _times(start: float, stop: float | None, fps: float) -> list[float]:
    """Up to `stop` but without it, so that a cycle loops with no frame twice."""
    if stop is None:
        raise BurnishError("a patch's motion has no end of its own; give one, as in --time 0:2")
    if stop <= start:
        raise BurnishError(f"--time must end after it starts, but it runs from {start:g} to {stop:g}")
    count = max(1, math.ceil(round((stop - start) * fps, 4)))
    if count > MOST_FRAMES:
        raise BurnishError(f"--time and --fps ask for {count:,} frames; the limit is {MOST_FRAMES:,}")
    return [start + number / fps for number in range(count)]


def _override(text: str) -> tuple[str, str]:
    pin, equals, value = text.partition("=")
    if not equals:
        raise BurnishError(f"--set takes NODE.PIN=VALUE, not {text!r}")
    return pin.strip(), value.strip()


def _point(flag: str, text: str | None) -> Any:
    if text is not None and len(re.findall(r"[^,;\s]+", text)) != 3:
        raise BurnishError(f"--{flag} must be three numbers, as in 0,1,3, not {text!r}")
    return None if text is None else Parameter(f"--{flag}", "vector", None).parse(text)


def _file_camera(scene: Scene, wanted: str) -> Camera:
    by_name = {str(index): camera for index, camera in enumerate(scene.cameras)}
    by_name |= {camera.name: camera for camera in reversed(scene.cameras) if camera.name}
    if wanted not in by_name:
        raise unknown("camera", wanted, by_name)
    return by_name[wanted]
