"""Recurring patterns in a matrix of papers by features. The entry point is `mine`."""

from dileo_mining.patterns.kmeans import Clustering, kmeans_sweep
from dileo_mining.patterns.mining import layout, mine
from dileo_mining.patterns.result import Association, Cluster, Feature, Note, Result

__all__ = [
    "Association",
    "Cluster",
    "Clustering",
    "Feature",
    "Note",
    "Result",
    "kmeans_sweep",
    "layout",
    "mine",
]
