"""Why a paper counts for a class, and a run's paths as classes that any reasoner can apply."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dileo.core import inference
from dileo.core.validation import facts
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model import files, terms
from dileo.model.errors import DileoError
from dileo.model.terms import DEFAULT, Term, Triple
from dileo.model.vocabulary import DS, TYPE, paper_id, paper_iri
from dileo.review.codings.accepted import accepted_table
from dileo_ontology import Ontology, path_classes
from dileo_ontology.labels import as_local_part
from dileo_ontology.reasoning.axiom_reader import LogicalAxiom
from dileo_ontology.reasoning.justification import justify_type
from dileo_ontology.reasoning.realisation import Realisation, realise
from dileo_ontology.reasoning.verbaliser import Verbaliser, with_article

if TYPE_CHECKING:
    from collections.abc import Callable

    from dileo.analysis.runs.runs import Runs
    from dileo.review.codings.table import CodingTable

_PATHS = "https://w3id.org/dileo/paths"


@dataclass(frozen=True)
class Explanation:
    """Sentences from which the conclusion follows, and none of which can be left out."""

    paper: str
    class_name: str
    follows: bool
    assertions: list[str]
    axioms: list[str]

    def __str__(self) -> str:
        if not self.follows:
            return f"{self.class_name} does not follow from the coding of {self.paper}."
        lines = [f"{self.paper} counts for {self.class_name}, because its coding says:"]
        lines += [f"    {sentence}." for sentence in self.assertions]
        lines += ["and the ontology says:"] * bool(self.axioms)
        return "\n".join(lines + [f"    {sentence}." for sentence in self.axioms])


@dataclass(frozen=True)
class ExportedPaths:
    classes: dict[str, str]  # the IRI of each path's class
    left_out: list[str]  # paths that OWL cannot define exactly


class Reasoning:
    def __init__(self, workspace: Workspace, papers: Papers, runs: Callable[[], Runs]) -> None:
        self._workspace, self._papers, self._runs = workspace, papers, runs

    def why(self, paper: str, class_name: str) -> Explanation:
        """The assertions and axioms by which a paper's accepted coding has a class.

        Args:
            paper: The paper's id.
            class_name: A class's name, label or IRI.
        """
        ontology, paper = self._workspace.ontology, self._papers.get(paper).id
        kind = ontology.find_any_class(class_name)
        nodes, assertions, found = self._realised(ontology, paper)
        if found.facts.members(terms.iri(kind.iri)).isdisjoint(nodes):
            return Explanation(paper, kind.name, False, [], [])
        stated = sorted((s, p, o) for p, pairs in assertions.items() for s, o in pairs)
        stated.sort(key=lambda triple: (triple[0] not in nodes, triple[1] != TYPE))
        premises = justify_type(ontology.logic, stated, nodes, terms.iri(kind.iri))
        words = Verbaliser(ontology)
        said = [each for each in premises if not isinstance(each, LogicalAxiom)]
        axioms = [words.axiom(each) for each in premises if isinstance(each, LogicalAxiom)]
        return Explanation(paper, kind.name, True, _sentences(words, paper, said, stated), axioms)

    def inferred(self, paper: str) -> list[str]:
        """The classes that a paper counts for, though neither they nor a subclass are coded.

        Args:
            paper: The paper's id.
        """
        ontology = self._workspace.ontology
        nodes, assertions, found = self._realised(ontology, self._papers.get(paper).id)
        coded = (terms.value(kind) for node, kind in assertions.get(TYPE, ()) if node in nodes)
        stated = set[str]().union(*map(ontology.stated_ancestors, coded))
        known = (ontology.classes.keys() | ontology.paper_classes.keys()) - stated
        kinds = (kind for kind in found.module.classes if terms.value(kind) in known)
        held = (kind for kind in kinds if not found.facts.members(kind).isdisjoint(nodes))
        return sorted(ontology.name(terms.value(kind)) for kind in held)

    def _realised(
        self, ontology: Ontology, paper: str
    ) -> tuple[list[Term], facts.Stored, Realisation]:
        """The paper with its annotations, what is stated around them, and what follows."""
        with self._workspace.session():
            held = self._workspace.db.describe([node := paper_iri(paper)])
            nodes = [*sorted(o for _, p, o, _ in held if p == DS.hasAnnotation), node]
            assertions = self._assertions_for(node)
        found = realise(ontology.logic, assertions)
        if not found.consistent:
            raise DileoError(f"the coding of {paper} contradicts the ontology")
        return nodes, assertions, found

    def _assertions_for(self, paper: Term) -> facts.Stored:
        rules = self._workspace.validator.rules
        rules.require_consistent()
        near = facts.neighbourhood(self._workspace.db, rules, DEFAULT, {paper})
        if near is not None:
            own = facts.Facts(rules, DEFAULT, near).assertions(rules)
            triples = [(s, p, o) for p, pairs in own.items() for s, o in pairs]
            if rules.module(triples).is_local:
                return own
        return inference.stated(self._workspace)

    def export_paths(
        self, path: str | os.PathLike[str], run: str = "latest", *, force: bool = False
    ) -> ExportedPaths:
        """Write each path of a run's patterns as an OWL class of the papers that have it.

        Args:
            path: The Turtle file to write.
            run: The run's id.
            force: Overwrite a file that is not an unedited export of this study.
        """
        with self._workspace.session():
            ontology, found = self._workspace.ontology, self._runs().get(run)
            grouped, mixed = _groups(self._workspace, accepted_table(self._workspace))
        classes: dict[str, path_classes.PathClass] = {}
        left_out = []
        for pattern in found.patterns:
            for names in (each.steps for each in pattern.paths):
                steps = [self._iri(name, link=bool(n % 2)) for n, name in enumerate(names)]
                if path_classes.CODED_WITH in steps and not mixed.isdisjoint(steps):
                    left_out.append(" ".join(names))
                    continue
                iri = f"{_PATHS}#{as_local_part('-'.join(names))}"
                comment = (
                    f"The papers that have this path of pattern {pattern.number}, run {found.id}."
                )
                classes.setdefault(
                    iri, path_classes.PathClass(iri, " ".join(names), comment, steps)
                )
        if not classes:
            raise DileoError(f"the run {found.id} has no path that OWL can define")
        text = path_classes.as_turtle(ontology, _PATHS, list(classes.values()), grouped)
        with self._workspace.writing(force):
            files.write_text(Path(path), text)
        return ExportedPaths({each.label: iri for iri, each in classes.items()}, left_out)

    def _iri(self, name: str, *, link: bool) -> str:
        ontology = self._workspace.ontology
        if link and name == ontology.name(path_classes.CODED_WITH):
            return path_classes.CODED_WITH
        return (ontology.find_property(name) if link else ontology.find_class(name)).iri


def _groups(workspace: Workspace, table: CodingTable) -> tuple[dict[str, set[str]], set[str]]:
    """The groups of each class that is always in one, and the classes that only sometimes are."""
    groups = defaultdict(set)
    pairs = zip(
        table.types[:, 1].tolist(), table.individuals[table.types[:, 0], 1].tolist(), strict=True
    )
    for kind, group in set(pairs):
        for iri in (table.iris[kind], *workspace.ontology.ancestors(table.iris[kind])):
            groups[iri].add(table.groups[group])
    mixed = {iri for iri, names in groups.items() if "" in names and len(names) > 1}
    return {iri: names for iri, names in groups.items() if "" not in names}, mixed


def _sentences(
    words: Verbaliser, paper: str, said: Sequence[Triple], stated: Sequence[Triple]
) -> list[str]:
    """An annotation goes by its class, as it does in a sheet."""
    classes = {s: words.name(o) for s, p, o in reversed(stated) if p == TYPE and o != DS.Paper}

    def name(node: Term) -> str:
        owner = paper_id(node)
        if owner is None:
            return words.name(node)
        if node == paper_iri(owner):
            return owner
        return f"the {classes.get(node, 'annotation')}" + f" of {owner}" * (owner != paper)

    sentences = []
    for s, p, o in said:
        if p == DS.hasAnnotation:
            sentences.append(f"{name(s)} has {with_article(classes.get(o, 'annotation'))}")
        elif p != TYPE:
            sentences.append(f"{name(s)} {words.name(p)} {name(o)}")
        elif name(s) == f"the {words.name(o)}":
            sentences.append(f"{paper} has {with_article(words.name(o))}")
        elif o != DS.Paper:
            sentences.append(f"{name(s)} is {with_article(words.name(o))}")
    return list(dict.fromkeys(sentences))
