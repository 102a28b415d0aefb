"""Finding out what a SPARQL update would change, by running it on a private copy of the store."""

import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyoxigraph as ox

from dileo import nodes
from dileo.store import offline
from dileo.terms import Quad

_GRAPH_NAME = re.compile(r"(?i)(?<![\w:?$])graph\s*(\S+\s*)$")


@dataclass
class _Operation:
    """What stands outside the outermost braces, and what stands inside each pair."""

    heads: list[str] = field(default_factory=lambda: [""])
    blocks: list[str] = field(default_factory=list)

    def text(self) -> str:
        braced = (
            f"{head}{{{block}}}" for head, block in zip(self.heads, self.blocks, strict=False)
        )
        return "".join(braced) + self.heads[-1]

    def words(self) -> list[str]:
        bare = re.sub(r"<[^>]*>|\S*:\S*|\bprefix\b|\bbase\b", " ", " ".join(self.heads).lower())
        return bare.split()


def effect(folder: Path, update: str, using: Sequence[str]) -> tuple[set[Quad], set[Quad]]:
    """The quads that would be added and removed. `using` is USING clauses for every WHERE."""
    store = ox.Store(folder)
    try:
        operations = list(_operations(update))
        if using:
            operations = [_with_dataset(operation, using) for operation in operations]
        before, subjects = _run(store, operations)
        after = set(store) if subjects is None else _about(store, subjects)
    finally:
        del store
    scope = uuid.uuid4().hex[:8]
    added, removed = ({nodes.quad(q, scope) for q in qs} for qs in (after - before, before - after))
    return added, removed


def _run(
    store: ox.Store, operations: list[_Operation]
) -> tuple[set[ox.Quad], set[ox.NamedNode] | None]:
    """Run them, keeping the earlier state of what they touch; None stands for everything."""
    before: set[ox.Quad] = set()
    touched: set[ox.NamedNode] | None = set()
    prologue = ""
    for operation in operations:
        text = prologue + operation.text()
        offline.check_update(text)
        prologue += offline.split(operation.heads[0])[0]
        if touched is not None:
            if (subjects := _subjects(store, prologue, operation)) is None:
                before |= {quad for quad in store if quad.subject not in touched}
                touched = None
            else:
                before |= _about(store, subjects - touched)
                touched |= subjects
        store.update(text)
    return before, touched


def _subjects(store: ox.Store, prologue: str, operation: _Operation) -> set[ox.NamedNode] | None:
    """The subjects that an operation adds to or removes from, where its templates tell."""
    words, blocks = operation.words(), operation.blocks
    if not words and not blocks:
        return set()
    if words in (["insert", "data"], ["delete", "data"]):
        templates, pattern = blocks, ""
    elif words in (["delete", "where"], ["insert", "where"], ["delete", "insert", "where"]):
        templates, pattern = blocks[:-1] or blocks, blocks[-1] if blocks else ""
    else:
        return None
    if offline.keyword(pattern, "uuid|struuid|rand|now|sample|limit|offset|group_concat|reduced"):
        return None  # asking twice may give two answers
    found: set[object] = set()
    for triples in (part for template in templates for part in _triple_blocks(template)):
        query = f"{prologue} CONSTRUCT {{{triples}\n}} WHERE {{{pattern}\n}}"
        try:
            offline.check_query(query)
            result = store.query(query)
        except SyntaxError:
            return None
        assert isinstance(result, ox.QueryTriples)
        found.update(triple.subject for triple in result)
    named = {subject for subject in found if isinstance(subject, ox.NamedNode)}
    return named if named == found else None  # a new blank node has no name yet


def _triple_blocks(template: str) -> Iterator[str]:
    """A template's triples, without the GRAPH that they are in."""
    for operation in _operations(template, split=False):
        for part in (*(_GRAPH_NAME.sub("", head) for head in operation.heads), *operation.blocks):
            if part := part.strip().removeprefix(".").strip():
                yield part


def _about(store: ox.Store, subjects: set[ox.NamedNode]) -> set[ox.Quad]:
    return {quad for subject in subjects for quad in store.quads_for_pattern(subject, None, None)}


def _with_dataset(operation: _Operation, using: Sequence[str]) -> _Operation:
    words = operation.words()
    if {"using", "with"} & set(words):
        raise SyntaxError("give the dataset in the update or as parameters, not both")
    if words[-1:] != ["where"]:
        return operation
    heads, blocks = list(operation.heads), list(operation.blocks)
    if len(blocks) == 1:  # DELETE WHERE takes no dataset, so spell it out
        heads[:1], blocks = [re.sub(r"(?i)where\s*$", "", heads[0]), "WHERE"], blocks * 2
    heads[-2] = f" {' '.join(using)} WHERE "
    return _Operation(heads, blocks)


def _operations(update: str, *, split: bool = True) -> Iterator[_Operation]:
    operation, depth = _Operation(), 0
    pieces: list[str] = []
    for token in offline.tokens(update):
        depth -= token == "}"
        if depth == 0 and (token in ("{", "}") or (split and token == ";")):
            if token == "}":
                operation.blocks.append("".join(pieces))
                operation.heads.append("")
            else:
                operation.heads[-1] = "".join(pieces)
            pieces = []
            if token == ";":
                yield operation
                operation = _Operation()
        elif not token.startswith("#"):
            pieces.append(token)
        depth += token == "{"
    operation.heads[-1] = "".join(pieces)
    yield operation
