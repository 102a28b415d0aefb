"""`study.keywords`: what the extractor proposes for a paper, and what people make of it."""

from dileo.keywords.choices import AcceptedKeyword
from dileo.keywords.part import Keywords

__all__ = ["AcceptedKeyword", "Keywords"]
