"""In the browser: all that a model has can be seen, at any width and by keyboard alone."""

from pathlib import Path

import numpy as np
import pytest
from studio_helpers import MIDDLE, centre, colour_at, differing, model_with_everything

from burnish.images import decode_image
from burnish.patch import Patch

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect

FAULTS = (Path(__file__).parent / "unreadable.js").read_text()


def menu(page, name):
    return page.get_by_role("combobox", name=name, exact=True)


def tab_to(page, locator):
    for _ in range(150):
        if locator.evaluate("element => element == document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {locator}")


def test_a_models_alternatives_can_be_chosen_and_played(visit, root):
    model_with_everything(root / "everything.glb")
    page = visit("scene")
    page.get_by_role("switch", name="Shadows").uncheck()
    page.open("everything.glb")
    expect(page.locator(".objects button")).to_have_text(["card"])
    front = page.after(lambda: menu(page, "Camera").select_option(label="front"))
    assert colour_at(front, 0.5).argmax() == 0
    assert colour_at(page.after(lambda: menu(page, "Variant").select_option(label="blue")), 0.5).argmax() == 2

    menu(page, "Animation").select_option(label="Slide")
    moved = page.after(lambda: page.type_figure("Time", 1))
    assert centre(moved[..., 3])[0] > centre(front[..., 3])[0] + 0.05
    page.press_button("Play")
    expect(page.slider("Time")).not_to_have_attribute("aria-valuenow", "1")
    page.press_button("Pause")

    menu(page, "Scene").select_option(label="Pair")
    expect(page.locator(".objects button")).to_have_text(["card", "spike"])
    both = page.after(lambda: menu(page, "Camera").select_option(label="Default"))
    page.press_button("spike")
    expect(page.locator(".outline")).to_be_visible()
    assert page.after(page.get_by_role("switch", name="Show spike").uncheck)[..., 3].sum() < both[..., 3].sum()
    lying = page.after(lambda: page.press_button("Z is up"))
    assert lying[..., 3].any(1).sum() < 0.8 * both[..., 3].any(1).sum()
    expect(page.get_by_role("switch", name="Show spike")).not_to_be_checked()


def test_the_ground_has_a_height_and_keeps_its_shadow_during_an_edit(visit):
    page = visit("scene")
    page.get_by_role("combobox", name="Light").select_option("white")
    page.locator(".scene .picture").press("ArrowDown")
    touching = page.after(page.get_by_role("switch", name="Ground shadow").check)
    page.press_button("out[0]")
    page.slider("Roughness").wait_for()
    draft = page.draft(lambda: page.slider("Roughness").press("ArrowRight"))
    assert draft[..., 3].mean() == pytest.approx(touching[..., 3].mean(), rel=0.03)
    assert ((draft[..., 3] > 5) & (draft[..., 3] < 200)).mean() > 0.03

    lowered = page.after(lambda: page.type_figure("Ground height", -1.5))
    darkest = [np.percentile(alpha[(alpha > 0) & (alpha < 255)], 95) for alpha in (touching[..., 3], lowered[..., 3])]
    assert darkest[1] < darkest[0] / 2  # the shadows of balls that float are faint


def test_a_trace_refines_restarts_and_is_saved_denoised(visit):
    pytest.importorskip("mitsuba_oidn", reason="denoising is an extra")
    page = visit("scene")
    page.set_viewport_size({"width": 390, "height": 500})
    page.get_by_role("combobox", name="Light").select_option("studio")
    page.evaluate("counts = []; addEventListener('shown', ({ detail }) => counts.push(detail.samples))")
    expect(page.get_by_role("switch", name="Trace")).to_be_in_viewport()
    page.get_by_role("switch", name="Trace").check()
    noisy = page.after(lambda: page.type_figure("Samples", 4))
    expect(page.locator(".samples")).to_have_text("4 of 4 samples")
    smooth = page.after(page.get_by_role("switch", name="Denoise").check)
    assert page.evaluate("counts.slice(counts.indexOf(4))")[:2] == [4, None]
    assert np.abs(np.diff(smooth, axis=0)).sum() < np.abs(np.diff(noisy, axis=0)).sum()
    saved = decode_image(page.downloaded("Save picture"), "saved.png").astype(int)
    assert differing(saved, smooth) < 1e-3


