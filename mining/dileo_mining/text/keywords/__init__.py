"""Keywords of documents.

documents -> batches -> stream -> candidates -> features -> scoring, or statistics -> selection
"""

from dileo_mining.text.keywords.extraction import extract_keywords
from dileo_mining.text.keywords.ranker import Ranker
from dileo_mining.text.keywords.settings import METHODS, Keyword, Setting

__all__ = ["METHODS", "Keyword", "Ranker", "Setting", "extract_keywords"]
