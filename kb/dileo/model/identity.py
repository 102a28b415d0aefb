"""What makes two records the same paper, or two names one person, however they are spelt."""

import hashlib
import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from dileo.model.records import Paper

_DOI = re.compile(r"(?<![\d.])10\.\d+(?:\.\d+)*/\S+")
_PII = re.compile(r"(?<!\S)\S+ ?\[pii\]")  # a publisher's own id, which may look like a DOI
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def find_doi(text: str) -> str | None:
    """The DOI in a field or a link. Compare DOIs in lower case."""
    if "[pii]" in text:
        text = _PII.sub("", text)
    if "doi.org/" in text or "%2f" in text.lower():
        text = unquote(text)
    found = _DOI.search(text)
    return found[0].rstrip(".,;") if found else None


def doi_key(paper: Paper) -> str | None:
    """A paper's DOI for comparison; an id that is a DOI will do."""
    doi = find_doi(paper.doi or ("" if " " in paper.id else paper.id))
    return doi.lower() if doi else None


def folded(text: str) -> str:
    """The words of a text, without case, accents or punctuation."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(_WORD.findall(text.casefold()))


def surname(author: str) -> str:
    """The folded family name in "Lee, Ann", "Ann Lee" or "Lee AB"."""
    if "," in author:
        return folded(author.partition(",")[0])
    words = [word for word in author.split() if len(word) > 3 or not word.isupper()]
    names = [word for word in words if not re.fullmatch(r"(\w\.-?)+", word)] or [author]
    return folded(names[-1])


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Equal for the spellings of one rater's or coder's name."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def fingerprint(paper: Paper) -> str:
    """The same for two records only if they agree in every detail that tells papers apart."""
    details = (paper.id, paper.title, paper.year, paper.doi, paper.venue, paper.volume)
    text = repr((*details, paper.issue, paper.pages, paper.authors, paper.abstract, paper.url))
    return hashlib.blake2s(text.encode(), digest_size=8).hexdigest()
