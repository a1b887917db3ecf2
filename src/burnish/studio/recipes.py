"""The words that make a picture again: a command where flags can say it all, and otherwise Python."""

import shlex
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.overwriting import is_free
from burnish.rendering.options import Options
from burnish.scene import Ground
from burnish.scene.skies import SKIES
from burnish.studio.document import Document
from burnish.studio.folder import Folder
from burnish.studio.scene_builder import ground_of
from burnish.studio.settings import Settings
from burnish.studio.timeline import PATCH_TIME

_FLAGS = {"rotation": "env-rotation", "intensity": "env-intensity", "background_blur": "background-blur"}


def recipe(document: Document, settings: Settings, folder: Folder) -> dict[str, str]:
    """The `text` to copy, and a `note` that says what it is."""
    if document.source and document.source.error:
        cause = "an error in the patch" if document.editor else "the model's file went wrong"
        raise BurnishError(f"The picture is from before {cause}. Mend that first: {document.source.error}")
    environment = settings.environment
    if environment not in (None, "none", *SKIES):
        environment = str(folder.path(environment or ""))
    output = _output(document, environment, folder)
    result = "makes the same picture."
    if settings.shown != "rgba":
        result = (
            f"writes the ordinary picture, and beside it the {settings.shown.replace('_', ' ')} pass as numbers in an "
            "EXR file. For the pass in the colours on screen, use Save picture."
        )
    if obstacle := _beyond_flags(document, settings):
        note = f"No command can say {obstacle}, so this is Python. It {result}"
        return {"text": _script(document, settings, environment, output), "note": note}
    return {"text": shlex.join(_command(document, settings, environment, output)), "note": f"This command {result}"}


def scene_script(document: Document, settings: Settings | None = None) -> str:
    """Python that makes `scene`, with what was changed by hand."""
    lines = [
        "import burnish as bn",
        *_opening(document, settings.time if settings and settings.animation == PATCH_TIME else None),
    ]
    if settings and settings.animation not in (None, PATCH_TIME):
        lines.append(f"scene.pose({settings.animation!r}, {settings.time!r})")
    for index, override in document.shown.overrides:
        item = f"scene.objects[{index}]"
        if override.changes_material:
            base = f"bn.preset({override.preset!r})" if override.preset else f"{item}.material"
            lines.append(
                f"{item}.material = {base}" + f".replace({_keywords(override.values)})" * bool(override.values)
            )
        if override.hidden:
            lines.append(f"{item}.visible = False")
    return "\n".join(lines)


def _output(document: Document, environment: str | None, folder: Folder) -> str:
    """A name that no input has, and no file of the user's in the folders where the command is likely to be run.

    The command names its output, so it would replace such a file. crate.obj may well have a texture called crate.png.
    """
    places = {Path.cwd(), folder.root, document.source.folder if document.source else folder.root}
    inputs = [*(document.source.watch.found if document.source else ()), Path(environment or "")]
    name = f"{document.path.stem if document.path else 'burnish'}.png"
    taken = {path.name.casefold() for path in inputs}
    while name.casefold() in taken or not all(is_free(place / name) for place in places):
        name = f"{Path(name).stem}-render.png"
    return name


def _beyond_flags(document: Document, settings: Settings) -> str | None:
    scene, overrides, _ = document.shown
    if any(override.changes_material for _, override in overrides):
        return "a changed material"
    if overrides:
        return "a hidden object"
    if document.editor and not document.editor.is_saved:
        return "a patch that is not saved"
    if settings.view and settings.view.height is not None:
        return "an orthographic view"
    if settings.ground is False and scene.ground:
        return "that the scene's ground is off"
    if document.editor and settings.animation not in (None, PATCH_TIME):
        return "a pose of this patch"
    changes_scene = settings.view or settings.environment or settings.scene_settings or settings.environment_settings
    if document.path is None and (changes_scene or settings.shown != "rgba" or settings.ground_height is not None):
        return "a change to the built-in scene"
    return None


def _unusual_options(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in settings.options.items() if value != getattr(Options, name)}


