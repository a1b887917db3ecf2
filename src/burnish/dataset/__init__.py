"""Many models in, training views out."""

from burnish.dataset.progress import DatasetSummary
from burnish.dataset.run import make_dataset

__all__ = ["DatasetSummary", "make_dataset"]
