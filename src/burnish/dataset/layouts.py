"""Write one model as nerfstudio, the original NeRF or WebDataset reads it."""

import json
import math
from pathlib import Path
from typing import Any

from burnish.dataset.job import MODEL_RECORD, VERSION
from burnish.dataset.pictures import COLOR, encode_pass, passes_for, suffixes_for
from burnish.dataset.settings import Settings
from burnish.dataset.shards import END_OF_TAR, tar_member
from burnish.dataset.staging import Stage
from burnish.rendering import Frame


def view_name(index: int, count: int) -> str:
    return str(index).zfill(max(4, len(str(count - 1))))


class Layout:
    """Writes at `place`. Any thread calls `encode`; `keep` then gets its results in the order of the views."""

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        self.place, self.stage, self.size = place, stage, settings.size
        self.suffixes = suffixes_for(settings, stage.scene)
        self.passes = passes_for(self.suffixes, stage.scene)  # what the renderer must give
        self.record = {"version": VERSION, **stage.record}
        self.bytes = 0

    def encode(self, index: int, frame: Frame) -> Any:
        raise NotImplementedError

    def keep(self, encoded: Any) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def lens(self, index: int) -> dict[str, float]:
        (fx, _, cx), (_, fy, cy), _ = self.stage.cameras[index].intrinsics(self.size).tolist()
        return {"fl_x": fx, "fl_y": fy, "cx": cx, "cy": cy, "w": self.size[0], "h": self.size[1]}

    def pose(self, index: int) -> dict[str, Any]:
        return {"transform_matrix": self.stage.cameras[index].world_from_camera.tolist()}


class FolderLayout(Layout):
    """A folder for each pass. `describe` gives the text files that go beside them."""

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        super().__init__(place, stage, settings)
        place.mkdir()
        for name in self.suffixes:
            (place / name).mkdir()

    def describe(self) -> dict[str, str]:
        raise NotImplementedError

    def path(self, name: str, index: int) -> str:
        return f"{name}/{view_name(index, len(self.stage.cameras))}.{self.suffixes[name]}"

    def encode(self, index: int, frame: Frame) -> Any:
        return sum(
            (self.place / self.path(name, index)).write_bytes(encode_pass(frame, name, suffix))
            for name, suffix in self.suffixes.items()
        )

    def keep(self, encoded: Any) -> None:
        self.bytes += encoded

    def finish(self) -> None:
        for name, text in (self.describe() | {MODEL_RECORD: _json(self.record)}).items():
            self.bytes += (self.place / name).write_bytes(text.encode())

    def frames(self) -> list[dict[str, Any]]:
        keys = {name: "file_path" if name == COLOR else f"{name}_file_path" for name in self.suffixes}
        return [
            {key: self.path(name, index) for name, key in keys.items()} | self.pose(index)
            for index in range(len(self.stage.cameras))
        ]


class Nerfstudio(FolderLayout):
    def describe(self) -> dict[str, str]:
        frames = self.frames()
        lenses = [self.lens(index) for index in range(len(frames))]
        shared = lenses[0]
        if any(lens != shared for lens in lenses):  # nerfstudio ignores a frame's value if there is one at the top
            frames = [frame | lens for frame, lens in zip(frames, lenses, strict=True)]
            shared = {"w": shared["w"], "h": shared["h"]}
        return {"transforms.json": _json({"camera_model": "OPENCV", **shared, **self.record, "frames": frames})}


class Nerf(FolderLayout):
    def describe(self) -> dict[str, str]:
        frames = [frame | {"file_path": "./" + frame["file_path"].removesuffix(".png")} for frame in self.frames()]
        top = {"camera_angle_x": 2 * math.atan(self.size[0] / 2 / self.lens(0)["fl_x"]), **self.record}
        # NeRF's loader opens all three splits and fails on an empty one, so the other two repeat the first view.
        splits = {"train": frames, "val": frames[:1], "test": frames[:1]}
        return {f"transforms_{split}.json": _json(top | {"frames": some}) for split, some in splits.items()}


class WebDataset(Layout):
    """A tar file with one sample for each view, which the run then moves into a shard."""

    def encode(self, index: int, frame: Frame) -> bytes:
        key = f"{self.stage.name}/{view_name(index, len(self.stage.cameras))}"
        camera = {"model": self.stage.name, "view": index, **self.lens(index), **self.pose(index), **self.record}
        members = [
            tar_member(
                f"{key}.{suffix}" if name == COLOR else f"{key}.{name}.{suffix}", encode_pass(frame, name, suffix)
            )
            for name, suffix in self.suffixes.items()
        ]
        return b"".join([*members, tar_member(f"{key}.json", json.dumps(camera).encode())])

    def keep(self, encoded: bytes) -> None:
        self.bytes += self._append(encoded)

    def finish(self) -> None:
        self._append(END_OF_TAR)

    def _append(self, data: bytes) -> int:
        with self.place.open("ab") as file:
            return file.write(data)


def _json(value: Any) -> str:
    return json.dumps(value, indent=1) + "\n"
