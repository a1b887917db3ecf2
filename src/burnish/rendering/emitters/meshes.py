"""A scene's emissive meshes in a light tree. meshes.wgsl draws points on them."""

import weakref
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from burnish.color import LUMINANCE
from burnish.gpu import AssetCache, Device, Heap, Span
from burnish.rendering.emitters import tree
from burnish.rendering.emitters.maps import color_map
from burnish.rendering.emitters.patches import CLUSTERS, Patches
from burnish.rendering.emitters.tree import TREE, LightTree
from burnish.rendering.gpu_scene import GpuScene
from burnish.scene import Material, Mesh, Texture
from burnish.wgsl import Struct, constants

HEAP = "emitters"
NONE = 0xFFFFFFFF

# One cluster of one instance.
_EMITTER = Struct("MeshEmitter", instance="u32", patches="u32", rank="u32", leaf="u32", emissive="vec3f", map="u32")
_SET = Struct("EmitterSet", tree=TREE, records="u32", first_of_instances="u32", listed_instances="u32", count="u32")

# What is known of the instances that glow: their indices, their meshes, their maps and their colours.
_Glowing = tuple[list[int], list[Mesh], list[Texture | None], list[tuple[float, ...]]]


class Emitters:
    """`count` is 0 while nothing glows. With `stores_maps`, shaders may call `read_color_map` too."""

    parts = (
        constants(NO_EMITTER=NONE, EMITTER_CLUSTERS=CLUSTERS, MESH_EMITTER_TEXELS=_EMITTER.texels),
        *tree.PARTS,
        _EMITTER.wgsl,
        _SET.wgsl,
        _EMITTER.loader("load_mesh_emitter", "emitter_texel({})"),
        "rendering/emitters/meshes.wgsl",
    )

    def __init__(self, device: Device, cache: AssetCache, stores_maps: bool = False) -> None:
        self.count, self.has_maps = 0, False
        self._device, self._cache, self._heap, self._stores_maps = device, cache, cache.heap(HEAP), stores_maps
        self._uniform = device.uniform(_SET.pack())
        self._glowing: _Glowing | None = None
        self._transforms = np.empty(0)
        self._placed: tuple[Span, ...] = ()

    @property
    def resources(self) -> dict[str, Any]:
        return {"emitter_table": self._heap.table.view, "emitter_set": self._uniform}

    def update(self, scene: GpuScene) -> None:
        glowing = _glowing(scene)
        transforms = scene.transforms[glowing[0]]
        if glowing == self._glowing and np.array_equal(transforms, self._transforms):
            return
        before, self._glowing = self._glowing, None  # if this is cut short, the next update starts again
        if glowing != before:
            self._gather(glowing)
        self._place(transforms)
        self._glowing, self._transforms = glowing, transforms

    def _gather(self, glowing: _Glowing) -> None:
        """List the emitters, with what is known of each in its mesh's own space."""
        instances, meshes, textures, colors = glowing
        alike = defaultdict(list)
        for index, source in enumerate(zip(meshes, textures, strict=True)):
            alike[source].append(index)
        self._assets: list[Any] = []  # held, so that their texels stay in the heap
        blocks = []
        for (mesh, texture), rows in alike.items():
            key = "patches", texture and weakref.ref(texture)  # the mesh may outlive many maps
            patches = self._cache.get(mesh.rest, key, partial(Patches, self._heap, mesh.rest, texture))
            if patches.span is None:
                continue
            image = color_map(self._cache, self._heap, texture, mesh) if texture and self._stores_maps else None
            self._assets += [patches, image]
            row, rank = np.repeat(rows, len(patches.glow)), np.tile(np.arange(len(patches.glow)), len(rows))
            places = np.full((len(row), 2), (patches.span.first, image.span.first if image else NONE))
            own = patches.boxes(mesh), patches.glow, patches.normal, patches.normal_moment
            blocks.append((row, rank, places, *(each[rank] for each in own)))
        self.count = sum(len(block[0]) for block in blocks)
        if not blocks:
            self.has_maps = False
            return
        self._rows, rank, places, *self._clusters = map(np.concatenate, zip(*blocks, strict=True))
        instance, color = np.array(instances)[self._rows], np.array(colors)[self._rows]
        self._records = _EMITTER.pack(
            self.count, instance=instance, patches=places[:, 0], rank=rank, emissive=color[:, :3], map=places[:, 1]
        )
        self._is_double_sided, self.has_maps = color[:, 3] > 0, bool((places[:, 1] != NONE).any())
        self._firsts = store_by_instance(self._heap, instances[-1], instance[rank == 0], np.flatnonzero(rank == 0))

    def _place(self, transforms: np.ndarray) -> None:
        record, self._placed = _SET.pack(), ()
        if self.count:
            centers, radii, glow, axes = _in_world(transforms[self._rows], *self._clusters)
            intensities = np.maximum(glow * (self._records["emissive"] @ LUMINANCE), 1e-200)
            sides = self._is_double_sided
            lights = LightTree(centers, radii, intensities * (1 + sides), axes * ~sides[:, None])
            self._records["leaf"] = lights.leaf_of
            nodes, records = self._placed = self._heap.store(lights.texels()), self._heap.store(self._records)
            record = _SET.pack(
                tree=lights.record(nodes.first),
                records=records.first,
                first_of_instances=self._firsts.first,
                listed_instances=4 * self._firsts.texels,
                count=self.count,
            )
        self._device.write(self._uniform, record)


