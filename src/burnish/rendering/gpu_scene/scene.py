"""Keep the device's copy of a scene up to date, uploading only what changed."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import is_
from typing import Any, TypeVar

import numpy as np

from burnish.brdf import Model
from burnish.gpu import Device, Table
from burnish.rendering.gpu_scene.draws import DrawList
from burnish.rendering.gpu_scene.extent import find_backdrop, hull_of, placed_hull
from burnish.rendering.gpu_scene.meshes import MeshTable
from burnish.scene import Material, Mesh, Scene, SceneObject
from burnish.scene.shapes import Plane
from burnish.shading import Materials
from burnish.wgsl import Struct

OBJECT = Struct(
    "Object", row_x="vec4f", row_y="vec4f", row_z="vec4f", material="u32", is_flat="bool", double_sided="bool"
)
NUMBERING = Struct("Numbering", block_bits="u32", bin_count="u32")
PARTS = (OBJECT.wgsl, NUMBERING.wgsl, OBJECT.loader("load_object", "table_texel(scene_instances, {})"))

_GROUND_SIZE = 24  # in radii of the scene: room for a low sun's shadow
_Item = TypeVar("_Item", bound=Hashable)


@dataclass
class _Cast:
    """The parts of a scene's objects. Each is replaced, never changed, by an edit, so identity shows what is new."""

    meshes: list[Mesh] = field(default_factory=list)
    materials: list[Material] = field(default_factory=list)
    transforms: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def of(cls, objects: Sequence[SceneObject]) -> "_Cast":
        return cls([o.mesh for o in objects], [o.material for o in objects], [o.transform for o in objects])


def _same(a: Sequence[Any], b: Sequence[Any]) -> bool:
    return len(a) == len(b) and all(map(is_, a, b))


def _distinct(items: Sequence[_Item]) -> tuple[list[_Item], np.ndarray]:
    """The distinct items, and each item's index among them."""
    indices: dict[_Item, int] = {}
    index_of = [indices.setdefault(item, len(indices)) for item in items]
    return list(indices), np.array(index_of, np.int64)


@cache
def _ground_parts() -> tuple[Mesh, Material]:
    return Plane(), Material("lambert", albedo=1)


