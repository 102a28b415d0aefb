"""The tags of each tagged format."""

import re
from dataclasses import replace

from dileo.readers.bibliographies.entries import Sources
from dileo.readers.bibliographies.tagged import Dialect


def _sources(**tags: str) -> Sources:
    return {field: names.split() for field, names in tags.items()}


def _at_line_start(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^{pattern}", re.MULTILINE)


_RIS_SOURCES = _sources(
    id="ID",
    title="TI T1 CT TT BT ST",
    year="PY Y1 DA",
    abstract="AB N2",
    doi="DO DI DOI L3 M3",
    label="LB",
    authors="AU A1",
    venue="JF T2 JO JA BT J2 J1",
    volume="VL",
    issue="IS",
    pages="SP",
    last_page="EP",
    url="UR LK L2",
    kind="TY",
    keywords="KW",
    notes="N1 RN",
)
_UNREAD_TAGS = "A[2-4DNV]|C[1-8NPY]|D[BP]|E[DRT]|L[14A]|M[12]|N[1V]|OP|PB|R[IN]|S[EN]|T3|U[1-5]|Y2"
_RIS_TAGS = "|".join([_UNREAD_TAGS, *(tag for tags in _RIS_SOURCES.values() for tag in tags)])
RIS = Dialect(
    _at_line_start(r"(?:[^\S\n]*TY[^\S\n]+[-–]|ER  -)"),
    # With fewer than the two spaces, "UK - a survey" inside an abstract must not count as a tag.
    re.compile(rf"\s*([A-Z][A-Z0-9]{{1,3}}(?=\s\s+[-–])|(?:{_RIS_TAGS})(?=\s[-–])|ER$)(?:\s+.)?"),
    "TY",
    _RIS_SOURCES,
    closer="ER",
    listed=("KW", "AU", "A1", "UR"),
    mended=("TI", "T1", "PY", "DO", "AB", "AU"),
)

PUBMED = Dialect(
    _at_line_start(r"PMID ?- *\d"),
    re.compile(r"([A-Z][A-Z0-9]{1,3})\s{0,2}[-–](?:\s|$)"),
    "PMID",
    _sources(
        id="PMID",
        title="TI BTI TT",
        year="DP YR DEP",
        abstract="AB OAB",
        doi="AID LID DO",
        authors="FAU FA AU",
        groups="CN",
        venue="JT TA BTI",
        volume="VI",
        issue="IP",
        pages="PG",
        kind="PT",
        keywords="OT KW",
    ),
)
ERIC = replace(PUBMED, start=_at_line_start("OWN - ERIC"), opener="OWN")
OVID = replace(PUBMED, start=_at_line_start(r"UI  - \S"), opener="UI")

WEB_OF_SCIENCE = Dialect(
    _at_line_start(r"(?:FN .*\nVR \d|PT \w+ *\n[A-Z][A-Z0-9] )"),
    re.compile(r"([A-Z][A-Z0-9])(?: |$)"),
    "PT",
    _sources(
        title="TI",
        year="PY EA PD",
        abstract="AB",
        doi="DI",
        authors="AF AU GP",
        groups="CA",
        venue="SO",
        volume="VL",
        issue="IS",
        pages="BP",
        last_page="EP",
        kind="DT PT",
        keywords="DE",
    ),
    closer="ER",
    listed=("AF", "AU"),
    outside=("FN", "VR", "EF"),
)

ENDNOTE = Dialect(
    _at_line_start(r"%0 \w"),
    re.compile(r"%(\S)(?: |$)"),
    "0",
    _sources(
        id="F",
        title="T Q",
        year="D 8",
        abstract="X",
        doi="R",
        authors="A",
        venue="J B",
        volume="V",
        issue="N",
        pages="P",
        url="U",
        kind="0",
        keywords="K",
        notes="Z",
    ),
    listed=("K", "A", "U"),
)

REFWORKS = Dialect(
    _at_line_start(r"RT [A-Z][\w ,/]+\n[A-Z][A-Z0-9] "),
    WEB_OF_SCIENCE.line,
    "RT",
    {
        **_RIS_SOURCES,
        **_sources(year="YR FD", volume="VO", last_page="OP", kind="RT", keywords="K1", notes="NO"),
        "url": ["UL", "LK"],
    },
)

COCHRANE = Dialect(
    _at_line_start(r"ID: C[DN]-?\d"),
    re.compile(r"([A-Z]{2,3}): ?"),
    "ID",
    {**_RIS_SOURCES, **_sources(year="YR", venue="SO", issue="NO", pages="PG", keywords="KY")},
)

ALL = (RIS, PUBMED, ERIC, OVID, WEB_OF_SCIENCE, ENDNOTE, REFWORKS, COCHRANE)
