"""The raster integrator: record the passes that turn a batch of views into pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from burnish.gpu import Commands
from burnish.rendering.film import Output
from burnish.rendering.gpu_scene import Draw, GpuScene
from burnish.rendering.neighbours import Neighbours
from burnish.rendering.options import PASSES, Options, Quality
from burnish.rendering.raster.amodal import AmodalMasks
from burnish.rendering.raster.branches.rounds import gather_kernel, trace_kernel
from burnish.rendering.raster.flow import Motion
from burnish.rendering.raster.lenses.aperture import aperture_record, options_over_aperture, tiles_over_aperture
from burnish.rendering.raster.lenses.distortion import view_lenses
from burnish.rendering.raster.passes import kernels
from burnish.rendering.raster.plan import SAMPLES, VECTOR, Plan, Size
from burnish.rendering.raster.rays import Rays
from burnish.rendering.raster.surroundings import Surroundings, SurroundingsBaker
from burnish.rendering.raster.visibility import compute, hardware
from burnish.rendering.views import Tile, Views
from burnish.rendering.workspace import Workspace
from burnish.scene import Camera

MOST_LAYERS = 64  # of blended surfaces in one pixel

_OUTLINE_ROOM = 1.4  # for views in which the scene looks larger


@dataclass(frozen=True)
class RasterOutput(Output):
    masks: AmodalMasks | None


class RasterIntegrator:
    """Draws one GpuScene, and keeps its shadows and probes from one frame to the next."""

    def __init__(self, scene: GpuScene, workspace: Workspace) -> None:
        self._scene, self._workspace = scene, workspace
        # One for each quality, so that a viewer can move between draft and default without baking again.
        self._bakers: dict[Quality, SurroundingsBaker] = {}
        self._plan: Plan | None = None
        self._views: tuple[Any, Views] | None = None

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
            surroundings = self._bakers[plan.quality].current(commands)
        masks = AmodalMasks(scene, space, tiles, tile_size) if plan.kind.has_annotations else None

        def batch_of(tiles: Sequence[Tile], plan: Plan, masks: AmodalMasks | None) -> _Batch:
            views = self._views_of(tiles, tile_size, plan.quality)
            return _Batch(scene, space, plan, surroundings, commands, views, extras, masks)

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
        """A camera that holds still keeps its records while things move inside the scene's outline."""
        scene = self._scene
        key = (list(tiles), tile_size, quality, scene.hull.tobytes(), scene.origin.tobytes())
        if self._views is None or self._views[0] != key:
            self._views = key, Views(tiles, tile_size, quality, scene.hull, scene.origin)
        return self._views[1]


