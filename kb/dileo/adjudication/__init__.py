"""From several coders' codings to the accepted one."""

from dileo.adjudication.adjudication import Adjudication
from dileo.adjudication.comparison import Difference

__all__ = ["Adjudication", "Difference"]
