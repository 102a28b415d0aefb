"""A methods paragraph, from a run's provenance alone."""

from dileo.analysis.runs.model import Run
from dileo.model.prose import counted, listed
from dileo.report.narrative import WEIGHTINGS, findings, has_groups


def methods_paragraph(run: Run) -> str:
    described = (_description(run),) if has_groups(run) else ()
    return " ".join((_data(run), _grouping(run), *described, _tests(run), _software(run)))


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
        reasons = {"excluded at screening": run.excluded, "with no annotation to mine": run.uncoded}
        left = (f"{counted(count, 'paper')} {why}" for why, count in reasons.items() if count)
        text += f" We left out {listed(left)}."
    if settings.min_papers > 1:
        fate = "left out" if settings.features == "links" else "merged into a parent, or left out"
        text += f" {nouns[1].title()} in fewer than {settings.min_papers} papers were {fate}."
    return text


def _grouping(run: Run) -> str:
    if run.settings.clusters is not None:
        return f"We supplied the grouping, of {counted(run.k, 'cluster')}."
    text = (
        f"Papers were grouped by k-means on {WEIGHTINGS[run.weighting]} vectors, keeping the "
        f"lowest cost of {counted(run.details.restarts, 'restart')}. "
    )
    if run.details.alphas.keys() - {run.weighting}:
        text += "We tried binary and tf-idf vectors, and kept those with the better FI-measure. "
    if run.settings.k is not None:
        return f"{text}We set K to {run.settings.k}."
    if run.settings.method == "paper":
        return (
            f"{text}Following Mitrelis et al. (2012), we took K near the knee of the cost curve: "
            f"K = {run.k} had the best FI-measure within two of it."
        )
    if not run.significant:
        return f"{text}No K was chosen, as the chance test found no structure."
    return (
        f"{text}K = {run.k} was chosen by the penalised likelihood of a Bernoulli mixture, "
        "together with stability under resampling."
    )


def _description(run: Run) -> str:
    text = (
        "A feature's frequency increase (FI) in a group is its squared share there less its "
        "squared share among all papers."
    )
    if run.settings.method == "paper":
        return (
            f"{text} Features with an FI of at least α = {run.alpha:g} represent a group "
            f"(coverage {run.coverage:.2f}, dissimilarity {run.dissimilarity:.2f}, "
            f"FI-measure {run.fi_measure:.3f}); this α gave the best FI-measure."
        )
    return (
        f"{text} A group is described by its strongest features that reach an FI of "
        f"{run.alpha:g}, in the data and in most resamples."
    )


def _tests(run: Run) -> str:
    details, what = run.details, run.settings.features
    sample = f", on a random sample of {details.sample:,} papers" if details.sample else ""
    text = (
        f"To test against chance, we compared the k-means cost with that of {details.shuffles} "
        f"curveball shuffles of the {what}, which preserve how often each occurs and how many "
        f"each paper has in each facet{sample}. "
    )
    if what == "links":
        text += (
            "The classes at their ends were also shuffled, once linked anew at the observed rates "
            "and once keeping the shape of each paper's graph, and the largest p was taken. "
        )
    if run.settings.clusters is not None:
        text += "The grouping was also compared with random ones, and the larger p was taken. "
    if not run.significant:
        return f"{text}The data did not differ from chance (p = {run.p_value:.3f})."
    statuses = [pattern.status for pattern in findings(run)]
    return (
        f"{text}The {what} went together more than chance allows (p = {run.p_value:.3f}). "
        f"A group's stability is its mean best Jaccard overlap over {details.resamples} bootstrap "
        "resamples, and we call a pattern solid from 0.75: "
        f"{counted(statuses.count('solid'), 'pattern was', 'patterns were')} solid and "
        f"{statuses.count('tentative')} tentative."
    )


def _software(run: Run) -> str:
    versions = listed(f"{name} {version}" for name, version in run.versions.items())
    return (
        f"The analysis ran on {run.created[:10]} with {versions} "
        f"(seed {run.settings.seed}, input hash {run.input_hash[:12]})."
    )
