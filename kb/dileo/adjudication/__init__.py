"""From several coders' codings to the accepted one."""

from dileo.adjudication.adjudication import Adjudication
from dileo.adjudication.comparison import ClassAgreement, CodingAgreement, Difference

__all__ = ["Adjudication", "ClassAgreement", "CodingAgreement", "Difference"]
