"""What follows from the accepted coding. It is derived data, and never enters the store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from dileo.core.cache import Derived, Stored
from dileo.core.validation import facts
from dileo.core.validation.facts import Facts, Pair
from dileo.core.workspace import Workspace
from dileo.model.terms import DEFAULT, Term
from dileo.model.vocabulary import OWL, PAPERS, TYPE, paper_id, paper_iri
from dileo_ontology import Ontology
from dileo_ontology.reasoning.realisation import Realisation, realise


class Inferred(NamedTuple):
    """Without what the stated hierarchy, inverses and equivalents say of a statement."""

    members: dict[Term, list[Term]]  # by class
    pairs: dict[Term, list[Pair]]  # by canonical property
    by_paper: bool  # whether each paper's inferences rest on its own coding alone
    consistent: bool


def can_infer_annotations(workspace: Workspace) -> bool:
    """False spares the work: then only classes of whole papers can follow."""
    return workspace.ontology.infers_annotations or workspace.db.has_match(f"?s {OWL.sameAs} ?o")


def inferred(workspace: Workspace, read: facts.Stored | None = None) -> Inferred:
    """If the whole coding has to be read, its statements are also put into `read`."""
    db = workspace.db

    def build() -> Inferred:
        return _infer(workspace, stated(workspace, read))

    def update(old: Inferred, papers: set[str]) -> Inferred | None:
        if not papers:
            return old
        rules = workspace.validator.rules
        near = facts.neighbourhood(db, rules, DEFAULT, set(map(paper_iri, papers)))
        if near is None or not (old.by_paper and old.consistent):
            return None
        new = _infer(workspace, Facts(rules, DEFAULT, near).assertions(rules))
        for kind, nodes in old.members.items():
            new.members.setdefault(kind, []).extend(n for n in nodes if paper_id(n) not in papers)
        for link, linked in old.pairs.items():
            new.pairs.setdefault(link, []).extend(p for p in linked if paper_id(p[0]) not in papers)
        members = {kind: nodes for kind, nodes in new.members.items() if nodes}
        pairs = {link: linked for link, linked in new.pairs.items() if linked}
        return new._replace(members=members, pairs=pairs) if new.by_paper else None

    file = Stored[Inferred]("inferred.npz", lambda value: (value, {}), lambda j, _: Inferred(*j))
    return Derived(workspace, build, update, file).get()


def stated(workspace: Workspace, read: facts.Stored | None = None) -> facts.Stored:
    """The accepted coding's assertions, by predicate."""
    rules = workspace.validator.rules
    wanted = {TYPE, *rules.reasoned_properties(same_as=True)}
    stored = facts.scan(workspace.db, wanted)
    if read is not None:
        read |= stored
    return Facts(rules, DEFAULT, stored).assertions(rules)


def _infer(workspace: Workspace, assertions: facts.Stored) -> Inferred:
    ontology = workspace.ontology
    if not ontology.classification.consistent:
        return Inferred({}, {}, False, False)
    found = realise(ontology.logic, assertions)
    by_paper = found.is_local and _within_papers(assertions)
    members = _new_members(ontology, found, assertions[TYPE])
    return Inferred(members, _new_pairs(ontology, found, assertions), by_paper, found.consistent)


def _within_papers(assertions: facts.Stored) -> bool:
    """Whether every individual is named after a paper, and linked only within that."""
    for p, pairs in assertions.items():
        for s, o in pairs:
            paper = s[: s.find("/")]  # of a paper itself, all but the closing bracket
            inside = p == TYPE or o[0] == '"' or o[: o.find("/")] == paper
            if not (inside and paper.startswith(PAPERS)):
                return False
    return True


def _new_members(
    ontology: Ontology, found: Realisation, typed: Iterable[Pair]
) -> dict[Term, list[Term]]:
    coded = defaultdict(list)
    for node, kind in typed:
        coded[kind].append(node)
    known = ontology.classes.keys() | ontology.paper_classes.keys()
    own = (kind for kind in found.module.classes if kind[1:-1] in known)
    above = {kind: {f"<{up}>" for up in ontology.stated_ancestors(kind[1:-1])} for kind in own}
    members = {kind: found.facts.members(kind) for kind in above}
    new = {kind: set(nodes) for kind, nodes in members.items()}
    for kind, ancestors in above.items():
        for up in ancestors & new.keys():
            new[up].difference_update(coded[kind] if kind in above[up] else members[kind])
    return {kind: list(nodes) for kind, nodes in new.items() if nodes}


def _new_pairs(
    ontology: Ontology, found: Realisation, assertions: facts.Stored
) -> dict[Term, list[Pair]]:
    new = {}
    for link in found.module.object_properties | found.module.data_properties:
        term = ontology.properties.get(link[1:-1])
        if term and term.canonical == term.iri and found.facts.has_new(link):
            new[link] = set(found.facts.pairs(link))
    for link, pairs in assertions.items():
        if (term := ontology.properties.get(link[1:-1])) and f"<{term.canonical}>" in new:
            coded = ((o, s) for s, o in pairs) if term.inverted else pairs
            new[f"<{term.canonical}>"].difference_update(coded)
    return {link: list(pairs) for link, pairs in new.items() if pairs}
