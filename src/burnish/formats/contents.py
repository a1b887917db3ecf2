"""What a reader is asked for, and what it gives back."""

from dataclasses import dataclass, field

from burnish.parameters import chosen
from burnish.scene import Scene

Choice = int | str | None


@dataclass(frozen=True)
class Selection:
    """Which of a file's alternatives to take, each by name or by number."""

    scene: Choice = None
    animation: Choice = None
    time: float | None = None
    variant: Choice = None

    def check_is_plain(self) -> None:
        """For formats that hold one still scene, which looks the same at any time."""
        for what, names in (("scene", [""]), ("animation", []), ("variant", [])):
            if (choice := getattr(self, what)) is not None:
                chosen(what, choice, names)


@dataclass
class Contents:
    """The selected scene, and what else the file offers."""

    scene: Scene
    format: str
    generator: str = ""
    scenes: list[str] = field(default_factory=list)
    animations: list[tuple[str, float]] = field(default_factory=list)  # names, and lengths in seconds
    variants: list[str] = field(default_factory=list)
    extensions: dict[str, bool] = field(default_factory=dict)  # whether each is supported
