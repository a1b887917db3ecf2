"""Write points and meshes as binary PLY, with the property types that the simplest readers know."""

import numpy as np

from burnish.overwriting import SIGNATURE


def encode_ply(
    positions: np.ndarray,
    triangles: np.ndarray | None = None,
    *,
    normals: np.ndarray | None = None,
    colors: np.ndarray | None = None,
) -> bytes:
    """`colors` are sRGB, from 0 to 255."""
    header = ["ply", "format binary_little_endian 1.0", f"comment {SIGNATURE}", f"element vertex {len(positions)}"]
    columns = []
    for names, values in (("x y z", positions), ("nx ny nz", normals), ("red green blue", colors)):
        if values is not None:
            kind, dtype = ("uchar", "u1") if values is colors else ("float", "<f4")
            header += [f"property {kind} {name}" for name in names.split()]
            columns.append(np.ascontiguousarray(values, dtype).view(np.uint8))
    body = np.hstack(columns).tobytes()
    if triangles is not None:
        header += [f"element face {len(triangles)}", "property list uchar int vertex_indices"]
        corners = np.ascontiguousarray(triangles, "<i4").view(np.uint8)
        body += np.hstack([np.full((len(triangles), 1), 3, np.uint8), corners]).tobytes()
    return "\n".join([*header, "end_header\n"]).encode() + body
