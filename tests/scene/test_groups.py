"""Models as units: groups, instances, labels, and copies of scenes."""

import copy
import dataclasses
import pickle
import weakref

import numpy as np
import pytest

import burnish as bn


def lit_model():
    model = bn.Scene(cameras=[bn.Camera.look_at((0, 0, 5))])
    model.add(bn.Box(), transform=(1, 0, 0), name="box")
    model.add(bn.Plane(), name="plane", label=7)
    model.add(bn.SpotLight(position=(0, 2, 0), direction=(1, 0, 0)))
    return model


def test_a_group_carries_its_objects_lamps_and_cameras_and_leaves_the_model_alone():
    scene, model = bn.Scene(), lit_model()
    first, second = scene.add(model), scene.add(model, transform=(0, 0, 3), name="second")
    first.transform = bn.transform((0, 1, 0), (0, 90, 0), 2)
    np.testing.assert_allclose(
        [item.transform[:3, 3] for item in scene.objects[::2]], [(0, 1, -2), (1, 0, 3)], atol=1e-9
    )
    assert scene.lights[0].position == pytest.approx((0, 5, 0)) and scene.lights[0].direction == pytest.approx(
        (0, 0, -1)
    )
    assert first.cameras[0].eye == pytest.approx((10, 1, 0))
    assert first.objects[0].mesh is second.objects[0].mesh is model.objects[0].mesh
    assert model.objects[0].transform[:3, 3].tolist() == [1, 0, 0] and model.lights[0].position == (0, 2, 0)
    assert scene.groups == [first, second] and second.objects[0].group is second


def test_a_member_that_is_moved_by_itself_keeps_its_place_in_the_group():
    group = bn.Scene().add(lit_model(), transform=bn.transform(scale=2))
    group.objects[0].transform = bn.transform((0, 4, 0), scale=2)
    group.lights[0].position = (2, 0, 0)
    group.transform = bn.transform(scale=0)
    group.transform = (0, 0, 1)
    np.testing.assert_allclose(group.objects[0].transform, bn.transform((0, 2, 1)))
    assert group.lights[0].position == pytest.approx((1, 0, 1))


def test_an_area_light_is_as_large_as_its_group_makes_it():
    model = bn.Scene(lights=[bn.AreaLight((0, 0, 1), (0, 0, -1), size=(1, 2))])
    group = bn.Scene().add(model, transform=bn.transform(rotate=(0, 70, 0), scale=(3, 5, 7)))
    assert group.lights[0].size == pytest.approx((3, 10)) and group.lights[0].intensity == 10
    group.lights[0].size = 30
    group.transform = bn.transform(scale=0)
    group.transform = None
    assert group.lights[0].size == pytest.approx((10, 6))


def test_one_lamp_can_be_added_in_many_places():
    scene, lamp = bn.Scene(), bn.PointLight(position=(0, 1, 0))
    added = [scene.add(lamp, transform=(x, 0, 0)) for x in (1, -3)]
    assert [each.position for each in scene.lights] == [(1, 1, 0), (-3, 1, 0)] and added[1] is scene.lights[1]


def test_a_copy_of_a_group_leaves_it_its_members():
    scene = bn.Scene()
    group = scene.add(lit_model())
    assert scene.add(copy.copy(group), transform=(0, 5, 0)).instance == 2
    assert group.objects[0].group is group and [item.transform[1, 3] for item in scene.objects] == [0, 0, 5, 5]


def test_labels_and_visibility_are_inherited():
    scene = bn.Scene()
    group = scene.add(lit_model(), label=3)
    assert [item.label for item in scene.objects] == [3, 7]
    group.objects[0].visible = group.visible = False
    assert not scene.lights and not scene.bounds().any() and len(scene.objects) == 2
    group.visible, group.label = True, 4
    assert [(item.shown, item.label) for item in scene.objects] == [(False, 4), (True, 7)] and len(scene.lights) == 1


