"""The frames before and after one, which flow points into."""

from collections.abc import Sequence
from dataclasses import dataclass

from burnish.rendering.snapshot import Snapshot
from burnish.scene import Camera


@dataclass(frozen=True, eq=False)
class Neighbour:
    snapshot: Snapshot
    camera: Camera
    size: tuple[int, int]
    twins: Sequence[int]  # for each shown object of the frame itself, its index in this snapshot, or −1


Neighbours = tuple[Neighbour | None, Neighbour | None]  # the next, and the previous
