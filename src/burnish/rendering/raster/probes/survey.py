"""The host's half of the bake: the probes, the occluders, and the table that leads from a pixel to its probes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burnish.rendering.raster.probes.arrays import lengths, numbered, starts_of
from burnish.rendering.raster.probes.floor import FLOOR, Floor, find_floor
from burnish.rendering.raster.probes.layout import Layout
from burnish.rendering.raster.probes.occluders import gather_occluders
from burnish.rendering.raster.probes.paint import Paint, mean_opacity
from burnish.rendering.raster.probes.shapes import Shapes
from burnish.scene import Material, Mesh
from burnish.wgsl import Struct

PLACEMENT = Struct("Placement", first_triangle="u32", front_probes="u32", back_probes="u32", kind="u32")
SITE = Struct(
    "Surfel",
    position="vec3f",
    outlet="u32",  # where its radiance goes: twice the probe on the front, plus 1 if this is the back
    normal="vec3f",
    is_one_sided="bool",
    face_normal="vec3f",
    finish="u32",  # a byte for the square root of each number of `Paint.finishes`
    emission="vec3f",
)
OCCLUDER = Struct("Occluder", a="vec3f", probe="u32", b="vec3f", opacity="f32", c="vec3f")
KINDS = {"ON_TRIANGLES": 1, "ON_FLOOR": 2}


@dataclass(frozen=True)
class Budget:
    probes: int
    floor_probes: int
    occluders: int
    axes: int
    source_rays: int
    map_texels: int
    bounces: int


class BakeInputs:
    """`sites` has a record for each probe: all fronts, then the backs of double-sided objects, then the floor's."""

    def __init__(
        self,
        meshes: Sequence[Mesh],
        transforms: np.ndarray,
        materials: Sequence[Material],
        albedo: np.ndarray,
        emission: np.ndarray,
        blocks: np.ndarray,
        backdrop: int | None,
        budget: Budget,
    ) -> None:
        self.placements = PLACEMENT.pack(len(meshes))
        self.triangle_texels = np.zeros((0, 4), np.int32)
        self.sites, self.occluders, self.floor = SITE.pack(0), OCCLUDER.pack(0), FLOOR.pack()
        self.spacing = self.slack = 0.0
        self._paint = Paint(meshes, materials, albedo, emission)
        solid = _with_surfaces(meshes, transforms)
        others = solid[solid != backdrop]
        if not len(others):
            return
        shapes = Shapes([meshes[index] for index in others], transforms[others])
        floor = None
        if backdrop is not None and len(others) < len(solid):
            is_two_sided = self._paint.is_double_sided[backdrop]
            floor = find_floor(
                meshes[backdrop], transforms[backdrop], is_two_sided, shapes.bounds(), budget.floor_probes
            )
            if floor is None:
                others, shapes = solid, Shapes([meshes[index] for index in solid], transforms[solid])
        if not shapes.areas.any():
            return
        self._cover(shapes, others, blocks[others], budget)
        if floor is not None and backdrop is not None:
            opacity = mean_opacity(materials[backdrop]) * blocks[backdrop]
            self._lay(floor, backdrop, opacity, emission[backdrop])

    def _cover(self, shapes: Shapes, members: np.ndarray, blocks: np.ndarray, budget: Budget) -> None:
        is_double = self._paint.is_double_sided[members]
        sides = np.bincount(shapes.of_object, 1 + is_double) / shapes.copies
        layout = Layout(shapes, sides, budget.probes, float(lengths(np.ptp(shapes.bounds(), axis=0))))
        counts = layout.counts[shapes.of_object]
        fronts = starts_of(counts)
        self.placements[members] = PLACEMENT.pack(
            len(members),
            first_triangle=len(self.placements) + shapes.first_triangle[shapes.of_object],
            front_probes=fronts,
            back_probes=np.where(is_double, counts.sum() + starts_of(counts * is_double), fronts),
            kind=KINDS["ON_TRIANGLES"],
        )
        self.triangle_texels = layout.texels(len(self.placements))
        self._site(shapes, layout, members)

        found = gather_occluders(shapes, blocks, layout.spacing, budget.occluders)
        in_mesh = found.triangles - shapes.first_triangle[shapes.of_triangle[found.triangles]]
        self.occluders = OCCLUDER.pack(
            len(found.objects),
            **dict(zip("abc", found.corners.swapaxes(0, 1), strict=True)),
            probe=fronts[found.objects] + layout.nearest(found.triangles, found.weights.mean(1)),
            opacity=self._paint.opacities(members[found.objects], in_mesh, found.weights),
        )
        self.spacing, self.slack = layout.spacing, found.slack
        points = np.concatenate([self.sites["position"], found.corners.reshape(-1, 3)]).T.copy()
        self.bounds = np.array([points.min(1), points.max(1)], np.float64)
        self.radius = float(lengths(points.T - self.bounds.mean(0)).max())

    def _site(self, shapes: Shapes, layout: Layout, members: np.ndarray) -> None:
        objects, probes = shapes.copied(layout.shape_of)
        faces, normals = shapes.face_normals(layout.triangles), layout.normals
        faces = np.where(faces.any(1, keepdims=True), faces, normals)
        agree = np.einsum("ij,ij->i", faces, normals) > 0.2 * lengths(normals)
        normals = np.where(agree[:, None], normals, faces)
        in_mesh = layout.triangles - shapes.first_triangle[layout.shape_of]
        finish, emission = self._paint.finishes(members[objects], in_mesh[probes], layout.weights[probes])
        is_double = self._paint.is_double_sided[members][objects]
        fronts = SITE.pack(
            len(probes),
            position=shapes.placed(objects, layout.positions[probes]),
            outlet=2 * np.arange(len(probes)),
            normal=shapes.turned(objects, normals[probes]),
            is_one_sided=~is_double,
            face_normal=shapes.turned(objects, faces[probes]),
            finish=_packed_roots(finish),
            emission=emission,
        )
        backs = fronts[is_double]
        backs["outlet"] += 1
        backs["normal"] *= -1
        backs["face_normal"] *= -1
        self.sites = _joined(fronts, backs)
        self.neighbours = layout.neighbours.take(np.concatenate([probes, probes[is_double]]), axis=0)

    def _lay(self, floor: Floor, index: int, opacity: float, emission: np.ndarray) -> None:
        self.floor = floor.record
        self.floor["first_probe"], self.floor["opacity"] = len(self.sites), opacity
        self.placements["kind"][index] = KINDS["ON_FLOOR"]
        sites = SITE.pack(
            len(floor.positions),
            position=floor.positions,
            outlet=2 * (len(self.sites) + np.arange(len(floor.positions))),
            normal=floor.normal,
            is_one_sided=True,
            face_normal=floor.normal,
            finish=_packed_roots(self._paint.mean_finish(index)),
            emission=emission,
        )
        self.sites, self.neighbours = _joined(self.sites, sites), np.concatenate([self.neighbours, floor.neighbours])


def _with_surfaces(meshes: Sequence[Mesh], transforms: np.ndarray) -> np.ndarray:
    examples, mesh_of = numbered(meshes)
    has_triangles = [meshes[index].mode == "triangles" and len(meshes[index].indices) > 0 for index in examples]
    return np.flatnonzero(np.array(has_triangles, bool)[mesh_of] & transforms[:, :3, :3].any((1, 2)))


def _packed_roots(shares: np.ndarray) -> np.ndarray:
    return np.rint(255 * np.sqrt(shares.clip(0, 1))).astype(np.uint8).view(np.uint32)[:, 0]


def _joined(*records: np.ndarray) -> np.ndarray:
    """np.concatenate would drop the records' padding."""
    return np.concatenate([some.view(np.uint8) for some in records]).view(records[0].dtype)
