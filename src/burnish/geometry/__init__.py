"""Vectorised geometry on plain arrays."""
