"""Checked, read-only arrays. An edit in place would escape the renderer's caches, so NumPy refuses it."""

from typing import Any

import numpy as np

from burnish.errors import BurnishError


def frozen(array: np.ndarray) -> np.ndarray:
    array.setflags(write=False)
    return array


def frozen_values(state: dict[str, Any]) -> dict[str, Any]:
    """`state` with its arrays read-only, for `__setstate__`: pickling and copying make arrays writable."""
    return {name: frozen(value) if isinstance(value, np.ndarray) else value for name, value in state.items()}


def finite_array(name: str, value: Any, *shapes: tuple[int | None, ...], dtype: Any = np.float64) -> np.ndarray:
    """A read-only copy of `value`, which must be finite and have one of the shapes (None is any length)."""
    array = shaped_array(name, value, *shapes, dtype=dtype)
    check_finite(name, array)
    return array


def shaped_array(name: str, value: Any, *shapes: tuple[int | None, ...], dtype: Any) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            array = np.array(value, dtype, order="C")
    except (TypeError, ValueError):
        raise BurnishError(f"{name} must be an array of numbers, not {value!r:.60}") from None
    if array.shape not in shapes and not any(_fits(array.shape, shape) for shape in shapes):
        wanted = " or ".join("×".join("N" if n is None else str(n) for n in shape) for shape in shapes)
        raise BurnishError(f"{name} must have the shape {wanted}, not {array.shape}")
    return frozen(array)


def check_finite(name: str, array: np.ndarray) -> None:
    if np.count_nonzero(np.isfinite(array)) < array.size:
        raise BurnishError(f"{name} holds NaN or infinity at index {np.argwhere(~np.isfinite(array))[0, 0]}")


def _fits(actual: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    return len(actual) == len(wanted) and all(n in (None, m) for m, n in zip(actual, wanted, strict=True))
