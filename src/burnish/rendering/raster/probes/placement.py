"""Give each instance of a scene its probes. How dense they are depends on areas alone, which motion does not change."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from burnish.gpu import Span
from burnish.rendering.gpu_scene import MASKS, GpuScene
from burnish.rendering.gpu_scene.extent import box_round
from burnish.rendering.raster.probes.arrays import ragged, starts_of
from burnish.rendering.raster.probes.budget import Budget
from burnish.rendering.raster.probes.layout import ANCHOR, DENSITY_STEPS, HEAP, Layout, layouts_for
from burnish.rendering.snapshot import distinct
from burnish.scene import Mesh
from burnish.wgsl import Struct

PLACEMENT = Struct(
    "Placement",
    first_entry="u32",  # the texel of its layout's first triangle
    probes="u32",  # on each side; 0 if it has none
    first_probe="u32",
    first_follower="u32",  # counted among the followers
    first_anchor="u32",
    followers="u32",
    has_back="bool",  # whether its back has nodes too, after those of its front
    spacing="f32",
    area="f32",  # of one side
)
OWNER = Struct("Owner", instance="u32", anchor="u32", is_back="bool")  # one for each node

_MOST_NODES = 1 << 21  # past this, the smallest instances go without
_FEW_TRIANGLES = 500  # a mesh this small gets a layout for each way that it is stretched
_THINNEST = 1e-4  # of an instance's largest scale, so that a flattened one still has a layout
_EVEN_FLOOR = 1.3  # times the floor's budget: a floor that needs no more is covered evenly
_COARSE_FLOOR = 300  # probes on a floor that has tiles, for its other faces
_LARGE = 0.45  # of the largest instance
_ENCLOSING = 0.95
_FOOTPRINT = 1.3  # the area that is shaded under an object, for its squared diagonal


@dataclass(frozen=True, eq=False)
class _Area:
    by_axis: np.ndarray  # a mesh's area, shared out by the axis that each triangle faces
    is_concave: bool = False
    nbytes: int = 0


@dataclass(frozen=True)
class Densities:
    """Equal for as long as the instances' layouts and the floor's spacing can stay as they are."""

    steps: bytes  # N×3 int16
    extents: bytes  # N×2 float32: each instance's spacing and area, rounded so that turning it changes neither
    floor_spacing: float  # of its finest tiles; 0 if it has none
    is_indoors: bool


class Spacer:
    """Chooses the densities, for as long as the scene has the same instances."""

    def __init__(self, scene: GpuScene) -> None:
        self._scene = scene
        of_rest = {mesh.rest: scene.cache.get(mesh.rest, "area", partial(_area_of, mesh.rest)) for mesh in scene.meshes}
        areas = [of_rest[mesh.rest].by_axis for mesh in scene.meshes]
        # A mesh that shades itself has detail for about as many probes as it has vertices.
        self._detail = sum(len(mesh.indices) // 2 for mesh, area in of_rest.items() if area.is_concave)
        sides = 1 + (scene.masks & MASKS["MASK_DOUBLE_SIDED"] > 0)
        self._areas = np.array(areas)[scene.mesh_of] * sides[:, None]
        self._scales = np.empty(0)
        self._chosen: tuple[object, Densities] = None, Densities(b"", b"", 0, False)

    def densities(self, budget: Budget) -> Densities:
        scene, floor = self._scene, self._scene.floor
        scales, shaded = scene.scales, 0.0
        # Turning an instance changes its scales by rounding alone.
        if len(scales) != len(self._scales) or np.count_nonzero(np.abs(scales - self._scales) > 1e-9 * scales):
            self._scales, self._chosen = scales, (None, self._chosen[1])
            self._surfaces = self._areas_at(scales)
        if floor is not None:
            # A long, thin object shades less than its diagonal says.
            squares = scene.sizes**2
            own = np.minimum(np.maximum(1.2 * self._surfaces, squares / 9), squares)[scene.others].sum()
            # The parts of one model overlap. Its own outline is the better measure then.
            shaded = _stepped(min(float(own), 2 * scene.focus_size**2), 1)
        if self._chosen[0] != (facts := (budget, floor, shaded, self._is_enclosing())):
            self._chosen = facts, self._choose(scales, shaded, budget, is_indoors=facts[-1])
        return self._chosen[1]

    def _areas_at(self, scales: np.ndarray) -> np.ndarray:
        return (self._areas * scales[:, [1, 2, 0]] * scales[:, [2, 0, 1]]).sum(1)

    def _is_enclosing(self) -> bool:
        """Whether the large instances have enough surface to wall in the box round them, as a room's do."""
        scene = self._scene
        sizes = scene.sizes[: len(scene.sizes) - scene.has_ground]
        large = (sizes > _LARGE * sizes[sizes.argmax()]).nonzero()[0]
        if not len(large):
            return False
        x, y, z = (high - low for low, high in zip(*box_round(scene.boxes[large]), strict=True))
        return bool(self._surfaces[large].sum() > _ENCLOSING * 2 * (x * y + y * z + z * x))

    def _choose(self, scales: np.ndarray, shaded: float, budget: Budget, is_indoors: bool) -> Densities:
        floor, floor_probes = self._scene.floor, budget.floor_probes
        probes = budget.indoor_probes if is_indoors else min(max(budget.probes, self._detail), 2 * budget.probes)
        scales = np.maximum(scales, np.maximum(_THINNEST * scales.max(1, keepdims=True), 1e-150))
        areas = self._areas_at(scales)
        of_objects = areas.sum() if floor is None else np.delete(areas, floor).sum()
        spacings, tiled = np.full(len(areas), math.sqrt(of_objects / probes)), 0.0
        if floor is not None and areas[floor]:
            spacings[floor] = _stepped(math.sqrt(min(_FOOTPRINT * shaded, areas[floor]) / floor_probes), 4)
            if areas[floor] > _EVEN_FLOOR * floor_probes * spacings[floor] ** 2:
                tiled, spacings[floor] = float(spacings[floor]), math.sqrt(areas[floor] / _COARSE_FLOOR)
        steps = np.rint(DENSITY_STEPS * np.log2(scales / np.maximum(spacings, 1e-150)[:, None]) + 0.137)
        steps[areas == 0] = _NONE
        logarithms = np.column_stack(
            [(np.log2(scales) - steps / DENSITY_STEPS).max(1), np.log2(np.maximum(areas, 1e-30))]
        )
        extents = np.exp2(np.round(logarithms + 0.00137, 2).clip(-99, 99)).astype(np.float32)
        return Densities(steps.astype(np.int16).tobytes(), extents.tobytes(), tiled, is_indoors)


