"""Each format's files, as its readers expect them."""

from burnish.dataset.layouts.base import Layout
from burnish.dataset.layouts.bop import Bop
from burnish.dataset.layouts.coco import Coco
from burnish.dataset.layouts.colmap import Colmap
from burnish.dataset.layouts.generative import Trellis, Zero123
from burnish.dataset.layouts.nerf import Nerf, Nerfstudio
from burnish.dataset.layouts.webdataset import WebDataset

LAYOUTS: dict[str, type[Layout]] = {
    "nerfstudio": Nerfstudio,
    "nerf": Nerf,
    "colmap": Colmap,
    "webdataset": WebDataset,
    "bop": Bop,
    "coco": Coco,
    "trellis": Trellis,
    "zero123": Zero123,
}

__all__ = ["LAYOUTS", "Layout"]
