"""Checking a change before it is stored, or a whole study."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from dileo.core.settings import Settings
from dileo.core.store.database import Database
from dileo.core.validation import consistency, facts, reach, shacl
from dileo.core.validation.facts import Facts
from dileo.core.validation.findings import as_problems, contradictions, errors, unless_entailed
from dileo.core.validation.rules import Rules
from dileo.core.validation.verdict_cache import VerdictCaches
from dileo.core.validation.violation import Violation, shacl_report
from dileo.model import progress
from dileo.model.change import Change
from dileo.model.errors import InvalidDataError, Problem, has_errors
from dileo.model.terms import DEFAULT, Quad, Term, Triple
from dileo.model.vocabulary import DS, TYPE, holds_annotations
from dileo_ontology import Ontology, OntologyError


@dataclass(frozen=True)
class Report:
    conforms: bool  # to the shapes
    consistent: bool  # for the reasoner
    violations: list[Problem]
    warnings: list[Problem]
    findings: list[Violation] = field(repr=False)

    def shacl(self) -> str:
        """A standard SHACL validation report, in Turtle."""
        return shacl_report(self.findings)


@dataclass
class Edit:
    """The part of a change that falls in one graph."""

    graph: Term
    added: list[Quad] = field(default_factory=list)
    removed: set[Quad] = field(default_factory=set)


class Validator:
    def __init__(
        self, db: Database, ontology: Callable[[], Ontology], settings: Settings, cache: Path
    ) -> None:
        self._db = db
        self._ontology = ontology
        self._settings = settings
        self._cache = cache
        self._rules: Rules | None = None
        self._checked: tuple[object, Report] | None = None  # spares a server the same refusal

    @property
    def rules(self) -> Rules:
        ontology, own_shapes = self._ontology(), self._settings.shapes
        known = self._rules
        if known is None or known.ontology is not ontology or known.own_shapes != own_shapes:
            known = self._rules = Rules(ontology, own_shapes)
        return known

    def start(self) -> None:
        """An empty study breaks no rule, and each write keeps it so."""
        if not self._db.has_match("?s a ds:Paper"):
            self._db.record({DS.validUnder: self.rules.digest()})

    def known_valid(self) -> bool:
        return self._db.state().get(DS.validUnder) == self.rules.digest()

    def check_study(self, *, full: bool = False) -> Report:
        with self._db.session():
            report = self._check_everything(
                self.rules, VerdictCaches.fresh() if full else self._remembered()
            )
            valid = report.conforms and report.consistent
            if valid != self.known_valid():
                self._db.record({DS.validUnder: self.rules.digest() if valid else ""})
        return report

    def check_against(self, ontology: Ontology) -> Report:
        """What the stored annotations would be under another ontology."""
        with self._db.session():
            return self._check_everything(
                Rules(ontology, self.rules.own_shapes), VerdictCaches.fresh()
            )

    def require_valid(self) -> None:
        with self._db.session():
            if self.known_valid():
                return
            now = self.rules.digest(), self._db.revision()
            if self._checked is None or self._checked[0] != now:
                self._checked = now, self.check_study()
        if (report := self._checked[1]).violations:
            advice = Problem("", "the study is not valid; mend the ontology or the annotations")
            raise InvalidDataError([*report.violations, advice], report.shacl())

    @progress.stage("Validating")
    def check_change(self, change: Change, earlier: Sequence[Problem] = ()) -> list[Problem]:
        """Return the warnings, or raise InvalidDataError for the faults that the change brings."""
        rules, found = self.rules, []
        edits = _edits(change)
        gone = {s for s, p, o, g in change.removed if (p, o, g) == (TYPE, DS.Paper, DEFAULT)}
        for graph in self._db.coding_graphs() if gone else ():
            edits.setdefault(graph, Edit(graph))
        for edit in edits.values():
            found += self._check_edit(rules, edit, edits.get(DEFAULT, Edit(DEFAULT)), gone)
        problems = as_problems(found, change.added)
        if has_errors(problems) or has_errors(earlier):
            refused = [*earlier, *(problem for problem in problems if problem.severity == "error")]
            raise InvalidDataError(
                sorted(refused, key=Problem.sort_key), shacl_report(found, earlier)
            )
        return problems

    def _remembered(self) -> VerdictCaches:
        return VerdictCaches.in_folder(self._cache, self.rules.derived_digest)

    @progress.stage("Validating")
    def _check_everything(self, rules: Rules, verdicts: VerdictCaches) -> Report:
        found: list[Violation] = []
        consistent = True
        for graph in self._db.coding_graphs():
            stored = facts.whole_graph(self._db, rules, graph)
            known = self._facts(rules, stored, Edit(graph), Edit(DEFAULT))
            broken, holds = self._check_facts(rules, known, verdicts, reason=True)
            seen = self._db.quads(graph) if rules.own_shapes else []
            found += broken + self._check_own_shapes(rules, seen, Edit(graph), Edit(DEFAULT))
            if not holds:
                clashes = contradictions(rules, known, broken)
                found += clashes
                stated = consistency.assertions(rules, known)
                # A link that breaks its range is reported once, and may be a contradiction too.
                if clashes or (errors(broken) and not consistency.is_consistent(rules, stated)):
                    consistent = False
        problems = [Problem("the ontology", text, "warning") for text in rules.ontology.warnings]
        problems += as_problems(found, {})
        return Report(
            conforms=not any(v.is_error and not v.is_clash for v in found),
            consistent=consistent,
            violations=[problem for problem in problems if problem.severity == "error"],
            warnings=[problem for problem in problems if problem.severity == "warning"],
            findings=found,
        )

    def _check_edit(self, rules: Rules, edit: Edit, main: Edit, gone: set[Term]) -> list[Violation]:
        logical = consistency.could_contradict(rules, edit.added)
        stored = facts.around(self._db, rules, edit.graph, [*edit.added, *edit.removed], gone)
        if stored is not None and logical and not rules.logic.is_local:
            near = consistency.summary(rules, self._facts(rules, stored, edit, main))
            stored = stored if consistency.stands_apart(rules, near) else None
        if stored is None:
            stored = facts.whole_graph(self._db, rules, edit.graph)
        after = self._facts(rules, stored, edit, main)
        found, holds = self._check_facts(rules, after, self._remembered(), reason=logical)
        clashes = [] if holds else contradictions(rules, after, found)
        seen = self._seen_by_own_shapes(rules, edit, main)
        found += self._check_own_shapes(rules, seen, edit, main)
        if (clashes or errors(found)) and not self.known_valid():
            # An edit to the rules left faults behind; they must not block their own repair.
            unchanged = Edit(edit.graph), Edit(DEFAULT)
            before = self._facts(rules, stored, *unchanged)
            old = set(self._check_facts(rules, before, self._remembered(), reason=False)[0])
            old.update(self._check_own_shapes(rules, seen, *unchanged))
            found = [violation for violation in found if violation not in old]
            new = {quad[:3] for quad in edit.added}.difference(
                consistency.assertions(rules, before)
            )
            clashes = [clash for clash in clashes if not new.isdisjoint(clash.causes)]
        if not all(violation.is_error for violation in found):
            touched = {quad[0] for quads in (edit.added, edit.removed) for quad in quads}
            found = [v for v in found if v.is_error or v.focus in touched]
        return found + clashes

    def _facts(self, rules: Rules, stored: facts.Stored, edit: Edit, main: Edit) -> Facts:
        known = Facts(rules, edit.graph, stored, edit.added, edit.removed)
        if edit.graph:
            papers = self._papers(known.papers(), main)
            known.add_types((s, o) for s, p, o in papers if p == TYPE)
        return known

    def _papers(self, papers: set[Term], main: Edit) -> list[Triple]:
        """A coder's graph speaks of papers that the default graph describes."""
        quads = [quad for quad in self._db.describe(papers) if quad not in main.removed]
        quads += [quad for quad in main.added if quad[0] in papers]
        return [(s, p, o) for s, p, o, _ in quads if p != DS.hasAnnotation]

    def _check_facts(
        self, rules: Rules, known: Facts, verdicts: VerdictCaches, *, reason: bool
    ) -> tuple[list[Violation], bool]:
        """The derived shapes' findings, and whether the summary is consistent."""
        with ThreadPoolExecutor(1) as beside:
            holds = None
            if reason and consistency.needs_reasoner(rules, known):
                merged = consistency.summary(rules, known)
                holds = beside.submit(
                    consistency.summary_is_consistent, rules, merged, verdicts.summary
                )
            found = unless_entailed(rules, known, shacl.check(rules, known, verdicts.kinds))
            # The reasoner gives up on an ill-formed value, which the shapes report properly.
            if holds and errors(found) and type(holds.exception()) is OntologyError:
                return found, False
            return found, holds is None or holds.result()

    def _seen_by_own_shapes(self, rules: Rules, edit: Edit, main: Edit) -> list[Quad]:
        if not rules.own_shapes:
            return []
        near = None
        if (changed := [*edit.added, *edit.removed]) and reach.only_forwards(rules.own_shapes):
            near = reach.around(self._db, rules, edit.graph, changed, {*edit.added, *main.added})
        return self._db.quads(edit.graph) if near is None else near

    def _check_own_shapes(
        self, rules: Rules, stored: list[Quad], edit: Edit, main: Edit
    ) -> list[Violation]:
        if not rules.own_shapes:
            return []
        from dileo.core.validation import own_shapes

        quads = (quad for quad in stored if quad not in edit.removed)
        data = {quad[:3] for quad in (*quads, *edit.added) if facts.is_data(quad)}
        if edit.graph:
            data.update(self._papers({s for s, p, _ in data if p == DS.hasAnnotation}, main))
        return own_shapes.check(rules, edit.graph, data - self._db.ontology_triples())


def _edits(change: Change) -> dict[Term, Edit]:
    graphs = {quad[3] for quads in (change.added, change.removed) for quad in quads}
    edits = {graph: Edit(graph) for graph in sorted(graphs) if holds_annotations(graph)}
    for quad in filter(facts.is_data, change.added):
        if quad[3] in edits:
            edits[quad[3]].added.append(quad)
    for quad in filter(facts.is_data, change.removed):
        if quad[3] in edits:
            edits[quad[3]].removed.add(quad)
    return {graph: edit for graph, edit in edits.items() if edit.added or edit.removed}