_NONE = -32768


class Placements:
    """Probes are numbered by shading bin, so that `bin_ranges` gives each bin one run of them."""

    def __init__(self, scene: GpuScene, densities: Densities) -> None:
        steps = np.frombuffer(densities.steps, np.int16).reshape(-1, 3).astype(np.int64)
        self._layouts, columns = _layouts(scene, steps)  # held, so that they stay in the heap
        first_entry, first_anchor, probes, followers = columns
        sides = 1 + (scene.masks & MASKS["MASK_DOUBLE_SIDED"] > 0)
        by_size = np.argsort(-scene.sizes, kind="stable")
        left_out = by_size[np.cumsum(((probes + followers) * sides)[by_size]) > _MOST_NODES]
        probes[left_out] = followers[left_out] = 0

        order = np.argsort(scene.draw_list.bin_of, kind="stable")
        first_probe, first_follower = np.empty((2, len(order)), np.int64)
        first_probe[order], first_follower[order] = (starts_of((each * sides)[order]) for each in (probes, followers))
        self.first_probes = first_probe
        self.probes, self.followers = int(probes @ sides), int(followers @ sides)
        ends = np.cumsum(np.bincount(scene.draw_list.bin_of, probes * sides)).astype(int).tolist()
        self.bin_ranges = [range(start, stop) for start, stop in zip([0, *ends], ends, strict=False)]
        spacings, areas = np.frombuffer(densities.extents, np.float32).reshape(-1, 2).T
        records = PLACEMENT.pack(
            len(order),
            first_entry=first_entry,
            probes=probes,
            first_probe=first_probe,
            first_follower=first_follower,
            first_anchor=first_anchor,
            followers=followers,
            has_back=sides > 1,
            spacing=spacings,
            area=areas / sides,
        )
        owners = [
            _owners(order, probes, sides, first_anchor),
            _owners(order, followers, sides, first_anchor + ANCHOR.texels * probes),
        ]
        self.span: Span = scene.cache.heap(HEAP).store(
            np.concatenate([each.view(np.uint32) for each in (records, *owners)])
        )
        self.first_owner = self.span.first + PLACEMENT.texels * len(records)


