"""Deciding which papers belong in a study."""

from dileo.review.screening.flow import Flow
from dileo.review.screening.outcomes import Decision, Status
from dileo.review.screening.queue import Progress
from dileo.review.screening.screening import Screening
from dileo.review.screening.stopping import Stopping

__all__ = ["Decision", "Flow", "Progress", "Screening", "Status", "Stopping"]
