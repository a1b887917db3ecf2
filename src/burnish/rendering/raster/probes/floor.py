"""Probes on a floor that is too large to be covered evenly: a quadtree of tiles, finest under the objects.

The tiles are fixed in the world, and each is split only for the objects near it. So the probes under one object stay
where they are while another moves. nodes.wgsl reads the tree.
"""

from dataclasses import dataclass

import numpy as np

from burnish.geometry.vectors import cross
from burnish.rendering.gpu_scene.extent import power_of_two
from burnish.wgsl import Struct

CELLS = 8  # along a tile, which has a probe at every corner of them
TILE_PROBES = (CELLS + 1) ** 2
LEAF = 1 << 31

FLOOR = Struct(
    "Floor",
    across="vec4f",  # a point's place in the root's square, from 0 to 1, is its dot product with these two
    along="vec4f",
    normal="vec3f",
    side="f32",  # of the root's square, in the world
    corner="vec3f",
    instance="u32",
    first_node="u32",  # texels: the four children of each node, and then a corner and a side for each tile
    first_tile="u32",
)
NO_FLOOR = FLOOR.pack(instance=0xFFFFFFFF)

_REACH = 0.7  # a tile is split if an object lies within this share of its side
_MOST_OBJECTS = 48  # the rest count as one box
_MOST_LEVELS = 18  # so that float32 still tells a tile's probes apart
_MOST_SQUARES = 1024  # past this, trying all that were ever needed takes longer than finding them again
_QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


@dataclass(frozen=True)
class FloorTiles:
    record: np.ndarray  # a FLOOR, without its places in the heap
    nodes: np.ndarray  # N×4 uint32
    tiles: np.ndarray  # M×4 float32


class Floor:
    """A floor in one place. `box` is its centre and half sides in its own space.

    The finest tiles have probes `spacing` apart, unless that would take more than `most` probes. In an object's
    distance from a tile, its height counts `height_weight` times.
    """

    def __init__(
        self, transform: np.ndarray, box: np.ndarray, spacing: float, most: int, height_weight: float = 1
    ) -> None:
        self._spacing, self._most, self._height_weight = spacing, most, height_weight
        self._edges, self._middle = (transform[:3, :3] * box[1]).T, transform[:3, :3] @ box[0] + transform[:3, 3]
        normals = cross(self._edges[[1, 2, 0]].T, self._edges[[2, 0, 1]].T).T
        areas = np.linalg.norm(normals, axis=1)
        self._normals = normals / np.maximum(areas, 1e-300)[:, None]
        self._depths = np.abs((self._normals * self._edges).sum(1))
        self._broad = np.flatnonzero(areas >= 0.3 * areas.max()).tolist()
        self._quadtrees: dict[tuple[int, bool], _Quadtree] = {}

    def tiled(self, others: np.ndarray) -> FloorTiles:
        """Tiles on the broad face that looks toward `others`, which are N×2×3 boxes in the world."""
        offsets = (self._normals @ (others.sum((0, 1)) / (2 * len(others)) - self._middle)).tolist()
        axis = max(self._broad, key=lambda each: abs(offsets[each]) - self._depths[each])
        if (face := (axis, offsets[axis] < 0)) not in self._quadtrees:
            normal = self._normals[axis] * (-1 if face[1] else 1)
            across = self._edges[axis - 2] / np.linalg.norm(self._edges[axis - 2])
            axes = np.array([across, cross(normal, across), normal])
            centre, half = axes @ (self._middle + normal * self._depths[axis]), np.abs(axes[:2] @ self._edges.T).sum(1)
            self._quadtrees[face] = _Quadtree(axes, centre, half, CELLS * self._spacing)
        if len(others) > _MOST_OBJECTS:
            others = others[np.argsort((others[:, 1] - others[:, 0]).max(1))]
            rest = others[:-_MOST_OBJECTS]
            others = np.concatenate([others[-_MOST_OBJECTS:], [[rest[:, 0].min(0), rest[:, 1].max(0)]]])
        return self._quadtrees[face].under(others, self._most, self._height_weight)


