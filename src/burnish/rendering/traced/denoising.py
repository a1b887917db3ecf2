"""Intel's Open Image Denoise, from the `denoise` extra."""

import threading
from typing import Any

import numpy as np

from burnish.errors import BurnishError

_CLEAN_FROM = 128  # samples, with which the guides have no noise to speak of
_LEAST_COVERAGE = 1e-3
_OUTLINE_SHARE = 0.4  # of the pixels round one, the most that a sharp outline makes noisy
_PADDING = 3  # pixels
_LEAST_SIDE = 16  # pixels; the denoiser darkens a narrower picture
_OWN_ERROR = 0.05  # roughly how much the denoiser changes a textured picture that has no noise
_OWN_COVERAGE_ERROR = 0.01

_one_at_a_time = threading.Lock()  # the library shares its filters between calls


def denoiser() -> Any:
    try:
        import mitsuba_oidn
    except ImportError as error:
        raise BurnishError("denoising needs Open Image Denoise: pip install 'burnish[denoise]'") from error
    return mitsuba_oidn


def denoised(light: np.ndarray, *guides: np.ndarray, are_clean: bool = False) -> np.ndarray:
    """All are H×W×3. The guides are an anti-aliased albedo and normal, which tell the denoiser detail from noise."""
    height, width = light.shape[:2]
    pictures = [np.ascontiguousarray(each, np.float32) for each in (light, *guides)]
    if min(height, width) < _LEAST_SIDE:
        margins = (0, max(_LEAST_SIDE - height, 0)), (0, max(_LEAST_SIDE - width, 0)), (0, 0)
        pictures = [np.pad(each, margins, "symmetric") for each in pictures]
    with _one_at_a_time:
        return np.maximum(denoiser().denoise(*pictures, hdr=True, clean_aux=are_clean)[:height, :width], 0)


class SurfaceDenoiser:
    """Denoises pictures that are premultiplied by one H×W×1 `coverage`, and returns the surfaces' own colours.

    Those are continued past their outline first, so that no dark fringe forms there.
    """

    def __init__(self, coverage: np.ndarray, albedo: np.ndarray, normal: np.ndarray, samples: int) -> None:
        self._coverage, self._are_clean = coverage, samples >= _CLEAN_FROM
        self._guides = self._straight(albedo).clip(0, 1), self._straight(normal).clip(-1, 1)

    def __call__(self, light: np.ndarray) -> np.ndarray:
        return denoised(self._straight(light), *self._guides, are_clean=self._are_clean)

    def _straight(self, picture: np.ndarray) -> np.ndarray:
        both = np.dstack([picture[..., :3], self._coverage])
        for _ in range(_PADDING if self._coverage.min() <= _LEAST_COVERAGE else 0):
            both = np.where(both[..., 3:] > _LEAST_COVERAGE, both, _sums_of_nine(both))
        return both[..., :3] / np.maximum(both[..., 3:], _LEAST_COVERAGE)


def denoised_coverage(coverage: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Both are H×W×1, and `noise` is one draw of each pixel's error.

    Blur, glass and blending make whole areas noisy. A sharp outline is left as it is.
    """
    is_in_an_area = _local_mean((np.abs(noise) > _LEAST_COVERAGE).astype(np.float32)) > _OUTLINE_SHARE
    variance = _local_mean(np.square(noise)) * is_in_an_area
    if variance.max() < _OWN_COVERAGE_ERROR**2:
        return coverage
    smooth = denoised(coverage.repeat(3, 2)).mean(2, keepdims=True).clip(0, 1)
    return _blended(coverage, smooth, _OWN_COVERAGE_ERROR, variance)


def kept_where_converged(traced: np.ndarray, smooth: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Blend a picture and its denoised self by their errors, so that more samples always give a truer picture.

    All are H×W×3. `noise` is one draw of each pixel's error. It misses light that is so rare that no sample nearby
    has found it, so a large change by the denoiser counts as noise too.
    """
    brightness = smooth.mean(2, keepdims=True) + 0.1 * smooth.mean() + 1e-20
    with np.errstate(over="ignore"):
        squares = np.square(noise / brightness) + 0.1 * np.square((traced - smooth) / brightness)
        return _blended(traced, smooth, _OWN_ERROR, _local_mean(squares.mean(2, keepdims=True)))


def _blended(traced: np.ndarray, smooth: np.ndarray, own_error: float, variance: np.ndarray) -> np.ndarray:
    kept = own_error**2 / (own_error**2 + variance)
    return kept * traced + (1 - kept) * smooth


def _local_mean(picture: np.ndarray) -> np.ndarray:
    return _sums_of_nine(_sums_of_nine(picture)) / 81


def _sums_of_nine(picture: np.ndarray) -> np.ndarray:
    padded = np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
