"""From a coding sheet to a study, in one step."""

from collections import Counter, defaultdict
from pathlib import Path

from dileo.core.settings import Settings
from dileo.model import files
from dileo.model.errors import DileoError, InvalidDataError, Problem, has_errors
from dileo.model.records import Statement
from dileo.readers.ontology import read_ontology
from dileo.review.adjudication.groups import in_group
from dileo.review.codings import Codings
from dileo.review.people import is_model
from dileo.sheets import Sheet, read_sheet


def read_for_mining(
    path: Path, folder: Path, ontology: Path | None, mapping: Path | None
) -> tuple[Sheet, Path | None]:
    """The sheet and its ontology's file. With none given, one is inferred, and put in `folder`."""
    sheet = read_sheet(path, read_ontology(ontology) if ontology else None, mapping)
    if has_errors(sheet.batch.problems):
        raise InvalidDataError(sheet.batch.problems)
    if not (sheet.batch.annotations or sheet.batch.extracted):
        reason = f"{path}: nothing to mine, as no paper is coded"
        hint = "; `dileo mapping` shows how the columns were read" if sheet.mapping else ""
        raise DileoError("\n".join([reason + hint, *map(str, sheet.batch.problems)]))
    if sheet.turtle:
        ontology = folder / "ontology.ttl"
        files.write_text(ontology, sheet.turtle, edit=True)
    return sheet, ontology


def accept_majority(stored: Codings, settings: Settings, path: Path) -> list[Problem]:
    """Accept, for each paper that has only coders' codings, what at least half of them coded."""
    coders = [coder for coder in stored.coders() if not is_model(coder)]
    accepted = stored.coded() if coders else set()
    codings: dict[str, dict[str, set[Statement]]] = defaultdict(dict)
    for coder in coders:
        for paper, coding in stored.statements(stored.started(coder), coder).items():
            if paper not in accepted:
                codings[paper][coder] = coding
    if codings:
        stored.add([found for each in codings.values() for found in _half_or_more(each)])
    shared = sum(len(each) > 1 for each in codings.values())
    if not shared:
        return []
    rule = f"with several coders ({shared}) are mined with what at least half of them coded"
    settings.save({"description": f"Papers {rule}."})  # for the report and its readers
    advice = "to settle the differences yourself, import the sheet into a study"
    return [Problem(path.name, f"papers {rule}; {advice}", "warning")]


def _half_or_more(codings: dict[str, set[Statement]]) -> list[Statement]:
    votes = Counter(
        code for coding in codings.values() for code in {in_group(s, None) for s in coding}
    )
    # Two coders need not number a paper's rows alike.
    return [
        in_group(found, f"{coder} {group}")
        if (group := getattr(found, "group", None)) and len(codings) > 1
        else found
        for coder, coding in codings.items()
        for found in coding
        if 2 * votes[in_group(found, None)] >= len(codings)
    ]
