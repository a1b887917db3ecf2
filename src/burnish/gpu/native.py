"""Load wgpu's native back end, and spare it most of its start-up."""

import copy
import re
from functools import cache
from typing import Any


@cache
def native_gpu() -> Any:
    """wgpu's entry point.

    The first time that wgpu names a C type, cffi parses that name together with all of the header's typedefs. Over
    a first frame this takes more than a second, so each name is parsed with only the declarations that it mentions.
    """
    import wgpu
    from wgpu.backends.wgpu_native._ffi import ffi

    whole = ffi._parser

    def parse_type(text: str) -> Any:
        words, parser = set(re.findall(r"\w+", text)), copy.copy(whole)
        parser._declarations = {key: value for key, value in whole._declarations.items() if key.split()[-1] in words}
        return parser.parse_type_and_quals(text)[0]

    whole.parse_type = parse_type
    return wgpu.gpu
