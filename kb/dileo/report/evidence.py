"""The evidence of a run in plain words: its associations, its choice of structure, its notes."""

from dileo.analysis.insights.names import Names
from dileo.analysis.runs.model import Association, Note, Run
from dileo.model.prose import counted, listed, percent
from dileo_mining.details import Fit, Structure

STRUCTURES: dict[Structure, str] = {
    "none": "independent classes",
    "associations": "associations only",
    "gradient": "a gradient",
    "types": "distinct types",
    "practices": "overlapping practices",
}
CLEAR = 2  # standard errors
_NAMED = 5


def fit_name(fit: Fit) -> str:
    return f"{fit.k or ''} {STRUCTURES[fit.structure]}".strip()


def _closest_rival(run: Run) -> tuple[Fit, float] | None:
    """With the chosen structure's lead over it."""
    chosen = next((fit for fit in run.fits if fit.structure == run.structure), None)
    rivals = [fit for fit in run.fits if fit.structure not in ("none", run.structure)]
    if not chosen or not rivals:
        return None
    rival = min(rivals, key=lambda fit: (chosen.gain - fit.gain) / (fit.error or 1e-9))
    return rival, chosen.gain - rival.gain


def is_clear(run: Run) -> bool:
    closest = _closest_rival(run)
    return closest is None or closest[1] >= CLEAR * closest[0].error


def clarity(run: Run) -> str:
    """How clear the choice of structure was."""
    if not (closest := _closest_rival(run)):
        return "No larger structure is in sight, as these pairs do not join up."
    rival, lead = closest
    name = STRUCTURES[rival.structure]
    by = f"{abs(lead):.2f} bits a paper (standard error {rival.error:.2f})"
    if is_clear(run):
        return f"The choice is clear: it predicts held-out papers better than {name}, by {by}."
    if abs(lead) < 0.01:
        return f"The choice is close: a model of {name} predicts held-out papers about as well."
    if lead > 0:
        return f"The choice is close: it predicts held-out papers better than {name} by only {by}."
    return (
        f"The choice is close: a model of {name} predicts held-out papers better by {by}, but "
        "without the margin or the confirmed features that would displace this account."
    )


def distinct(run: Run) -> list[Association]:
    """Between two questions with two answers each, both corners of one table are one finding."""
    tables, kept = set(), []
    for each in run.associations:
        first, second = each.counts
        rest = each.answered - first, each.answered - second
        mirror = (each.answered, frozenset(rest), each.answered - first - second + each.both)
        if (*mirror, each.p_value) not in tables:
            kept.append(each)
        tables.add((each.answered, frozenset(each.counts), each.both, each.p_value))
    return kept


def oriented(association: Association) -> tuple[tuple[str, ...], tuple[str, ...], int, int]:
    """The two ends and their counts, the rarer first: "most of those have this" reads best so."""
    side = int(association.counts[1] < association.counts[0])
    steps, counts = association.steps, association.counts
    return steps[side], steps[1 - side], counts[side], counts[1 - side]


def shares(association: Association) -> tuple[float, float]:
    """Of the commoner end: among the papers with the rarer, and among those without it."""
    _, _, first, second = oriented(association)
    others = association.answered - first
    return association.both / (first or 1), (second - association.both) / (others or 1)


def relation(association: Association) -> str:
    return "goes with" if association.odds_ratio > 1 else "avoids"


def association_heading(association: Association, names: Names) -> str:
    first, second, _, _ = oriented(association)
    return f"{with_facet(first, names)} {relation(association)} {with_facet(second, names)}"


def association_figures(association: Association) -> str:
    (inside, outside), first = shares(association), oriented(association)[2]
    return (
        f"{association.both:,} of {first:,} ({percent(inside)}, against {percent(outside)} of the "
        f"other {association.answered - first:,}); odds ratio {odds(association)}; "
        f"{p_text(association.p_value)}"
    )


def odds(association: Association) -> str:
    ratio, low, high = map(_two_digits, (association.odds_ratio, association.low, association.high))
    return f"{ratio} ({low} to {high})"


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.6f}".rstrip("0").rstrip(".")


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def with_facet(steps: tuple[str, ...], names: Names) -> str:
    """A label alone, such as "Training", may say little."""
    several = len(steps) == 1 and names.facets[1:]
    return names.with_facet(steps[0]) if several else names.phrase(steps)


def notes(run: Run, names: Names) -> list[str]:
    """What was allowed for in the coding, and so is no finding."""
    sets = [note.papers for note in run.notes if note.kind == "repeated"]
    said = [_note(note, names) for note in run.notes if note.kind != "repeated"]
    if sets:
        examples = "; ".join(" and ".join(papers) for papers in sets[:_NAMED])
        said.append(
            f"{counted(len(sets), 'set of papers shares', 'sets of papers share')} a rare coding "
            f"exactly ({examples}{'; …' if sets[_NAMED:] else ''}). Check whether they are "
            "repeated entries: the tests counted each set once."
        )
    return said


def _note(note: Note, names: Names) -> str:
    classes, sources = (_some(group, names) for group in (note.classes, note.sources))
    one = len(note.classes) == 1
    verb = "is" if one else "are"
    return {
        "bookkeeping": f"{classes} {verb} bookkeeping, so described but not mined.",
        "missing": f"{classes} {verb} read as {'a missing answer' if one else 'missing answers'}.",
        "missing together": f"{classes} tend to go unreported in the same papers.",
        "one choice": f"{classes} exclude one another, and are read as one choice.",
        "restated": f"{classes} only restate{'s' * one} {sources}, and {verb} not mined again.",
        "skip logic": f"{classes} appl{'ies' if one else 'y'} only with {sources}, and {verb} "
        "compared only there.",
        "implied": f"{classes} come{'s' * one} with {sources} without one exception, as if by "
        "definition.",
        "ranked": f"{classes} offer the same answers and never take the same one, as a first and "
        "a second choice do, so those answers are not compared.",
    }[note.kind]


def _some(classes: tuple[str, ...], names: Names) -> str:
    shown = [f"“{with_facet((name,), names)}”" for name in classes[:_NAMED]]
    return listed([*shown, f"{len(classes) - _NAMED} more"] if classes[_NAMED:] else shown)
