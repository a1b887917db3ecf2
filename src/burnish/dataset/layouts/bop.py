"""The format of the BOP benchmark for 6-DoF poses (docs/bop_datasets_format.md of the BOP toolkit).

A scene's unit is taken for a metre, and the files hold millimetres.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from burnish.dataset.job import Job
from burnish.dataset.layouts.base import OPENCV_AXES, as_json
from burnish.dataset.layouts.bop_models import MILLIMETRES, RigidModel, is_same_model, rigid_model, take_apart
from burnish.dataset.layouts.sightings import LayoutWithSightings, Sighting
from burnish.dataset.layouts.truncation import cameras_past_the_edge
from burnish.dataset.manifest import Row
from burnish.dataset.pictures import COLOR
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Shot, Stage
from burnish.errors import BurnishError
from burnish.images import encode_image
from burnish.images.encodings import DEEPEST, encode_pass
from burnish.images.writing import encode_mask, over_white
from burnish.rendering import Frame, Renderer
from burnish.rendering.annotations import Region
from burnish.scene import SceneObject

_NO_BOX = (-1, -1, -1, -1)
_LEEWAY = 1.001  # for the rounding of rendered depths


class Bop(LayoutWithSightings):
    top_files = ("camera.json", "models/models_info.json", "models/obj_[0-9]*.ply")

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        super().__init__(place, stage, settings)
        self.passes.add("depth")
        self.suffixes["depth"] = "png"
        self._models: dict[int, RigidModel] = {}  # by object id
        self._poses: dict[int, dict[int, dict[str, Any]]] = {}  # by picture, then by instance
        self._cut_off: dict[int, defaultdict[int, list[Region]]] = {}  # the same
        self._farthest: dict[int, float] = {}  # the depth of the annotated objects, by picture
        self._tables: dict[str, dict[int, Any]] = {"scene_camera": {}, "scene_gt": {}, "scene_gt_info": {}}

    @staticmethod
    def output(job: Job, settings: Settings) -> str:
        split = "train_pbr" if settings.image_format == "jpg" else "train"  # the toolkit tells the suffix from this
        return f"{split}/{job.number:06}"

    @staticmethod
    def color_path(index: int, count: int, suffix: str) -> str:
        return f"rgb/{index:06}.{suffix}"

    def note(self, shot: Shot, renderer: Renderer) -> None:
        super().note(shot, renderer)
        instances: defaultdict[int, list[SceneObject]] = defaultdict(list)
        for item in shot.scene.checked_objects():
            if item.shown:
                instances[item.instance if self.has_labels else 0].append(item)
        camera_from_world, job = self._camera_from_world(shot.index), self.stage.job
        poses = self._poses[shot.index] = {}
        placed = []
        for instance, members in instances.items():
            label = (members[0].group or members[0]).label or next((item.label for item in members if item.label), 0)
            if self.has_labels and not label:
                continue
            number = label or job.number - (job.part or 0) + 1
            world_from_object, pieces = take_apart(members, is_upright=not self.has_labels)
            if number not in self._models:
                self._models[number] = rigid_model(pieces, is_kept=job.reading.is_random)
            if not self._models[number].fits(pieces):
                what = (
                    f"label {label} is on objects that differ in shape or size" if label else "this model changes shape"
                )
                raise BurnishError(f"{what}, but BOP has one rigid model for each label. Use more labels, or coco")
            pose = camera_from_world @ world_from_object @ self._models[number].object_from_model
            poses[instance] = {"obj_id": number} | _pose_fields(pose, "m2c")
            placed.append((self._models[number], pose))
        reaches = (float((model.corners @ pose[2, :3]).max() + pose[2, 3]) for model, pose in placed)
        self._farthest[shot.index] = _LEEWAY * max(reaches, default=0)
        cut_off = self._cut_off[shot.index] = defaultdict(list)
        for corner, camera in cameras_past_the_edge(shot.camera, self.size, placed):
            for each in self.sightings(renderer.render(shot.scene, camera, passes=[self.sighting_pass])):
                cut_off[each.instance].append(each.amodal.moved(*corner))

    def picture(self, name: str, index: int, frame: Frame) -> bytes:
        if name == COLOR:  # its readers expect three channels
            return encode_image(over_white(frame.rgba), self.suffixes[COLOR])
        if name != "depth":
            return super().picture(name, index, frame)
        # A far floor or wall must not cost the objects their precision. Like a sensor's, depth is 0 beyond its range.
        farthest = min(float(frame.depth.max()), self._farthest.pop(index))
        scale = 10.0 ** math.ceil(math.log10(max(1, farthest / DEEPEST)))
        depth = frame.depth if scale == 1 else frame.depth / np.float32(scale)
        lens, world = self.lens(index), _pose_fields(self._camera_from_world(index), "w2c")
        k = [lens["fl_x"], 0.0, lens["cx"] - 0.5, 0.0, lens["fl_y"], lens["cy"] - 0.5, 0.0, 0.0, 1.0]  # OpenCV's pixels
        self._tables["scene_camera"][index] = {"cam_K": k, "depth_scale": scale} | world
        return encode_pass("depth", depth if depth.max() <= DEEPEST else np.where(depth <= DEEPEST, depth, 0), "png")

    def encode(self, index: int, frame: Frame) -> None:
        super().encode(index, frame)
        poses, cut_off = self._poses.pop(index), self._cut_off.pop(index)
        sightings = [each for each in self.sightings(frame) if each.instance in poses]
        for number, each in enumerate(sightings):
            amodal = self._mask(each.amodal)
            self.write(f"mask/{index:06}_{number:06}.png", amodal)
            visible = amodal if each.visible.area == each.amodal.area else self._mask(each.visible)
            self.write(f"mask_visib/{index:06}_{number:06}.png", visible)
        self._tables["scene_gt"][index] = [poses[each.instance] for each in sightings]
        self._tables["scene_gt_info"][index] = [_visibility(each, cut_off[each.instance]) for each in sightings]

    def describe(self) -> dict[str, bytes]:
        (fx, _, cx, _, fy, cy, *_) = (first := self._tables["scene_camera"][0])["cam_K"]
        lens = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "width": self.size[0], "height": self.size[1]}
        self.row["camera"] = lens | {"depth_scale": first["depth_scale"]}
        self.row["models"] = {str(number): model.info for number, model in sorted(self._models.items())}
        self.place.mkdir(exist_ok=True)
        for number, model in self._models.items():  # not among this folder's files, which they will leave
            (self.place / _model_name(number)).write_bytes(model.ply)
        return {f"{name}.json": _by_picture(table) for name, table in self._tables.items()}

    @staticmethod
    def shared_files(row: Row) -> list[str]:
        return [f"models/{_model_name(int(number))}" for number in row["models"]]

    @staticmethod
    def move_shared_files(made: Path, dataset: Path, row: Row) -> None:
        moves = [(made / Path(name).name, dataset / name) for name in Bop.shared_files(row)]
        for new, target in moves:
            if target.exists() and not is_same_model(new.read_bytes(), target.read_bytes()):
                raise BurnishError(f"{target} holds another model. Give each model a label of its own in every input")
        (dataset / "models").mkdir(exist_ok=True)
        for new, target in moves:
            if target.exists():
                new.unlink()
            else:
                new.replace(target)

    @staticmethod
    def indexes(dataset: Path, rows: Iterable[Row], settings: Settings) -> Mapping[str, Iterable[bytes]]:
        rows = list(rows)
        models = {int(number): info for row in reversed(rows) for number, info in row["models"].items()}
        cameras = {"camera.json": [as_json(rows[0]["camera"])]} if rows else {}
        return cameras | {"models/models_info.json": [as_json(dict(sorted(models.items())))]}

    def _camera_from_world(self, index: int) -> np.ndarray:
        return np.linalg.inv(self.pose(index) @ OPENCV_AXES)

    def _mask(self, region: Region) -> bytes:
        return encode_mask(region.inside, region.box[:2], self.size)


def _model_name(number: int) -> str:
    return f"obj_{number:06}.ply"


def _pose_fields(pose: np.ndarray, name: str) -> dict[str, list[float]]:
    return {f"cam_R_{name}": pose[:3, :3].ravel().tolist(), f"cam_t_{name}": (pose[:3, 3] * MILLIMETRES).tolist()}


def _visibility(sighting: Sighting, cut_off: list[Region]) -> dict[str, Any]:
    visible, whole = sighting.visible, Region.joined([sighting.amodal, *cut_off])
    return {
        "bbox_obj": whole.box if visible.area else _NO_BOX,
        "bbox_visib": visible.box if visible.area else _NO_BOX,
        "px_count_all": whole.area,
        "px_count_valid": sighting.amodal.area,  # a rendered depth has no holes
        "px_count_visib": visible.area,
        "visib_fract": visible.area / (whole.area or 1),
    }


def _by_picture(table: dict[int, Any]) -> bytes:
    lines = ",\n".join(f' "{index}": {json.dumps(table[index])}' for index in sorted(table))
    return f"{{\n{lines}\n}}\n".encode()
