"""What a run and its workers say to each other."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

from burnish.scene import Scene

# Of everything that a run stores. A dataset of version 1 goes on as one: its nerf format is Y-up, with nearer cameras,
# its names drop combining marks, and its records list no files.
VERSION = 2
VERSIONS = (1, 2)
VIEWS_A_PART = 100  # a random patch is cut into parts, so that workers, shards and restarts can share it

Key = tuple[str, int | None]  # a source, and which part of it


@dataclass(frozen=True, slots=True)
class Reading:
    """How to get a source's scene."""

    up: str | None = None  # from a list of files
    root: str | None = None  # the folder that it was found in
    scene: Scene | None = None  # given from Python
    name: str | None = None  # of that scene
    is_random: bool = False  # a patch that gives another scene for each seed


@dataclass(frozen=True, slots=True)
class Job:
    source: str
    name: str
    part: int | None = None  # of a random patch
    number: int = 0  # from 0, for formats that count where others name
    reading: Reading = field(default=Reading(), compare=False)

    @property
    def key(self) -> Key:
        return self.source, self.part

    def without_scene(self) -> "Job":
        """An equal job that is cheap to send back."""
        return dataclasses.replace(self, reading=dataclasses.replace(self.reading, scene=None))


@dataclass
class Outcome:
    """A model that lies complete at `scratch`, not yet in the dataset, or the `reason` why it does not."""

    job: Job
    adapter: str | None = None
    reason: str | None = None
    is_fatal: bool = False  # every later model would fail in the same way
    scratch: str = ""
    views: int = 0
    bytes: int = 0
    warnings: list[str] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    def row(self, version: int) -> dict[str, Any]:
        """The manifest's row. It has no times in it, so equal runs write equal manifests."""
        job = self.job
        optional = {"part": job.part, "up": job.reading.up}
        return {
            "version": version,
            "name": job.name,
            "source": job.source,
            **{name: value for name, value in optional.items() if value is not None},
            "status": "failed" if self.reason else "ok",
            "reason": self.reason,
            "warnings": self.warnings,
            "adapter": self.adapter,
            "output": None,
            "views": self.views,
            "bytes": self.bytes,
            **self.record,
        }


@dataclass(frozen=True)
class Ready:
    """A worker has opened its device."""

    adapter: str


@dataclass(frozen=True)
class Warm:
    """A worker has drawn its first frame, in `seconds` that went mostly on compiling shaders."""

    seconds: float


@dataclass(frozen=True)
class Loaded:
    """A worker has finished reading this job's model, well or badly, and could read another."""

    job: Job