def test_instances_are_fixed_and_never_given_twice():
    scene = bn.Scene()
    floor, group, ball = scene.add(bn.Plane()), scene.add(lit_model()), scene.add(bn.Box())
    assert [item.instance for item in scene.objects] == [1, 2, 2, 3] and group.instance == 2
    group.remove()
    scene.remove(ball)
    assert scene.objects == [floor] and not scene.lights
    scene.objects += [bn.SceneObject(bn.Box()), lit_model().objects[0]]
    assert [item.instance for item in scene.checked_objects()] == [1, 4, 5]
    with pytest.raises(bn.BurnishError, match="not in this scene"):
        scene.remove(group)
    assert scene.add(group) is group and len(scene.lights) == 1


def test_scenes_that_share_an_object_each_keep_their_instances_distinct():
    first, second = lit_model(), lit_model()
    first.add(bn.Box())
    second.add(first.objects[0])
    for scene in (first, second, first):
        assert len({item.instance for item in scene.checked_objects()}) == 3


def test_an_object_takes_the_material_and_transform_that_it_is_added_with():
    scene, item, red = bn.Scene(), bn.SceneObject(bn.Box()), bn.PbrMaterial(base_color="red")
    assert scene.add(item, red, (1, 0, 0)) is item and item.material is red
    scene.add(item, transform=(2, 0, 0))
    assert [each.transform[0, 3] for each in scene.objects] == [1, 2]
    assert scene.add(bn.PointLight(position=(0, 1, 0)), transform=(3, 0, 0), name="bulb").position == (3, 1, 0)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copy_is_its_own_scene_and_refuses_edits_in_place(duplicate):
    scene = bn.Scene()
    scene.add(lit_model(), transform=(0, 1, 0), label=2)
    twin = duplicate(scene)
    (group,) = twin.groups
    for matrix in (group.transform, twin.objects[0].transform):
        with pytest.raises(ValueError, match="read-only"):
            matrix[0, 3] = 5
    group.transform, group.visible = (0, 3, 0), False
    assert twin.objects[0].transform[1, 3] == 3 and not twin.lights and twin.add(bn.Box()).instance == 2
    assert scene.objects[0].transform[1, 3] == 1 and scene.objects[0].shown


def test_a_scene_made_from_anothers_objects_keeps_their_groups():
    scene = bn.Scene()
    scene.add(lit_model(), name="kept")
    scene = dataclasses.replace(scene)
    assert scene.objects[0].group.name == "kept"


def test_what_is_dropped_or_removed_is_freed_at_once():
    scene = bn.Scene()
    meshes = [weakref.ref(scene.add(lit_model()).objects[0].mesh) for _ in range(2)]
    scene.remove(scene.groups[0])
    assert meshes[0]() is None
    del scene
    assert meshes[1]() is None


def test_mistakes_are_named_and_change_nothing():
    scene = lit_model()
    with pytest.warns(bn.BurnishWarning, match="Did you mean 'transform'"):
        scene.objects[0].tranform = (1, 2, 3)
    for bad in ({"label": -1}, {"transform": np.full((4, 4), np.nan)}, {"material": "red"}):
        for thing in (lit_model(), bn.Box(), bn.SceneObject(bn.Box())):
            with pytest.raises(bn.BurnishError, match=next(iter(bad))):
                scene.add(thing, **bad)
    assert len(scene.objects) == 2 and len(scene.lights) == 1
    for wrong in (bn.Box(), np.eye(4), None):
        scene.objects[1] = wrong
        with pytest.raises(bn.BurnishError, match=r"scene.objects\[1\] must be"):
            bn.orbit(scene, 1)


def test_the_limit_comes_before_framing():
    scene, mesh = bn.Scene(), bn.Grid(columns=100, rows=100)
    scene.objects = [bn.SceneObject(mesh)] * 50_001
    with pytest.raises(bn.BurnishError, match="the limit is 1,000,000,000"):
        bn.orbit(scene, 1)


def test_the_ground_and_a_photo_are_checked():
    scene = bn.Scene(ground=bn.Ground(height=0, strength=0.5), background=np.zeros((3, 3, 3), np.uint8))
    assert scene.ground.strength == 0.5 and isinstance(scene.background, bn.Texture)
    for name, value in (("ground", 1.5), ("background", np.zeros((4, 4, 9))), ("exposure", "bright")):
        with pytest.raises(bn.BurnishError):
            setattr(scene, name, value)
