import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from burnish.cli.main import main


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache on disk."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BURNISH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpus():
    """The folder of public sample files, with `models` and `environments` in it."""
    folder = os.environ.get("BURNISH_CORPUS")
    if not folder:
        pytest.skip("set BURNISH_CORPUS to the folder of sample models and environments")
    return Path(folder)


@pytest.fixture(scope="session")
def device():
    from burnish.gpu import open_device

    return open_device()


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and return its `status`, `out` and `err`."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
