"""From a record as any format spells it to a paper."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dileo.model.errors import Problem
from dileo.model.identity import find_doi, fingerprint, folded, surname
from dileo.model.records import Batch, DecisionRow, Paper, PaperRow
from dileo.readers.bibliographies.notes import covidence_list, noted_decisions

Sources = Mapping[str, Sequence[str]]  # each field's names in a format, the best first

_BREAKS = r"(?:jats:)?(?:p|br|h\d|li|ul|div|sec|title)"
_STYLES = r"(?:jats|mml):[\w-]+|[abiu]|bi|em|strong|su[bp]|inf|span|sc|scp|italic|bold"
_TAG = re.compile(
    rf"</?(?P<name>(?P<break>{_BREAKS})|{_STYLES})(?: [\w:-]+=[^<>]{{0,200}}| )?/?>", re.I
)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,10};)")
_YEAR = re.compile(r"(?<!\d)(1[4-9]\d\d|20\d\d)(?:\d{4})?(?!\d)")
_MEANT_AS_A_YEAR = re.compile(r"(?!0+/*$|9999)(?=(?:\D?\d){2})\w{3,5}/*")
_THOUSANDS = re.compile(r"(?<=^[12])[,.\s](?=\d{3}\b)")  # a year formatted as any other number
_PAGE_DASH = re.compile(r" ?[-‐–—]+ ?")
_NOTHING = {"[no abstract available]", "[no author name available]", "[anonymous]", "n/a", "na"}
_KINDS = {
    "conference": "conf|proceedings|cpaper|^[cs]$",
    "chapter": "chap|section|incollection|inbook",
    "thesis": "thes|dissert",
    "report": "report$|rprt",
    "book": "book|^b$",
    "article": "jour|article|review|^j$|trial|letter|editorial|case reports",
}


class Entry(NamedTuple):
    """The values of `Paper`'s fields, `subtitle`, `last_page` and `notes`, and any fault."""

    where: str
    fields: Mapping[str, Sequence[str]]
    fault: str | None = None


def pick(record: Mapping[str, Sequence[str]], sources: Sources) -> dict[str, Sequence[str]]:
    """Each field from its best source; a DOI, year or notes from all, as any may hold them."""
    fields: dict[str, Sequence[str]] = {}
    for field, names in sources.items():
        for name in names:
            if values := record.get(name):
                fields[field] = [*fields.get(field, ()), *values]
                if field not in ("doi", "year", "notes"):
                    break
    return fields


def to_batch(entries: Iterable[Entry], file: str, *, covidence: bool = False) -> Batch:
    """The papers, with any decisions that a screening tool noted. `covidence` wrote the file."""
    batch, listed = Batch(), covidence_list(file, certain=covidence)
    places: Counter[str] = Counter()
    for entry in entries:
        paper, faults = to_paper(entry.fields), [entry.fault] if entry.fault else []
        places[entry.where] += 1  # a whole XML file may be one line
        where = entry.where + (
            f" (record {places[entry.where]})" if places[entry.where] > 1 else ""
        )
        if paper.title or paper.doi or paper.abstract or (paper.authors and paper.year):
            faults += _slips(paper, entry.fields)
            batch.papers.append(PaperRow(paper, where, proposed_id=True, damaged=bool(faults)))
            batch.decisions += decisions_of(entry, paper.id, where, file, listed)
        else:
            faults = [f"not imported: {entry.fault or 'the record has no title, abstract or DOI'}"]
            if batch.papers:  # so that a corrected copy of the file is known for one
                batch.papers[-1] = batch.papers[-1]._replace(damaged=True)
        batch.problems += [Problem(where, fault, "warning") for fault in faults]
    if batch.decisions:
        batch.papers = [row._replace(screened=True) for row in batch.papers]
    elif covidence and not listed:
        message = (
            "no decisions were read: Covidence gives them in the file's name, so put one of "
            "irrelevant, select, excluded or included back into it"
        )
        batch.problems.append(Problem(file, message, "warning"))
    return batch


