"""Gather what a file's animations can change, while its scene is read, into a rig and its player."""

from functools import partial
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.gltf import schema
from burnish.formats.gltf.accessors import Accessors
from burnish.formats.gltf.animation import Animations
from burnish.formats.gltf.attachments import light_in_node, light_settings, posed_lens, posed_light
from burnish.formats.gltf.document import item
from burnish.formats.gltf.nodes import Hierarchy
from burnish.formats.gltf.pointers import LIGHTS
from burnish.scene import Camera, Light, Material, SceneObject
from burnish.scene.animation.player import Player
from burnish.scene.animation.rig import Lamp, Lens, Rig, Settings, Shape, Skin
from burnish.scene.animation.skeleton import ROOT, Skeleton


class Rigging:
    """The skeleton has a node for each copy of a file's node that can move or hide, and for what those hang from."""

    def __init__(self, accessors: Accessors, hierarchy: Hierarchy, animations: Animations) -> None:
        self._accessors, self._hierarchy, self._animations = accessors, hierarchy, animations
        self._parents: list[int] = []
        self._matrices: list[np.ndarray] = []
        self._first_slots: dict[int, int] = {}
        self._fixed: dict[int, list[int]] = {}
        self.moving: dict[int, list[int]] = {}  # a file's node, and its copies in the skeleton
        self._hideable: set[int] = set()
        for index in hierarchy.order if animations.nodes else ():
            parents = hierarchy.placing_parents(index)
            if index in animations.nodes or any(parent in self.moving for parent in parents):
                above = [node for parent in parents for node in self._nodes_of(parent)] or [ROOT]
                self.moving[index] = [self._add_node(node, hierarchy.local_matrices[index]) for node in above]
                if index in animations.nodes:
                    self._first_slots |= dict.fromkeys(self.moving[index], animations.nodes[index])
                if index in animations.hiding or not self._hideable.isdisjoint(parents):
                    self._hideable.add(index)
        self._skins: dict[int, Skin] = {}
        self._objects: list[SceneObject] = []
        self._offsets: list[np.ndarray] = []
        self._carriers: dict[int, int] = {}
        self._hidden_by: dict[int, int] = {}
        self._shapes: list[Shape] = []
        self._materials: dict[Material, Settings] = {}
        self._lamps: list[tuple[Light, Lamp]] = []
        self._lenses: dict[Camera, Lens] = {}

    def _nodes_of(self, index: int) -> list[int]:
        if index in self.moving:
            return self.moving[index]
        if index not in self._fixed:
            self._fixed[index] = [self._add_node(ROOT, world) for world in self._hierarchy.worlds[index]]
        return self._fixed[index]

    def _add_node(self, parent: int, matrix: np.ndarray) -> int:
        self._parents.append(parent)
        self._matrices.append(matrix)
        return len(self._parents) - 1

    def add_skin(self, index: int, skin: schema.Skin) -> None:
        for joint in skin.joints:
            item(self._hierarchy.worlds, joint, "nodes")
        joints = np.array([self._nodes_of(joint)[0] for joint in skin.joints])
        binds = np.tile(np.eye(4), (len(joints), 1, 1))
        if skin.inverse_bind_matrices is not None:
            given = self._accessors.read(skin.inverse_bind_matrices, "MAT4").floats(slice(len(joints)))
            if len(given) < len(joints):
                raise BurnishError(f"it has {len(joints)} joints but {len(given)} inverse bind matrices")
            binds[:, :3] = given.reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3]
        self._skins[index] = Skin(joints, binds)

    def rest_joints(self) -> dict[int, np.ndarray]:
        """Each skin's matrices, worked out as a pose works them out, so that one which stands still is seen to."""
        nodes = self._skeleton().matrices(np.array(self._animations.rest)) if self._skins else np.zeros(0)
        return {index: skin.matrices(nodes) for index, skin in self._skins.items()}

    def add_shape(self, shape: Shape) -> None:
        """`shape.skin` is the file's number."""
        skin = None if shape.skin is None else list(self._skins).index(shape.skin)
        self._shapes.append(shape._replace(skin=skin))

    def add_objects(
        self, index: int, objects: list[SceneObject], instances: np.ndarray, shape: Shape | None, is_skinned: bool
    ) -> None:
        """`objects` are each of `instances` under each copy of the file's node; for a skin, under the first alone."""
        nodes = self.moving.get(index)
        if nodes is None and shape is None:
            return
        for position, each in enumerate(objects):
            number, (copy, instance) = len(self._objects), divmod(position, len(instances))
            self._objects.append(each)
            self._offsets.append(instances[instance])
            if shape is not None:
                shape.objects.append(number)
            if nodes is not None and not is_skinned:
                self._carriers[number] = nodes[copy]
            if nodes is not None and index in self._hideable:
                self._hidden_by[number] = nodes[copy]

    def add_material(self, material: Material, settings: Settings | None) -> None:
        if settings is not None:
            self._materials[material] = settings

    def add_lights(self, index: int, number: int, described: schema.Light, lights: list[Light]) -> None:
        settings = None
        if found := self._animations.fields((*LIGHTS, number), described):
            settings = Settings(found[1], partial(posed_light, found[0], found[0].changing(light_settings)))
        for light, node in self._with_nodes(index, lights, settings):
            lamp = Lamp(node, light_in_node(described), settings, described.intensity, index in self._hideable)
            self._lamps.append((light, lamp))

    def add_cameras(self, index: int, number: int, described: schema.Camera, cameras: list[Camera]) -> None:
        found = self._animations.fields(("cameras", number), described)
        settings = found and Settings(found[1], partial(posed_lens, found[0]))
        for camera, node in self._with_nodes(index, cameras, settings):
            self._lenses[camera] = Lens(node, camera, settings)

    def _with_nodes(self, index: int, copies: list[Any], settings: Settings | None) -> list[tuple[Any, int | None]]:
        if index in self.moving:
            return list(zip(copies, self.moving[index], strict=False))
        return [(each, None) for each in copies if settings]

    def _skeleton(self) -> Skeleton:
        return Skeleton(self._parents, self._matrices, self._first_slots)

    def player(self) -> Player:
        rig = Rig(
            self._animations.clips,
            np.array(self._animations.rest, np.float64),
            self._skeleton(),
            list(self._skins.values()),
            offsets=np.reshape(self._offsets, (-1, 4, 4)),
            carried=np.array(list(self._carriers), np.intp),
            carriers=np.array(list(self._carriers.values()), np.intp),
            hidden_by=self._hidden_by,
            shapes=self._shapes,
            materials=list(self._materials.values()),
            lamps=[lamp for _, lamp in self._lamps],
            lenses=list(self._lenses.values()),
            hides=bool(self._hideable),
        )
        lights, shapes = [light for light, _ in self._lamps], [shape.rest for shape in self._shapes]
        return Player(rig, self._objects, lights, list(self._materials), list(self._lenses), shapes)
