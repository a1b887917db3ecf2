"""Posing the objects, lamps, materials and cameras of one scene or group."""

import copy
import dataclasses
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from burnish.errors import BurnishError, BurnishWarning
from burnish.parameters import Parameter, chosen
from burnish.scene.animation.rig import Lamp, Lens, Rig, ShapeState
from burnish.scene.arrays import frozen
from burnish.scene.camera import Camera
from burnish.scene.lights import Light
from burnish.scene.material import Material
from burnish.scene.objects import IDENTITY, SceneObject
from burnish.scene.placing import moved_settings, rigid

TIME = Parameter("time", "number", 0.0, "Seconds.")
Choice = int | str | None

_LARGEST = float(np.finfo(np.float32).max)


@dataclass(eq=False)
class Pose:
    """All the edits of one pose. They are worked out before any is made, so that an error changes nothing."""

    transforms: dict[int, np.ndarray] = field(default_factory=dict)
    visible: dict[int, bool] = field(default_factory=dict)
    shapes: list[ShapeState] = field(default_factory=list)
    materials: list[tuple[list[float], dict[str, Any]]] = field(default_factory=list)  # inputs, and settings
    lights: list[dict[str, Any]] = field(default_factory=list)
    cameras: list[Camera] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Player:
    rig: Rig
    objects: list[SceneObject]
    lights: list[Light]
    materials: list[Material]
    cameras: list[Camera]
    shapes: list[ShapeState]  # as they now are
    placement: np.ndarray = field(default_factory=lambda: IDENTITY)  # from the model's space to its owner's
    material_inputs: list[list[float]] = field(default_factory=list)

    def clip_for(self, animation: Choice, time: float | None) -> str | None:
        """A time alone takes the first clip, and with neither the model is at rest."""
        names = list(self.rig.clips)
        return None if animation is None and time is None else names[chosen("animation", animation or 0, names)]

    def pose(self, clip: str | None, time: float) -> Pose:
        rig, values, pose = self.rig, self.rig.rest.copy(), Pose()
        with np.errstate(all="ignore"):  # what overflows is refused where it is used
            if clip is not None:
                rig.clips[clip].sample(time, values)
            nodes = rig.skeleton.matrices(values)
            if len(rig.carried):
                self._place(pose, rig.carried.tolist(), nodes.take(rig.carriers, axis=0) @ rig.offsets[rig.carried])
            joints = [skin.matrices(nodes) for skin in rig.skins]
            for shape, last in zip(rig.shapes, self.shapes, strict=True):
                now = shape.at(values[shape.weights], None if shape.skin is None else joints[shape.skin], last)
                pose.shapes.append(now)
                if now.frame is not None or last.frame is not None:
                    frame = IDENTITY if now.frame is None else now.frame
                    self._place(pose, shape.objects, rig.offsets[shape.objects] @ frame)
            visible = rig.skeleton.visibility(values) if rig.hides else None
            if visible is not None:
                pose.visible = {number: bool(visible[node]) for number, node in rig.hidden_by.items()}
            for number, settings in enumerate(rig.materials):
                inputs = values[settings.slots].tolist()
                is_same = self.material_inputs[number : number + 1] == [inputs]
                pose.materials.append((inputs, {} if is_same else settings.of(inputs)))
            pose.lights = [self._lamp(lamp, values, nodes, visible) for lamp in rig.lamps]
            pose.cameras = [self._camera(lens, values, nodes) for lens in rig.lenses]
        return pose

    def _place(self, pose: Pose, objects: list[int], matrices: np.ndarray) -> None:
        pose.transforms.update(zip(objects, frozen(self._placed(matrices)), strict=True))

    def _placed(self, matrices: np.ndarray) -> np.ndarray:
        matrices = self.placement @ matrices
        if not np.abs(matrices).max() < _LARGEST:
            raise BurnishError("a node's transform is NaN, or too large for 32-bit floats")
        return matrices

    def _lamp(self, lamp: Lamp, values: np.ndarray, nodes: np.ndarray, visible: np.ndarray | None) -> dict[str, Any]:
        settings = lamp.settings.of(values[lamp.settings.slots].tolist()) if lamp.settings else {}
        if lamp.node is not None:
            settings |= moved_settings(lamp.spatial, self._placed(nodes[lamp.node]))
            if visible is not None and lamp.can_hide:
                settings["intensity"] = settings.get("intensity", lamp.intensity) * bool(visible[lamp.node])
        return settings

    def _camera(self, lens: Lens, values: np.ndarray, nodes: np.ndarray) -> Camera:
        settings = lens.settings.of(values[lens.settings.slots].tolist()) if lens.settings else {}
        matrix = lens.rest.world_from_camera
        if lens.node is not None and np.linalg.det(nodes[lens.node]):  # scaled to nothing, it would face no way
            matrix = nodes[lens.node]
        return dataclasses.replace(lens.rest, world_from_camera=rigid(self._placed(matrix)), **settings)

    def apply(self, pose: Pose) -> dict[int, Camera]:
        """Make the edits. Cameras never change, so the new ones are returned, by the `id` of the old."""
        for number, transform in pose.transforms.items():
            self.objects[number].__dict__["transform"] = transform
        for number, visible in pose.visible.items():
            self.objects[number].visible = visible
        for shape, state in zip(self.rig.shapes, pose.shapes, strict=True):
            for number in shape.objects:
                self.objects[number].__dict__["mesh"] = state.mesh
        for material, (_, settings) in zip(self.materials, pose.materials, strict=True):
            if settings:
                merged = material.values | settings
                material.__dict__["values"] = {name: value for name, value in merged.items() if value is not None}
        for light, settings in zip(self.lights, pose.lights, strict=True):
            light.__dict__.update(settings)
        replaced = dict(zip(map(id, self.cameras), pose.cameras, strict=True))
        self.shapes, self.cameras = pose.shapes, pose.cameras
        self.material_inputs = [inputs for inputs, _ in pose.materials]
        return replaced

    def rebound(self, twins: dict[int, Any], matrix: np.ndarray = IDENTITY) -> "Player":
        """A player for the copies in `twins`, by the `id` of their originals, in the space that `matrix` leads to.

        What has no copy gets one, which is added to `twins`.
        """
        return Player(
            self.rig,
            _twins_of(self.objects, twins, copy.copy),
            _twins_of(self.lights, twins, copy.copy),
            _twins_of(self.materials, twins, Material.replace),
            _twins_of(self.cameras, twins, lambda camera: camera),
            self.shapes,
            self.placement if matrix is IDENTITY else matrix @ self.placement,
            self.material_inputs,
        )


