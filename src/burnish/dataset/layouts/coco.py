"""COCO's instance annotations (https://cocodataset.org/#format-data), in one file for the whole dataset.

Each model's folder keeps its own share, a line for each picture, from which any run can write that file again.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from burnish.dataset.layouts.base import as_json
from burnish.dataset.layouts.sightings import LayoutWithSightings
from burnish.dataset.manifest import Row
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Stage
from burnish.errors import BurnishError
from burnish.rendering import Frame
from burnish.rendering.annotations import Region

_INSTANCES = "instances.jsonl"
_MOST_DIGITS = 7  # of five bits each, for any run in the largest picture


class Coco(LayoutWithSightings):
    top_files = ("annotations.json",)

    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        super().__init__(place, stage, settings)
        self._lines: dict[int, str] = {}
        self._names: dict[int, dict[int, str]] = {}  # by picture, then by label

    def encode(self, index: int, frame: Frame) -> None:
        super().encode(index, frame)
        sightings = self.sightings(frame)
        self._names[index] = {each.label: each.name for each in reversed(sightings)}
        annotations = [
            {
                "category_id": each.label,
                "instance": each.instance,
                "bbox": each.visible.box,
                "area": area,
                "iscrowd": 0,
                "segmentation": {"size": self.size[::-1], "counts": run_lengths(each.visible, self.size)},
                "amodal_bbox": each.amodal.box,
                "visible_fraction": area / each.amodal.area,
            }
            for each in sightings
            if (area := each.visible.area)
        ]
        self._lines[index] = json.dumps(annotations) + "\n"

    def describe(self) -> dict[str, bytes]:
        order = range(self.stage.count)
        names = {label: name for index in reversed(order) for label, name in self._names[index].items()}
        self.row["categories"] = {str(label): names[label] or str(label) for label in sorted(names)}
        lines = "".join(self._lines[index] for index in order)
        return {"transforms.json": as_json(self.transforms()), _INSTANCES: lines.encode()}

    @staticmethod
    def indexes(dataset: Path, rows: Iterable[Row], settings: Settings) -> Mapping[str, Iterable[bytes]]:
        whole = [row for row in rows if (dataset / row["output"] / _INSTANCES).exists()]
        return {"annotations.json": _merged(dataset, sorted(whole, key=lambda row: row["number"]), settings)}


def _merged(dataset: Path, rows: list[Row], settings: Settings) -> Iterator[bytes]:
    """In pieces, since a large dataset's annotations do not fit in memory. Ids count from 1, as pycocotools needs."""
    last_label = max((int(label) for row in rows for label in row["categories"]), default=0)
    whole_ids: dict[str, int] = {}  # a model without labels is a category of its own, after the labels
    for row in rows:
        whole_ids.setdefault(row["source"], last_label + 1 + row["number"])

    def category(row: Row, label: Any) -> int:
        return int(label) or whole_ids[row["source"]]

    def images() -> Iterator[dict[str, Any]]:
        for row in rows:
            paths = (Coco.color_path(index, row["views"], settings.image_format) for index in range(row["views"]))
            for path in paths:
                yield {"file_name": f"{row['output']}/{path}", "width": settings.size[0], "height": settings.size[1]}

    def annotations() -> Iterator[dict[str, Any]]:
        first_image = 1
        for row in rows:
            path = dataset / row["output"] / _INSTANCES
            try:
                pictures = [json.loads(line) for line in path.read_bytes().splitlines()]
            except ValueError:
                raise BurnishError(f"{path} is damaged; delete it to render that model again") from None
            for image, found in enumerate(pictures, first_image):
                yield from (
                    each | {"image_id": image, "category_id": category(row, each["category_id"])} for each in found
                )
            first_image += row["views"]

    names = {category(row, label): name for row in reversed(rows) for label, name in row["categories"].items()}
    categories = [{"id": number, "name": name, "supercategory": ""} for number, name in sorted(names.items())]
    yield json.dumps({"info": {"description": "Burnish"}, "licenses": [], "categories": categories})[:-1].encode()
    for name, entries in (("images", images()), ("annotations", annotations())):
        yield f', "{name}": ['.encode()
        for number, entry in enumerate(entries, 1):
            yield f"{',' * (number > 1)}\n{json.dumps({'id': number} | entry)}".encode()
        yield b"]"
    yield b"}\n"


def run_lengths(region: Region, size: tuple[int, int]) -> str:
    """COCO's compressed text for a mask: the lengths of its runs down the columns, starting with a run of zeros."""
    (x, y, width, height), total = region.box, size[0] * size[1]
    columns = np.zeros((width, size[1]), bool)
    columns[:, y : y + height] = region.inside.T
    edges = np.flatnonzero(np.diff(columns.ravel(), prepend=False, append=False)) + x * size[1]
    runs = np.diff(edges[edges < total], prepend=0, append=total)
    runs[3:] -= runs[1:-2].copy()  # from the fourth on, each is stored as its change from the last of its kind
    # Each is a signed number in digits of five bits, the lowest first. A sixth bit says that another digit follows.
    rest = runs[:, None] >> 5 * np.arange(_MOST_DIGITS)
    has_more = (rest < -16) | (rest > 15)
    is_written = np.column_stack([np.ones(len(runs), bool), has_more[:, :-1]])
    return ((rest & 31) + 32 * has_more + ord("0"))[is_written].astype(np.uint8).tobytes().decode()
