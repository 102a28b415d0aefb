"""A methods paragraph, from a run's provenance alone."""

from dileo.analysis.runs.model import Run
from dileo.model.prose import counted, listed
from dileo.report.evidence import STRUCTURES, distinct
from dileo.report.narrative import UNTESTED, WEIGHTINGS, findings, was_asked_for


def methods_paragraph(run: Run) -> str:
    if run.structure is None:
        return f"{_data(run)} {UNTESTED} {_software(run)}"
    grouping = _kmeans(run) if was_asked_for(run) else ""
    parts = _data(run), _layout(run), _pairs(run), _structure(run), grouping, _description(run)
    return " ".join(filter(None, (*parts, _software(run))))


def _data(run: Run) -> str:
    settings = run.settings
    nouns = ("class", "classes") if settings.features == "classes" else ("link", "links")
    text = (
        f"We mined {counted(run.mined, 'paper')}, each described by the presence or absence of "
        f"{counted(run.feature_count, *nouns)}."
    )
    if settings.query:
        text += " Papers and features were selected by a SPARQL query of our own."
    if run.excluded or run.uncoded:
        reasons = {
            "that screening did not include": run.excluded,
            "with no annotation to mine": run.uncoded,
        }
        left = (f"{counted(count, 'paper')} {why}" for why, count in reasons.items() if count)
        text += f" We left out {listed(left)}."
    if settings.min_papers > 1:
        fate = "left out" if settings.features == "links" else "merged into a parent, or left out"
        text += f" {nouns[1].title()} in fewer than {settings.min_papers} papers were {fate}."
    return text


def _layout(run: Run) -> str:
    done = {
        "bookkeeping": "left out facets that record bookkeeping",
        "missing": "treated unclear answers as missing",
        "one choice": "treated classes that exclude one another as one choice",
        "restated": "left out classes that only restate others",
        "skip logic": "compared follow-up questions only where they applied",
        "implied": "took an implication without exception in 75 papers or more for a definition",
        "ranked": "did not compare a first choice with the second among the same answers",
        "repeated": "counted papers with the same rare coding once",
    }
    kinds = {note.kind for note in run.notes}
    steps = [words for kind, words in done.items() if kind in kinds]
    return f"We {listed(steps)}." if steps else ""


def _pairs(run: Run) -> str:
    details, what = run.details, run.settings.features
    sample = f" on a random sample of {details.sample:,} papers," if details.sample else ""
    found = details.associations - len(run.associations) + len(distinct(run))
    relinked = ", and from shuffles of the classes at their ends" if what == "links" else ""
    return (
        f"We tested {counted(details.pairs, 'pair')} of {what}{sample} with Fisher's exact test, "
        "holding the family-wise error rate at 5% by a discrete Bonferroni bound. Pairs outside "
        f"single-choice facets also had to stand out from {details.shuffles} curveball shuffles, "
        f"which preserve how often each occurs and how many each paper has in each facet{relinked} "
        f"(Westfall–Young adjustment). {counted(found, 'pair was', 'pairs were')} "
        "associated."
        + (" Odds ratios have Haldane's correction and Woolf's interval." * bool(run.associations))
    )


def _structure(run: Run) -> str:
    if not run.fits[2:] or not run.structure:
        return ""
    gains = (f"{STRUCTURES[fit.structure]} {fit.gain:.2f}" for fit in run.fits[1:])
    links = (
        "Links that share a class go together even in noise, so the models were given the classes "
        "that each paper links or, where those formed no groups, each link only for the papers "
        "with both of its classes. "
    )
    return links * (run.settings.features == "links") + (
        "We then compared a forest of these associations, a logistic model of one latent trait "
        "(a gradient), a latent class model (types) and a noisy-OR model (practices) by ten-fold "
        "cross-validated likelihood, with the numbers of types and practices set by penalised "
        "likelihood, allowing for some papers being given more classes than others. "
        "The gains over independent classes, in bits a paper, were: "
        f"{listed(gains)}. We took the simplest model within one standard error, or 4% of the "
        f"gain, of the best: {STRUCTURES[run.structure]}."
    )


def _kmeans(run: Run) -> str:
    if run.settings.clusters is not None:
        return (
            f"We supplied a grouping, of {counted(run.k, 'cluster')}, and compared it with "
            f"{run.details.shuffles} random groupings of the same sizes."
        )
    text = (
        f"Papers were grouped by k-means on {WEIGHTINGS[run.weighting]} vectors, keeping the "
        f"lowest cost of {counted(run.details.restarts, 'restart')}."
    )
    if run.details.alphas.keys() - {run.weighting}:
        text += " We tried binary and tf-idf vectors, and kept those with the better FI-measure."
    if run.settings.k is not None:
        return f"{text} We set K to {run.settings.k}."
    if run.settings.method == "paper":
        return (
            f"{text} Following Mitrelis et al. (2012), we took K near the knee of the cost curve: "
            f"K = {run.k} had the best FI-measure within two of it."
        )
    return text


def _description(run: Run) -> str:
    if not (findings(run) or run.gradient or run.settings.method == "paper"):
        return ""
    text = (
        "A feature's frequency increase (FI) in a group is its squared share there less its "
        "squared share among all papers. "
    )
    confirmed = (
        "that held-out papers confirmed when they were placed without the feature's own facet "
        "(Fisher's exact test, Bonferroni's bound)."
    )
    if run.settings.features == "links" and not was_asked_for(run):
        confirmed = f"that have a class, or are links, {confirmed}"
    if run.settings.method == "paper":
        text += (
            f"Features with an FI of at least α = {run.alpha:g} represent a group "
            f"(coverage {run.coverage:.2f}, dissimilarity {run.dissimilarity:.2f}, "
            f"FI-measure {run.fi_measure:.3f}); this α gave the best FI-measure."
        )
    elif run.gradient:
        text += f"Each end of the gradient is a third of the papers, with features {confirmed}"
    else:
        own = run.settings.clusters is not None
        text += f"A group is described by features with an FI of at least {run.alpha:g} "
        text += "that it has beyond chance (Fisher's exact test)." if own else confirmed
    if statuses := [pattern.status for pattern in findings(run)]:
        text += (
            f" A group's stability is its mean best Jaccard overlap over {run.details.resamples} "
            "bootstrap resamples. We call a pattern solid from 0.75, if the data supports groups: "
            f"{counted(statuses.count('solid'), 'pattern was', 'patterns were')} solid and "
            f"{statuses.count('tentative')} tentative."
        )
    return text


def _software(run: Run) -> str:
    versions = listed(f"{name} {version}" for name, version in run.versions.items())
    return (
        f"The analysis ran on {run.created[:10]} with {versions} "
        f"(seed {run.settings.seed}, input hash {run.input_hash[:12]})."
    )
