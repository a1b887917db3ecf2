"""trimesh's meshes, point clouds, paths and scenes. They are read by their attributes, so trimesh is not imported."""

from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.formats.corners import Column, corner_mesh, creased_normals, from_bottom_left, linear_colors
from burnish.formats.limits import check_limit
from burnish.formats.materials import alpha_mode_for, clamped_material, plain_material, roughness_from_shininess
from burnish.formats.meshes import checked_positions, used_vertices
from burnish.formats.sides import settle_sides
from burnish.formats.source import Source
from burnish.scene import Material, Mesh, Scene, Texture
from burnish.scene.arrays import frozen

_PBR_MAPS = {
    "base_color_map": "baseColorTexture",
    "metallic_roughness_map": "metallicRoughnessTexture",
    "normal_map": "normalTexture",
    "occlusion_map": "occlusionTexture",
    "emissive_map": "emissiveTexture",
}


def read_trimesh(source: Source, model: Any) -> Scene:
    if hasattr(model, "graph"):
        placed = [(node, *model.graph[node]) for node in model.graph.nodes_geometry]
        geometries = model.geometry
    else:
        placed, geometries = [(getattr(model, "metadata", {}).get("name", ""), None, "")], {"": model}
    reader, scene = _Reader(source), Scene()
    parts = {key: reader.part(geometries[key]) for key in dict.fromkeys(key for _, _, key in placed)}
    for name, transform, key in placed:
        if part := parts[key]:
            scene.add(*part, transform, str(name))
    settle_sides(source, scene.objects)
    return scene


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._textures: dict[int, Texture] = {}

    def part(self, geometry: Any) -> tuple[Mesh, Material] | None:
        rows = _primitives(geometry)
        if not rows.size:
            return None
        check_limit("triangles", len(rows))
        vertices = np.asarray(geometry.vertices)
        used_vertices(rows, len(vertices))  # refuses indices that are out of range
        vertices = np.pad(vertices, ((0, 0), (0, 3 - vertices.shape[1])))
        columns = {"positions": Column(checked_positions(vertices, rows) if rows.shape[1] > 1 else vertices, rows)}
        if hasattr(geometry, "faces"):
            # trimesh computes vertex normals when asked, and would round every edge: only those it holds are wanted.
            has_normals = "vertex_normals" in geometry._cache
            normals = Column(np.asarray(geometry.vertex_normals), rows) if has_normals else None
            columns["normals"] = normals or creased_normals(columns["positions"])
        visual = getattr(geometry, "visual", None)
        mesh = corner_mesh(self._source, columns | _painted(visual, rows, len(vertices)))
        material = getattr(visual, "material", None)
        return mesh, plain_material(mesh) if material is None else self._material(material, mesh)

    def _material(self, material: Any, mesh: Mesh) -> Material:
        if hasattr(material, "baseColorFactor"):
            values = _pbr_factors(material)
            images = {slot: getattr(material, name) for slot, name in _PBR_MAPS.items()}
        elif hasattr(material, "diffuse"):
            color = np.ones(4) if material.image is not None and mesh.uvs is not None else material.diffuse / 255
            values = {"base_color": color[:3], "opacity": color[3], "double_sided": True}
            values["roughness"] = roughness_from_shininess(material.glossiness)
            images = {"base_color_map": material.image}
        else:
            self._source.warn(f"trimesh's {type(material).__name__} is not supported", "a plain material is used")
            return plain_material(mesh)
        if mesh.uvs is not None:
            values |= {slot: self._texture(image) for slot, image in images.items() if image is not None}
        if "alpha_mode" not in values and "base_color_map" in values:
            values["alpha_mode"] = alpha_mode_for(values["base_color_map"].pixels)
        return clamped_material(self._source, material.name or "", values)

    def _texture(self, image: Any) -> Texture:
        if id(image) not in self._textures:
            is_plain = image.mode in ("L", "LA", "RGB", "RGBA", "I;16")
            self._textures[id(image)] = Texture(frozen(np.array(image if is_plain else image.convert("RGBA"))))
        return self._textures[id(image)]


def _primitives(geometry: Any) -> np.ndarray:
    if hasattr(geometry, "faces"):
        return np.asarray(geometry.faces)
    if hasattr(geometry, "vertex_nodes"):
        return np.asarray(geometry.vertex_nodes)
    if hasattr(geometry, "vertices"):
        return np.arange(len(geometry.vertices))[:, None]
    raise BurnishError(f"trimesh's {type(geometry).__name__} has no vertices; make a mesh of it first")


def _painted(visual: Any, rows: np.ndarray, vertex_count: int) -> dict[str, Column]:
    kind = getattr(visual, "kind", None)
    if kind == "face":
        return {"colors": Column(linear_colors(np.asarray(visual.face_colors)), np.indices(rows.shape)[0])}
    arrays = {}
    if kind == "vertex" and len(visual.vertex_colors):
        arrays["colors"] = linear_colors(np.asarray(visual.vertex_colors))
    if kind == "texture" and visual.uv is not None:
        arrays["uvs"] = from_bottom_left(np.asarray(visual.uv))
    if kind == "texture" and "color" in visual.vertex_attributes:  # glTF's COLOR_0, which is linear already
        colors = np.asarray(visual.vertex_attributes["color"])
        arrays["colors"] = colors if colors.dtype.kind == "f" else colors / np.iinfo(colors.dtype).max
    for name, array in arrays.items():
        if len(array) != vertex_count:
            raise BurnishError(f"it has {len(array):,} {name} for {vertex_count:,} vertices")
    return {name: Column(array, rows) for name, array in arrays.items()}


def _pbr_factors(material: Any) -> dict[str, Any]:
    """None means glTF's default, as it does when trimesh exports the material."""
    color = np.ones(4) if material.baseColorFactor is None else material.baseColorFactor / 255
    return {
        "base_color": color[:3],
        "opacity": color[3],
        "metallic": 1.0 if material.metallicFactor is None else material.metallicFactor,
        "roughness": 1.0 if material.roughnessFactor is None else material.roughnessFactor,
        "emissive": material.emissiveFactor,
        "alpha_mode": material.alphaMode or "opaque",
        "alpha_cutoff": material.alphaCutoff,
        "double_sided": bool(material.doubleSided),
    }