def test_a_blank_patch_is_built_by_keyboard_alone(visit, root):
    page = visit("patch")
    tab_to(page, page.get_by_role("button", name="New blank patch"))
    page.keyboard.press("Enter")
    expect(page.locator(".node")).to_have_count(1)
    page.keyboard.press("a")
    page.choose("sphere")
    expect(page.node("sphere", ".outlet")).to_be_focused()
    page.keyboard.press("Enter")
    page.choose("mesh")
    expect(page.node("sphere", ".outlet")).to_be_focused()
    page.keyboard.press("Control+s")
    page.choose("by keys")
    expect(page.locator("#title")).to_have_text("by keys.toml")
    assert Patch.load(root / "by keys.toml").get("out.mesh") == {"from": "sphere"}


def test_a_folded_pin_takes_a_wire(visit):
    page = visit("patch")
    page.press_button("Add node")
    page.choose("LoadImage")
    page.node("load_image", ".outlet").hover()
    page.mouse.down()
    page.node("looks", "header").hover()
    page.node("looks", "[data-pin=normal_map]").hover()
    page.mouse.up()
    expect(page.node("looks", "[data-pin=normal_map]")).to_contain_text("load_image")
    page.drag(page.node("load_image", ".outlet"), MIDDLE, page.node("looks", "header"), MIDDLE)
    page.choose("emissive map")
    expect(page.node("looks", "[data-pin=emissive_map]")).to_contain_text("load_image")


def test_menus_keep_their_focus(visit):
    page = visit("brdf")
    tab_to(page, models := menu(page, "Model").first)
    page.keyboard.press("ArrowUp")
    expect(page.locator(".card.slot0 h3")).to_contain_text("cook-torrance")
    expect(models).to_be_focused()
    tab_to(page, onward := page.get_by_role("button", name="Next"))
    page.keyboard.press("Enter")
    expect(page.locator(".quiz small")).to_have_text("2 of 6")
    expect(onward).to_be_focused()
    page.get_by_role("button", name="Open…").press("Enter")
    page.locator("dialog input[type=text]").press("Escape")
    expect(page.get_by_role("button", name="Open…")).to_be_focused()


@pytest.mark.parametrize("width", [390, 1024, 2560])
def test_every_view_can_be_seen_and_read(visit, width):
    page = visit("scene")
    page.set_viewport_size({"width": width, "height": 760})
    page.press_button("out[0]")
    page.locator(".material summary").click()
    page.press_button("Light")
    for view, parts in {"Scene": [], "Patch": [".sheet"], "BRDF": [".lobes", ".polar .plot", ".albedo .plot"]}.items():
        page.show(view)
        if view == "BRDF":
            page.get_by_role("switch", name="Compare with another").check()
            expect(page.locator(".slot1 [data-law=energy]")).to_be_visible()
        for part in (".picture", *parts):
            box = page.locator(f"main > :not([hidden]) {part}").bounding_box()
            assert box["width"] > 200 and box["height"] > 100 and 0 <= box["x"] <= width + 1 - box["width"], part
        assert page.evaluate(FAULTS) == [], view


@pytest.mark.parametrize("width", [390, 1024])
def test_an_answers_explanation_comes_into_sight(visit, width):
    page = visit("brdf")
    page.set_viewport_size({"width": width, "height": 760})
    page.wait_for_selector("[data-law]")
    for name in ("Next", "Next", "Reciprocity"):
        page.press_button(name)
    page.wait_for_selector(".slot1[aria-busy=false] [data-law]")
    expect(page.locator(".explanation")).to_be_in_viewport(ratio=0.95)
