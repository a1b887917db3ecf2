"""The device's half of the bake: draw a depth map along each ray, then gather the light at each probe."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from burnish.gpu import Device, Table
from burnish.ibl import MAX_SOURCES, EnvironmentLight
from burnish.rendering.raster.probes import rays
from burnish.rendering.raster.probes.floor import FLOOR
from burnish.rendering.raster.probes.layout import NEIGHBOURS
from burnish.rendering.raster.probes.survey import KINDS, OCCLUDER, PLACEMENT, SITE, BakeInputs, Budget
from burnish.scene import Material, Mesh
from burnish.wgsl import Snippet, Struct, assemble, constants

DEFAULT = Budget(
    probes=14_000, floor_probes=14_000, occluders=24_000, axes=128, source_rays=64, map_texels=3 << 20, bounces=2
)
HIGH = Budget(
    probes=60_000, floor_probes=60_000, occluders=100_000, axes=320, source_rays=160, map_texels=15 << 19, bounces=3
)

_SCENE = Struct("OcclusionScene", floor=FLOOR, unit="f32")
_MAPS = Struct(
    "Maps",
    centre="vec3f",
    radius="f32",
    half_size="vec3f",
    slack="f32",
    least_depth="f32",
    depth_steps="f32",  # in a world unit
    size="f32",
    count="u32",
    probe_bits="u32",
    occluders="u32",
)
_SOURCE = Struct(
    "ProbedSource",
    direction="vec3f",
    set_below="f32",  # the cosine under which all its rays are below the horizon
    irradiance="vec3f",
    first_map="u32",
    maps="u32",
)
_SWEEP = Struct(
    "Sweep",
    sources=(_SOURCE, MAX_SOURCES),
    source_count="u32",
    probes="u32",
    first_ray="u32",
    rays="u32",
    stride="u32",
    is_first="u32",
)
_PROBE_TEXELS = 3
_MAPS_A_THREAD = 8
_MAP_SIZES = (64, 384)
_FEWEST_AXES = 12
_ROUGH_AXES = 18  # about this many find the light that is bounced
_ROUGH_SOURCE_RAYS = 2
_TEXEL_BYTES = 16

_SHARED = (constants(PROBE_TEXELS=_PROBE_TEXELS, **KINDS), FLOOR.wgsl, _SCENE.wgsl)
_BAKING = (constants(MAPS_A_THREAD=_MAPS_A_THREAD), _MAPS.wgsl)
_DRAW = (
    *_BAKING,
    OCCLUDER.wgsl,
    OCCLUDER.loader("load_occluder", "table_texel(occluders, {})"),
    "rendering/raster/probes/draw.wgsl",
)
_GATHER = (
    *_SHARED,
    *_BAKING,
    _SOURCE.wgsl,
    _SWEEP.wgsl,
    SITE.wgsl,
    SITE.loader("load_site", "table_texel(sites, {})"),
    "rendering/raster/probes/gather.wgsl",
)
_SMOOTH = (*_SHARED, constants(NEIGHBOURS=NEIGHBOURS), _SOURCE.wgsl, _SWEEP.wgsl, "rendering/raster/probes/smooth.wgsl")
_READING = (
    *_SHARED,
    PLACEMENT.wgsl,
    PLACEMENT.loader("load_placement", "table_texel(occlusion_layout, {})"),
    "rendering/raster/probes/blocking.wgsl",
)


class Occlusion:
    """How a scene blocks and bounces its environment's light, for all views. `parts` reads that from `resources`.

    The sequences have an item for each object. `albedo` and `emission` are means. An object whose `blocks` is
    False only receives shadows. `backdrop` is a convex object that may be far larger than the rest.
    """

    resources: dict[str, Any]

    def __init__(
        self,
        device: Device,
        *,
        meshes: Sequence[Mesh],
        transforms: np.ndarray,
        materials: Sequence[Material],
        albedo: np.ndarray,
        emission: np.ndarray,
        blocks: np.ndarray,
        backdrop: int | None,
        environment: EnvironmentLight,
        high_quality: bool,
    ) -> None:
        budget = HIGH if high_quality else DEFAULT
        survey = BakeInputs(meshes, transforms, materials, albedo, emission, blocks, backdrop, budget)
        residual = environment.residual(rays.PANORAMA_ROWS)
        # Light is stored in small floats, as a multiple of this.
        brightness = residual.mean() + sum(source.irradiance.max() for source in environment.sources) / np.pi
        unit = float(max(brightness, 1e-3 * survey.sites["emission"].max(initial=0), 1e-30))
        layout = Table(device, len(survey.placements) + len(survey.triangle_texels))
        layout.write(survey.placements)
        layout.write(survey.triangle_texels, len(survey.placements))
        self.resources = {
            "occlusion_scene": device.uniform(_SCENE.pack(floor=survey.floor, unit=unit)),
            "occlusion_layout": layout.view,
            "occlusion_probes": Table(device, _PROBE_TEXELS * len(survey.sites), "STORAGE_BINDING").view,
        }
        has_floor = constants(HAS_FLOOR=bool(survey.floor["first_probe"][0]))
        self.parts = (has_floor, *_READING)
        if len(survey.sites):
            _Bake(device, survey, budget, environment, residual / unit, unit).run(self.resources, has_floor)


class _Bake:
    def __init__(
        self,
        device: Device,
        survey: BakeInputs,
        budget: Budget,
        environment: EnvironmentLight,
        residual: np.ndarray,
        unit: float,
    ) -> None:
        self._device, self._survey, self._budget = device, survey, budget
        # A scene that needs more probes or occluders than the budget's gets fewer rays, and takes no longer.
        load = max(
            1, len(survey.sites) / (3 * budget.probes + budget.floor_probes), len(survey.occluders) / budget.occluders
        )
        self._axes = max(_FEWEST_AXES, round(budget.axes / load))
        self._stride = _rough_stride(self._axes)
        sources = environment.sources
        counts = rays.source_ray_counts(sources, round(budget.source_rays / load))
        spreads = [source.spread_directions(count) for source, count in zip(sources, counts, strict=True)]
        widest = [(spread @ source.direction).min() for source, spread in zip(sources, spreads, strict=True)]
        self._sources = _SOURCE.pack(
            len(sources),
            direction=np.reshape([source.direction for source in sources], (-1, 3)),
            set_below=-np.sqrt(1 - np.clip(widest, 0, 1) ** 2),
            irradiance=np.reshape([source.irradiance / unit for source in sources], (-1, 3)),
            first_map=self._axes + np.cumsum(counts) - counts,
            maps=counts,
        )
        self._maps = self._axes + int(counts.sum())
        axes = rays.even_axes(self._axes)
        self._rays = np.concatenate(
            [
                rays.ray_texels(axes, rays.axis_radiances(residual, self._axes, 1)),
                *map(rays.ray_texels, spreads),
                rays.ray_texels(axes[:: self._stride], rays.axis_radiances(residual, self._axes, self._stride)),
            ]
        )

    def run(self, outputs: dict[str, Any], has_floor: Snippet) -> None:
        device, survey = self._device, self._survey
        maps = self._map_record()
        resources = outputs | {
            "maps": device.uniform(maps),
            "rays": Table.of(device, self._rays).view,
            "depths": device.buffer(self._maps * int(maps["size"][0]) ** 2 * _TEXEL_BYTES),
            "occluders": Table.of(device, survey.occluders).view,
            "sites": Table.of(device, survey.sites).view,
            "gathered": Table(device, _PROBE_TEXELS * len(survey.sites), "STORAGE_BINDING").view,
            "smoothed": outputs["occlusion_probes"],
            "neighbours": device.buffer(survey.neighbours),
            "openness": device.buffer(4 * len(survey.sites)),
        }
        threads = len(survey.occluders) * -(-self._maps // _MAPS_A_THREAD)
        steps = [(device.kernel(assemble(*_DRAW)), threads, resources)]
        gather = device.kernel(assemble(has_floor, *_GATHER))
        before, after = (device.buffer(8 * len(survey.sites)) for _ in range(2))
        for index in range(self._budget.bounces + 1):
            sweep = device.uniform(self._sweep_record(index))
            turn = {"sweep": sweep, "radiances": before, "outlets": after}
            steps.append((gather, len(survey.sites), resources | turn))
            before, after = after, before
        device.run_in_turn([*steps, (device.kernel(assemble(*_SMOOTH)), len(survey.sites), resources | turn)])

    def _map_record(self) -> np.ndarray:
        survey = self._survey
        size = min(np.sqrt(self._budget.map_texels / self._maps), 3 * survey.radius / survey.spacing)
        probe_bits = len(survey.sites).bit_length()
        return _MAPS.pack(
            centre=survey.bounds.mean(0),
            radius=survey.radius,
            half_size=np.ptp(survey.bounds, axis=0) / 2,
            slack=survey.slack,
            least_depth=-1.01 * survey.radius,
            depth_steps=(1 << min(32 - probe_bits, 20)) / (2.02 * survey.radius),
            size=int(np.clip(size, *_MAP_SIZES)),
            count=self._maps,
            probe_bits=probe_bits,
            occluders=len(survey.occluders),
        )

    def _sweep_record(self, index: int) -> np.ndarray:
        """The last sweep uses every ray. Those before it only find what each probe passes on, and use a few."""
        is_last, sources = index == self._budget.bounces, self._sources.copy()
        if not is_last:
            sources["maps"] = np.minimum(sources["maps"], _ROUGH_SOURCE_RAYS)
        return _SWEEP.pack(
            sources=sources,
            source_count=len(sources),
            probes=len(self._survey.sites),
            first_ray=0 if is_last else self._maps,
            rays=self._axes if is_last else len(self._rays) - self._maps,
            stride=1 if is_last else self._stride,
            is_first=index == 0,
        )


def _rough_stride(axes: int) -> int:
    """Of the strides that leave a Fibonacci spiral even, the nearest to giving `_ROUGH_AXES`."""
    return min((1, 2, 4, 6, 7, 12), key=lambda stride: abs(axes / stride - _ROUGH_AXES))
