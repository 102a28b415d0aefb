"""What a full text says of itself, in the form in which it is compared with a record."""

from dileo.model.identity import find_doi, folded

OPENING = 4000  # characters in which a paper gives its own title and DOI
_SHORTEST_TITLE = 4  # words; "Editorial" names no one paper


def dois_in(text: str) -> list[str]:
    return [doi.lower() for doi in filter(None, map(find_doi, text.split()))]


def is_telling(title: str | None) -> bool:
    return len(folded(title or "").split()) >= _SHORTEST_TITLE


def letters(text: str | None) -> str:
    return folded(text or "").replace(" ", "")
