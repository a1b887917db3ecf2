"""The objects that a detector should find in a picture: those with a label, or else the whole model as one."""

from dataclasses import dataclass
from pathlib import Path

from burnish.dataset.layouts.base import FolderLayout
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Stage
from burnish.rendering import Frame
from burnish.rendering.annotations import Region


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
        self.sighting_pass = "annotations" if self.has_labels else "depth"
        self.passes.add(self.sighting_pass)

    def sightings(self, frame: Frame) -> list[Sighting]:
        if not self.has_labels:
            region = Region.of(frame.depth > 0)
            return [Sighting(0, 0, self.stage.job.name.partition("@")[0], region, region)]
        labelled = (each for each in frame.annotations if each.label)
        return [Sighting(each.instance, each.label, each.name, each.region, each.amodal_region) for each in labelled]
