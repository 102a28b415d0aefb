"""The XML of EndNote, PubMed and RefWorks, and Zotero RDF."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dileo.model.errors import DileoError
from dileo.readers.bibliographies.dialects import REFWORKS
from dileo.readers.bibliographies.entries import Entry, pick

Element = Any  # of lxml

_PROLOGUE = r"\s*(?:<[?!][^>]{0,2000}>\s*){0,9}"
START = re.compile(
    rf"{_PROLOGUE}<(?:(?P<endnote>(?:xml>\s*<)?records\b)|(?P<pubmed>Pubmed(?:Book)?Article)"
    r"|(?P<refworks>refworks\b)|(?P<zotero>rdf:RDF[^>]{0,5000}zotero\.org/namespaces/export))"
)
_DECLARATION = re.compile(r"^(\s*)<\?xml[^>]*>")
# EndNote writes control characters, raw or by number, though XML has none.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0{0,3}(?:[0-8bcef]|1[\da-f])|[0-8]|1[124-9]|2\d|3[01]);",
    re.IGNORECASE,
)
_PIECE = 1_000_000
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


def is_xml_bibliography(path: Path) -> bool:
    """Whether a file that is named like RDF is one of these."""
    with path.open("rb") as file:
        head = file.read(20_000).replace(b"\0", b"").decode("ascii", "ignore")
    return bool(START.match(head))


def entries(text: str, file: str, kind: str | None) -> Iterator[Entry]:
    """`kind` is the group of `START` that matched."""
    from lxml import etree

    text = _CONTROL.sub(" ", _DECLARATION.sub(r"\1", text))
    tags, read = {
        "endnote": (["record"], _endnote),
        "refworks": (["{*}reference"], _refworks),
    }.get(kind or "", (["PubmedArticle", "PubmedBookArticle"], _pubmed))
    parser = etree.XMLPullParser(tag=tags, resolve_entities=False, no_network=True)
    try:
        for start in range(0, len(text), _PIECE):
            parser.feed(text[start : start + _PIECE])
            for _, record in parser.read_events():
                yield _entry(file, record, read(record))
                record.clear()
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise DileoError(
            f"{file}, line {error.lineno}: the XML is damaged or cut off ({error.msg})"
        ) from error
    if kind == "zotero":
        about = {node.get(f"{_RDF}about"): node for node in root.iterfind(f".//*[@{_RDF}about]")}
        for item in root.iterfind("*"):
            if _first(item, "{*}itemType") not in ("", "attachment", "note"):
                yield _entry(file, item, _zotero(item, about))


def _entry(file: str, record: Element, fields: dict[str, Sequence[str]]) -> Entry:
    return Entry(f"{file}, line {record.sourceline}", fields)


def _texts(element: Element, *paths: str) -> list[str]:
    """The texts at the first of the paths that has any, without their markup."""
    found = (
        ["".join(node.itertext()).strip() for node in element.iterfind(path)] for path in paths
    )
    return next(([text for text in texts if text] for texts in found if any(texts)), [])


def _first(element: Element, *paths: str) -> str:
    return next(iter(_texts(element, *paths)), "")


def _endnote(record: Element) -> dict[str, Sequence[str]]:
    return {
        "title": _texts(record, "titles/title", "titles/translated-title", "titles/short-title"),
        "year": _texts(record, "dates/year", "dates/pub-dates/date"),
        "abstract": _texts(record, "abstract"),
        "doi": _texts(record, "electronic-resource-num"),
        "label": _texts(record, "label"),
        "authors": _texts(record, "contributors/authors/author"),
        "venue": _texts(
            record, "titles/secondary-title", "periodical/full-title", "titles/alt-title"
        ),
        "volume": _texts(record, "volume"),
        "issue": _texts(record, "number", "issue"),
        "pages": _texts(record, "pages"),
        "url": _texts(record, "urls/related-urls/url", "urls/web-urls/url"),
        "kind": [node.get("name", "") for node in record.iterfind("ref-type")],
        "keywords": _texts(record, "keywords/keyword"),
        "notes": _texts(record, "notes") + _texts(record, "research-notes"),
    }


def _refworks(record: Element) -> dict[str, Sequence[str]]:
    tags = {tag for tags in REFWORKS.sources.values() for tag in tags}
    return pick({tag: _texts(record, f"{{*}}{tag.lower()}") for tag in tags}, REFWORKS.sources)


def _pubmed(record: Element) -> dict[str, Sequence[str]]:
    """The paths are exact, since a record also holds the ids and titles of what it cites."""
    work = next(record.iterfind("MedlineCitation/Article"), record.find("BookDocument"))
    work = record if work is None else work
    sections = (
        (node.get("Label"), _first(node, ".")) for node in work.iterfind("Abstract/AbstractText")
    )
    chapter = "chapter" if _texts(work, "ArticleTitle") else "book"
    title = _texts(work, "ArticleTitle", "VernacularTitle", "Book/BookTitle")
    if title == ["[Not Available]."]:  # in English
        title = _texts(work, "VernacularTitle") or title
    return {
        "id": _texts(record, "*/PMID"),
        "title": title,
        "year": _texts(work, ".//PubDate/Year", ".//PubDate/MedlineDate", "ArticleDate/Year"),
        "abstract": [f"{label}: {text}" if label else text for label, text in sections],
        "doi": _texts(
            record, "*/ArticleIdList/ArticleId[@IdType='doi']", "*/*/ELocationID[@EIdType='doi']"
        ),
        "authors": [
            ", ".join(
                _texts(author, "LastName", "CollectiveName")
                + _texts(author, "ForeName", "Initials")
            )
            for author in work.iterfind("AuthorList/Author")
        ],
        "venue": _texts(work, "Journal/Title", "Journal/ISOAbbreviation", "Book/BookTitle"),
        "volume": _texts(work, "Journal/JournalIssue/Volume"),
        "issue": _texts(work, "Journal/JournalIssue/Issue"),
        "pages": _texts(work, "Pagination/MedlinePgn", "Pagination/StartPage"),
        "last_page": _texts(work, "Pagination/EndPage"),
        "kind": [chapter if work.tag == "BookDocument" else "article"],
        "keywords": _texts(record, "*/KeywordList/Keyword"),
    }


def _zotero(item: Element, about: dict[str, Element]) -> dict[str, Sequence[str]]:
    """The DOI, volume and issue are said of the journal, which is nested or stands apart."""
    links = item.findall("{*}isPartOf")
    named = (about.get(link.get(f"{_RDF}resource")) for link in links)
    holders = [
        node
        for node in (*(n for link in links for n in link.iterfind("*")), *named)
        if node is not None
    ]

    def anywhere(path: str) -> list[str]:
        return [text for node in (item, *holders) for text in _texts(node, path)]

    return {
        "id": _texts(item, "{*}citationKey"),
        "title": _texts(item, "{*}title"),
        "year": _texts(item, "{*}date"),
        "abstract": _texts(item, "{*}abstract"),
        "doi": [text for text in anywhere("{*}identifier") if text.startswith("DOI")],
        "authors": [
            ", ".join(_texts(person, "{*}surname") + _texts(person, "{*}givenName", "{*}givenname"))
            for person in item.iterfind("{*}authors//{*}Person")
        ],
        "venue": [text for node in holders for text in _texts(node, "{*}title")],
        "volume": anywhere("{*}volume"),
        "issue": anywhere("{*}number"),
        "pages": _texts(item, "{*}pages"),
        "url": _texts(item, "{*}identifier/{*}URI/{*}value"),
        "kind": _texts(item, "{*}itemType"),
        "keywords": _texts(item, "{*}subject"),
        "notes": _texts(item, "{*}description"),
    }
