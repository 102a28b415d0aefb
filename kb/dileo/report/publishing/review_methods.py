"""How the papers were chosen, coded and counted, and how far people agreed."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING

from dileo.model.prose import counted, percent
from dileo.report.cells import Share, Table
from dileo.report.selection import selection_methods

if TYPE_CHECKING:
    from dileo.analysis.insights.coded import CodedPapers
    from dileo.analysis.insights.names import Names
    from dileo.report.source import Source
    from dileo.review.adjudication.agreement import CodingAgreement
    from dileo_mining.agreement import Agreement

_READ = {"abstract": "titles and abstracts", "full text": "full texts"}
_COUNTING = (
    "Shares are of the coded papers, with Wilson 95% intervals, and a class counts the papers of "
    "its subclasses too. Trends were tested by the Cochran–Armitage test with Holm's correction, "
    "and absent pairs of classes by the hypergeometric test with Tarone's, both at 0.05."
)


@dataclass(frozen=True)
class Agreements:
    """Of the stages, and the coding, in which some paper had two people."""

    screening: dict[str, Agreement]  # by what was read
    coding: CodingAgreement | None

    @classmethod
    def of(cls, study: Source) -> Agreements:
        stages = _READ if study.screening.raters()[1:] else {}
        screening = {read: study.screening.agreement(stage=at) for at, read in stages.items()}
        coding = study.adjudication.agreement() if study.adjudication.coders()[1:] else None
        return cls(
            {read: found for read, found in screening.items() if found.items},
            coding if coding and coding.papers else None,
        )

    def table(self, names: Names) -> Table:
        rows = [(read.capitalize(), found.items, found) for read, found in self.screening.items()]
        if coding := self.coding:
            rows += ((names.title(f), coding.papers, found) for f, found in coding.facets.items())
            rows.append(("All classes", coding.papers, coding.overall))
        return Table(
            "Agreement before adjudication. In coding, an item is a class in a paper.",
            ("Decision", "Papers", "Observed", "Cohen's κ", "Gwet's AC1", "Krippendorff's α"),
            [
                (
                    *(name, papers, found.observed.value and Share(found.observed.value)),
                    *(estimate.value for estimate in (found.cohen_kappa, found.ac1, found.alpha)),
                )
                for name, papers, found in rows
            ],
        )


def paragraphs(study: Source, coded: CodedPapers, agreements: Agreements) -> list[str]:
    coding = [_scheme(coded), *_coding(study, agreements), _COUNTING]
    coding.append(f"We used dileo {version('dileo')}.")
    return [" ".join(_selection(study, agreements)), " ".join(coding)]


def _selection(study: Source, agreements: Agreements) -> list[str]:
    screening = study.screening
    sentences = selection_methods(study.protocol.get(), screening.flow(), screening.stopping())
    return sentences + [
        f"On the {read} of {counted(found.items, 'paper')} judged twice, {_agreed(found)}."
        for read, found in agreements.screening.items()
    ]


def _scheme(coded: CodedPapers) -> str:
    names = coded.names
    classes = counted(sum(len(names.members(f)) for f in names.facets), "class", "classes")
    facets = counted(len(names.facets), "facet")
    return f"We coded {counted(len(coded), 'paper')} with a scheme of {classes} in {facets}."


def _coding(study: Source, agreements: Agreements) -> list[str]:
    if not (coding := agreements.coding):
        return []
    papers = counted(coding.papers, "paper was", "papers were")
    waiting = sum(map(bool, study.adjudication.waiting().values()))
    return [
        f"{papers} coded at least twice, by {len(coding.coders)} coders in all; "
        f"on whether a class applies, {_agreed(coding.overall)}.",
        f"For the differences in {counted(waiting, 'paper')}, no adjudication is recorded."
        if waiting
        else "Every difference was adjudicated.",
    ]


def _agreed(found: Agreement) -> str:
    name, estimate = ("Cohen's κ", found.cohen_kappa)
    if estimate.value is None:
        name, estimate = ("Krippendorff's α", found.alpha)
    text = f"agreement was {percent(found.observed.value or 0)}"
    if estimate.value is None:
        return text
    interval = "" if estimate.low is None else f", 95% CI {estimate.low:.2f} to {estimate.high:.2f}"
    return f"{text} ({name} = {estimate.value:.2f}{interval})"
