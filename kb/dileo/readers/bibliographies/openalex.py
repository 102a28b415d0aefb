"""Works as OpenAlex's API gives them."""

from typing import Any


def is_work(item: dict[str, Any]) -> bool:
    return "authorships" in item or str(item.get("id")).startswith("https://openalex.org/W")


def as_csl(work: dict[str, Any]) -> dict[str, Any]:
    place, pages = _at(work, "primary_location"), _at(work, "biblio")
    authorships = work.get("authorships")
    return {
        "id": work.get("id"),
        "title": work.get("title") or work.get("display_name"),
        "year": work.get("publication_year") or work.get("publication_date"),
        "abstract": work.get("abstract") or _abstract(_at(work, "abstract_inverted_index")),
        "doi": work.get("doi"),
        "author": [
            _at(each, "author").get("display_name") or _at(each).get("raw_author_name")
            for each in (authorships if isinstance(authorships, list) else ())
        ],
        "container-title": (_at(place, "source") or _at(work, "host_venue")).get("display_name"),
        "volume": pages.get("volume"),
        "issue": pages.get("issue"),
        "page": "-".join(
            dict.fromkeys(str(p) for end in ("first_page", "last_page") if (p := pages.get(end)))
        ),
        "url": place.get("landing_page_url"),
        "type": work.get("type_crossref") or work.get("type"),
    }


def _at(value: object, *keys: str) -> dict[str, Any]:
    """The object under the keys; any of them may be null."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _abstract(index: dict[str, Any]) -> str:
    """OpenAlex gives each word with the places at which it stands."""
    lists = ((word, places) for word, places in index.items() if isinstance(places, list))
    given = ((str(at).removesuffix(".0"), word) for word, places in lists for at in places)
    words = sorted((int(at), word) for at, word in given if at.isdecimal() and len(at) < 10)
    return " ".join(word for _, word in words)
