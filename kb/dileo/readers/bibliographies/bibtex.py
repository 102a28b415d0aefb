"""BibTeX and BibLaTeX, as databases write them.

They repeat keys and fields, leave keys out, put spaces in field names and forget braces and commas.
Entries are therefore cut apart first, so that a fault in one cannot swallow the next.
"""

import re
from collections.abc import Iterator

from dileo.model.errors import LimitError
from dileo.readers.bibliographies.entries import Entry, Sources, pick
from dileo.readers.bibliographies.latex import to_unicode

START = re.compile(r"^[ \t]*@[A-Za-z][A-Za-z ]{1,30}\s{0,9}[{(]", re.MULTILINE)

_ENTRY = re.compile(r"@([A-Za-z]{2,30}(?: [A-Za-z]{1,20}){0,3})\s{0,9}[{(]")
_KEY = re.compile(r"([^=\n]{0,300}),|\s*([^\s,=]{1,300})\s*(?:,|$|(?=\n))")
_NAME = re.compile(r"(?:[\s,]|%[^\n]*+)*+([^\s=,{}\"][^=,{}\"\n]{0,60})=\s*")
_NEXT_LINE_FIELD = re.compile(r"\n[ \t]*(?=[\w-]{1,40}[ \t]*=[ \t]*[{\"\d])")
_FLAT = re.compile(r"\{([^{}]*+)(?<!\\)\}")
_DELIMITER = re.compile(r"\\.|[{}\"]", re.DOTALL)
_BARE = re.compile(r"[^,#{}\n]*")
_JOIN = re.compile(r"\s*#\s*")
_END = re.compile(r"(?:[\s,]|%[^\n]*+)*+[})](?![^\n]*[},][ \t]*\n[ \t]*[\w-]+ *=)")
_AND = re.compile(r"[{}]|\sand\s", re.IGNORECASE)

_LONGEST_STRING = 10_000

_SOURCES: Sources = {
    "title": ["title", "chapter", "booktitle"],
    "subtitle": ["subtitle"],
    "year": ["year", "date", "issue_date"],
    "abstract": ["abstract"],
    "doi": ["doi"],
    "authors": ["author", "authors"],
    "venue": ["journal", "journaltitle", "booktitle", "school", "institution", "howpublished"],
    "volume": ["volume"],
    "issue": ["number", "issue"],
    "pages": ["pages"],
    "url": ["url", "ee"],
    "keywords": ["author_keywords", "keywords", "keyword"],
    "notes": ["note", "notes", "annote"],
}


def entries(text: str, file: str) -> Iterator[Entry]:
    strings: dict[str, str] = {}
    found = []
    for line, kind, body in _blocks(text):
        if kind in ("comment", "preamble"):
            continue
        head = None if kind == "string" else _KEY.match(body)
        try:
            fields, damaged = _fields(body, head.end() if head else 0, strings)
        except LimitError as error:
            raise LimitError(f"{file}, line {line}: {error}") from error
        if kind == "string":
            strings |= fields
        else:
            key = (head[1] or head[2] or "").strip() if head else ""
            found.append((line, kind, key, fields, damaged))
    by_key = {key.lower(): fields for _, _, key, fields, _ in found}
    for line, kind, key, fields, damaged in found:
        parent = by_key.get(fields["crossref"].lower(), {}) if "crossref" in fields else {}
        inherited = {"booktitle": parent.get("title", "")} | {
            name: parent[name] for name in ("booktitle", "year", "date") if name in parent
        }
        values = {"id": [key], "kind": [kind], **_decoded(inherited | fields)}
        fault = f"the entry {key!r} is damaged (a brace or quote is unmatched); check its fields"
        yield Entry(f"{file}, line {line}", values, fault if damaged else None)


def _blocks(text: str) -> Iterator[tuple[int, str, str]]:
    """The line number, type and body of each @ that begins a line or follows a closed entry."""
    starts: list[re.Match[str]] = []
    for found in _ENTRY.finditer(text):
        before = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2].strip()
        if not before or (before.rstrip(",").endswith("}") and not before.startswith("%")):
            starts.append(found)
    line, counted = 1, 0
    ends = [*(found.start() for found in starts), len(text)][1:]
    for found, end in zip(starts, ends, strict=True):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        yield line, found[1].lower(), text[found.end() : end]


