"""Choose the lights that get shadow maps, and keep their maps current in one atlas."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import numpy as np

from burnish.color import LUMINANCE
from burnish.gpu import Commands, Device, Pipeline
from burnish.ibl import BrightSource
from burnish.rendering.gpu_scene import Draw, GpuScene
from burnish.rendering.raster.shadows.fitting import Projection, clusters_of, fit_directional, fit_point, pack_squares
from burnish.rendering.raster.visibility import hardware
from burnish.rendering.views import VIEW
from burnish.scene import DirectionalLight, SpotLight
from burnish.shading.lighting import MOST_SHADOWED_LAMPS, Lamp
from burnish.wgsl import Parts, Struct, assemble, constants

_MOST_SUNS = 4
_MOST_LIGHTS = MOST_SHADOWED_LAMPS + _MOST_SUNS  # each has up to six faces
WIDEST_SUN = math.radians(3)  # a wider source's shadow is soft enough for the probes
_FAINTEST_SUN = 0.03  # of all the sources' light
_ATLAS_TEXELS = 1 << 25

_CASTER = Struct("ShadowCaster", light="vec4f", clusters="u32", is_cube="u32")
_FACE = Struct("ShadowFace", clip_from_world="mat4x4f", place="vec4f", texel="f32")
_SET = Struct(
    "ShadowSet", sun_sources="vec4u", texel="vec2f", casters=(_CASTER, _MOST_LIGHTS), faces=(_FACE, 6 * _MOST_LIGHTS)
)


@dataclass(frozen=True)
class Shadows:
    """What a shader needs to read the maps: those of the first lamps, and then those of `suns`."""

    parts: Parts
    resources: dict[str, Any] = field(default_factory=dict)
    suns: tuple[int, ...] = ()  # sources of the environment


NO_SHADOWS = Shadows((constants(LAMP_MAPS=0, SUN_MAPS=0), "rendering/raster/shadows/none.wgsl"))


class ShadowMaps:
    def __init__(self, scene: GpuScene, size: int) -> None:
        self._scene, self._size = scene, size
        self._shadows = NO_SHADOWS
        self._state: Hashable = ()
        self._atlas: Any = None
        self._uniform = scene.device.uniform(_SET.dtype.itemsize)
        self._views: list[Any] = []
        self._drawn: Sequence[Hashable] = []

    def current(self, commands: Commands, has_probes: bool) -> Shadows:
        """Draw the faces that have changed. Probes, if there are any, take over wide sources and glass."""
        scene, revisions = self._scene, self._scene.revisions
        if (state := (*vars(revisions).values(), has_probes)) == self._state:
            return self._shadows
        light = scene.lighting.environment_light
        lamps, suns = scene.lighting.shadowed_lamps(), _suns(tuple(light.sources), has_probes)
        self._shadows = NO_SHADOWS
        if lamps or suns:
            lights = self._fit(lamps, light.directions[suns])
            draws = [
                each for each in scene.draw_list.draws if each.casts_shadows and not (has_probes and each.transmits)
            ]
            cut_outs = revisions.materials if any(each.cut_by for each in draws) else None
            self._draw(commands, lights, suns, draws, (revisions.geometry, revisions.transforms, cut_outs, has_probes))
            has_cubes, has_clusters = any(each[0].is_cube for each in lights), max(map(len, lights)) > 1
            parts = _parts(len(lamps), len(suns), has_cubes, has_clusters)
            sampler = scene.device.sampler(compare="greater-equal", mag_filter="linear", min_filter="linear")
            resources = {"shadow_set": self._uniform, "shadow_atlas": self._atlas, "shadow_sampler": sampler}
            self._shadows = Shadows(parts, resources, tuple(suns))
        self._state = state
        return self._shadows

    def _fit(self, lamps: list[Lamp], suns: np.ndarray) -> list[list[Projection]]:
        """The maps of each light."""
        scene, size = self._scene, self._size
        sizes = scene.sizes[scene.others]
        # Parts of one model overlap, so their sizes add up to more than the whole.
        scale = min(math.sqrt(sizes @ sizes), 2 * float(sizes.max()))
        largest = scene.device.limits["max-texture-dimension-2d"]
        clusters = clusters_of(scene.boxes[scene.others], scale) if len(sizes) > 1 else []
        while True:
            fits = [partial(_fit_lamp, lamp, scene, size, scale) for lamp in lamps]
            fits += [partial(fit_directional, sun, hull=scene.hull, size=size // 2, scale=scale) for sun in suns]
            lights = [_maps_by(fit, clusters, scene.focus) for fit in fits]
            texels = sum(len(each.clip_from_world) * each.size**2 for maps in lights for each in maps)
            if texels <= min(_ATLAS_TEXELS, largest**2 // 2):
                return lights
            size //= 2

    def _draw(
        self, commands: Commands, lights: list[list[Projection]], suns: list[int], draws: list[Draw], casters: Hashable
    ) -> None:
        """`casters` is equal for as long as what casts shadows stays the same."""
        device, projections = self._scene.device, [each for maps in lights for each in maps]
        matrices = np.concatenate([projection.clip_from_world for projection in projections])
        sizes = [projection.size for projection in projections for _ in projection.clip_from_world]
        corners, atlas_size = pack_squares(sizes)
        if self._atlas is None or self._atlas.size[:2] != tuple(atlas_size):
            self._atlas = device.texture(atlas_size, hardware.DEPTH_FORMAT, "RENDER_ATTACHMENT").create_view()
            self._drawn = []
        cells = [(x, y, size, size) for (x, y), size in zip(corners.tolist(), sizes, strict=True)]
        faces = [(casters, cell, matrix.tobytes()) for cell, matrix in zip(cells, matrices, strict=True)]
        stale = [index for index, face in enumerate(faces) if face not in self._drawn]
        if stale:
            self._draw_faces(
                commands, draws, [cells[index] for index in stale], matrices[stale], len(stale) < len(faces)
            )
        self._drawn = faces

        record, half = _SET.pack(texel=np.divide(1, atlas_size)), np.array(sizes)[:, None] / 2
        record["sun_sources"][0, : len(suns)] = suns
        counts = [6 if maps[0].is_cube else len(maps) for maps in lights]
        rows = [6 * light + face for light, count in enumerate(counts) for face in range(count)]
        texels = [each.texel for each in projections for _ in each.clip_from_world]
        record["faces"][0, rows] = _FACE.pack(
            len(sizes), clip_from_world=matrices, place=np.hstack([corners + half, half, -half]), texel=texels
        )
        for light, maps in enumerate(lights):
            record["casters"][0, light] = maps[0].light, len(maps), maps[0].is_cube
        device.write(self._uniform, record)

    def _draw_faces(
        self,
        commands: Commands,
        draws: list[Draw],
        cells: list[hardware.Cell],
        matrices: np.ndarray,
        keeps_others: bool,
    ) -> None:
        scene, device = self._scene, self._scene.device
        self._views += [device.uniform(VIEW.dtype.itemsize) for _ in cells[len(self._views) :]]
        commands.begin_drawing(None, self._atlas, clears=not keeps_others)
        for cell, matrix, view in zip(cells, matrices, self._views, strict=False):
            if keeps_others:
                commands.draw_with(_wiper(device), {})
                commands.draw(cell, range(3))
            device.write(view, VIEW.pack(clip_from_world=matrix))
            hardware.draw(scene, commands, "keep_shadow", draws, [cell], 1, {**scene.resources, "batch_views": view})


@lru_cache(16)
def _suns(sources: tuple[BrightSource, ...], has_probes: bool) -> list[int]:
    """The environment's sources that get a map. Without probes, the brightest does whatever its size."""
    powers = [float(source.irradiance @ LUMINANCE) for source in sources]
    return [
        index
        for index, source in enumerate(sources)
        if (source.radius < WIDEST_SUN or not (has_probes or index)) and powers[index] > _FAINTEST_SUN * sum(powers)
    ][:_MOST_SUNS]


