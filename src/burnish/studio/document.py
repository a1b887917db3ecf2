"""What a tab has open: the demo, a model or a patch, with what was changed by hand."""

from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from burnish.demo import demo_scene
from burnish.errors import BurnishError
from burnish.files import read_text
from burnish.parameters import Parameter
from burnish.patch import Patch, PatchError
from burnish.scene import Scene
from burnish.studio import descriptions
from burnish.studio.cost import CostModel
from burnish.studio.editor import ConflictError, Draft, Editor
from burnish.studio.folder import Folder, kind_of
from burnish.studio.model_file import Choices, ModelFile
from burnish.studio.overrides import IndexedOverrides, Override, matching, names_of
from burnish.studio.settings import converted
from burnish.studio.timeline import PATCH_SECONDS, PATCH_TIME, Timeline

_STARTER = Path(__file__).parent / "starter.toml"
_MOST_OBJECTS_LISTED = 200


class DocumentState(msgspec.Struct):
    """All that the page must keep to have a document made again. Names start from the studio's folder."""

    name: str | None
    choices: Choices
    overrides: list[Override]
    patch: Draft | None
    folder: str  # that the patch's paths start from


class Shown(NamedTuple):
    """Scenes are replaced and never changed, because the device's thread may be reading one."""

    scene: Scene  # as it was read or evaluated
    overrides: IndexedOverrides = ()
    timeline: Timeline | None = None

    @property
    def animations(self) -> dict[str, float]:
        return ({PATCH_TIME: PATCH_SECONDS} if self.timeline else {}) | self.scene.animations


