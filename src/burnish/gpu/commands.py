"""Record work for the device, and submit it."""

from typing import TYPE_CHECKING, Any

from burnish.gpu.calls import calls, texture_region
from burnish.gpu.pipeline import Kernel, Pipeline, Resources, groups_for

if TYPE_CHECKING:
    from burnish.gpu.device import Device
    from burnish.gpu.table import Table


class Commands:
    """Commands run in the order in which they were recorded, after all of the host's writes that precede `submit`."""

    def __init__(self, device: "Device", is_awaited: bool = False) -> None:
        """`is_awaited` says that the device has nothing else to do until they come."""
        self._device, self._is_awaited = device, is_awaited
        self._ffi, self._checked, self._lib = calls()
        self._null = self._ffi.NULL
        self._encoder: Any = None
        self._compute_pass: Any = None
        self._render_pass: Any = None
        self._kernel: Kernel | None = None  # what the compute pass is set to, with its bind groups
        self._groups: list[Any] = []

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
        self._lib.wgpuCommandEncoderClearBuffer(self._between_passes(), buffer._internal, offset, size)

    def copy(self, source: Any, target: Any, size: int, source_offset: int = 0, target_offset: int = 0) -> None:
        self._lib.wgpuCommandEncoderCopyBufferToBuffer(
            self._between_passes(), source._internal, source_offset, target._internal, target_offset, size
        )

    def copy_to_table(self, source: Any, table: "Table", texels: int, first_texel: int = 0, offset: int = 0) -> None:
        """Copy `texels` of 16 bytes from a buffer, starting `offset` bytes into it."""
        for column, row, width, height in table.blocks(first_texel, texels):
            layout = offset, -(-16 * width // 256) * 256, height
            rows = self._ffi.new("WGPUTexelCopyBufferInfo *", (layout, source._internal))
            region = texture_region(table.texture, 0, (column, row), (width, height, 1))
            self._lib.wgpuCommandEncoderCopyBufferToTexture(self._between_passes(), rows, *region)
            offset += 16 * width * height

    def copy_texture(self, source: Any, target: Any) -> None:
        (start, extent), (place, _) = (texture_region(each, 0, (0, 0), source.size) for each in (source, target))
        self._lib.wgpuCommandEncoderCopyTextureToTexture(self._between_passes(), start, place, extent)

    def begin_drawing(self, color: Any | None, depth: Any, clears: bool = True) -> None:
        """Start a render pass, which lasts until a command of another kind. Without `color` it keeps its depth."""
        ffi, lib = self._ffi, self._lib
        depths = ffi.new("WGPURenderPassDepthStencilAttachment *", {"view": depth._internal})
        depths.depthLoadOp = lib.WGPULoadOp_Clear if clears else lib.WGPULoadOp_Load
        depths.depthStoreOp = lib.WGPUStoreOp_Discard if color else lib.WGPUStoreOp_Store
        descriptor = ffi.new("WGPURenderPassDescriptor *", {"depthStencilAttachment": depths})
        if color:
            colors = ffi.new("WGPURenderPassColorAttachment *", {"view": color._internal})
            colors.depthSlice = lib.WGPU_DEPTH_SLICE_UNDEFINED
            colors.loadOp, colors.storeOp = lib.WGPULoadOp_Clear, lib.WGPUStoreOp_Store
            descriptor.colorAttachmentCount, descriptor.colorAttachments = 1, colors
        begun = self._checked.wgpuCommandEncoderBeginRenderPass(self._between_passes(), descriptor)
        self._render_pass = ffi.gc(begun, lib.wgpuRenderPassEncoderRelease)

    def draw_with(self, pipeline: Pipeline, resources: Resources) -> None:
        self._lib.wgpuRenderPassEncoderSetPipeline(self._render_pass, pipeline.raw._internal)
        for index, group in enumerate(pipeline.bind_groups(resources)):
            self._lib.wgpuRenderPassEncoderSetBindGroup(self._render_pass, index, group._internal, 0, self._null)

    def draw(self, viewport: tuple[int, int, int, int], vertices: range, instance: int = 0) -> None:
        """`viewport` is x, y, width and height."""
        self._lib.wgpuRenderPassEncoderDraw(self._aimed(viewport), len(vertices), 1, vertices.start, instance)

    def draw_indexed(self, viewport: tuple[int, int, int, int], indices: Any, count: int) -> None:
        uint32 = self._lib.WGPUIndexFormat_Uint32
        self._lib.wgpuRenderPassEncoderSetIndexBuffer(self._render_pass, indices._internal, uint32, 0, indices.size)
        self._lib.wgpuRenderPassEncoderDrawIndexed(self._aimed(viewport), count, 1, 0, 0, 0)

    def submit(self) -> int:
        """Send what was recorded, and return the submission's index. More may be recorded afterwards."""
        encoder, self._encoder = self._between_passes(), None
        # A lost device makes `finish` raise. It would make `submit` abort the process.
        finished = self._checked.wgpuCommandEncoderFinish(encoder, self._null)
        try:
            return self._checked.wgpuQueueSubmitForIndex(self._device.queue._internal, 1, [finished])
        finally:
            self._lib.wgpuCommandBufferRelease(finished)

    def start_early(self) -> None:
        """Let the device work while the host records the rest, if that is worth the cost of one more submission."""
        if self._is_awaited:
            self.submit()

    def _aimed(self, viewport: tuple[int, int, int, int]) -> Any:
        render_pass = self._render_pass
        self._lib.wgpuRenderPassEncoderSetViewport(render_pass, *viewport, 0, 1)
        self._lib.wgpuRenderPassEncoderSetScissorRect(render_pass, *viewport)
        return render_pass

    def _using(self, kernel: Kernel, resources: Resources) -> Any:
        lib = self._lib
        kernel, resources = kernel.prepared(self, resources)
        if self._compute_pass is None:
            begun = self._checked.wgpuCommandEncoderBeginComputePass(self._between_passes(), self._null)
            self._compute_pass, self._kernel = self._ffi.gc(begun, lib.wgpuComputePassEncoderRelease), None
        compute_pass, groups = self._compute_pass, kernel.bind_groups(resources)
        if kernel is not self._kernel:
            lib.wgpuComputePassEncoderSetPipeline(compute_pass, kernel.raw._internal)
            self._kernel, self._groups = kernel, []
        for index, group in enumerate(groups):
            if group not in self._groups:
                lib.wgpuComputePassEncoderSetBindGroup(compute_pass, index, group._internal, 0, self._null)
        self._groups = groups
        return compute_pass

    def _between_passes(self) -> Any:
        compute_pass, render_pass = self._compute_pass, self._render_pass
        self._compute_pass = self._render_pass = None
        if compute_pass is not None:
            self._checked.wgpuComputePassEncoderEnd(compute_pass)
        if render_pass is not None:
            self._checked.wgpuRenderPassEncoderEnd(render_pass)
        if self._encoder is None:
            made = self._checked.wgpuDeviceCreateCommandEncoder(self._device.raw._internal, self._null)
            self._encoder = self._ffi.gc(made, self._lib.wgpuCommandEncoderRelease)
        return self._encoder
