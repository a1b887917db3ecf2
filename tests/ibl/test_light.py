from dataclasses import asdict, replace

import numpy as np
import pytest
from ibl_reference import convolve, light_of, look_up, patchy_sky, random_directions, relative_rms, texels
from threadpoolctl import threadpool_info

import burnish as bn
from burnish.ibl import chain
from burnish.ibl.blas import one_blas_thread
from burnish.ibl.sources import lift_sources
from burnish.ibl.stored import stored_chain
from burnish.images.sphere import resize_panorama

DIRECTIONS = np.vstack([random_directions(80), np.eye(3), -np.eye(3)])
REFLECTION = "environment_reflection(direction, amount)"
RADIANCE = "environment_radiance(direction, amount)"


def of_sources(device, light, field):
    """A field of each source, as shaders see it."""
    indices = np.arange(len(light.sources))
    return look_up(device, light, f"environment_source(u32(amount)).{field}", DIRECTIONS[indices], indices)


def matte(device, light, normals):
    shown = look_up(device, light, "environment_diffuse(direction)", normals)
    if light.sources:
        cosines = np.maximum(normals @ of_sources(device, light, "direction").T, 0)
        shown += cosines @ of_sources(device, light, "irradiance") / np.pi
    return shown


def residual(device, light):
    """A panorama, in world space, of what is left once the sources are out."""
    directions = texels(256, 512)[0]
    return look_up(device, light, RADIANCE, directions.reshape(-1, 3)).reshape(directions.shape)


def energy(pixels):
    return np.tensordot(texels(*pixels.shape[:2])[1], pixels, 2)


@pytest.fixture(scope="module")
def patchy(device):
    environment = bn.Environment(patchy_sky())
    return environment, light_of(device, environment)


@pytest.mark.parametrize("radiance", [0, 1e-6, 3e7])
def test_a_constant_is_that_constant_in_every_lookup(device, radiance):
    light = light_of(device, bn.Environment(np.full((3, 5, 3), radiance)))
    assert light.sources == []
    amounts = np.linspace(0, 1, len(DIRECTIONS))
    for expression in (REFLECTION, RADIANCE, "environment_diffuse(direction)"):
        assert look_up(device, light, expression, DIRECTIONS, amounts) == pytest.approx(radiance, rel=1e-3)


def test_a_wall_under_half_a_sky_shows_a_half(device):
    light = light_of(device, bn.Environment(np.repeat([1.0, 0], 96).reshape(8, 8, 3)))
    assert light.sources == []
    assert matte(device, light, np.eye(3))[:, 0] == pytest.approx([0.5, 1, 0.5], abs=1e-3)


@pytest.mark.parametrize(("height", "row", "column"), [(512, 150, 300), (512, 0, 0), (64, 32, 127), (1024, 700, 0)])
def test_a_one_texel_sun_keeps_its_energy(device, height, row, column):
    pixels = np.full((height, 2 * height, 3), 0.05, np.float32)
    pixels[row, column] = 1e6
    directions, solid_angles = texels(height, 2 * height)
    light = light_of(device, bn.Environment(pixels))
    expected = 0.05 + 1e6 * solid_angles[row, column] * np.maximum(DIRECTIONS @ directions[row, column], 0) / np.pi
    assert len(light.sources) == 1
    assert matte(device, light, DIRECTIONS)[:, 0] == pytest.approx(expected, rel=0.02, abs=0.002 * expected.max())


@pytest.mark.parametrize("roughness", [0.2, 0.3, 0.45, 0.7, 1])
def test_reflections_match_brute_force(device, patchy, roughness):
    environment, light = patchy
    whole = resize_panorama(environment.pixels, 512)
    discs = np.zeros_like(whole)  # the light that is left to the disc lights, summed exactly
    for index, found in enumerate(lift_sources(whole.copy())):
        weight = look_up(device, light, f"vec3f(source_weight({index}u, amount))", DIRECTIONS, roughness)[0, 0]
        discs[found.top : found.top + len(found.rows)] += weight * found.rows
    shown = look_up(device, light, REFLECTION, DIRECTIONS, roughness)
    shown += convolve(resize_panorama(discs, 128), DIRECTIONS, roughness)
    assert relative_rms(shown, convolve(environment.pixels, DIRECTIONS, roughness)) < 0.02


