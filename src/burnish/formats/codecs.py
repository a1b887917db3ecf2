"""The compiled decoders, which are imported only for files that need them and lack wheels on some systems."""

from importlib import import_module
from typing import Any

from burnish.errors import BurnishError


def codec(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise BurnishError(f"{purpose} needs a package that is not installed: pip install {module}") from error
