"""The asset cache, which keeps what was uploaded or built for a mesh or an image."""

import weakref
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

from burnish.gpu.device import Device
from burnish.gpu.heap import Heap

LEAST_BUDGET = 512 << 20  # bytes


class Asset(Protocol):
    @property
    def nbytes(self) -> int: ...


_Asset = TypeVar("_Asset", bound=Asset)
_Key = tuple[int, Hashable]


class AssetCache:
    """An asset is kept while its owner (a mesh, an array of pixels) lives, and while it is in use or within the budget.

    Past the budget, the least recently used go first. An asset must not refer to its owner, or neither would ever go.
    """

    def __init__(self, device: Device, budget: int | None = None) -> None:
        self.device, self._budget = device, budget
        self._alive: weakref.WeakValueDictionary[_Key, Any] = weakref.WeakValueDictionary()
        self._recent: OrderedDict[_Key, tuple[Any, int]] = OrderedDict()
        self._owners: dict[int, tuple[weakref.ref[Any], set[_Key]]] = {}
        self._departed: deque[int] = deque()  # the ids of owners that are gone; any thread may add to it
        self._heaps: dict[str, Heap] = {}
        self.nbytes = 0

    def heap(self, name: str) -> Heap:
        if name not in self._heaps:
            self._heaps[name] = Heap(self.device)
        return self._heaps[name]

    def holds(self, owner: Any, key: Hashable) -> bool:
        self.sweep()
        return (id(owner), key) in self._alive

    def get(self, owner: Any, key: Hashable, make: Callable[[], _Asset]) -> _Asset:
        self.sweep()
        full_key = id(owner), key
        if full_key in self._recent:
            self._recent.move_to_end(full_key)
            return self._recent[full_key][0]
        if (asset := self._alive.get(full_key)) is None:
            asset = self._alive[full_key] = make()
            self._watch(owner).add(full_key)
        self._recent[full_key] = asset, asset.nbytes
        self.nbytes += asset.nbytes
        while self._is_over_budget() and len(self._recent) > 1:
            self.nbytes -= self._recent.popitem(last=False)[1][1]
        return asset

    def sweep(self) -> None:
        """Let go of the assets whose owners are gone. That comes before any lookup, since ids are used again."""
        while self._departed:
            for key in self._owners.pop(self._departed.popleft())[1]:
                self._alive.pop(key, None)
                self.nbytes -= self._recent.pop(key, (None, 0))[1]

    def _watch(self, owner: Any) -> set[_Key]:
        identity, departed = id(owner), self._departed
        if identity not in self._owners:
            self._owners[identity] = weakref.ref(owner, lambda _: departed.append(identity)), set()
        return self._owners[identity][1]

    def _is_over_budget(self) -> bool:
        if self._budget is None and self.nbytes > LEAST_BUDGET:  # asking the driver takes time, so only now
            self._budget = max(LEAST_BUDGET, self.device.adapter.memory // 4)
        return self._budget is not None and self.nbytes > self._budget
