"""Files in, `Document`s out. A format's library is imported only when a file needs it."""

from dileo.readers.documents.batch import read_documents

__all__ = ["read_documents"]
