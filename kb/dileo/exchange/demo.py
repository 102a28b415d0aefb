"""The example study."""

from pathlib import Path

_TABLES = ("papers", "screening", "codings", "annotations")
EXAMPLE = Path(__file__).with_name("example")
FILES = [EXAMPLE / f"{name}.csv" for name in _TABLES]
TITLE = "Digital library evaluation at JCDL, 2001–2010"
DESCRIPTION = (
    "An example of 243 real JCDL papers whose abstracts mention an evaluation; 2003 is missing. "
    "It is model-labelled: language models screened and coded the abstracts and read no full text, "
    "so any agreement is between models. It shows dileo at work and is no finding about the field."
)
