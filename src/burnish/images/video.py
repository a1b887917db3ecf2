"""Write a video with PyAV."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.files import PathLike, replacing
from burnish.overwriting import SIGNATURE

# The codec, its pixel format and its options. Both qualities are hard to tell from the frames themselves.
_ENCODINGS = {
    ".mp4": ("libx264", "yuv420p", {"crf": "17", "preset": "fast"}),
    ".webm": ("libvpx-vp9", "yuva420p", {"crf": "20", "b": "0", "cpu-used": "4", "row-mt": "1"}),
}
VIDEO_SUFFIXES = tuple(_ENCODINGS)
_BT709, _SRGB_CURVE, _LIMITED_RANGE = 1, 13, 1  # ITU-T H.273's codes, and FFmpeg's for the range


def video_library() -> Any:
    try:
        import av
    except ImportError as error:
        cure = "pip install 'burnish[video]', or write a .webp, a .gif or numbered PNGs"
        raise BurnishError(f"an .mp4 or .webm needs the `video` extra: {cure}") from error
    return av


def write_video(path: PathLike, frames: Iterable[np.ndarray], fps: float) -> None:
    """Write uint8 H×W×3 or H×W×4 frames atomically. Only a .webm keeps alpha.

    H.264 takes only even sides, so an .mp4 repeats its last row or column where it must.
    """
    av, suffix = video_library(), Path(path).suffix.lower()
    codec, pixel_format, options = _ENCODINGS[suffix]
    with replacing(path) as scratch:
        try:
            with scratch.open("wb") as file, av.open(file, "w", suffix[1:]) as container:
                container.metadata["comment"] = SIGNATURE
                stream = container.add_stream(codec, Fraction(fps).limit_denominator(1001), options=options)
                context = stream.codec_context
                context.pix_fmt, context.color_range, context.color_trc = pixel_format, _LIMITED_RANGE, _SRGB_CURVE
                context.colorspace = context.color_primaries = _BT709
                for number, pixels in enumerate(frames):
                    if suffix == ".mp4":
                        pixels = np.pad(pixels, [(0, pixels.shape[0] % 2), (0, pixels.shape[1] % 2), (0, 0)], "edge")
                    if not number:
                        context.height, context.width = pixels.shape[:2]
                    frame = av.VideoFrame.from_ndarray(
                        np.ascontiguousarray(pixels), "rgba" if pixels.shape[2] == 4 else "rgb24"
                    )
                    frame = frame.reformat(format=pixel_format, dst_colorspace="ITU709", dst_color_range="MPEG")
                    frame.pts = number
                    container.mux(stream.encode(frame))
                container.mux(stream.encode())
        except (av.FFmpegError, av.codec.codec.UnknownCodecError) as error:
            raise BurnishError(f"cannot write {path} with {codec}: {error}") from error
