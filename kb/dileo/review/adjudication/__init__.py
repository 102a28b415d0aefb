"""From several coders' codings to the accepted one."""

from dileo.review.adjudication.adjudication import Adjudication
from dileo.review.adjudication.comparison import Comparison, Difference

__all__ = ["Adjudication", "Comparison", "Difference"]
