"""`study.keywords`: what the extractor proposes for a paper, and what people make of it."""

from dileo.assistance.keywords.choices import AcceptedKeyword
from dileo.assistance.keywords.keywords import Keywords

__all__ = ["AcceptedKeyword", "Keywords"]
