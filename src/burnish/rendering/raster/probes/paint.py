"""Colour and opacity at points of a scene's surfaces, read from maps and vertex colours on the host."""

from collections.abc import Iterator, Sequence

import numpy as np

from burnish.color import LINEAR_FROM_BYTE, linear_from_srgb
from burnish.rendering.raster.probes.arrays import blend, numbered
from burnish.scene import Material, Mesh, Texture
from burnish.shading.shaders import color_parameter

_VARYING = frozenset(("base_color_map", "emissive_map", "metallic_roughness_map", "opacity", "alpha_mode"))
_DIELECTRIC_GLOSS = 0.06  # about what the coat of a plastic reflects, over all angles
_MIRROR_ROUGHNESS = (0.1, 0.3)  # a metal turns from a mirror to a diffuser
_MOST_PAIRS = 2000  # of a mesh and a material that are read; the rest keep their means
_OPACITY_POINTS = np.array(
    [(2, 2, 2), (4, 1, 1), (1, 4, 1), (1, 1, 4), (0.6, 2.7, 2.7), (2.7, 0.6, 2.7), (2.7, 2.7, 0.6)], np.float32
) / np.float32(6)


class Paint:
    """Points are given by their objects, which must be in order, their meshes' triangles, and weights."""

    def __init__(
        self, meshes: Sequence[Mesh], materials: Sequence[Material], albedo: np.ndarray, emission: np.ndarray
    ) -> None:
        self._meshes, self._materials = meshes, materials
        self._albedo, self._emission = albedo, emission
        self._examples, self._pair_of = numbered(zip(meshes, materials, strict=True))
        examples = [materials[index] for index in self._examples]
        self.is_double_sided = np.array([each.values.get("double_sided", False) for each in examples], bool)[
            self._pair_of
        ]
        # Roughness, metallic and gloss. A model without `metallic` is taken to be matte.
        self._polish = np.array(
            [
                (getattr(each, "roughness", 1), each.metallic, _DIELECTRIC_GLOSS)
                if "metallic" in each.model.parameters and not each.values.get("unlit")
                else (1, 0, 0)
                for each in examples
            ],
            np.float32,
        ).reshape(-1, 3)[self._pair_of]
        self._opacity = np.array([mean_opacity(each) for each in examples], np.float32)[self._pair_of]

    def mean_finish(self, index: int) -> np.ndarray:
        return _finish(self._albedo[[index]], self._polish[[index]])

    def finishes(
        self, objects: np.ndarray, triangles: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """N×4: the albedo, and the share of a source's light that it scatters widely. Then N×3: the emission."""
        albedo, emission, polish = (each.take(objects, axis=0) for each in (self._albedo, self._emission, self._polish))
        for mesh, material, points in self._varying(objects):
            place = mesh, triangles[points], weights[points]
            name = color_parameter(material.model)
            if name and (material.base_color_map or mesh.colors is not None):
                shown = emission if material.unlit else albedo
                shown[points] = getattr(material, name) * _tint(material, *place)[:, :3]
            if material.emissive_map and not material.unlit:
                strength = np.multiply(material.emissive, material.emissive_strength)
                emission[points] = strength * _sampled(material.emissive_map, *place)[:, :3]
            if material.metallic_roughness_map:
                polish[points, :2] *= _sampled(material.metallic_roughness_map, *place, is_color=False)[:, 1:3]
        return _finish(albedo, polish), emission

    def opacities(self, objects: np.ndarray, triangles: np.ndarray, corner_weights: np.ndarray) -> np.ndarray:
        """The mean over small triangles, whose corners are given by N×3×3 weights."""
        opacities = self._opacity[objects]
        for mesh, material, pieces in self._varying(objects):
            if material.coverage != "opaque":
                weights = (_OPACITY_POINTS @ corner_weights[pieces]).reshape(-1, 3)
                alpha = _tint(material, mesh, triangles[pieces].repeat(len(_OPACITY_POINTS)), weights)[:, 3]
                opacities[pieces] = _covered(material, alpha).reshape(len(pieces), -1).mean(1)
        return opacities

    def _varying(self, objects: np.ndarray) -> Iterator[tuple[Mesh, Material, np.ndarray]]:
        pairs = self._pair_of[objects]
        counts = np.bincount(pairs, minlength=len(self._examples))
        order, ends = np.argsort(pairs, kind="stable"), np.cumsum(counts)
        for pair in np.argsort(-counts, kind="stable")[: min(_MOST_PAIRS, np.count_nonzero(counts))]:
            mesh, material = self._meshes[self._examples[pair]], self._materials[self._examples[pair]]
            if mesh.colors is not None or not _VARYING.isdisjoint(material.values):
                yield mesh, material, order[ends[pair] - counts[pair] : ends[pair]]


def mean_opacity(material: Material) -> float:
    """Without its map."""
    return 1.0 if material.coverage == "opaque" else float(_covered(material, np.ones(())))


def _finish(albedo: np.ndarray, polish: np.ndarray) -> np.ndarray:
    """A mirror sends a source's light one way. Spreading it evenly would make all that is near it glow."""
    roughness, metallic, gloss = polish.T
    scattered = 1 - metallic * np.interp(roughness, _MIRROR_ROUGHNESS, (1, 0))
    return np.column_stack([albedo + (1 - albedo) * (gloss * (1 - metallic))[:, None], scattered])


def _covered(material: Material, alpha: np.ndarray) -> np.ndarray:
    opacity = alpha * material.opacity
    return opacity >= material.alpha_cutoff if material.coverage == "mask" else opacity


def _tint(material: Material, mesh: Mesh, triangles: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What the base colour map and the vertex colours multiply colour and opacity by."""
    texture = material.base_color_map
    tint = _sampled(texture, mesh, triangles, weights) if texture else np.ones((len(triangles), 4), np.float32)
    if mesh.colors is not None:
        tint[:, : mesh.colors.shape[1]] *= blend(mesh.colors[mesh.indices[triangles]], weights)
    return tint


def _sampled(
    texture: Texture, mesh: Mesh, triangles: np.ndarray, weights: np.ndarray, is_color: bool = True
) -> np.ndarray:
    """The nearest texels of a map, as linear RGBA."""
    uvs = mesh.uvs1 if texture.uv_set and mesh.uvs1 is not None else mesh.uvs
    at = np.zeros((len(triangles), 2)) if uvs is None else blend(uvs.take(mesh.indices[triangles], axis=0), weights)
    if texture.transform is not None:
        at = at @ texture.transform[:, :2].T + texture.transform[:, 2]
    height, width, channels = texture.pixels.shape
    texels = texture.pixels[_wrapped(at[:, 1], texture.wrap_v, height), _wrapped(at[:, 0], texture.wrap_u, width)]
    full = 1 if texels.dtype.kind == "f" else np.iinfo(texels.dtype).max
    rgba = np.ones((len(texels), 4), np.float32)
    color = texels[:, : 3 if channels > 2 else 1]
    if is_color and full > 1:
        rgba[:, :3] = LINEAR_FROM_BYTE[color] if full == 255 else linear_from_srgb(color / full)
    else:
        rgba[:, :3] = color / full
    if channels % 2 == 0:
        rgba[:, 3] = texels[:, -1] / full
    return rgba


def _wrapped(coordinates: np.ndarray, wrap: str, size: int) -> np.ndarray:
    if wrap == "repeat":
        coordinates = coordinates - np.floor(coordinates)
    elif wrap == "mirror":
        coordinates = 1 - np.abs(coordinates % 2 - 1)
    return (coordinates * size).clip(0, size - 1).astype(np.intp)
