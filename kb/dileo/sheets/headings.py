"""What a column's name tells about it."""

import re
import unicodedata

from dileo.readers.headers import column_key

_PAPER = "(paper|study|article|item|document|doc|publication|pub|record|primarystudy|work)"
_ROLES = {
    "id": rf"({_PAPER}|ref|reference|bibtex|bib|cite|citation|covidence)?"
    r"(id|key|identifier|no|nr|num|number|ref|reference|citation|authoryear|authorsyear)"
    rf"|{_PAPER}s?(code)?|file(name)?|documentname|bibtex|pmid|studie|artikel|artigo|estudo|artyku[lł]|quelle|lp",
    "title": rf"({_PAPER}|full)?title(of(the)?{_PAPER})?"
    r"|titel|t[ií]tulo|titre|tytu[lł]|titlu|n[aá]zev|заглавие",
    "year": rf"({_PAPER}|published)?year(of{_PAPER}|published)?"
    r"|jahr|jaar|a[nñ]o|année|rok|an|година",
    "authors": r"(first|lead)?authors?|autor(en|es|zy|i)?|auteurs?|автори?",
    "abstract": r"abstract(note)?|resumo",
    "doi": rf"{_PAPER}?doi(link|url)?",
    "url": rf"({_PAPER}|pdf)?(url|link)",
    "venue": r"(publication)?venue(name)?|journal(name|conference)?|conference(journal)?|conf"
    r"|sourcetitle|booktitle|publishedin",
    "keywords": r"(author)?keywords",
    "label": r"label|shortcitation",
    "coder": r"(coder|annotator|rater|reviewer|extractor|assessor)(id|name|initials)?"
    r"|(coded|extracted|reviewed)by|kodierer",
    "group": r"group",
    "include": rf"(include|included|inclusion|eligible|relevant|inscope|selected)"
    rf"({_PAPER}|inreview|yn|yesno)?",
    "exclude": rf"(exclude|excluded|exclusion|duplicate)({_PAPER}|flag.*|yn|yesno)?",
}
_ROLE_PATTERNS = {name: re.compile(pattern) for name, pattern in _ROLES.items()}
_WORKFLOW = re.compile(
    r"done|read|checked|doublechecked|verified|coded|extracted|completed?|pilot|status|assignedto|screener"
    r"|notes?|remarks?|comments?|[ie]c\d{1,2}|finished|responsetype|distributionchannel|userlanguage"
    r"|(fulltext|pdf)(available|found|retrieved)?|snowball(ed|ing)?"
    r"|.*reasonforexclusion|exclusionreason"
)
_BOOKKEEPING = re.compile(
    r"(.*\b)?(notes?|comments?|remarks?|quotes?|memo|timestamp|e-?mail( address)?|date|acronym"
    r"|notizen|kommentare?|bemerkung(en)?|anmerkung(en)?|opmerking(en)?|observações|uwagi)"
    r"|(notes|comments|date|verbatim|definition|paraphrase of definition)\b.*"
    r"|time (taken|spent)|pages?|volume|vol|publisher|is[sb]n|file( ?name)?|found (in|via|by)"
    r"|(created|modified|last edited)( time| by| at)?"
)
_VENUE_TYPE = re.compile(r"(venue|publication|pub)(type|kind|channel)|typeof(venue|publication)")
_CATEGORY = re.compile(
    r"facet|category|dimension|aspect|theme|question|rq|variable|attribute|field|property"
    r"|codegroup|parent(code)?|criterion|feature"
)
_VALUE = re.compile(
    r"(value|code|codename|class|answer|response|tag|label|subtheme|subcategory|subcode)s?"
)
_QUESTION_NUMBER = re.compile(
    r"^(r?q ?\d+[a-z]?([._-]\d+)*+[.:)_ -]+|\d+[a-z]?([.-]\d+)*[.:)] +)", re.I
)
_HINT = re.compile(
    r"\(e?s\)|\s*\((y/n|yes/no|0/1|1/0|(select|check|tick|list|choose|full|e\.g|[01] ?=).*)\)"
    r"| - selected choice$|[\s?:*]+$",
    re.IGNORECASE,
)
_RATER = re.compile(r"[\s_.-]+\(?((coder|rater|reviewer|annotator)[ _]?\w|r\d)\)?$", re.IGNORECASE)
_AGREED = re.compile(r"[\s_.-]+\(?(final|consensus|agreed|resolved)\)?$", re.IGNORECASE)
_RANK = "main|primary|secondary|tertiary|other|additional|further|first|second|third|1st|2nd|3rd"
_COUNTER = r"(?<!\d)(?<!\d[._-])\d\d?"  # not the end of "2021" or of "1.2"
_RANKED = re.compile(rf"^({_RANK})\b\s*|[\s_.#-]*\(?({_COUNTER}|\b({_RANK}))\)?$", re.IGNORECASE)
_ENUMERATED = re.compile(
    r"\w{1,3}|(.*[ _])?(question|item|criterion|variable|column|dimension|facet|frage|pregunta)",
    re.IGNORECASE,
)
_LONGEST = 500  # the patterns here take quadratic time, and a longer text is no name
_CLEARLY_PREFIXED = re.compile(r"(.+?)\s*(?:\[(.+)\]|\(choice=(.+)\)|(?::+|\s>\s|___?)\s*(.+))")
_PERHAPS_PREFIXED = re.compile(r"(.+?)(?:\s[-–]\s|[_./=|\\])\s*(.+)")


