"""A glTF file as a Scene: choose, pose, check the limits, then read meshes while the images decode."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.contents import Contents, Selection, chosen
from burnish.formats.gltf import schema
from burnish.formats.gltf.accessors import Accessors
from burnish.formats.gltf.animation import durations, posed
from burnish.formats.gltf.attachments import placed_camera, placed_light
from burnish.formats.gltf.document import Document, item
from burnish.formats.gltf.materials import Materials
from burnish.formats.gltf.nodes import Hierarchy, instance_count, instance_matrices
from burnish.formats.gltf.primitives import PrimitiveReader, declared_size, influence_sets
from burnish.formats.gltf.skinning import joint_matrices
from burnish.formats.gltf.textures import Textures
from burnish.formats.image_pool import ImagePool
from burnish.formats.limits import check_limit
from burnish.formats.materials import material_for
from burnish.formats.source import Source
from burnish.scene import Material, Mesh, Scene, SceneObject

_IDENTITY = np.eye(4)[None]


class Shape(NamedTuple):
    """What decides a node's vertices. Nodes with the same shape share their Meshes."""

    mesh: int
    weights: tuple[float, ...]
    skin: int | None


class Part(NamedTuple):
    mesh: Mesh
    material: int | None
    is_skinned: bool


def read_gltf(source: Source, data: bytes, selection: Selection) -> Contents:
    document = Document(source, data)
    gltf, accessors = document.gltf, Accessors(document)
    with ImagePool(source) as pool:
        scene = _SceneReader(document, accessors, Materials(document, Textures(document, pool)), selection).read()
    return Contents(
        scene,
        "glTF",
        generator=gltf.asset.generator if gltf.asset else "",
        scenes=_names(gltf.scenes),
        animations=durations(source, accessors, gltf.animations),
        variants=_names(gltf.extensions.variants.variants),
        extensions=document.extensions,
    )


def _names(items: tuple[schema.Named, ...]) -> list[str]:
    return [named.name for named in items]


