"""Which of a model's codes are kept."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from dileo.assistance.language_models.prompts import Prompt
from dileo.model.errors import has_errors
from dileo.model.records import Annotation, Quote
from dileo.review.codings import Codings
from dileo.review.codings.anchoring import Passages
from dileo_mining.text.document import Document

MALFORMED, UNKNOWN, UNQUOTED = "malformed", "unknown term", "quote not in the paper"
REFUSED = "refused by the ontology"
_FEWEST_WORDS = 3
_MOST_CODES = 200  # of one paper, since each may take a run of the reasoner
# A person's quote may leave words out. Under that cover a model could quote anything.
_OMISSIONS = re.compile(r"[\[\].…]")
_PARTS = {"classes": ("class",), "links": ("subject", "property", "object")}


class Quoter:
    def __init__(self, document: Document) -> None:
        self._text, self._passages = document.text, Passages(document)

    def own_words(self, quote: str) -> str | None:
        """The passage as the paper spells it, if the paper has it."""
        anchor = self._passages.find(_OMISSIONS.sub(" ", quote))
        words = self._text[anchor.start : anchor.end] if anchor else ""
        return words if len(words.split()) >= _FEWEST_WORDS else None


def quoted_codes(
    replies: Iterable[dict[str, Any]], document: Document, prompt: Prompt, dropped: Counter[str]
) -> list[Quote]:
    """The codes that use the prompt's terms and quote the paper. The others are counted."""
    classes, properties = set(prompt.offered("class")), set(prompt.offered("property"))
    quoter, kept = Quoter(document), dict[Annotation, Quote]()
    lists = prompt.schema["properties"]
    for kind, code in ((key, each) for reply in replies for key in lists for each in reply[key]):
        fields = code if isinstance(code, dict) else {}
        quote, *names = (fields.get(key) for key in ("quote", *_PARTS[kind]))
        if not all(isinstance(each, str) for each in (quote, *names)) or len(kept) == _MOST_CODES:
            dropped[MALFORMED] += 1
        elif not (classes.issuperset(names[::2]) and properties.issuperset(names[1::2])):
            dropped[UNKNOWN] += 1
        elif words := quoter.own_words(str(quote)):
            about = Annotation(document.id, *map(str, names))
            kept.setdefault(about, Quote(about, words))
        else:
            dropped[UNQUOTED] += 1
    return list(kept.values())


def valid_codes(codes: list[Quote], codings: Codings, coder: str) -> list[Quote]:
    """Those that pass SHACL and the reasoner together. Of two that clash, the first stays."""
    kept: list[Quote] = []

    def add(some: list[Quote]) -> None:
        if not has_errors(codings.check(some[0].paper, [c.about for c in kept + some], coder)):
            kept.extend(some)
        elif half := len(some) // 2:
            add(some[:half])
            add(some[half:])

    if codes:
        add(codes)
    return kept
