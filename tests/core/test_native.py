import subprocess
import sys

_SIZES = """
from burnish.gpu import native
native.native_gpu()
from wgpu.backends.wgpu_native._ffi import ffi, lib
names = ["WGPUBufferDescriptor", "WGPUBindGroupEntry", "struct WGPUChainedStruct", "WGPUFeatureName"]
print(type(ffi).__name__, lib.WGPUFeatureName_ShaderF16, *map(ffi.sizeof, names))
"""


def run(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()


def test_the_shortcut_gives_the_same_types_and_is_skipped_when_cffi_changes():
    change = "import cffi.recompiler; del cffi.recompiler.make_py_source"
    quick = run(_SIZES)
    plain = run(f"import os; os.environ['BURNISH_CACHE'] = 'off'; {change}{_SIZES}")
    assert (quick[0], plain[0]) == ("CompiledFfi", "FFI")
    assert quick[1:] == plain[1:]
