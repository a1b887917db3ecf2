"""What a tab has open: the demo, a model or a patch, with the materials that were changed by hand."""

import dataclasses
from pathlib import Path
from typing import Any

from burnish.demo import demo_scene
from burnish.errors import BurnishError
from burnish.files import read_text
from burnish.formats import load_model
from burnish.parameters import Parameter
from burnish.patch import PatchError
from burnish.scene import Environment, Material, Scene, SceneObject
from burnish.scene.material import MAP_SLOTS, settings_for
from burnish.scene.presets import preset as preset_material
from burnish.studio import describing
from burnish.studio.editor import ConflictError, Editor
from burnish.studio.folder import Folder, kind_of

_STARTER = Path(__file__).parent / "starter.toml"


@dataclasses.dataclass(frozen=True)
class Dressing:
    """A change to one object's material: perhaps a preset in its place, then some settings."""

    preset: str | None
    values: dict[str, Any]

    def on(self, material: Material) -> Material:
        return (preset_material(self.preset) if self.preset else material).replace(**self.values)


class Workpiece:
    """Scenes are replaced and never changed, because the device's thread may be reading one."""

    plain: Scene  # as it was opened
    dressings: dict[int, Dressing]  # by the object's index

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._show(Scene())

    @property
    def path(self) -> Path | None:
        """None for the demo, and for a patch that was never saved."""
        return self.editor.path if self.editor else self._model

    @property
    def name(self) -> str | None:
        return self._folder.name(self.path) if self.path else None

    @property
    def was_saved_outside(self) -> bool:
        return self.editor is not None and self.editor.was_saved_outside

    def open(self, name: str | None = None) -> dict[str, Any]:
        path = None if name is None else self._folder.path(name)
        if path is None:
            self._show(demo_scene())
        elif kind_of(path) == "patch":
            editor = Editor.open(path)
            self._show(editor.scene, editor=editor)
        else:
            scene = load_model(path)
            scene.environment = Environment.load("studio")  # as `burnish render` lights it
            self._show(scene, model=path)
        return self._state()

    def new_patch(self) -> dict[str, Any]:
        """A patch round the open model, or else the starter."""
        editor = Editor("" if self._model else read_text(_STARTER), self._folder.root)
        if self._model:
            model = editor.patch.add("LoadModel", "model", path=self.name)
            editor.patch.add("RenderScene", "out", objects=model, lights=model if self.plain.lights else None)
            editor = Editor(editor.patch.text, self._folder.root)
        self._show(editor.scene, editor=editor)
        return self._state()

    def edit_patch(self, steps: list[list[Any]], gesture: Any = None) -> dict[str, Any]:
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
            except PatchError as refusal:  # shown on its node, like any other error
                return self._state(refusal)
        return self._following(editor)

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

    def catch_up(self) -> dict[str, Any]:
        editor = self._open_editor()
        editor.catch_up()
        return self._following(editor)

    def material(self, index: int) -> dict[str, Any]:
        item = self.dressed.objects[self._checked(index)]
        material, dressing = item.material, self.dressings.get(index)
        settings = material.model.parameters | settings_for(material.model)  # the model's own come first
        return {
            "index": index,
            "name": item.name,
            "model": material.model.name,
            "preset": dressing and dressing.preset,
            "changed": dressing is not None,
            "maps": [slot for slot in MAP_SLOTS if slot in material.values],
            "parameters": [describing.parameter(setting) for setting in settings.values()],
            "values": {name: getattr(material, name) for name in settings},
        }

    def edit_material(self, index: int, preset: str | None = None, values: Any = None) -> dict[str, Any]:
        """Apply a preset, or change some settings, or with neither go back to the file's material."""
        material = self.dressed.objects[self._checked(index)].material
        before = self.dressings.get(index, Dressing(None, {}))
        dressings = {other: kept for other, kept in self.dressings.items() if other != index}
        if preset:
            dressings[index] = Dressing(preset, {})
        elif values:
            if not values.keys() <= settings_for(material.model).keys():  # a map's value would be a path
                raise BurnishError(f"a {material.model.name} material has no sliders for {', '.join(values)}")
            dressings[index] = Dressing(before.preset, before.values | values)
        self._dress(dressings)
        return self.material(index)

    def _checked(self, index: Any) -> int:
        return Parameter("the object's index", "integer", 0, "", 0, len(self.plain.objects) - 1).check(index)

    def _open_editor(self) -> Editor:
        if self.editor is None:
            raise BurnishError("no patch is open")
        return self.editor

    def _following(self, editor: Editor) -> dict[str, Any]:
        """After the patch has changed, keep the changed materials of the objects that are still the same."""

        def likeness(item: SceneObject) -> object:
            return item.name, item.material.model

        old, new = self.plain.objects, editor.scene.objects
        kept = {i: d for i, d in self.dressings.items() if i < len(new) and likeness(old[i]) == likeness(new[i])}
        self.plain = editor.scene
        self._dress(kept)
        return self._state()

    def _show(self, scene: Scene, editor: Editor | None = None, model: Path | None = None) -> None:
        self.plain, self.editor, self._model = scene, editor, model
        self._dress({})

    def _dress(self, dressings: dict[int, Dressing]) -> None:
        objects = list(self.plain.objects)
        for index, dressing in dressings.items():
            item = objects[index]
            objects[index] = SceneObject(item.mesh, dressing.on(item.material), item.transform, item.name)
        self.dressed, self.dressings = dataclasses.replace(self.plain, objects=objects), dressings

    def _state(self, refusal: PatchError | None = None) -> dict[str, Any]:
        scene, editor = self.plain, self.editor
        own = {"background": scene.background, "blur": scene.background_blur, "ground": scene.ground}
        if scene.environment:
            own |= {"rotation": scene.environment.rotation, "intensity": scene.environment.intensity}
        return {
            "name": self.name,
            "objects": len(scene.objects),
            "triangles": sum(len(item.mesh.indices) for item in scene.objects),
            "warnings": scene.warnings,
            "own": own,
            "patch": editor and describing.graph(editor, refusal) | {"folder": self._folder.name(editor.folder)},
        }
