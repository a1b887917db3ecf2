"""Probes on a floor that is too large to be covered evenly: a quadtree of tiles, finest under the objects.

The tiles are fixed in the world, and each is split only for the objects near it. So the probes under one object stay
where they are while another moves. floor.wgsl reads the tree.
"""

from dataclasses import dataclass

import numpy as np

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
_QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


@dataclass(frozen=True)
class FloorTiles:
    record: np.ndarray  # a FLOOR, without its places in the heap
    nodes: np.ndarray  # N×4 uint32
    tiles: np.ndarray  # M×4 float32


def tiled_floor(transform: np.ndarray, box: np.ndarray, others: np.ndarray, spacing: float, most: int) -> FloorTiles:
    """`box` is the floor's centre and half sides in its own space, and `others` are N×2×3 boxes in the world.

    The finest tiles have probes `spacing` apart, unless that would take more than `most` probes.
    """
    axes, centre, half = _face(transform, box, others.mean((0, 1)))
    if len(others) > _MOST_OBJECTS:
        order = np.argsort(np.ptp(others, axis=1).max(1))
        rest = others[order[:-_MOST_OBJECTS]]
        others = np.concatenate([others[order[-_MOST_OBJECTS:]], [[rest[:, 0].min(0), rest[:, 1].max(0)]]])
    finest = CELLS * spacing
    side = finest * power_of_two(max(4 * half.max() / finest, 2))
    corner = np.floor((centre[:2] - half) / (side / 2)) * (side / 2)
    middles, reaches = others.mean(1) @ axes.T - (*corner, centre[2]), np.ptp(others, axis=1) @ np.abs(axes.T) / 2
    finest = max(finest, side / 2**_MOST_LEVELS)
    while len((tree := _split(side, finest, centre[:2] - corner, half, middles, reaches))[1]) * TILE_PROBES > most:
        finest *= 2
    record = FLOOR.pack(
        across=(*axes[0] / side, -corner[0] / side),
        along=(*axes[1] / side, -corner[1] / side),
        normal=axes[2],
        side=side,
        corner=(*corner, centre[2]) @ axes,
    )
    return FloorTiles(record, *tree)


def _face(transform: np.ndarray, box: np.ndarray, above: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The broad face of a box that looks toward `above`: its axes (the last is the normal), centre and half sides."""
    edges, middle = (transform[:3, :3] * box[1]).T, transform[:3, :3] @ box[0] + transform[:3, 3]
    normals = np.cross(edges[[1, 2, 0]], edges[[2, 0, 1]])
    areas = np.linalg.norm(normals, axis=1)
    normals /= np.maximum(areas, 1e-300)[:, None]
    offsets, depths = normals @ (above - middle), np.abs((normals * edges).sum(1))
    axis = int(np.where(areas >= 0.3 * areas.max(), np.abs(offsets) - depths, -np.inf).argmax())
    normal, across = normals[axis] * np.copysign(1, offsets[axis]), edges[axis - 2] / np.linalg.norm(edges[axis - 2])
    axes = np.array([across, np.cross(normal, across), normal])
    return axes, axes @ (middle + normal * depths[axis]), np.abs(axes[:2] @ edges.T).sum(1)


def _split(
    side: float, finest: float, face_centre: np.ndarray, face_half: np.ndarray, middles: np.ndarray, reaches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes and the tiles. Places are counted from the root's corner, with the height above the floor last."""
    heights = np.maximum(np.abs(middles[:, 2]) - reaches[:, 2], 0) ** 2
    corners, size, nodes, tiles, node_count, tile_count = np.zeros((1, 2)), side, [], [], 1, 0
    while len(corners):
        size /= 2
        children = (corners[:, None] + _QUARTERS * size).reshape(-1, 2)
        centres = children + size / 2
        is_on_face = (np.abs(centres - face_centre) < face_half + size / 2).all(1)
        is_split = np.zeros_like(is_on_face)
        if size > 1.5 * finest:
            gaps = np.maximum(np.abs(centres[:, None] - middles[:, :2]) - reaches[:, :2] - size / 2, 0) ** 2
            is_split = is_on_face & ((gaps[..., 0] + gaps[..., 1] + heights).min(1) < (_REACH * size) ** 2)
        is_tile = is_on_face & ~is_split
        # A square that lies off the face is seen only by rounding, and takes the tile before it.
        leaves = np.maximum(tile_count + is_tile.cumsum() - 1, 0) + LEAF
        nodes.append(np.where(is_split, node_count + is_split.cumsum() - 1, leaves))
        tiles.append(np.zeros((np.count_nonzero(is_tile), 4), np.float32))
        tiles[-1][:, :2], tiles[-1][:, 2] = children[is_tile] / side, size / side
        corners = children[is_split]
        node_count, tile_count = node_count + len(corners), tile_count + len(tiles[-1])
    return np.concatenate(nodes).astype(np.uint32).reshape(-1, 4), np.concatenate(tiles)
