from collections.abc import Sequence
from pathlib import Path

import click

from dileo.cli import output, text_input


@click.command()
@text_input.files_argument
@click.option(
    "--translated",
    multiple=True,
    type=output.FILE,
    help="A file of the part that also exists in the other languages; repeatable.",
)
@text_input.lang_option
@output.json_option
def command(files: Sequence[Path], translated: Sequence[Path], lang: str | None) -> None:
    """Count documents, tokens, keywords and definitions, in FILES or in the study."""
    from dataclasses import asdict

    from dileo.assistance.evaluation.profiles import profile_files, profile_study

    if files or translated:
        profiles, problems = profile_files(files, translated, lang)
    else:
        study, problems = text_input.study_without_files(), []
        with study.session():
            profiles = profile_study(study.documents, study.keywords, study.glossary, lang)
    if output.wants_json():
        output.print_json(profiles)
    elif profiles:
        columns = [asdict(each) for each in profiles]
        names = [name for name in columns[0] if name != "lang"]
        output.table(
            ["", *(each.lang for each in profiles)],
            [
                [name.replace("_", " ").capitalize(), *(_cell(c[name]) for c in columns)]
                for name in names
            ],
        )
    else:
        output.say("There is no text to count.")
    text_input.finish(problems)


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
