"""Model files, and trimesh's objects, as scenes."""

from burnish.formats.model import MODEL_SUFFIXES, load_model, read_model

__all__ = ["MODEL_SUFFIXES", "load_model", "read_model"]
