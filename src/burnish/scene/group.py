"""A model in a scene: objects and lamps that move, hide and leave together."""

import copy
import weakref
from functools import cached_property
from operator import is_
from typing import TYPE_CHECKING, Any

import numpy as np

from burnish.errors import BurnishError
from burnish.scene.animation.player import Choice, Player, Pose, lengths, poses, rebound, warn_of
from burnish.scene.arrays import frozen
from burnish.scene.camera import Camera
from burnish.scene.lights import Light
from burnish.scene.objects import IDENTITY, VISIBLE, SceneObject, checked_label, checked_transform, warn_of_unknown
from burnish.scene.placing import moved_camera, moved_settings, spatial_settings

if TYPE_CHECKING:
    from burnish.scene.scene import Scene

_SETTINGS = ("transform", "visible", "label", "name")


class Group:
    """What `scene.add(model)` gives: copies of the model's objects and lamps, which share its meshes and materials.

    `transform` leads from the model's space to the world. The members have one value in the `instance` pass.
    """

    objects: list[SceneObject]
    lights: list[Light]
    transform: np.ndarray = IDENTITY
    name: str = ""
    visible: bool = True
    label: int = 0
    instance: int = 0
    _scene: "weakref.ref[Scene] | None" = None
    _cameras: list[Camera]
    # Where the members are in the model's space, and what they were last given in the world's.
    _local: np.ndarray
    _placed: list[np.ndarray]
    _local_lights: list[dict[str, Any]]
    _placed_lights: list[dict[str, Any]]

    def __init__(self, model: "Scene") -> None:
        """`Scene.add` is the way in for users."""
        groups, parts = model.groups, model.objects
        objects, lights = list(map(SceneObject.alone, parts)), list(map(copy.copy, model.lights))
        placed, lamps = [part.transform for part in parts], list(map(spatial_settings, lights))
        players = [(player, IDENTITY) for player in model.players]
        for group in groups:
            players += [(player, group.transform) for player in group._players]
        twins = dict(zip(map(id, parts + model.lights), [*objects, *lights], strict=True)) if players else {}
        self.__dict__.update(
            objects=objects,
            lights=lights,
            _cameras=list(model.cameras),
            _players=rebound(players, twins, objects) if players else [],
            _local=np.array(placed) if placed else np.empty((0, 4, 4)),
            _placed=placed,
            _local_lights=lamps,
            _placed_lights=list(lamps),
        )
        self._link()

    def placed_copy(self, transform: np.ndarray, name: str, label: int) -> "Group":
        """For making thousands from one group that is never edited. The arguments are taken unchecked."""
        if self.lights or any(player.materials for player in self._players):
            twin = self._twin({})
        else:
            objects, twin = list(map(SceneObject.alone, self.objects)), object.__new__(Group)
            twin.__dict__.update(self.__dict__, objects=objects, lights=[])
            if self._players:
                del twin.__dict__["_players"]
                twin.__dict__["_origin"] = self, *objects
            twin._link()
        twin._place(transform)
        twin.__dict__["name"] = name
        if label:
            twin.label = label
        return twin

    @cached_property
    def _players(self) -> list[Player]:
        """A `placed_copy` gets its own when it first needs them."""
        original, *objects = self.__dict__.pop("_origin")
        twins = dict(zip(map(id, original.objects), objects, strict=True))
        return [player.rebound(twins) for player in original._players]

    @property
    def scene(self) -> "Scene | None":
        """The scene that it is in."""
        return self._scene() if self._scene else None

    @property
    def cameras(self) -> list[Camera]:
        """The model's own cameras, where they now are in the world."""
        return [moved_camera(camera, self.transform) for camera in self._cameras]

    @property
    def animations(self) -> dict[str, float]:
        """The names of the model's animations, and their lengths in seconds."""
        return lengths(self._players)

    def pose(self, animation: Choice = None, time: float | None = None) -> None:
        """Pose the model as loading it at this time would. With neither argument, it returns to rest."""
        found = poses(self._players, animation, time)
        self._note_edits()
        self._take(found)
        warn_of([warning for pose in found.values() for warning in pose.warnings])

    def _take(self, found: dict[Player, Pose]) -> None:
        """Players write in the model's space, from which the members are then placed."""
        for player in self._players:
            if player in found and (replaced := player.apply(found[player])):
                self.__dict__["_cameras"] = [replaced.get(id(camera), camera) for camera in self._cameras]
        if self._note_edits(IDENTITY):
            self._place(self.transform)

    def _twin(self, twins: dict[int, Any]) -> "Group":
        """A copy in no scene. Its members are added to `twins`, by the `id` of their originals."""
        self._note_edits()
        state = {name: copy.copy(value) for name, value in self.__getstate__().items()}
        for name in ("objects", "lights"):
            state[name] = [twins.setdefault(id(member), copy.copy(member)) for member in state[name]]
        state["_players"] = rebound([(player, IDENTITY) for player in self._players], twins, state["objects"])
        twin = object.__new__(Group)
        twin.__setstate__(state)
        return twin

    def remove(self) -> None:
        """Take the group out of its scene."""
        if (scene := self.scene) is None:
            raise BurnishError(f"{self!r} is in no scene")
        scene.remove(self)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "transform":
            matrix = checked_transform(value)
            self._note_edits()
            self._place(matrix)
        elif name in ("visible", "label"):
            self.__dict__[name] = VISIBLE.check(value) if name == "visible" else checked_label(value)
            for item in self.objects:
                item._inherit(self)
            if name == "visible" and self.lights and (scene := self.scene):
                self._switch_lights(scene, self.visible)
        elif name in ("objects", "lights", "cameras", "animations", "instance", "scene"):
            raise BurnishError(f"a group's {name} cannot be set; these can: {', '.join(_SETTINGS)}")
        else:
            if name not in _SETTINGS:
                warn_of_unknown("group", name, _SETTINGS)
            self.__dict__[name] = value

    def _note_edits(self, model_from_world: np.ndarray | None = None) -> bool:
        """A member that was moved by itself keeps its new place within the group. True if any was."""
        now = [item.transform for item in self.objects]
        if len(now) != len(self._placed) or len(self.lights) != len(self._placed_lights):
            raise BurnishError("a group's list of objects or lights was edited; use scene.add and scene.remove")
        lamps = [spatial_settings(light) for light in self.lights]
        moved_lamps = [
            index
            for index, (lamp, placed) in enumerate(zip(lamps, self._placed_lights, strict=True))
            if not all(value is placed.get(name) for name, value in lamp.items())
        ]
        if not moved_lamps and all(map(is_, now, self._placed)):
            return False
        matrix = self._model_from_world() if model_from_world is None else model_from_world
        if moved := [index for index, transform in enumerate(now) if transform is not self._placed[index]]:
            self.__dict__["_local"] = self._local.copy()  # copies of a group share it
            self._local[moved] = matrix @ np.array([now[index] for index in moved])
        for index in moved_lamps:
            self._local_lights[index] = moved_settings(lamps[index], matrix)
        self.__dict__.update(_placed=now, _placed_lights=lamps)
        return True

    def _model_from_world(self) -> np.ndarray:
        inverse = IDENTITY.copy()
        inverse[:3, :3] = np.linalg.pinv(self.transform[:3, :3])  # a group may be scaled to nothing
        inverse[:3, 3] = -inverse[:3, :3] @ self.transform[:3, 3]
        return inverse

    def _place(self, matrix: np.ndarray) -> None:
        matrices, placed = frozen(matrix @ self._local), []
        for index, item in enumerate(self.objects):  # indexing is quicker than iterating over an array
            placed.append(matrices[index])
            item.__dict__["transform"] = placed[-1]
        for index, light in enumerate(self.lights):
            self._placed_lights[index] = moved_settings(self._local_lights[index], matrix)
            light.__dict__.update(self._placed_lights[index])
        self.__dict__.update(transform=matrix, _placed=placed)

    def _release(self, member: object) -> None:
        """Forget a member that was removed from the scene by itself."""
        for index in [index for index, item in enumerate(self.objects) if item is member]:
            item = self.objects.pop(index)
            del self._placed[index], item.__dict__["_group"]
            self.__dict__["_local"] = np.delete(self._local, index, axis=0)
            item._inherit(None)
        for index in [index for index, light in enumerate(self.lights) if light is member]:
            del self.lights[index], self._local_lights[index], self._placed_lights[index]

    def _switch_lights(self, scene: "Scene", on: bool) -> None:
        own = set(map(id, self.lights))  # lamps that are alike compare equal
        scene.lights[:] = [light for light in scene.lights if id(light) not in own] + (self.lights if on else [])

    def _join(self, scene: "Scene | None") -> None:
        self.__dict__["_scene"] = scene and weakref.ref(scene)

    def _link(self) -> None:
        link = weakref.ref(self)
        for item in self.objects:
            item.__dict__["_group"] = link

    def __copy__(self) -> "Group":
        return self._twin({})  # an object is a member of one group only

    def __getstate__(self) -> dict[str, Any]:
        state = {"_players": self._players, **self.__dict__}
        return {name: value for name, value in state.items() if name != "_scene"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        frozen(self.transform)
        self._link()

    def __repr__(self) -> str:
        return f"Group({self.name!r}, {len(self.objects)} objects, {len(self.lights)} lights)"
