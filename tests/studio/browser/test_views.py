"""The three views, driven as a user would in headless Chromium."""

import shlex

import numpy as np
import pytest
from studio_helpers import MIDDLE, MODEL, brightness, centre, colour_at, differing, save_outside

from burnish.images import encode_image, read_image
from burnish.patch import Patch

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect


def test_scene_controls_change_the_picture_and_the_command_reproduces_it(visit, cli, tmp_path, monkeypatch):
    page = visit("scene")
    first, viewport = page.picture(), page.locator(".scene .picture")
    brighter = page.after(lambda: page.slide(page.get_by_role("slider", name="Exposure"), 0.6))
    assert brightness(brighter).mean() > 1.2 * brightness(first).mean()

    page.mouse.move(300, 300)
    nearer = page.after(lambda: page.mouse.wheel(0, -200))
    assert nearer[..., 3].sum() > 1.3 * first[..., 3].sum()
    panned = page.after(lambda: page.drag(viewport, MIDDLE, viewport, (0.6, 0.5), "right"))
    assert centre(panned[..., 3]) - centre(nearer[..., 3]) == pytest.approx([0.1, 0], abs=0.01)
    turned = page.after(lambda: page.drag(viewport, MIDDLE, viewport, (0.7, 0.6)))
    assert differing(turned, panned) > 0.02

    with page.expect_download() as saving:
        page.press_button("Save picture")
    saving.value.save_as(tmp_path / "saved.png")
    page.press_button("Copy command")
    expect(page.get_by_role("heading", name="Copied")).to_be_visible()
    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(page.evaluate("navigator.clipboard.readText()"))[1:]).status == 0
    assert np.array_equal(read_image("balls.png"), read_image("saved.png"))
    assert differing(read_image("saved.png").astype(int), turned) < 1e-3


def test_a_click_picks_the_object_whose_material_changes(visit):
    page = visit("scene")
    before, box = page.picture(), page.locator(".scene .picture").bounding_box()
    page.mouse.click(box["x"] + 0.61 * box["width"], box["y"] + box["height"] / 2)
    expect(page.locator(".subject b")).to_have_text("out[1]")
    golden = page.after(lambda: page.press_button("Gold"))
    assert colour_at(before, 0.61).argmax() == 2 and colour_at(golden, 0.61).argmin() == 2
    assert colour_at(golden, 0.39) == pytest.approx(colour_at(before, 0.39), abs=6)
    assert differing(page.after(lambda: page.slide(page.get_by_role("slider", name="Roughness"), 0.8)), golden) > 0.005
    assert differing(page.after(lambda: page.press_button("Revert")), before) < 1e-3

    albedo = page.after(lambda: page.press_button("Passes"))
    assert colour_at(albedo, 0.39) == pytest.approx([0xCC, 0x0D, 0x0D], abs=1)


def test_dropped_files_open_and_their_names_stay_text(visit):
    page = visit("scene")
    page.picture()
    page.get_by_role("switch", name="Shadows").uncheck()
    page.drop({"<b>cut.glb": b"glTF"})
    expect(page.locator(".notice.error")).to_contain_text("<b>cut.glb")
    page.after(lambda: page.drop({"<i>flat.obj": b"v -1 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n"}))
    expect(page.locator("#title")).to_have_text("<i>flat.obj")
    green = np.full((4, 8, 3), (0.05, 1, 0.05), np.float32)
    red, green, _ = colour_at(page.after(lambda: page.drop({"green.hdr": encode_image(green, ".hdr")})), 0.5)
    assert green > 2 * red


def test_a_patch_is_wired_saved_and_opened_again(visit, patch_file, cli, tmp_path):
    page = visit("patch")
    page.picture()
    first = page.after(lambda: page.open(patch_file.name))
    looks, row = page.locator("[data-name=looks]"), page.locator("[data-name=row]")
    expect(looks.locator("output")).to_have_text("2")

    green = page.after(lambda: looks.get_by_label("Base color 1 picker").fill("#00cc00"))
    assert colour_at(first, 0.36).argmax() == 0 and colour_at(green, 0.36).argmax() == 1
    shiny = page.after(lambda: page.slide(looks.get_by_role("slider", name="Metallic"), 0.7))
    assert differing(shiny, green) > 0.01
    assert differing(page.after(lambda: page.keyboard.press("Control+z")), green) < 1e-3

    page.press_button("Add node")
    page.after(lambda: page.choose("torus"))
    torus, inlet = page.locator("[data-name=torus]"), page.locator("[data-name=out] [data-pin=mesh] .socket")
    wired = page.after(lambda: page.drag(torus.locator(".outlet"), MIDDLE, inlet, MIDDLE))
    assert wired[..., 3].any(1).sum() < 0.6 * first[..., 3].any(1).sum()  # a torus is flatter than a ball
    page.locator("[data-name=ball] header b").click()
    page.after(lambda: page.keyboard.press("Delete"))
    page.after(lambda: page.drag(row.locator("header"), (0.1, 0.5), row.locator("header"), (0.3, 1.5)))

    page.press_button("Save patch")
    page.expect_notice("done", "Saved")
    saved = Patch.load(patch_file)
    assert saved.get("out.mesh") == {"from": "torus"} and saved.get("looks.base_color") == ["#00cc00", "#0d0dcc"]
    assert set(saved.layout) == set(saved.nodes) == {"looks", "row", "view", "lamp", "dark", "out", "torus"}
    assert "# red, then blue" in saved.text and saved.text.startswith("# Two balls")
    assert cli("render", patch_file, "--size", len(wired), "-o", tmp_path / "out.png").status == 0
    assert differing(read_image(tmp_path / "out.png").astype(int), wired) < 1e-3

    place = row.evaluate("node => node.style.translate")
    page.reload()
    assert differing(page.picture(), wired) < 1e-3
    assert row.evaluate("node => node.style.translate") == place


