"""From a coding sheet to a study, in one step."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from dileo import files
from dileo.errors import DileoError, InvalidDataError, Problem, has_errors
from dileo.exchange import importing
from dileo.exchange.importing import Imported
from dileo.readers.ontology import read_ontology
from dileo.records import Annotation
from dileo.sheets import Sheet, read_sheet
from dileo.study import Study


def study_from_sheet(
    path: Path, folder: Path, ontology: Path | None = None, mapping: Path | None = None
) -> tuple[Study, Sheet, Imported]:
    """Make a study in `folder` that holds the sheet; with no ontology, one is inferred."""
    sheet = read_sheet(path, read_ontology(ontology) if ontology else None, mapping)
    if has_errors(sheet.batch.problems):
        raise InvalidDataError(sheet.batch.problems)
    if not sheet.batch.annotations:
        reason = f"{path}: nothing to mine, as no paper is coded"
        hint = "; `dileo mapping` shows how the columns were read" if sheet.mapping else ""
        raise DileoError("\n".join([reason + hint, *map(str, sheet.batch.problems)]))
    if sheet.turtle:
        ontology = folder / "ontology.ttl"
        files.write_text(ontology, sheet.turtle)
    study = Study.create(folder, ontology, title=path.stem)
    imported = importing.store(study, sheet.batch)
    return study, sheet, replace(imported, problems=imported.problems + _settle(study, path))


def _settle(study: Study, path: Path) -> list[Problem]:
    """Accept, for each paper that has only coders' codings, what at least half of them coded."""
    coders = study.codings.coders()
    accepted = study.codings.coded() if coders else set()
    codings: dict[str, dict[str, set[Annotation]]] = defaultdict(dict)
    for coder in coders:
        for paper, coding in study.codings.all(coder).items():
            if paper not in accepted:
                codings[paper][coder] = coding
    if codings:
        study.codings.add([found for each in codings.values() for found in _half_or_more(each)])
    shared = sum(len(each) > 1 for each in codings.values())
    if not shared:
        return []
    rule = f"with several coders ({shared}) are mined with what at least half of them coded"
    study.settings.save({"description": f"Papers {rule}."})  # for the report and its readers
    advice = "to settle the differences yourself, import the sheet into a study"
    return [Problem(path.name, f"papers {rule}; {advice}", "warning")]


def _half_or_more(codings: dict[str, set[Annotation]]) -> list[Annotation]:
    votes = Counter(
        code for coding in codings.values() for code in {a._replace(group=None) for a in coding}
    )
    # Two coders need not number a paper's rows alike.
    return [
        found._replace(group=f"{coder} {found.group}")
        if found.group and len(codings) > 1
        else found
        for coder, coding in codings.items()
        for found in coding
        if 2 * votes[found._replace(group=None)] >= len(codings)
    ]
