"""A patch being edited: its history, its errors, and its file, which someone else may be editing too."""

from collections import deque
from pathlib import Path
from typing import Any

import msgspec

from burnish.errors import BurnishError, unknown
from burnish.files import read_text
from burnish.patch import Patch
from burnish.patch.errors import at
from burnish.scene import Scene
from burnish.studio.history import Splice, nearest, rebase
from burnish.studio.stoppable import Stoppable, Stopped
from burnish.studio.timeline import Timeline
from burnish.studio.watch import Watch, stamp_of

_UNDO_STEPS = 200


class ConflictError(BurnishError):
    """Saving would replace text that this editor has not seen."""


class Draft(msgspec.Struct):
    """All that an editor would lose if it stopped."""

    text: str
    saved: str
    past: list[Splice]
    future: list[Splice]


class Editor:
    """`scene` is the latest that evaluated, and `error` says why the patch as it stands does not."""

    def __init__(self, text: str, folder: Path, root: Path | None = None) -> None:
        self.folder, self.root = folder, root
        self.text = self._saved_text = text
        self.path: Path | None = None
        self.scene = Scene()
        self.timeline: Timeline | None = None  # goes with `scene`, if the patch moves
        self.error: BurnishError | None = None
        self.conflict: str | None = None  # why the file on disk is not what is shown
        self.past, self.future = deque[Splice](maxlen=_UNDO_STEPS), deque[Splice]()
        self.evaluation = Stoppable()
        self._stamp: object = None
        self._gesture: object = None
        self.reread()

    @classmethod
    def open(cls, path: Path, root: Path | None = None) -> "Editor":
        stamp = stamp_of(path)  # before reading, so that no save goes unnoticed
        text = read_text(path)
        with at(file=path.name):
            editor = cls(text, path.parent, root)
        editor.path, editor._stamp = path, stamp
        return editor

    @classmethod
    def resume(cls, draft: Draft, folder: Path, root: Path, path: Path | None) -> "Editor":
        """Go on where another editor stopped. `catch_up` then finds what happened to the file meanwhile."""
        editor = cls(draft.text, folder, root)
        editor.path, editor._saved_text = path, draft.saved
        editor.past.extend(draft.past)
        editor.future.extend(draft.future)
        return editor

    @property
    def draft(self) -> Draft:
        return Draft(self.text, self._saved_text, nearest(self.past), nearest(self.future))

    @property
    def is_changed(self) -> bool:
        return self.text != self._saved_text

    @property
    def is_saved(self) -> bool:
        """Whether the file holds what is shown."""
        return self.path is not None and not self.is_changed and not self.conflict

    @property
    def was_saved_outside(self) -> bool:
        return self.path is not None and stamp_of(self.path) != self._stamp

    def apply(self, steps: list[list[Any]], gesture: Any = None) -> None:
        """Make all of the steps, each `[verb, arguments…]`, or none. Edits of one gesture are undone together."""
        try:
            for verb, *arguments in steps:
                self._step(verb, arguments)
        except Exception:
            self.patch.text = self.text
            raise
        self._advance(self.patch.text, gesture)

    def travel(self, source: deque[Splice], destination: deque[Splice]) -> None:
        """Undo, from `past` to `future`, or redo."""
        if source:
            self.patch.text = text = source.pop().on(self.text)
            destination.append(Splice.between(text, self.text))
            self.text, self._gesture = text, None
            self._evaluate()

    def save(self, path: Path, places: dict[str, list[float]], overwrite: bool) -> None:
        if path.exists() and not overwrite:
            if path != self.path:
                raise ConflictError(f"{path.name} exists already.")
            if not self._holds_what_was_seen(path):
                raise ConflictError(f"{path.name} was changed outside this tab.")
        for node, place in places.items():
            self.patch.move(node, *place)
        text = self.patch.text
        for steps in (self.past, self.future):
            rebase(steps, self.text, text)
        self.text, self._gesture = text, None
        self.patch.save(path, like=self.path)
        self.path, self._stamp, self.conflict, self._saved_text = path, stamp_of(path), None, text

    def catch_up(self, discard: bool = False) -> bool:
        """Take the file's text as one more edit, unless that would hide edits made here and `discard` is not set.

        Returns whether the text changed.
        """
        if self.path is None:
            return False
        self._stamp, self.conflict, before = stamp_of(self.path), None, self.text
        try:
            text = read_text(self.path)
            if discard or text == self.text or not self.is_changed:
                self.patch.text = self._saved_text = text
                self._advance(text)
            elif text != self._saved_text:
                self.conflict = f"{self.path.name} was changed outside this tab, and you have unsaved edits here."
        except BurnishError as error:
            self.conflict = f"The file could not be reloaded: {error}"
        return self.text != before

    def reread(self) -> None:
        """Evaluate afresh, with none of the models and images that were read before."""
        self.patch, self.watch = Patch(self.text, folder=self.folder, root=self.root), Watch()
        self._evaluate()

    def _advance(self, text: str, gesture: Any = None) -> None:
        if text == self.text:
            return
        if gesture is not None and gesture == self._gesture:
            rebase(self.past, self.text, text)
        else:
            self.past.append(Splice.between(text, self.text))
        self.future.clear()
        self.text, self._gesture = text, gesture
        self._evaluate()

    def _holds_what_was_seen(self, path: Path) -> bool:
        try:
            return read_text(path) == self._saved_text
        except BurnishError:
            return False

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
            with self.watch.reading():
                self.scene, self.error = self.evaluation.run(self.patch.evaluate), None
            self.timeline = Timeline(self.text, self.folder, self.root) if self.patch.is_animated else None
        except BurnishError as error:
            self.error = error
        except Stopped:
            self.error = BurnishError("Evaluating the patch was stopped. The next edit starts it again.")
