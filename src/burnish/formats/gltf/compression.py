"""meshopt (EXT_ and KHR_meshopt_compression) and Draco (KHR_draco_mesh_compression)."""

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.codecs import codec
from burnish.formats.gltf.schema import Draco, Meshopt

_ATTRIBUTE_STRIDES = range(4, 257, 4)
_FILTER_STRIDES = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "COLOR": (4, 8)}
_BEST_MESHOPT_RATIO = 1024  # 2 control bits stand for at most 256 bytes


def decode_meshopt(data: memoryview, packed: Meshopt) -> memoryview:
    # The decoder trusts these numbers, so they are checked here.
    is_indices = packed.mode != "ATTRIBUTES"
    strides = (2, 4) if is_indices else _FILTER_STRIDES.get(packed.filter, _ATTRIBUTE_STRIDES)
    if packed.byte_stride not in strides or (packed.mode == "TRIANGLES" and packed.count % 3):
        raise BurnishError(f"meshopt {packed.mode} cannot be {packed.count:,} elements of {packed.byte_stride} bytes")
    if packed.count * packed.byte_stride > _BEST_MESHOPT_RATIO * len(data):
        raise BurnishError(f"{len(data):,} bytes of meshopt data cannot hold {packed.count:,} elements")
    meshopt = codec("meshopt", "meshopt compression")
    try:
        rows = meshopt.decode_gltf_buffer(bytes(data), packed.count, packed.byte_stride, packed.mode, packed.filter)
    except (ValueError, RuntimeError) as error:
        raise BurnishError(f"its meshopt data is damaged: {error}") from None
    return rows.reshape(-1).view(np.uint8).data


def decode_draco(data: memoryview, packed: Draco) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
    """The attributes by their glTF names, and the triangles (None for a point cloud)."""
    draco = codec("DracoPy", "Draco compression")
    try:
        mesh = draco.decode(bytes(data))
    except Exception as error:  # its own errors derive from Exception, and it lets the C++ ones through
        raise BurnishError(f"its Draco data is damaged: {error}") from None
    attributes = {}
    for name, unique_id in packed.attributes.items():
        attribute = mesh.get_attribute_by_unique_id(unique_id)
        if attribute is None or attribute["data"] is None:
            raise BurnishError(f"its Draco data has no attribute {unique_id} for {name}")
        attributes[name] = attribute["data"]
    faces = getattr(mesh, "faces", None)
    return attributes, None if faces is None else np.asarray(faces, np.uint32)
