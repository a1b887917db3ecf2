"""Load wgpu's native back end, and spare it most of its start-up."""

import copy
import re
from contextlib import suppress
from functools import cache
from typing import Any


@cache
def native_gpu() -> Any:
    """wgpu's entry point."""
    import wgpu
    import wgpu.backends.wgpu_native

    with suppress(Exception):  # the shortcut uses private parts of cffi and wgpu, and only saves time
        from wgpu.backends.wgpu_native._ffi import ffi

        _shorten_parsing(ffi._parser)
    return wgpu.gpu


def _shorten_parsing(whole: Any) -> None:
    """Parse each C type's name with only the declarations that it mentions.

    The first time that wgpu names a C type, cffi parses that name together with all of the header's typedefs. Over
    a first frame this takes more than a second.
    """
    slow = whole.parse_type

    def quick(text: str) -> Any:
        words, parser = set(re.findall(r"\w+", text)), copy.copy(whole)
        parser._declarations = {key: value for key, value in whole._declarations.items() if key.split()[-1] in words}
        return parser.parse_type_and_quals(text)[0]

    def parse_type(*arguments: Any, **options: Any) -> Any:
        try:
            return quick(*arguments, **options)
        except Exception:
            return slow(*arguments, **options)

    if quick("WGPUBufferDescriptor *") == slow("WGPUBufferDescriptor *"):
        whole.parse_type = parse_type