class Document:
    def __init__(self, folder: Folder, costs: CostModel) -> None:
        self._folder, self._costs = folder, costs
        self.source: Editor | ModelFile | None = None  # None for the demo
        self.shown = Shown(Scene())
        self._overrides: list[Override] = []

    @property
    def editor(self) -> Editor | None:
        return self.source if isinstance(self.source, Editor) else None

    @property
    def model(self) -> ModelFile | None:
        return self.source if isinstance(self.source, ModelFile) else None

    @property
    def path(self) -> Path | None:
        """None for the demo, and for a patch that was never saved."""
        return self.source.path if self.source else None

    @property
    def name(self) -> str | None:
        return self._folder.name(self.path) if self.path else None

    @property
    def work(self) -> DocumentState:
        editor, choices = self.editor, self.model.choices if self.model else Choices()
        folder = self._folder.name(editor.folder) if editor else "."
        return DocumentState(self.name, choices, self._overrides, editor.draft if editor else None, folder)

    def open(self, name: str | None = None) -> dict[str, Any]:
        if name is None:
            return self._show(None, [])
        path = self._folder.path(name)
        if kind_of(path) == "patch":
            return self._show(Editor.open(path, self._folder.reach_of(path.parent)), [])
        return self._show(self._readable(path, Choices()), [])

    def restore(self, work: Any) -> dict[str, Any]:
        """Go on with what an earlier socket left. A file that cannot be read now is waited for."""
        kept = converted(work, DocumentState, "cannot restore this tab's work")
        path = None if kept.name is None else self._folder.path(kept.name)
        if kept.patch is None:
            return self._show(
                ModelFile(path, kept.choices, self._folder.reach_of(path.parent)) if path else None, kept.overrides
            )
        folder = self._folder.path(kept.folder)
        editor = Editor.resume(kept.patch, folder, self._folder.reach_of(folder), path)
        news = _caught_up(editor)
        return self._show(editor, kept.overrides) | news

    def choose(self, **choices: Any) -> dict[str, Any]:
        """Read the open model again, with another of its scenes, variants or up axes."""
        if self.model is None:
            raise BurnishError("no model is open")
        wanted = converted(self.model.options | choices, Choices, "cannot choose that")
        return self._show(self._readable(self.model.path, wanted), self._overrides)

    def new_patch(self, blank: bool = False, animation: str | None = None, time: float = 0) -> dict[str, Any]:
        """A patch with only its output; or else one round the open model, in the pose given; or else the starter."""
        patch = Patch("" if blank or self.model else read_text(_STARTER), folder=self._folder.root)
        if blank:
            patch.add("RenderScene", "out")
        elif self.model:
            pose = {} if animation is None else {"animation": animation, "time": time}
            model = patch.add("LoadModel", "model", path=self.name, **self.model.options, **pose)
            patch.add("RenderScene", "out", objects=model, lights=model if self.shown.scene.lights else None)
        return self._show(Editor(patch.text, self._folder.root, self._folder.root), [])

    def edit_patch(self, steps: list[list[Any]], gesture: Any = None) -> dict[str, Any]:
        """After a refusal nothing has changed, `refused` is set, and the patch's `error` says why."""
        editor = self._open_editor()
        if steps == [["undo"]]:
            editor.travel(editor.past, editor.future)
        elif steps == [["redo"]]:
            editor.travel(editor.future, editor.past)
        elif steps == [["reload"]]:
            editor.catch_up(discard=True)
        else:
            try:
                editor.apply(steps, gesture)
            except PatchError as refusal:
                return self._state(refusal) | {"refused": True}
        return self._show(editor, self._overrides)

    def save_patch(
        self, places: dict[str, list[float]], name: str | None = None, overwrite: bool = False
    ) -> dict[str, Any]:
        """Save under `name` in the patch's own folder, or else to its file. May answer with a `question` instead."""
        editor = self._open_editor()
        name = editor.path.name if name is None and editor.path else (name or "").strip()
        if not name or Path(name).name != name:
            raise BurnishError("give the patch a plain file name, such as scene.toml; its paths start from its folder")
        path = self._folder.path(editor.folder / (name if kind_of(name) == "patch" else f"{name}.toml"))
        try:
            editor.save(path, places, overwrite)
        except ConflictError as conflict:
            return {"question": str(conflict)}
        return self._state()

    def catch_up(self) -> dict[str, Any] | None:
        """The new state if files have changed on disk, and otherwise None."""
        if self.editor and self.editor.was_saved_outside:
            news = _caught_up(self.editor)
            return self._show(self.editor, self._overrides) | news
        if self.source and self.source.watch.has_changed():
            self.source.reread()
            return self._show(self.source, self._overrides)
        return None

    def objects(self, query: str = "") -> dict[str, Any]:
        """The first objects whose titles hold `query`, and whether there are more."""
        scene, hidden = self.shown.scene, {index for index, override in self.shown.overrides if override.hidden}
        titles = enumerate(descriptions.title(item, index) for index, item in enumerate(scene.objects))
        matches = ((index, title) for index, title in titles if query.casefold() in title.casefold())
        rows = [
            {"index": index, "name": title, "hidden": index in hidden}
            for index, title in islice(matches, _MOST_OBJECTS_LISTED)
        ]
        return {"objects": rows, "more": next(matches, None) is not None}

    def material(self, index: int) -> dict[str, Any]:
        override, item = self._override_of(index), self.shown.scene.objects[index]
        about = {"index": index, "name": item.name, "title": descriptions.title(item, index)}
        changes = {"preset": override.preset, "changed": override.changes_material, "hidden": override.hidden}
        return about | changes | descriptions.material(override.on(item.material))

    def edit_material(self, index: int, preset: str | None = None, values: Any = None) -> dict[str, Any]:
        """Apply a preset, or change some settings, or with neither go back to the file's material."""
        before = self._override_of(index)
        if values and not preset:
            return self._set_override(index, msgspec.structs.replace(before, values=before.values | values))
        return self._set_override(index, msgspec.structs.replace(before, preset=preset, values={}))

    def hide(self, index: int, hidden: bool) -> dict[str, Any]:
        return self._set_override(index, msgspec.structs.replace(self._override_of(index), hidden=bool(hidden)))

    def _override_of(self, index: Any) -> Override:
        scene, overrides, _ = self.shown
        Parameter("the object's index", "integer", 0, "", 0, len(scene.objects) - 1).check(index)
        return dict(overrides).get(index) or Override(*next(islice(names_of(scene), index, None)))

    def _set_override(self, index: int, override: Override) -> dict[str, Any]:
        scene = self.shown.scene
        override.on(scene.objects[index].material)  # refuses before anything changes
        others = [each for each in self._overrides if (each.name, each.nth) != (override.name, override.nth)]
        self._overrides = [*others, override] if override.changes_material or override.hidden else others
        self.shown = self.shown._replace(overrides=matching(self._overrides, scene))
        return self.material(index)

    def _open_editor(self) -> Editor:
        if self.editor is None:
            raise BurnishError("no patch is open")
        return self.editor

    def _show(self, source: Editor | ModelFile | None, overrides: list[Override]) -> dict[str, Any]:
        scene = source.scene if source else demo_scene()
        self.source, self._overrides = source, overrides
        self.shown = Shown(scene, matching(overrides, scene), self.editor.timeline if self.editor else None)
        return self._state()

    def _state(self, refusal: PatchError | None = None) -> dict[str, Any]:
        scene, source, editor, model = self.shown.scene, self.source, self.editor, self.model
        cost = self._costs.estimate(scene)
        return descriptions.scene(scene, cost) | {
            "name": self.name,
            "animations": list(self.shown.animations.items()),
            "files": self._names(source.watch.found) if source else [],
            "missing": self._names(source.watch.missing) if source else [],
            "model": model and model.offers | {"choices": model.choices, "error": model.error and str(model.error)},
            "patch": editor
            and descriptions.graph(editor, cost, refusal) | {"folder": self._folder.name(editor.folder)},
        }

    def _names(self, paths: list[Path]) -> list[str]:
        real = (path.resolve() for path in paths)
        return [self._folder.name(path) for path in real if path.is_relative_to(self._folder.root)]

    def _readable(self, path: Path, choices: Choices) -> ModelFile:
        model = ModelFile(path, choices, self._folder.reach_of(path.parent))
        if model.error:
            raise model.error
        return model


def _caught_up(editor: Editor) -> dict[str, str]:
    news = "The patch was saved outside this tab, and has been reloaded. Undo brings back what was here."
    return {"news": news} if editor.catch_up() else {}
