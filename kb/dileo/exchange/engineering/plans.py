"""Working out a renaming or a merge, and refusing it, before anything is changed."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from pathlib import Path

from dileo.core.workspace import Workspace
from dileo.exchange.engineering import edits, previous_ontology
from dileo.model.errors import DileoError, InvalidDataError, Problem
from dileo.readers.ontology import read_ontology
from dileo_ontology import Ontology, OntologyClass, Property, Term, UnknownTermError
from dileo_ontology.editing import merged_triples, sibling_iri
from dileo_ontology.index import triple
from dileo_ontology.labels import local_name
from dileo_ontology.vocabulary import EQUIVALENT_CLASS


@dataclass(frozen=True)
class Plan:
    old: Term
    new: str  # an IRI
    files: dict[Path, bytes]  # their new contents


def make_plan(workspace: Workspace, old: str, new: str, *, merge: bool) -> Plan:
    ontology = workspace.ontology
    lost = _find(previous_ontology.former_terms(workspace), old) or _find(
        previous_ontology.orphaned_terms(workspace), old
    )
    present = _find(ontology, old)
    # A term that was renamed in the file still answers to its old label.
    if lost and (lost.name == old or present in (None, _find(ontology, new))):
        find = ontology.find_property if isinstance(lost, Property) else ontology.find_class
        heir = find(new)
        facets = [heir.name if name == lost.name else name for name in workspace.settings.facets]
        return Plan(lost, heir.iri, edits.settings_file(workspace, facets))
    term = present or ontology.find_class(old)
    target = _merge_target(workspace, term, new) if merge else _new_iri(ontology, term, new)
    files = edits.ontology_files(workspace, term.iri, target, merge=merge)
    facets = [
        local_name(target) if ontology.find_class(name).iri == term.iri else name
        for name in workspace.settings.facets
    ]
    return Plan(term, target, files | edits.settings_file(workspace, facets))


def _find(ontology: Ontology, text: str) -> Term | None:
    """A class or property; one with exactly this name comes before one with such a label."""
    found: list[Term] = []
    for find in (ontology.find_class, ontology.find_property):
        with contextlib.suppress(UnknownTermError):
            found.append(find(text))
    return min(found, key=lambda term: term.name != text, default=None)


def _new_iri(ontology: Ontology, term: Term, name: str) -> str:
    namespace = sibling_iri(term.iri, "")
    prefix, _, rest = name.partition(":")
    name = rest if ontology.prefixes.get(prefix) == namespace else name.removeprefix(namespace)
    if not name.strip() or "://" in name:
        raise DileoError(f"give the new name alone; the term stays in {namespace}")
    iri = sibling_iri(term.iri, name.strip())
    if iri == term.iri:
        raise DileoError(f"{term.name} has that name already")
    if any(iri in statement for statement in ontology.index):
        raise DileoError(f"{name} exists already; to join the two, merge {term.name} into it")
    return iri


def _merge_target(workspace: Workspace, term: Term, into: str) -> str:
    ontology = workspace.ontology
    if not isinstance(term, OntologyClass):
        raise DileoError(f"{term.name} is a property; delete it from the file, then run this again")
    target = ontology.find_class(into)
    if target == term:
        raise DileoError(f"{term.name} cannot be merged into itself")
    if term.iri in ontology.ancestors(target.iri) and target.iri not in term.equivalents:
        raise DileoError(f"{target.name} is below {term.name}; merge it into {term.name} instead")
    _require_harmless(workspace, term, target)
    return target.iri


def _require_harmless(workspace: Workspace, old: Term, into: Term) -> None:
    """Validate the annotations as if they had moved: under the merged ontology, with old ≡ into."""
    ontology = workspace.ontology
    statements = merged_triples(ontology.triples, old.iri, into.iri)
    statements.append(triple(old.iri, EQUIVALENT_CLASS, into.iri))
    after = workspace.validator.check_against(Ontology(statements, prefixes=ontology.prefixes))
    known = set(workspace.validator.check_study().violations) if after.violations else set()
    if broken := [problem for problem in after.violations if problem not in known]:
        refusal = f"merging {old.name} into {into.name} would break these; nothing was changed"
        raise InvalidDataError([*broken, Problem("", refusal)])


def require_gone(workspace: Workspace, plan: Plan) -> None:
    if any(plan.old.iri in statement for statement in workspace.ontology.index):
        raise DileoError(
            f"{plan.old.name} is still used in the ontology, or in one that it imports"
        )


def mended_settings(workspace: Workspace, old: str, new: str) -> dict[Path, bytes]:
    """No command can open a study whose study.toml names a facet that an edit took away."""
    facets = workspace.settings.facets
    if old not in facets or _find(read_ontology(workspace.settings.ontology), old):
        return {}
    return edits.settings_file(workspace, [new if name == old else name for name in facets])
