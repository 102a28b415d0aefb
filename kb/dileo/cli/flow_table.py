"""The selection flow as the rows and notes of `screen status`."""

from collections.abc import Iterator, Mapping, Sequence

from dileo.model.prose import counted
from dileo.readers.ratings import is_consensus
from dileo.review.protocol import Plan
from dileo.review.screening import Decision, Flow


def flow_rows(flow: Flow) -> Iterator[tuple[str, int]]:
    first, second = flow.stages["abstract"], flow.stages["full text"]
    yield "Records identified", flow.identified
    yield from _parts(flow.databases.sources, "in {}")
    yield from _parts(flow.other_methods.sources, "by other methods: {}")
    yield "Duplicates removed", flow.duplicates
    yield "Papers", flow.papers
    yield "Not yet screened", flow.unscreened
    yield "Waiting for a decision", flow.pending
    yield "Waiting for a tie to be broken", flow.conflicts
    if second.waiting:
        yield "Of all those waiting, at full text", second.waiting
    yield "Excluded by abstract" if flow.full_texts else "Excluded", first.excluded
    yield from _parts(first.explained())
    if flow.full_texts:
        yield "Full text not retrieved", second.not_retrieved
        yield "Excluded by full text", second.excluded
        yield from _parts(second.explained())
    yield "Included", flow.included
    if flow.studies < flow.included:
        yield "- as studies, with linked reports counted once", flow.studies


def _parts(counts: Mapping[str, int], form: str = "{}") -> Iterator[tuple[str, int]]:
    return ((f"- {form.format(name)}", count) for name, count in counts.items())


def flow_notes(flow: Flow, plan: Plan, decisions: Sequence[Decision]) -> Iterator[str]:
    """What the counts take for granted where the protocol is silent."""
    first = [d for d in decisions if d.stage == "abstract" and not is_consensus(d.rater)]
    papers, raters = {d.paper for d in first}, {d.rater for d in first}
    if "abstract" not in plan.raters and len(raters) > 1 and len(first) < 2 * len(papers):
        yield "One rater settles a paper. If each needs two, run `dileo protocol raters 2`."
    second = [decision.include for decision in decisions if decision.stage == "full text"]
    if second and not any(second) and "full text" not in plan.raters:
        yield (
            "No full text has been included, so papers are included unless their full text is "
            "excluded. To make them wait, run `dileo protocol raters 1 --stage full-text`."
        )
    if flow.conflicts or (flow.pending and any(d.qualifier == "maybe" for d in decisions)):
        yield (
            '`dileo screen decisions --open` lists the ties and each open "maybe". A third rater '
            "settles one, and so does a decision by `--rater consensus`."
        )
    if flow.unscreened_coded:
        yield f"Mining also takes {counted(flow.unscreened_coded, 'coded paper')} not yet screened."
