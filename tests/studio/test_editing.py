import pytest
from studio_helpers import save_outside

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
