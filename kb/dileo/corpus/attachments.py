"""A paper's documents as statements, and which of them is its full text."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import PurePath

from dileo.model import terms
from dileo.model.change import Change
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import DCTERMS, DOCUMENTS_GRAPH, DS, TYPE, paper_id, paper_iri
from dileo_mining.text.document import Document, Span, Word

GRAPH = DOCUMENTS_GRAPH
_SUPPLEMENTARY = re.compile(
    r"(?i)supplementa(ry|l)|supporting information|appendi|(?<![a-z])supp(l|lement)?(?![a-z])"
)
_OPENING = 200
_SHARE_OF_A_VERSION = 0.8


@dataclass(frozen=True, slots=True)
class Attachment:
    paper: str
    file: str
    matched_by: str  # "given", "id", "doi", "title" or "new"
    lang: str
    supplement: bool = False  # another document is the paper's full text
    original: str = ""  # the kept file's name in the study's folder `originals`

    @property
    def is_pdf(self) -> bool:
        return self.original.endswith(".pdf")


Held = tuple[Attachment, Document]


def arranged(held: list[Held], arriving: list[Held]) -> list[Held]:
    """The full text is the first that does not call itself a supplement, and stays so."""
    result = list(held)
    for new in sorted(arriving, key=lambda each: -len(each[1].text)):
        versions = (n for n, old in enumerate(result) if _is_version(old[1], new[1]))
        if (place := next(versions, None)) is None:
            result.append(new)
        elif result[place] not in arriving or new[0].is_pdf:
            result[place] = new
    result.sort(key=lambda each: is_supplement(each[0].file, each[1]))
    names: list[str] = []
    for each, _ in result:  # a name tells a paper's documents apart
        path = PurePath(each.file)
        numbered = (f"{path.stem} ({n}){path.suffix}" for n in count(2))
        names.append(next(name for name in chain([each.file], numbered) if name not in names))
    return [
        (replace(each, file=names[n], supplement=n > 0), document)
        for n, (each, document) in enumerate(result)
    ]


def is_supplement(file: str, document: Document) -> bool:
    return bool(_SUPPLEMENTARY.search(f"{file} {document.text[:_OPENING]}"))


def _is_version(one: Document, other: Document) -> bool:
    """Most pairs of neighbouring words are the same."""
    words = (re.findall(r"\w+", each.text.casefold()) for each in (one, other))
    first, second = (set(zip(each, [*each[1:], ""], strict=False)) for each in words)
    return len(first & second) >= _SHARE_OF_A_VERSION * len(first | second)


def full_text_iri(paper: str) -> Term:
    return paper_iri(paper, "document")


def described(node: Term, file: str, matched_by: str, lang: str, original: str) -> Attachment:
    paper = paper_id(node) or ""
    return Attachment(paper, file, matched_by, lang, node != full_text_iri(paper), original)


def read(quads: Iterable[Quad]) -> dict[str, list[Held]]:
    """By paper, with the full text first."""
    fields: dict[Term, dict[Term, str]] = defaultdict(dict)
    for subject, predicate, term, _ in sorted(quads):
        fields[subject][predicate] = terms.value(term)
    held = defaultdict(list)
    for node, values in fields.items():
        if DS.text in values:
            details = (DS.fileName, DS.matchedBy, DCTERMS.language, DS.original)
            attachment = described(node, *(values.get(name, "") for name in details))
            held[attachment.paper].append((attachment, _document(attachment.paper, values)))
    return held


def stage(document: Document, attachment: Attachment, change: Change) -> None:
    subject, link = full_text_iri(attachment.paper), DS.document
    if attachment.supplement:
        digest = hashlib.sha256(document.text.encode()).hexdigest()[:12]
        subject, link = paper_iri(attachment.paper, "supplement", digest), DS.supplement
    change.add(paper_iri(attachment.paper), link, subject, GRAPH)
    change.add(subject, TYPE, DS.Document, GRAPH)
    for predicate, value in (
        (DS.text, document.text),
        (DS.setAside, document.set_aside),
        (DS.layout, json.dumps(document.layout) if document.layout else ""),
        (DS.tagged, json.dumps(document.tagged, ensure_ascii=False) if document.tagged else ""),
        (DS.fileName, attachment.file),
        (DS.matchedBy, attachment.matched_by),
        (DS.original, attachment.original),
        (DCTERMS.language, attachment.lang),
    ):
        if value:
            change.add(subject, predicate, terms.text(value), GRAPH)


def _document(paper: str, values: dict[Term, str]) -> Document:
    layout, tagged = (json.loads(values.get(name, "[]")) for name in (DS.layout, DS.tagged))
    return Document(
        paper,
        values.get(DS.text, ""),
        values.get(DCTERMS.language),
        tuple(map(Span._make, layout)),
        values.get(DS.setAside, ""),
        tuple(tuple(map(Word._make, sentence)) for sentence in tagged),
    )