def _fields(body: str, at: int, strings: dict[str, str]) -> tuple[dict[str, str], bool]:
    """The fields of an entry, and whether some of it had to be skipped or guessed."""
    fields: dict[str, str] = {}
    damaged = False
    while True:
        name = _NAME.match(body, at)
        if name is None and _END.match(body, at):
            return fields, damaged
        value = name and not damaged and _value(body, name.end(), strings)
        if name and value:
            text, at = value
        else:  # from here on, a field is trusted only as far as the next line that starts one
            damaged = True
            following = _NEXT_LINE_FIELD.search(body, name.end() if name else at)
            at = following.end() if following else len(body)
            if name is None:
                if following and _NAME.match(body, at):
                    continue
                return fields, damaged
            text = body[name.end() : at].strip(' \t\n,"')
        _keep(fields, name[1].strip().lower(), text)


def _keep(fields: dict[str, str], name: str, text: str) -> None:
    if not fields.get(name):
        fields[name] = text
    elif name.startswith("keyword"):
        fields[name] += f";{text}"


def _value(body: str, at: int, strings: dict[str, str]) -> tuple[str, int] | None:
    """The text of a value with its parts joined, and where it ends; None if it never does."""
    parts, room = [], len(body) + _LONGEST_STRING
    while True:
        if flat := _FLAT.match(body, at):
            part, at = flat[1], flat.end()
        elif body.startswith(("{", '"'), at):
            end = _closing(body, at)
            if end is None:
                return None
            part, at = body[at + 1 : end - 1], end
        elif bare := _BARE.match(body, at):
            word = bare[0].rstrip().removesuffix(")")
            part, at = strings.get(word.lower(), word), at + len(word)
        parts.append(part)
        if (room := room - len(part)) < 0:
            raise LimitError(f"@string adds more than {_LONGEST_STRING:,} characters to a field")
        join = _JOIN.match(body, at)
        if join is None:
            swallowed_the_rest = "\n" in part and not body[at:].strip()
            return None if swallowed_the_rest else ("".join(parts), at)
        at = join.end()


def _closing(body: str, start: int) -> int | None:
    quoted, depth = body[start] == '"', 0
    for found in _DELIMITER.finditer(body, start + 1):
        if found[0] == ('"' if quoted else "}") and depth == 0:
            return found.end()
        depth += (found[0] == "{") - (found[0] == "}")
    return None


def _decoded(raw: dict[str, str]) -> dict[str, list[str]]:
    present = {name: [text] for name, text in raw.items() if text.strip()}
    fields = {}
    for field, texts in pick(present, _SOURCES).items():
        if field in ("doi", "url"):
            fields[field] = [re.sub(r"\\url|[\\{}]", "", text) for text in texts]
        elif field == "venue" and "://" in texts[0]:  # `howpublished` often holds an address
            continue
        elif field == "notes":
            fields[field] = list(texts)
        elif field == "authors":
            fields[field] = [to_unicode(name) for name in _names(texts[0]) if name != "others"]
        elif field == "keywords":
            fields[field] = list(map(to_unicode, texts[0].split(";" if ";" in texts[0] else ",")))
        else:
            fields[field] = [to_unicode(text.replace("\n", " ")) for text in texts]
    return fields


def _names(text: str) -> Iterator[str]:
    """Split at each "and" outside braces."""
    if text.startswith("{") and _closing(text, 0) == len(text):
        # A second pair of braces holds an organisation's name, or else a whole list of people.
        inside = [name for name in re.split(r"\sand\s", text[1:-1]) if name.strip() != "others"]
        people = sum(name.count(",") - ("Jr" in name) == 1 for name in inside)
        text = text[1:-1] if people > 1 and 2 * people > len(inside) else text
    start = depth = 0
    for found in _AND.finditer(text):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth <= 0 and len(found[0]) > 1:
            yield text[start : found.start()].strip()
            start = found.end()
    yield text[start:].strip()
