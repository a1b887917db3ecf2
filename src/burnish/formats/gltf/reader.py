"""A glTF file as a Scene: choose, check the limits, read meshes while the images decode, then pose."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.contents import Contents, Selection
from burnish.formats.gltf import schema
from burnish.formats.gltf.accessors import Accessors
from burnish.formats.gltf.animation import Animations
from burnish.formats.gltf.attachments import placed_camera, placed_light
from burnish.formats.gltf.document import Document, item
from burnish.formats.gltf.materials import Materials
from burnish.formats.gltf.nodes import Hierarchy, instance_count, instance_matrices
from burnish.formats.gltf.primitives import Part, PrimitiveReader, declared_size, influence_sets
from burnish.formats.gltf.rigging import Rigging
from burnish.formats.gltf.textures import Textures
from burnish.formats.image_pool import ImagePool
from burnish.formats.limits import check_limit
from burnish.formats.materials import material_for
from burnish.formats.sides import mark_twins, with_twins_marked
from burnish.formats.source import Source
from burnish.parameters import chosen
from burnish.scene import Material, Scene, SceneObject
from burnish.scene.animation.rig import Shape

_IDENTITY = np.eye(4)[None]


class Form(NamedTuple):
    """What decides a node's vertices at rest. Nodes with the same form share their Meshes."""

    mesh: int
    weights: tuple[float, ...]
    skin: int | None
    morphs: bool  # whether animation sets its weights


def read_gltf(source: Source, data: bytes, selection: Selection) -> Contents:
    document = Document(source, data)
    gltf, accessors = document.gltf, Accessors(document)
    animations = Animations(document, accessors)
    with ImagePool(source) as pool:
        materials = Materials(document, Textures(document, pool), animations)
        scene = _SceneReader(document, accessors, animations, materials, selection).read()
    return Contents(
        scene,
        "glTF",
        generator=gltf.asset.generator if gltf.asset else "",
        scenes=_names(gltf.scenes),
        animations=list(zip(_names(gltf.animations), scene.animations.values(), strict=True)),
        variants=_names(gltf.extensions.variants.variants),
        extensions=document.extensions,
    )


def _names(items: tuple[schema.Named, ...]) -> list[str]:
    return [named.name for named in items]


