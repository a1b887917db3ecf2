import pytest

import burnish as bn
from burnish.scene.presets import PRESETS


@pytest.mark.parametrize("name", ["rough steel", "Rough-Steel", " ROUGH_STEEL", "RoughSteel"])
def test_names_are_spelt_freely_in_python_and_patches(name):
    patch = bn.Patch()
    assert patch.spread(patch.add("Preset", name=[name]))[0].values == bn.preset(name).values
    assert bn.preset(name).name == "rough steel"


def test_metals_have_their_reflectance_and_leather_has_no_highlight():
    metals = {name for name in PRESETS if bn.preset(name).metallic}
    assert metals == {"gold", "silver", "copper", "iron", "aluminium", "rough steel"}
    assert PRESETS.keys() - metals == {"plastic", "glossy paint", "rubber", "leather", "concrete", "wood", "brick"}
    assert bn.preset("gold").base_color == (1, 0.766, 0.336)
    assert bn.preset("leather").specular == 0


def test_changes_apply_to_one_copy():
    assert bn.preset("gold", roughness=0.9).roughness == 0.9 != bn.preset("gold").roughness
    patch = bn.Patch()
    looks = patch.spread(patch.add("Preset", name="gold, wood", roughness=1))
    assert [(material.metallic, material.roughness) for material in looks] == [(1, 1), (0, 1)]


def test_a_near_name_is_suggested():
    with pytest.raises(bn.BurnishError, match="Did you mean 'copper'"):
        bn.preset("coper")
