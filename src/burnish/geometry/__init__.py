"""Normals, tangents and transforms, on plain arrays."""

from burnish.geometry.normals import along_winding, face_normals, repaired_normals, smooth_normals
from burnish.geometry.tangents import any_tangents, mikktspace, repaired_tangents
from burnish.geometry.transforms import transform

__all__ = [
    "along_winding",
    "any_tangents",
    "face_normals",
    "mikktspace",
    "repaired_normals",
    "repaired_tangents",
    "smooth_normals",
    "transform",
]
