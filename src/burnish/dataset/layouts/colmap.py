"""A COLMAP reconstruction, as text and in binary (https://colmap.github.io/format.html)."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from burnish.dataset.layouts.base import OPENCV_AXES
from burnish.dataset.layouts.points import LayoutWithPoints
from burnish.dataset.lenses import FISHEYE_ORDER, OPENCV_ORDER
from burnish.dataset.pictures import COLOR

# Each camera model's number, and the coefficients that follow its fx, fy, cx and cy. The first that fits is taken.
_MODELS = {
    "PINHOLE": (1, ()),
    "OPENCV": (4, OPENCV_ORDER[:4]),
    "FULL_OPENCV": (6, OPENCV_ORDER),
    "OPENCV_FISHEYE": (5, FISHEYE_ORDER),
}


class Colmap(LayoutWithPoints):
    def describe(self) -> dict[str, bytes]:
        lens_ids: dict[tuple[Any, ...], int] = {}
        tables: dict[str, list[tuple[str, bytes]]] = {"images": [], "points3D": []}  # each entry as text and in binary
        points = tables["points3D"]
        for index in range(self.stage.count):
            lens_id = lens_ids.setdefault(_camera_model(self.lens(index)), len(lens_ids) + 1)
            observations: list[float] = []
            for number, (u, v, x, y, z, *color) in enumerate(self.points[index].tolist()):
                point = len(points) + 1, x, y, z, *map(int, color), 0  # the last is its error
                points.append(
                    (_line(*point, index + 1, number), struct.pack("<Q3d3BdQII", *point, 1, index + 1, number))
                )
                observations += [u, v, len(points)]
            camera_from_world = np.linalg.inv(self.pose(index) @ OPENCV_AXES)
            image = index + 1, *_quaternion(camera_from_world[:3, :3]), *camera_from_world[:3, 3], lens_id
            name, count = Path(self.path(COLOR, index)).name, len(observations) // 3
            packed = struct.pack(f"<I7dI{len(name) + 1}sQ{'ddQ' * count}", *image, name.encode(), count, *observations)
            tables["images"].append((_line(*image, name) + _line(*observations), packed))
        tables["cameras"] = [
            (
                _line(lens_id, model, *numbers),
                struct.pack(f"<IiQQ{len(numbers) - 2}d", lens_id, _MODELS[model][0], *numbers),
            )
            for (model, *numbers), lens_id in lens_ids.items()
        ]
        files = {}
        for table, entries in tables.items():
            files[f"sparse/0/{table}.txt"] = "".join(text for text, _ in entries).encode()
            files[f"sparse/0/{table}.bin"] = struct.pack("<Q", len(entries)) + b"".join(data for _, data in entries)
        return files


def _camera_model(lens: dict[str, Any]) -> tuple[Any, ...]:
    fitting = (model for model, (_, order) in _MODELS.items() if lens.keys() & OPENCV_ORDER <= set(order))
    model = "OPENCV_FISHEYE" if lens["camera_model"] == "OPENCV_FISHEYE" else next(fitting)
    return model, *(lens.get(key, 0.0) for key in ("w", "h", "fl_x", "fl_y", "cx", "cy", *_MODELS[model][1]))


def _line(*words: Any) -> str:
    return " ".join(map(str, words)) + "\n"


def _quaternion(rotation: np.ndarray) -> np.ndarray:
    """(w, x, y, z). Each row of this table is the quaternion times one of its parts, so the largest is the surest."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation
    products = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = products[products.diagonal().argmax()]
    return best / np.linalg.norm(best)
