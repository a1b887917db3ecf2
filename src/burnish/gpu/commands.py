"""Record work for the device, and submit it.

A frame in which something moved makes a hundred of these calls, and has a millisecond for all of them. So the
frequent ones go straight to wgpu's C interface. It reports their errors when the commands are finished.
"""

from functools import cache
from typing import TYPE_CHECKING, Any

from burnish.gpu.pipeline import Kernel, Pipeline, Resources, groups_for

if TYPE_CHECKING:
    from burnish.gpu.device import Device
    from burnish.gpu.table import Table


@cache
def _native() -> tuple[Any, Any]:
    from wgpu.backends.wgpu_native._ffi import ffi, lib

    return lib, ffi.NULL


class Commands:
    """Commands run in the order in which they were recorded, after all of the host's writes that precede `submit`."""

    def __init__(self, device: "Device") -> None:
        self._device = device
        self._lib, self._null = _native()
        self._encoder: Any = None
        self._compute_pass: Any = None
        self._render_pass: Any = None

    def run(self, kernel: Kernel, threads: int, resources: Resources) -> None:
        """A flat kernel (see wgsl/threads.wgsl)."""
        self.dispatch(kernel, resources, (*groups_for(threads), 1))

    def dispatch(self, kernel: Kernel, resources: Resources, groups: tuple[int, int, int]) -> None:
        self._lib.wgpuComputePassEncoderDispatchWorkgroups(self._using(kernel, resources), *groups)

    def dispatch_indirect(self, kernel: Kernel, resources: Resources, buffer: Any, offset: int = 0) -> None:
        compute_pass = self._using(kernel, resources)
        self._lib.wgpuComputePassEncoderDispatchWorkgroupsIndirect(compute_pass, buffer._internal, offset)

    def clear(self, buffer: Any, size: int | None = None, offset: int = 0) -> None:
        size = buffer.size - offset if size is None else size
        self._lib.wgpuCommandEncoderClearBuffer(self._between_passes()._internal, buffer._internal, offset, size)

    def copy(self, source: Any, target: Any, size: int, source_offset: int = 0, target_offset: int = 0) -> None:
        self._lib.wgpuCommandEncoderCopyBufferToBuffer(
            self._between_passes()._internal, source._internal, source_offset, target._internal, target_offset, size
        )

    def copy_to_table(self, source: Any, table: "Table", texels: int, first_texel: int = 0, offset: int = 0) -> None:
        """Copy `texels` of 16 bytes from a buffer, starting `offset` bytes into it."""
        for column, row, width, height in table.blocks(first_texel, texels):
            layout = {"buffer": source, "offset": offset, "bytes_per_row": -(-16 * width // 256) * 256}
            target = {"texture": table.texture, "origin": (column, row, 0)}
            self._between_passes().copy_buffer_to_texture(layout, target, (width, height, 1))
            offset += 16 * width * height

    def copy_texture(self, source: Any, target: Any) -> None:
        self._between_passes().copy_texture_to_texture({"texture": source}, {"texture": target}, source.size)

    def begin_drawing(self, color: Any | None, depth: Any, clears: bool = True) -> None:
        """Start a render pass, which lasts until a command of another kind. Without `color` it keeps its depth."""
        attachment = {"view": color, "load_op": "clear", "store_op": "store", "clear_value": (0, 0, 0, 0)}
        self._render_pass = self._between_passes().begin_render_pass(
            color_attachments=[attachment] if color else [],
            depth_stencil_attachment={
                "view": depth,
                "depth_load_op": "clear" if clears else "load",
                "depth_clear_value": 0.0,
                "depth_store_op": "discard" if color else "store",
            },
        )

    def draw_with(self, pipeline: Pipeline, resources: Resources) -> None:
        render_pass = self._render_pass._internal
        self._lib.wgpuRenderPassEncoderSetPipeline(render_pass, pipeline.raw._internal)
        for index, group in enumerate(pipeline.bind_groups(resources)):
            self._lib.wgpuRenderPassEncoderSetBindGroup(render_pass, index, group._internal, 0, self._null)

    def draw(self, viewport: tuple[int, int, int, int], vertices: range, instance: int = 0) -> None:
        """`viewport` is x, y, width and height."""
        self._lib.wgpuRenderPassEncoderDraw(self._aimed(viewport), len(vertices), 1, vertices.start, instance)

    def draw_indexed(self, viewport: tuple[int, int, int, int], indices: Any, count: int) -> None:
        self._render_pass.set_index_buffer(indices, "uint32")
        self._lib.wgpuRenderPassEncoderDrawIndexed(self._aimed(viewport), count, 1, 0, 0, 0)

    def submit(self) -> None:
        """Send what was recorded. More may be recorded afterwards."""
        encoder, self._encoder = self._between_passes(), None
        # A lost device makes `finish` raise. It would make `submit` abort the process.
        self._device.queue.submit([encoder.finish()])

    def _aimed(self, viewport: tuple[int, int, int, int]) -> Any:
        render_pass = self._render_pass._internal
        self._lib.wgpuRenderPassEncoderSetViewport(render_pass, *viewport, 0, 1)
        self._lib.wgpuRenderPassEncoderSetScissorRect(render_pass, *viewport)
        return render_pass

    def _using(self, kernel: Kernel, resources: Resources) -> Any:
        if self._compute_pass is None:
            self._compute_pass = self._between_passes().begin_compute_pass()
        compute_pass = self._compute_pass._internal
        self._lib.wgpuComputePassEncoderSetPipeline(compute_pass, kernel.raw._internal)
        for index, group in enumerate(kernel.bind_groups(resources)):
            self._lib.wgpuComputePassEncoderSetBindGroup(compute_pass, index, group._internal, 0, self._null)
        return compute_pass

    def _between_passes(self) -> Any:
        if open_pass := self._compute_pass or self._render_pass:
            self._compute_pass = self._render_pass = None
            open_pass.end()
        if self._encoder is None:
            self._encoder = self._device.raw.create_command_encoder()
        return self._encoder
