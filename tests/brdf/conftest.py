import pytest

import burnish as bn


@pytest.fixture
def authored(tmp_path):
    """Save WGSL as a user's model, and return its `Brdf`."""

    def save(text, **values):
        path = tmp_path / "mine.wgsl"
        path.write_bytes(text.encode())
        return bn.Brdf(path, **values)

    return save
