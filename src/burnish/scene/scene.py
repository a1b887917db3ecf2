"""The scene: objects, with their light and surroundings."""

import copy
import dataclasses
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, overload

import numpy as np

from burnish.errors import BurnishError
from burnish.parameters import Checked, Parameter, setting
from burnish.scene.animation.player import Choice, Player, lengths, poses, rebound, warn_of
from burnish.scene.camera import Camera
from burnish.scene.environment import Environment
from burnish.scene.group import Group
from burnish.scene.instances import Instances
from burnish.scene.lights import Light
from burnish.scene.material import Material
from burnish.scene.mesh import Mesh
from burnish.scene.objects import IDENTITY, SceneObject, checked_label, checked_transform
from burnish.scene.placing import moved_settings, spatial_settings
from burnish.scene.preview import scene_preview
from burnish.scene.texture import Texture, load_photo

MOST_TRIANGLES = 1_000_000_000  # with every instance counted; three vertices each must fit in 32 bits
_BACKGROUND = Parameter("background ('transparent', 'env', a photo or a colour)", "color", None, low=0)
_POINTS_AT_ONCE = 1 << 20


@dataclass
class Ground(Checked):
    """A floor that shows nothing but the shadows which fall on it."""

    height: float | None = setting("number", None, "Its y; without one, that of the scene's lowest point.")
    strength: float = setting("number", 1.0, "How dark its shadows are.", 0, 1)