def _command(document: Document, settings: Settings, environment: str | None, output: str) -> list[str]:
    flags: dict[str, Any] = {"size": "x".join(map(str, settings.size)), "env": environment}
    flags |= _reading(document)
    if settings.animation is not None:
        flags |= {"animation": settings.animation != PATCH_TIME and settings.animation, "time": settings.time}
    if ground_of(document.shown.scene, settings):
        flags["ground-height"] = settings.ground_height
    flags |= _view(settings) or {"camera": settings.camera}
    flags |= settings.environment_settings | settings.scene_settings | _unusual_options(settings)
    flags |= {"no-shadows": not flags.pop("shadows", True), "passes": settings.shown != "rgba" and settings.shown}
    words = ["burnish", *(["render", str(document.path)] if document.path else ["demo"])]
    for name, value in flags.items():
        if value is not None and value is not False:
            words += [f"--{_FLAGS.get(name, name)}", *([] if value is True else [_word(value)])]
    return [*words, "-o", f"./{output}" if output.startswith("-") else output]


def _word(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_word, value))
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def _view(settings: Settings) -> dict[str, Any]:
    if not (view := settings.view):
        return {}
    return {"eye": view.eye, "target": view.target} | ({"height": view.height} if view.height else {"fov": view.fov})


def _script(document: Document, settings: Settings, environment: str | None, output: str) -> str:
    scene, lines = document.shown.scene, [scene_script(document, settings)]
    if environment is None and document.model and scene.lights:
        environment = "studio"  # the command's default, which `bn.load` gives only to a model without lights
    if environment:
        loading = "None" if environment == "none" else f"bn.Environment.load({environment!r})"
        lines.append(f"scene.environment = {loading}")
    if environment != "none" and (environment or scene.environment):
        lines += [f"scene.environment.{name} = {value!r}" for name, value in settings.environment_settings.items()]
    lines += [f"scene.{name} = {value!r}" for name, value in settings.scene_settings.items() if name != "ground"]
    if (ground := ground_of(scene, settings)) != scene.ground:
        lines.append(f"scene.ground = {'bn.' * isinstance(ground, Ground)}{ground!r}")
    if settings.view:
        lens = "orthographic" if settings.view.height else "look_at"
        lines.append(f"scene.camera = bn.Camera.{lens}({_keywords(_view(settings))})")
    elif settings.camera is not None:
        lines.append(f"scene.camera = scene.cameras[{settings.camera}]")
    passes = {} if settings.shown == "rgba" else {"passes": ["rgba", settings.shown]}
    lines.append(
        f"frame = bn.render(scene, {_keywords({'size': settings.size} | _unusual_options(settings) | passes)})"
    )
    lines.append(f"frame.save({output!r})")
    if passes:
        lines.append(f"frame.save({str(Path(output).with_suffix(f'.{settings.shown}.exr'))!r}, {settings.shown!r})")
    return "\n".join(lines)


def _reading(document: Document) -> dict[str, Any]:
    """The options of `bn.load`. It needs a root if a file was read from outside the model's or the patch's folder."""
    options, source = document.model.options if document.model else {}, document.source
    if source and not all(path.resolve().is_relative_to(source.folder) for path in source.watch.found):
        options["root"] = str(source.root)
    return options


def _opening(document: Document, time: float | None) -> list[str]:
    editor, options, moment = document.editor, _reading(document), {} if time is None else {"time": time}
    if editor and not editor.is_saved:
        text = ["text = (", *(f"    {line!r}" for line in editor.text.splitlines(True) if line.strip()), ")"]
        patch = f"bn.Patch(text, {_keywords({'folder': str(editor.folder)} | options)})"
        return ["", *text, f"scene = {patch}.evaluate({_keywords(moment)})"]
    if document.path:
        return [
            "",
            f"scene = bn.load({', '.join(filter(None, [repr(str(document.path)), _keywords(options | moment)]))})",
        ]
    return ["from burnish.demo import demo_scene", "", "scene = demo_scene()"]


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
