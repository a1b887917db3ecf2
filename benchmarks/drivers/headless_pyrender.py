"""pyrender and OpenGL, made to import. Version 0.1.45 predates NumPy 2, and its viewer wants a display."""

import os
import sys
import types

import numpy as np

os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
np.infty = np.inf
sys.modules["pyrender.viewer"] = types.SimpleNamespace(Viewer=None)

import pyrender  # noqa: E402
from OpenGL import GL  # noqa: E402

__all__ = ["GL", "pyrender"]