class _Batch:
    def __init__(
        self,
        scene: GpuScene,
        space: Workspace,
        plan: Plan,
        surroundings: Surroundings,
        commands: Commands,
        views: Views,
        extras: dict[str, Any],
        masks: AmodalMasks | None,
    ) -> None:
        self._scene, self._device, self._space, self._plan, self._kind = scene, scene.device, space, plan, plan.kind
        self._commands, self._views = commands, views
        self._shaders = plan.shade_kernels(surroundings.parts, surroundings.has_probes)
        traces = plan.kind.branching.rounds or plan.kind.is_distorted
        self._rays = Rays.through(scene, commands) if traces else Rays((), {})
        # Growing a buffer costs a GPU as much as a hundred views, so a stream's first is made for a full batch.
        is_stream = views.count > 1 and self._device.adapter.is_discrete
        self._room = plan.batch_size(views.tile_size) / views.count if is_stream else 1
        self._resources = {
            **scene.resources,
            **plan.lighting_resources(),
            **plan.film.resources,
            **surroundings.resources,
            **self._rays.resources,
            **self._buffers(),
            **extras,
            **(masks.resources if masks else {}),
        }
        if plan.kind.is_distorted:
            lenses = view_lenses(views, scene.hull, scene.origin)
            self._resources["batch_lenses"] = space.uniform("batch_lenses", lenses, plan.kind.most_views)
        shape = views.count, *views.tile_size[::-1]
        self.output = RasterOutput(self._resources["output_words"], plan.kind.layout, shape, masks)
        self._rect_groups = (*_groups_over(views.largest_rect), views.count)

    def draw(self) -> None:
        """Write the data passes, and find the light of every surface in every pixel."""
        self._commands.clear(self.output.buffer, self.output.nbytes)
        if self.output.masks:
            self._commands.clear(self.output.masks.buffer, self.output.masks.nbytes)
        self._clear_lists()
        opaque = self._draw_opaque()
        if self._plan.blended:
            self._peel_layers(opaque)
        self._shade(opaque, is_peeled=False)

    def resolve(self) -> None:
        kind, views = self._kind, self._views
        if kind.layout.is_lit:
            is_whole = self._plan.film.background != "transparent"
            extent = views.tile_size if is_whole else [side // kind.supersample + 2 for side in views.largest_rect]
            resolve = kernels.resolve(self._device, kind, self._plan.film.parts)
            self._commands.dispatch(resolve, self._resources, (*_groups_over(extent), views.count))

    def sum_pictures(self, entry: str) -> None:
        """In place of `resolve`: an entry point of lenses/aperture.wgsl."""
        kernel = kernels.aperture(self._device, self._kind, self._plan.film.parts, entry)
        self._commands.dispatch(kernel, self._resources, (*_groups_over(self._views.tile_size), 1))

    def _buffers(self) -> dict[str, Any]:
        space, kind, views, bin_count = self._space, self._kind, self._views, len(self._shaders)
        output_pixels = views.count * views.tile_size[0] * views.tile_size[1]
        pixels = output_pixels * kind.supersample**2
        items = views.rect_pixels * (SAMPLES if kind.is_anti_aliased else 1)
        accumulators = (pixels if kind.is_layered else 1) * (kind.channels + 2)
        room, item_room, ground = self._room, self._room * _OUTLINE_ROOM, self._scene.snapshot.ground
        record = kernels.BATCH.pack(
            tile_size=views.tile_size,
            shaded_size=[side * kind.supersample for side in views.tile_size],
            output_pixels=output_pixels,
            ground_strength=ground.strength if ground else 0,
            fades_ground=self._plan.film.background in ("transparent", "color"),
        )
        return {
            "batch": space.uniform("batch", record),
            "batch_views": space.uniform("batch_views", views.records, kind.most_views),
            "list_number": self._device.number(0),
            "item_counts": space.buffer("item_counts", 4 * (1 + kind.branching.rounds)),
            "items": space.buffer("items", 8 * items, room=item_room),
            "order": space.buffer("order", 4 * items * kind.is_sorted, room=item_room),
            "results": space.buffer("results", VECTOR * kind.channels * items, room=item_room),
            "pixel_work": space.buffer("pixel_work", 4 * pixels, room=room),
            "accumulators": space.buffer("accumulators", VECTOR * accumulators, room=room),
            "tallies": space.buffer("tallies", 8 * bin_count),
            "dispatches": space.buffer("dispatches", VECTOR * (bin_count + 1), "STORAGE|INDIRECT"),
            "output_words": space.buffer("output_words", 4 * kind.layout.words * output_pixels, room=room),
            **kind.branching.buffers(space, views.rect_pixels, items, item_room),
        }

    def _clear_lists(self) -> None:
        self._commands.clear(self._resources["item_counts"])
        if self._kind.branching.rounds:
            self._commands.clear(self._resources["branch_count"])

    def _draw_opaque(self) -> dict[str, Any]:
        """Rasterise the opaque surfaces, and return the resources that hold their samples."""
        views, draws, space = self._views, self._plan.opaque, self._space
        if not (compute.is_preferred(self._device) and compute.can_draw(draws, views)):
            return {"visible_samples": self._draw("keep_opaque", "opaque", draws, {})}
        width, height = views.target_size
        cells = math.ceil(math.sqrt(self._room * views.count)) ** 2
        room = _OUTLINE_ROOM * cells * max(views.cell_size) ** 2 / (width * height)
        packed = {
            "packed_samples": space.buffer("packed_samples", 8 * width * height, room=room),
            "target_layout": space.uniform(
                "layout", compute.TARGET_LAYOUT.pack(cell_size=views.cell_size, width=width)
            ),
            "large_triangles": space.buffer("large_triangles", compute.QUEUE_BYTES, room=1),
        }
        self._commands.clear(packed["packed_samples"], 8 * width * height)
        self._commands.clear(packed["large_triangles"], 4)
        compute.draw(self._device, self._commands, draws, views, self._kind.most_views, self._resources | packed)
        return packed

    def _draw(self, entry: str, name: str, draws: Sequence[Draw], samples: dict[str, Any]) -> Any:
        views, resources = self._views, self._resources | samples
        target = self._space.target(name, views.target_size, hardware.SAMPLE_FORMAT)
        self._commands.begin_drawing(target, self._space.target("depth", views.target_size, hardware.DEPTH_FORMAT))
        cells = [(x, y, *views.cell_size) for x, y in views.cell_corners.tolist()]
        if self._kind.is_distorted:
            hardware.cast(
                self._device, self._commands, entry, cells, self._kind.most_views, self._rays.parts, resources
            )
            draws = [draw for draw in draws if draw.is_wide]
        hardware.draw(self._scene, self._commands, entry, draws, cells, self._kind.most_views, resources)
        return target

    def _peel_layers(self, opaque: dict[str, Any]) -> None:
        """Depth peeling: shade blended surfaces from the front, until a layer comes up empty."""
        commands, resources = self._commands, self._resources
        commands.clear(resources["accumulators"])
        peeled = None
        for layer in range(MOST_LAYERS):
            entry = "keep_next_layer" if layer else "keep_first_layer"
            peeled = self._draw(entry, f"layer {layer % 2}", self._plan.blended, {**opaque, "peeled_samples": peeled})
            self._shade({"visible_samples": peeled}, is_peeled=True)
            commands.dispatch(kernels.composite(self._device, self._kind), resources, self._rect_groups)
            commands.submit()
            is_empty = not self._device.read(resources["item_counts"], np.uint32, 1)[0]
            self._clear_lists()
            if is_empty:
                break

    def _shade(self, samples: dict[str, Any], is_peeled: bool) -> None:
        """List, sort and shade the visible surfaces, and then whatever their mirrors and glass show."""
        classify = kernels.classify(self._device, self._kind, is_peeled, "packed_samples" in samples)
        self._commands.dispatch(classify, self._resources | samples, self._rect_groups)
        self._shade_list(self._resources, is_peeled)
        if self._kind.branching.rounds and self._may_branch(is_peeled):
            self._follow_branches()

    def _may_branch(self, is_peeled: bool) -> bool:
        materials = self._scene.materials
        return not is_peeled or any(
            variant.coverage == "blend" and (variant.transmits or is_mirror)
            for variant, is_mirror in zip(materials.variants, materials.is_mirror, strict=True)
        )

    def _shade_list(self, resources: dict[str, Any], only_blended: bool | None) -> None:
        device, commands, dispatches, kind = self._device, self._commands, resources["dispatches"], self._kind
        for entry in ("plan_all", "count_bins", "plan_bins", "fill_bins") if kind.is_sorted else ("plan_all",):
            kernel = kernels.sort(device, entry, kind.branching.rounds > 0)
            if entry.startswith("plan"):
                commands.dispatch(kernel, resources, (1, 1, 1))
            else:
                commands.dispatch_indirect(kernel, resources, dispatches)
        for number, (material, is_blended, kernel) in enumerate(self._shaders):
            if only_blended in (None, is_blended):
                own = {
                    **resources,
                    **self._scene.materials.map_resources(material),
                    "bin_number": device.number(number),
                }
                commands.dispatch_indirect(kernel, own, dispatches, VECTOR * (number + 1) * kind.is_sorted)

    def _follow_branches(self) -> None:
        device, commands, shared, branching = self._device, self._commands, self._resources, self._kind.branching
        trace = (device, self._rays.parts, branching.shows_background)
        commands.dispatch(trace_kernel(*trace, "plan_first"), shared, (1, 1, 1))
        for number in range(1, branching.rounds + 1):
            before, after = shared[f"branch_list_{1 - number % 2}"], shared[f"branch_list_{number % 2}"]
            lists = {"list_before": before, "list_after": after, "items": after, "order": shared["branch_order"]}
            resources = {**shared, **lists, "list_number": device.number(number)}
            commands.dispatch_indirect(trace_kernel(*trace), resources, shared["dispatches"])
            self._shade_list(resources, None)
        commands.dispatch(
            gather_kernel(device, self._kind.pixel_parts, self._plan.film.parts), shared, self._rect_groups
        )


def _groups_over(extent: Sequence[int]) -> tuple[int, int]:
    return -(-extent[0] // 8), -(-extent[1] // 8)
