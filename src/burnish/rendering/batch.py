"""The arrays of many views, with the views along their first axis."""

from collections.abc import Mapping, Sequence
from typing import Any, overload

import numpy as np

from burnish.errors import BurnishError
from burnish.rendering.frame import Frame, MissingPassError
from burnish.rendering.options import PASSES
from burnish.scene import Camera


class Batch:
    """Each pass is an attribute: `batch.rgba` is N×H×W×4, and `batch.depth` N×H×W. `batch[i]` is view i's frame."""

    def __init__(self, cameras: Sequence[Camera], passes: dict[str, Any], samples: Sequence[int | None]) -> None:
        self.cameras = cameras
        self.passes = passes
        self._samples = samples

    def __getattr__(self, name: str) -> Any:
        if name not in PASSES:
            raise AttributeError(f"a batch has no attribute {name!r}")
        if name not in self.passes:
            raise MissingPassError(f"this batch has no {name}; render it with passes=[{name!r}]")
        return self.passes[name]

    def __len__(self) -> int:
        return len(self.cameras)

    @overload
    def __getitem__(self, index: int) -> Frame: ...
    @overload
    def __getitem__(self, index: slice) -> "Batch": ...
    def __getitem__(self, index: Any) -> Any:
        cameras, passes = self.cameras[index], {name: each[index] for name, each in self.passes.items()}
        return (Batch if isinstance(index, slice) else Frame)(cameras, passes, self._samples[index])

    def __repr__(self) -> str:
        return f"Batch({len(self)} views, {', '.join(self.passes)})"


def batch_arrays(passes: Sequence[str], count: int, size: tuple[int, int], out: Any) -> dict[str, np.ndarray]:
    """An array for each pass that is one: the caller's own from `out`, checked, or else a new one."""
    names = [name for name in passes if name != "annotations"]
    if not isinstance(out, Mapping):
        raise BurnishError(f"out must be a dict of passes and arrays, such as {{'rgba': array}}, not {out!r:.60}")
    for name in out.keys() - set(names):
        raise BurnishError(f"out has {name!r}, but the arrays that this call renders are: {', '.join(names)}")
    arrays: dict[str, np.ndarray] = {}
    for name in names:
        shape, dtype = (count, *PASSES[name].shape(size)), np.dtype(PASSES[name].dtype)
        array = _memory_of(name, out[name]) if name in out else np.empty(shape, dtype)
        if array.dtype == np.int32 and dtype == np.uint32:  # PyTorch can do little with unsigned integers
            array = array.view(np.uint32)
        if array.shape != shape or array.dtype != dtype:
            raise BurnishError(f"out[{name!r}] must be {dtype} of shape {shape}, not {array.dtype} of {array.shape}")
        if not array.flags.writeable:
            raise BurnishError(f"out[{name!r}] is read-only")
        for other in arrays.keys() & out.keys():
            if np.shares_memory(array, arrays[other]):
                raise BurnishError(f"out[{other!r}] and out[{name!r}] share memory")
        arrays[name] = array
    return arrays


def _memory_of(name: str, given: Any) -> np.ndarray:
    wanted = f"out[{name!r}] must be an array, or a tensor in the host's memory (pinned or not)"
    try:
        array, again = np.asarray(given), np.asarray(given)
    except (TypeError, ValueError, RuntimeError) as error:
        raise BurnishError(f"{wanted}: {error}") from None
    if array.size and not np.may_share_memory(array, again):  # it was copied, so the caller would see nothing
        raise BurnishError(f"{wanted}, not a {type(given).__name__}")
    return array
