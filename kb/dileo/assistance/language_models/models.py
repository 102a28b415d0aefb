"""`study.models`: a language model codes or rates papers, apart from what people do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import TYPE_CHECKING

from dileo.assistance.language_models.answers import Answer, Task, read_answers, read_offered
from dileo.assistance.language_models.job import Job, Outcome, Reading, send
from dileo.assistance.language_models.prompts import Prompt, coding_prompt, screening_prompt
from dileo.assistance.language_models.server import Server
from dileo.assistance.language_models.storing import Storer
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents, summary
from dileo.corpus.papers import Papers
from dileo.model.arguments import several
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.progress import Listener, listening
from dileo.model.records import NOT_REPORTED, Annotation, NoAnswer, Statement
from dileo.review.codings import Codings
from dileo.review.people import People, is_model, model_name
from dileo.review.protocol import Protocol
from dileo.review.screening import Screening

if TYPE_CHECKING:
    from dileo.review.adjudication.agreement import CodingAgreement
    from dileo_mining.agreement import Agreement

PEOPLE = "people"


@dataclass(frozen=True, slots=True)
class ModelAgreement:
    model: str
    coding: CodingAgreement
    screening: Agreement
    missed: list[str]  # the papers that people kept and the model would exclude


class LanguageModels:
    """Only `run` sends anything. A model's work settles no paper, and only a person accepts it."""

    def __init__(
        self,
        workspace: Workspace,
        papers: Papers,
        people: People,
        documents: Documents,
        codings: Codings,
        screening: Screening,
        protocol: Protocol,
    ) -> None:
        self._workspace = workspace
        self._papers = papers
        self._people = people
        self._documents = documents
        self._codings = codings
        self._screening = screening
        self._protocol = protocol

    def prepare_coding(
        self,
        server: Server,
        papers: Iterable[str] | None = None,
        *,
        name: str | None = None,
        facets: Sequence[str] = (),
        abstracts: bool = False,
    ) -> Job:
        """The job of coding the papers that this model has not yet read under this prompt.

        Args:
            server: The model and its address.
            papers: By default all included papers, also those that people have coded.
            name: The model's name as a coder, by default the server's name for it.
            facets: Offer only the classes below these.
            abstracts: Send titles and abstracts, even where a full text is attached.
        """
        with self._workspace.session():
            ids = self._screening.included() if papers is None else papers
            prompt = coding_prompt(self._workspace.ontology, several(facets))
            return self._job("coding", server, name, prompt, ids, abstracts)

    def prepare_screening(
        self, server: Server, papers: Iterable[str] | None = None, *, name: str | None = None
    ) -> Job:
        """The job of rating titles and abstracts by the protocol's criteria.

        Args:
            server: The model and its address.
            papers: By default all.
            name: The model's name as a rater, by default the server's name for it.
        """
        with self._workspace.session():
            plan, ids = self._protocol.get(), self._papers.ids() if papers is None else papers
            prompt = screening_prompt(plan.inclusion, plan.exclusion)
            return self._job("screening", server, name, prompt, ids, abstracts=True)

    def run(self, job: Job, progress: Listener | None = None) -> Outcome:
        """Send a job's papers to its server, and store the answers that pass the checks.

        Args:
            job: From `prepare_coding` or `prepare_screening`.
            progress: Called with a stage, the papers done, and their total.
        """
        with listening(progress):
            return send(job, Storer(self._workspace, self._papers, self._codings, job).store)

    def answers(self, task: Task, model: str | None = None) -> list[Answer]:
        """The record of each paper that was read: settings, dropped codes, and any decision.

        Args:
            task: "coding" or "screening".
            model: Only this model's.
        """
        with self._workspace.session():
            name, found = model and self.find(model), read_answers(self._workspace.db, task)
        return [a for each in found.values() for a in each.values() if name in (None, a.model)]

    def find(self, model: str | None = None) -> str:
        """A model's name as the study has it.

        Args:
            model: With or without "(model-labelled)". None stands for the study's only model.
        """
        known = self._names()
        found = [n for n in known if model is None or name_key(n) == name_key(model_name(model))]
        if len(found) != 1:
            have = ", ".join(known) or "none; see `dileo model code`"
            raise DileoError(f"name a model that has read papers; the study has {have}")
        return found[0]

    def agreement(self, model: str | None = None) -> ModelAgreement:
        """With people: in each class, and on the abstracts that they have settled.

        People's coding of a paper is the accepted one, unless that is model-labelled or missing.
        Then it is that of the first coder by name.

        Args:
            model: Its name, if the study has several.
        """
        from dileo.review.adjudication.agreement import coding_agreement
        from dileo_mining.agreement import agreement

        with self._workspace.session():
            name = self.find(model)
            pairs = self._codings_beside_peoples(name)
            settled = self._screening.settled("abstract")
            rated = [each for each in self.answers("screening", name) if each.paper in settled]
        votes = {each.paper: [settled[each.paper], each.decision != "exclude"] for each in rated}
        return ModelAgreement(
            name,
            coding_agreement(pairs, self._workspace.ontology),
            agreement(votes.values(), [PEOPLE, name]),
            sorted(paper for paper, (people, model) in votes.items() if people and not model),
        )

    def _codings_beside_peoples(self, model: str) -> list[dict[str, set[Statement]]]:
        """Only in the classes that the model was offered."""
        codings, ontology = self._codings, self._workspace.ontology
        prompts = read_offered(self._workspace.db)
        names = {prompt: set(map(ontology.name, iris)) for prompt, iris in prompts.items()}
        read = {answer.paper: answer.prompt for answer in self.answers("coding", model)}
        accepted = codings.coded() - self._people.model_labelled().keys()
        theirs = codings.statements(read.keys() & accepted)
        for coder in filterfalse(is_model, codings.coders()):
            theirs |= codings.statements(
                (read.keys() & codings.coded(coder)) - theirs.keys(), coder
            )
        own = codings.statements(theirs, model)
        facet = ontology.name(ontology.roots[0])

        def asked(paper: str, coding: Iterable[Statement]) -> set[Statement]:
            offered = names.get(read[paper], ())
            classes = (each for each in coding if isinstance(each, Annotation))
            # With no statement at all, a paper would count as not yet coded.
            return {
                NoAnswer(paper, facet, NOT_REPORTED),
                *(a for a in classes if a.subject in offered),
            }

        return [
            {PEOPLE: asked(paper, coding), model: asked(paper, own.get(paper, ()))}
            for paper, coding in theirs.items()
        ]

    def _names(self) -> list[str]:
        db = self._workspace.db
        return sorted({*read_answers(db, "coding"), *read_answers(db, "screening")})

    def _job(
        self,
        task: Task,
        server: Server,
        name: str | None,
        prompt: Prompt,
        papers: Iterable[str],
        abstracts: bool,
    ) -> Job:
        model = self._people.speller(self._names())(model_name(name or server.model))
        ids = sorted(set(self._papers.resolve(papers)))
        attached = {} if abstracts else self._documents.attached(ids)
        readings = [
            Reading(attached[id], "document") if id in attached else Reading(summary(p), "abstract")
            for id, p in sorted(self._papers.get_many(ids).items())
        ]
        readings = [reading for reading in readings if reading.document.text]
        job = Job(task, model, server, prompt, readings, 0, len(ids) - len(readings))
        answers = read_answers(self._workspace.db, task).get(model, {})
        digests = {(paper, answer.digest) for paper, answer in answers.items()}
        done = {r.document.id for r in readings if (r.document.id, job.digest(r)) in digests}
        # Papers that failed before come last, so that they cannot stop every run.
        reached = max(done, default="")
        waiting = [reading for reading in readings if reading.document.id not in done]
        waiting.sort(key=lambda reading: reading.document.id < reached)
        replaced = sum(reading.document.id in answers for reading in waiting)
        return replace(job, readings=waiting, done=len(done), replaced=replaced)