class _SceneReader:
    def __init__(
        self,
        document: Document,
        accessors: Accessors,
        animations: Animations,
        materials: Materials,
        selection: Selection,
    ) -> None:
        self._document, self._gltf, self._source = document, document.gltf, document.source
        self._accessors, self._animations, self._materials = accessors, animations, materials
        self._nodes, self._time = self._gltf.nodes, selection.time or 0.0
        variants, clips = _names(self._gltf.extensions.variants.variants), list(animations.clips)
        self._variant = None if selection.variant is None else chosen("variant", selection.variant, variants)
        self._clip = 0 if clips and selection.time is not None else None
        if selection.animation is not None:
            self._clip = chosen("animation", selection.animation, clips)
        self._hierarchy = Hierarchy(self._source, self._nodes, self._roots(selection), animations.hiding)
        self._rigging = Rigging(accessors, self._hierarchy, animations)
        self._unlit_twins: dict[Material, Material] = {}
        self._shapes: dict[tuple[int, int | None], Shape] = {}

    def read(self) -> Scene:
        forms = {index: self._form(index) for index in self._hierarchy.shown if self._nodes[index].mesh is not None}
        self._check_limits(forms)
        distinct = dict.fromkeys(forms.values())
        for form in distinct:
            for primitive in self._gltf.meshes[form.mesh].primitives:
                self._materials.needs(self._material_index(primitive))
        for index in dict.fromkeys(form.skin for form in distinct if form.skin is not None):
            described = item(self._gltf.skins, index, "skins")
            with self._source.at(f"skins[{index}]"):
                self._rigging.add_skin(index, described)
        joints = self._rigging.rest_joints()
        parts = {form: self._parts(form, None if form.skin is None else joints[form.skin]) for form in distinct}

        objects: list[SceneObject] = []
        together: defaultdict[int | None, list[SceneObject]] = defaultdict(list)  # those that cannot move apart
        for index, form in forms.items():
            for part, material in parts[form]:
                objects += (made := self._objects(index, form, part, material))
                if part.deformer is None:
                    together[index if index in self._rigging.moving else None] += made
        for each in together.values():
            mark_twins(each)
        scene = Scene(objects)
        for index in self._hierarchy.reached:
            self._attach(scene, index)
        if self._animations.clips:
            self._pose(scene)
        return scene

    def _roots(self, selection: Selection) -> tuple[int, ...] | None:
        scenes = self._gltf.scenes
        if selection.scene is not None:
            return scenes[chosen("scene", selection.scene, _names(scenes))].nodes
        return item(scenes, self._gltf.scene, "scenes").nodes if scenes else None

    def _form(self, index: int) -> Form:
        node = self._nodes[index]
        with self._source.at(f"nodes[{index}]"):
            weights = self._animations.rest_weights(index)
        return Form(node.mesh or 0, weights, node.skin, index in self._animations.weights)

    def _check_limits(self, forms: dict[int, Form]) -> None:
        sizes = {mesh: self._declared_size(mesh) for mesh in dict.fromkeys(form.mesh for form in forms.values())}
        objects = drawn = 0
        for index, form in forms.items():
            with self._source.at(f"nodes[{index}]"):
                instances = instance_count(self._accessors, self._nodes[index].extensions.instancing)
            objects += self._hierarchy.copies[index] * instances * len(self._gltf.meshes[form.mesh].primitives)
            drawn += self._hierarchy.copies[index] * instances * sizes[form.mesh][1]
        # Nodes that morph apart each have vertices of their own once they are posed.
        distinct = [form for form, _ in {(form, form.morphs and index + 1) for index, form in forms.items()}]
        check_limit("triangles", sum(sizes[form.mesh][1] for form in distinct))
        check_limit("vertices", sum(sizes[form.mesh][0] for form in distinct))
        morphed = sum(sizes[form.mesh][0] * sum(form.morphs or each != 0 for each in form.weights) for form in distinct)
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

    def _parts(self, form: Form, skin: np.ndarray | None) -> list[tuple[Part, int | None]]:
        parts = []
        for number, primitive in enumerate(self._gltf.meshes[form.mesh].primitives):
            with self._source.at(f"meshes[{form.mesh}].primitives[{number}]"):
                joints = skin if influence_sets(primitive) else None
                if skin is not None and joints is None:
                    self._source.warn("it has a skin but no joints and weights", "it moves with its node")
                material = self._material_index(primitive)
                reader = PrimitiveReader(self._document, self._accessors, primitive)
                if part := reader.part(self._materials.needs(material), np.array(form.weights), form.morphs, joints):
                    parts.append((part, material))
        # The rig keeps these meshes, so their twin faces are marked now.
        deforming = [part.rest.mesh for part, _ in parts if part.deformer]
        if deforming and any(self._materials.material(material).double_sided for _, material in parts):
            marked = dict(zip(deforming, with_twins_marked(deforming), strict=True))
            rests = [part.rest._replace(mesh=marked.get(part.rest.mesh, part.rest.mesh)) for part, _ in parts]
            return [(part._replace(rest=rest), material) for (part, material), rest in zip(parts, rests, strict=True)]
        return parts

    def _objects(self, index: int, form: Form, part: Part, material_index: int | None) -> list[SceneObject]:
        node, mesh = self._nodes[index], part.rest.mesh
        material = material_for(mesh, self._materials.material(material_index), self._unlit_twins)
        self._rigging.add_material(material, self._materials.animated(material_index))
        places, instances = _IDENTITY if part.is_skinned else self._hierarchy.worlds[index], _IDENTITY
        with self._source.at(f"nodes[{index}]"):
            if node.extensions.instancing is not None:
                instances = instance_matrices(self._source, self._accessors, node.extensions.instancing)
                places = (places[:, None] @ instances).reshape(-1, 4, 4)
            if part.rest.frame is not None:
                places = places @ part.rest.frame
            if not np.isfinite(places.astype(np.float32)).all():
                raise BurnishError("its transform is NaN, or too large for 32-bit floats")
        name = node.name or self._gltf.meshes[form.mesh].name
        objects = [SceneObject(mesh, material, place, name) for place in places]
        if self._animations.clips:
            self._rigging.add_objects(index, objects, instances, self._shape(index, form, part), part.is_skinned)
        return objects

    def _shape(self, index: int, form: Form, part: Part) -> Shape | None:
        """None for a part that no animation deforms."""
        if part.deformer is None or not (form.morphs or part.is_skinned):
            return None
        if (key := (id(part), index if form.morphs else None)) not in self._shapes:
            slots = self._animations.weights[index] if form.morphs else self._animations.allocate(form.weights)
            skin = form.skin if part.is_skinned else None
            self._shapes[key] = Shape(
                part.deformer, part.rest, part.is_mirrored, slice(slots.start, slots.stop), skin, []
            )
            self._rigging.add_shape(self._shapes[key])
        return self._shapes[key]

    def _attach(self, scene: Scene, index: int) -> None:
        node, worlds = self._nodes[index], self._hierarchy.worlds[index]
        if node.camera is not None:
            camera = item(self._gltf.cameras, node.camera, "cameras")
            cameras = self._usable(
                f"cameras[{node.camera}]", partial(placed_camera, camera, node_name=node.name), worlds
            )
            self._rigging.add_cameras(index, node.camera, camera, cameras)
            scene.cameras.extend(cameras)
        if (choice := node.extensions.light) and index in self._hierarchy.shown:
            light = item(self._gltf.extensions.lights.lights, choice.light, "lights")
            lights = self._usable(
                f"lights[{choice.light}]", partial(placed_light, light, moves=index in self._rigging.moving), worlds
            )
            self._rigging.add_lights(index, choice.light, light, lights)
            scene.lights.extend(lights)

    def _usable(self, name: str, place: Callable[[np.ndarray], Any], worlds: np.ndarray) -> list[Any]:
        """An impossible light or camera does not spoil the model."""
        try:
            return [place(world) for world in worlds]
        except BurnishError as error:
            with self._source.at(name):
                self._source.warn(str(error).rstrip("."), "it is left out")
            return []

    def _pose(self, scene: Scene) -> None:
        """Loading at a time is loading at rest and posing, so the two cannot differ."""
        player = self._rigging.player()
        scene.players = [player]
        if self._clip is None:
            if player.rig.hides:
                scene.pose()
            return
        name, clip = list(self._animations.clips.items())[self._clip]
        with self._source.at(f"animations[{self._clip}]"):
            for place, problem, remedy in clip.warnings:
                with self._source.at(place):
                    self._source.warn(problem, remedy)
            replaced = player.apply(player.pose(name, self._time))
        scene.cameras = [replaced.get(id(camera), camera) for camera in scene.cameras]
