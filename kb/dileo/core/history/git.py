"""What git needs to carry a study."""

from pathlib import Path

from dileo.model import files

_IGNORED = """\
# dileo writes these for one computer. Share everything else.
/report.html
/validation-report.ttl
/.written/
/store-format-1-*/
"""


def prepare_for_git(study: Path, *, on_server: bool = False) -> None:
    """A server hands out the changes itself, and git would not pull a file that is there."""
    wanted = {
        "history/.gitattributes": "* -text\n",
        "history/.gitignore": "*\n" if on_server else ".*.rdfp*\n",  # which a kill may leave
        ".gitignore": _IGNORED,
    }
    for name, text in wanted.items():
        if not (study / name).exists():
            files.write_text(study / name, text, edit=True)