class _Quadtree:
    """The tiles of one face. Its `axes` end with the normal, and its `centre` and `half` sides are measured along them.

    It keeps the squares that earlier trees needed and tries them all at once, which is far quicker than going level by
    level. No tree depends on which squares are kept. Places are counted from the root's corner, in sides of the root.
    """

    def __init__(self, axes: np.ndarray, centre: np.ndarray, half: np.ndarray, finest: float) -> None:
        side = finest * power_of_two(max(4 * half.max() / finest, 2))
        corner = np.append(np.floor((centre[:2] - half) / (side / 2)) * (side / 2), centre[2])
        self._record = FLOOR.pack(
            across=(*axes[0] / side, -corner[0] / side),
            along=(*axes[1] / side, -corner[1] / side),
            normal=axes[2],
            side=side,
            corner=corner @ axes,
        )
        # From a box's two corners to its middle and its half sides.
        self._from_box = np.block([[axes, axes], [-np.abs(axes), np.abs(axes)]]) / (2 * side)
        self._corner = np.append(corner, (0, 0, 0))[:, None] / side
        self._finest = max(finest / side, 2.0**-_MOST_LEVELS)
        self._face_centre, self._face_half = (centre - corner)[:2] / side, half / side
        self._forget()

    def under(self, boxes: np.ndarray, most: int, height_weight: float) -> FloorTiles:
        if len(self._codes) > _MOST_SQUARES:
            self._forget()
        placed, finest = self._from_box @ boxes.reshape(-1, 6).T - self._corner, self._finest
        heights = np.square(height_weight * np.maximum(np.abs(placed[2]) - placed[5], 0), dtype=np.float32)[:, None]
        middles, reaches = placed.astype(np.float32).reshape(2, 3, -1, 1)[:, :2]
        while True:
            gaps = self._centres - middles  # 2×objects×squares, and so worked on in place
            np.abs(gaps, out=gaps)
            gaps -= reaches
            gaps -= self._halves
            np.square(np.maximum(gaps, 0, out=gaps), out=gaps)
            distances = np.minimum.reduce(gaps[0] + gaps[1] + heights)
            # A square that is near enough has a parent that is too, so these form a tree. The root is always split.
            is_split = (distances < self._reaches) & (self._halves > 0.75 * finest)
            is_split[0] = True
            is_present = is_split[self._parents]
            is_tile = is_present & self._is_on_face & ~is_split
            if np.count_nonzero(is_tile) * TILE_PROBES > most and finest < 0.5:
                finest *= 2
            elif np.count_nonzero(lacks_children := is_split & self._is_childless):
                self._add_children(lacks_children)
            else:
                break
        # A square that lies off the face is seen only by rounding, and takes the tile before it.
        children = np.where(is_split, is_split.cumsum() - 1, np.maximum(is_tile.cumsum(), 1) + (LEAF - 1))
        nodes = children[is_present][1:].astype(np.uint32).reshape(-1, 4)
        return FloorTiles(self._record.copy(), nodes, self._tiles.compress(is_tile, 0))

    def _forget(self) -> None:
        # A child's code is its parent's, and then its quarter in two bits. Sorted codes go level by level.
        self._codes, self._tiles = np.ones(1, np.int64), np.array([(0, 0, 1, 0)], np.float32)
        self._add_children(np.ones(1, bool))

    def _add_children(self, chosen: np.ndarray) -> None:
        children = self._tiles[chosen].repeat(4, 0).reshape(-1, 4, 4)
        children[..., 2] /= 2
        children[..., :2] += _QUARTERS * children[..., 2:3]
        codes = np.append(self._codes, 4 * self._codes[chosen, None] + np.arange(4))
        order = np.argsort(codes)
        self._codes, self._tiles = codes[order], np.concatenate([self._tiles, children.reshape(-1, 4)])[order]
        self._parents = self._codes.searchsorted(self._codes >> 2)
        self._is_childless = np.bincount(self._parents, minlength=len(codes)) == 0
        self._halves = self._tiles[:, 2] / 2
        centres = self._tiles[:, :2] + self._halves[:, None]
        self._is_on_face = (np.abs(centres - self._face_centre) < self._face_half + self._halves[:, None]).all(1)
        self._centres, self._reaches = centres.T[:, None].copy(), self._is_on_face * (2 * _REACH * self._halves) ** 2
