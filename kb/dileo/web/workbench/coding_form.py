"""One paper's coding as a form, and back.

The form holds edits, not their result, so they can be laid over what someone else has saved.
static/coding/coding.js is the browser's half.
"""

import json
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from dileo.analysis.insights.names import Names, capitalised
from dileo.model.answers import unannotated
from dileo.model.errors import DileoError, Problem
from dileo.model.fields import shown
from dileo.model.records import Annotation, NoAnswer, Quote, Statement, Value
from dileo.model.statements import as_cells, from_cells
from dileo.review.codings.resolver import with_ends

Code = Statement | Quote
_LINKS_OFFERED = 400  # a property with no domain or range allows every pair


@dataclass(frozen=True)
class CodingForm:
    """Values are text here, as they are typed."""

    paper: str
    group: str | None
    version: str
    stored: Set[Code]  # the coding at `version`
    added: Set[Code] = frozenset()
    removed: Set[Code] = frozenset()

    @cached_property
    def edited(self) -> set[Code]:
        """Whatever stays keeps what it rests on, even if that was removed."""
        return set().union(*map(_with_support, (self.stored - self.removed) | self.added))

    @property
    def edits(self) -> str:
        if not self.added and not self.removed:
            return ""
        return f"[{encode(*self.added)}, {encode(*self.removed)}]"

    @property
    def groups(self) -> list[str | None]:
        used = {code.group for code in self.edited if isinstance(code, Annotation)}
        return sorted({self.group, *used}, key=lambda group: group or "")

    def links(self, names: Names) -> dict[Annotation, bool]:
        """The links that the ontology allows among the chosen classes, and whether each is made."""
        ontology = names.ontology
        own = [c for c in self.edited if isinstance(c, Annotation) and c.group == self.group]
        chosen = sorted({code.subject for code in own} & names.classes.keys())
        allowed = (
            Annotation(
                self.paper, names.of(s), ontology.properties[p].name, names.of(o), self.group
            )
            for s, p, o in ontology.allowed_links(names.classes[name].iri for name in chosen)
            if s != o
        )
        made = {code for code in own if code.property}
        offered = sorted(made.union(islice(allowed, _LINKS_OFFERED)), key=_cells)
        return {link: link in made for link in offered}

    def records(self, held: Iterable[Code]) -> list[Code]:
        """What to store. A value that was not retyped stays exactly as it is `held`."""
        exact = {as_typed(code): code for code in held if isinstance(code, Value)}
        return [
            code._replace(about=exact.get(code.about, code.about))
            if isinstance(code, Quote)
            else exact.get(code, code)
            for code in sorted(self.edited, key=_cells)
        ]

    def changes_since(self, old: Set[Code], names: Names) -> dict[str, list[str]]:
        """In words: what was saved since the coding was `old`, and where the edits clash."""
        removed = old - self.stored
        changes = {
            "They added": self.stored - old,
            "They removed": removed,
            "You removed this, but it stays, since they added to it": self.removed & self.edited,
            "They removed this, but it is back, since you added to it": removed & self.edited,
            "This gives way to an answer": self._answered(names),
        }
        return {
            heading: [in_words(code, names) for code in sorted(codes, key=_cells)]
            for heading, codes in changes.items()
            if codes
        }

    def _answered(self, names: Names) -> set[Code]:
        classes = (code.subject for code in self.edited if isinstance(code, Annotation))
        answers = {above for name in classes for above in names.lineage(name)}
        answers.update(code.property for code in self.edited if isinstance(code, Value))
        return {c for c in self.edited if isinstance(c, NoAnswer) and c.question in answers}


def open_facets(problems: Iterable[Problem], names: Names) -> dict[Problem, str]:
    """The warnings that say only that a facet is not coded yet, each with the facet's title."""
    facets = {unannotated(facet): names.title(facet) for facet in names.facets}
    return {problem: facets[problem.message] for problem in problems if problem.message in facets}


def _with_support(code: Code) -> set[Code]:
    return {code, *with_ends(code.about if isinstance(code, Quote) else code)}


def in_words(code: Code, names: Names) -> str:
    if isinstance(code, Quote):
        words = f"the quote “{code.text}”" if code.text else f"the note “{code.note}”"
        return f"{words} on {in_words(code.about, names)}"
    if isinstance(code, NoAnswer):
        is_field = code.question in names.properties
        question = (names.verb if is_field else names.title)(code.question)
        return f"{capitalised(question)}: {code.reason}"
    if isinstance(code, Value):
        owner = f" of {names.title(code.subject)}" if code.subject else ""
        words = f"{capitalised(names.verb(code.property))}{owner}: {shown(code.value)}"
    else:
        words = names.phrase(tuple(filter(None, code[1:4])))
    return words + (f" (group {code.group})" if code.group else "")


def _cells(code: Code) -> tuple[str, ...]:
    """A statement's subject, property, object, group and value; then a quote's own four."""
    if isinstance(code, Quote):
        return *_cells(code.about), *(str(part or "") for part in code[1:])
    return as_cells(code)[1:]


def _code(paper: str, cells: Iterable[object]) -> Code:
    texts = [str(cell or "").encode(errors="replace").decode() for cell in cells]
    about = from_cells([paper, *texts[:5]])
    if not texts[5:]:
        return about
    text, note, page, by = (part or None for part in texts[5:])
    return Quote(about, text, note, int(page) if page else None, by)


def as_typed(code: Code) -> Code:
    return _code(code.paper, _cells(code))


def encode(*codes: Code) -> str:
    """Codes as the value of a form's field."""
    return json.dumps(sorted(map(_cells, codes)))


def decode(paper: str, values: Iterable[str]) -> set[Code]:
    return {code for value in values for code in decode_lists(paper, f"[{value}]", 1)[0]}


def decode_lists(paper: str, value: str, count: int) -> list[set[Code]]:
    try:
        lists = json.loads(value) if value else [[]] * count
        return [
            {_code(paper, cells) for cells in rows}
            for rows, _ in zip(lists, range(count), strict=True)
        ]
    except (ValueError, TypeError, RecursionError) as error:
        raise DileoError("the form is damaged; open the page again") from error
