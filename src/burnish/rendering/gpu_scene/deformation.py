"""Make a deformed mesh's vertices on the device, so that a frame of an animation uploads positions alone."""

from functools import cache

import numpy as np

from burnish.geometry.deformation import moving_normals
from burnish.geometry.normals import CANCELLED
from burnish.gpu import Device, Heap, Span
from burnish.scene import Mesh
from burnish.wgsl import Source, Struct, assemble, constants

_CARRIED = Struct(
    "CarriedNormal",
    in_frame="vec3f",
    first_corner="u32",
    fallback="vec3f",
    corner_count="u32",
    edge="vec2u",
    texel="u32",  # its vertex's first
)
_MOST_CORNERS = 1024  # round one vertex, because one thread visits them all


@cache
def _source() -> Source:
    return assemble(constants(CANCELLED=CANCELLED), _CARRIED.wgsl, "rendering/gpu_scene/deformation.wgsl")


class DeviceDeformer:
    """What all deformations of one rest mesh share. `vertices` are its own, as the heap holds them."""

    def __init__(self, device: Device, rest: Mesh, vertices: np.ndarray) -> None:
        self._device, self._count, self._texels = device, len(vertices), vertices.nbytes // 16
        normals = moving_normals(rest.offsets, rest.indices, None if rest.given_normals is None else rest.normals)
        groups = normals.topology.groups
        group_of_corners = groups[rest.indices.ravel()]
        counts = np.bincount(group_of_corners, minlength=self._count)
        self.is_quick = counts.max() <= _MOST_CORNERS
        carried = _CARRIED.pack(
            self._count,
            in_frame=np.transpose(normals.in_frame),
            first_corner=(counts.cumsum() - counts)[groups],
            fallback=normals.fallback,
            corner_count=counts[groups],
            edge=np.transpose(normals.edge),
            texel=np.arange(0, self._texels, self._texels // self._count),
        )
        corners = np.argsort(group_of_corners, kind="stable").astype(np.uint32)
        arrays = {"indices": rest.indices, "corners": corners, "carried": carried, "vertices": vertices}
        arrays["positions"] = rest.offsets
        self._resources = {name: device.buffer(array) for name, array in arrays.items() if self.is_quick}
        self.nbytes = sum(buffer.size for buffer in self._resources.values())

    @staticmethod
    def fits(device: Device, rest: Mesh) -> bool:
        largest = max(len(rest.offsets) * _CARRIED.dtype.itemsize, rest.indices.nbytes)
        return largest + 16 <= device.limits["max-storage-buffer-binding-size"]

    def stored(self, heap: Heap, offsets: np.ndarray) -> Span:
        span, commands = heap.allocate(self._texels), self._device.commands()
        self._device.write(self._resources["positions"], offsets)
        commands.run(self._device.kernel(_source()), self._count, self._resources)
        commands.copy_to_table(self._resources["vertices"], heap.table, self._texels, span.first)
        commands.submit()  # before another deformation's positions take the place of these
        return span
