"""Recognising the columns of quotes, notes and pages, and which codes they support."""

import re
from collections import Counter
from dataclasses import replace

from dileo.sheets import headings
from dileo.sheets.mapping import Mapping
from dileo.sheets.proposal.column import Column
from dileo.sheets.spelling import key

_WORDS = {
    "quote": r"quot(e|ation)s?( content)?|excerpts?|evidence|passages?|segments?"
    r"|coded( text)?|text",
    "note": r"(coded )?memos?|notes?|comments?|remarks?",
    "page": r"pages?( n(o|umber))?",
}
_HEADINGS = {
    part: re.compile(rf"(?:(?P<before>.+?) )??(?:{words})(?: (?:for |on |of )?(?P<after>.+))?")
    for part, words in _WORDS.items()
}


def evidence_part(heading: str) -> tuple[str, str] | None:
    """Whether a column is named as a quote, a note or a page, and the rest of its name."""
    name = " ".join(re.findall(r"[^\W_]+", heading[:200].casefold()))
    for part in ("page", "note", "quote"):
        if found := _HEADINGS[part].fullmatch(name):
            return part, key(found["before"] or found["after"] or "")
    return None


def attach_evidence(mapping: Mapping, columns: list[Column], row_per_code: bool) -> None:
    """Give the codes the fields that are their evidence.

    "Method quote" is for Method. A bare "Quote" is for the sheet's only column of codes, or, if
    there are several of that name, for the column before it.
    """
    named = {
        c.name: found
        for c in columns
        if c.name in mapping.fields and (found := evidence_part(c.heading))
    }
    bare = Counter(
        found[0] for c in columns if (found := evidence_part(c.heading)) and not found[1]
    )
    sections = (mapping.values, mapping.marks, mapping.fields)
    answers = [c for c in columns if c.name not in named and any(c.name in s for s in sections)]
    codes = [c for c in answers if c.name not in mapping.fields]
    if row_per_code:
        codes = [c for c in codes if headings.names_values(c.heading)] or codes
    for part in _WORDS:
        for column in (c for c in columns if named.get(c.name, ("",))[0] == part):
            if rest := named[column.name][1]:
                targets = [c for c in answers if rest in _names(c, mapping)]
            elif bare[part] > 1:
                targets = [c for c in answers if c.index < column.index][-1:]
            else:
                alone = len(codes) == 1 and (row_per_code or bare["quote"])
                targets = codes if alone else []
            for target in targets:
                section = next(each for each in sections if target.name in each)
                coded = section[target.name]
                if not getattr(coded, part) and (part != "page" or coded.quote):
                    section[target.name] = replace(coded, **{part: column.name})
                    mapping.fields.pop(column.name, None)


def _names(column: Column, mapping: Mapping) -> set[str]:
    facet = mapping.values[column.name].facet if column.name in mapping.values else ""
    texts = (
        column.heading,
        headings.plain(column.heading),
        headings.unranked(column.heading),
        facet,
    )
    return {key(" ".join(re.findall(r"[^\W_]+", text))) for text in texts if text}
