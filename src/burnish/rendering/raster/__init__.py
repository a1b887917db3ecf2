"""The raster integrator: a visibility buffer, shaded in compute."""
