import pytest

import burnish as bn
from burnish.patch.registry import NODE_TYPES

THREE = """\
# Three balls in a row.
version = 1

[nodes.ball]
type = "Sphere"
radius = 0.4

# Gold, red plastic and rubber.
[nodes.looks]
type = "PbrMaterial"
base_color = ["#ffc356", "#cc0d0d", "#080808"]
metallic = [1, 0, 0]
roughness = [0.3, 0.3, 0.9]   # perceptual

[nodes.row]
type = "GridTransforms3D"   # centred on the origin; x varies fastest
count = [3, 1, 1]
spacing = 1                 # one number fills a vector or colour pin

# The objects.
[nodes.things]
type = "SceneObject"
mesh = { from = "ball" }
material = { from = "looks" }
transform = { from = "row" }

[nodes.out]
type = "RenderScene"
objects = { from = "things" }
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "three.toml"
    path.write_text(THREE)
    return path


@pytest.fixture
def patch(file):
    return bn.Patch.load(file)


@pytest.fixture(autouse=True)
def only_built_in_nodes_outlast_a_test():
    before = set(NODE_TYPES)
    yield
    for name in NODE_TYPES.keys() - before:
        del NODE_TYPES[name]
