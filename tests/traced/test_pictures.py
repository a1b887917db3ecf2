"""The camera, the film, and what a render promises: its passes, its seed, its progress."""

import sys

import numpy as np
import pytest
from simple_scenes import ABOVE, FRONT, left_half_solid, matte, quad, scene_of, unlit
from traced_scenes import WHITE, chalk, patchy_sky, traced

import burnish as bn
from burnish.rendering.options import LIGHT_PARTS
from burnish.rendering.traced import wavefront

CAMERA = bn.Camera.look_at((0, 1.5, 3), (0, 0.3, 0))
TRACED = {"quality": "traced", "size": 24, "samples": 8}


def two_models():
    """Its paths go to and fro between two kernels."""
    ball = bn.Sphere(0.5, 16), bn.PbrMaterial(base_color=(0.8, 0.3, 0.2), roughness=0.3, emissive=0.1), (0, 0.5, 0)
    return scene_of((bn.Plane(3), matte(0.7)), ball, bn.DirectionalLight(), environment=WHITE)


def test_a_seed_gives_the_same_pixels_whatever_the_tiles_and_passes(monkeypatch):
    scene, options = two_models(), {**TRACED, "passes": ["radiance"], "samples": 20}
    first = bn.render(scene, CAMERA, **options)
    assert first.samples == 20
    assert not np.array_equal(bn.render(scene, CAMERA, seed=1, **options).radiance, first.radiance)
    for name in ("_CPU", "_INTEGRATED", "_DISCRETE"):
        monkeypatch.setattr(wavefront, name, wavefront.Budget(1500, getattr(wavefront, name).least_slots, 3, 1, 2))
    with bn.Renderer() as renderer:
        assert np.array_equal(
            list(renderer.render_views(scene, [FRONT, CAMERA], **options))[1].radiance, first.radiance
        )
        frames = list(renderer.render_progressive(scene, CAMERA, **options))
    assert frames[0].samples == 1
    assert np.all(np.diff([frame.samples for frame in frames]) > 0)
    assert np.array_equal(frames[-1].radiance, first.radiance)


def test_data_passes_are_the_rasterisers_and_the_parts_add_up():
    data = ["depth", "id", "normal"]
    frame = bn.render(two_models(), CAMERA, passes=["radiance", *data, *LIGHT_PARTS], **TRACED)
    drawn = bn.render(two_models(), CAMERA, size=24, passes=data)
    assert all(np.array_equal(frame.passes[name], drawn.passes[name]) for name in data)
    assert sum(frame.passes[name] for name in LIGHT_PARTS) == pytest.approx(frame.radiance[..., :3], abs=1e-5)
    assert frame.direct_diffuse[-3, 12] == pytest.approx(0.7 * 0.8 / np.linalg.norm((0.4, 0.8, 0.45)), rel=0.15)
    assert frame.direct_specular[-3, 12].max() < 1e-6 < frame.indirect_specular[frame.id == 2].mean()
    assert frame.emission[10, 12] == pytest.approx(0.1)


def test_progress_rises_to_its_total_and_may_stop_the_render():
    scene, heard = two_models(), []
    expected = traced(scene, CAMERA, progress=lambda *counts: heard.append(counts))
    assert heard == sorted(heard)
    assert (heard[0], heard[-1]) == ((0, 16 * 16 * 32), (16 * 16 * 32,) * 2)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        traced(scene, CAMERA, progress=interrupt)
    assert np.array_equal(traced(scene, CAMERA), expected)


def test_a_time_limit_gives_a_whole_picture_with_fewer_samples():
    frame = bn.render(two_models(), CAMERA, **{**TRACED, "samples": 1 << 20}, passes=["radiance"], time_limit=0)
    assert frame.samples == 1
    assert frame.radiance == pytest.approx(traced(two_models(), CAMERA, 24, 1))


def test_clamp_bounds_what_a_path_adds():
    assert traced(two_models(), CAMERA, clamp=0.25)[..., :3].max() == pytest.approx(0.25)


@pytest.mark.parametrize(
    "wrong", [{"samples": 0}, {"samples": 2**21}, {"bounces": -1}, {"bounces": 2000}, {"clamp": 0}]
)
def test_counts_out_of_range_are_refused(wrong):
    with pytest.raises(bn.BurnishError, match=rf"{next(iter(wrong))} must be .*(1 to 1048576|0 to 1024|up), not"):
        bn.render(two_models(), quality="traced", **wrong)


def test_denoising_brings_a_noisy_picture_closer(monkeypatch):
    scene = scene_of((bn.Plane(3), matte(0.7)), (bn.Box(), matte(0.5), (0, 0.5, 0)), environment=patchy_sky())
    truth = traced(scene, CAMERA, 32, 128)
    noisy, clean = (traced(scene, CAMERA, 32, 2, denoise=denoise) for denoise in (False, True))
    inside = truth[..., 3] == 1
    assert np.abs(clean - truth)[inside].mean() < 0.6 * np.abs(noisy - truth)[inside].mean()
    assert not clean[noisy[..., 3] == 0].any()
    monkeypatch.setitem(sys.modules, "mitsuba_oidn", None)
    with pytest.raises(bn.BurnishError, match=r"burnish\[denoise\]"):
        traced(scene, CAMERA, denoise=True)


