"""Scenes as plain, picklable data. Opens no device."""

from burnish.scene.camera import Camera
from burnish.scene.environment import Environment
from burnish.scene.framing import frame_scene, orbit
from burnish.scene.group import Group
from burnish.scene.lights import AreaLight, DirectionalLight, HemisphereLight, Light, PointLight, SpotLight
from burnish.scene.material import (
    BlinnPhongMaterial,
    CookTorranceMaterial,
    KurtMaterial,
    LambertMaterial,
    Material,
    PbrMaterial,
    PhongMaterial,
)
from burnish.scene.mesh import Mesh
from burnish.scene.objects import SceneObject
from burnish.scene.presets import preset
from burnish.scene.scene import Ground, Scene
from burnish.scene.shapes import Box, Cone, Cylinder, Grid, Plane, Sphere, Torus
from burnish.scene.texture import Texture

__all__ = [
    "AreaLight",
    "BlinnPhongMaterial",
    "Box",
    "Camera",
    "Cone",
    "CookTorranceMaterial",
    "Cylinder",
    "DirectionalLight",
    "Environment",
    "Grid",
    "Ground",
    "Group",
    "HemisphereLight",
    "KurtMaterial",
    "LambertMaterial",
    "Light",
    "Material",
    "Mesh",
    "PbrMaterial",
    "PhongMaterial",
    "Plane",
    "PointLight",
    "Scene",
    "SceneObject",
    "Sphere",
    "SpotLight",
    "Texture",
    "Torus",
    "frame_scene",
    "orbit",
    "preset",
]