class _SceneReader:
    def __init__(self, document: Document, accessors: Accessors, materials: Materials, selection: Selection) -> None:
        self._document, self._gltf, self._source = document, document.gltf, document.source
        self._accessors, self._materials = accessors, materials
        variants = _names(self._gltf.extensions.variants.variants)
        self._variant = None if selection.variant is None else chosen("variant", selection.variant, variants)
        self._hierarchy = Hierarchy(self._source, self._gltf.nodes, self._roots(selection))
        self._nodes = self._posed_nodes(selection)

    def read(self) -> Scene:
        shapes = {index: self._shape(index) for index in self._hierarchy.shown if self._nodes[index].mesh is not None}
        self._check_limits(shapes)
        distinct = dict.fromkeys(shapes.values())
        for shape in distinct:
            for primitive in self._gltf.meshes[shape.mesh].primitives:
                self._materials.needs(self._material_index(primitive))
        worlds = self._hierarchy.world_matrices(self._nodes)
        parts = {shape: self._parts(shape, worlds) for shape in distinct}

        scene = Scene()
        unlit_twins: dict[Material, Material] = {}
        for index, shape in shapes.items():
            for part in parts[shape]:
                material = material_for(part.mesh, self._materials.material(part.material), unlit_twins)
                name = self._nodes[index].name or self._gltf.meshes[shape.mesh].name
                with self._source.at(f"nodes[{index}]"):
                    places = self._places(self._nodes[index], _IDENTITY if part.is_skinned else worlds[index])
                    scene.objects.extend(SceneObject(part.mesh, material, place, name) for place in places)
        for index in self._hierarchy.shown:
            self._attach(scene, index, worlds[index])
        return scene

    def _roots(self, selection: Selection) -> tuple[int, ...] | None:
        scenes = self._gltf.scenes
        if selection.scene is not None:
            return scenes[chosen("scene", selection.scene, _names(scenes))].nodes
        return item(scenes, self._gltf.scene, "scenes").nodes if scenes else None

    def _posed_nodes(self, selection: Selection) -> list[schema.Node]:
        nodes, animations = list(self._gltf.nodes), self._gltf.animations
        if selection.animation is None and (selection.time is None or not animations):
            return nodes
        index = 0 if selection.animation is None else chosen("animation", selection.animation, _names(animations))
        with self._source.at(f"animations[{index}]"):
            return posed(self._source, self._accessors, nodes, animations[index], selection.time or 0.0)

    def _shape(self, index: int) -> Shape:
        node = self._nodes[index]
        with self._source.at(f"nodes[{index}]"):
            mesh = item(self._gltf.meshes, node.mesh or 0, "meshes")
        weights = node.weights or mesh.weights
        return Shape(node.mesh or 0, weights if any(weights) else (), node.skin)

    def _check_limits(self, shapes: dict[int, Shape]) -> None:
        sizes = {mesh: self._declared_size(mesh) for mesh in dict.fromkeys(shape.mesh for shape in shapes.values())}
        objects = drawn = 0
        for index, shape in shapes.items():
            with self._source.at(f"nodes[{index}]"):
                instances = instance_count(self._accessors, self._nodes[index].extensions.instancing)
            objects += self._hierarchy.copies[index] * instances * len(self._gltf.meshes[shape.mesh].primitives)
            drawn += self._hierarchy.copies[index] * instances * sizes[shape.mesh][1]
        distinct = set(shapes.values())
        check_limit("triangles", sum(sizes[shape.mesh][1] for shape in distinct))
        check_limit("vertices", sum(sizes[shape.mesh][0] for shape in distinct))
        morphed = sum(sizes[shape.mesh][0] * sum(map(bool, shape.weights)) for shape in distinct)
        check_limit("morphed vertices over all targets", morphed)
        check_limit("objects", objects)
        check_limit("triangles over all instances", drawn)

    def _declared_size(self, mesh: int) -> tuple[int, int]:
        with self._source.at(f"meshes[{mesh}]"):
            sizes = [declared_size(self._accessors, primitive) for primitive in self._gltf.meshes[mesh].primitives]
        return sum(size[0] for size in sizes), sum(size[1] for size in sizes)

    def _material_index(self, primitive: schema.Primitive) -> int | None:
        mappings = primitive.extensions.variants.mappings if primitive.extensions.variants else ()
        return next((each.material for each in mappings if self._variant in each.variants), primitive.material)

    def _parts(self, shape: Shape, worlds: list[np.ndarray]) -> list[Part]:
        skin = None
        if shape.skin is not None:
            described = item(self._gltf.skins, shape.skin, "skins")
            with self._source.at(f"skins[{shape.skin}]"):
                skin = joint_matrices(self._accessors, described, worlds)
        parts = []
        for number, primitive in enumerate(self._gltf.meshes[shape.mesh].primitives):
            with self._source.at(f"meshes[{shape.mesh}].primitives[{number}]"):
                joints = skin if influence_sets(primitive) else None
                if skin is not None and joints is None:
                    self._source.warn("it has a skin but no joints and weights", "it moves with its node")
                material = self._material_index(primitive)
                reader = PrimitiveReader(self._document, self._accessors, primitive)
                if (mesh := reader.mesh(self._materials.needs(material), shape.weights, joints)) is not None:
                    parts.append(Part(mesh, material, joints is not None))
        return parts

    def _places(self, node: schema.Node, worlds: np.ndarray) -> np.ndarray:
        if node.extensions.instancing is not None:
            instances = instance_matrices(self._source, self._accessors, node.extensions.instancing)
            worlds = (worlds[:, None] @ instances).reshape(-1, 4, 4)
        if not np.isfinite(worlds.astype(np.float32)).all():
            raise BurnishError("its transform is NaN, or too large for 32-bit floats")
        return worlds

    def _attach(self, scene: Scene, index: int, worlds: np.ndarray) -> None:
        node = self._nodes[index]
        if node.camera is not None:
            camera = item(self._gltf.cameras, node.camera, "cameras")
            place = partial(placed_camera, camera, node_name=node.name)
            scene.cameras += self._usable(f"cameras[{node.camera}]", place, worlds)
        if choice := node.extensions.light:
            light = item(self._gltf.extensions.lights.lights, choice.light, "lights")
            scene.lights += self._usable(f"lights[{choice.light}]", partial(placed_light, light), worlds)

    def _usable(self, name: str, place: Callable[[np.ndarray], Any], worlds: np.ndarray) -> list[Any]:
        """An impossible light or camera does not spoil the model."""
        try:
            return [place(world) for world in worlds]
        except BurnishError as error:
            with self._source.at(name):
                self._source.warn(str(error).rstrip("."), "it is left out")
            return []
