"""The transforms files of nerfstudio and of the original NeRF."""

import math

import numpy as np

from burnish.dataset.layouts.base import FolderLayout, as_json
from burnish.dataset.layouts.ply import encode_ply
from burnish.dataset.layouts.points import LayoutWithPoints
from burnish.dataset.lenses import check_lenses

_POINT_CLOUD = "sparse_pc.ply"


class Nerfstudio(LayoutWithPoints):
    most_sampled_views = 32  # enough to see every side; unlike COLMAP, it does not record which view saw a point

    def describe(self) -> dict[str, bytes]:
        points = np.concatenate(list(self.points.values()))
        return {
            "transforms.json": as_json({"ply_file_path": _POINT_CLOUD} | self.transforms()),
            _POINT_CLOUD: encode_ply(points[:, 2:5], colors=points[:, 5:]),
        }


class Nerf(FolderLayout):
    def describe(self) -> dict[str, bytes]:
        check_lenses("nerf", list(self.cameras.values()), self.size)  # a scene's own camera may have zoomed
        frames = [frame | {"file_path": "./" + frame["file_path"].removesuffix(".png")} for frame in self.frames()]
        if self.settings.frames:  # D-NeRF's time runs from 0 to 1
            last = max(1, self.settings.frames - 1)
            frames = [frame | {"time": frame["frame"] / last, "seconds": frame["time"]} for frame in frames]
        top = {"camera_angle_x": 2 * math.atan(self.size[0] / 2 / self.lens(0)["fl_x"]), **self.record}
        # NeRF's loader opens all three splits and fails on an empty one, so the other two repeat the first view.
        first_view = frames[: len(self.stage.times)]
        splits = {"train": frames, "val": first_view, "test": first_view}
        return {f"transforms_{split}.json": as_json(top | {"frames": some}) for split, some in splits.items()}