def _twins_of(originals: list[Any], twins: dict[int, Any], make: Callable[[Any], Any]) -> list[Any]:
    if not originals:
        return []
    return [twins.get(id(each)) or twins.setdefault(id(each), make(each)) for each in originals]


def lengths(players: Iterable[Player]) -> dict[str, float]:
    """Each animation's length in seconds. Where models have one of the same name, the longest."""
    found: dict[str, float] = {}
    for player in players:
        for name, clip in player.rig.clips.items():
            found[name] = max(found.get(name, 0.0), clip.duration)
    return found


def poses(players: Sequence[Player], animation: Choice, time: float | None) -> dict[Player, Pose]:
    """A pose for each of the players that has this animation. At least one must."""
    seconds = 0.0 if time is None else TIME.check(time)
    if animation is not None:
        names = list(lengths(players))
        animation = names[chosen("animation", animation, names)]
        players = [player for player in players if animation in player.rig.clips]
    found = {}
    for player in players:
        name = player.clip_for(animation, time)
        try:
            found[player] = player.pose(name, seconds)
        except BurnishError as error:
            raise BurnishError(f"cannot pose {name!r} at {seconds:g} s: {error}") from None
        for place, problem, remedy in () if name is None else player.rig.clips[name].warnings:
            found[player].warnings.append(f"animation {name!r}: {place}: {problem}; {remedy}")
    return found


def warn_of(messages: list[str]) -> None:
    for message in dict.fromkeys(messages):
        warnings.warn(message, BurnishWarning, stacklevel=3)


def rebound(
    players: Iterable[tuple[Player, np.ndarray]], twins: dict[int, Any], objects: list[SceneObject]
) -> list[Player]:
    """`Player.rebound` for each, where the copied `objects` also get their own copies of animated materials."""
    copies = [player.rebound(twins, matrix) for player, matrix in players]
    if any(player.materials for player in copies):
        for item in objects:
            item.material = twins.get(id(item.material), item.material)
    return copies
