"""URL-encoded forms. SPARQL is full of escapes, and urllib takes a step of Python for each."""

import re

_LONE_PERCENT = re.compile(rb"%(?![0-9A-Fa-f]{2})")


def fields(form: bytes) -> list[tuple[str, str]]:
    """Those that are not blank. Raises ValueError unless they are UTF-8."""
    pairs = (field.partition(b"=") for field in form.split(b"&"))
    return [(_decoded(name), _decoded(value)) for name, _, value in pairs if value]


def _decoded(part: bytes) -> str:
    escaped = _LONE_PERCENT.sub(b"%25", part).replace(b"\\", b"%5C").replace(b"%", b"\\x")
    return escaped.replace(b"+", b" ").decode("unicode_escape").encode("latin-1").decode()
