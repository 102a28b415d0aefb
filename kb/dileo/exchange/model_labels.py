"""Carrying the mark of model-labelled papers through files that hold only the accepted coding."""

from collections.abc import Mapping
from typing import TypeVar

from dileo.core.workspace import Workspace
from dileo.model.change import Change
from dileo.model.provenance import ACCEPTED_FROM, stage_record
from dileo.model.records import AnnotationRow, Answered, Batch, ExtractedRow
from dileo.model.terms import Quad, Triple
from dileo.model.vocabulary import (
    ADJUDICATION_GRAPH,
    DS,
    PROV,
    coder_graph,
    last_part,
    paper_id,
    paper_iri,
)
from dileo.review.people import People, is_model

Row = TypeVar("Row", AnnotationRow, ExtractedRow, Answered)


def as_triples(models: Mapping[str, str]) -> list[Triple]:
    return [(_record(p), PROV.wasDerivedFrom, coder_graph(models[p])) for p in sorted(models)]


def from_quads(quads: list[Quad]) -> tuple[dict[str, str], list[Quad]]:
    """The model of each marked paper, and the other statements."""
    marks = {
        quad: paper
        for quad in quads
        if quad[1] == PROV.wasDerivedFrom and not quad[3]
        if (paper := paper_id(quad[0])) and quad[0] == _record(paper)
    }
    models = {paper: last_part(quad[2]) for quad, paper in marks.items()}
    return models, [quad for quad in quads if quad not in marks] if marks else quads


def from_batch(batch: Batch, *, accepted: bool) -> dict[str, str]:
    """The model of each marked paper. Its rows become `accepted` ones, or else the model's own."""
    models: dict[str, str] = {}

    def unmark(rows: list[Row]) -> None:
        for n, row in enumerate(rows):
            if row.coder and row.coder.startswith(ACCEPTED_FROM) and is_model(row.coder):
                model = row.coder.removeprefix(ACCEPTED_FROM)
                rows[n] = row._replace(coder=None if accepted else model)
                if isinstance(row, Answered):
                    models[row.paper] = model
                else:
                    models[row[0].paper] = model

    unmark(batch.annotations)
    unmark(batch.extracted)
    unmark(batch.answered)
    return models if accepted else {}


def stage(workspace: Workspace, models: Mapping[str, str], change: Change) -> None:
    held = People(workspace).model_labelled() if models else {}
    new = {_record(paper): model for paper, model in models.items() if held.get(paper) != model}
    change.remove(workspace.db.describe(new, ADJUDICATION_GRAPH))
    for record, model in new.items():
        source = [(PROV.wasDerivedFrom, coder_graph(model))]
        stage_record(change, record, DS.Adjudication, ADJUDICATION_GRAPH, None, source)


def _record(paper: str) -> str:
    return paper_iri(paper, "adjudication", "record")
