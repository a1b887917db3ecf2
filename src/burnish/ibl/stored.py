"""Keep filtered environments in the cache on disk."""

from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from burnish import color
from burnish.disk_cache import remembered
from burnish.ibl import chain
from burnish.ibl.sources import BrightSource
from burnish.images import sphere


def stored_chain(pixels: np.ndarray) -> chain.Chain:
    """What `filter_chain` gives, bit for bit."""
    height, width = pixels.shape[:2]
    if height >= chain.SHARP_ROWS and width >= 2 * chain.SHARP_ROWS:  # all that it looks at, and quicker to hash
        pixels = sphere.resize_panorama(pixels, chain.SHARP_ROWS)
    facts = repr((np.__version__, pixels.shape, pixels.dtype)).encode()
    inputs = *_filter_code(), facts, np.ascontiguousarray(pixels)
    fields = _with_arrays(remembered(inputs, lambda: _plain(chain.filter_chain(pixels))))
    return chain.Chain(**fields | {"sources": [BrightSource(**source) for source in fields["sources"]]})


@cache
def _filter_code() -> list[bytes]:
    """No version number need be raised by hand when the filter changes."""
    files = *sorted(Path(__file__).parent.glob("*.py")), Path(sphere.__file__), Path(color.__file__)
    return [file.read_bytes() for file in files]


def _plain(value: Any) -> Any:
    """Records as dicts, and arrays as tuples."""
    if is_dataclass(value):
        return {name: _plain(field) for name, field in vars(value).items()}
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, value.tobytes()
    return list(map(_plain, value)) if isinstance(value, list) else value


def _with_arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_arrays(field) for name, field in value.items()}
    if isinstance(value, tuple):
        return np.ndarray(*value)
    return list(map(_with_arrays, value)) if isinstance(value, list) else value
