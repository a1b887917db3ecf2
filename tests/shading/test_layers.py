"""The verdicts of Khronos's test models, on points of our own."""

import numpy as np
import pytest
from shading.probe import shade, tilted

from burnish.scene import DirectionalLight, Environment, PbrMaterial

WHITE = Environment(np.ones((8, 16, 3)))
HEAD_ON = [DirectionalLight(direction=(0, 0, -1))]


def test_unlit_ignores_light_and_emission_scales():
    unlit = PbrMaterial(unlit=True, base_color=(0.2, 0.4, 0.6))
    assert shade(unlit, HEAD_ON, color=(0.5, 1, 1, 1)).total[0] == pytest.approx((0.1, 0.4, 0.6))
    assert shade(PbrMaterial(emissive=(0.1, 0.5, 1), emissive_strength=8), HEAD_ON).emission[0] == pytest.approx(
        (0.8, 4, 8)
    )


def test_ior_and_specular_set_the_reflectance():
    rows = [{}, {"ior": 2}, {"ior": 1}, {"specular": 0.5}, {"specular": 0}, {"specular_color": (2, 1, 0)}]
    shaded = shade([PbrMaterial(base_color=0, roughness=0, **row) for row in rows], environment=WHITE)
    assert shaded.total[:, 0] == pytest.approx([0.04, 1 / 9, 0, 0.02, 0, 0.08], abs=0.001)


def test_a_clear_coat_has_its_own_sharp_highlight_and_normal():
    tilt = np.array([[tilted(20) / 2 + 0.5]])
    material = PbrMaterial(specular=0, clearcoat=1, clearcoat_roughness=0.2, clearcoat_normal_map=tilt)
    shaded = shade(material, HEAD_ON, view=tilted([0, 40]))
    assert shaded.direct_specular[0, 0] < 0.01 < 5 < shaded.direct_specular[1, 0]
    assert shaded.direct_diffuse[:, 0] == pytest.approx(0.8 * 0.96, abs=0.003)


def test_sheen_colours_the_rim():
    material = PbrMaterial(base_color=0, specular=0, sheen_color=(0, 0, 1), sheen_roughness=0.4)
    middle, rim = shade(material, HEAD_ON, normal=tilted([0, 80])).total
    assert rim[2] > 0.2 and rim[0] == 0 and middle[2] < 0.001


def test_anisotropy_turns_with_its_rotation_and_its_map():
    def stretch(**values):
        material = PbrMaterial(metallic=1, roughness=0.2, anisotropy=0.8, **values)
        return shade(material, HEAD_ON, view=tilted(30, [45, -45])).total[:, 0]

    turned = stretch(anisotropy_rotation=45)
    wide, narrow, v, h = 0.04 + 0.96 * 0.8**2, 0.04, tilted(30), tilted(15)
    d = 1 / (np.pi * wide * narrow * ((h[0] / wide) ** 2 + h[2] ** 2) ** 2)
    single_bounce = np.pi * 0.8 * d * 0.5 / (v[2] + np.hypot(wide * v[0], v[2]))
    assert turned == pytest.approx([single_bounce, 0], abs=0.2)  # further bounces add about 0.15 to each
    assert stretch(anisotropy_map=np.array([[(1.0, 1.0, 1.0)]])) == pytest.approx(turned, rel=1e-3)


def test_a_film_reflects_as_the_interference_of_two_waves():
    """A quarter-wave film of index √1.5 cancels green, and a half-wave film leaves the bare 4%."""
    ior = 1.5**0.5
    rows = [{"iridescence_thickness": waves * 555 / ior} for waves in (0, 0.25, 0.5)]
    materials = [PbrMaterial(base_color=0, roughness=0, iridescence=1, iridescence_ior=ior, **row) for row in rows]
    total = shade(materials, environment=WHITE).total
    assert total[:, 1] == pytest.approx([0.04, 0, 0.04], abs=0.003)
    assert total[1, 2] > total[1, 1] + 0.003


def test_a_volume_refracts_and_absorbs():
    glass = PbrMaterial(base_color=1, specular=0, transmission=1, thickness=2)
    bent = -tilted(np.degrees(np.arcsin(0.5**0.5 / 1.5)))
    assert shade(glass, view=tilted(45)).passed_from[0] == pytest.approx(bent, abs=1e-3)
    tinted = shade(glass.replace(attenuation_color=(0.5, 1, 0), attenuation_distance=1))
    assert (tinted.passed * np.exp(-2 * tinted.absorption))[0] == pytest.approx((0.25, 1, 0), abs=1e-3)
