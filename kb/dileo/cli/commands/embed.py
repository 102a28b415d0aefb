from __future__ import annotations

import click

from dileo.cli import output
from dileo.model.prose import counted


@click.command()
@click.argument("model", required=False)
@click.option("--off", is_flag=True, help="Stop using embeddings, and delete the vectors.")
@output.json_option
def command(model: str | None, off: bool) -> None:
    """Turn on search by meaning, across languages, with a model that runs on this computer.

    MODEL is a sentence-transformers model on Hugging Face, or its folder. The default,
    paraphrase-multilingual-MiniLM-L12-v2, is a download of about 480 MB. No text is sent anywhere.
    It needs the extra `embeddings`.
    """
    if off and model:
        raise click.UsageError("--off takes no model")
    embeddings = output.current_study().embeddings
    if off:
        embeddings.disable()
        output.result({"model": None, "papers": 0}, "Embeddings are off.")
        return
    papers = embeddings.enable(model)
    output.result(
        {"model": embeddings.model, "papers": papers},
        f"Encoded {counted(papers, 'paper')} with {embeddings.model}.\n"
        "Try `dileo search --meaning WORDS` and `dileo search --like PAPER`. "
        "Suggestions use the embeddings too.",
    )