def decisions_of(
    entry: Entry, paper: str, where: str, file: str, listed: str | None = None
) -> list[DecisionRow]:
    """What a screening tool noted in a record."""
    notes = "\n".join(entry.fields.get("notes", ()))
    return [
        DecisionRow(paper, rater, vote.include, where, vote.reason, stage, vote.qualifier, where)
        for rater, vote, stage in (noted_decisions(notes, file, listed) if notes or listed else ())
    ]


def with_titles(batch: Batch, file: str) -> Batch:
    """An export that gives no titles was misread, or saved without them."""
    if any(row.paper.title for row in batch.papers):
        return batch
    cause = "none of its records has a title" if batch.papers else "it holds no references"
    error = Problem(file, f"{cause}; export it again with full records, for example as RIS")
    return Batch(problems=[*batch.problems[:5], error])


def _slips(paper: Paper, fields: Mapping[str, Sequence[str]]) -> Iterator[str]:
    if not paper.title:
        yield "the record has no title"
    if not paper.year and fields.get("year") and _MEANT_AS_A_YEAR.fullmatch(fields["year"][0]):
        yield f"{fields['year'][0]!r} is not a year, and is left out"


def to_paper(fields: Mapping[str, Sequence[str]]) -> Paper:
    def first(field: str) -> str | None:
        return _plain(fields[field][0]) or None if fields.get(field) else None

    def every(field: str) -> list[str]:
        return list(
            filter(None, (_plain(text, field == "abstract") for text in fields.get(field, ())))
        )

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
        kind=_kind(every("kind")),
        keywords=tuple(dict.fromkeys(filter(None, keywords))),
    )
    return replace(
        paper,
        id=(first("id") or "").removeprefix("https://openalex.org/")
        or paper.doi
        or invented_id(paper),
    )


def _whole_title(title: str | None, subtitle: str | None) -> str | None:
    if not title or not subtitle or title.casefold().endswith(subtitle.casefold()):
        return title or subtitle
    return f"{title}{'' if title.endswith(tuple(':?!')) else ':'} {subtitle}"


def _plain(text: str, paragraphs: bool = False) -> str:
    """Text on one line, without the HTML that databases leave in it."""
    if "&" in text:
        text = _ENTITY.sub(lambda found: _character(f"&{found[1]}"), text)
    if "<" in text:
        text = _without_markup(text, paragraphs)
    if "  " in text or not text.isprintable():
        text = " ".join(text.replace("\0", "").split()).encode(errors="replace").decode()
    text = unicodedata.normalize("NFC", text.strip())
    return "" if len(text) < 30 and text.lower() in _NOTHING else text


def _without_markup(text: str, paragraphs: bool) -> str:
    """A bare tag that is never closed is being talked about, as in "The <title> element"."""
    closed = {found["name"].lower() for found in _TAG.finditer(text) if found[0][1] == "/"}
    closed.update(("p", "br") if paragraphs else ())

    def replacement(found: re.Match[str]) -> str:
        name = found["name"].lower()
        if found[0].lower() == f"<{name}>" and name not in closed and ":" not in name:
            return found[0]
        return " " if found["break"] else ""

    return _TAG.sub(replacement, text)


def _character(entity: str) -> str:
    decoded = html.unescape(entity)
    return decoded if len(decoded) == 1 else entity  # "&notes;" is not "¬es;"


def _pages(first: str | None, last: str | None) -> str | None:
    pages = _PAGE_DASH.sub("-", first or "").strip("-")
    return (f"{pages}-{last}" if pages and last and "-" not in pages else pages) or None


def _kind(spellings: list[str]) -> str | None:
    """PubMed lists several, such as "Clinical Trial" before "Journal Article"."""
    texts = ["article"] if "Journal Article" in spellings else map(str.lower, spellings)
    return next(
        (kind for text in texts for kind, signs in _KINDS.items() if re.search(signs, text)), None
    )


def invented_id(paper: Paper) -> str:
    """Such as "Lee2020-3fa2": the same in every import, whatever else is imported."""
    name = surname(paper.authors[0]) if paper.authors else folded(paper.title or "")
    return f"{''.join(name.title().split()[:2])[:20]}{paper.year or ''}-{fingerprint(paper)[:4]}"
