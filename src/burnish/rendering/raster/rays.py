"""What the rasteriser's rays are traced through: the scene's BVH, with its cut-outs and twin faces."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from burnish.gpu import Commands
from burnish.rendering.bvh import Bvh
from burnish.rendering.bvh.cutouts import Cutouts
from burnish.rendering.gpu_scene import MASKS, GpuScene
from burnish.rendering.gpu_scene import PARTS as SCENE_PARTS
from burnish.wgsl import Parts, constants


@dataclass(frozen=True)
class Rays:
    """`parts` define the BVH's functions and `opacity_along_rays`. The caller adds its own `stops_ray`."""

    parts: Parts
    resources: dict[str, Any]

    @classmethod
    def through(cls, scene: GpuScene, commands: Commands) -> "Rays":
        present = int(np.bitwise_or.reduce(scene.masks))
        parts = _parts(*(bool(present & MASKS[name]) for name in ("MASK_HAS_TWINS", "MASK_HAS_ALPHA", "MASK_GLASS")))
        return cls(parts, scene.bvh(commands).resources | scene.cutouts.resources(scene))


@lru_cache
def _parts(has_twins: bool, has_alpha: bool, has_glass: bool) -> Parts:
    switches = constants(SCENE_HAS_TWINS=has_twins, SCENE_HAS_ALPHA=has_alpha, SCENE_HAS_GLASS=has_glass)
    return switches, *SCENE_PARTS, *Bvh.parts, *Cutouts.parts, "rendering/raster/rays.wgsl"
