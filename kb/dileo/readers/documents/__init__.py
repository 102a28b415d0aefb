"""Files in, `Document`s out. A format's library is imported only when a file needs it."""

from dileo.readers.documents.batch import Converted, convert, read_documents
from dileo.readers.documents.sources import SUFFIXES

__all__ = ["SUFFIXES", "Converted", "convert", "read_documents"]
