"""Record the passes that turn one batch of views into pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from burnish.gpu import Commands
from burnish.rendering.film import Output
from burnish.rendering.gpu_scene import GpuScene
from burnish.rendering.raster.amodal import AmodalMasks
from burnish.rendering.raster.branches.rounds import gather_kernel, trace_kernel
from burnish.rendering.raster.lenses.distortion import view_lenses
from burnish.rendering.raster.passes import kernels
from burnish.rendering.raster.plan import SAMPLES, VECTOR, Plan
from burnish.rendering.raster.rays import Rays
from burnish.rendering.raster.surroundings import Surroundings
from burnish.rendering.raster.visibility.samples import OUTLINE_ROOM, Samples, VisibilityBuffer
from burnish.rendering.views import Views
from burnish.rendering.workspace import Workspace

MOST_LAYERS = 64  # of blended surfaces in one pixel


@dataclass(frozen=True)
class RasterOutput(Output):
    masks: AmodalMasks | None


class RasterBatch:
    """Call `draw`, and then `resolve` or `sum_pictures`."""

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
        self._visibility = VisibilityBuffer(
            scene, space, commands, views, plan.kind.most_views, self._room, self._rays.parts, self._resources
        )
        shape = views.count, *views.tile_size[::-1]
        self.output = RasterOutput(self._resources["output_words"], plan.kind.layout, shape, masks)
        self._rect_groups = (*_groups_over(views.largest_rect), views.count)

    def draw(self) -> None:
        """Write the data passes, and find the light of every surface in every pixel."""
        self._commands.clear(self.output.buffer, self.output.nbytes)
        if self.output.masks:
            self._commands.clear(self.output.masks.buffer, self.output.masks.nbytes)
        self._clear_lists()
        # Without layers, samples are last read before any result is written, so the two largest buffers can be one.
        opaque = self._visibility.opaque(self._plan.opaque, "opaque" if self._plan.blended else "results")
        if self._plan.blended:
            self._peel_layers(opaque)
        self._classify(opaque, is_peeled=False)
        self._shade(is_peeled=False)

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

    @property
    def _accumulator_bytes(self) -> int:
        kind, views = self._kind, self._views
        pixels = views.count * math.prod(views.tile_size) * kind.supersample**2 if kind.is_layered else 1
        return VECTOR * (kind.channels + 2) * pixels

    def _buffers(self) -> dict[str, Any]:
        space, kind, views, bin_count = self._space, self._kind, self._views, len(self._shaders)
        output_pixels = views.count * views.tile_size[0] * views.tile_size[1]
        pixels = output_pixels * kind.supersample**2
        items = views.rect_pixels * (SAMPLES if kind.is_anti_aliased else 1)
        room, item_room, ground = self._room, self._room * OUTLINE_ROOM, self._scene.snapshot.ground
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
            "accumulators": space.buffer("accumulators", self._accumulator_bytes, room=room),
            "tallies": space.buffer("tallies", 8 * bin_count),
            "dispatches": space.buffer("dispatches", VECTOR * (bin_count + 1), "STORAGE|INDIRECT"),
            "output_words": space.buffer("output_words", 4 * kind.layout.words * output_pixels, room=room),
            **kind.branching.buffers(space, views.rect_pixels, items, item_room),
        }

    def _clear_lists(self) -> None:
        self._commands.clear(self._resources["item_counts"])
        if self._kind.branching.rounds:
            self._commands.clear(self._resources["branch_count"])

    def _peel_layers(self, opaque: Samples) -> None:
        """Depth peeling: shade blended surfaces from the front, until a layer comes up empty."""
        commands, resources = self._commands, self._resources
        commands.clear(resources["accumulators"], self._accumulator_bytes)
        count = self._space.staging
        for layer in islice(self._visibility.layers(self._plan.blended, opaque), MOST_LAYERS):
            self._classify(layer, is_peeled=True)
            commands.copy(resources["item_counts"], count.raw, 4)
            is_empty = not count.map(commands.submit(), 4).any()
            count.unmap()
            if is_empty:
                break
            self._shade(is_peeled=True)
            commands.dispatch(kernels.composite(self._device, self._kind), resources, self._rect_groups)
            self._clear_lists()

    def _classify(self, samples: Samples, is_peeled: bool) -> None:
        classify = kernels.classify(self._device, self._kind, is_peeled, "packed_samples" in samples)
        self._commands.dispatch(classify, self._resources | samples, self._rect_groups)

    def _shade(self, is_peeled: bool) -> None:
        """Sort and shade the listed surfaces, and then whatever their mirrors and glass show."""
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
