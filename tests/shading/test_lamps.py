import numpy as np
import pytest
from shading import reference
from shading.probe import shade, tilted, unit

from burnish.brdf import load_model
from burnish.errors import BurnishError
from burnish.scene import (
    DirectionalLight,
    HemisphereLight,
    LambertMaterial,
    Material,
    PbrMaterial,
    PointLight,
    SpotLight,
)

HEAD_ON = DirectionalLight(direction=(0, 0, -1))
MATTE = LambertMaterial(albedo=1)
NORMALS = reference.sphere_normals(200)


def test_lamps_follow_gltf_falloff_and_add_up():
    rng = np.random.default_rng(0)
    points = np.c_[rng.uniform(-2, 2, (50, 2)), np.zeros(50)]
    lights, expected = [HEAD_ON], np.ones(50)
    for position in rng.uniform((-1, -1, 1), (1, 1, 3), (40, 3)):
        distance, cosine = np.linalg.norm(position - points, axis=1), unit(position - points)[:, 2]
        inner, outer = np.cos(np.radians([10, 40]))
        cone = np.clip((cosine - outer) / (inner - outer), 0, 1) ** 2
        expected += (2 * np.clip(1 - (distance / 3) ** 4, 0, 1) + 5 * cone) * cosine / distance**2 / np.pi
        lights.append(PointLight(position=position, intensity=2, range=3))
        lights.append(SpotLight(position=position, intensity=5, direction=(0, 0, -2), inner_angle=10, outer_angle=40))
    assert shade(MATTE, lights, position=points).direct_diffuse[:, 0] == pytest.approx(expected, rel=1e-4)


def test_too_many_lamps_are_refused():
    with pytest.raises(BurnishError, match="limit is 1,024"):
        shade(MATTE, [HEAD_ON] * 1025)


def test_hemisphere_light_and_its_mask():
    ambient = (0.2 + 0.8 * (NORMALS[:, 1] / 2 + 0.5)) * 2 * 0.5
    for mask_direct, share in ((False, 1), (True, 1 - NORMALS[:, 2])):
        lights = [HEAD_ON, HemisphereLight(intensity=2, mask_direct=mask_direct)]
        shaded = shade(LambertMaterial(albedo=0.5), lights, normal=NORMALS)
        assert shaded.indirect_diffuse[:, 0] == pytest.approx(ambient * share, abs=1e-5)


def test_gold_plastic_and_rubber():
    gold = shade(PbrMaterial(base_color=(1, 0.77, 0.34), metallic=1, roughness=0.3), [HEAD_ON])
    assert not gold.direct_diffuse.any()
    assert gold.total[0] / gold.total[0, 0] == pytest.approx((1, 0.77, 0.34), abs=0.01)
    plastic = shade(PbrMaterial(base_color=(0.8, 0.02, 0.02), roughness=0.2), [HEAD_ON], normal=tilted([0, 20]))
    assert plastic.direct_specular[0] == pytest.approx(np.full(3, 0.01 / 0.2**4), rel=0.01)
    assert plastic.total[1] == pytest.approx((0.76, 0.02, 0.02), abs=0.02)
    assert shade(PbrMaterial(base_color=0.01, roughness=0.9), [HEAD_ON], normal=NORMALS).total.mean() < 0.03


def test_pbr_reflects_all_of_a_lamp_out_to_grazing_views():
    """By reciprocity, summing over views gives the albedo toward the lamp."""
    nodes, weights = np.polynomial.legendre.leggauss(200)
    polar, azimuth = 45 * (nodes + 1), 180 * ((np.arange(100) + 0.5) / 100) ** 3
    views = tilted(polar[:, None], 180 - azimuth).reshape(-1, 3)
    turn = 3 * ((np.arange(100) + 0.5) / 100) ** 2 * 2 * np.pi / 100
    area = np.outer(weights * np.pi / 8 * np.sin(np.radians(2 * polar)), turn).ravel()
    for roughness, metallic, degrees in ((0.3, 0, 80), (0.5, 0.5, 60), (1, 1, 0), (0.7, 1, 89), (1, 0, 89)):
        lamp = DirectionalLight(direction=-tilted(degrees), intensity=1 / np.cos(np.radians(degrees)))
        seen = shade(PbrMaterial(base_color=1, roughness=roughness, metallic=metallic), [lamp], view=views).total
        assert seen[:, 0] @ area == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("model", ["pbr", "kurt"])
def test_a_copy_of_a_built_in_model_gives_its_pixels(model, tmp_path):
    (tmp_path / "copy.wgsl").write_text(load_model(model).text + "\nfn shade() {}\n", encoding="utf-8")
    original, copy = (shade(Material(name), [HEAD_ON], normal=NORMALS) for name in (model, tmp_path / "copy.wgsl"))
    assert copy.total == pytest.approx(original.total, rel=1e-4)
