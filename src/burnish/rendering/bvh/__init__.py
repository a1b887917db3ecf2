"""A two-level bounding volume hierarchy (BVH), which shaders trace rays through."""

from burnish.rendering.bvh.bvh import BACKS_LOSE_TIES, Bvh

__all__ = ["BACKS_LOSE_TIES", "Bvh"]
