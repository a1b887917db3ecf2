"""In the browser: what is on show is how things are, or says that it is not."""

import math

import pytest
from studio_helpers import MIDDLE, MODEL, colour_at, differing, plain_image, save_outside, textured

from burnish.patch import Patch, node
from burnish.patch.registry import NODE_TYPES

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect

RED, GREEN = (1, 0.05, 0.05), (0.05, 1, 0.05)


def test_a_drop_is_used_whole_and_its_files_are_followed(visit, root):
    page = visit("scene")
    page.get_by_role("switch", name="Shadows").uncheck()
    litter = {"._card.obj": b"\0\5", "pyproject.toml": b"[project]\n", "spare.stl": b"solid\n"}
    page.drop(textured("card", "maps/Paint.png") | litter | {"dusk.hdr": plain_image(1, ".hdr")})
    page.expect_notice("warning", "listed under Open…: spare.stl.")
    expect(page.get_by_role("combobox", name="Light")).to_have_value("uploads/card/dusk.hdr")
    page.picture()

    assert colour_at(page.after(lambda: page.drop({"paint.png": plain_image(RED)})), 0.5).argmax() == 0
    texture, sky = root / "uploads/card/maps/Paint.png", root / "uploads/card/dusk.hdr"
    assert colour_at(page.after(lambda: save_outside(texture, plain_image(1))), 0.5).min() > 200
    assert colour_at(page.after(lambda: save_outside(sky, plain_image(GREEN, ".hdr"))), 0.5).argmax() == 1

    save_outside(root / "uploads/card/card.obj", "")
    expect(page.locator(".scene .captions")).to_contain_text("The picture is from before that")
    page.press_button("Copy command")
    expect(page.locator(".notice.error")).to_contain_text("Mend that first")


def test_no_file_of_a_drop_is_passed_over_in_silence(visit):
    page = visit("scene")
    expect(page.locator("#title")).to_have_text("balls.toml")
    page.drop(textured("tile", "glaze.png"))
    expect(page.locator("#title")).to_have_text("tile.obj")
    page.drop({"glaze.png": plain_image(RED), "._glaze.png": b"", "noon.hdr": plain_image(1, ".hdr"), "old.png": b""})
    page.expect_notice("warning", "left out: old.png.")
    expect(page.get_by_role("combobox", name="Light")).to_have_value("uploads/noon/noon.hdr")
    page.drop({"chair.fbx": b"", "oak.png": plain_image(1)})
    page.expect_notice("warning", "Opened oak.png. The studio cannot open chair.fbx.")


def test_the_scene_view_says_when_a_patch_has_gone_wrong(visit, patch_file, root):
    save_outside(root / "worn.wgsl", MODEL)
    patch = Patch.load(patch_file)
    patch.connect(patch.add("CustomMaterial", "custom", model="worn.wgsl"), "out.material")
    patch.save(patch_file)
    page = visit("scene")
    page.open(patch_file.name)
    expect(page.locator("#title")).to_have_text(patch_file.name)
    save_outside(root / "worn.wgsl", MODEL.replace("p.tone", "p.tint"))
    expect(page.locator(".scene .picture")).to_have_attribute("data-state", "failed")
    page.press_button("Copy command")
    page.expect_notice("error", "Mend that first")
    (root / "worn.wgsl").unlink()
    expect(page.locator(".scene .captions")).to_contain_text("from before an error in the patch")


def test_leaving_the_scene_view_just_after_choosing_an_object_is_no_error(visit):
    page = visit("scene")
    page.get_by_role("button", name="out[0]", exact=True).evaluate(
        "button => (button.click(), document.querySelector('#views :last-child').click())"
    )
    page.wait_for_selector("[data-law]")
    assert page.evaluate("noticed") == []


def test_the_studio_can_start_on_an_hdri(visit, restartable, root):
    save_outside(root / "sunrise.exr", plain_image(RED, ".exr"))
    page = visit("scene", restartable.start("sunrise.exr"))
    expect(page.get_by_role("combobox", name="Light")).to_have_value("sunrise.exr")
    expect(page.locator("#title")).to_have_text("Demo scene")
    expect(page.locator(".notice.error")).to_have_count(0)


