"""The visibility buffer: which triangle is nearest at each sample."""
