"""Which record to screen next, learnt from the decisions so far, and when to stop."""

from dileo_mining.screening.features import Features, vectorise
from dileo_mining.screening.ranking import Settings, rank
from dileo_mining.screening.simulation import simulate, work_saved

__all__ = ["Features", "Settings", "rank", "simulate", "vectorise", "work_saved"]
