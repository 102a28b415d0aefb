"""From several coders' codings to the accepted one."""

from dileo.review.adjudication.adjudication import Adjudication
from dileo.review.adjudication.comparison import Difference

__all__ = ["Adjudication", "Difference"]
