import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from cube_reference import cube_texels, level_error, mean_of, nearest, read_ktx1, read_ktx2
from ibl_reference import convolve, light_of, look_up, patchy_sky, random_directions, relative_rms, texels

import burnish as bn
from burnish.baking.table import brdf_table
from burnish.ibl.spectrum import Spectrum
from burnish.images import read_image, write_image

AXES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
COLOURS = np.array([(1, 0, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (0, 0, 1), (1, 1, 0)], float)


def bake(pixels, folder, **options):
    return bn.bake(bn.Environment(pixels), folder, **{"size": 32, "preview": False} | options)


def polynomials(directions):
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.stack([x**0, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y], -1)


def orthonormal(directions):
    return polynomials(directions) * [0.282095, *[0.488603] * 3, 1.092548, 1.092548, 0.315392, 1.092548, 0.546274]


def sunny(row=150, radiance=1e6):
    pixels = np.full((512, 1024, 3), 0.5, np.float32)
    pixels[row, 300] = radiance
    return pixels


def true_mean(pixels):
    return np.tensordot(texels(*pixels.shape[:2])[1], pixels, 2) / (4 * np.pi)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_constant_bakes_to_itself_with_the_default_files(tmp_path):
    manifest = bn.bake(bn.Environment(np.full((4, 8, 3), (0.25, 1, 3))), tmp_path)
    assert sorted(snapshot(tmp_path)) == sorted([*manifest["files"], "ibl.json"])
    assert json.loads((tmp_path / "ibl.json").read_text()) == manifest
    assert manifest["roughness"] == pytest.approx(np.arange(7) / 6)
    levels = read_ktx2(tmp_path / "specular.ktx2")
    assert [level.shape[1] for level in levels] == [256, 128, 64, 32, 16, 8, 4]
    for cube in levels + read_ktx2(tmp_path / "diffuse.ktx2") + read_ktx2(tmp_path / "skybox.ktx2"):
        assert np.all(cube == (0.25, 1, 3))
    assert polynomials(AXES) @ manifest["irradiance"] == pytest.approx(np.tile((0.25, 1, 3), (6, 1)), rel=1e-4)
    assert read_image(tmp_path / "brdf.png").dtype == np.uint16
    assert read_image(tmp_path / "preview.png").std() > 10


def test_levels_keep_a_suns_energy_and_show_no_fireflies(tmp_path):
    pixels = sunny()
    with pytest.warns(bn.BurnishWarning, match=r"(level 0|skybox) .* loses \d+\.\d% .*--extract-sun"):
        manifest = bake(pixels, tmp_path, size=256)
    directions, solid_angles = texels(512, 1024)
    for level, roughness in zip(read_ktx2(tmp_path / "specular.ktx2")[1:], manifest["roughness"][1:], strict=True):
        assert mean_of(level) == pytest.approx(true_mean(pixels), rel=0.02)
        # The sun's share has a closed form, so every texel is checked, those at the seams too.
        cosines, rings = np.maximum(cube_texels(level.shape[1])[0] @ directions[150, 300], 0), np.linspace(0, 1, 10**5)
        lobe = [c / ((1 + c) / 2 * (roughness**4 - 1) + 1) ** 2 for c in (cosines, rings)]
        expected = 0.5 + 1e6 * solid_angles[150, 300] * lobe[0] / (2 * np.pi * np.trapezoid(lobe[1], rings))
        assert relative_rms(level[..., 0], expected) < 0.02
        assert np.quantile(np.abs(level[..., 0] / expected - 1), 0.99) < 0.15
        assert np.abs(level[..., 0] / expected - 1).max() < 0.3


@pytest.mark.parametrize("row", [2, 100, 256])
def test_every_level_of_a_small_full_chain_keeps_the_mean(tmp_path, row):
    pixels = sunny(row)
    bake(pixels, tmp_path, size=16, levels=5)
    for level in read_ktx2(tmp_path / "specular.ktx2"):
        assert mean_of(level) == pytest.approx(true_mean(pixels), rel=0.02)


@pytest.mark.filterwarnings("ignore::burnish.BurnishWarning")
@pytest.mark.parametrize("name", ["interior.exr", "rooitou_park_1k.hdr", "studio_small_03_1k.hdr", "sunrise.exr"])
def test_corpus_levels_match_brute_force(corpus, tmp_path, name):
    environment = bn.Environment.load(corpus / "environments" / name)
    manifest = bn.bake(environment, tmp_path, preview=False)
    for level, roughness in zip(read_ktx2(tmp_path / "specular.ktx2")[1:], manifest["roughness"][1:], strict=True):
        assert level_error(level, environment.pixels, roughness, 6) < 0.02


@pytest.mark.parametrize(
    ("name", "lobe"),
    [
        ("charlie", lambda c, r: c * np.sin(np.arccos(c) / 2) ** (1 / r**2)),
        ("blinn", lambda c, r: c * np.cos(np.arccos(c) / 2) ** (2 / r**4 - 2)),
        ("phong", lambda c, r: c * c ** ((2 / r**4 - 2) / 4)),
    ],
)
def test_other_lobes_match_brute_force(tmp_path, name, lobe):
    pixels = patchy_sky()
    manifest = bake(pixels, tmp_path, lobe=name, size=64, levels=4, quality="draft")
    for level, roughness in zip(read_ktx2(tmp_path / "specular.ktx2")[1:], manifest["roughness"][1:], strict=True):
        assert level_error(level, pixels, roughness, 40, lobe=lobe) < 0.02
    assert ("shininess" in manifest) == (name != "charlie")


def test_harmonics_are_the_projection_and_deringing_ends_negative_light(tmp_path):
    pixels = patchy_sky()
    directions, solid_angles = texels(128, 256)
    expected = np.einsum("ij,ijk,ijc->kc", solid_angles, orthonormal(directions), pixels)
    assert bake(pixels, tmp_path)["sh"] == pytest.approx(expected, abs=2e-3)
    plain, calm = (bake(sunny() - 0.5, tmp_path, dering=dering) for dering in (False, True))
    assert plain["sh"] == calm["sh"]
    assert (polynomials(directions) @ plain["irradiance"]).min() < -0.2
    assert abs((polynomials(directions) @ calm["irradiance"]).min()) < 0.02


def test_a_patch_peaks_in_one_direction_everywhere(tmp_path):
    toward, directions = random_directions(1, seed=4)[0], texels(128, 256)[0]
    manifest = bake(np.dstack([directions @ toward > 0.99] * 3) * 50.0, tmp_path)
    assert directions.reshape(-1, 3)[(orthonormal(directions) @ manifest["sh"])[..., 0].argmax()] @ toward > 0.999
    for cube in read_ktx2(tmp_path / "diffuse.ktx2")[0], read_ktx2(tmp_path / "specular.ktx2")[1]:
        assert cube_texels(cube.shape[1])[0].reshape(-1, 3)[cube[..., 0].argmax()] @ toward > 0.995


@pytest.mark.parametrize(
    ("engine", "lookup", "middle"),
    [
        ("generic", lambda x, y, z: (x, y, z), 0.5),
        ("bevy", lambda x, y, z: (x, y, -z), 0.5),
        ("three", lambda x, y, z: (-x, y, z), 1 - 0.5**0.5),
        ("filament", lambda x, y, z: (-z, y, x), 1 - 0.5**0.5),
    ],
)
def test_six_colours_lie_on_their_axes_under_each_engines_rule(tmp_path, engine, lookup, middle):
    manifest = bake(COLOURS[(texels(64, 128)[0] @ AXES.T).argmax(-1)], tmp_path, engine=engine, levels=3)
    cube = read_ktx1(tmp_path / "ibl.ktx")[2][0] if engine == "filament" else read_ktx2(tmp_path / "specular.ktx2")[0]
    stated = np.array(manifest["axes"]["cube_from_world"]) @ manifest["axes"]["world_from_panorama"]
    for axis, colour in zip(AXES, COLOURS, strict=True):
        assert nearest(cube, lookup(*axis)) == pytest.approx(colour)
        assert stated @ axis == pytest.approx(lookup(*axis))
    assert manifest["roughness"] == pytest.approx([0, middle, 1])


def test_the_sun_leaves_the_maps_as_a_light(tmp_path):
    sun = bake(sunny(), tmp_path, extract_sun=True)["sun"]
    directions, solid_angles = texels(512, 1024)
    assert sun["direction"] == pytest.approx(directions[150, 300], abs=1e-4)
    assert sun["irradiance"] == pytest.approx([1e6 * solid_angles[150, 300]] * 3, rel=0.005)
    assert mean_of(read_ktx2(tmp_path / "diffuse.ktx2")[0]) == pytest.approx(0.5, rel=0.005)
    with pytest.warns(bn.BurnishWarning, match="no sun"):
        assert bake(np.ones((4, 8, 3)), tmp_path, extract_sun=True)["sun"] is None


@pytest.mark.parametrize(("roughness", "n_dot_v"), [(40, 100), (64, 20), (127, 127), (100, 5)])
def test_the_table_matches_a_plain_integral(roughness, n_dot_v):
    directions, solid_angles = (part[:256] for part in texels(512, 1024))
    a2, nv, nl = ((roughness + 0.5) / 128) ** 4, (n_dot_v + 0.5) / 128, directions[..., 1]
    view = np.array([np.sqrt(1 - nv * nv), nv, 0])
    h = (directions + view) / np.linalg.norm(directions + view, axis=-1, keepdims=True)
    visibility = 0.5 / (nl * np.sqrt(a2 + (1 - a2) * nv**2) + nv * np.sqrt(a2 + (1 - a2) * nl**2))
    lobe = a2 / np.pi / (h[..., 1] ** 2 * (a2 - 1) + 1) ** 2 * visibility * nl * solid_angles
    total, bias = lobe.sum(), (lobe * (1 - h @ view) ** 5).sum()
    power = a2**-0.5
    sheen = (2 + power) / (2 * np.pi) * (1 - h[..., 1] ** 2) ** (power / 2) / (4 * (nl + nv - nl * nv))
    expected = [total - bias, bias, (sheen * nl * solid_angles).sum()]
    assert brdf_table(False, True)[roughness, n_dot_v] == pytest.approx(expected, abs=0.004)
    assert brdf_table(True, False)[roughness, n_dot_v] == pytest.approx([bias, total, 0], abs=0.004)


def test_faces_and_panoramas_hold_the_same_light(tmp_path):
    pixels = 1 + 0.9 * texels(64, 128)[0]
    bake(pixels, tmp_path, format="exr", engine="bevy")
    assert read_image(tmp_path / "specular_1_ny.exr") == pytest.approx(
        read_ktx2(tmp_path / "specular.ktx2")[1][3], rel=1e-3
    )
    bake(pixels, tmp_path, format="hdr-panorama", engine="bevy")
    assert read_image(tmp_path / "skybox.hdr") == pytest.approx(pixels, abs=0.03)
    assert not list(tmp_path.glob("*_ny.exr"))


@pytest.mark.parametrize("engine", ["generic", "bevy"])
def test_a_bake_lights_a_scene_with_no_filtering(tmp_path, device, monkeypatch, engine):
    pixels, directions = patchy_sky(), random_directions(60)
    bake(pixels, tmp_path, size=128, engine=engine, extract_sun=True)
    monkeypatch.setattr(Spectrum, "of", None)
    environment = bn.Environment.load(tmp_path)
    light = light_of(device, environment)
    assert len(light.sources) == 1
    assert true_mean(environment.pixels) == pytest.approx(true_mean(pixels), rel=0.02)
    for roughness in (0.6, 1):
        lit = look_up(device, light, "environment_background(direction, amount)", directions, roughness)
        assert relative_rms(lit, convolve(pixels, directions, roughness)) < 0.04


def test_a_bake_by_the_first_release_opens_and_is_replaced(cli, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("released_bake.zip"), tmp_path)
    environment = bn.Environment.load(tmp_path / "bake")
    assert true_mean(environment.pixels) == pytest.approx(true_mean(bn.Environment.load("sky").pixels), rel=0.03)
    assert [level.shape[1] for level in environment.prefiltered.levels] == [8, 32]
    assert "read that file" in cli("bake", tmp_path / "bake", "-o", tmp_path / "bake", "--size", 8).err
    assert cli("bake", "white", "-o", tmp_path / "bake", "--size", 8, "--no-preview").status == 0


def test_a_damaged_or_newer_bake_is_refused(tmp_path):
    manifest = bake(np.ones((4, 8, 3)), tmp_path, size=8)
    (tmp_path / "specular.ktx2").write_bytes((tmp_path / "specular.ktx2").read_bytes()[:-9])
    with pytest.raises(bn.BurnishError, match=r"specular\.ktx2 is cut short"):
        bn.Environment.load(tmp_path)
    for change, message in (({"version": 2}, "version 2"), ({"sh": []}, "damaged")):
        (tmp_path / "ibl.json").write_text(json.dumps(manifest | change))
        with pytest.raises(bn.BurnishError, match=message):
            bn.Environment.load(tmp_path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cut.hdr"], "cut short"),
        (["square.hdr"], "wrong shape"),
        (["white", "--size", "100"], "power of two"),
        (["white", "--size", "0"], "from 4 to 2048"),
        (["white", "--size", "16", "--levels", "9"], "at most 5 levels"),
        (["white", "--for", "unity"], "bevy"),
    ],
)
def test_a_mistake_is_one_clear_line_and_changes_nothing(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    write_image("square.hdr", patchy_sky(16)[:, :16])
    Path("cut.hdr").write_bytes(Path("square.hdr").read_bytes()[:300])
    Path("out").mkdir()
    Path("out/ibl.json").write_text("earlier")
    result = cli("bake", *words, "-o", "out")
    assert result.status == 1 and message in result.err and result.err.count("\n") == 1
    assert snapshot(Path("out")) == {"ibl.json": b"earlier"}


def test_a_full_disk_leaves_the_earlier_bake_whole(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("mine")
    bake(np.ones((4, 8, 3)), tmp_path, size=8)
    before, write, written = snapshot(tmp_path), Path.write_bytes, []

    def fill_up(path, data):
        written.append(path)
        if len(written) == 5:
            raise OSError(28, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(bn.BurnishError, match="No space"):
        bake(np.zeros((4, 8, 3)), tmp_path, size=8)
    assert snapshot(tmp_path) == before and "notes.txt" in before


def test_several_inputs_show_progress_and_outlive_a_bad_one(cli, tmp_path):
    result = cli("bake", "white", tmp_path / "gone.hdr", "white", "-o", tmp_path, "--size", 8, "--no-preview")
    assert result.status == 1 and "[3/3]" in result.err and "1 of 3 failed" in result.err
    assert sorted(path.parent.name for path in tmp_path.glob("*/ibl.json")) == ["white", "white-2"]
