"""The words that make a picture again: a command where flags can say it all, and otherwise Python."""

import shlex
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.overwriting import read_as
from burnish.rendering.options import Options
from burnish.scene import Ground
from burnish.scene.skies import SKIES
from burnish.studio.folder import Folder
from burnish.studio.shot import Shot
from burnish.studio.staging import ground_of
from burnish.studio.timeline import PATCH_TIME
from burnish.studio.workpiece import Workpiece

_FLAGS = {"rotation": "env-rotation", "intensity": "env-intensity", "background_blur": "background-blur"}


def recipe(piece: Workpiece, shot: Shot, folder: Folder) -> dict[str, str]:
    """The `text` to copy, and a `note` that says what it is."""
    if piece.source and piece.source.error:
        cause = "an error in the patch" if piece.editor else "the model's file went wrong"
        raise BurnishError(f"The picture is from before {cause}. Mend that first: {piece.source.error}")
    environment = shot.environment
    if environment not in (None, "none", *SKIES):
        environment = str(folder.path(environment or ""))
    output = _output(piece, environment)
    result = "makes the same picture."
    if shot.shown != "rgba":
        result = (
            f"writes the ordinary picture, and beside it the {shot.shown.replace('_', ' ')} pass as numbers in an EXR "
            "file. For the pass in the colours on screen, use Save picture."
        )
    if obstacle := _beyond_flags(piece, shot):
        note = f"No command can say {obstacle}, so this is Python. It {result}"
        return {"text": _script(piece, shot, environment, output), "note": note}
    return {"text": shlex.join(_command(piece, shot, environment, output)), "note": f"This command {result}"}


def scene_script(piece: Workpiece, shot: Shot | None = None) -> str:
    """Python that makes `scene`, with what was changed by hand."""
    lines = ["import burnish as bn", *_opening(piece, shot.time if shot and shot.animation == PATCH_TIME else None)]
    if shot and shot.animation not in (None, PATCH_TIME):
        lines.append(f"scene.pose({shot.animation!r}, {shot.time!r})")
    for index, dressing in piece.shown.dressings:
        item = f"scene.objects[{index}]"
        if dressing.changes_material:
            base = f"bn.preset({dressing.preset!r})" if dressing.preset else f"{item}.material"
            lines.append(
                f"{item}.material = {base}" + f".replace({_keywords(dressing.values)})" * bool(dressing.values)
            )
        if dressing.hidden:
            lines.append(f"{item}.visible = False")
    return "\n".join(lines)


def _output(piece: Workpiece, environment: str | None) -> str:
    """A name that no input has, wherever the command is run: crate.obj may well have a texture called crate.png."""
    inputs = [*(piece.source.watch.found if piece.source else ()), Path(environment or "")]
    name = f"{piece.path.stem if piece.path else 'burnish'}.png"
    while name.casefold() in (path.name.casefold() for path in inputs) or read_as(name):
        name = f"{Path(name).stem}-render.png"
    return name


def _beyond_flags(piece: Workpiece, shot: Shot) -> str | None:
    scene, dressings, _ = piece.shown
    if any(dressing.changes_material for _, dressing in dressings):
        return "a changed material"
    if dressings:
        return "a hidden object"
    if piece.editor and not piece.editor.is_saved:
        return "a patch that is not saved"
    if shot.view and shot.view.height is not None:
        return "an orthographic view"
    if shot.ground is False and scene.ground:
        return "that the scene's ground is off"
    if piece.editor and shot.animation not in (None, PATCH_TIME):
        return "a pose of this patch"
    changes_scene = shot.view or shot.environment or shot.scene_settings or shot.environment_settings
    if piece.path is None and (changes_scene or shot.shown != "rgba" or shot.ground_height is not None):
        return "a change to the built-in scene"
    return None


def _unusual_options(shot: Shot) -> dict[str, Any]:
    return {name: value for name, value in shot.options.items() if value != getattr(Options, name)}


def _command(piece: Workpiece, shot: Shot, environment: str | None, output: str) -> list[str]:
    flags: dict[str, Any] = {"size": "x".join(map(str, shot.size)), "env": environment}
    flags |= _reading(piece)
    if shot.animation is not None:
        flags |= {"animation": shot.animation != PATCH_TIME and shot.animation, "time": shot.time}
    if ground_of(piece.shown.scene, shot):
        flags["ground-height"] = shot.ground_height
    flags |= _view(shot) or {"camera": shot.camera}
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
    if not (view := shot.view):
        return {}
    return {"eye": view.eye, "target": view.target} | ({"height": view.height} if view.height else {"fov": view.fov})


def _script(piece: Workpiece, shot: Shot, environment: str | None, output: str) -> str:
    scene, lines = piece.shown.scene, [scene_script(piece, shot)]
    if environment is None and piece.model and scene.lights:
        environment = "studio"  # the command's default, which `bn.load` gives only to a model without lights
    if environment:
        loading = "None" if environment == "none" else f"bn.Environment.load({environment!r})"
        lines.append(f"scene.environment = {loading}")
    if environment != "none" and (environment or scene.environment):
        lines += [f"scene.environment.{name} = {value!r}" for name, value in shot.environment_settings.items()]
    lines += [f"scene.{name} = {value!r}" for name, value in shot.scene_settings.items() if name != "ground"]
    if (ground := ground_of(scene, shot)) != scene.ground:
        lines.append(f"scene.ground = {'bn.' * isinstance(ground, Ground)}{ground!r}")
    if shot.view:
        lens = "orthographic" if shot.view.height else "look_at"
        lines.append(f"scene.camera = bn.Camera.{lens}({_keywords(_view(shot))})")
    elif shot.camera is not None:
        lines.append(f"scene.camera = scene.cameras[{shot.camera}]")
    passes = {} if shot.shown == "rgba" else {"passes": ["rgba", shot.shown]}
    lines.append(f"frame = bn.render(scene, {_keywords({'size': shot.size} | _unusual_options(shot) | passes)})")
    lines.append(f"frame.save({output!r})")
    if passes:
        lines.append(f"frame.save({str(Path(output).with_suffix(f'.{shot.shown}.exr'))!r}, {shot.shown!r})")
    return "\n".join(lines)


def _reading(piece: Workpiece) -> dict[str, Any]:
    """The options of `bn.load`. It needs a root if a file was read from outside the model's or the patch's folder."""
    options, source = piece.model.options if piece.model else {}, piece.source
    if source and not all(path.resolve().is_relative_to(source.folder) for path in source.watch.found):
        options["root"] = str(source.root)
    return options


def _opening(piece: Workpiece, time: float | None) -> list[str]:
    editor, options, moment = piece.editor, _reading(piece), {} if time is None else {"time": time}
    if editor and not editor.is_saved:
        text = ["text = (", *(f"    {line!r}" for line in editor.text.splitlines(True) if line.strip()), ")"]
        patch = f"bn.Patch(text, {_keywords({'folder': str(editor.folder)} | options)})"
        return ["", *text, f"scene = {patch}.evaluate({_keywords(moment)})"]
    if piece.path:
        return ["", f"scene = bn.load({', '.join(filter(None, [repr(str(piece.path)), _keywords(options | moment)]))})"]
    return ["from burnish.demo import demo_scene", "", "scene = demo_scene()"]


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
