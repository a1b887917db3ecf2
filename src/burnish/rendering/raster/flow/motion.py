"""Tell the device where a batch's cameras and objects are in the neighbouring frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.gpu import Table
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.gpu_scene.meshes import DeviceMesh, device_meshes
from burnish.rendering.lens import LENS, lens_parts, pack_lenses
from burnish.rendering.neighbours import Neighbour, Neighbours
from burnish.rendering.views import Tile
from burnish.rendering.workspace import Workspace
from burnish.scene import Mesh
from burnish.wgsl import Parts, Struct, constants

# These stand for a first place or a first triangle: nothing has changed, or there is no such frame or object.
_SAME, _ABSENT = 0xFFFFFFFE, 0xFFFFFFFF
_VIEW = Struct("FlowView", lens=LENS, first_place="u32")
_PLACE = Struct("FlowPlace", row_x="vec4f", row_y="vec4f", row_z="vec4f", first_triangle="u32", first_vertex="u32")
_PARTS = (
    constants(FLOW_SAME=_SAME, FLOW_ABSENT=_ABSENT),
    *lens_parts(may_distort=True),
    _VIEW.wgsl,
    *_PLACE.table_parts("load_flow_place", "flow_places"),
    "rendering/raster/flow/flow.wgsl",
)


def flow_parts(is_wanted: bool) -> Parts:
    """Defines `write_flow`."""
    return _PARTS if is_wanted else ("rendering/raster/flow/none.wgsl",)


class Motion:
    def __init__(self, scene: GpuScene, space: Workspace) -> None:
        self._scene, self._space = scene, space
        self._table = Table(scene.device, 1)
        self._meshes: list[DeviceMesh] = []  # in use

    def resources(self, tiles: Sequence[Tile], neighbours: Sequence[Neighbours], most_views: int) -> dict[str, Any]:
        """It may upload meshes, so ask the scene for its own resources afterwards."""
        scene, self._meshes = self._scene, []
        views, places, firsts = _VIEW.pack(3 * len(tiles), first_place=_SAME), [_PLACE.pack(0)], {}
        for number, (tile, pair) in enumerate(zip(tiles, neighbours, strict=True)):
            views["lens"][3 * number] = pack_lenses([tile.camera], tile.size, scene.origin)[0]
            for view, other in zip(views[3 * number + 1 :], pair, strict=False):
                if other is None:
                    view["first_place"] = _ABSENT
                    continue
                view["lens"] = pack_lenses([other.camera], other.size, scene.origin)[0]
                if other.snapshot is not scene.snapshot:
                    if other not in firsts:
                        firsts[other] = sum(map(len, places))
                        places.append(self._places(other))
                    view["first_place"] = firsts[other]
        records = np.concatenate(places, dtype=_PLACE.dtype)
        if len(records) * _PLACE.texels > self._table.texels:
            self._table = Table(scene.device, len(records) * _PLACE.texels)
        self._table.write(records)
        return {"flow_places": self._table.view, "flow_views": self._space.uniform("flow_views", views, 3 * most_views)}

    def _places(self, other: Neighbour) -> np.ndarray:
        """A record for each of the scene's objects."""
        own, theirs = self._scene.snapshot, other.snapshot
        records = _PLACE.pack(len(own.meshes), first_triangle=_ABSENT)
        pairs = [
            (index, twin)
            for index, twin in enumerate(other.twins)
            if twin >= 0 and _has_same_triangles(own.meshes[index], theirs.meshes[twin])
        ]
        if not pairs:
            return records
        found = [index for index, _ in pairs]
        transforms = np.array([theirs.transforms[twin] for _, twin in pairs])[:, :3]
        origins = np.array([theirs.meshes[twin].origin for _, twin in pairs])
        transforms[:, :, 3] += (transforms[:, :, :3] @ origins[..., None])[..., 0]
        transforms[:, :, 3] -= self._scene.origin
        for name, rows in zip(("row_x", "row_y", "row_z"), transforms.swapaxes(0, 1), strict=True):
            records[name][found] = rows
        records["first_triangle"][found] = _SAME

        changed = {index: theirs.meshes[twin] for index, twin in pairs if theirs.meshes[twin] is not own.meshes[index]}
        meshes = device_meshes(self._scene.cache, [(mesh, None) for mesh in changed.values()])
        records["first_triangle"][list(changed)] = [mesh.triangles.first for mesh in meshes]
        records["first_vertex"][list(changed)] = [mesh.vertices.first for mesh in meshes]
        self._meshes += meshes
        return records


def _has_same_triangles(a: Mesh, b: Mesh) -> bool:
    return a.indices is b.indices or (a.mode == b.mode and np.array_equal(a.indices, b.indices))
