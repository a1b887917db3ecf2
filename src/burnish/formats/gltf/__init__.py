"""glTF 2.0 and its extensions."""

from burnish.formats.gltf.reader import read_gltf

__all__ = ["read_gltf"]
