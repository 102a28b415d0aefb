"""Files in, `Document`s out. A format's library is imported only when a file needs it."""

from dileo.readers.documents.batch import Converted, convert, read_documents

__all__ = ["Converted", "convert", "read_documents"]
