"""The raster integrator: keep what a scene's frames share, and say which batches make a picture."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from burnish.gpu import Commands
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.neighbours import Neighbours
from burnish.rendering.options import PASSES, Options, Quality
from burnish.rendering.raster.amodal import AmodalMasks
from burnish.rendering.raster.batch import RasterBatch, RasterOutput
from burnish.rendering.raster.flow import Motion
from burnish.rendering.raster.lenses.aperture import aperture_record, options_over_aperture, tiles_over_aperture
from burnish.rendering.raster.plan import VECTOR, Plan, Size
from burnish.rendering.raster.surroundings import Surroundings, SurroundingsBaker
from burnish.rendering.views import Projections, Tile, Views
from burnish.rendering.workspace import Workspace
from burnish.scene import Camera


class RasterIntegrator:
    """Draws one GpuScene, and keeps its shadows and probes from one frame to the next."""

    def __init__(self, scene: GpuScene, workspace: Workspace) -> None:
        self._scene, self._workspace = scene, workspace
        # One for each quality, so that a viewer can move between draft and default without baking again.
        self._bakers: dict[Quality, SurroundingsBaker] = {}
        self._plan: Plan | None = None
        self._projections: tuple[Any, Projections] | None = None
        self._views: tuple[bytes, Views] | None = None

    def plan(self, options: Options, camera: Camera) -> Plan:
        """It serves every camera whose lens, like this one's, does or does not distort."""
        plan, is_distorted = self._plan, camera.distortion is not None
        if plan is None or plan.key != Plan.key_for(self._scene, options) or plan.kind.is_distorted != is_distorted:
            plan = self._plan = Plan(self._scene, options, is_distorted)
        return plan

    def encode(
        self,
        commands: Commands,
        tiles: Sequence[Tile],
        tile_size: Size,
        options: Options,
        neighbours: Sequence[Neighbours],
    ) -> RasterOutput:
        """Record a batch that the plan for these options allows. `neighbours` are those of each tile's frame."""
        scene, space, plan = self._scene, self._workspace, self.plan(options, tiles[0].camera)
        extras = self._motion.resources(tiles, neighbours, plan.kind.most_views) if plan.kind.has_flow else {}
        surroundings = Surroundings()
        if plan.has_shadows:
            if plan.quality not in self._bakers:
                self._bakers[plan.quality] = SurroundingsBaker(scene, plan.quality)
            surroundings = self._bakers[plan.quality].current(commands, may_bake=not options.is_preview)
        masks = AmodalMasks(scene, space, tiles, tile_size) if plan.kind.has_annotations else None

        def batch_of(tiles: Sequence[Tile], plan: Plan, masks: AmodalMasks | None) -> RasterBatch:
            views = self._views_of(tiles, tile_size, plan.quality)
            return RasterBatch(scene, space, plan, surroundings, commands, views, extras, masks)

        if not (tiles[0].camera.aperture and plan.kind.layout.is_lit):
            batch = batch_of(tiles, plan, masks)
            batch.draw()
            batch.resolve()
            return batch.output

        pictures, most = tiles_over_aperture(tiles[0], plan.quality.aperture_samples), plan.batch_size(tile_size)
        light_plan = Plan(scene, options_over_aperture(tiles[0], options), plan.kind.is_distorted)
        sums = VECTOR * (plan.kind.channels + 1) * math.prod(tile_size)
        extras["aperture_sums"] = space.buffer("aperture_sums", sums)
        extras["aperture"] = space.uniform("aperture", aperture_record(tiles[0], len(pictures)))
        commands.clear(extras["aperture_sums"])
        for start in range(0, len(pictures), most):
            batch = batch_of(pictures[start : start + most], light_plan, None)
            batch.draw()
            batch.sum_pictures("accumulate")
            commands.submit()  # before the next batch writes its own uniforms
        batch = batch_of(tiles, plan, masks)
        if not all(PASSES[name].is_light for name in options.passes):
            batch.draw()  # data passes are seen from the middle of the lens
        batch.sum_pictures("develop_mean")
        return batch.output

    @cached_property
    def _motion(self) -> Motion:
        return Motion(self._scene, self._workspace)

    def _views_of(self, tiles: Sequence[Tile], tile_size: Size, quality: Quality) -> Views:
        """A camera that holds still keeps its projection, and its records while things move inside the scene's hull."""
        scene = self._scene
        key, hull = (list(tiles), tile_size, quality, scene.origin.tobytes()), scene.hull.tobytes()
        if self._projections is None or self._projections[0] != key:
            self._projections, self._views = (key, Projections(tiles, tile_size, quality, scene.origin)), None
        if self._views is None or self._views[0] != hull:
            self._views = hull, Views(self._projections[1], scene.hull)
        return self._views[1]