@dataclass(eq=False, repr=False)
class Scene(Checked):
    """An object's value in the `id` pass is its index in `objects` plus one. Groups' members are in that list too."""

    objects: list[SceneObject] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    environment: Environment | None = None
    background: Any = "transparent"  # or "env", a colour, or a photo as a Texture
    background_blur: float = setting("number", 0.0, "Blurs an `env` background as this roughness would.", 0, 1)
    ground: bool | Ground = setting("bool", False, "Catch shadows on an otherwise transparent floor under the scene.")
    camera: Camera | None = None  # taken when a render is given none
    cameras: list[Camera] = field(default_factory=list)  # all that the file held
    warnings: list[str] = field(default_factory=list)  # what was repaired or left out while loading
    _: KW_ONLY
    exposure: float = setting("number", 0.0, "Stops by which the picture is brightened, unless a render says.", -64, 64)
    players: list[Player] = field(default_factory=list)  # what `pose` plays; readers set it

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "background":
            value = _checked_background(value)
        elif name in ("objects", "lights"):
            value = list(value)
            if name == "objects":
                self._instances.follow(value)
        elif name in ("environment", "camera") and value is not None:
            wanted = Environment if name == "environment" else Camera
            if not isinstance(value, wanted):
                raise BurnishError(f"a scene's {name} must be None or a bn.{wanted.__name__}, not {value!r:.60}")
        elif name == "ground" and not isinstance(value, bool | np.bool_):
            if not isinstance(value, Ground):
                raise BurnishError(f"ground must be true or false, or a bn.Ground, not {value!r:.60}")
            self.__dict__[name] = value
            return
        super().__setattr__(name, value)

    @property
    def _instances(self) -> Instances:
        return self.__dict__.get("_numbering") or self.__dict__.setdefault("_numbering", Instances())

    @property
    def groups(self) -> list[Group]:
        """The models that were added."""
        self.checked_objects()
        return list(self._instances.groups)

    @property
    def animations(self) -> dict[str, float]:
        """The names and lengths in seconds of the scene's animations, and of its groups'."""
        return lengths([*self.players, *(player for group in self.groups for player in group._players)])

    def pose(self, animation: Choice = None, time: float | None = None) -> None:
        """Pose all that has this animation, as loading it at this time would. With neither, all returns to rest."""
        warn_of(self._pose(animation, time))

    def posed(self, animation: Choice = None, time: float | None = None) -> "Scene":
        """A `copy` in this pose. What the animation leaves out is in its `warnings`."""
        scene = self.copy()
        scene.warnings += scene._pose(animation, time)
        return scene

    def _pose(self, animation: Choice, time: float | None) -> list[str]:
        groups = [group for group in self.groups if group._players]
        found = poses([*self.players, *(player for group in groups for player in group._players)], animation, time)
        for group in groups:
            group._note_edits()
        for player in self.players:
            if player in found and (replaced := player.apply(found[player])):
                self.cameras[:] = [replaced.get(id(camera), camera) for camera in self.cameras]
                self.camera = replaced.get(id(self.camera), self.camera)
        for group in groups:
            group._take(found)
        return [warning for pose in found.values() for warning in pose.warnings]

    def copy(self) -> "Scene":
        """A scene that can be edited and posed apart from this one, and that shares its meshes and materials."""
        twins: dict[int, Any] = {}
        groups = [group._twin(twins) for group in self.groups]
        for each in (*self.objects, *self.lights):
            if id(each) not in twins:
                twins[id(each)] = copy.copy(each)
        objects = [twins[id(item)] for item in self.objects]
        scene = dataclasses.replace(
            self,
            objects=objects,
            lights=[twins[id(light)] for light in self.lights],
            environment=copy.copy(self.environment),
            ground=copy.copy(self.ground),
            cameras=list(self.cameras),
            warnings=list(self.warnings),
            players=rebound([(player, IDENTITY) for player in self.players], twins, objects),
        )
        for group in groups:
            scene._instances.keep(group)
            group._join(scene)
        return scene

    @overload
    def add(self, item: Light) -> Light: ...
    @overload
    def add(
        self,
        item: Mesh | SceneObject,
        material: Material | None = None,
        transform: Any = None,
        name: str = "",
        *,
        label: int | None = None,
    ) -> SceneObject: ...
    @overload
    def add(
        self,
        item: "Scene | Group",
        material: Material | None = None,
        transform: Any = None,
        name: str = "",
        *,
        label: int | None = None,
    ) -> Group: ...
    def add(
        self, item: Any, material: Any = None, transform: Any = None, name: str = "", *, label: int | None = None
    ) -> Any:
        """Add a lamp, a mesh, an object, or a whole model, which becomes a `Group`. Returns what was added.

        An object that is already in a scene is copied before it is given another material, transform, name or label.
        A lamp that is given a transform is copied too, so that one lamp can be put in many places.
        """
        if isinstance(item, Mesh) or not isinstance(item, Light | Scene | Group | SceneObject):
            item = SceneObject(item, material, transform, name, label=checked_label(label))
            self._instances.add(item)
            self.objects.append(item)
            return item
        given = {"material": material, "transform": transform, "name": name or None, "label": label}
        given = {key: value for key, value in given.items() if value is not None}
        if isinstance(item, Light):
            if transform is not None:
                item = copy.copy(item)
                vars(item).update(moved_settings(spatial_settings(item), checked_transform(transform)))
            self.lights.append(item)
            return item
        if isinstance(item, Scene | Group):
            return self._add_group(item, given)
        if given or item.group:
            SceneObject(item.mesh, material, transform, label=checked_label(label))  # refuses before anything changes
            item = item.alone() if item.instance else item
            for key, value in given.items():
                setattr(item, key, value)
        self._instances.add(item)
        self.objects.append(item)
        return item

    def _add_group(self, model: "Scene | Group", given: dict[str, Any]) -> Group:
        checked_transform(given.get("transform"))  # both refuse before anything changes
        checked_label(given.get("label"))
        group = Group(model) if isinstance(model, Scene) else model
        if group.scene:  # a group that was removed comes back; one that is in a scene is copied
            group = group._twin({})
            group.__dict__["instance"] = 0
        if (material := given.pop("material", None)) is not None:
            for item in group.objects:
                item.material = material
        for key, value in given.items():
            setattr(group, key, value)
        group._join(self)
        self._instances.add(group)
        self.objects.extend(group.objects)
        self.lights.extend(group.lights if group.visible else ())
        return group

    def remove(self, item: SceneObject | Group | Light) -> None:
        """Take out an object, a group or a lamp. Later objects move up in the `id` pass, and keep their `instance`."""
        if isinstance(item, Group) and item in self.groups:
            self.objects[:] = [each for each in self.objects if each.group is not item]
            item._switch_lights(self, False)
            item._join(None)
            self._instances.drop(item)
            self.checked_objects()  # lets go of its objects
            return
        among: list[Any] = self.lights if isinstance(item, Light) else self.objects
        kept = [each for each in among if each is not item]
        if len(kept) == len(among):
            raise BurnishError(f"cannot remove {item!r:.80}: it is not in this scene")
        for group in self.groups if isinstance(item, Light) else filter(None, [getattr(item, "group", None)]):
            group._release(item)
        among[:] = kept
        self.checked_objects()  # lets go of it

    def refill(self, objects: list[SceneObject]) -> None:
        """Replace all objects, and number their instances from 1 whatever numbers they had."""
        self.__dict__.update(objects=objects, _numbering=Instances.of(objects))

    def checked_objects(self) -> list[SceneObject]:
        """`objects`, each with its `instance`, or an error that names a wrong thing in the list."""
        self._instances.follow(self.objects)
        return self.objects

    def check_limits(self) -> None:
        total = sum(len(item.mesh.indices) for item in self.checked_objects() if item.shown)
        if total > MOST_TRIANGLES:
            raise BurnishError(f"the scene has {total:,} triangles, instances counted; the limit is {MOST_TRIANGLES:,}")

    def world_points(self) -> Iterator[np.ndarray]:
        """Every vertex of every shown object in world space, as arrays of bounded size whose last axis is x, y, z."""
        self.check_limits()
        placed: defaultdict[Mesh, list[np.ndarray]] = defaultdict(list)
        for item in self.objects:
            if item.shown and len(item.mesh.indices):
                placed[item.mesh].append(item.transform)
        for mesh, matrices in placed.items():
            transforms = np.array(matrices)
            origins = transforms[:, :3, :3] @ mesh.origin + transforms[:, :3, 3]
            step = max(1, _POINTS_AT_ONCE // len(mesh.offsets))
            for start in range(0, len(transforms), step):
                some = slice(start, start + step)
                yield np.swapaxes(transforms[some, :3, :3] @ mesh.offsets.T + origins[some, :, None], 1, 2)

    def bounds(self) -> np.ndarray:
        """The lowest and highest corners of the box round what is shown, 2×3. Zero for an empty scene."""
        corners = [(points.min((0, 1)), points.max((0, 1))) for points in self.world_points()]
        return np.array([np.min(corners, (0, 1)), np.max(corners, (0, 1))]) if corners else np.zeros((2, 3))

    def bounding_sphere(self) -> tuple[np.ndarray, float]:
        """The centre of `bounds`, and the distance from it to the farthest vertex (1 if there is none)."""
        center = self.bounds().mean(0)
        reach = max((((points - center) ** 2).sum(-1).max() for points in self.world_points()), default=0.0)
        return center, float(np.sqrt(reach)) or 1.0

    def _repr_png_(self) -> bytes | None:
        return scene_preview(self)

    def __copy__(self) -> "Scene":
        return dataclasses.replace(self)  # with lists and a numbering of its own

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for group in self.groups:
            if group.scene is None:
                group._join(self)

    def __repr__(self) -> str:
        return f"Scene({len(self.objects)} objects, {len(self.lights)} lights)"


def _checked_background(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return load_photo(value)
    if isinstance(value, Texture):
        return value
    if (hasattr(value, "__array_interface__") or hasattr(value, "__array__")) and np.ndim(value) >= 2:
        return Texture(value)
    word = value.strip().lower() if isinstance(value, str) else "transparent" if value is None else ""
    return word if word in ("transparent", "env") else _BACKGROUND.check(value)
