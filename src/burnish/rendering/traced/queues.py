"""Sort a scene's instances into the wavefront's queues, each of which one kernel shades with one set of textures."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from burnish.gpu import Resources, Span
from burnish.rendering.emitters.maps import color_map
from burnish.rendering.emitters.meshes import HEAP, store_by_instance
from burnish.rendering.gpu_scene import MASKS, GpuScene, ShaderVariant
from burnish.scene import Material
from burnish.shading import MaterialVariant

_SMOOTH = 0.04  # the roughness up to which `pbr` is a perfect mirror
_PANE_LAYERS = {"transmission", "dispersion"}
_PANE_MAPS = {"base_color_map", "emissive_map", "occlusion_map"}


@dataclass(frozen=True)
class Queue:
    shader: ShaderVariant
    maps: Resources


class Queues:
    """A queue is a bin, except that untextured bins of one model share one: most plain scenes need a single kernel.

    `traits` has a texel for each instance, which traits.wgsl reads. If any pane is stained, `pane_maps` has a word for
    each instance: the first texel of its base colour's map.
    """

    def __init__(self, scene: GpuScene) -> None:
        bins = scene.draw_list.bins
        alike = defaultdict(list)
        for index, bin in enumerate(bins):
            variant = replace(bin.shader.variant, coverage="opaque")  # rays have settled that before any shading
            if not bin.shader.is_wide:
                variant = variant if variant.maps else replace(variant, layers=frozenset())
                alike[replace(bin.shader, variant=variant), bin.texture_set].append(index)
        self.queues: list[Queue] = []
        queue_of_bins = np.zeros(len(bins), np.uint32)
        for (shader, _), members in alike.items():
            layers = frozenset().union(*(bins[index].shader.variant.layers for index in members))
            queue_of_bins[members] = len(self.queues)
            self.queues.append(
                Queue(
                    replace(shader, variant=replace(shader.variant, layers=layers)),
                    scene.materials.map_resources(bins[members[0]].material),
                )
            )

        panes = np.zeros((len(scene.distinct_materials), 4), np.float32)
        for index, variant in enumerate(scene.materials.variants):
            if variant.transmits and _is_pane(material := scene.distinct_materials[index], variant):
                panes[index] = *np.multiply(material.base_color, material.transmission), material.ior
        is_tinted = np.array([mesh.colors is not None for mesh in scene.meshes], bool)[scene.mesh_of]
        panes = panes[scene.material_of] * ~is_tinted[:, None]
        self.has_panes = bool(panes[:, 3].any())

        traits = np.zeros((len(panes), 4), np.uint32)
        traits[:, 0], traits[:, 1] = queue_of_bins[scene.draw_list.bin_of], panes[:, 3].view(np.uint32)
        traits.view(np.uint16)[:, 4:7] = np.rint(panes[:, :3] * 65535)
        traits.view(np.uint16)[:, 7] = scene.masks & MASKS["MASK_VOLUME"] != 0
        self.traits = scene.cache.heap(HEAP).store(traits)
        self.pane_maps = self._store_pane_maps(scene, np.flatnonzero(panes[:, 3]).tolist())

    def _store_pane_maps(self, scene: GpuScene, panes: list[int]) -> Span | None:
        heap = scene.cache.heap(HEAP)
        self._maps = {
            instance: color_map(scene.cache, heap, texture, scene.meshes[scene.mesh_of[instance]])
            for instance in panes
            if (texture := scene.distinct_materials[scene.material_of[instance]].values.get("base_color_map"))
        }
        if not self._maps:
            return None
        firsts = [each.span.first for each in self._maps.values()]
        return store_by_instance(heap, len(scene.material_of) - 1, list(self._maps), firsts)


def _is_pane(material: Material, variant: MaterialVariant) -> bool:
    """Whether it is plain, smooth, thin glass. Light passes that in a straight line, so shadow rays can too."""
    if not variant.model.is_pbr or variant.layers - _PANE_LAYERS or {use.slot for use in variant.maps} - _PANE_MAPS:
        return False
    is_plain = material.metallic == 0 and material.specular == 1 and material.specular_color == (1, 1, 1)
    return is_plain and material.roughness <= _SMOOTH and material.thickness == 0 and material.ior >= 1
