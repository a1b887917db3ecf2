import pytest

from burnish.gpu.native import native_gpu


@pytest.mark.parametrize(
    "text",
    ["WGPUBufferDescriptor *", "WGPUBindGroupEntry[]", "struct WGPUChainedStruct *", "uint32_t[3]", "WGPUFeatureName"],
)
def test_c_types_are_the_ones_that_the_whole_header_gives(text):
    native_gpu()
    from wgpu.backends.wgpu_native._ffi import ffi

    assert ffi._parser.parse_type(text) == ffi._parser.parse_type_and_quals(text)[0]
