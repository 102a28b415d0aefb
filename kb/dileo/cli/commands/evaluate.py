from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from dileo.cli import evaluation_tables, output, text_input
from dileo.cli.default_group import DefaultGroup


@click.group(cls=DefaultGroup, subcommand_metavar="[FILES]... | COMMAND [ARGS]...")
def command() -> None:
    """Test the keyword and definition extractors: on gold data, by agreement, by adequacy."""


@command.command()
@text_input.files_argument
@text_input.setting_options
@text_input.lang_option
@text_input.scheduler_option
@output.json_option
def gold(
    files: Sequence[Path],
    method: str | None,
    max_words: int | None,
    model: Path | None,
    lang: str | None,
    scheduler: str | None,
) -> None:
    """Score against the gold labels of FILES, or the accepted keywords (the default)."""
    from dileo.assistance.evaluation.gold import read_labelled
    from dileo.assistance.evaluation.scoring import score_accepted, score_labelled
    from dileo_mining.parallel import on_scheduler

    settings, ranker = text_input.extractor(method, max_words, model)
    with on_scheduler(scheduler):
        if files:
            scores = score_labelled(read_labelled(files, lang), settings, ranker)
        else:
            # The study's own model has seen the accepted keywords, and would flatter itself.
            scores = score_accepted(
                text_input.study_without_files().keywords, settings, ranker if model else None
            )
    if output.wants_json():
        output.print_json(scores)
    else:
        evaluation_tables.show_keyword_scores(scores.keywords)
        evaluation_tables.show_definition_scores(scores.definitions)


@command.command()
@text_input.files_argument
@click.option("--keep", is_flag=True, help="Make the best setting of each language the study's.")
@text_input.model_option
@text_input.lang_option
@text_input.scheduler_option
@output.json_option
def compare(
    files: Sequence[Path], keep: bool, model: Path | None, lang: str | None, scheduler: str | None
) -> None:
    """Try each keyword method and phrase length on gold FILES, or the accepted keywords."""
    from dileo.assistance.evaluation.gold import keyword_gold, read_labelled
    from dileo_mining.parallel import on_scheduler
    from dileo_mining.text.evaluation.keyword_gold import best_settings, compare_settings

    study = output.current_study() if keep or not files else None
    data = (
        study.keywords.gold() if study and not files else keyword_gold(read_labelled(files, lang))
    )
    ranker = text_input.extractor(None, None, model).ranker if files or model else None
    with on_scheduler(scheduler):
        scores = compare_settings(*data, ranker)
    best = best_settings(scores)
    if study and keep:
        study.keywords.keep(best)
    if output.wants_json():
        output.print_json({"scores": scores, "best": best, "kept": keep})
        return
    evaluation_tables.show_keyword_scores(scores)
    output.say()
    for code, setting in sorted(best.items()):
        verdict = "Kept" if keep else "Best"
        output.say(f"{verdict} for {code}: --method {setting.method} --max-words {setting.words}")


@command.command()
@click.argument("marks", type=output.FILE)
@text_input.files_argument
@click.option("--sure", is_flag=True, help="Count only the marks of confidence 1.")
@text_input.setting_options
@text_input.lang_option
@text_input.scheduler_option
@output.json_option
def agreement(
    marks: Path,
    files: Sequence[Path],
    sure: bool,
    method: str | None,
    max_words: int | None,
    model: Path | None,
    lang: str | None,
    scheduler: str | None,
) -> None:
    """Add the extractor as a rater to people's MARKS on FILES, or on the study's papers.

    MARKS is a sheet with the columns document, rater, and keyword or definition.
    """
    from dileo.assistance.evaluation.marks import read_marks
    from dileo.assistance.evaluation.scoring import agreement_with_marks
    from dileo.model.errors import InvalidDataError
    from dileo_mining.parallel import on_scheduler

    settings, ranker = text_input.extractor(method, max_words, model)
    documents, problems = text_input.documents(files, lang, scheduler)
    if files and problems:
        raise InvalidDataError(problems)
    sheet = read_marks(marks, documents, sure=sure)
    with on_scheduler(scheduler):
        result = agreement_with_marks(documents, sheet, settings, ranker)
    output.problems(sheet.warnings)
    if output.wants_json():
        output.print_json(result)
    else:
        evaluation_tables.show_agreement(
            result, "word" if sheet.subject == "keyword" else "sentence"
        )


@command.command()
@click.argument("sheet", type=output.NEW_FILE)
@text_input.files_argument
@click.option("--definitions", is_flag=True, help="List definitions, not keywords.")
@text_input.setting_options
@text_input.lang_option
@text_input.scheduler_option
@output.json_option
def sheet(
    sheet: Path,
    files: Sequence[Path],
    definitions: bool,
    method: str | None,
    max_words: int | None,
    model: Path | None,
    lang: str | None,
    scheduler: str | None,
) -> None:
    """Write a SHEET (.csv, .xlsx) for rating the top 20 of FILES, or of the study's papers."""
    from dileo.assistance.evaluation import ratings
    from dileo.model.files import refuse_existing
    from dileo_mining.parallel import on_scheduler

    refuse_existing(sheet)
    settings, ranker = text_input.extractor(method, max_words, model)
    documents, problems = text_input.documents(files, lang, scheduler)
    with on_scheduler(scheduler):
        if definitions:
            rows = ratings.write_definition_sheet(sheet, documents)
        else:
            rows = ratings.write_keyword_sheet(sheet, documents, settings, ranker)
    output.result({"file": sheet, "rows": rows}, f"Wrote {sheet}. Rows to rate: {rows}.")
    text_input.finish(problems)


@command.command()
@click.argument("sheets", nargs=-1, required=True, type=output.FILE)
@output.json_option
def adequacy(sheets: Sequence[Path]) -> None:
    """Read back rated SHEETS, one a person, and report the means and what they added."""
    from dileo.assistance.evaluation.ratings import read_sheets

    result = read_sheets(sheets)
    if output.wants_json():
        output.print_json(result)
    else:
        evaluation_tables.show_adequacy(result)
