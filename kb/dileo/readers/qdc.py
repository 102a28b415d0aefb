"""A REFI-QDA codebook (.qdc), as NVivo, ATLAS.ti, MAXQDA and others write it, as an ontology."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo_ontology import Ontology, SchemeRow, from_scheme

SUFFIX = ".qdc"
_FLAT_FACET = "Codes"


@dataclass(eq=False)
class _Code:
    label: str
    definition: str | None
    line: int
    parents: list[_Code] = field(default_factory=list)
    name: str = ""


def read_codebook(path: Path, facets: Sequence[str] = ()) -> Ontology:
    """A code is a class. A set is the parent of its members, and loose codes share one facet."""
    root = _parsed(path)
    codes = {node: _code(path, node) for node in root.iterfind("{*}Codes//{*}Code")}
    if not codes:
        raise DileoError(f"{path}: the codebook has no codes")
    by_guid = {_guid(node): code for node, code in codes.items()}
    for node, code in codes.items():
        code.parents += filter(None, [codes.get(node.getparent())])
    every = list(codes.values())
    labelled = {code.label: code for code in reversed(every)}
    for node in root.iterfind("{*}Sets/{*}Set"):
        group = _code(path, node)
        members = [by_guid.get(_guid(member)) for member in node.iterfind("{*}MemberCode")]
        if None in members:
            raise DileoError(f"{path}, line {group.line}: the set has a member that is no code")
        if members and group.label not in labelled:
            every.append(labelled.setdefault(group.label, group))
        for member in filter(None, members):
            member.parents += [labelled[group.label]] * (member is not labelled[group.label])
    parents = {parent for code in every for parent in code.parents}
    if loose := [code for code in every if not code.parents and code not in parents]:
        every.append(_Code(_FLAT_FACET, None, loose[0].line))
        for code in loose:
            code.parents.append(every[-1])
    _give_names(every)
    rows = [
        SchemeRow(code.line, code.name, parent, code.label, code.definition)
        for code in every
        for parent in [parent.name for parent in code.parents] or [""]
    ]
    return from_scheme(rows, source=path, facets=facets)


def _parsed(path: Path) -> Any:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(path.read_bytes().lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise DileoError(f"{path}: a codebook is XML, and this is not: {error.msg}") from error
    if etree.QName(root).localname != "CodeBook":
        raise DileoError(f"{path}: this is no REFI-QDA codebook, which begins with <CodeBook>")
    return root


def _code(path: Path, node: Any) -> _Code:
    if not (label := " ".join(node.get("name", "").split())):
        raise DileoError(f"{path}, line {node.sourceline}: a code or set has no name")
    return _Code(label, node.findtext("{*}Description"), node.sourceline)


def _guid(node: Any) -> str:
    return str(node.get("guid", "")).strip("{} ").lower()


def _give_names(codes: Sequence[_Code]) -> None:
    """The label; for namesakes, such as "Other", the parent's label and theirs."""
    uses, taken = Counter(name_key(code.label) for code in codes), Counter[str]()
    for code in codes:
        path = [*code.parents[: uses[name_key(code.label)] > 1], code]
        name = ".".join(step.label for step in path).replace(" ", "_")
        taken[name_key(name)] += 1
        code.name = name + (f"_{taken[name_key(name)]}" if taken[name_key(name)] > 1 else "")
