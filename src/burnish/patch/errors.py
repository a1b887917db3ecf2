"""Errors that say where in a patch they are."""

from collections.abc import Iterator
from contextlib import contextmanager

from burnish.errors import BurnishError


class PatchError(BurnishError):
    """`reason` is what is wrong. `file`, `node` and `pin` say where, and are None when they don't apply."""

    def __init__(self, reason: str, node: str | None = None, pin: str | None = None, file: str | None = None) -> None:
        super().__init__(reason)
        self.reason, self.node, self.pin, self.file = reason, node, pin, file

    def __str__(self) -> str:
        place = ", ".join(f"{what} {name!r}" for what, name in (("node", self.node), ("pin", self.pin)) if name)
        return ": ".join(part for part in (self.file, place, self.reason) if part)


@contextmanager
def at(node: str | None = None, pin: str | None = None, file: str | None = None) -> Iterator[None]:
    """Give an error from the block those parts of its place that it does not have yet."""
    try:
        yield
    except PatchError as error:
        error.node, error.pin, error.file = error.node or node, error.pin or pin, error.file or file
        raise
    except BurnishError as error:
        raise PatchError(str(error), node, pin, file) from error
