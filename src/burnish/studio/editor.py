"""A patch being edited: its history, its errors, and its file, which someone else may be editing too."""

from collections import deque
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError, unknown
from burnish.files import read_text
from burnish.patch import Patch
from burnish.patch.errors import at
from burnish.scene import Scene
from burnish.studio.folder import stamp_of

_UNDO_STEPS = 200


class ConflictError(BurnishError):
    """Saving would replace text that this editor has not seen."""


class Editor:
    """`scene` is the latest that evaluated, and `error` says why the patch as it stands does not."""

    def __init__(self, text: str, folder: Path) -> None:
        self.folder = folder
        self.path: Path | None = None
        self.patch = Patch(folder=folder)
        self.scene = Scene()
        self.error: BurnishError | None = None
        self.conflict: str | None = None  # why the file on disk is not what is shown
        self._stamp: object = None
        self._gesture: object = None
        self._adopt(text)

    @classmethod
    def open(cls, path: Path) -> "Editor":
        stamp = stamp_of(path)  # before reading, so that no save goes unnoticed
        text = read_text(path)
        with at(file=path.name):
            editor = cls(text, path.parent)
        editor.path, editor._stamp = path, stamp
        return editor

    @property
    def is_changed(self) -> bool:
        return self._contents() != self._saved_contents

    @property
    def is_saved(self) -> bool:
        """Whether the file holds what is shown."""
        return self.path is not None and not self.is_changed and not self.conflict

    @property
    def was_saved_outside(self) -> bool:
        return self.path is not None and stamp_of(self.path) != self._stamp

    def apply(self, steps: list[list[Any]], gesture: Any = None) -> None:
        """Make all of the steps, each `[verb, arguments…]`, or none. Edits of one gesture are undone together."""
        is_new = gesture is None or gesture != self._gesture
        before = self.patch.text if is_new or steps[1:] else ""  # writing the text takes longer than a slider can wait
        try:
            for verb, *arguments in steps:
                self._step(verb, arguments)
        except BurnishError:
            if steps[1:]:
                self.patch.text = before
            raise
        if is_new:
            self.past.append(before)
        self.future.clear()
        self._gesture = gesture
        self._evaluate()

    def travel(self, source: deque[str], destination: deque[str]) -> None:
        """Undo, from `past` to `future`, or redo."""
        if source:
            destination.append(self.patch.text)
            self.patch.text, self._gesture = source.pop(), None
            self._evaluate()

    def save(self, path: Path, places: dict[str, list[float]], overwrite: bool) -> None:
        if path.exists() and not overwrite:
            if path != self.path:
                raise ConflictError(f"{path.name} exists already.")
            if not self._holds_what_was_seen(path):
                raise ConflictError(f"{path.name} was changed outside this tab.")
        for node, place in places.items():
            self.patch.move(node, *place)
        self.patch.save(path)
        self.path, self._stamp, self.conflict = path, stamp_of(path), None
        self._saved_text, self._saved_contents = self.patch.text, self._contents()

    def catch_up(self, discard: bool = False) -> None:
        """Take the file's text, unless that would lose edits made here and `discard` is not set."""
        if self.path is None:
            return
        self._stamp, self.conflict = stamp_of(self.path), None
        try:
            text = read_text(self.path)
            if discard or (text != self._saved_text and not self.is_changed):
                self._adopt(text)
            elif text != self._saved_text:
                self.conflict = f"{self.path.name} was changed outside this tab, and you have unsaved edits here."
        except BurnishError as error:
            self.conflict = f"The file could not be reloaded: {error}"

    def _holds_what_was_seen(self, path: Path) -> bool:
        try:
            return read_text(path) == self._saved_text
        except BurnishError:
            return False

    def _adopt(self, text: str) -> None:
        self.patch.text = text
        self.past, self.future = deque[str](maxlen=_UNDO_STEPS), deque[str]()
        self._gesture = None
        self._saved_text, self._saved_contents = text, self._contents()
        self._evaluate()

    def _contents(self) -> tuple[Any, Any]:
        return self.patch.nodes, self.patch.layout

    def _step(self, verb: str, arguments: list[Any]) -> None:
        patch = self.patch
        verbs: dict[str, Any] = {
            "add": patch.add,
            "remove": patch.remove,
            "move": patch.move,
            "set": patch.set,
            "connect": lambda source, address, join: patch.connect(source, address, join=join),
            "disconnect": patch.disconnect,
        }
        if verb not in verbs:
            raise unknown("edit", verb, verbs)
        verbs[verb](*arguments)

    def _evaluate(self) -> None:
        try:
            self.scene, self.error = self.patch.evaluate(), None
        except BurnishError as error:
            self.error = error
