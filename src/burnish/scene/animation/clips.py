"""Key frames, and their values at any time (the glTF specification's appendix on interpolation)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from burnish.errors import BurnishError

Method = Literal["step", "linear", "slerp", "cubic"]

_SMALLEST_ANGLE = 1e-6  # under this, the sines are in proportion to the angles, and zero would give no rotation


@dataclass(frozen=True, eq=False)
class Channel:
    """One animated value. Channels may share their arrays."""

    name: str
    times: np.ndarray  # K float32, ascending
    keys: np.ndarray  # K×W; for a cubic, each row is the tangent in, the value and the tangent out
    method: Method
    slots: range  # where the first components of the value go


@dataclass(frozen=True, eq=False)
class Clip:
    """One of a model's animations. Outside its keys, the nearest key holds."""

    duration: float
    channels: tuple[Channel, ...] = ()
    error: str = ""  # why it cannot be played
    warnings: tuple[tuple[str, str, str], ...] = ()  # the place, the problem and the remedy of what is left out

    def sample(self, time: float, values: np.ndarray) -> None:
        """Overwrite the slots of `values` that this clip animates."""
        if self.error:
            raise BurnishError(self.error)
        if not self.channels:
            return
        timelines, tracks = self._compiled
        moment = timelines.at(time)
        for track in tracks:
            values[track.slots] = track.at(*moment)
        if not np.isfinite(values).all():
            names = (each.name for each in self.channels if not np.isfinite(values[each.slots]).all())
            raise BurnishError(f"{next(names, 'a value')} is NaN or infinite")

    @cached_property
    def _compiled(self) -> tuple["_Timelines", list["_Track"]]:
        distinct = {id(channel.times): channel.times for channel in self.channels}
        numbers = {key: number for number, key in enumerate(distinct)}
        methods = dict.fromkeys(channel.method for channel in self.channels)
        tracks = [_Track([each for each in self.channels if each.method == method], numbers) for method in methods]
        return _Timelines(list(distinct.values())), tracks


class _Timelines:
    """Finds a time among many lists of key times in one search.

    A list of K keys has K + 1 intervals. Each is known by its end's rank among all the times, plus its list's offset.
    """

    def __init__(self, lists: list[np.ndarray]) -> None:
        self._times = np.unique(np.concatenate(lists))
        self._offsets = np.arange(len(lists)) * (len(self._times) + 1)
        ends, before, after, starts, spans = [], [], [], [], []
        for offset, times in zip(self._offsets, lists, strict=True):
            keys = np.arange(len(times))
            ends.append(offset + np.append(self._times.searchsorted(times), len(self._times)))
            before.append(np.append(0, keys))
            after.append(np.append(keys, keys[-1]))
            starts.append(times[before[-1]].astype(np.float64))
            spans.append(times[after[-1]] - starts[-1])
        self._ends, self._starts, self._spans = map(np.concatenate, (ends, starts, spans))
        self._keys = np.array([np.concatenate(before), np.concatenate(after)])
        self._divisors = np.where(self._spans > 0, self._spans, np.inf)

    def at(self, time: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each list: the keys on either side (2×L), how far between them the time is, and their distance."""
        # Key times are float32, and a time typed as 0.1 must land on the key that was typed so.
        interval = self._ends.searchsorted(self._offsets + self._times.searchsorted(np.float32(time), "right"))
        share = (time - self._starts[interval]) / self._divisors[interval]
        return self._keys.take(interval, axis=1), share, self._spans[interval]


class _Track:
    """All of a clip's channels that have one method, with an entry for each component."""

    def __init__(self, channels: list[Channel], timelines: dict[int, int]) -> None:
        self._method = channels[0].method
        distinct = {id(channel.keys): channel.keys for channel in channels}
        self._pool = np.concatenate([keys.ravel() for keys in distinct.values()])
        starts = dict(zip(distinct, np.cumsum([0, *(keys.size for keys in distinct.values())]).tolist(), strict=False))
        entries = [
            (slot, timelines[id(channel.times)], starts[id(channel.keys)] + component, channel.keys.shape[1])
            for channel in channels
            for component, slot in enumerate(channel.slots)
        ]
        self.slots, self._timeline, self._first, self._stride = np.array(entries, np.intp).reshape(-1, 4).T.copy()

    def at(self, keys: np.ndarray, shares: np.ndarray, spans: np.ndarray) -> np.ndarray:
        where = keys.take(self._timeline, axis=1) * self._stride + self._first
        if self._method == "step":
            return self._pool[where[0]]
        t = shares[self._timeline]
        if self._method == "cubic":
            width, blend = self._stride // 3, t * t * (3 - 2 * t)
            first, second = self._pool[where + width]
            leaving, arriving = self._pool[where[0] + 2 * width], self._pool[where[1]]
            bend = spans[self._timeline] * t * (1 - t) * ((1 - t) * leaving - t * arriving)
            return (1 - blend) * first + blend * second + bend
        first, second = self._pool[where].astype(np.float64)
        if self._method == "linear":
            return first + t * (second - first)
        return _slerp(first.reshape(-1, 4), second.reshape(-1, 4), t[::4]).ravel()


def _slerp(first: np.ndarray, second: np.ndarray, t: np.ndarray) -> np.ndarray:
    """N×4 quaternions, not of unit length, that turn at an even speed the short way round."""
    cosine = np.vecdot(first, second)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), _SMALLEST_ANGLE)
    passed = t * angle
    return np.sin(angle - passed)[:, None] * first + (np.sin(passed) * np.copysign(1, cosine))[:, None] * second
