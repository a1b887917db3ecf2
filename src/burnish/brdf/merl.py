"""MERL's measured BRDFs (Matusik et al. 2003), as the table that brdf/models/measured.wgsl reads.

A file holds three little-endian int32 sizes, then float64 red, green and blue planes, each indexed by
[√θh][θd][φd]. Values are stored unscaled, and are negative where nothing was measured.
"""

from pathlib import Path

import numpy as np

from burnish.errors import BurnishError
from burnish.files import PathLike
from burnish.overwriting import note_read

SHAPE = (90, 90, 180)
CHANNEL_SCALES = np.array([1.0, 1.15, 1.66]) / 1500

_HEADER_BYTES = 12
_FILE_BYTES = _HEADER_BYTES + 3 * 8 * int(np.prod(SHAPE))


def read_merl(path: PathLike) -> np.ndarray:
    """A texel for each cell, (r, g, b, 1) or all zero where unmeasured, and a last one that describes the lobes."""
    planes = np.frombuffer(_checked_bytes(path), "<f8", offset=_HEADER_BYTES).reshape(3, -1)
    if not (np.abs(planes) < np.finfo(np.float32).max).all():
        raise BurnishError(f"{path} holds values that are not finite; the file is damaged")
    measured = (planes >= 0).any(axis=0)
    if not measured.any():
        raise BurnishError(f"{path} holds no measurement: every value is negative")
    texels = np.empty((planes.shape[1] + 1, 4), np.float32)
    texels[:-1, :3] = np.maximum(planes.T, 0) * CHANNEL_SCALES
    texels[:-1, 3] = measured
    texels[-1] = _lobes(texels[:-1].reshape(*SHAPE, 4))
    return texels


def _checked_bytes(path: PathLike) -> bytes:
    note_read(path)
    try:
        with Path(path).open("rb") as file:
            data = file.read(_FILE_BYTES + 1)
    except OSError as error:
        raise BurnishError(f"cannot read {path}: {error.strerror}") from error
    if not np.array(SHAPE, "<i4").tobytes().startswith(data[:_HEADER_BYTES]):
        raise BurnishError(f"{path} is not a MERL file: it does not start with the sizes 90, 90 and 180")
    if len(data) < _FILE_BYTES:
        raise BurnishError(f"{path} is cut short: it has {len(data):,} of a MERL file's {_FILE_BYTES:,} bytes")
    if len(data) > _FILE_BYTES:
        raise BurnishError(f"{path} is longer than a MERL file's {_FILE_BYTES:,} bytes")
    return data


def _lobes(cells: np.ndarray) -> tuple[float, ...]:
    """The matte level's red, green and blue, and the GGX α whose peak is as wide as the highlight's."""
    sums = cells[:, : SHAPE[1] // 3].sum(axis=(1, 2), dtype=np.float64)  # θd < 30°, where Fresnel is flat
    theta_h = ((np.arange(SHAPE[0]) + 0.5) / SHAPE[0]) ** 2 * np.pi / 2
    known = (sums[:, 3] > 0) & (theta_h < np.pi / 3)
    if not known.any():
        return 0, 0, 0, 1
    profile = sums[known, :3] / sums[known, 3:]
    matte = profile.min(axis=0)
    highlight = (profile - matte).sum(axis=1)
    # GGX falls to a quarter of its peak where tan θh = α.
    return *matte, np.clip(np.tan(theta_h[known][highlight >= highlight.max() / 4][-1]), 0.002, 1)
