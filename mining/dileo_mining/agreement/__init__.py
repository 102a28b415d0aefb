"""How far raters agree on categories, scales and sets of labels, with missing ratings allowed."""

from dileo_mining.agreement.coefficients import Estimate
from dileo_mining.agreement.summary import (
    COEFFICIENTS,
    Agreement,
    Pair,
    RaterMean,
    agreement,
    agreement_of_codes,
)

__all__ = [
    "COEFFICIENTS",
    "Agreement",
    "Estimate",
    "Pair",
    "RaterMean",
    "agreement",
    "agreement_of_codes",
]
