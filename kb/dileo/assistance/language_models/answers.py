"""The record of each paper that a model has read, in a graph that neither settles nor is mined."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from dileo.assistance.language_models.prompts import Prompt
from dileo.core.store.database import Database
from dileo.model import terms
from dileo.model.change import Change
from dileo.model.provenance import stage_record
from dileo.model.terms import Term
from dileo.model.vocabulary import (
    DS,
    OA,
    PROV,
    RDF,
    TYPE,
    last_part,
    mint,
    paper_id,
    paper_iri,
    person_iri,
)

GRAPH = mint("graph", "models")
Task = Literal["coding", "screening"]
_KINDS = {"coding": DS.ModelCoding, "screening": DS.ModelDecision}


@dataclass(frozen=True, slots=True)
class Answer:
    """The codes themselves are in the model's own coding."""

    paper: str
    model: str  # its name as a coder or rater
    task: Task
    read: str  # "abstract" or "document"
    prompt: str  # the prompt's digest
    digest: str  # of everything that the answer depends on
    settings: dict[str, Any]
    dropped: dict[str, int] = field(default_factory=dict)  # by cause
    decision: str | None = None
    reason: str | None = None
    quote: str | None = None


def read_answers(db: Database, task: Task) -> dict[str, dict[str, Answer]]:
    """By model and paper."""
    pattern = terms.in_graph(GRAPH, f"?s a {_KINDS[task]} ; ?p ?o")
    nodes: dict[Term, dict[Term, Term]] = defaultdict(dict)
    for s, p, o in sorted(db.select(f"SELECT ?s ?p ?o {{ {pattern} }}")):
        nodes[s][p] = o
    found: dict[str, dict[str, Answer]] = defaultdict(dict)
    for node, said in nodes.items():
        read, digest, settings, dropped, decision, reason, quote = (
            terms.value(said[p]) if p in said else None
            for p in (
                DS.inField,
                DS.requestDigest,
                DS.modelSettings,
                DS.dropped,
                RDF.value,
                DS.reason,
                OA.exact,
            )
        )
        paper, model = paper_id(node) or "", last_part(node)
        found[model][paper] = Answer(
            *(paper, model, task, read or "", last_part(said.get(PROV.used, "")), digest or ""),
            *(json.loads(settings or "{}"), json.loads(dropped or "{}"), decision, reason, quote),
        )
    return dict(found)


def read_offered(db: Database) -> dict[str, set[str]]:
    """By prompt, the IRIs of its classes. They follow a rename, as the names in its text do not."""
    offered = defaultdict(set)
    for prompt, offer in db.select(terms.scan(DS.offeredClass, GRAPH)):
        offered[last_part(prompt)].add(terms.value(offer))
    return offered


def stage_answer(db: Database, answer: Answer, change: Change) -> None:
    """In place of the model's earlier one."""
    node = paper_iri(answer.paper, f"model-{answer.task}", answer.model)
    asked = mint("prompt", answer.prompt)
    change.remove(db.describe([node], GRAPH))
    said = {
        DS.inField: answer.read,
        DS.requestDigest: answer.digest,
        DS.modelSettings: json.dumps(answer.settings),
        DS.dropped: answer.dropped and json.dumps(answer.dropped),
        RDF.value: answer.decision,
        DS.reason: answer.reason,
        OA.exact: answer.quote,
    }
    details = [(PROV.used, asked), *((p, terms.text(text)) for p, text in said.items() if text)]
    stage_record(change, node, _KINDS[answer.task], GRAPH, answer.model, details)
    change.add(person_iri(answer.model), TYPE, PROV.SoftwareAgent, GRAPH)


def stage_prompt(prompt: Prompt, change: Change) -> None:
    node = mint("prompt", prompt.digest)
    change.add(node, RDF.value, terms.text(prompt.instructions), GRAPH)
    change.add(node, DS.replySchema, terms.text(json.dumps(prompt.schema)), GRAPH)
    for offer in prompt.classes:
        change.add(node, DS.offeredClass, terms.iri(offer), GRAPH)