def _maps_by(
    fit: Callable[[np.ndarray], Projection], clusters: list[np.ndarray], whole: np.ndarray
) -> list[Projection]:
    """A map for each cluster, unless the light needs a cube for one, or gives two of them the same."""
    maps = [fit(cluster) for cluster in clusters]
    are_apart = len({each.clip_from_world.tobytes() for each in maps if not each.is_cube}) == len(maps)
    return maps if maps and are_apart else [fit(whole)]


def _fit_lamp(lamp: Lamp, scene: GpuScene, size: int, scale: float, focus: np.ndarray) -> Projection:
    if isinstance(lamp, DirectionalLight):
        return fit_directional(np.negative(lamp.direction), focus, scene.hull, size // 2, scale)
    cone = (np.array(lamp.direction), math.radians(lamp.outer_angle)) if isinstance(lamp, SpotLight) else None
    return fit_point(lamp.position - scene.origin, cone, focus, scene.hull, size)


@lru_cache
def _parts(lamps: int, suns: int, has_cubes: bool, has_clusters: bool) -> Parts:
    numbers = constants(LAMP_MAPS=lamps, SUN_MAPS=suns, HAS_CUBE_MAPS=has_cubes, HAS_CLUSTER_MAPS=has_clusters)
    return numbers, _CASTER.wgsl, _FACE.wgsl, _SET.wgsl, "rendering/raster/shadows/lookup.wgsl"


@lru_cache(4)
def _wiper(device: Device) -> Pipeline:
    pipeline = Pipeline(device.raw, assemble("rendering/raster/shadows/wipe.wgsl"), {"VERTEX": "cover"})
    pipeline.raw = device.raw.create_render_pipeline(
        layout=pipeline.layout,
        vertex={"module": pipeline.module, "entry_point": "cover"},
        depth_stencil={"format": hardware.DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "always"},
    )
    return pipeline