def role(name: str) -> str | None:
    """The part of a paper's record, or of the coding process, that a column is named after."""
    if name in ("#", "№"):
        return "id"
    for text in (name, re.sub(r"\s*\(.*\)", "", name[:_LONGEST])):
        folded = column_key(text)
        for found, pattern in _ROLE_PATTERNS.items():
            if pattern.fullmatch(folded):
                return found
    return None


def is_workflow(name: str) -> bool:
    return bool(_WORKFLOW.fullmatch(column_key(name)))


def is_bookkeeping(name: str) -> bool:
    return is_workflow(name) or bool(
        _BOOKKEEPING.fullmatch(plain(name).casefold().replace("_", " "))
    )


def names_a_venue_type(name: str) -> bool:
    return bool(_VENUE_TYPE.fullmatch(column_key(name)))


def names_an_id(name: str) -> bool:
    """Of a paper or of anything else, as "cov_ID" does."""
    return role(name) == "id" or bool(re.search(r"([_ ](?i:id)|[a-z]I[Dd])$", name))


def names_a_quantity(name: str) -> bool:
    return bool(re.match(r"((number|no\.?|nr\.?|num) of|how many)\b", name, re.IGNORECASE))


def names_a_date(name: str) -> bool:
    return bool(re.search(r"(?:(?<![^\W_])(?i:date|datum)|Date)(?![a-z])", name))


def numbers_a_question(name: str) -> bool:
    return bool(_QUESTION_NUMBER.match(name[:_LONGEST]))


def names_a_total(name: str) -> bool:
    return column_key(name) in ("total", "totals", "sum", "count")


def names_facets(name: str) -> bool:
    return bool(_CATEGORY.fullmatch(column_key(name)))


def names_values(name: str) -> bool:
    return bool(_VALUE.fullmatch(column_key(name)))


def plain(name: str) -> str:
    """A heading without its number and its hints: "RQ2: Source(s)?" gives "Source"."""
    text = unicodedata.normalize("NFKC", name)[:_LONGEST]
    for pattern in (_QUESTION_NUMBER, _RATER, _AGREED, _HINT, _HINT):
        text = pattern.sub("", text)
    return text or name


def is_of_a_rater(name: str) -> bool:
    return bool(_RATER.search(name[-_LONGEST:]))


def unranked(name: str) -> str:
    """What "Method 1", "Method (secondary)" and "Other method" share."""
    stem = _RANKED.sub("", plain(name))
    return plain(name) if _ENUMERATED.fullmatch(stem) else stem


def prefixed(name: str) -> tuple[str, str, bool] | None:
    """The facet and the class in "Method: survey" or "method_survey", and whether it is certain."""
    if len(name) > _LONGEST:
        return None
    for pattern in (_CLEARLY_PREFIXED, _PERHAPS_PREFIXED):
        if found := pattern.fullmatch(name):
            prefix, rest = filter(None, found.groups())
            return plain(prefix), rest, pattern is _CLEARLY_PREFIXED
    return None