class GpuScene:
    """Positions are relative to `origin`, so that a scene far from zero keeps its precision in float32.

    `shape_revision` rises when anything that blocks light changes, and `look_revision` with any edit of a material.
    """

    draw_list: DrawList

    def __init__(self, device: Device) -> None:
        self._device = device
        self.materials = Materials(device)
        self.shape_revision = self.look_revision = 0
        self.has_ground = False
        self._cast: _Cast | None = None
        self._values: list[dict[str, Any]] = []
        self._own_materials: list[Material] = []
        self._sides: list[bool] = []
        self._shading: Model | None = None
        self._meshes: MeshTable | None = None
        self._hulls: dict[Mesh, np.ndarray] = {}
        self._records = OBJECT.pack(0)

    def update(self, scene: Scene, shading: Model | None) -> None:
        cast, before = _Cast.of(scene.objects), self._cast
        self._cast = None  # if this update fails, the next starts afresh
        has_ground = scene.ground and bool(scene.objects)
        new_meshes = before is None or has_ground != self.has_ground or not _same(cast.meshes, before.meshes)
        moved = new_meshes or before is None or not _same(cast.transforms, before.transforms)
        recast = new_meshes or before is None or not _same(cast.materials, before.materials)
        self.has_ground = has_ground
        if moved:
            self._place(scene, cast, new_meshes)
        regrouped = self._update_materials(cast, shading, recast)
        if regrouped:
            self._group()
        if moved or regrouped:
            self._write_objects()
            self.shape_revision += 1
        self._cast = cast

    def _place(self, scene: Scene, cast: _Cast, new_meshes: bool) -> None:
        self.meshes, transforms = list(cast.meshes), list(cast.transforms)
        if self.has_ground:
            self.meshes.append(_ground_parts()[0])
            transforms.append(_ground_transform(scene))
        meshes, mesh_of = _distinct(self.meshes)
        self._hulls = {m: self._hulls[m] if m in self._hulls else hull_of(m.positions) for m in meshes}
        hulls, self.transforms = list(self._hulls.values()), np.array(transforms).reshape(-1, 4, 4)
        hull = placed_hull(hulls, mesh_of, self.transforms)
        center, size = ((hull.min(0) + hull.max(0)) / 2, np.ptp(hull, axis=0).max()) if len(hull) else (np.zeros(3), 0)
        # Following every move would upload every object again.
        if new_meshes or np.abs(center - self.origin).max() > size:
            self.origin: np.ndarray = center
        self.transforms[:, :3, 3] -= self.origin
        self.hull = self.focus = hull - self.origin
        self.backdrop = find_backdrop(meshes, hulls, mesh_of, self.transforms)
        if self.backdrop is not None:
            others = np.arange(len(mesh_of)) != self.backdrop
            self.focus = placed_hull(hulls, mesh_of[others], self.transforms[others])

    def _update_materials(self, cast: _Cast, shading: Model | None, recast: bool) -> bool:
        """Upload the materials. True if objects must be sorted into draws and bins again."""
        if recast:
            self._own_materials, self.material_of = _distinct(cast.materials)
            if self.has_ground:
                self.material_of = np.append(self.material_of, len(self._own_materials))
        values = [material.values for material in self._own_materials]
        if not recast and shading == self._shading and _same(values, self._values):
            return False
        sides_before = self._sides
        self._sides = [each.get("double_sided", False) for each in values] + [False] * self.has_ground
        self._values, self._shading = values, shading
        shown = [material.with_model(shading) for material in self._own_materials] if shading else self._own_materials
        self.distinct_materials = shown + [_ground_parts()[1]] * self.has_ground
        self.look_revision += 1
        return self.materials.update(self.distinct_materials) or recast or self._sides != sides_before

    def _group(self) -> None:
        tangent_sets = [
            variant.tangent_uv_set if variant.needs_tangents else None for variant in self.materials.variants
        ]
        keys, mesh_of = _distinct(
            list(zip(self.meshes, (tangent_sets[i] for i in self.material_of.tolist()), strict=True))
        )
        if self._meshes is None or keys != self._meshes.keys:
            self._meshes = None  # frees the old table before the new one is made
            self._meshes = MeshTable(self._device, keys)
        self._is_flat = np.array([mesh.flat for mesh, _ in keys], bool)[mesh_of]
        self.draw_list = DrawList(self._meshes, self.materials, self._sides, mesh_of, self.material_of, self.has_ground)
        numbering = NUMBERING.pack(block_bits=self.draw_list.block_bits, bin_count=len(self.draw_list.bins))
        self._bound = {
            "scene_meshes": self._meshes.table.view,
            "scene_blocks": Table.of(self._device, self.draw_list.blocks).view,
            "scene_numbering": self._device.uniform(numbering),
        }

    def _write_objects(self) -> None:
        rows = {f"row_{axis}": self.transforms[:, index] for index, axis in enumerate("xyz")}
        records = OBJECT.pack(
            len(self.transforms),
            **rows,
            material=self.materials.first_texel[self.material_of],
            is_flat=self._is_flat,
            double_sided=np.array(self._sides, bool)[self.material_of],
        )
        if len(records) != len(self._records) or not len(records):
            self._objects = Table.of(self._device, records)
        else:
            self._objects.write_changes(records, self._records)
        self._records = records

    @property
    def resources(self) -> dict[str, Any]:
        return {**self._bound, "scene_instances": self._objects.view, **self.materials.resources}


def _ground_transform(scene: Scene) -> np.ndarray:
    low, high = scene.bounds()
    radius = float(np.linalg.norm(high - low)) / 2
    matrix = np.diag([_GROUND_SIZE * radius] * 3 + [1])
    # A hair lower than the scene, so that a floor of its own stays on top.
    matrix[:3, 3] = (low[0] + high[0]) / 2, low[1] - 1e-3 * radius, (low[2] + high[2]) / 2
    return matrix