def test_sources_have_their_place_size_and_energy(device, patchy):
    environment, light = patchy
    box, sun = light.sources
    assert box.direction == pytest.approx([0.6, 0.64, 0.48], abs=0.01) and box.radius == pytest.approx(0.25, abs=0.02)
    assert sun.radius < 0.03
    assert energy(residual(device, light)) + box.irradiance + sun.irradiance == pytest.approx(
        energy(environment.pixels), rel=0.01
    )
    spread = look_up(device, light, "source_point(0u, u32(amount))", DIRECTIONS[:32], np.arange(32)) @ box.direction
    assert spread.min() > np.cos(0.27) and 1 - spread.mean() == pytest.approx((1 - np.cos(0.25)) / 2, rel=0.2)
    assert look_up(device, light, REFLECTION, box.direction[None], 0)[0] == pytest.approx([20, 15, 10], rel=0.01)
    assert relative_rms(matte(device, light, DIRECTIONS), convolve(environment.pixels, DIRECTIONS, 1)) < 0.02


@pytest.mark.parametrize("shape", [(16, 32), (50, 70), (128, 1024)])
def test_a_mirror_shows_no_steps_between_the_texels_of_a_small_panorama(device, shape):
    directions = texels(*shape)[0]
    pixels = 1 + 0.9 * directions
    pixels[directions[..., 0] > 0.96] = 30  # becomes a source, which a mirror shows whole
    light = light_of(device, bn.Environment(pixels))
    seen = texels(200, 400)[0][50:150].reshape(-1, 3)
    mirror, bilinear = (
        look_up(device, light, f"environment_{f}(direction, 0.0)", seen) for f in ("reflection", "background")
    )
    assert len(light.sources) == 1 and relative_rms(mirror, bilinear) < 0.02
    calm = seen[:, 0] < 0.5
    assert mirror[calm] == pytest.approx(1 + 0.9 * seen[calm], abs=0.012)


def test_the_background_is_the_source_itself(device, patchy):
    environment, light = patchy
    directions = texels(128, 256)[0][42]
    shown = look_up(device, light, "environment_background(direction, amount)", directions)
    assert relative_rms(shown, environment.pixels[42]) < 0.01


def test_turning_and_dimming_do_not_filter_again(device, monkeypatch):
    environment = bn.Environment(patchy_sky())
    turned = light_of(device, bn.Environment(2 * np.roll(environment.pixels, -64, axis=1)))
    light = light_of(device, environment)
    before = light.directions[0]
    light.update(bn.Environment.load("white"))
    monkeypatch.setattr(chain, "filter_chain", None)
    light.update(replace(environment, rotation=90, intensity=2))
    sources = light.sources
    light.update(replace(environment, rotation=90, intensity=2))
    assert light.sources is sources
    assert light.directions[0] == pytest.approx([before[2], before[1], -before[0]])
    assert of_sources(device, light, "direction") == pytest.approx(light.directions, abs=1e-6)
    assert relative_rms(residual(device, light), residual(device, turned)) < 0.01
    assert relative_rms(matte(device, light, DIRECTIONS), matte(device, turned, DIRECTIONS)) < 0.01
    points = [look_up(device, each, "source_point(0u, u32(amount))", DIRECTIONS, range(86)) for each in (light, turned)]
    assert points[0].mean(0) == pytest.approx(points[1].mean(0), abs=0.02)
    for expression in (REFLECTION, "environment_diffuse(direction)"):
        ours, theirs = (look_up(device, each, expression, DIRECTIONS, 0.3) for each in (light, turned))
        assert relative_rms(ours, theirs) < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_lifting_any_sky_loses_nothing(seed):
    random, directions = np.random.default_rng(seed), texels(128, 256)[0]
    pixels = np.full((128, 256, 3), random.choice([0, 0.3]), np.float32)
    for toward in random_directions(4 * seed + 1, seed):
        radius = random.uniform(0.03, 0.6)
        pixels[directions @ toward > np.cos(radius)] += random.random(3) / radius**2
    rest = pixels.copy()
    lifted = lift_sources(rest)
    assert 1 <= len(lifted) <= 8 and rest.min() >= 0
    for found in lifted:
        rest[found.top : found.top + len(found.rows)] += found.rows
    assert np.allclose(rest, pixels, rtol=1e-5)


def test_the_blas_limit_ends_with_its_last_user():
    def limits():
        return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

    before, first, second = limits(), one_blas_thread(), one_blas_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert limits() == [1] * len(before)
    assert limits() == before


def test_a_chain_from_the_disk_is_the_filtered_one_bit_for_bit(tmp_path, monkeypatch):
    monkeypatch.setenv("BURNISH_CACHE", str(tmp_path))
    pixels = bn.Environment.load("studio").pixels
    made, filtered = [], chain.filter_chain
    monkeypatch.setattr(chain, "filter_chain", lambda given: made.append(filtered(given)) or made[-1])
    stored_chain(pixels)
    read = stored_chain(pixels.copy())
    assert len(made) == 1 and read.sources
    np.testing.assert_equal(asdict(read), asdict(made[0]))
    changed = pixels.copy()
    changed[-1, -1] += 1
    assert not np.array_equal(stored_chain(changed).levels[0], read.levels[0])