@pytest.mark.parametrize("size", [1, 2, (24, 1)], ids=str)
def test_denoising_keeps_the_light_of_a_narrow_picture(size):
    scene = scene_of((quad(-99, 99, -9, 9), matte(0.5)), environment=patchy_sky())
    noisy, clean = (traced(scene, FRONT, size, 16, denoise=denoise)[..., :3] for denoise in (False, True))
    assert clean.mean() == pytest.approx(noisy.mean(), rel=0.05)


def test_denoising_keeps_a_clean_outline_and_smooths_a_blurred_one():
    scene = scene_of((quad(0.03, 9, -9, 9), matte(0.5)), environment=patchy_sky())
    sharp, clean = (traced(scene, FRONT, 32, 256, denoise=denoise) for denoise in (False, True))
    assert np.array_equal(clean[..., 3], sharp[..., 3])
    assert clean[:, 16, 0].mean() == pytest.approx(sharp[:, 16, 0].mean(), rel=0.01)
    camera = bn.Camera.look_at((0, 0, 5), (0, 0, 0), 23, aperture=1.5, focus=2.5)
    noisy, clean = (traced(scene, camera, 32, 4, denoise=denoise)[..., 3] for denoise in (False, True))
    assert clean.std(0).mean() < 0.5 * noisy.std(0).mean()
    assert clean.mean() == pytest.approx(noisy.mean(), abs=0.01)


@pytest.mark.parametrize(
    "background", ["transparent", "env", (0.2, 0.4, 1), np.full((24, 24, 3), 77, np.uint8)], ids=str
)
def test_backgrounds_and_tone_are_the_rasterisers(background):
    scene = scene_of((quad(-0.5, 0.5, -0.5, 0.5), unlit((0.9, 0.5, 0.1))), environment=WHITE, background=background)
    drawn = bn.render(scene, FRONT, size=24, exposure=0.5, quality="draft").rgba
    assert np.abs(bn.render(scene, FRONT, exposure=0.5, **TRACED).rgba.astype(int) - drawn).max() <= 1


def test_an_edge_is_box_filtered_and_blurs_by_the_circle_of_confusion():
    scene = scene_of((quad(0.03, 9, -9, 9), unlit()), environment=WHITE)
    assert traced(scene)[:, 7:10, 3].mean(0) == pytest.approx([0, 0.76, 1], abs=0.01)
    for focus, blur in ((5, 0), (2.5, 0.8)):
        camera = bn.Camera.look_at(
            (0.03, 0, 5), (0.03, 0, 0), np.degrees(2 * np.arctan(0.2)), aperture=0.8, focus=focus
        )
        x = np.clip((np.arange(16) - 7.5) / 8 / max(blur / 2, 1e-9), -1, 1)
        of_disc = 0.5 + (x * np.sqrt(1 - x * x) + np.arcsin(x)) / np.pi
        assert traced(scene, camera)[..., 3].mean(0) == pytest.approx(of_disc, abs=0.03)


def test_back_faces_are_unseen_and_lines_are_drawn():
    line = bn.Mesh([(-1, 0.06, 0), (1, 0.06, 0)], mode="lines")
    scene = scene_of((quad(z=1), unlit(), bn.transform(rotate=(0, 180, 0))), (line, unlit()), environment=WHITE)
    alpha = traced(scene)[..., 3]
    assert alpha[7].min() > 0.5
    assert alpha[:6].max() == 0


def test_an_empty_scene_shows_its_background():
    assert (traced(bn.Scene(background=(1, 0, 0))) == (1, 0, 0, 1)).all()


def test_cut_outs_and_blended_surfaces_pass_their_share_of_rays():
    sheet = bn.transform((0, 1, 0), scale=4)
    scene = scene_of(
        (bn.Plane(4), chalk(1, base_color_map=np.ones((1, 1, 3)))), bn.DirectionalLight(direction=(0, -1, 0))
    )
    cover = scene.add(bn.Plane(), chalk(0, base_color_map=left_half_solid(), alpha_mode="mask"), sheet)
    picture = traced(scene, ABOVE)[..., 0]
    assert (picture[:, :8].max(), picture[:, 8:].min()) == pytest.approx((0, 1), abs=1e-3)
    cover.material = cover.material.replace(alpha_mode="blend", opacity=0.4)
    assert traced(scene, ABOVE)[:, :8, 0].mean() == pytest.approx(0.6**2, abs=0.02)


def test_the_ground_is_as_opaque_as_the_light_that_it_loses():
    sun, sky = bn.DirectionalLight(direction=(1, -1, 0), intensity=np.pi * np.sqrt(2)), bn.HemisphereLight(sky=3)
    scene = scene_of((bn.Plane(1), matte(0), (-9, 9, 0)), sun, ground=bn.Ground(height=0, strength=0.8))
    picture = traced(scene, ABOVE)
    assert picture[7:9, 7:9] == pytest.approx(np.broadcast_to((0, 0, 0, 0.8), (2, 2, 4)), abs=1e-3)
    assert picture[:5].max() == 0
    scene.add(sky)
    assert traced(scene, ABOVE)[7:9, 7:9, 3] == pytest.approx(0.8 / 4, abs=0.02)
