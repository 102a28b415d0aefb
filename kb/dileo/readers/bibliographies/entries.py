"""From a record as any format spells it to a paper."""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dileo.model.errors import Problem
from dileo.model.identity import find_doi, fingerprint, folded, surname
from dileo.model.records import Batch, Paper, PaperRow

Sources = Mapping[str, Sequence[str]]  # each field's names in a format, the best first

_BREAK = re.compile(r"</?(?:jats:)?(?:p|br|h\d|li|ul|div|sec|title)(?: [^<>]{0,200})?/?>", re.I)
_STYLE = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|[abiu]|bi|em|strong|su[bp]|inf|span|sc|scp|italic|bold)"
    r"(?: [\w:-]+=[^<>]{0,200})?>",
    re.I,
)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,10};)")
_YEAR = re.compile(r"(?<!\d)(1[4-9]\d\d|20\d\d)(?:\d{4})?(?!\d)")
_THOUSANDS = re.compile(r"(?<=^[12])[,.\s](?=\d{3}\b)")  # a year formatted as any other number
_PAGE_DASH = re.compile(r" ?[-‐–—]+ ?")
_NOTHING = {"[no abstract available]", "[no author name available]", "[anonymous]", "n/a", "na"}
_KINDS = {
    "conference": "conf|proceedings|cpaper|^[cs]$",
    "chapter": "chap|section|incollection|inbook",
    "thesis": "thes|dissert",
    "report": "report$|rprt",
    "book": "book|^b$",
    "article": "jour|article|review|^j$",
}


class Entry(NamedTuple):
    """The values of `Paper`'s fields, `subtitle` and `last_page`, and what is wrong with them."""

    where: str
    fields: Mapping[str, Sequence[str]]
    fault: str | None = None


def pick(record: Mapping[str, Sequence[str]], sources: Sources) -> dict[str, Sequence[str]]:
    """Each field from its best source; a DOI or year from all, as any may hold something else."""
    fields: dict[str, Sequence[str]] = {}
    for field, names in sources.items():
        for name in names:
            if values := record.get(name):
                fields[field] = [*fields.get(field, ()), *values]
                if field not in ("doi", "year"):
                    break
    return fields


def to_batch(entries: Iterable[Entry]) -> Batch:
    batch = Batch()
    for entry in entries:
        paper, fault = to_paper(entry.fields), entry.fault
        if paper.title or paper.doi or paper.abstract or (paper.authors and paper.year):
            batch.papers.append(PaperRow(paper, entry.where, proposed_id=True))
            fault = fault or (None if paper.title else "the record has no title")
        else:
            fault = f"not imported: {fault or 'the record has no title, abstract or DOI'}"
        if fault:
            batch.problems.append(Problem(entry.where, fault, "warning"))
    return batch


def to_paper(fields: Mapping[str, Sequence[str]]) -> Paper:
    def first(field: str) -> str | None:
        return _plain(fields[field][0]) or None if fields.get(field) else None

    def every(field: str) -> list[str]:
        return list(filter(None, map(_plain, fields.get(field, ()))))

    url = "".join(fields["url"][0].split()[:1]).rstrip(";") if fields.get("url") else ""
    year = _YEAR.search(_THOUSANDS.sub("", " ".join(fields.get("year", ()))))
    links = [link for link in fields.get("url", ()) if "doi.org/" in link]
    keywords = (word.strip() for line in every("keywords") for word in line.split(";"))
    paper = Paper(
        "",
        title=_whole_title(first("title"), first("subtitle")),
        year=int(year[1]) if year else None,
        abstract=" ".join(dict.fromkeys(every("abstract"))) or None,
        doi=next(filter(None, map(find_doi, [*fields.get("doi", ()), *links])), None),
        label=first("label"),
        authors=tuple(name.rstrip(",") for name in every("authors")),
        venue=first("venue"),
        volume=first("volume"),
        issue=first("issue"),
        pages=_pages(first("pages"), first("last_page")),
        url=url or None,
        kind=_kind(first("kind")),
        keywords=tuple(dict.fromkeys(filter(None, keywords))),
    )
    return replace(paper, id=first("id") or paper.doi or _invented_id(paper))


def _whole_title(title: str | None, subtitle: str | None) -> str | None:
    if not title or not subtitle or title.casefold().endswith(subtitle.casefold()):
        return title or subtitle
    return f"{title}{'' if title.endswith(tuple(':?!')) else ':'} {subtitle}"


def _plain(text: str) -> str:
    """Text on one line, without the HTML that databases leave in it."""
    if "&" in text:
        text = _ENTITY.sub(lambda found: _character(f"&{found[1]}"), text)
    if "<" in text:
        text = _STYLE.sub("", _BREAK.sub(" ", text))
    if "  " in text or not text.isprintable():
        text = " ".join(text.replace("\0", "").split()).encode(errors="replace").decode()
    text = unicodedata.normalize("NFC", text.strip())
    return "" if len(text) < 30 and text.lower() in _NOTHING else text


def _character(entity: str) -> str:
    decoded = html.unescape(entity)
    return decoded if len(decoded) == 1 else entity  # "&notes;" is not "¬es;"


def _pages(first: str | None, last: str | None) -> str | None:
    pages = _PAGE_DASH.sub("-", first or "").strip("-")
    return (f"{pages}-{last}" if pages and last and "-" not in pages else pages) or None


def _kind(spelling: str | None) -> str | None:
    text = (spelling or "").lower()
    return next((kind for kind, signs in _KINDS.items() if re.search(signs, text)), None)


def _invented_id(paper: Paper) -> str:
    """Such as "Lee2020-3fa2": the same in every import, whatever else is imported."""
    name = surname(paper.authors[0]) if paper.authors else folded(paper.title or "")
    return f"{''.join(name.title().split()[:2])[:20]}{paper.year or ''}-{fingerprint(paper)[:4]}"
