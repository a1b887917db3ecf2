"""Intel's Open Image Denoise, from the `denoise` extra."""

import threading
from typing import Any

import numpy as np

from burnish.errors import BurnishError

_one_at_a_time = threading.Lock()  # the library shares its filters between calls


def denoiser() -> Any:
    try:
        import mitsuba_oidn
    except ImportError as error:
        raise BurnishError("denoising needs Open Image Denoise: pip install 'burnish[denoise]'") from error
    return mitsuba_oidn


def denoised(light: np.ndarray, *guides: np.ndarray) -> np.ndarray:
    """All are H×W×3. The guides are an anti-aliased albedo and normal, which tell the denoiser detail from noise."""
    pictures = [np.ascontiguousarray(each, np.float32) for each in (light, *guides)]
    with _one_at_a_time:
        return np.maximum(denoiser().denoise(*pictures, hdr=True), 0)
