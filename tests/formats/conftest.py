import pytest
from gltf_builder import Builder

from burnish.formats import load_model


@pytest.fixture
def gltf():
    return Builder()


@pytest.fixture
def load(gltf, tmp_path):
    """Save the `gltf` fixture's file, and read it."""
    return lambda name="model.glb", **options: load_model(gltf.save(tmp_path / name), **options)


@pytest.fixture
def load_bytes(tmp_path):
    def run(name, data, **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return load_model(tmp_path / name, **options)

    return run
