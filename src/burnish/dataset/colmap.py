"""Write one model as a COLMAP reconstruction in text (https://colmap.github.io/format.html)."""

from pathlib import Path
from typing import Any

import numpy as np

from burnish.dataset.layouts import FolderLayout
from burnish.dataset.pictures import COLOR
from burnish.dataset.settings import Settings
from burnish.dataset.staging import Stage
from burnish.rendering import Frame

_POINTS = 10_000  # on the surface, for Gaussian splatting to start from
_FLIP_Y_AND_Z = np.diag([1.0, -1.0, -1.0, 1.0])


class Colmap(FolderLayout):
    def __init__(self, place: Path, stage: Stage, settings: Settings) -> None:
        super().__init__(place, stage, settings)
        (place / "sparse/0").mkdir(parents=True)
        self.passes |= {"rgba", "depth"}
        self._points: list[np.ndarray] = []  # for each view, rows of u, v, x, y, z, red, green, blue

    def encode(self, index: int, frame: Frame) -> tuple[int, np.ndarray]:
        return super().encode(index, frame), self._surface_points(index, frame)

    def keep(self, encoded: tuple[int, np.ndarray]) -> None:
        super().keep(encoded[0])
        self._points.append(encoded[1])

    def describe(self) -> dict[str, str]:
        lens_ids: dict[str, int] = {}
        images: list[str] = []
        points: list[str] = []
        for index, (camera, seen) in enumerate(zip(self.stage.cameras, self._points, strict=True)):
            lens = "PINHOLE {w} {h} {fl_x} {fl_y} {cx} {cy}".format(**self.lens(index))
            lens_id = lens_ids.setdefault(lens, len(lens_ids) + 1)
            camera_from_world = np.linalg.inv(camera.world_from_camera @ _FLIP_Y_AND_Z)
            pose = *_quaternion(camera_from_world[:3, :3]), *camera_from_world[:3, 3]
            observations = []
            for number, (u, v, x, y, z, *color) in enumerate(seen.tolist()):
                place = f"{x:.6f} {y:.6f} {z:.6f}"
                points.append(_line(len(points) + 1, place, *map(int, color), 0, index + 1, number))
                observations += [u, v, len(points)]
            images += [_line(index + 1, *pose, lens_id, Path(self.path(COLOR, index)).name), _line(*observations)]
        return {
            "sparse/0/cameras.txt": "".join(_line(lens_id, lens) for lens, lens_id in lens_ids.items()),
            "sparse/0/images.txt": "".join(images),
            "sparse/0/points3D.txt": "".join(points),
        }

    def _surface_points(self, index: int, frame: Frame) -> np.ndarray:
        camera, covered = self.stage.cameras[index], np.flatnonzero(frame.depth > 0)
        count = min(len(covered), -(-_POINTS // len(self.stage.cameras)))
        rows, columns = np.divmod(np.random.default_rng(index).choice(covered, count, replace=False), self.size[0])
        pixels = np.column_stack([columns + 0.5, rows + 0.5, np.ones(count)])
        in_camera = pixels @ np.linalg.inv(camera.intrinsics(self.size)).T * frame.depth[rows, columns, None]
        in_world = in_camera @ (camera.world_from_camera @ _FLIP_Y_AND_Z)[:3, :3].T + camera.eye
        return np.column_stack([pixels[:, :2], in_world, frame.rgba[rows, columns, :3]])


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
