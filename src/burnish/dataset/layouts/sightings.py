"""The objects that a detector should find in a picture: those with a label, or else the whole model as one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from burnish.dataset.layouts.base import FolderLayout
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Stage
from burnish.rendering import Frame


@dataclass(frozen=True)
class Region:
    """A mask, as its box (x, y, width, height) and the booleans within that."""

    box: tuple[int, int, int, int]
    inside: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray, box: tuple[int, int, int, int] | None) -> "Region":
        x, y, width, height = map(int, box or (0, 0, 0, 0))
        return cls((x, y, width, height), mask[y : y + height, x : x + width])

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.inside))


@dataclass(frozen=True)
class Sighting:
    instance: int  # 0 for the whole model
    label: int  # the same
    name: str
    visible: Region
    amodal: Region


class LayoutWithSightings(FolderLayout):
    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        super().__init__(place, stage, settings)
        self.has_labels = any(item.label for item in stage.scene.objects)
        self.passes.add("annotations" if self.has_labels else "depth")

    def sightings(self, frame: Frame) -> list[Sighting]:
        if not self.has_labels:
            region = Region.of(mask := frame.depth > 0, _box(mask))
            return [Sighting(0, 0, self.stage.job.name.partition("@")[0], region, region)]
        return [
            Sighting(
                each.instance,
                each.label,
                each.name,
                Region.of(each.mask, each.bbox),
                Region.of(each.amodal_mask, each.amodal_bbox),
            )
            for each in frame.annotations
            if each.label
        ]


def _box(mask: np.ndarray) -> tuple[int, int, int, int] | None:
    columns, rows = np.flatnonzero(mask.any(0)), np.flatnonzero(mask.any(1))
    return (columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1) if len(rows) else None
