"""Load wgpu's native back end, and spare it most of its start-up.

wgpu has cffi parse a C header at each start, and then each type's name together with all of that header. In Python
this takes over a second. cffi's compiled form of a header needs neither, and can be kept on disk.
"""

import ast
import builtins
import io
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from burnish.disk_cache import remembered

_BINDING = "wgpu.backends.wgpu_native._ffi"
_loading = threading.Lock()  # C types from two copies of the binding would not mix


@cache
def native_gpu() -> Any:
    """wgpu's entry point."""
    import wgpu

    with _loading, suppress(Exception):  # the shortcut uses private parts of cffi and wgpu, and only saves time
        if _BINDING not in sys.modules:
            sys.modules[_BINDING] = _binding_from_tables(Path(wgpu.__file__).parent)
    import wgpu.backends.wgpu_native

    return wgpu.gpu


def _binding_from_tables(package: Path) -> Any:
    """wgpu's own module, run with an `FFI` that already knows the header. No other importer of cffi is affected."""
    import _cffi_backend

    header = (package / "resources/combined_header.h").read_bytes()
    version = _cffi_backend.__version__
    tables = remembered([b"cffi tables", version.encode(), header], lambda: _tables_of(header.decode()))

    class CompiledFfi(_cffi_backend.FFI):
        def cdef(self, *_: object) -> None:
            pass

        set_source = cdef

    cffi = SimpleNamespace(
        FFI=lambda: CompiledFfi("wgpu", **tables), __version_info__=tuple(map(int, version.split(".")[:2]))
    )

    def importing(name: str, *details: Any) -> Any:
        return cffi if name == "cffi" else __import__(name, *details)

    spec: Any = spec_from_file_location(_BINDING, package / "backends/wgpu_native/_ffi.py")
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": importing}
    spec.loader.exec_module(module)
    return module


def _tables_of(header: str) -> dict[str, Any]:
    """The arguments of the `FFI` in cffi's out-of-line module for a header. They are data, where the module is code."""
    from cffi import FFI
    from cffi.recompiler import make_py_source

    ffi, text = FFI(), io.StringIO()
    ffi.cdef(header)
    make_py_source(ffi, "wgpu", text)
    call: Any = ast.parse(text.getvalue()).body[-1]
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.value.keywords}
