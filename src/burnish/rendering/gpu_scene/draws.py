"""Number a scene's triangles so that a handful of draws covers them, and sort its instances into shading bins.

Each triangle of each instance has an id, which is what the raster writes. Ids are dealt in blocks, and a table
gives each block's instance. Id 0 is nothing.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from burnish.errors import BurnishError
from burnish.rendering.gpu_scene.meshes import has_extras, triangle_count
from burnish.scene import Mesh
from burnish.scene.scene import MOST_TRIANGLES
from burnish.shading import Materials, MaterialVariant

MOST_BINS = 50_000
MANY_TRIANGLES = 50_000
SPAN = 16  # in a scene with many triangles, a block holds at least this many ids
_BLOCKS_WANTED = 1 << 18


@dataclass(frozen=True)
class ShaderVariant:
    """Surfaces that share a shader."""

    variant: MaterialVariant
    is_wide: bool  # lines and points
    has_extras: bool
    is_ground: bool


@dataclass(frozen=True)
class Bin:
    """Surfaces that one dispatch can shade: they share a shader and its textures."""

    shader: ShaderVariant
    texture_set: Hashable
    material: int = field(compare=False)  # any one of its materials


@dataclass(frozen=True)
class Draw:
    """A run of ids that one pipeline can rasterise."""

    is_blended: bool
    transmits: bool
    is_wide: bool
    is_ground: bool
    double_sided: bool
    cut_by: Bin | None  # whose opacity the raster must look up
    ids: range = field(default=range(0), compare=False)

    @property
    def casts_shadows(self) -> bool:
        return not (self.is_wide or self.is_ground)


class DrawList:
    def __init__(
        self,
        meshes: Sequence[Mesh],
        mesh_of: np.ndarray,
        materials: Materials,
        material_of: np.ndarray,
        sides: Sequence[bool],
        has_ground: bool,
    ) -> None:
        """`sides` says which materials are double-sided. The ground is the last instance."""
        bins: dict[Bin, int] = {}
        draws: dict[Draw, int] = {}
        kinds: dict[Hashable, tuple[int, int]] = {}
        mesh_traits = [(mesh.mode != "triangles", has_extras(mesh)) for mesh in meshes]
        placed = []
        for index, (mesh, material) in enumerate(zip(mesh_of.tolist(), material_of.tolist(), strict=True)):
            is_ground = has_ground and index == len(mesh_of) - 1
            variant, texture_set = materials.variants[material], materials.texture_sets[material]
            traits = (id(variant), texture_set, mesh_traits[mesh], is_ground, sides[material])
            if (kind := kinds.get(traits)) is None:
                is_wide, extras = mesh_traits[mesh]
                bin = Bin(ShaderVariant(variant, is_wide, extras, is_ground), texture_set, material)
                draw = _draw_for(bin, sides[material])
                kind = kinds[traits] = bins.setdefault(bin, len(bins)), draws.setdefault(draw, len(draws))
            placed.append(kind)
        if len(bins) > MOST_BINS:
            raise BurnishError(
                f"the scene has {len(bins):,} differently textured materials; the limit is {MOST_BINS:,}"
            )
        self.bins = list(bins)
        self.bin_of, draw_of = np.array(placed, np.int64).reshape(-1, 2).T
        counts = np.array([triangle_count(mesh) for mesh in meshes], np.int64)[mesh_of]
        self._deal_ids(list(draws), draw_of, counts)

    def _deal_ids(self, draws: list[Draw], draw_of: np.ndarray, counts: np.ndarray) -> None:
        if (total := int(counts.sum())) > MOST_TRIANGLES:
            raise BurnishError(f"the scene has {total:,} triangles, instances counted; the limit is {MOST_TRIANGLES:,}")
        self.has_many = total >= MANY_TRIANGLES
        block_size = max(SPAN if self.has_many else 4, total // max(_BLOCKS_WANTED, 4 * len(counts)))
        self.block_bits = (block_size - 1).bit_length()
        order = np.argsort(draw_of, kind="stable")
        block_counts = -(-counts[order] >> self.block_bits)
        starts = np.cumsum(np.append(1, block_counts)) << self.block_bits
        self.first_ids = np.empty(len(order), np.int64)
        self.first_ids[order] = starts[:-1]
        self._order, self._counts, self._block_counts = order, counts, block_counts
        edges = starts[np.searchsorted(draw_of[order], np.arange(len(draws) + 1))].tolist()
        self.draws = [
            replace(draw, ids=range(start, stop))
            for draw, start, stop in zip(draws, edges, edges[1:], strict=False)
            if stop > start
        ]

    def blocks(self, first_triangles: np.ndarray) -> np.ndarray:
        """For each block: its instance, the step from an id to its triangle's texel, the id past its last, its bin."""
        columns = (
            np.arange(len(self._order)),
            first_triangles - self.first_ids,
            self.first_ids + self._counts,
            self.bin_of,
        )
        # Block 0 holds id 0. The second column wraps round, as it does when the shader adds an id to it.
        rows = np.vstack([np.zeros(4, np.int64), np.stack(columns, 1)[self._order]]).astype(np.uint32)
        return np.repeat(rows, np.append(1, self._block_counts), axis=0)


def _draw_for(bin: Bin, double_sided: bool) -> Draw:
    variant, is_wide = bin.shader.variant, bin.shader.is_wide
    cut_by = None if variant.coverage == "opaque" else bin
    return Draw(
        variant.coverage == "blend", variant.transmits, is_wide, bin.shader.is_ground, double_sided or is_wide, cut_by
    )
