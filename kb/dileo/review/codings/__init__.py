"""The annotations of papers: the accepted coding, and each coder's own."""

from dileo.review.codings.codings import Codings

__all__ = ["Codings"]
