"""The search and the screening, as sentences for a methods section."""

from dileo.model.prose import counted, listed
from dileo.review.protocol import Plan, Search
from dileo.review.screening import Flow, Stopping

_READ = {"abstract": "Titles and abstracts were screened", "full text": "Full texts were assessed"}


def selection_methods(plan: Plan, flow: Flow, stopping: Stopping) -> list[str]:
    """Only what the study records is said; with no protocol and no screening, nothing."""
    sentences = []
    if databases := [_searched(search) for search in plan.searches if not search.other]:
        sentences.append(f"We searched {listed(dict.fromkeys(databases))}.")
    if others := [_searched(search) for search in plan.searches if search.other]:
        sentences.append(f"Further records came from {listed(dict.fromkeys(others))}.")
    for kind, criteria in (("inclusion", plan.inclusion), ("exclusion", plan.exclusion)):
        if criteria:
            texts = "; ".join(text.rstrip(".") for text in criteria)
            sentences.append(f"The criteria for {kind} were: {texts}.")
    if flow.duplicates:
        sentences.append(
            f"Of {counted(flow.identified, 'record')}, {flow.papers:,} remained "
            "after duplicates were removed."
        )
    if flow.papers == flow.unscreened:
        return sentences
    sentences += [f"{_READ[stage]} by {raters}." for stage, raters in sorted(plan.raters.items())]
    sentences += [stopping.methods] if stopping.methods else []
    first, second = flow.stages["abstract"], flow.stages["full text"]
    screened = counted(flow.papers - flow.unscreened, "record")
    sentences.append(f"We excluded {first.excluded:,} of {screened} screened.")
    if flow.full_texts:
        sentences.append(
            f"Of {counted(second.entered, 'report')} sought, we could not retrieve "
            f"{second.not_retrieved:,}, and excluded {second.excluded:,} on reading the full text."
        )
    reports = f", in {counted(flow.included, 'report')}" if flow.studies < flow.included else ""
    waiting = flow.pending + flow.conflicts
    rest = f"; no decision has been reached on {counted(waiting, 'record')}" if waiting else ""
    return [*sentences, f"We included {counted(flow.studies, 'study', 'studies')}{reports}{rest}."]


def _searched(search: Search) -> str:
    name = f"{search.database} ({search.date})" if search.date else search.database
    return f"{name} for “{search.query}”" if search.query else name
