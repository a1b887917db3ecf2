"""Compiled pipelines that take their resources by name."""

import weakref
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from burnish.gpu.bindings import Binding, names_reached, number_bindings
from burnish.gpu.diagnostics import shader_error
from burnish.wgsl import Source

if TYPE_CHECKING:
    from burnish.gpu.commands import Commands

# A buffer, texture view or sampler for each binding's name. Those that a pipeline does not use are ignored.
Resources = Mapping[str, Any]

GROUP_SIZE = 64  # as in wgsl/threads.wgsl


def groups_for(threads: int) -> tuple[int, int]:
    groups = -(-threads // GROUP_SIZE)
    rows = groups // 65535 + 1
    return -(-groups // rows), rows


class Pipeline:
    """A module with the layout of the bindings that its entry points reach. `stages` maps a stage to its entry."""

    raw: Any

    def __init__(self, device: Any, source: Source, stages: Mapping[str, str]) -> None:
        import wgpu

        self._device = device
        self._kept: dict[tuple[int, ...], tuple[Any, list[Any]]] = {}
        text, declared = number_bindings(source.text)
        try:
            self.module = device.create_shader_module(code=text)
        except wgpu.GPUError as error:
            raise shader_error(error.message, source) from None
        reached = {stage: names_reached(source.text, entry) for stage, entry in stages.items()}
        visibility = {b: "|".join(stage for stage in stages if b.name in reached[stage]) for b in declared}
        used = [binding for binding in declared if visibility[binding]]
        group_count = max((binding.group + 1 for binding in used), default=0)
        self._groups: list[list[Binding]] = [[b for b in used if b.group == group] for group in range(group_count)]
        self._group_layouts = [
            device.create_bind_group_layout(
                entries=[{"binding": b.number, "visibility": visibility[b], **b.layout()} for b in group]
            )
            for group in self._groups
        ]
        self.layout = device.create_pipeline_layout(bind_group_layouts=self._group_layouts)

    def bind_groups(self, resources: Resources) -> list[Any]:
        """The bind groups for these resources. Each is kept for as long as all that it binds is in use elsewhere."""
        key = tuple(map(id, map(resources.__getitem__, self._all_names)))
        if (kept := self._kept.get(key)) is None:
            groups = [self._group(resources, index) for index in range(len(self.names))]
            kept = self._keep(key, groups, map(resources.__getitem__, self._all_names))
        return kept[0]

    def _group(self, resources: Resources, index: int) -> Any:
        bound = [resources[name] for name in self.names[index]]
        key = (index, *map(id, bound))
        return (self._kept.get(key) or self._keep(key, self._bind(resources, index), bound))[0]

    def _keep(self, key: tuple[int, ...], made: Any, bound: Iterable[Any]) -> tuple[Any, list[Any]]:
        forget = partial(self._kept.pop, key)
        kept = self._kept[key] = made, [weakref.ref(each, forget) for each in bound]
        return kept

    def _bind(self, resources: Resources, index: int) -> Any:
        entries = [_entry(binding, resources[binding.name]) for binding in self._groups[index]]
        return self._device.create_bind_group(layout=self._group_layouts[index], entries=entries)

    @cached_property
    def _all_names(self) -> tuple[str, ...]:
        return tuple(name for group in self.names for name in group)

    @cached_property
    def names(self) -> list[tuple[str, ...]]:
        """The bindings of each group."""
        return [tuple(binding.name for binding in group) for group in self._groups]


def _entry(binding: Binding, resource: Any) -> dict[str, Any]:
    if binding.space:
        resource = {"buffer": resource, "offset": 0, "size": resource.size}
    return {"binding": binding.number, "resource": resource}


class Kernel(Pipeline):
    """A compute pipeline."""

    def __init__(self, device: Any, source: Source, entry: str) -> None:
        super().__init__(device, source, {"COMPUTE": entry})
        self.raw = device.create_compute_pipeline(
            layout=self.layout, compute={"module": self.module, "entry_point": entry}
        )

    def prepared(self, commands: "Commands", resources: Resources) -> tuple["Kernel", Resources]:
        """What to dispatch, after any commands that it needs first (see merged_uniforms.py)."""
        return self, resources
