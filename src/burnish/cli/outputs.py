"""The files that `burnish render` writes: a picture, numbered pictures, or one that moves."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError, BurnishWarning, unknown
from burnish.files import replacing
from burnish.images.animation import ANIMATION_SUFFIXES, write_animation
from burnish.images.encodings import FLOWS, PNG_ENCODINGS
from burnish.images.video import VIDEO_SUFFIXES, video_library, write_video
from burnish.images.writing import over_white
from burnish.overwriting import check_outputs, default_output, is_free
from burnish.rendering import Frame
from burnish.rendering.frame import pass_for
from burnish.rendering.options import checked_passes

_MOVING = (*VIDEO_SUFFIXES, *ANIMATION_SUFFIXES)
_NUMBERED = (".png", ".jpg", ".jpeg", ".exr", ".flo")
_NUMBER = re.compile(r"%(?:0(\d))?d|#+")  # as FFmpeg and Blender mark the place of a frame's number


@dataclass
class Output:
    path: Path
    passes: Sequence[str]  # the first goes to `path`, and the others beside it
    is_named: bool
    is_sequence: bool
    pass_format: str  # of the files beside it

    @classmethod
    def of(
        cls, named: str | None, source: Path, passes: str | None, is_sequence: bool, pass_format: str = "exr"
    ) -> "Output":
        """All that can be checked before anything is loaded."""
        path = Path(named or source.stem + (".webp" if is_sequence else ".png"))
        if is_sequence and named and (named.endswith(("/", "\\")) or path.is_dir()):
            path /= f"{source.stem}.png"
        suffix = path.suffix.lower()
        if is_sequence and suffix not in (*_MOVING, *_NUMBERED):
            raise unknown("output format for many frames", suffix, (*_MOVING, *_NUMBERED))
        if not is_sequence and suffix in (*VIDEO_SUFFIXES, ".gif"):
            raise BurnishError(f"a {suffix} holds many frames; ask for them with --time A:B or --turntable N")
        is_moving = is_sequence and suffix in _MOVING
        first = "rgba" if is_moving else pass_for(path)
        others = [name for name in checked_passes(passes or first) if name != first]
        if "annotations" in others:
            raise BurnishError("annotations are no picture; `burnish dataset --format coco` or `bop` writes them")
        if others and is_moving:
            raise BurnishError(f"a {suffix} holds colour only; numbered pictures, as from -o frames/, take --passes")
        if not is_sequence and not set(FLOWS).isdisjoint((first, *others)):
            raise BurnishError("flow leads from one frame to another; ask for several with --time A:B or --turntable N")
        if suffix == ".flo" and not _NUMBER.search(path.stem):  # so that the user has named each file
            raise BurnishError(f"mark the place of the frame's number, as in {path.stem}_####.flo")
        if suffix in VIDEO_SUFFIXES:
            video_library()
        return cls(path, [first, *others], bool(named), is_sequence, pass_format)

    def claim(self, count: int) -> None:
        """Settle the names for `count` frames, once every input has been read."""
        if not self.is_named:
            self.path = default_output(self.path, lambda path: self._files(path)[1:])
        files = [file for path in self._pictures(count) for file in self._files(path)]
        check_outputs(*files)
        for file in files:
            if file.is_dir():
                raise BurnishError(f"cannot write {file}: it is a folder")
            if self._is_numbered and not _NUMBER.search(self.path.stem) and not is_free(file):
                raise BurnishError(f"{file} is in the way, and Burnish did not write it. Choose another output")
        if self._is_numbered and (stale := self._picture(count)).exists():
            warnings.warn(f"{stale} is left from before, and is no part of these frames", BurnishWarning, stacklevel=2)

    def write(self, frames: Iterable[Frame], count: int, fps: float) -> str:
        """No file is replaced until the last frame is written. Returns what to call the result.

        Frames that replace nothing are kept as they come, so that an interruption does not lose them.
        """
        suffix = self.path.suffix.lower()
        if self.is_sequence and suffix in _MOVING:
            pictures = (over_white(frame.rgba) if suffix == ".mp4" else frame.rgba for frame in frames)
            (write_video if suffix in VIDEO_SUFFIXES else write_animation)(self.path, pictures, fps)
            return str(self.path)
        replaces = any(file.exists() for path in self._pictures(count) for file in self._files(path))
        with ExitStack() as written:
            for frame, path in zip(frames, self._pictures(count), strict=True):
                for name, file in zip(self.passes, self._files(path), strict=True):
                    frame.save(written.enter_context(replacing(file)), name)
                if not replaces:
                    written.close()
        return f"{self._picture(0)} to {self._picture(count - 1).name}" if self._is_numbered else str(self.path)

    @property
    def _is_numbered(self) -> bool:
        return self.is_sequence and self.path.suffix.lower() in _NUMBERED

    def _pictures(self, count: int) -> Iterator[Path]:
        return map(self._picture, range(count)) if self._is_numbered else iter([self.path])

    def _picture(self, number: int) -> Path:
        stem = self.path.stem
        *_, mark = None, *_NUMBER.finditer(stem)
        if mark is None:
            return self.path.with_stem(f"{stem}_{number:04}")
        digits = len(mark[0]) if "#" in mark[0] else int(mark[1] or 1)
        return self.path.with_stem(f"{stem[: mark.start()]}{number:0{digits}}{stem[mark.end() :]}")

    def _files(self, path: Path) -> list[Path]:
        as_png = ("rgba", *PNG_ENCODINGS) if self.pass_format == "png" else ("rgba",)
        return [path, *(path.with_suffix(f".{name}.{'png' if name in as_png else 'exr'}") for name in self.passes[1:])]
