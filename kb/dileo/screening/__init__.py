"""Deciding which papers belong in a study."""

from dileo.screening.outcomes import Decision, Flow, Progress, Status
from dileo.screening.screening import Screening

__all__ = ["Decision", "Flow", "Progress", "Screening", "Status"]
