"""Real lenses in the rasteriser: distortion, by casting the visibility buffer's samples, and depth of field."""
