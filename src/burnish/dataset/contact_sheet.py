"""One picture with a few views of many models, made from the files that were written."""

import tarfile
from pathlib import Path

import numpy as np

from burnish.color import srgb_from_linear
from burnish.dataset.folders import view_name
from burnish.dataset.layouts import LAYOUTS
from burnish.dataset.manifest import Row
from burnish.dataset.settings import Settings
from burnish.images import decode_image, write_image
from burnish.images.writing import over_white
from burnish.overwriting import default_output

_MOST_TILES = 144
_MOST_VIEWS_A_MODEL = 12
_TILE_SIDE = 128
_LABEL_HEIGHT = 14
_FEWEST_COLUMNS = 6


def write_contact_sheet(folder: Path, done: list[Row], settings: Settings) -> None:
    """Write contact_sheet.png, with models and views taken evenly. Writes nothing if no model is there."""
    from PIL import Image, ImageDraw, ImageOps

    if not done:
        return
    models = [done[index] for index in _spread(len(done), _MOST_TILES)]
    most_views = max(count for count in (1, 2, 3, 6, _MOST_VIEWS_A_MODEL) if count * len(models) <= _MOST_TILES)
    tiles = [(row, view) for row in models for view in _spread(row["views"], most_views)]
    columns = min(len(tiles), _FEWEST_COLUMNS if len(tiles) <= _FEWEST_COLUMNS**2 else 2 * _FEWEST_COLUMNS)
    height = _TILE_SIDE + _LABEL_HEIGHT
    sheet = Image.new("RGB", (columns * _TILE_SIDE, -(-len(tiles) // columns) * height), "white")
    for number, (row, view) in enumerate(tiles):
        tile = Image.new("RGB", (_TILE_SIDE, height), "white")
        picture = Image.fromarray(_read_view(folder, row, view, settings))
        tile.paste(ImageOps.pad(picture, (_TILE_SIDE, _TILE_SIDE), color="white"))
        ImageDraw.Draw(tile).text((2, _TILE_SIDE), f"{view}  {row['name']}", "red" if row["warnings"] else "black")
        sheet.paste(tile, (number % columns * _TILE_SIDE, number // columns * height))
    write_image(default_output(folder / "contact_sheet.png"), np.asarray(sheet))


def _spread(count: int, most: int) -> list[int]:
    taken = min(count, most)
    return [step * count // taken for step in range(taken)]


def _read_view(folder: Path, row: Row, view: int, settings: Settings) -> np.ndarray:
    file = f"{view_name(view, row['views'])}.{settings.image_format}"
    if "offset" in row:
        with (folder / row["output"]).open("rb") as shard:
            shard.seek(row["offset"])
            with tarfile.open(fileobj=shard, mode="r:", encoding="utf-8") as tar:
                member = next(member for member in tar if member.name == f"{row['name']}/{file}")
            shard.seek(member.offset_data)
            data = shard.read(member.size)
    else:
        path = folder / row["output"] / LAYOUTS[settings.format].color_path(view, row["views"], settings.image_format)
        if not path.exists():  # it was deleted, and belongs to another shard
            return np.zeros((1, 1, 3), np.uint8)
        data = path.read_bytes()
    pixels = decode_image(data, file)
    if pixels.dtype != np.uint8:  # radiance, premultiplied
        return np.rint(255 * srgb_from_linear(pixels[..., :3] + 1 - pixels[..., 3:])).astype(np.uint8)
    return over_white(pixels) if pixels.shape[2] == 4 else pixels
