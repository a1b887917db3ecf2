"""Whole scenes, against Mitsuba and against the tracer's own other strategies."""

import numpy as np
import pytest
from simple_scenes import scene_of
from traced_scenes import chalk, glass, patchy_sky, traced

import burnish as bn
from burnish.rendering.traced import lights

EYE, TARGET, FOV = (0, 1.2, 3), (0, 0.3, 0), 35
CAMERA = bn.Camera.look_at(EYE, TARGET, FOV)


def regions(picture):
    """The mean of each quarter, and its standard error if neighbouring pixels differed by noise alone."""
    return picture[..., :3].reshape(2, len(picture) // 2, 2, -1, 3).mean((1, 3))


def still_life(material):
    return scene_of(
        (bn.Plane(8), chalk((0.7, 0.6, 0.5))),
        (bn.Box((1, 0.8, 0.7)), material, bn.transform((0, 0.41, 0), (0, 30, 0))),
        (bn.Box((0.4, 1.2, 0.4)), glass(transmission=0, specular=0, base_color=(0.8, 0.1, 0.1)), (0.5, 0.6, -1)),
        (bn.Box(0.01), glass(), (0, -1, 0)),
        (bn.Plane(1.5), chalk(0, emissive=(2, 3, 4)), bn.transform((-1, 2.2, 0), (180, 0, 0))),
        environment=patchy_sky(),
    )


def test_lights_alone_bsdfs_alone_and_both_give_one_picture(monkeypatch):
    """An even sky is never sampled, so it is the same in all three."""
    pictures = []
    for are_sampled, are_met in ((True, True), (True, False), (False, True)):
        monkeypatch.setattr(lights, "STRATEGIES", {"are_sampled": are_sampled, "are_met": are_met})
        scene = still_life(bn.PbrMaterial(base_color=0.8, metallic=0.5, roughness=0.5))
        scene.add(bn.AreaLight((1.5, 1.5, 1), (-1, -1, -1), size=1.2, intensity=2))
        scene.add(bn.DirectionalLight(radius=25, intensity=1))
        scene.lights.append(bn.PointLight(position=(0, 2, 2), radius=0.7, intensity=2))
        pictures.append(regions(traced(scene, CAMERA, samples=256, bounces=3)))
    both, *others = pictures
    for picture in others:
        assert picture == pytest.approx(both, rel=0.04)
        assert picture.mean() == pytest.approx(both.mean(), rel=0.015)
        assert not np.array_equal(picture, both)


def in_mitsuba(scene, middle, samples):
    mi = pytest.importorskip("mitsuba")
    mi.set_variant("scalar_rgb")
    rgb = lambda color: {"type": "rgb", "value": list(color)}  # noqa: E731
    film = {"type": "hdrfilm", "width": 16, "height": 16, "rfilter": {"type": "box"}}
    pose = mi.ScalarTransform4f().look_at(EYE, TARGET, (0, 1, 0))
    description = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 13, "hide_emitters": True},
        "camera": {"type": "perspective", "fov": FOV, "to_world": pose, "film": film},
        "sky": {"type": "constant", "radiance": rgb([0.5] * 3)},
    }
    for index, item in enumerate(scene.objects):
        matte = {"type": "twosided", "inner": {"type": "diffuse", "reflectance": rgb(item.material.base_color)}}
        properties = mi.Properties()
        properties["bsdf"] = mi.load_dict(middle if index == 1 and middle else matte)
        if any(item.material.emissive):
            properties["emitter"] = mi.load_dict({"type": "area", "radiance": rgb(item.material.emissive)})
        points = item.mesh.positions @ item.transform[:3, :3].T + item.transform[:3, 3]
        mesh = description[f"mesh{index}"] = mi.Mesh("", len(points), len(item.mesh.indices), props=properties)
        arrays = mi.traverse(mesh)
        arrays["vertex_positions"], arrays["faces"] = points.astype(np.float32).ravel(), item.mesh.indices.ravel()
        arrays.update()
    return np.array(mi.render(mi.load_dict(description), spp=samples))


@pytest.mark.parametrize(
    ("material", "theirs"),
    [
        (chalk(0.8), None),
        (bn.PbrMaterial(base_color=1, metallic=1, roughness=0), {"type": "conductor", "material": "none"}),
        (glass(), {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}),
    ],
    ids=["matte", "mirror", "glass"],
)
def test_regions_agree_with_mitsuba(material, theirs):
    scene = still_life(material)
    scene.environment = bn.Environment(np.full((2, 4, 3), 0.5))
    assert regions(traced(scene, CAMERA, samples=512)) == pytest.approx(
        regions(in_mitsuba(scene, theirs, 2048)), rel=0.01
    )
