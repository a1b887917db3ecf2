"""Give a kernel its uniforms in one buffer whose first words are unused, for Mesa 22's lavapipe.

That driver notes which uniforms an `if` depends on, in a table that it indexes wrongly. From the fourth uniform buffer
on it writes outside the table, and the process crashes now or later. It then takes the buffer's first word for the one
that it noted, and if the shader reads that word, compiles it again at every dispatch and leaks megabytes each time.
Copying the uniforms before each dispatch costs a CPU next to nothing.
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

_UNUSED_BYTES = 16
_MOST_BYTES = 1 << 15  # the two lists of lamps are larger, and stay apart: a uniform buffer holds only 64 KiB
_MERGED = "merged_uniforms"


def kernel_with_merged_uniforms(device: Any, source: Source, entry: str, new_buffer: Callable[[int], Any]) -> Kernel:
    reached = names_reached(source.text, entry)
    uniforms = [each for each in number_bindings(source.text)[1] if each.space == "uniform" and each.name in reached]
    return _MergingKernel(device, source, entry, uniforms, new_buffer) if uniforms else Kernel(device, source, entry)


class _MergingKernel(Kernel):
    """It is compiled at its first dispatch, when the buffers' sizes say where each of them goes."""

    def __init__(
        self, device: Any, source: Source, entry: str, uniforms: list[Binding], new_buffer: Callable[[int], Any]
    ) -> None:
        self._device, self._source, self._entry = device, source, entry
        self._uniforms, self._new_buffer = uniforms, new_buffer
        self._compiled: dict[tuple[tuple[Binding, int], ...], tuple[Kernel, Any]] = {}

    def prepared(self, commands: "Commands", resources: Resources) -> tuple[Kernel, Resources]:
        members = tuple((each, size) for each in self._uniforms if (size := resources[each.name].size) <= _MOST_BYTES)
        offsets = list(accumulate((size for _, size in members), initial=_UNUSED_BYTES))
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
    fields = f"@size({_UNUSED_BYTES}) unused: u32, {fields}"
    return f"{''.join(pieces)}\nstruct MergedUniforms {{ {fields} }}\n@group(0) var<uniform> {_MERGED}: MergedUniforms;"
