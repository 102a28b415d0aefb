"""The steps of a review, and how far a study has come with each."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from dileo.model.prose import counted, some
from dileo.report.narrative import verdict
from dileo.review.protocol import STAGES
from dileo.web.workbench.paper_status import screening_status, statuses

if TYPE_CHECKING:
    from dileo.review.screening import Flow
    from dileo.web.workbench.visit import Visit


class Step(NamedTuple):
    title: str
    path: str
    action: str
    said: list[str]  # phrases, some of them with links
    done: bool
    optional: bool = False  # it is never the next one
    progress: tuple[int, int] | None = None


def own_steps(visit: Visit) -> list[Step]:
    """For a coder who sees nobody else's work."""
    study, name = visit.study, visit.name or ""
    ids, columns = study.papers.ids(), statuses(study, name)
    abstracts, full_texts = (study.screening.waiting(name, stage) for stage in STAGES)
    coded = columns["coding"].known
    said = _counts(visit, columns["screening"].by_word(without=full_texts), "{}, by you")
    said += _counts(visit, {"not screened": abstracts, "waiting at full text": full_texts})
    path = "/screen?stage=full+text" if full_texts and not abstracts else "/screen"
    left = len(abstracts | full_texts)
    uncoded = study.screening.included() - coded.keys()
    coding = _counts(visit, {"coded by you": coded, "to code": uncoded})
    return [
        Step("Papers", "/papers", "Browse", [visit.lists.papers(ids, "Papers")], bool(ids)),
        Step("Screen", path, "Screen", said, not left, False, (len(ids) - left, len(ids))),
        Step("Code", "/annotate", "Annotate", coding, bool(coded) and not uncoded),
    ]


def steps(visit: Visit, flow: Flow, coded: set[str]) -> Iterator[Step]:
    """`coded` has the papers that count and have an accepted coding."""
    study, link = visit.study, visit.lists.papers
    plan, papers = study.protocol.get(), flow.stages["abstract"].entered.papers
    criteria = len(plan.inclusion) + len(plan.exclusion)
    said = [
        counted(criteria, "criterion", "criteria"),
        counted(len(plan.searches), "search", "searches"),
    ]
    written = bool(criteria or plan.searches or plan.raters)
    advice = ["The searches, the criteria, and how many people screen a paper"]
    yield Step("Protocol", "/protocol", "Open", said if written else advice, written, bool(papers))

    said = [link(papers, "Papers")] if papers else ["Exports from databases, or a coding sheet"]
    yield Step(
        "Papers",
        "/papers" if papers else "/#add",
        "Browse" if papers else "Add",
        said,
        bool(papers),
    )

    pairs = study.papers.duplicates.list()
    said = [f"{counted(len(pairs), 'pair looks', 'pairs look')} alike"] if pairs else []
    said += [f"{counted(flow.duplicates, 'record')} merged"] if flow.duplicates else []
    none = ["None look alike" if papers else "Records of one paper are merged"]
    yield Step("Duplicates", "/duplicates", "Review", said or none, bool(papers) and not pairs)

    yield _screening(visit, flow, coded)
    said = [some([study.insights.names.title(facet) for facet in study.insights.names.facets])]
    said += [] if coded else ["change it, or use your own"]
    yield Step("Scheme", "/scheme", "Open", said, bool(coded), True)
    counting = flow.studies.papers | coded
    yield from _coding(visit, counting, coded)

    run = study.runs.get() if len(study.runs) else None
    said = [verdict(run).headline if run else "Describe the field, and test its patterns"]
    said += ["the study has changed since, so mine again"] if run and run.stale else []
    yield Step("Findings", "/patterns", "Open", said, run is not None and not run.stale)
    said = ["The report, tables and figures, and exports"]
    yield Step("Write-up", "/report", "Download", said, False)


def _screening(visit: Visit, flow: Flow, coded: set[str]) -> Step:
    status, papers = screening_status(visit.study), flow.stages["abstract"].entered.papers
    said = _counts(visit, {**status.by_word(), "not screened": papers - status.known.keys()})
    decided = flow.included + flow.excluded
    if not status.known and coded:
        return Step("Screen", "/screen", "Screen", ["Not used, so every paper counts"], False, True)
    only_ties = flow.conflicts and decided + flow.conflicts == flow.papers
    path, action = ("/screen/conflicts", "Settle") if only_ties else ("/screen", "Screen")
    said = said or ["Decide on abstracts, and then on full texts"]
    # A team that stops early by the stopping rule goes on to code.
    stopped = bool(coded) and not flow.conflicts
    return Step(
        "Screen", path, action, said, 0 < decided == flow.papers, stopped, (decided, flow.papers)
    )


def _coding(visit: Visit, counting: frozenset[str], coded: set[str]) -> Iterator[Step]:
    codings = visit.study.codings
    coders = codings.coders()
    offered = (counting - coded) & codings.coded_by_coders()
    rest = counting - coded - offered
    found = {
        "with an accepted coding": coded,
        "coded, not yet accepted": offered,
        "not coded": rest,
    }
    said = _counts(visit, found) or ["Give each included paper its classes"]
    progress = len(counting) - len(rest), len(counting)
    yield Step("Code", "/annotate", "Annotate", said, bool(counting) and not rest, False, progress)
    if coders:
        waiting = offered.union(visit.study.adjudication.waiting())
        said = _counts(visit, {"waiting to be settled or accepted": waiting}) or ["Nothing waits"]
        yield Step("Adjudicate", "/adjudicate", "Open", said, not waiting)


def _counts(visit: Visit, found: Mapping[str, Collection[str]], heading: str = "{}") -> list[str]:
    return [
        visit.lists.link(papers, heading.format(words.capitalize())) + Markup(" ") + words
        for words, papers in found.items()
        if papers
    ]
