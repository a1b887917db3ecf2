from types import SimpleNamespace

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


@pytest.mark.parametrize("lost", ["_declarations", "parse_type_and_quals", "parse_type"])
def test_the_shortcut_is_skipped_when_cffi_changes(monkeypatch, lost):
    from wgpu.backends.wgpu_native import _ffi

    parts = {"_declarations": {}, "parse_type_and_quals": lambda text: ["type"], "parse_type": lambda text: "type"}
    parser = SimpleNamespace(**{name: part for name, part in parts.items() if name != lost})
    before = vars(parser).copy()
    monkeypatch.setattr(_ffi, "ffi", SimpleNamespace(_parser=parser))
    assert native_gpu.__wrapped__() is native_gpu()
    assert vars(parser) == before
