"""Keep a scene's probes current. An edit repeats only the steps that depend on it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from burnish.gpu import Commands, Span, Table, groups_for
from burnish.rendering.emitters import Emitters
from burnish.rendering.gpu_scene import MASKS, GpuScene
from burnish.rendering.options import Quality
from burnish.rendering.raster.probes import floor, kernels
from burnish.rendering.raster.probes.budget import Budget, brightest_emission, budget_for, outshines_the_light
from burnish.rendering.raster.probes.caustics import beams_for, focusing_instances
from burnish.rendering.raster.probes.kernels import BAKE, PROBE_SET, PROBE_TEXELS, RAY_KINDS, SMOOTHINGS
from burnish.rendering.raster.probes.layout import HEAP
from burnish.rendering.raster.probes.light_rays import light_slots
from burnish.rendering.raster.probes.placement import Densities, Placements, Spacer
from burnish.rendering.raster.rays import Rays
from burnish.rendering.snapshot import same
from burnish.rendering.workspace import Workspace
from burnish.wgsl import Parts

_FEWEST_RAYS = 6
_OVERDRAFT = 2  # times the budget's probes; a scene that needs more gets fewer rays for each
_FLOOR_OVERDRAFT = 3
_GPU_TEAM = 8  # threads that share a probe's rays
_LINKS, _SIGHT_BYTES, _DIRECT_BYTES = 9, 24, 48  # as in smooth.wgsl, surfel.wgsl and radiosity.wgsl


@dataclass(frozen=True)
class Baked:
    """`parts` fill the probe slots of rendering/raster/surroundings.wgsl."""

    parts: Parts
    resources: dict[str, Any] = field(default_factory=dict)


NO_PROBES = Baked(("rendering/raster/probes/none.wgsl",))


class Probes:
    def __init__(self, scene: GpuScene, quality: Quality) -> None:
        self._scene, self._device, self._quality = scene, scene.device, quality
        self._space, self._heap = Workspace(scene.device), scene.cache.heap(HEAP)
        self._tables: dict[str, Table] = {}
        self._done: dict[str, Any] = {}  # for each step, the state that it was last taken for
        self._baked = NO_PROBES
        self._tiles: Span | None = None
        self._baked_places: tuple[tuple[Any, ...], bytes] = (), b""

    def current(self, commands: Commands) -> Baked:
        scene, revisions = self._scene, self._scene.revisions
        if self._is_stale("all", *vars(revisions).values()):
            if self._is_stale("emission", revisions.materials):
                self._emission = brightest_emission(scene)
            if self._is_stale("budget", revisions.layout, revisions.materials, revisions.lamps, revisions.environment):
                has_emitters = outshines_the_light(scene, self._emission)
                self._wanted = budget_for(scene, self._quality, has_emitters), has_emitters
            budget, has_emitters = self._wanted
            self._baked = self._bake(commands, budget, has_emitters) if budget else NO_PROBES
            self._baked_places = self._places()
            if budget:
                commands.start_early()
        return self._baked

    def last_if_in_place(self) -> Baked:
        """The last bake, whose colours may be out of date, unless an object or the environment's sources have moved."""
        (parts, directions), (baked_parts, baked_directions) = self._places(), self._baked_places
        return self._baked if same(parts, baked_parts) and directions == baked_directions else NO_PROBES

    def _places(self) -> tuple[tuple[Any, ...], bytes]:
        snapshot, light = self._scene.snapshot, self._scene.lighting.environment_light
        return (snapshot.meshes, snapshot.transforms, snapshot.ground), light.directions.tobytes()

    def _is_stale(self, step: str, *state: Any) -> bool:
        is_stale, self._done[step] = self._done.get(step) != state, state
        return is_stale

    @cached_property
    def _emitters(self) -> Emitters:
        return Emitters(self._device, self._scene.cache)

    def _bake(self, commands: Commands, budget: Budget, has_emitters: bool) -> Baked:
        scene, revisions = self._scene, self._scene.revisions
        if self._is_stale("spacer", revisions.layout):
            self._spacer = Spacer(scene)
        shape = (revisions.geometry, revisions.transforms, budget)
        if has_moved := self._is_stale("place", *shape):
            self._lay_out(self._spacer.densities(budget), budget)
        if not self._placements.probes:
            return NO_PROBES
        if self._is_indoors:
            budget = budget.indoors()
        if has_emitters:
            self._emitters.update(scene)
            has_emitters = self._emitters.count > 0
        lighting, rays = scene.lighting, Rays.through(scene, commands)
        if self._is_stale("focusing", self._placements, revisions.materials):
            self._focusing = focusing_instances(scene)
        beams = beams_for(scene, self._focusing, budget.photons) if len(self._focusing) else None
        counts = self._ray_counts(budget, has_emitters)
        counts["caustic_step"] = beams.step if beams else 0
        resources = (
            scene.resources
            | rays.resources
            | (self._emitters.resources if has_emitters else {})
            | self._buffers(counts)
        )
        tracing = (self._device, rays.parts, self._has_tiles, has_emitters)

        # Rays bring back emission and the tint of glass, and pass cut-outs. Other edits of materials leave them valid.
        is_plain = not (self._emission or (scene.masks & (MASKS["MASK_GLASS"] | MASKS["MASK_HAS_ALPHA"])).any())
        seen = None if is_plain and not any(each.unlit for each in scene.materials.variants) else revisions.materials
        needs_rays = self._is_stale("rays", *shape, seen, has_emitters)
        if needs_rays:
            commands.clear(resources["enclosed"], 4)
            commands.clear(resources["enclosed_groups"])
        if self._is_stale("finish", self._placements, revisions.materials, resources["finishes"]):
            self._evaluate_materials(commands, resources)
        if has_moved:
            commands.run(kernels.step(self._device, "place"), self._nodes, resources)
        if needs_rays:
            trace = kernels.trace(*tracing, None)
            self._trace(commands, trace, resources, "FIRST_RAYS", counts["rays"])
            for entry in ("look_round", "list_enclosed"):
                commands.run(kernels.step(self._device, "survey", entry), self._probes, resources)
            enclosed = {**resources, "ray_kind": self._device.number(RAY_KINDS["ENCLOSED_RAYS"])}
            commands.dispatch_indirect(trace, enclosed, resources["enclosed_groups"])
        if self._is_stale("light rays", *shape, seen, has_emitters, revisions.lamps, revisions.environment):
            trace = kernels.trace(*tracing, (bool(lighting.lamps), bool(lighting.areas)))
            self._trace(commands, trace, resources, "LIGHT_RAYS", counts["light_rays"])
        if beams:
            commands.clear(resources["caustics"])
            own = {**resources, "beams": self._space.uniform("beams", beams.record)}
            commands.dispatch(kernels.photons(self._device, rays.parts, self._has_tiles), own, beams.groups)
        radiosities = self._spread_light(commands, budget, resources)
        table = self._smooth(commands, budget, {**resources, "radiosities": radiosities})
        has_contacts = len(scene.mesh_of) > 1 or bool(lighting.areas) or not (is_plain or self._emission)
        read = {"probe_set": resources["probe_set"], "probe_layouts": resources["probe_layouts"], "probe_table": table}
        return Baked(kernels.lookup_parts(self._has_tiles, has_contacts), read)

    def _lay_out(self, densities: Densities, budget: Budget) -> None:
        scene = self._scene
        if self._is_stale("placements", scene.revisions.layout, densities):
            self._placements = Placements(scene, densities)
        placements, record, floor_probes = self._placements, floor.NO_FLOOR, 0
        self._has_tiles, self._tiles, self._is_indoors = bool(densities.floor_spacing), None, densities.is_indoors
        if scene.floor is not None and self._has_tiles:
            transform, most = scene.transforms[scene.floor], _FLOOR_OVERDRAFT * budget.floor_probes
            box = scene.outlines[scene.mesh_of[scene.floor]].box
            if self._is_stale("floor", transform.tobytes(), box.tobytes(), densities.floor_spacing, budget):
                self._floor = floor.Floor(transform, box, densities.floor_spacing, most, budget.height_weight)
            tiled = self._floor.tiled(scene.boxes[scene.others])
            self._tiles = self._heap.store(np.concatenate([tiled.nodes, tiled.tiles.view(np.uint32)]))
            record, floor_probes = tiled.record, len(tiled.tiles) * floor.TILE_PROBES
            record["instance"], record["first_node"] = scene.floor, self._tiles.first
            record["first_tile"] = self._tiles.first + len(tiled.nodes)
        self._probes = placements.probes + floor_probes
        self._nodes = self._probes + placements.followers
        self._set = PROBE_SET.pack(
            floor=record,
            first_placement=placements.span.first,
            first_owner=placements.first_owner,
            first_floor_probe=placements.probes,
            probes=self._probes,
            nodes=self._nodes,
        )

    def _ray_counts(self, budget: Budget, has_emitters: bool) -> dict[str, Any]:
        """The fields of BAKE. They follow only from what motion does not change."""
        lighting, most = self._scene.lighting, self._placements.probes + _FLOOR_OVERDRAFT * budget.floor_probes
        load = max(1, self._placements.probes / (_OVERDRAFT * (budget.indoor_probes + budget.floor_probes)))
        wanted = budget.rays, budget.source_rays, budget.area_rays
        rays, source_rays, area_rays = (max(_FEWEST_RAYS, round(each / load)) for each in wanted)
        fitting = self._device.limits["max-storage-buffer-binding-size"] // (8 * most)
        sources = tuple(lighting.environment_light.sources)
        slots = light_slots(
            sources, len(lighting.lamps), len(lighting.areas), has_emitters, source_rays, area_rays, fitting
        )
        return {
            "rays": rays,
            "enclosed_rays": max(rays, min(round(budget.enclosed_rays / load), fitting)),
            "light_rays": len(slots),
            "emitter_rays": np.count_nonzero(slots[:, 0] == kernels.TOWARD["TOWARD_EMITTER"]),
            "floor_finish": self._placements.first_probes[self._scene.floor or 0],
            "light_slots": slots,
        }

    def _buffers(self, counts: dict[str, Any]) -> dict[str, Any]:
        space, probes = self._space, self._probes
        return {
            "probe_set": space.uniform("probe_set", self._set),
            "probe_layouts": self._heap.table.view,
            "bake": space.uniform("bake", BAKE.pack(**counts)),
            "ray_results": space.buffer("ray_results", 8 * probes * counts["enclosed_rays"]),
            "light_results": space.buffer("light_results", 8 * probes * counts["light_rays"]),
            "caustics": space.buffer("caustics", 12 * probes),
            "sights": space.buffer("sights", _SIGHT_BYTES * probes),
            "directs": space.buffer("directs", _DIRECT_BYTES * probes),
            "links": space.buffer("links", 4 * _LINKS * self._nodes),
            "enclosed": space.buffer("enclosed", 4 * (1 + self._nodes)),
            "enclosed_groups": space.buffer("enclosed_groups", 24, "STORAGE|INDIRECT"),
            **self._both_ways("surfels", 2 * self._nodes),
            **self._both_ways("finishes", self._placements.probes),
        }

    def _table(self, name: str, texels: int) -> Any:
        if name not in self._tables or self._tables[name].texels < texels:
            self._tables[name] = Table(self._device, texels * 5 // 4, "STORAGE_BINDING")
        return self._tables[name].view

    def _both_ways(self, name: str, texels: int) -> dict[str, Any]:
        """A table under the names by which one kernel writes it and the others read it."""
        return dict.fromkeys((name, f"new_{name}"), self._table(name, texels))

    def _evaluate_materials(self, commands: Commands, resources: dict[str, Any]) -> None:
        scene = self._scene
        for number, (bin, probes) in enumerate(zip(scene.draw_list.bins, self._placements.bin_ranges, strict=True)):
            if probes:
                run = self._space.uniform(f"range {number}", np.array([probes.start, probes.stop], np.uint32), 4)
                own = {**resources, **scene.materials.map_resources(bin.material), "probe_range": run}
                commands.run(kernels.finish(self._device, bin.shader.variant, bin.shader.has_extras), len(probes), own)

    def _trace(self, commands: Commands, kernel: Any, resources: dict[str, Any], kind: str, rays: int) -> None:
        own = {**resources, "ray_kind": self._device.number(RAY_KINDS[kind])}
        commands.dispatch(kernel, own, (groups_for(self._probes)[0], rays, 1))

    def _spread_light(self, commands: Commands, budget: Budget, resources: dict[str, Any]) -> Any:
        """Fill the first table of probes, and return the last table of radiosities."""
        after, before = (self._table(f"radiosities {side}", self._probes) for side in (0, 1))
        probes = self._table("probes 0", PROBE_TEXELS * self._nodes)
        team = 1 if self._device.adapter.is_cpu else _GPU_TEAM
        for entry in ("gather_direct", *["sweep"] * budget.sweeps, "gather_bounced"):
            own = {**resources, "radiosities": before, "new_radiosities": after, "new_probes": probes}
            commands.run(kernels.radiosity(self._device, entry, team), team * self._probes, own)
            before, after = after, before
        return after

    def _smooth(self, commands: Commands, budget: Budget, resources: dict[str, Any]) -> Any:
        before, after = (self._table(f"probes {side}", PROBE_TEXELS * self._nodes) for side in (0, 1))
        commands.run(kernels.step(self._device, "smooth", "link"), self._nodes, resources)
        kernel = kernels.step(self._device, "smooth", "smoothen")
        # The passes indoors come in pairs, after both tables hold every probe.
        for kind in ("SMOOTH_FIRST", "SMOOTH_AGAIN", *["SMOOTH_INDOORS"] * 2 * budget.smoothings, "SMOOTH_LAST"):
            own = {
                **resources,
                "rough_probes": before,
                "new_probes": after,
                "smoothing": self._device.number(SMOOTHINGS[kind]),
            }
            if kind == "SMOOTH_INDOORS":
                commands.dispatch_indirect(kernel, own, resources["enclosed_groups"], 12)
            else:
                commands.run(kernel, self._nodes if kind == "SMOOTH_LAST" else self._probes, own)
            before, after = after, before
        return before
