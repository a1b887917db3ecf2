import numpy as np
import pytest
from PIL import Image, ImageSequence

from burnish import BurnishError
from burnish.images.animation import write_animation


def moving_square(count):
    for step in range(count):
        frame = np.zeros((32, 64, 4), np.uint8)
        frame[8:24, 16 * step : 16 * step + 16] = (200, 60 * step, 0, 255) if step else (0, 0, 0, 255)
        yield frame


@pytest.mark.parametrize("name", ["turn.gif", "turn.WEBP"])
def test_frames_come_back_without_trails_and_at_the_rate_asked(tmp_path, name):
    write_animation(tmp_path / name, moving_square(3), fps=30)
    with Image.open(tmp_path / name) as file:
        assert file.info["loop"] == 0
        read = [(np.array(frame.convert("RGBA")), frame.info["duration"]) for frame in ImageSequence.Iterator(file)]
    for (pixels, _), wanted in zip(read, moving_square(3), strict=True):
        assert np.array_equal(pixels[..., 3], wanted[..., 3])
        assert np.abs(pixels.astype(int) - wanted)[wanted[..., 3] > 0].mean() < 4
    assert sum(duration for _, duration in read) == 100


@pytest.mark.parametrize("name", ["one.gif", "one.webp"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_picture_that_never_changes_is_still_written(tmp_path, name, count):
    write_animation(tmp_path / name, [np.full((4, 4, 4), 255, np.uint8)] * count)
    with Image.open(tmp_path / name) as file:
        assert np.array(file.convert("RGBA")).min() > 250


@pytest.mark.parametrize(
    ("name", "frames", "message"),
    [
        ("turn.png", moving_square(2), ".webp or .gif"),
        ("turn.gif", [], "at least one frame"),
        ("turn.webp", [np.zeros((2, 2, 4), np.uint8), np.zeros((3, 2, 4), np.uint8)], "frame 1"),
    ],
)
def test_mistakes_leave_earlier_output_alone(tmp_path, name, frames, message):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(BurnishError, match=message):
        write_animation(tmp_path / name, frames)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