def test_a_heavy_node_says_so_and_undo_frees_the_picture(visit):
    page = visit("patch")
    light = page.picture()
    page.node("row", "[data-pin=count]").hover()
    page.press_button("Type the values: Count")
    page.choose("300 1 300")
    expect(page.node("row", ".heavy")).to_contain_text("90,000 objects")
    expect(page.locator(".preview .captions")).to_contain_text("sketch")
    expect(page.locator(".preview .picture")).to_have_attribute("data-state", "refining")
    assert differing(page.after(lambda: page.press_button("Undo")), light) < 1e-3
    expect(page.node("row", ".heavy")).to_be_hidden()


def test_undo_stops_an_evaluation_that_would_not_end(visit, patch_file, monkeypatch):
    @node
    def Dawdle(steps: int = 0) -> float:
        return float(sum(math.sin(step) for step in range(steps)))

    monkeypatch.setitem(NODE_TYPES, "Dawdle", NODE_TYPES.pop("Dawdle"))  # for this test only
    patch_file.write_text(patch_file.read_text() + '[nodes.slow]\ntype = "Dawdle"\n')
    page = visit("patch")
    page.open(patch_file.name)
    page.type_figure("Steps", 10**10)
    page.press_button("Undo")
    expect(page.slider("Steps")).to_have_attribute("aria-valuenow", "0")
    expect(page.locator(".notice")).to_have_count(0)


def test_the_brdf_view_plots_channels_and_dims_what_does_nothing(visit):
    page = visit("brdf")
    page.picture()
    expect(page.locator(".albedo .curve")).to_have_count(3)
    page.get_by_role("combobox", name="Visibility").select_option("max")
    expect(page.locator(".slot0 .idle")).to_have_count(1)
    expect(page.locator(".slot0 .idle")).to_contain_text("Exponent")
    page.get_by_role("switch", name="Compare with another").check()
    expect(page.locator(".slot1 [data-law=energy] span")).to_be_visible()

    page.drop({"own.wgsl": MODEL.replace("tone", "model").encode()})
    expect(page.locator("aside .slot0")).to_contain_text("saving your original does not reload it")
    page.after(lambda: page.type_figure("Model", 0.9))


def test_pins_show_their_own_values_and_a_kept_view_its_own_lens(visit, patch_file, root):
    for name, default in (("dull", "0.25"), ("bright", "0.75")):
        save_outside(root / f"{name}.wgsl", MODEL.replace("= 0.5", f"= {default}"))
    patch = Patch.load(patch_file)
    patch.add("CustomMaterial", "custom", model="dull.wgsl")
    patch.set("view.height", 3)
    patch.save(patch_file)
    page = visit("patch")
    page.open(patch_file.name)
    expect(page.slider("Tone")).to_have_attribute("aria-valuenow", "0.25")
    page.node("custom", "[data-pin=model]").hover()
    page.press_button("Type the values: Model")
    expect(page.locator("dialog input")).to_have_value("dull.wgsl")
    page.choose('"bright.wgsl"')
    expect(page.slider("Tone")).to_have_attribute("aria-valuenow", "0.75")

    page.picture()
    viewport = page.locator(".preview .picture")
    page.drag(viewport, MIDDLE, viewport, (0.8, 0.6))
    turned = page.after(lambda: viewport.press("+"))
    page.press_button("Keep this view")
    expect(page.slider("Height")).to_have_attribute("aria-valuenow", "2.6087")
    expect(page.get_by_role("button", name="Keep this view")).to_be_hidden()
    assert differing(page.picture(), turned) < 1e-3


def test_a_black_part_of_the_light_is_explained(visit):
    page = visit("scene")
    page.get_by_role("switch", name="Shadows").uncheck()
    page.open("wedge.obj")
    expect(page.locator("#title")).to_have_text("wedge.obj")
    assert page.after(lambda: page.press_button("Light")).max() > 50
    page.press_button("Direct diffuse")
    expect(page.locator(".scene .captions")).to_contain_text("no lamps")
    page.press_button("Copy command")
    expect(page.locator("dialog")).not_to_contain_text("the same picture")
