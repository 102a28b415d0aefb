"""Checking a model's replies, and storing what is left of them."""

from collections import Counter
from dataclasses import asdict, replace

from dileo.assistance.language_models import checking
from dileo.assistance.language_models.answers import Answer, stage_answer, stage_prompt
from dileo.assistance.language_models.job import Job, Outcome, Replied
from dileo.core.workspace import Workspace
from dileo.corpus.papers import Papers
from dileo.model.change import Change
from dileo.model.errors import InvalidDataError
from dileo.model.prose import counted, fit_for_xml
from dileo.model.records import NOT_REPORTED, NoAnswer, Quote
from dileo.review.codings import Codings

_LONGEST_REASON = 500


class Storer:
    def __init__(self, workspace: Workspace, papers: Papers, codings: Codings, job: Job) -> None:
        self._workspace = workspace
        self._papers = papers
        self._codings = codings
        self._job = job

    def store(self, replied: list[Replied], outcome: Outcome) -> None:
        checked = list(map(self._checked, replied))
        with self._workspace.session():
            left = self._papers.existing(answer.paper for answer, _ in checked)
            checked = [each for each in checked if each[0].paper in left]
            try:
                self._commit(checked)
            except InvalidDataError:
                checked = [self._valid(*each) for each in checked]
                self._commit(checked)
        for answer, codes in checked:
            outcome.papers += 1
            outcome.kept += 1 if answer.decision else len(codes)
            outcome.dropped.update(answer.dropped)

    def _checked(self, replied: Replied) -> tuple[Answer, list[Quote]]:
        job, (reading, replies), dropped = self._job, replied, Counter[str]()
        answer = Answer(
            *(reading.document.id, job.model, job.task, reading.source),
            *(job.prompt.digest, job.digest(reading), asdict(job.server), dropped),
        )
        if job.task == "coding":
            return answer, checking.quoted_codes(replies, reading.document, job.prompt, dropped)
        # Should a record come in parts, the most lenient decision counts.
        reply = min(replies, key=lambda r: ("include", "maybe", "exclude").index(r["decision"]))
        quote = checking.Quoter(reading.document).own_words(reply["quote"])
        dropped.update([] if quote else [checking.UNQUOTED])
        reason = fit_for_xml(reply["reason"].encode(errors="replace").decode())
        reason = " ".join(reason.split())[:_LONGEST_REASON]
        return replace(answer, decision=reply["decision"], reason=reason, quote=quote), []

    def _valid(self, answer: Answer, codes: list[Quote]) -> tuple[Answer, list[Quote]]:
        valid = checking.valid_codes(codes, self._codings, answer.model)
        refused = Counter({checking.REFUSED: len(codes) - len(valid)})
        return replace(answer, dropped=Counter(answer.dropped) + refused), valid

    def _commit(self, checked: list[tuple[Answer, list[Quote]]]) -> None:
        job, papers = self._job, counted(len(checked), "paper")
        verb = "Code" if job.task == "coding" else "Rate"
        change = Change(summary=f"{verb} {papers}", who=job.model)
        if job.task == "coding":
            codings = {a.paper: codes or self._no_answers(a.paper) for a, codes in checked}
            self._codings.stage_replace(codings, change, job.model, replace="everything")
        for answer, _ in checked:
            stage_answer(self._workspace.db, answer, change)
        if checked:
            stage_prompt(job.prompt, change)
        self._workspace.commit(change)

    def _no_answers(self, paper: str) -> list[NoAnswer]:
        """With no statement, a paper that was read would drop out of every share's denominator."""
        ontology = self._workspace.ontology
        facets = filter(None, set(map(ontology.facet_of, self._job.prompt.classes)))
        return [NoAnswer(paper, ontology.name(facet), NOT_REPORTED) for facet in sorted(facets)]
