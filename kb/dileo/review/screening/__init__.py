"""Deciding which papers belong in a study."""

from dileo.review.screening.outcomes import Decision, Flow, Progress, Status
from dileo.review.screening.screening import Screening

__all__ = ["Decision", "Flow", "Progress", "Screening", "Status"]
