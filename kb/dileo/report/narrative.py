"""A run in plain words, the same on the page and in the terminal."""

from typing import NamedTuple

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Path, Pattern, Run
from dileo.model.prose import counted, listed, percent
from dileo.model.records import Paper
from dileo.report import evidence

STALE = "This run is stale: the coding, screening or ontology has changed since it was mined."
UNTESTED = (
    "dileo 0.2.0 made this run, and did not test its patterns one by one, so some may be chance or "
    "come from the layout of the sheet. Mine again before you publish them."
)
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
    """The groups without features, beside some that have them."""
    return [pattern for pattern in run.patterns if pattern.status == "leftover"] * bool(
        findings(run)
    )


def has_cluster_table(run: Run) -> bool:
    """Whoever asks for the published method or their own grouping gets it, whatever the verdict."""
    return run.settings.method == "paper" or run.settings.clusters is not None


def was_asked_for(run: Run) -> bool:
    """Whether the groups are the user's own or those of k-means, made whatever the evidence."""
    return run.settings.clusters is not None or run.details.restarts > 0


def has_groups(run: Run) -> bool:
    """Otherwise there is no grouping to show, and its scores would describe nothing."""
    return bool(findings(run) or run.gradient) or has_cluster_table(run)


def verdict(run: Run) -> Verdict:
    """Which structure the data supports, how clear that was, and what it means for the groups."""
    if run.structure is None:
        count = counted(len(findings(run)), "pattern")
        return Verdict(f"An earlier run, with {count}: mine again", UNTESTED)
    headline, meaning = _structure(run)
    clarity = evidence.clarity(run) if run.structure != "none" else ""
    return Verdict(headline, " ".join(filter(None, (meaning, clarity, _about_groups(run)))))


def _structure(run: Run) -> tuple[str, str]:
    what, pairs = run.settings.features, len(evidence.distinct(run))
    k = next((fit.k or 0 for fit in run.fits if fit.structure == run.structure), 0)
    if run.structure == "none":
        return (
            f"No patterns: the data is no better than chance (p = {run.p_value:.3f})",
            f"No two {what} go together, or avoid each other, more than chance allows among "
            f"{counted(run.mined, 'paper')}. More papers may reveal what these cannot.",
        )
    if run.structure == "associations":
        groups = "no groups of papers" if evidence.is_clear(run) else "no firm sign of groups"
        return (
            f"{counted(pairs, 'association')} between {what}, but {groups}",
            f"Some {what} go together, or avoid each other, beyond chance.",
        )
    if run.structure == "gradient":
        groups = "and form no" if evidence.is_clear(run) else "with no firm sign of"
        return (
            f"The papers lie along a gradient, {groups} distinct groups",
            "They differ by degree, with many between the two ends.",
        )
    if run.structure == "types":
        headline = f"The papers fall into {k} distinct types"
        if len(findings(run)) < k and not was_asked_for(run):
            headline = (
                f"The papers fall into distinct types, {len(findings(run))} of them confirmed"
            )
        return headline, "Each paper is of one type."
    count = k if was_asked_for(run) else len(findings(run))
    return (
        f"The papers combine {counted(count, 'overlapping practice')}",
        "A paper may follow several, or none.",
    )


def _about_groups(run: Run) -> str:
    if run.settings.k == 1:
        return "One group was asked for, so the papers were not divided."
    if not was_asked_for(run):
        statuses = [pattern.status for pattern in findings(run)]
        parts = {
            "solid": statuses.count("solid"),
            "tentative, and may change with a few other papers": statuses.count("tentative"),
            "without a confirmed feature": len(leftovers(run)) * (run.structure == "types"),
        }
        said = [f"{n} {'is' if n == 1 else 'are'} {words}" for words, n in parts.items() if n]
        return f"Of the {sum(parts.values())} {run.structure}, {listed(said)}." if said else ""
    own = run.settings.clusters is not None
    groups = "your groups" if own else f"the {run.k} clusters of k-means"
    if not run.significant:
        why = "Groups dealt at random fit the papers about as well as yours, so"
        return f"{why if own and run.structure != 'none' else 'So'} none of {groups} is a finding."
    if run.structure in ("types", "practices"):
        solid = sum(pattern.status == "solid" for pattern in run.patterns)
        return f"Of {groups}, {counted(solid, 'is', 'are')} solid."
    return f"So {groups} only cut up what is not divided, and are at most tentative."


def left_out(run: Run) -> str:
    reasons = {
        "that screening did not include": run.excluded,
        "with no accepted annotation to mine": run.uncoded,
    }
    left = listed(f"{count:,} {why}" for why, count in reasons.items() if count)
    return f"Mined {counted(run.mined, 'paper')}{f'; left out {left}' if left else ''}."


def group_name(pattern: Pattern, run: Run) -> str:
    if run.gradient and pattern in run.gradient.ends:
        return "Low end" if pattern == run.gradient.ends[0] else "High end"
    return f"{'Group' if pattern.status == 'leftover' else 'Pattern'} {pattern.number}"


def heading(pattern: Pattern, run: Run, names: Names) -> str:
    if pattern.status == "leftover" or not pattern.features:
        return "No class of its own" if run.gradient else "Leftover papers"
    shown = pattern.features[: 3 if len(pattern.features[0].steps) == 1 else 1]
    return " · ".join(names.phrase(feature.steps, inferred=feature.inferred) for feature in shown)


def sentence(pattern: Pattern, run: Run, names: Names) -> str:
    size = len(pattern.papers)
    papers = f"{counted(size, 'paper')} ({percent(size / run.mined)})"
    if pattern.status == "leftover" or not pattern.features:
        if run.gradient:
            return f"{papers} at this end only lack what marks the other."
        if run.structure == "practices" and not was_asked_for(run):
            return f"{papers} {'follows' if size == 1 else 'follow'} none of the practices."
        verb = "fits" if size == 1 else "fit"
        return f"{papers} {verb} no pattern: no class is confirmed to set this group apart."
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
        title = names.title(facet) if facet else ""
        said = words.startswith(title) or words.endswith(f"({title})")
        says_more = names.facets[1:] and not said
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
    if run.settings.method != "paper":
        return f"default method, seed {run.settings.seed}"
    return (
        f"K = {run.k}, {WEIGHTINGS[run.weighting]} vectors, α = {run.alpha:g}, "
        f"FI-measure {run.fi_measure:.3f}, seed {run.settings.seed}"
    )
