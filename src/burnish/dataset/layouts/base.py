"""What all layouts share."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import numpy as np

from burnish.dataset.conventions import Z_UP_FROM_Y_UP
from burnish.dataset.folders import GENERATOR, MODEL_RECORD, view_name
from burnish.dataset.job import Job
from burnish.dataset.lenses import lens_fields
from burnish.dataset.manifest import Row
from burnish.dataset.pictures import COLOR, encode_picture, suffixes_for
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Shot, Stage
from burnish.rendering import Frame, Renderer
from burnish.scene import Camera

OPENCV_AXES = np.diag([1.0, -1.0, -1.0, 1.0])  # y down and z forward, from y up and z back, or the reverse

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


class Layout:
    """Writes one job at `place`.

    The rendering thread calls `note` while the scene is as the shot shows it. Any thread then calls `encode`, and
    `keep` gets its results in the order of rendering.
    """

    top_files: ClassVar[tuple[str, ...]] = ()  # patterns of what it writes outside the models' folders

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        self.place, self.stage, self.settings, self.size = place, stage, settings, settings.size
        self.suffixes = suffixes_for(settings, stage)
        self.passes = {"rgba", *settings.passes}  # what the renderer must give
        if settings.image_format == "exr":
            self.passes.add("radiance")
        if (settings.background or stage.scene.background) != "transparent":  # to tell an empty picture
            self.passes.add("depth")
        self.record = {"version": settings.version, **stage.record}
        self.row: dict[str, Any] = {}  # more for the manifest
        self.cameras: dict[int, Camera] = {}
        self.shot_records: dict[int, dict[str, Any]] = {}
        self.bytes = 0

    def note(self, shot: Shot, renderer: Renderer) -> None:
        self.cameras[shot.index], self.shot_records[shot.index] = shot.camera, shot.record

    def encode(self, index: int, frame: Frame) -> Any:
        raise NotImplementedError

    def keep(self, encoded: Any) -> None:
        """For a layout that must write in order."""

    def finish(self) -> None:
        raise NotImplementedError

    def lens(self, index: int) -> dict[str, Any]:
        return lens_fields(self.cameras[index], self.size)

    def pose(self, index: int) -> np.ndarray:
        """From the camera to the files' world."""
        pose = self.cameras[index].world_from_camera
        return Z_UP_FROM_Y_UP @ pose if self.settings.is_z_up else pose

    def shot_fields(self, index: int) -> dict[str, Any]:
        return {"transform_matrix": self.pose(index).tolist()} | self.shot_records[index]

    @staticmethod
    def output(job: Job, settings: Settings) -> str:
        """Its folder within the dataset."""
        return job.name

    @staticmethod
    def color_path(index: int, count: int, suffix: str) -> str:
        return f"{COLOR}/{view_name(index, count)}.{suffix}"

    @staticmethod
    def shared_files(row: Row) -> list[str]:
        """What a finished job needs outside its own folder."""
        return []

    @staticmethod
    def move_shared_files(made: Path, dataset: Path, row: Row) -> None:
        """Move `shared_files` out of a job's scratch folder."""

    @staticmethod
    def indexes(dataset: Path, rows: Iterable[Row], settings: Settings) -> Mapping[str, Iterable[bytes]]:
        """The files that describe all of `rows` together, each in pieces."""
        return {}


class FolderLayout(Layout):
    """A folder with a file for each pass of each shot. `describe` gives the files that go beside them."""

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        super().__init__(place, stage, settings)
        self._sizes: dict[str, int] = {}
        self._folders: set[str] = set()

    def describe(self) -> dict[str, bytes]:
        raise NotImplementedError

    def path(self, name: str, index: int) -> str:
        color = self.color_path(index, self.stage.count, self.suffixes[COLOR])
        return color if name == COLOR else f"{name}/{color.rpartition('/')[2].partition('.')[0]}.{self.suffixes[name]}"

    def picture(self, name: str, index: int, frame: Frame) -> bytes:
        return encode_picture(frame, name, self.suffixes[name], self.settings)

    def encode(self, index: int, frame: Frame) -> None:
        for name in self.suffixes:
            self.write(self.path(name, index), self.picture(name, index, frame))

    def write(self, name: str, data: bytes) -> None:
        if (folder := name.rpartition("/")[0]) not in self._folders:
            (self.place / folder).mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        # Three system calls, where `open` makes six. Each is slow in a sandbox, and hands the GIL to another thread.
        descriptor, rest = os.open(f"{self.place}/{name}", _NEW_FILE, 0o666), memoryview(data)
        try:
            while rest:
                rest = rest[os.write(descriptor, rest) :]
        finally:
            os.close(descriptor)
        self._sizes[name] = len(data)

    def finish(self) -> None:
        for name, data in self.describe().items():
            self.write(name, data)
        record = dict(self.record)
        if self.settings.version > 1:
            views = [self.shot_records[index] for index in range(self.stage.count)]
            record |= {"generator": GENERATOR, "files": sorted(self._sizes)} | ({"views": views} if views[0] else {})
        self.write(MODEL_RECORD, as_json(record))
        self.bytes = sum(self._sizes.values())

    def frames(self) -> list[dict[str, Any]]:
        keys = {name: "file_path" if name == COLOR else f"{name}_file_path" for name in self.suffixes}
        return [
            {key: self.path(name, index) for name, key in keys.items()} | self.shot_fields(index)
            for index in range(self.stage.count)
        ]

    def transforms(self) -> dict[str, Any]:
        """The cameras as in nerfstudio's transforms.json."""
        frames = self.frames()
        lenses = [self.lens(index) for index in range(len(frames))]
        shared = lenses[0]
        if any(lens != shared for lens in lenses):  # nerfstudio ignores a frame's value if there is one at the top
            frames = [frame | lens for frame, lens in zip(frames, lenses, strict=True)]
            shared = {key: shared[key] for key in ("camera_model", "w", "h")}
        return {**shared, **self.record, "frames": frames}


def as_json(value: Any) -> bytes:
    """In ASCII, which readers open alike whatever their locale. Python's own indenting is ten times slower."""
    return msgspec.json.format(json.dumps(value).encode(), indent=1) + b"\n"
