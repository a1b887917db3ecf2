"""The renders that TRELLIS and Zero-1-to-3 train on. Both come from Blender scripts, so their world is Z-up."""

import csv
import io
import math
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from burnish.dataset.conventions import Z_UP_FROM_Y_UP
from burnish.dataset.job import Job
from burnish.dataset.layouts.base import FolderLayout, as_json
from burnish.dataset.layouts.meshes import merged
from burnish.dataset.layouts.ply import encode_ply
from burnish.dataset.manifest import Row
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Shot, Stage
from burnish.errors import BurnishError
from burnish.rendering import Frame, Renderer

# The columns that TRELLIS's later steps read, with their values for a model that has only been rendered.
_TRELLIS_COLUMNS = {
    "rendered": True,
    "voxelized": False,
    "num_voxels": 0,
    "cond_rendered": False,
    "aesthetic_score": "",
    "captions": "",
}


class _Numbered(FolderLayout):
    @staticmethod
    def color_path(index: int, count: int, suffix: str) -> str:
        return f"{index:03}.{suffix}"


class Trellis(_Numbered):
    top_files = ("metadata.csv",)

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        if stage.job.reading.is_random:
            raise BurnishError("the trellis format holds one normalised mesh, but a random patch is many scenes")
        super().__init__(place, stage, settings)

    @staticmethod
    def output(job: Job, settings: Settings) -> str:
        return f"renders/{'_' * job.name.isdecimal()}{job.name}"  # pandas would read the name as a number

    def note(self, shot: Shot, renderer: Renderer) -> None:
        super().note(shot, renderer)
        if shot.index == 0:
            shown = (item for item in shot.scene.objects if item.shown)
            self._pieces = [(item.mesh, item.material, Z_UP_FROM_Y_UP @ item.transform) for item in shown]

    def describe(self) -> dict[str, bytes]:
        angles = (2 * math.atan(self.size[0] / 2 / self.lens(index)["fl_x"]) for index in range(self.stage.count))
        frames = [frame | {"camera_angle_x": angle} for frame, angle in zip(self.frames(), angles, strict=True)]
        fit, mesh = self.stage.record["normalization"], merged(self._pieces)
        top = {"aabb": [[-0.5] * 3, [0.5] * 3], "scale": fit["scale"], "offset": [row[3] for row in fit["matrix"][:3]]}
        return {
            "transforms.json": as_json(top | self.record | {"frames": frames}),
            "mesh.ply": encode_ply(mesh.positions, mesh.triangles),
        }

    @staticmethod
    def indexes(dataset: Path, rows: Iterable[Row], settings: Settings) -> Mapping[str, Iterable[bytes]]:
        table = csv.writer(text := io.StringIO(), lineterminator="\n")
        table.writerow(["sha256", "local_path", *_TRELLIS_COLUMNS])  # it takes the first for the folder's name
        table.writerows([Path(row["output"]).name, row["source"], *_TRELLIS_COLUMNS.values()] for row in rows)
        return {"metadata.csv": [text.getvalue().encode(errors="replace")]}


class Zero123(_Numbered):
    top_files = ("valid_paths.json",)

    def encode(self, index: int, frame: Frame) -> None:
        super().encode(index, frame)
        np.save(content := io.BytesIO(), np.linalg.inv(self.pose(index))[:3])
        self.write(f"{index:03}.npy", content.getvalue())

    def describe(self) -> dict[str, bytes]:
        return {"transforms.json": as_json(self.transforms())}  # the format itself has no place for the lens

    @staticmethod
    def indexes(dataset: Path, rows: Iterable[Row], settings: Settings) -> Mapping[str, Iterable[bytes]]:
        return {"valid_paths.json": [as_json([row["output"] for row in rows])]}