def test_errors_show_on_their_node_and_outside_edits_are_kept(visit, patch_file):
    page = visit("patch")
    page.picture()
    good, text = page.after(lambda: page.open(patch_file.name)), patch_file.read_text()
    kept = page.after(lambda: save_outside(patch_file, text.replace("roughness = 0.5", "roughness = 5").encode()))
    expect(page.locator("[data-name=looks] .problem")).to_contain_text("roughness must be")
    assert differing(kept, good) < 1e-3

    page.after(lambda: save_outside(patch_file, text.encode()))
    page.after(lambda: page.slide(page.get_by_role("slider", name="Roughness"), 0.2))
    save_outside(patch_file, (text + "# theirs\n").encode())
    expect(page.locator(".banners")).to_contain_text("unsaved edits")
    page.press_button("Save patch")
    page.press_button("Cancel")
    page.press_button("Reload the file")
    expect(page.get_by_role("slider", name="Roughness")).to_have_attribute("aria-valuenow", "0.5")
    assert patch_file.read_text().endswith("# theirs\n")


def test_the_sun_the_light_and_the_parameters_drive_the_brdf_view(visit):
    page = visit("brdf")
    first, lit = page.picture(), page.locator(".lit .picture")
    moved = page.after(lambda: page.drag(lit, MIDDLE, lit, (0.7, 0.7)))
    assert (centre(brightness(first)) < 0.5).all() and (centre(brightness(moved)) > 0.5).all()
    assert -80 < float(page.slider("Light azimuth").get_attribute("aria-valuenow")) < -10

    lobe, light = page.locator(".lobes canvas"), page.locator(".polar polyline.incoming")
    ray = light.get_attribute("points")
    page.after(lambda: page.drag(lit, MIDDLE, lit, (0.55, 0.55)))
    expect(light).not_to_have_attribute("points", ray)
    for action in (
        lambda: page.drag(lit, MIDDLE, lit, (0.4, 0.7)),
        lambda: page.slide(page.get_by_role("slider", name="Light altitude"), 0.7),
        lambda: page.drag(lobe, MIDDLE, lobe, (0.8, 0.6)),
    ):
        before = lobe.evaluate("canvas => canvas.toDataURL()")
        action()
        page.wait_for_function("old => document.querySelector('.lobes canvas').toDataURL() != old", arg=before)

    moved = page.picture()
    page.get_by_role("switch", name="Isotropic").check()
    along, across = (page.get_by_role("slider", name=f"{axis} roughness") for axis in "XY")
    assert differing(page.after(lambda: page.slide(across, 0.6)), moved) > 0.005
    assert along.get_attribute("aria-valuenow") == across.get_attribute("aria-valuenow") != "0.3"
    expect(page.locator(".slot0 [data-law=reciprocity]")).to_have_attribute("data-holds", "true")
    assert page.locator(".slot0 .formulas img").first.evaluate("image => image.naturalWidth") > 100


def test_an_answer_explains_itself_and_sets_the_controls(visit):
    page = visit("brdf")
    page.picture()
    page.press_button("Next")
    page.press_button("Next")
    page.press_button("Reciprocity")
    expect(page.locator(".explanation")).to_contain_text("Not quite")
    expect(page.locator(".slot0 [data-law=reciprocity]")).to_have_attribute("data-holds", "false")
    expect(page.locator(".slot1 [data-law=reciprocity]")).to_have_attribute("data-holds", "true")
    expect(page.locator(".slot1").get_by_role("switch", name="Normalised")).to_be_checked()
    expect(page.locator(".albedo .curve")).to_have_count(2)
    page.press_button("Snell's law")
    expect(page.locator(".explanation b")).to_have_text("Right")


def test_a_model_file_reloads_with_its_errors_in_place(visit, root):
    save_outside(root / "mine.wgsl", MODEL.encode())
    page = visit("brdf")
    page.picture()
    page.open("mine.wgsl")
    expect(page.get_by_role("slider", name="Tone")).to_be_visible()
    grey = page.picture()
    kept = page.after(lambda: save_outside(root / "mine.wgsl", MODEL.replace("p.tone", "p.tint").encode()))
    expect(page.locator(".fault .faulty")).to_contain_text("7    return Lobes(p.tint")
    assert differing(kept, grey) < 1e-3
    brighter = page.after(lambda: save_outside(root / "mine.wgsl", MODEL.replace(" / PI", "").encode()))
    expect(page.locator(".slot0 [data-law=energy]")).to_have_attribute("data-holds", "false")
    assert brightness(brighter).mean() > 1.2 * brightness(grey).mean()


def test_a_view_is_kept_and_a_spread_is_typed(visit):
    page = visit("patch")
    page.picture()
    viewport, looks = page.locator(".preview .picture"), page.locator("[data-name=looks]")
    turned = page.after(lambda: page.drag(viewport, MIDDLE, viewport, (0.8, 0.6)))
    page.after(lambda: page.press_button("Keep this view"))
    expect(page.get_by_role("button", name="Keep this view")).to_be_hidden()
    assert differing(page.picture(), turned) < 1e-3

    looks.locator("[data-pin=roughness]").hover()
    page.press_button("Type the values: Roughness")
    page.choose("0.1 0.2 0.3")
    expect(looks.locator("output")).to_have_text("3")
    inlet = page.locator("[data-name=out] [data-pin=material] .socket")
    page.drag(inlet, MIDDLE, page.locator(".sheet"), (0.95, 0.05))
    expect(page.locator(".wires path")).to_have_count(5)
