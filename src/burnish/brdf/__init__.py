"""Shading models: WGSL files that declare their parameters. Opens no device."""

from burnish.brdf.model import BUILT_IN, Model, load_model

__all__ = ["BUILT_IN", "Model", "load_model"]
