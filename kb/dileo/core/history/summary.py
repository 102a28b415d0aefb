"""A change in words, and who made it, worked out from its statements."""

import contextlib
import functools
import getpass
import operator
import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from urllib.parse import unquote

from dileo.core.history.patch import Patch
from dileo.model import terms
from dileo.model.prose import counted, listed
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import (
    CODER_GRAPHS,
    DS,
    OA,
    PAPERS,
    PEOPLE,
    PROV,
    PROVENANCE_GRAPH,
    RUNS,
    SKOS,
    TYPE,
    holds_annotations,
    last_part,
    paper_id,
)

_acting: ContextVar[str | None] = ContextVar("acting", default=None)
_NAMED = 3
_FEW_STATEMENTS = 200


def is_bookkeeping(quad: Quad) -> bool:
    """Who and when, which many changes write and none depends on."""
    return quad[3] == PROVENANCE_GRAPH or quad[0].startswith(PEOPLE)


def short_name(term: Term) -> str:
    return unquote(re.split("[#/:]", term[:-1])[-1])


def describe(patch: Patch, *, papers: bool = True, title: str = "") -> str:
    """Such as "added Field; removed Survey (p1)". Papers that `title` names are not repeated."""
    added, removed = (
        _decision(quads, patch.restated) or _things(quads) for quads in (patch.added, patch.removed)
    )
    parts = [f"{verb} {text}" for verb, text in (("added", added), ("removed", removed)) if text]
    if patch.added and patch.removed and added == removed:
        parts = [f"changed {added or 'who and when'}"]
    text = "; ".join(parts) or "no statements"
    if papers and len(patch.added) + len(patch.removed) <= _FEW_STATEMENTS:
        ids = {paper_id(quad[0]) or "" for quad in (*patch.added, *patch.removed)} - {""}
        if len(ids) <= _NAMED and not ids <= set(re.split(",? ", title)):
            text += f" ({', '.join(sorted(ids))})"
    return text


def author(patch: Patch) -> str:
    """Whoever is named, or else the one rater or coder whose work this is, or else the login."""
    if name := _named():
        return name
    said = patch.added + patch.restated or patch.removed
    said = list(filter(operator.itemgetter(3), said))
    people = {o for _, p, o, _ in said if p == PROV.wasAttributedTo}
    people = people or {graph for _, _, _, graph in said if graph.startswith(CODER_GRAPHS)}
    return last_part(people.pop()) if len(people) == 1 else login()


def login() -> str:
    with contextlib.suppress(OSError, KeyError, ImportError):
        return _named() or getpass.getuser()
    return "unknown"


@contextlib.contextmanager
def acting_as(name: str | None) -> Iterator[None]:
    before = _acting.set(name)
    try:
        yield
    finally:
        _acting.reset(before)


def _named() -> str:
    return _acting.get() or os.environ.get("DILEO_USER", "").strip()


def _decision(quads: Sequence[Quad], restated: Sequence[Quad]) -> str:
    """What one screening decision says, if that is all there is."""
    if not quads or len(quads) + len(restated) > _FEW_STATEMENTS:
        return ""
    if all(any(quad[1] == DS.include for quad in each) for each in (quads, restated)):
        restated = ()  # the other side of a clash
    own = [quad for quad in (*restated, *quads) if not is_bookkeeping(quad)]
    said = {p: o for _, p, o, _ in own}
    if len({quad[0] for quad in own}) != 1 or DS.include not in said:
        return ""
    word = "include" if terms.value(said[DS.include]) in ("true", "1") else "exclude"
    kind = "full-text decision" if "/full-text-decision/" in own[0][0] else "decision"
    reason = f" for {_shown(said[DS.reason])}" if DS.reason in said else ""
    word = terms.value(said[DS.qualifier]) if DS.qualifier in said else word
    return f"the {kind} of {last_part(own[0][0])}, “{word}”{reason}"


def _things(quads: Sequence[Quad]) -> str:
    kinds, classes = Counter[str](), Counter[Term]()
    counts = Counter((p, graph) for _, p, o, graph in quads if o.startswith(PAPERS))
    links = sum(
        n for (p, g), n in counts.items() if p not in DS and p not in OA and holds_annotations(g)
    )
    typed = Counter((o, graph, s.startswith(RUNS)) for s, p, o, graph in quads if p == TYPE)
    for (o, graph, of_run), n in typed.items():
        if o == OA.Annotation:
            kinds["quote" if holds_annotations(graph) else _noun(graph).removesuffix("s")] += n
        elif o in DS or o == SKOS.Concept:
            if (o == DS.Run or not of_run) and graph != PROVENANCE_GRAPH:
                kinds[_noun(o)] += n
        elif holds_annotations(graph) and o not in OA and not of_run:
            classes[o] += n
    nouns = sorted(kinds, key=lambda noun: (noun != "paper", noun))
    things = [counted(kinds[noun], noun, _plural(noun)) for noun in nouns]
    if classes.total() > _NAMED:
        things.append(counted(classes.total(), "class", "classes"))
    else:
        things += sorted(map(short_name, classes))
    things += [counted(links, "link")] * bool(links)
    if things:
        values = _values(quads) if len(quads) <= _FEW_STATEMENTS else []
        return listed(things + _named_or_counted(values, "value"))
    details = [q for q in quads if not is_bookkeeping(q) and q[1] != PROV.generatedAtTime]
    return listed(_named_or_counted(details, "statement"))


def _values(quads: Sequence[Quad]) -> list[Quad]:
    """Those of fields, and not the details of a paper, a quote or a record that comes with them."""
    records = {s for s, p, o, _ in quads if p == TYPE and (o in DS or o in OA or o in SKOS)}
    own = (q for q in quads if q[0].startswith(PAPERS) and q[0] not in records and q[1] != DS.group)
    return [quad for quad in own if terms.is_literal(quad[2]) and holds_annotations(quad[3])]


def _named_or_counted(quads: Sequence[Quad], noun: str) -> list[str]:
    if len(quads) > _NAMED:
        return [counted(len(quads), noun)]
    return [f"{_noun(p)} {_shown(o)}" for _, p, o, _ in quads]


def _plural(noun: str) -> str:
    return f"{noun}s".replace("chs", "ches").replace("criterions", "criteria")


def _shown(term: Term) -> str:
    text = terms.value(term) if terms.is_literal(term) else short_name(term)
    return f"“{textwrap.shorten(text[:200], 60, placeholder='…')}”"


@functools.lru_cache
def _noun(term: Term) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", short_name(term)).lower()
