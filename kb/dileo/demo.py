"""The example study."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from dileo.errors import DileoError
from dileo.settings import FILE_NAME

if TYPE_CHECKING:
    from dileo.study import Study

EXAMPLE = Path(__file__).with_name("example")
TITLE = "Digital library evaluation at JCDL, 2001–2010"
DESCRIPTION = (
    "An example of 243 real JCDL papers whose abstracts mention an evaluation. It is "
    "model-labelled: language models screened and coded the abstracts. It shows dileo at work and "
    "is no finding about the field."
)


def demo_study(kind: type[Study], folder: Path) -> Study:
    if not (folder / FILE_NAME).exists():
        study = kind.create(folder, title=TITLE, description=DESCRIPTION)
    elif (study := kind(folder)).settings.description != DESCRIPTION:
        raise DileoError(f"{folder} is another study; give the demo a folder of its own")
    if not study.papers.count():
        names = ("papers", "screening", "codings", "annotations")
        study.import_files([EXAMPLE / f"{name}.csv" for name in names])
    return study
