"""The words that make a picture again: a command where flags can say it all, and otherwise Python."""

import shlex
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.rendering.options import Options
from burnish.scene.skies import SKIES
from burnish.studio.folder import Folder
from burnish.studio.shot import Shot
from burnish.studio.workpiece import Workpiece

_FLAGS = {"rotation": "env-rotation", "intensity": "env-intensity", "background_blur": "background-blur"}


def recipe(piece: Workpiece, shot: Shot, folder: Folder) -> dict[str, str]:
    """The `text` to copy, and a `note` that says what it is."""
    environment = shot.environment
    if environment not in (None, "none", *SKIES):
        environment = str(folder.path(environment or ""))
    output = f"{piece.path.stem if piece.path else 'burnish'}.png"
    if obstacle := _beyond_flags(piece, shot):
        text = _script(piece, shot, environment, output)
        note = f"No command can say {obstacle}, so this is Python. It makes the same picture."
    else:
        text, note = shlex.join(_command(piece, shot, environment, output)), "This command makes the same picture."
    if shot.shown != "rgba":
        note += f" It also writes the {shot.shown.replace('_', ' ')} pass, as data in an EXR file."
    return {"text": text, "note": note}


def _beyond_flags(piece: Workpiece, shot: Shot) -> str | None:
    editor = piece.editor
    if editor and editor.error:
        raise BurnishError(f"The picture is from before an error in the patch. Mend that first: {editor.error}")
    if piece.dressings:
        return "a changed material"
    if editor and not editor.is_saved:
        return "a patch that is not saved"
    if shot.ground is False and piece.plain.ground:
        return "that the scene's ground is off"
    changes_scene = shot.view or shot.environment or shot.scene_settings or shot.environment_settings
    if piece.path is None and (changes_scene or shot.shown != "rgba"):
        return "a change to the built-in scene"
    return None


def _unusual_options(shot: Shot) -> dict[str, Any]:
    return {name: value for name, value in shot.options.items() if value != getattr(Options, name)}


def _command(piece: Workpiece, shot: Shot, environment: str | None, output: str) -> list[str]:
    flags = {"size": "x".join(map(str, shot.size)), "env": environment} | _view(shot)
    flags |= shot.environment_settings | shot.scene_settings | _unusual_options(shot)
    flags |= {"no-shadows": not flags.pop("shadows", True), "passes": shot.shown != "rgba" and shot.shown}
    words = ["burnish", *(["render", str(piece.path)] if piece.path else ["demo"])]
    for name, value in flags.items():
        if value is not None and value is not False:
            words += [f"--{_FLAGS.get(name, name)}", *([] if value is True else [_word(value)])]
    return [*words, "-o", f"./{output}" if output.startswith("-") else output]


def _word(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_word, value))
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def _view(shot: Shot) -> dict[str, Any]:
    return {"eye": shot.view.eye, "target": shot.view.target, "fov": shot.view.fov} if shot.view else {}


def _script(piece: Workpiece, shot: Shot, environment: str | None, output: str) -> str:
    lines = ["import burnish as bn", *_opening(piece)]
    for index, dressing in piece.dressings.items():
        material = f"scene.objects[{index}].material"
        base = f"bn.preset({dressing.preset!r})" if dressing.preset else material
        lines.append(f"{material} = {base}" + (f".replace({_keywords(dressing.values)})" if dressing.values else ""))
    if environment is None and piece.path and not piece.editor and piece.plain.lights:
        environment = "studio"  # the command's default, which `bn.load` gives only to a model without lights
    if environment:
        loading = "None" if environment == "none" else f"bn.Environment.load({environment!r})"
        lines.append(f"scene.environment = {loading}")
    if environment != "none" and (environment or piece.plain.environment):
        lines += [f"scene.environment.{name} = {value!r}" for name, value in shot.environment_settings.items()]
    lines += [f"scene.{name} = {value!r}" for name, value in shot.scene_settings.items()]
    if shot.view:
        lines.append(f"scene.camera = bn.Camera.look_at({_keywords(_view(shot))})")
    passes = {} if shot.shown == "rgba" else {"passes": ["rgba", shot.shown]}
    lines.append(f"frame = bn.render(scene, {_keywords({'size': shot.size} | _unusual_options(shot) | passes)})")
    lines.append(f"frame.save({output!r})")
    if passes:
        lines.append(f"frame.save({str(Path(output).with_suffix(f'.{shot.shown}.exr'))!r}, {shot.shown!r})")
    return "\n".join(lines)


def _opening(piece: Workpiece) -> list[str]:
    editor = piece.editor
    if editor and not editor.is_saved:
        text = ["text = (", *(f"    {line!r}" for line in editor.patch.text.splitlines(True) if line.strip()), ")"]
        evaluation = f"scene = Patch(text, folder={str(editor.folder)!r}).evaluate()"
        return ["from burnish.patch import Patch", "", *text, evaluation]
    if piece.path:
        return ["", f"scene = bn.load({str(piece.path)!r})"]
    return ["from burnish.demo import demo_scene", "", "scene = demo_scene()"]


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