def _layouts(scene: GpuScene, steps: np.ndarray) -> tuple[list[Layout], np.ndarray]:
    """The distinct layouts, and for each instance its layout's first entry, first anchor, probes and followers."""
    having = np.flatnonzero(steps[:, 0] != _NONE)
    rests, rest_of = distinct([mesh.rest for mesh in scene.meshes])
    rest_of = rest_of[scene.mesh_of[having]]
    # The instances of a large mesh share one layout for each octave of their size.
    is_large = np.array([len(mesh.indices) > _FEW_TRIANGLES for mesh in rests])[rest_of, None]
    own = steps[having]
    sized = np.where(is_large, own.max(1, keepdims=True).repeat(3, 1) // DENSITY_STEPS, own)
    kinds, kind_of = distinct(list(map(tuple, np.column_stack([rest_of, sized]).tolist())))
    densest = np.full((len(kinds), 3), _NONE)
    np.maximum.at(densest, kind_of, own)
    layouts = layouts_for(
        scene.cache, [(rests[kind[0]], tuple(row)) for kind, row in zip(kinds, densest.tolist(), strict=True)]
    )
    columns = np.zeros((4, len(steps)), np.int64)
    facts = [(layout.span.first, layout.first_anchor, layout.probes, layout.followers) for layout in layouts]
    columns[:, having] = np.reshape(facts, (-1, 4))[kind_of].T
    return layouts, columns


def _owners(order: np.ndarray, counts: np.ndarray, sides: np.ndarray, first_anchor: np.ndarray) -> np.ndarray:
    ranks, places = ragged((counts * sides)[order])
    instances = order[ranks]
    is_back, places = np.divmod(places, counts[instances])
    return OWNER.pack(
        len(places), instance=instances, anchor=first_anchor[instances] + ANCHOR.texels * places, is_back=is_back
    )


def _area_of(mesh: Mesh) -> _Area:
    if mesh.mode != "triangles" or not len(mesh.indices):
        return _Area(np.zeros(3))
    step = len(mesh.indices) // 50_000 + 1  # a sample is close enough
    a, b, c = mesh.offsets[mesh.indices[::step].T].astype(np.float64)
    normals = np.cross(b - a, c - a)
    by_axis = step / 2 * (normals**2 / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)).sum(0)
    few = slice(None, None, len(a) // 200 + 1)
    ahead = (normals[few] @ a[few].T - (normals[few] * a[few]).sum(1, keepdims=True)).max(1)
    return _Area(by_axis, bool(np.mean(ahead > 0.02 * np.ptp(a) * np.linalg.norm(normals[few], axis=1)) > 0.2))


def _stepped(value: float, steps: int) -> float:
    """The nearest of `steps` values in each octave. The shift keeps round numbers away from the borders."""
    return 2 ** (round(steps * math.log2(max(value, 1e-300)) + 0.137) / steps)
