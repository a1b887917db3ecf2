"""Where a mesh's probes lie, and which of them each triangle reads. A layout is made once, and follows any motion.

Pixels read nodes: vertices, and lattices over large triangles. Most nodes are probes, which trace rays. Where vertices
lie closer together than probes need to, the rest are followers, which take a mean of the probes round them.

A layout in the heap is a texel for each triangle, the lattices' nodes as single words, and then an anchor for each
node, probes first. nodes.wgsl reads it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burnish.gpu import AssetCache, Span
from burnish.rendering.raster.probes.arrays import blend, cell_keys, leaders, lengths, ragged, starts_of
from burnish.rendering.raster.probes.lattice import COLORS, Lattices
from burnish.rendering.raster.probes.shapes import Shapes
from burnish.scene import Mesh
from burnish.wgsl import Struct

HEAP = "probes"
NEIGHBOURS = 8
DENSITY_STEPS = 4  # in an octave

ANCHOR = Struct(
    "Anchor",
    triangle="u32",
    weights="u32",  # of its second and third corners, 16 bits each
    # A float32: a probe's share of the area. Its lowest byte says which of the interleaved sets of rays it traces.
    area_and_color="u32",
    probe="u32",  # itself, or the one that it follows; counted within the layout, as its neighbours are
    near="vec4u",  # the probes that edges join that probe to, and then that probe again
    far="vec4u",
)

# A rest mesh, and for each of its axes the logarithm of how many probes fit in one of its units.
LayoutKey = tuple[Mesh, tuple[int, ...]]

_LARGE = 1.5  # a triangle with a longer edge gets a lattice
_NODE_CELL, _PROBE_CELL = 0.4, 1.1  # points in one cell of these sizes that face the same way are merged
_SMALL_AREA = 24  # a shape under this gets a probe for each of six facings, and not of 26
_NODES_AN_AREA, _SPARE_NODES = 12, 600  # the most that lattices may have, since long slivers have little area
_INSET = 0.1  # from a triangle's edge, where a wall may stand
_TRIANGLES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Layout:
    span: Span
    first_anchor: int  # texel
    probes: int
    followers: int

    @property
    def nbytes(self) -> int:
        return self.span.nbytes


def layouts_for(cache: AssetCache, keys: Sequence[LayoutKey]) -> list[Layout]:
    """Those that the cache lacks are made together, which is far quicker for many small meshes than one by one."""
    made: dict[LayoutKey, Layout] = {}
    layouts = {key: _kept(cache, key, made) for key in keys if cache.holds(key[0], ("probes", key[1]))}
    missing = [key for key in keys if key not in layouts]
    batch_of = np.cumsum([len(mesh.indices) for mesh, _ in missing], dtype=np.int64) // _TRIANGLES_AT_ONCE
    for batch in dict.fromkeys(batch_of.tolist()):
        some = [missing[index] for index in np.flatnonzero(batch_of == batch)]
        scales = np.exp2(np.array([steps for _, steps in some]) / DENSITY_STEPS)
        made.update(zip(some, _Builder(Shapes([mesh for mesh, _ in some], scales)).stored(cache), strict=True))
    return [layouts.get(key) or _kept(cache, key, made) for key in keys]


def _kept(cache: AssetCache, key: LayoutKey, made: dict[LayoutKey, Layout]) -> Layout:
    return cache.get(key[0], ("probes", key[1]), lambda: made[key])


class _Builder:
    """No shape's layout depends on which others are built with it."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._choose_lattices()
        corner_of = _corner_of_each_vertex(shapes)
        vertices = np.flatnonzero(corner_of >= 0)
        owners, weights, colors, edges = self._lattices.nodes()
        on_lattice = self._large[owners]
        # Lattices come last, because the last point in a cell stands for it, and their pattern must stay whole.
        points = np.concatenate([shapes.positions.take(vertices, 0), blend(shapes.corners(on_lattice), weights)])
        normals = np.concatenate([shapes.normals.take(vertices, 0), shapes.smooth_normals(on_lattice, weights)])
        shape_of = np.concatenate([shapes.of_vertex[vertices], shapes.of_triangle[on_lattice]])
        chosen, node_of = self._merge(points, normals, shape_of, len(vertices))

        of_vertex = np.zeros(len(corner_of), np.int32)
        of_vertex[vertices] = node_of[: len(vertices)]
        self._corner_nodes, self._lattice_nodes = of_vertex.take(shapes.triangles), node_of[len(vertices) :]
        self._lattice_shapes = shape_of[len(vertices) :]

        is_vertex = chosen < len(vertices)
        corners, latticed = corner_of[vertices[chosen[is_vertex]]], chosen[~is_vertex] - len(vertices)
        self._triangles, self._weights = np.empty(len(chosen), np.intp), np.empty((len(chosen), 3), np.float32)
        self._triangles[is_vertex], self._weights[is_vertex] = corners // 3, np.eye(3)[corners % 3]
        self._triangles[~is_vertex], self._weights[~is_vertex] = on_lattice[latticed], weights[latticed]
        self._colors = (points[chosen] / _PROBE_CELL + 0.371).astype(np.int64) @ (1, 2, 3) % COLORS
        self._colors[~is_vertex] = colors[latticed]
        self._area_shares = self._shared_area(owners, weights)
        self._inset(points[chosen])
        self._neighbours = self._joined(self._lattice_nodes[edges])

    def _choose_lattices(self) -> None:
        shapes = self._shapes
        spacings, most = np.ones(len(shapes.shape_areas)), _NODES_AN_AREA * shapes.shape_areas + _SPARE_NODES
        while True:
            self._large = np.flatnonzero(shapes.longest_edges > _LARGE * spacings[shapes.of_triangle])
            shape_of = shapes.of_triangle[self._large]
            self._lattices = Lattices.over(shapes.corners(self._large), spacings[shape_of])
            excess = np.bincount(shape_of, self._lattices.sizes, len(most)) / most
            if excess.max() <= 1:
                return
            spacings *= np.where(excess > 1, np.clip(np.sqrt(excess), 1.15, 4), 1)

    def _merge(
        self, points: np.ndarray, normals: np.ndarray, shape_of: np.ndarray, vertex_count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The points that become nodes, by shape and with probes first, and each point's node."""
        facings = _facings(normals, (self._shapes.shape_areas >= _SMALL_AREA)[shape_of])
        leader = leaders(cell_keys(points, _NODE_CELL, shape_of, facings))
        nodes = np.flatnonzero(leader == np.arange(len(leader), dtype=np.int32))
        followed = nodes[leaders(cell_keys(points[nodes], _PROBE_CELL, shape_of[nodes], facings[nodes]))]
        followed = np.where(nodes < vertex_count, followed, nodes)
        order = np.argsort(2 * shape_of[nodes].astype(np.int64) + (followed != nodes), kind="stable")
        chosen, number = nodes[order], np.empty(len(leader), np.int32)
        number[chosen] = np.arange(len(chosen))
        self._shape_of, self._probe_of = shape_of[chosen], number[followed[order]]
        return chosen, number[leader]

    def _shared_area(self, owners: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each probe's share of its shape's area. `owners` and `weights` are those of the lattices' nodes."""
        areas, count = self._shapes.areas.copy(), len(self._probe_of)
        parts = np.array([1, 1 / 2, 1 / 6])[(weights < 1e-4).sum(1)]  # inside, on an edge, at a corner
        parts *= (areas[self._large] / np.bincount(owners, parts, len(self._large)))[owners]
        areas[self._large] = 0
        of_corners = np.bincount(self._corner_nodes.ravel(), areas.repeat(3) / 3, count)
        of_probes = np.bincount(self._probe_of, of_corners + np.bincount(self._lattice_nodes, parts, count), count)
        return (of_probes / np.maximum(self._shapes.shape_areas[self._shape_of], 1e-30)).astype(np.float32)

    def _inset(self, points: np.ndarray) -> None:
        reach = lengths(self._shapes.corners(self._triangles).mean(1) - points)
        share = np.where(self._weights.min(1) < 1e-4, _INSET / np.maximum(reach, _INSET), 0)[:, None]
        self._weights += (1 / 3 - self._weights) * share

    def _joined(self, lattice_edges: np.ndarray) -> np.ndarray:
        """For each node, the probes that edges join its own probe to, and then that probe again."""
        corners = self._probe_of[self._corner_nodes]
        a, b, c = corners.T
        spans = (a != b) | (b != c)
        spans[self._large] = False
        corners = corners[spans]
        starts = np.concatenate([self._probe_of[lattice_edges[0]], corners.ravel()])
        ends = np.concatenate([self._probe_of[lattice_edges[1]], corners[:, [1, 2, 0]].ravel()])
        starts, ends = (each[starts != ends].astype(np.int64) for each in (starts, ends))
        pairs = np.sort(np.concatenate([starts << 32 | ends, ends << 32 | starts]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        probes, places = ragged(np.bincount(pairs >> 32))
        joined = np.repeat(np.arange(len(self._shape_of))[:, None], NEIGHBOURS + 1, axis=1)
        joined[probes, np.minimum(places, NEIGHBOURS)] = pairs & 0xFFFFFFFF
        return joined[self._probe_of, :NEIGHBOURS]

    def stored(self, cache: AssetCache) -> list[Layout]:
        shapes, count = self._shapes, len(self._shapes.shape_areas)
        nodes = np.bincount(self._shape_of, minlength=count)
        probes = np.bincount(self._shape_of, self._probe_of == np.arange(len(self._probe_of)), count).astype(int)
        words = np.bincount(self._lattice_shapes, minlength=count)
        first_node, first_word = starts_of(nodes), starts_of(words)
        entries, anchors = self._entries(first_node, first_word), self._anchors(first_node[self._shape_of])
        lattice_words = (self._lattice_nodes - first_node[self._lattice_shapes]).astype(np.uint32)
        heap, layouts = cache.heap(HEAP), []
        heap.reserve(len(entries) + len(lattice_words) // 4 + count + ANCHOR.texels * len(anchors))
        for shape in range(count):
            own = entries[shapes.first_triangle[shape] :][: shapes.triangle_counts[shape]].ravel()
            own_words = lattice_words[first_word[shape] :][: words[shape]]
            padding = np.zeros(-len(own_words) % 4, np.uint32)
            own_anchors = anchors[first_node[shape] :][: nodes[shape]].view(np.uint32)
            span = heap.store(np.concatenate([own, own_words, padding, own_anchors]))
            first_anchor = span.first + span.texels - ANCHOR.texels * int(nodes[shape])
            layouts.append(Layout(span, first_anchor, int(probes[shape]), int(nodes[shape] - probes[shape])))
        return layouts

    def _entries(self, first_node: np.ndarray, first_word: np.ndarray) -> np.ndarray:
        """A triangle has its three corners' nodes and 0, or its lattice's first word, apex, stretch and rows."""
        shapes, lattices = self._shapes, self._lattices
        entries = np.zeros((len(shapes.triangles), 4), np.uint32)
        entries[:, :3] = self._corner_nodes - first_node.astype(np.int32)[shapes.of_triangle, None]
        shape_of = shapes.of_triangle[self._large]
        word = 4 * shapes.triangle_counts[shape_of] + starts_of(lattices.sizes) - first_word[shape_of]
        entries[self._large] = np.stack([word, lattices.apex, lattices.stretch, lattices.rows], axis=1)
        return entries

    def _anchors(self, first_node: np.ndarray) -> np.ndarray:
        weights = np.rint(self._weights[:, 1:].clip(0, 1) * 65535).astype(np.uint32)
        neighbours = self._neighbours - first_node[:, None]
        return ANCHOR.pack(
            len(first_node),
            triangle=self._triangles - self._shapes.first_triangle[self._shape_of],
            weights=weights[:, 0] | weights[:, 1] << 16,
            area_and_color=self._area_shares.view(np.uint32) & 0xFFFFFF00 | self._colors,
            probe=self._probe_of - first_node,
            near=neighbours[:, :4],
            far=neighbours[:, 4:],
        )


def _corner_of_each_vertex(shapes: Shapes) -> np.ndarray:
    """A corner (3 × triangle + 0, 1 or 2) at each vertex, or -1. Slivers come second: their normals are unsure."""
    corner_of = np.full(len(shapes.positions), -1, np.int32)
    corner_of[shapes.triangles.ravel()] = np.arange(shapes.triangles.size, dtype=np.int32)
    is_sliver = shapes.areas <= 1e-3 * shapes.longest_edges**2
    is_unsure = is_sliver[corner_of // 3] & (corner_of >= 0)
    if is_unsure.any():
        corners = np.flatnonzero(is_unsure[shapes.triangles] & ~is_sliver[:, None])
        corner_of[shapes.triangles.ravel()[corners]] = corners
    return corner_of


def _facings(normals: np.ndarray, is_fine: np.ndarray) -> np.ndarray:
    """The nearest of a cube's 26 directions, or of its 6 faces."""
    x, y, z = np.abs(normals.T)
    least = np.maximum(np.maximum(x, y), z) * np.where(is_fine, np.float32(0.45), np.float32(1))
    facings = np.zeros(len(normals), np.int8)
    for component in normals.T:
        is_open = is_fine | (facings == 0)
        facings = 3 * facings + ((component >= least).view(np.int8) - (component <= -least)) * is_open
    return facings
