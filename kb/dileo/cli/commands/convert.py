"""`dileo convert`: run the processing chain."""

from pathlib import Path

import click

from dileo.cli import output, text_input


@click.command()
@text_input.files_argument
@click.option("--to", metavar="FORMAT", help="Such as text, conllu, keywords or definitions.")
@text_input.lang_option
@click.option("--output", "-o", "target", type=output.NEW_FILE, help="Write to this file.")
@click.option("--chain", is_flag=True, help="Show the steps taken; without FILES, all steps.")
@text_input.scheduler_option
@output.json_option
def command(
    files: tuple[Path, ...],
    to: str | None,
    lang: str | None,
    target: Path | None,
    chain: bool,
    scheduler: str | None,
) -> None:
    """Convert documents to another format, through a computed chain of steps.

    FILES are PDF, DOCX, HTML, Markdown, text, JSON Lines or CoNLL-U.
    """
    from dileo.model.files import write_text
    from dileo.readers.documents import convert

    if chain and not files:
        _show_steps()
        return
    if not (files and to):
        raise click.UsageError("give FILES and --to FORMAT, or --chain to see the known formats")
    if target and target.resolve() in (file.resolve() for file in files):
        raise click.UsageError(f"the output would overwrite the input {target}")
    converted, problems = convert(files, to.lower(), lang, scheduler=scheduler)
    records = [{"id": each.id, "chain": each.steps, to.lower(): each.value} for each in converted]
    texts = (
        each.value if isinstance(each.value, str) else output.to_json(record)
        for each, record in zip(converted, records, strict=True)
    )
    text = "".join(each.removesuffix("\n") + "\n" for each in texts)
    if target and converted:
        write_text(target, text)
    if chain:
        lines = (f"{each.id}: {' > '.join(each.steps)}" for each in converted)
        output.result(
            [{"id": each.id, "chain": each.steps} for each in converted], "\n".join(lines)
        )
    else:
        output.result(records, f"Wrote {target}" if target and converted else text[:-1])
    text_input.finish(problems)


def _show_steps() -> None:
    from dileo.readers.documents.steps import known_steps

    rows = [(step.name, step.takes, step.gives, step.languages) for step in known_steps()]
    header = ("step", "takes", "gives", "languages")
    plain = [dict(zip(header, row, strict=True)) for row in rows]
    output.listing(plain, header, [(*row[:3], " ".join(row[3]) or "any") for row in rows])
