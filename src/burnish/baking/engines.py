"""What each engine expects of a cube: its orientation, and the roughness of each level."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Engine:
    smallest_face: int = 4  # sets the default number of levels
    quadratic: bool = False  # the shader reads the level L·r(2 − r), and not L·r
    cube_from_world: np.ndarray = field(default_factory=lambda: np.eye(3))
    world_from_panorama: np.ndarray = field(default_factory=lambda: np.eye(3))

    def roughness(self, levels: int) -> list[float]:
        place = np.linspace(0, 1, levels)
        return (1 - np.sqrt(1 - place) if self.quadratic else place).tolist()


ENGINES = {
    "generic": Engine(),
    # bevy_pbr, light_probe/environment_map.wgsl: the lookup negates z.
    "bevy": Engine(cube_from_world=np.diag([1.0, 1, -1])),
    # cmgen puts the middle of the panorama on +Z, so these files stand in for its own.
    "filament": Engine(16, True, world_from_panorama=np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]])),
    # r188, PMREMGenerator.js and WebGLMaterials.js: x is negated for any cube that is not a render target.
    "three": Engine(8, True, cube_from_world=np.diag([-1.0, 1, 1])),
}
