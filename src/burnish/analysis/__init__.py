"""Study a shading model by running its own WGSL: values, samples, albedo, the laws, plots and fits."""

from burnish.analysis.brdf import Brdf

__all__ = ["Brdf"]
