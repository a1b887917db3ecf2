"""What a run and its workers say to each other."""

from dataclasses import dataclass, field
from typing import Any

VERSION = 1  # of everything that a run stores
MODEL_RECORD = "model.json"  # in each model's folder; also the sign that the folder is Burnish's to replace


@dataclass(frozen=True, slots=True)
class Job:
    source: str
    name: str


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

    def row(self) -> dict[str, Any]:
        """The manifest's row. It has no times in it, so equal runs write equal manifests."""
        return {
            "version": VERSION,
            "name": self.job.name,
            "source": self.job.source,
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
