"""In the browser: nothing that the user did is lost, unless they say so."""

import stat

import pytest
from studio_helpers import MIDDLE, MODEL, differing, model_with_everything, save_outside

from burnish.patch import Patch

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect


def expect_figure(page, name, figure):
    expect(page.slider(name)).to_have_attribute("aria-valuenow", str(figure))


def opened(visit, file):
    page = visit("patch")
    page.open(file.name)
    expect(page.locator("#title")).to_have_text(file.name)
    return page


def test_all_views_outlast_a_reload_and_back(visit, patch_file, root):
    page = opened(visit, patch_file)
    page.press_button("Save as…")
    page.choose("renamed.toml")
    expect(page.locator("#title")).to_have_text("renamed.toml")
    page.type_figure("Radius", 0.3)
    page.show("BRDF")
    page.type_figure("X roughness", 0.7)
    page.type_figure("Light altitude", 20)
    page.press_button("Next")
    page.press_button("It describes both sides of a surface")
    expect_figure(page, "Light altitude", -55)
    page.show("Scene")
    page.press_button("out[1]")
    page.press_button("Gold")
    page.type_figure("Exposure", 1)
    before = page.after(lambda: page.locator(".scene .picture").press("ArrowLeft"))

    page.reload()
    assert differing(page.picture(), before) < 1e-3
    page.goto("about:blank")
    page.go_back()
    assert differing(page.picture(), before) < 1e-3
    expect(page.get_by_role("button", name="Gold")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(page.locator(".explanation")).to_contain_text("Not quite")
    page.press_button("Back to my models")
    expect_figure(page, "X roughness", 0.7)
    expect_figure(page, "Light altitude", 20)

    page.show("Patch")
    page.press_button("Save patch")
    page.expect_notice("done", "Saved renamed.toml×")
    assert [Patch.load(file).get("ball.radius") for file in (root / "renamed.toml", patch_file)] == [0.3, 0.4]
    page.press_button("Undo")
    expect_figure(page, "Radius", 0.4)


def test_a_tab_outlasts_its_server(visit, restartable, tmp_path):
    page = visit("patch", restartable.start())
    page.picture()
    edited = page.after(lambda: page.type_figure("Radius", 0.2))
    restartable.stop()
    expect(page.locator("#link")).to_contain_text("Cut off")
    page.type_figure("Radius", 0.1)
    expect_figure(page, "Radius", 0.2)
    page.locator(".preview .picture").press("+")
    expect(page.locator(".preview .picture")).to_have_attribute("data-state", "cut off")
    page.press_button("Back to the patch's")
    assert Patch(page.downloaded("Download unsaved edits").decode()).get("ball.radius") == 0.2

    restartable.start(None, tmp_path)
    expect(page.locator("#link")).to_contain_text("another folder")
    restartable.stop()
    restartable.start("wedge.obj")
    assert differing(page.picture(), edited) < 1e-3
    expect(page.locator("#link")).to_be_empty()
    expect(page.locator("#title")).to_have_text("balls.tomlEdited")


def test_changed_materials_are_not_dropped_unasked(visit):
    page = visit("scene")
    page.open("wedge.obj")
    expect(page.locator(".objects li")).to_have_count(1)
    page.locator(".objects button").click()
    page.press_button("Gold")
    for leave in (lambda: page.open("balls.toml"), lambda: page.press_button("Start a patch from this model")):
        page.show("Patch")
        leave()
        expect(page.locator("dialog.question")).to_contain_text("Materials that you changed")
        page.press_button("Cancel")
    page.show("Scene")
    expect(page.get_by_role("button", name="Gold")).to_have_attribute("aria-pressed", "true")


def test_work_that_is_out_of_sight_or_off_the_disk_is_not_dropped_unasked(visit, patch_file, root):
    page = opened(visit, patch_file)
    patch_file.unlink()
    expect(page.locator(".banners")).to_contain_text("could not be reloaded")
    page.open(model_with_everything(root / "two scenes.glb").name)
    expect(page.locator("dialog.question")).to_contain_text("no longer in its file")
    page.press_button("Discard")

    scenes = page.get_by_role("combobox", name="Scene", exact=True)
    scenes.select_option(label="Pair")
    page.press_button("spike")
    page.press_button("Gold")
    scenes.select_option(index=0)
    expect(page.locator(".objects button")).to_have_text(["card"])
    page.open("wedge.obj")
    expect(page.locator("dialog.question")).to_contain_text("Materials that you changed")


def test_controls_go_back_while_the_studio_is_away(visit, restartable):
    page = visit("brdf", restartable.start())
    page.slider("X roughness").wait_for()
    page.show("Scene")
    page.press_button("out[0]")
    page.type_figure("Roughness", 0.7)
    page.get_by_role("button", name="Revert").wait_for()
    restartable.stop()
    expect(page.locator("#link")).to_contain_text("Cut off")
    page.hold_notices()
    page.drop({"late.obj": b""})
    notice, banner = (page.locator(each).bounding_box() for each in (".notice.refusal", "#link"))
    assert notice["y"] >= banner["y"] + banner["height"]

    page.type_figure("Roughness", 0.1)
    expect_figure(page, "Roughness", 0.7)
    page.get_by_role("switch", name="Show out[0]").click()
    expect(page.get_by_role("switch", name="Show out[0]")).to_be_checked()
    page.show("BRDF")
    page.get_by_role("combobox", name="Model").select_option("phong")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("kurt")


def test_a_figure_is_taken_whole_or_refused(visit):
    page = visit("brdf")
    page.type_figure("Light altitude", "12,5 °")
    for typed in ("1/3", "20 30", " "):
        page.type_figure("Light altitude", typed)
        page.expect_notice("refusal", f"“{typed}” is not a number")
        expect_figure(page, "Light altitude", 12.5)


def test_escape_abandons_a_half_typed_figure(visit):
    page = visit("brdf")
    page.type_figure("Light altitude", 12.345)
    page.keyboard.press("Enter")
    page.keyboard.type("7")
    page.keyboard.press("Escape")
    expect(page.locator(".slider:focus")).to_have_attribute("aria-valuenow", "12.345")


def test_typing_loses_neither_the_figure_nor_the_node_nor_the_files_form(visit, patch_file):
    patch_file.write_bytes(patch_file.read_bytes().replace(b"\n", b"\r\n"))
    patch_file.chmod(0o600)
    page = opened(visit, patch_file)
    page.type_figure("Segments", 12)
    page.keyboard.press("Backspace")
    page.node("looks", "[data-pin=roughness]").hover()
    page.press_button("Type the values: Roughness")
    page.choose("0.1 0.2")
    page.keyboard.press("Backspace")
    page.type_figure("Radius", 0.25, then="Control+s")
    page.expect_notice("done", "Saved")
    saved, data = Patch.load(patch_file), patch_file.read_bytes()
    assert [saved.get(pin) for pin in ("ball.radius", "ball.segments", "looks.roughness")] == [0.25, 12, [0.1, 0.2]]
    assert data.count(b"\n") == data.count(b"\r\n") and stat.S_IMODE(patch_file.stat().st_mode) == 0o600

    save_outside(patch_file, data.replace(b"0.25", b"0.35"))
    page.expect_notice("warning", "Undo brings back")
    for radius in (0.25, 0.4):
        page.press_button("Undo")
        expect_figure(page, "Radius", radius)


def test_a_wire_that_is_put_back_or_refused_changes_nothing(visit, patch_file):
    patch = Patch.load(patch_file)
    patch.connect(patch.add("Box", "box"), "out.mesh", join=True)
    patch.save(patch_file)
    page = opened(visit, patch_file)
    page.type_figure("Radius", 0.3)
    inlet = page.node("out", "[data-pin=mesh]")
    page.drag(inlet.locator(".socket"), MIDDLE, inlet, MIDDLE)
    page.hold_notices()  # Undo spares the last good edit for as long as the refusal is on show
    page.drag(page.node("ball", ".outlet"), MIDDLE, page.node("out", "[data-pin=material]"), MIDDLE)
    page.expect_notice("refusal", "takes a material")
    expect(page.locator(".node.failed")).to_have_count(0)
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+s")
    page.expect_notice("done", "Saved")
    saved = Patch.load(patch_file)
    assert saved.get("out.mesh") == [{"from": "ball"}, {"from": "box"}] and saved.get("ball.radius") == 0.3


@pytest.mark.parametrize("name", ["cut.wgsl", "cut.binary"])
def test_a_broken_model_leaves_the_one_before_as_it_was(visit, root, name):
    save_outside(root / name, MODEL.replace("p.tone", "p.tint"))
    page = visit("brdf")
    page.type_figure("X roughness", 0.7)
    page.open(name)
    for _ in range(2):
        expect(page.locator(".fault")).to_contain_text(f"{name}")
        expect(page.locator(".card.slot0 h3")).to_have_text("Akurt")
        expect_figure(page, "X roughness", 0.7)
        page.reload()
