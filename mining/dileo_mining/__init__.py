"""Arrays and text in, results out. This package knows no RDF."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dileo_mining.patterns.estimator import PatternMiner
    from dileo_mining.patterns.kmeans import kmeans_sweep

__all__ = ["PatternMiner", "kmeans_sweep"]

_HOMES = {"PatternMiner": "patterns.estimator", "kmeans_sweep": "patterns.kmeans"}


def __getattr__(name: str) -> object:
    """Import on first use: scikit-learn alone takes over a second."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
