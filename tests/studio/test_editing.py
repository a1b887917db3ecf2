import random

import pytest
from studio_helpers import MODEL, model_with_everything, plain_image, save_outside, textured

from burnish.patch import Patch
from burnish.studio.editor import ConflictError, Editor


def inputs(state, name):
    return next(node for node in state["patch"]["nodes"] if node["name"] == name)["inputs"]


def test_a_gesture_is_one_step_of_the_history(patch_file):
    editor = Editor.open(patch_file)
    for radius, gesture in ((0.1, "first"), (0.2, "first"), (0.3, "second")):
        editor.apply([["set", "ball.radius", radius]], gesture)
    radii = []
    for source, destination in 3 * [(editor.past, editor.future)] + 2 * [(editor.future, editor.past)]:
        editor.travel(source, destination)
        radii.append((editor.scene.objects[0].mesh.radius, editor.is_changed))
    assert radii == [(0.2, True), (0.4, False), (0.4, False), (0.2, True), (0.3, True)]


def test_a_refused_edit_shows_on_its_node_and_changes_nothing(tab):
    tab("open", name="balls.toml")
    patch = tab("edit_patch", steps=[["remove", "view"], ["connect", "ball", "out.material", False]])["patch"]
    assert (patch["error"]["node"], patch["error"]["pin"]) == ("out", "material")
    assert len(patch["nodes"]) == 7 and not patch["changed"] and not patch["canUndo"]


def test_a_broken_patch_opens_so_that_it_can_be_mended(tab, patch_file):
    patch_file.write_text(patch_file.read_text().replace("radius", "radios"))
    state = tab("open", name=patch_file.name)
    assert state["objects"] == 0 and "Did you mean 'radius'" in state["patch"]["error"]["reason"]
    assert tab("edit_patch", steps=[["set", "ball.radios", None]])["objects"] == 2


def test_an_outside_edit_reloads_and_a_broken_one_waits(tab, patch_file):
    text = patch_file.read_text()
    tab("open", name=patch_file.name)
    save_outside(patch_file, b"\xef\xbb\xbf" + text.replace("0.4", "0.3").replace("\n", "\r\n").encode())
    assert inputs(tab.event(), "ball")["radius"]["values"] == [0.3]
    save_outside(patch_file, b"[nodes.")
    state = tab.event()
    assert "not valid TOML" in state["patch"]["conflict"] and state["objects"] == 2
    assert "changed outside" in tab("save_patch", places={})["question"]
    save_outside(patch_file, text.encode())
    assert tab.event()["patch"]["conflict"] is None


def test_no_file_is_overwritten_unasked(patch_file, root):
    editor = Editor.open(patch_file)
    editor.apply([["set", "ball.radius", 0.1]])
    patch_file.write_text(theirs := patch_file.read_text() + "# theirs\n")
    for path in (patch_file, root / "balls.toml"):  # the first before the editor has had a look
        with pytest.raises(ConflictError):
            editor.save(path, {}, overwrite=False)
    editor.catch_up()
    assert editor.conflict and editor.patch.get("ball.radius") == 0.1 and patch_file.read_text() == theirs
    editor.save(patch_file, {}, overwrite=True)
    assert editor.is_saved and Patch.load(patch_file).get("ball.radius") == 0.1


def test_a_model_becomes_a_patch_with_the_same_picture(tab, root):
    tab("open", name="wedge.obj")
    before = tab("export", size=[48, 48], shadows=False)["pixels"]
    tab("new_patch")
    assert tab("save_patch", places={}, name="my wedge")["name"] == "my wedge.toml"
    assert Patch.load(root / "my wedge.toml").get("model.path") == "wedge.obj"
    assert (tab("export", size=[48, 48], shadows=False)["pixels"] == before).all()


def test_the_starter_patch_evaluates(tab):
    state = tab("new_patch")
    assert state["patch"]["error"] is None and state["objects"] == 9


def test_undo_retraces_any_edits_and_saves_after_a_restart(patch_file):
    choose, editor = random.Random(0), Editor.open(patch_file)
    radii = [0.4]
    for step in range(30):
        radii.append(choose.uniform(0.1, 1))
        editor.apply([["move", "ball", step, 0], ["set", "ball.radius", radii[-1]]])
        if choose.random() < 0.3:
            editor.save(patch_file, {"row": [step, step]}, overwrite=False)
        if choose.random() < 0.3:
            editor = Editor.resume(editor.draft, editor.folder, editor.folder, editor.path)
    for radius in reversed(radii):
        assert editor.patch.get("ball.radius") == radius
        editor.travel(editor.past, editor.future)


def test_restored_work_meets_what_happened_meanwhile(connect, patch_file):
    clean, edited = connect(), connect()
    for tab in (clean, edited):
        tab("open", name=patch_file.name)
    edited("edit_patch", steps=[["set", "ball.radius", 0.2]])
    save_outside(patch_file, patch_file.read_text().replace("0.4", "0.3"))
    followed, kept = (connect()("restore", work=tab.work) for tab in (clean, edited))
    assert inputs(followed, "ball")["radius"]["values"] == [0.3] and followed["patch"]["canUndo"] and followed["news"]
    assert inputs(kept, "ball")["radius"]["values"] == [0.2] and "unsaved edits" in kept["patch"]["conflict"]


def test_changed_materials_wait_for_their_model_and_their_object(connect, root):
    first, file = connect(), model_with_everything(root / "away.glb")
    first("open", name=file.name)
    first("choose", scene=1)
    first("edit_material", index=1, preset="gold")
    first("choose", scene=0)
    file.unlink()
    later = connect()
    assert "away.glb" in later("restore", work=first.work)["model"]["error"]
    model_with_everything(file)
    assert later.event()["model"]["error"] is None
    later("choose", scene=1)
    assert later("material", index=1)["preset"] == "gold"


def test_a_patch_follows_its_models_files(tab, root):
    (root / "kit").mkdir()
    for name, content in textured("card", "Paint.png").items():
        save_outside(root / "kit" / name, content)
    tab("open", name="kit/card.obj")
    assert tab("new_patch")["missing"] == ["kit/Paint.png"]
    for channel in (0, 2):
        save_outside(root / "kit/paint.PNG", plain_image([channel == 0, 0, channel == 2]))
        tab.event()
        assert tab("export", size=[16, 16], shown="albedo")["pixels"][8, 8].argmax() == channel


@pytest.mark.parametrize(
    ("node", "pin", "name", "content"),
    [
        ("Environment", "path", "later.hdr", plain_image(1, ".hdr")),
        ("Environment", "path", "later.exr", plain_image(1, ".exr")),
        ("LoadImage", "path", "later.png", plain_image(1)),
        ("LoadModel", "path", "later.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("CustomMaterial", "model", "later.wgsl", MODEL.encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_patch_sees_each_kind_of_file_appear_and_change(tab, patch_file, root, node, pin, name, content):
    patch_file.write_text(patch_file.read_text() + f'[nodes.late]\ntype = "{node}"\n{pin} = "{name}"\n')
    assert tab("open", name=patch_file.name)["missing"] == [name]
    save_outside(root / name, content)
    assert tab.event()["patch"]["error"] is None
    (root / name).write_bytes(b"")
    assert tab.event()["patch"]["error"]["node"] == "late"


def test_a_name_that_is_not_unicode_does_not_end_the_tab(tab, root):
    (root / "names").mkdir()
    (root / "names" / "caf\udce9.png").touch()  # as an archive in Latin-1 leaves it
    assert tab("files", under="names") == [{"name": "caf?.png", "kind": "image"}]
