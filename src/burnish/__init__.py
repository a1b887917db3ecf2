"""Burnish: a physically based renderer. `bn.render(bn.load("model.glb")).save("model.png")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Names are imported on first use, so that `import burnish` loads neither NumPy nor a driver.
_EXPORTS = {
    "baking": "bake",
    "analysis": "Brdf",
    "dataset": "make_dataset",
    "errors": "BurnishError BurnishWarning DeviceError",
    "geometry": "transform",
    "loading": "load",
    "patch": "Patch node",
    "rendering": "Frame Renderer render",
    "scene": "AreaLight Camera DirectionalLight Environment HemisphereLight Material Mesh PointLight Scene SceneObject "
    "SpotLight Texture orbit BlinnPhongMaterial CookTorranceMaterial KurtMaterial LambertMaterial PbrMaterial "
    "PhongMaterial Box Cone Cylinder Grid Plane Sphere Torus preset Ground Group",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)

if TYPE_CHECKING:
    from burnish.analysis import *  # noqa: F403
    from burnish.baking import *  # noqa: F403
    from burnish.dataset import *  # noqa: F403
    from burnish.errors import *  # noqa: F403
    from burnish.geometry import transform  # noqa: F401
    from burnish.loading import *  # noqa: F403
    from burnish.patch import Patch, node  # noqa: F401
    from burnish.rendering import *  # noqa: F403
    from burnish.scene import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'burnish' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"burnish.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)
