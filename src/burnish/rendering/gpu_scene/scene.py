"""Keep the device's copy of a scene up to date, uploading only what changed."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from burnish.gpu import AssetCache, Commands, Device, Table
from burnish.rendering.bvh import BACKS_LOSE_TIES, Bvh
from burnish.rendering.bvh.cutouts import Cutouts
from burnish.rendering.gpu_scene import extent, meshes
from burnish.rendering.gpu_scene.draws import DrawList
from burnish.rendering.gpu_scene.ground import ground_parts, ground_transform
from burnish.rendering.gpu_scene.instances import INSTANCE, MASKS, NUMBERING, InstanceTable
from burnish.rendering.snapshot import Snapshot, distinct, same
from burnish.scene import Material, Mesh
from burnish.scene.objects import IDENTITY
from burnish.shading import Lighting, Materials, MaterialVariant


@dataclass
class Revisions:
    """Each rises when its part of the scene changes."""

    layout: int = 0  # which instances there are, and their rest meshes, draws and bins
    geometry: int = 0  # that, or any vertex
    transforms: int = 0
    materials: int = 0
    lamps: int = 0
    environment: int = 0


class GpuScene:
    """An instance is a shown object, or the ground. Arrays named `…_of` give each instance's index in a list.

    Positions are relative to `origin`, so that a scene far from zero keeps its precision in float32. After an
    `update` that failed, or whose commands were not submitted, make a new one.
    """

    snapshot: Snapshot
    meshes: list[Mesh]
    mesh_of: np.ndarray
    distinct_materials: list[Material]
    material_of: np.ndarray
    transforms: np.ndarray  # N×4×4, of the meshes' `offsets`
    boxes: np.ndarray  # N×2×3: each instance's lowest and highest corner
    outlines: list[extent.Outline]  # of each mesh
    scales: np.ndarray  # N×3: the lengths of each instance's axes
    sizes: np.ndarray  # each instance's diagonal, which turning it does not change
    floor: int | None  # a convex instance that is much larger than all others, and so needs no shadow map of its own
    others: np.ndarray  # the instances but the floor
    hull: np.ndarray  # points round all instances
    focus: np.ndarray  # and round the others
    focus_size: float  # the diagonal of the box round `focus`, if there is a floor
    draw_list: DrawList
    masks: np.ndarray  # of the bits in MASKS

    def __init__(self, device: Device, cache: AssetCache) -> None:
        self.device, self.cache = device, cache
        self.materials = Materials(device, cache)
        self.lighting = Lighting(device, cache)
        self.revisions = Revisions()
        self.origin = np.zeros(3)
        self.has_ground = False
        self._instances = InstanceTable(device)
        self._numbering = device.uniform(NUMBERING.dtype.itemsize)
        self._rests: list[Mesh] = []
        self._floor_among: tuple[int | None, int] | None = None
        self._traits: list[Any] = []
        self._traced: tuple[int, int] | None = None

    @property
    def resources(self) -> dict[str, Any]:
        return {
            "scene_meshes": self.cache.heap(meshes.HEAP).table.view,
            "scene_instances": self._instances.view,
            "scene_blocks": self._blocks.view,
            "scene_numbering": self._numbering,
            **self.materials.resources,
            **self.lighting.resources,
        }

    def update(self, snapshot: Snapshot) -> None:
        before = getattr(self, "snapshot", None)
        if snapshot is before:
            return
        self.snapshot = snapshot
        new = {name for name, part in vars(snapshot).items() if before is None or part is not getattr(before, name)}
        if (snapshot.ground is not None) != self.has_ground:
            self.has_ground, new = not self.has_ground, new | {"meshes", "materials"}
        if "environment" in new:
            self.lighting.environment_light.expect(snapshot.environment)
        origin = self.origin
        self._update_instances(new)
        if "lights" in new or self.origin is not origin:
            self.lighting.set_lights(snapshot.lights, self.origin)
            self.revisions.lamps += 1
        if "environment" in new:
            self.lighting.set_environment(snapshot.environment)
            self.revisions.environment += 1

    def bvh(self, commands: Commands) -> Bvh:
        """The BVH of the instances as they are now. It is built only for the integrators that ask."""
        if (state := (self.revisions.geometry, self.revisions.transforms)) != self._traced:
            self._bvh.update(commands, self.meshes, self.mesh_of, self.transforms, self.masks)
            self._traced = state
        return self._bvh

    @cached_property
    def cutouts(self) -> Cutouts:
        return Cutouts(self.device, self.cache)

    @cached_property
    def _bvh(self) -> Bvh:
        return Bvh(self.device, self.cache)

    def _update_instances(self, new: set[str]) -> None:
        origin = self.origin
        regrouped = "meshes" in new and self._take_meshes()
        regrouped |= "materials" in new and self._take_materials()
        if regrouped:
            self._sort_into_draws()
        elif "meshes" in new:
            self._upload_meshes()
        if moved := not new.isdisjoint(("meshes", "transforms", "ground")):
            self._place()
        if regrouped or self.origin is not origin:
            bits, bins = self.draw_list.block_bits, len(self.draw_list.bins)
            self.device.write(self._numbering, NUMBERING.pack(origin=self.origin, block_bits=bits, bin_count=bins))
        if regrouped or "tags" in new:
            self._records["tags"][: len(self.snapshot.tags)] = np.reshape(self.snapshot.tags, (-1, 3))
        if regrouped or moved or "tags" in new:
            self._write_instances()

    def _take_meshes(self) -> bool:
        """True unless the meshes were only deformed."""
        before = getattr(self, "mesh_of", None)
        self.meshes, self.mesh_of = distinct(self.snapshot.meshes + [ground_parts()[0]] * self.has_ground)
        rests, self._rests = self._rests, [mesh.rest for mesh in self.meshes]
        self.outlines = [extent.outline_of(self.cache, mesh) for mesh in self.meshes]
        self._mesh_boxes = np.array([outline.box for outline in self.outlines]).reshape(-1, 2, 3).take(self.mesh_of, 0)
        origins = np.array([mesh.origin for mesh in self.meshes])
        self._mesh_origins = origins[self.mesh_of, :, None] if np.count_nonzero(origins) else None
        self.revisions.geometry += 1
        return before is None or not same(rests, self._rests) or before.tobytes() != self.mesh_of.tobytes()

    def _take_materials(self) -> bool:
        """Upload the materials. True if instances must be sorted into draws and bins again."""
        given, before = self.snapshot.materials, getattr(self, "material_of", None)
        self.distinct_materials = given.distinct + [ground_parts()[1]] * self.has_ground
        self.material_of = np.append(given.index_of, len(given.distinct)) if self.has_ground else given.index_of
        traits, self._traits = self._traits, [_traits_of(each) for each in self.distinct_materials]
        self.revisions.materials += 1
        is_rebuilt = self.materials.update(self.distinct_materials)
        return is_rebuilt or before is None or traits != self._traits or not np.array_equal(before, self.material_of)

    def _sort_into_draws(self) -> None:
        variants, sides = self.materials.variants, [double_sided for double_sided, _ in self._traits]
        tangent_sets = [variant.tangent_uv_set if variant.needs_tangents else None for variant in variants]
        pairs = zip(self.mesh_of.tolist(), map(tangent_sets.__getitem__, self.material_of.tolist()), strict=True)
        self._mesh_keys, self._device_mesh_of = distinct(list(pairs))
        self.draw_list = DrawList(self.meshes, self.mesh_of, self.materials, self.material_of, sides, self.has_ground)
        self._records = INSTANCE.pack(
            len(self.mesh_of),
            material=self.materials.first_texel[self.material_of],
            is_flat=np.array([mesh.flat for mesh in self.meshes], bool)[self.mesh_of],
            double_sided=np.array(sides, bool)[self.material_of],
            first_id=self.draw_list.first_ids,
        )
        self._upload_meshes()
        first_triangles = np.array([mesh.triangles.first for mesh in self._device_meshes], np.int64)
        self._blocks = Table.of(self.device, self.draw_list.blocks(first_triangles[self._device_mesh_of]))
        of_materials = [_mask_of(variant, *traits) for variant, traits in zip(variants, self._traits, strict=True)]
        of_meshes = [MASKS["MASK_HAS_TWINS"] * (mesh.one_sided is not None) for mesh in self.meshes]
        self.masks = np.array(of_materials, np.uint32)[self.material_of] | np.array(of_meshes, np.uint32)[self.mesh_of]
        if self.has_ground:
            self.masks[-1] = MASKS["MASK_GROUND"]
        self.revisions.layout += 1
        self.revisions.geometry += 1

    def _upload_meshes(self) -> None:
        keys = [(self.meshes[index], uv_set) for index, uv_set in self._mesh_keys]
        self._device_meshes = meshes.device_meshes(self.cache, keys)
        firsts = np.array([mesh.vertices.first for mesh in self._device_meshes], np.uint32)
        self._records["first_vertex"] = firsts[self._device_mesh_of]

    def _place(self) -> None:
        transforms = np.array(self.snapshot.transforms + [IDENTITY] * self.has_ground).reshape(-1, 4, 4)
        if self._mesh_origins is not None:
            transforms[:, :3, 3:] += transforms[:, :3, :3] @ self._mesh_origins
        boxes = extent.placed_boxes(self._mesh_boxes, transforms)
        whole = extent.box_round(boxes[: len(boxes) - self.has_ground]) if len(boxes) else None
        if ground := self.snapshot.ground:
            transforms[-1] = ground_transform(ground, self.meshes, self.mesh_of, transforms, boxes[:-1])
            boxes[-1:] = extent.placed_boxes(self._mesh_boxes[-1:], transforms[-1:])
        origin = extent.origin_near(*whole) if whole else [0.0] * 3
        if origin != self.origin.tolist():
            self.origin = np.array(origin)
        if any(origin):
            transforms[:, :3, 3] -= self.origin
            boxes -= self.origin
        self.transforms, self.boxes, linear = transforms, boxes, transforms[:, :3, :3]
        self.scales = np.sqrt(np.vecdot(linear.mT, linear.mT))
        halves = self.scales * self._mesh_boxes[:, 1]
        self.sizes = 2 * np.sqrt(np.vecdot(halves, halves))
        self._outline()
        self.revisions.transforms += 1

    def _outline(self) -> None:
        floor = extent.largest_by_far(self.sizes)
        self.floor = floor if floor is not None and self._is_floor(floor) else None
        if (among := (self.floor, len(self.sizes))) != self._floor_among:
            self._floor_among, self.others = among, np.flatnonzero(np.arange(len(self.sizes)) != self.floor)
        if len(self.others) == 1:
            self.focus = self._hull_of(self.others[0])
            self.focus_size = 0.0 if self.floor is None else math.hypot(*np.ptp(self.focus, axis=0))
        elif len(self.others):
            low, high = extent.loosened(*extent.box_round(self.boxes.take(self.others, 0)))
            self.focus, self.focus_size = np.where(extent.CORNERS, high, low), math.dist(low, high)
        else:
            self.focus, self.focus_size = np.zeros((0, 3)), 0.0
        self.hull = self.focus if self.floor is None else np.concatenate([self.focus, self._hull_of(self.floor)])

    def _is_floor(self, instance: int) -> bool:
        """Whether it is convex, and has the others outside it. A room has them inside."""
        if not extent.is_plainly_convex(self.cache, self.meshes[self.mesh_of[instance]]):
            return False
        (centre, half), matrix = self._mesh_boxes[instance], self.transforms[instance]
        if 0 in half.tolist() or not np.linalg.det(matrix):
            return True
        low, high = extent.box_round(np.delete(self.boxes, instance, 0))
        middle = np.linalg.solve(matrix[:3, :3], np.add(low, high) / 2 - matrix[:3, 3])
        return not (np.abs(middle - centre) < half).all()

    def _hull_of(self, instance: int) -> np.ndarray:
        matrix = self.transforms[instance]
        return self.outlines[self.mesh_of[instance]].hull @ matrix[:3, :3].T + matrix[:3, 3]

    def _write_instances(self) -> None:
        records = self._records.view(np.float32).reshape(len(self._records), 4 * INSTANCE.texels).copy()
        records[:, :12] = self.transforms[:, :3].reshape(-1, 12)
        self._instances.write(records)


def _traits_of(material: Material) -> tuple[bool, bool]:
    """Whether it is double-sided, and whether it has a thickness."""
    return material.values.get("double_sided", False), material.values.get("thickness", 0) > 0


def _mask_of(variant: MaterialVariant, double_sided: bool, has_thickness: bool) -> int:
    kind = "MASK_GLASS" if variant.transmits else _KINDS[variant.coverage]
    mask = MASKS[kind] | MASKS["MASK_HAS_ALPHA"] * (variant.coverage != "opaque")
    mask |= MASKS["MASK_DOUBLE_SIDED"] * double_sided
    return mask | (MASKS["MASK_VOLUME"] | BACKS_LOSE_TIES) * (variant.transmits and has_thickness)


_KINDS = {"opaque": "MASK_OPAQUE", "mask": "MASK_CUT_OUT", "blend": "MASK_BLENDED"}
