"""Shares and trends over all included papers, from a coded random sample and predictions."""

from dileo.assistance.estimates.estimates import Estimate, Estimates, Estimation

__all__ = ["Estimate", "Estimates", "Estimation"]
