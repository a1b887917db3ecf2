"""Scenes as plain, picklable data. Opens no device."""

from burnish.scene.camera import Camera
from burnish.scene.environment import Environment
from burnish.scene.framing import frame_scene, orbit
from burnish.scene.lights import DirectionalLight, HemisphereLight, Light, PointLight, SpotLight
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
from burnish.scene.scene import Scene, SceneObject
from burnish.scene.texture import Texture

__all__ = [
    "BlinnPhongMaterial",
    "Camera",
    "CookTorranceMaterial",
    "DirectionalLight",
    "Environment",
    "HemisphereLight",
    "KurtMaterial",
    "LambertMaterial",
    "Light",
    "Material",
    "Mesh",
    "PbrMaterial",
    "PhongMaterial",
    "PointLight",
    "Scene",
    "SceneObject",
    "SpotLight",
    "Texture",
    "frame_scene",
    "orbit",
]
