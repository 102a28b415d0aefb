"""A run in plain words, the same on the page and in the terminal."""

from typing import NamedTuple

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Path, Pattern, Run
from dileo.model.prose import counted, listed, percent
from dileo.model.records import Paper

STALE = "This run is stale: the coding or the ontology has changed since it was mined."
WEIGHTINGS = {"binary": "binary", "tfidf": "tf-idf"}
_NAMED = 4


class Verdict(NamedTuple):
    headline: str
    explanation: str


def findings(run: Run) -> list[Pattern]:
    """The solid patterns, then the tentative ones; none if the data is no better than chance."""
    kinds = ("solid", "tentative") if run.significant else ()
    return [pattern for kind in kinds for pattern in run.patterns if pattern.status == kind]


def leftovers(run: Run) -> list[Pattern]:
    return [pattern for pattern in run.patterns if run.significant and pattern.status == "leftover"]


def has_cluster_table(run: Run) -> bool:
    """Whoever asks for the published method or their own grouping gets it, whatever the verdict."""
    return run.settings.method == "paper" or run.settings.clusters is not None


def has_groups(run: Run) -> bool:
    """Otherwise no K was chosen, and scores of a grouping would describe nothing."""
    return run.significant or has_cluster_table(run)


def verdict(run: Run) -> Verdict:
    """The chance test shows that features go together; only stability shows distinct groups."""
    what = run.settings.features
    p = f"p = {run.p_value:.3f}"
    if not run.significant and run.settings.clusters is not None:
        return Verdict(
            f"No patterns: this grouping of the data is no better than chance ({p})",
            f"Either shuffled {what} make groups about as tight, or groups dealt at random fit "
            "the papers about as well as yours. So no group is a finding.",
        )
    if not run.significant:
        return Verdict(
            f"No patterns: the data is no better than chance ({p})",
            f"Shuffling the {what} among these {run.mined:,} papers gives groups that are about "
            "as tight, so no group is a finding. More papers may reveal what these cannot.",
        )
    statuses = [pattern.status for pattern in findings(run)]
    solid, tentative = statuses.count("solid"), statuses.count("tentative")
    headline = f"The {what} go together more than chance allows ({p})"
    if not solid:
        return Verdict(
            headline,
            "But no pattern holds up when the papers are resampled, so there is no evidence of "
            f"distinct groups: one pair of related {what} could explain the result."
            + (" A tentative pattern is only a lead." if tentative else ""),
        )
    explanation = (
        f"{counted(solid, 'pattern is', 'patterns are')} solid: much the same papers group "
        "together when the data is resampled."
    )
    if tentative:
        explanation += (
            f" {counted(tentative, 'more is', 'more are')} tentative, and may change with a few "
            "other papers."
        )
    return Verdict(headline, explanation)


def left_out(run: Run) -> str:
    return (
        f"Mined {counted(run.mined, 'paper')}; left out {run.excluded:,} that screening excluded "
        f"and {run.uncoded:,} with no accepted annotation to mine."
    )


def heading(pattern: Pattern, names: Names) -> str:
    if pattern.status == "leftover" or not pattern.features:
        return "Leftover papers"
    shown = pattern.features[: 3 if len(pattern.features[0].steps) == 1 else 1]
    return " · ".join(names.phrase(feature.steps) for feature in shown)


def sentence(pattern: Pattern, run: Run, names: Names) -> str:
    size = len(pattern.papers)
    papers = f"{counted(size, 'paper')} ({percent(size / run.mined)})"
    if pattern.status == "leftover" or not pattern.features:
        verb = "fits" if size == 1 else "fit"
        return f"{papers} {verb} no pattern: nothing in particular sets this group apart."
    first = pattern.features[0]
    text = f"{papers} {'stands' if size == 1 else 'stand'} out for {_traits(pattern, names)}."
    if others := run.mined - size:
        inside, outside = percent(first.inside / size), percent(first.outside / others)
        text += (
            f" The clearest sign, {_words(first.steps, names)}, is in {inside} of this group "
            f"and {outside} of the other papers."
        )
    return text


def _traits(pattern: Pattern, names: Names) -> str:
    """The strongest features; classes go facet by facet, since a label alone may say little."""
    by_facet: dict[str | None, list[str]] = {}
    for feature in pattern.features[:_NAMED]:
        facet = names.facet(feature.name) if len(feature.steps) == 1 else None
        words = _words(feature.steps, names)
        says_more = facet and names.facets[1:] and not words.startswith(names.title(facet))
        by_facet.setdefault(facet if says_more else None, []).append(words)
    traits = [
        listed(words) + (f" ({names.label(facet)})" if facet else "")
        for facet, words in by_facet.items()
    ]
    return traits[0] + (f", together with {listed(traits[1:])}" if traits[1:] else "")


def _words(steps: tuple[str, ...], names: Names) -> str:
    if len(steps) == 1:
        return names.title(steps[0])
    return f"“{names.title(steps[0])} {names.verb(steps[1])} {names.title(steps[2])}”"


def support(path: Path, size: int) -> str:
    if not path.support:
        return "co-occurrence only; no paper was coded with this chain"
    return f"{path.support:,} of {counted(size, 'paper')}"


def citation(paper: Paper) -> str:
    """The short name of a paper: its label, else its first author and year, else its id."""
    if paper.label or not paper.authors:
        return paper.label or paper.id
    family = paper.authors[0].partition(",")[0]
    return f"{family}{' et al.' if paper.authors[1:] else ''} {paper.year or ''}".strip()


def cluster_table_caption(run: Run) -> str:
    whose = "Your grouping" if run.settings.clusters is not None else "The published method's table"
    return whose if run.significant else f"{whose} (no row of it is a finding)"


def scores(run: Run) -> str:
    if not has_groups(run):
        return f"{WEIGHTINGS[run.weighting]} vectors, seed {run.settings.seed}"
    return (
        f"K = {run.k}, {WEIGHTINGS[run.weighting]} vectors, α = {run.alpha:g}, "
        f"FI-measure {run.fi_measure:.3f}, seed {run.settings.seed}"
    )