def store_by_instance(heap: Heap, last: int, instances: ArrayLike, words: ArrayLike) -> Span:
    """A word for every instance up to `last`, as `emitter_word` reads them. Those not in `instances` get NONE."""
    table = np.full(last // 4 * 4 + 4, NONE, np.uint32)
    table[np.asarray(instances)] = words
    return heap.store(table)


def _glowing(scene: GpuScene) -> _Glowing:
    """A colour is the radiance, and then 1 if it leaves both sides."""
    colors = {index: color for index, each in enumerate(scene.distinct_materials) if (color := _color_of(each))}
    is_glowing = np.zeros(len(scene.distinct_materials), bool)
    is_glowing[list(colors)] = True
    instances = [
        i for i in np.flatnonzero(is_glowing[scene.material_of]).tolist() if _has_area(scene.meshes[scene.mesh_of[i]])
    ]
    materials = scene.material_of[instances].tolist()
    textures = [scene.distinct_materials[index].emissive_map for index in materials]
    return (
        instances,
        [scene.meshes[i] for i in scene.mesh_of[instances].tolist()],
        textures,
        [colors[i] for i in materials],
    )


def _has_area(mesh: Mesh) -> bool:
    return mesh.mode == "triangles" and len(mesh.indices) > 0


def _color_of(material: Material) -> tuple[float, ...] | None:
    values = material.values
    if "emissive" not in values or values.get("unlit") or "emissive" in material.model.parameters:
        return None
    color = [min(part * values.get("emissive_strength", 1), 1e30) for part in values["emissive"]]
    return (*color, values.get("double_sided", False)) if any(color) else None


def _in_world(
    transforms: np.ndarray, boxes: np.ndarray, glow: np.ndarray, normals: np.ndarray, moments: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each cluster's centre, radius, luminance times area, and mean normal."""
    linear = transforms[:, :3, :3]
    centers = (linear @ boxes.mean(1)[..., None])[..., 0] + transforms[:, :3, 3]
    radii = np.linalg.norm(np.abs(linear) @ (boxes[:, 1] - boxes[:, 0])[..., None], axis=(1, 2)) / 2
    # The cofactors turn a normal, and scale it as its triangle's area is scaled. A mirror keeps the front in front.
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    cofactors *= np.copysign(1, (cofactors[:, 0] * linear[:, 0]).sum(1))[:, None, None]
    stretch = np.sqrt(np.abs((cofactors @ moments * cofactors).sum((1, 2))))
    axes = (cofactors @ normals[..., None])[..., 0] / np.maximum(stretch, 1e-300)[:, None]
    return centers, radii, glow * stretch, axes
