"""The parts of a study word their messages for the command line too; a page leaves that out."""

import re

from dileo.model.errors import Problem

_COMMAND = re.compile(r"`dileo\b|(?<=\s)--[a-z]{3}|(?<=, as in )-[a-z] ")
_CLAUSE_END = re.compile(r"; |(?<=\w\.) |, (?=with `|or |as in -)")


def without_commands(message: str) -> str:
    """Each line, up to the clause that names a command or an option. The advice comes last."""
    lines = []
    for line in message.splitlines():
        if command := _COMMAND.search(line):
            ends = [end.start() for end in _CLAUSE_END.finditer(line, 0, command.start() + 1)]
            line = line[: max(ends, default=0)]
        lines.append(line)
    return "\n".join(filter(None, lines))


def shown(value: object) -> object:
    """All that a template prints passes through this. What people typed is left alone."""
    if isinstance(value, Exception | Problem):
        return without_commands(str(value)) or str(value)
    return value
