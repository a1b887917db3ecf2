"""Keep a kernel to three uniform buffers, for Mesa 22's lavapipe.

That driver notes which uniforms an `if` depends on, in a table that it indexes wrongly. From the fourth uniform buffer
on it writes outside the table, and the process crashes now or later. So the smaller ones are copied into one buffer
before each dispatch, which costs a CPU next to nothing.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from burnish.gpu.bindings import Binding, names_reached, number_bindings
from burnish.gpu.pipeline import Kernel, Resources
from burnish.wgsl import Source

if TYPE_CHECKING:
    from burnish.gpu.commands import Commands

_MOST_UNIFORMS = 3
_MERGED = "merged_uniforms"


def kernel_with_few_uniforms(device: Any, source: Source, entry: str, new_buffer: Callable[[int], Any]) -> Kernel:
    reached = names_reached(source.text, entry)
    uniforms = [each for each in number_bindings(source.text)[1] if each.space == "uniform" and each.name in reached]
    if len(uniforms) <= _MOST_UNIFORMS:
        return Kernel(device, source, entry)
    return _MergingKernel(device, source, entry, uniforms, new_buffer)


class _MergingKernel(Kernel):
    """It is compiled at its first dispatch, when the buffers' sizes say where each of them goes."""

    def __init__(
        self, device: Any, source: Source, entry: str, uniforms: list[Binding], new_buffer: Callable[[int], Any]
    ) -> None:
        self._device, self._source, self._entry = device, source, entry
        self._uniforms, self._new_buffer = uniforms, new_buffer
        self._compiled: dict[tuple[tuple[Binding, int], ...], tuple[Kernel, Any]] = {}

    def prepared(self, commands: "Commands", resources: Resources) -> tuple[Kernel, Resources]:
        by_size = sorted(((each, resources[each.name].size) for each in self._uniforms), key=lambda pair: -pair[1])
        members = tuple(by_size[_MOST_UNIFORMS - 1 :])
        offsets = [0, *accumulate(size for _, size in members)]
        if members not in self._compiled:
            source = replace(self._source, text=_merged_text(self._source.text, members))
            self._compiled[members] = Kernel(self._device, source, self._entry), self._new_buffer(offsets[-1])
        kernel, merged = self._compiled[members]
        for (binding, size), offset in zip(members, offsets, strict=False):
            commands.copy(resources[binding.name], merged, size, 0, offset)
        return kernel, {**resources, _MERGED: merged}


def _merged_text(text: str, members: tuple[tuple[Binding, int], ...]) -> str:
    """No line moves, so that errors keep their places. A function's own variable of the same name is left alone."""
    for binding, _ in members:
        text = text.replace(f"@group({binding.group}) var<uniform> {binding.name}: {binding.type};", "")
    pieces = re.split(r"(?=\bfn\s)", text)
    for binding, _ in members:
        use = re.compile(rf"(?<![.\w]){binding.name}\b(?!\s*:)")
        shadow = re.compile(rf"\b(let|var|const)\s+{binding.name}\b|^[^{{]*\b{binding.name}\s*:")
        pieces[1:] = [
            use.sub(f"{_MERGED}.{binding.name}", each) if binding.name in each and not shadow.search(each) else each
            for each in pieces[1:]
        ]
    fields = " ".join(f"@size({size}) {binding.name}: {binding.type}," for binding, size in members)
    return f"{''.join(pieces)}\nstruct MergedUniforms {{ {fields} }}\n@group(0) var<uniform> {_MERGED}: MergedUniforms;"
