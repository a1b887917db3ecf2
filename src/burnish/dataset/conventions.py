"""What the readers of each format expect of the cameras and the pictures."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

LENSES = ("pinhole", "orthographic", "distorted", "rational", "fisheye")  # see `lenses.lens_kind`
NERF_DEPTHS = (2.0, 6.0)  # what NeRF and nerfstudio sample in a scene of this format
Z_UP_FROM_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True)
class Conventions:
    lenses: tuple[str, ...] = LENSES
    is_z_up: bool = False
    image_formats: tuple[str, ...] = ("png", "jpg", "webp", "exr")
    is_numbered: bool = False  # models need a number as well as a name
    defaults: dict[str, Any] = field(default_factory=dict)  # settings that differ from the usual
    rig_defaults: dict[str, Any] = field(default_factory=dict)  # the same, unless cameras are given


CONVENTIONS = {
    "nerfstudio": Conventions(("pinhole", "orthographic", "distorted", "fisheye")),
    "nerf": Conventions(("pinhole",), is_z_up=True, image_formats=("png",)),
    "colmap": Conventions(("pinhole", "distorted", "rational", "fisheye")),
    "webdataset": Conventions(),
    "bop": Conventions(("pinhole",), image_formats=("png", "jpg"), is_numbered=True),
    "coco": Conventions(image_formats=("png", "jpg", "webp"), is_numbered=True, defaults={"passes": "rgba"}),
    "trellis": Conventions(
        ("pinhole",),
        is_z_up=True,
        image_formats=("png",),
        defaults={"passes": "rgba"},
        rig_defaults={"cameras": "sphere", "views": 150, "distance": 2},
    ),
    "zero123": Conventions(
        ("pinhole", "orthographic"),
        is_z_up=True,
        image_formats=("png",),
        defaults={"passes": "rgba"},
        # The field of view is that of a 35 mm lens on a 32 mm sensor.
        rig_defaults={"cameras": "random", "views": 12, "distance": (1.5, 2.2), "fov": 49.134343},
    ),
}
