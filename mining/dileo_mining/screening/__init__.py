"""Which record to screen next, learnt from the decisions so far."""

from dileo_mining.screening.features import Features, describe
from dileo_mining.screening.ranking import rank, simulate, work_saved

__all__ = ["Features", "describe", "rank", "simulate", "work_saved"]
