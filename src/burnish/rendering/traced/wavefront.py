"""Run the kernels in rounds until every slot of a tile has its samples.

A slot follows one path at a time. In a round, each queue's kernel moves its slots on by a few rays, and then they are
sorted into queues again. So dispatches are short, and threads stay busy although paths differ in length.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from burnish.gpu import Commands, Device, Kernel, Resources
from burnish.rendering.traced import kernels
from burnish.rendering.traced.records import PATH, PATHS_ENDED, QUEUE_LENGTHS, SLOTS_WAITING
from burnish.rendering.workspace import Workspace

_VECTOR = 16
_SUBMIT_SECONDS = 0.02  # rounds are submitted together until that takes so long
_MOST_ROUNDS = 64


@dataclass(frozen=True)
class Budget:
    """How much a device is given at once. None of it but `least_slots` changes a pixel."""

    most_slots: int
    least_slots: int  # a smaller picture has several slots for each pixel, so that it fills the device
    steps: int  # Mesa ends a thread's loops after 65,535 iterations, and desktop drivers reset after about 2 s
    shared_steps: int  # with several queues, where threads drop out as they meet other kernels' surfaces
    first_rounds: int


_CPU = Budget(1 << 15, 1 << 12, 8, 2, 1)
_INTEGRATED = Budget(1 << 19, 1 << 17, 4, 2, 1)
_DISCRETE = Budget(1 << 21, 1 << 21, 24, 2, 2)


class Wavefront:
    def __init__(self, device: Device, workspace: Workspace) -> None:
        self._device, self._workspace = device, workspace
        self.budget = _CPU if device.adapter.is_cpu else _DISCRETE if device.adapter.is_discrete else _INTEGRATED

    def lanes(self, pixels: int, samples: int) -> int:
        return max(1, min(self.budget.least_slots // pixels, samples, 1024))

    def tile_pixels(self, lanes: int) -> int:
        fitting = self._device.limits["max-storage-buffer-binding-size"] // PATH.dtype.itemsize
        return min(self.budget.most_slots, fitting) // lanes

    def run(
        self,
        job: np.ndarray,
        sums: Any,
        shared: Resources,
        queues: Sequence[tuple[Kernel, Resources]],
        count_paths: Callable[[int], None],
    ) -> None:
        """Add the job's samples to `sums`. `count_paths` hears of the paths that have ended since its last call."""
        device, slots = self._device, int(job["slots"][0])
        job["queues"], job["steps"] = len(queues), self.budget.shared_steps if len(queues) > 1 else self.budget.steps
        resources = {**shared, **self._buffers(job), "slot_sums": sums}
        counters = resources["counters"]
        bound = [
            (kernel, {**resources, **own, "own_queue": device.number(i)}) for i, (kernel, own) in enumerate(queues)
        ]
        commands = device.commands()
        commands.clear(counters)
        commands.run(kernels.helper(device, "sorting", "begin"), slots, resources)
        self._sort(commands, slots, resources)
        rounds, waiting = self.budget.first_rounds, slots
        while waiting:
            started = time.perf_counter()
            for _ in range(rounds):
                for index, (kernel, own) in enumerate(bound):
                    commands.dispatch_indirect(kernel, own, resources["dispatches"], _VECTOR * index)
                self._sort(commands, slots, resources)
            commands.submit()
            counts = device.read(counters, np.uint32, QUEUE_LENGTHS)
            commands.clear(counters, 4, 4 * PATHS_ENDED)
            waiting = counts[SLOTS_WAITING]
            is_quick = time.perf_counter() - started < _SUBMIT_SECONDS
            rounds = min(2 * rounds, _MOST_ROUNDS) if is_quick else rounds
            count_paths(int(counts[PATHS_ENDED]))

    def means(self, job: np.ndarray, sums: Any) -> np.ndarray:
        """Channels × pixels × 4."""
        device, count = self._device, sums.size // _VECTOR // int(job["lanes"][0])
        means = self._workspace.buffer("traced means", _VECTOR * count)
        device.run(kernels.helper(device, "means"), count, {**self._buffers(job), "slot_sums": sums, "means": means})
        pixels = int(job["slots"][0] // job["lanes"][0])
        return device.read(means, np.float32, 4 * count).reshape(-1, pixels, 4)

    def _sort(self, commands: Commands, slots: int, resources: Resources) -> None:
        commands.dispatch(kernels.helper(self._device, "sorting", "plan"), resources, (1, 1, 1))
        commands.run(kernels.helper(self._device, "sorting", "fill"), slots, resources)

    def _buffers(self, job: np.ndarray) -> dict[str, Any]:
        slots, queues, space = int(job["slots"][0]), int(job["queues"][0]), self._workspace
        sizes = {
            "paths": slots * PATH.dtype.itemsize,
            "tickets": 8 * slots,
            "queue": 4 * slots,
            "counters": 4 * (QUEUE_LENGTHS + queues),
            "queue_spans": 8 * queues,
        }
        buffers = {name: space.buffer(f"traced {name}", size) for name, size in sizes.items()}
        dispatches = space.buffer("traced dispatches", _VECTOR * queues, "STORAGE|INDIRECT")
        return {**buffers, "dispatches": dispatches, "job": space.uniform("traced job", job)}
