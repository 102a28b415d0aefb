"""The RDF syntaxes, read by pyoxigraph."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from dileo_ontology import limits
from dileo_ontology.errors import OntologyError
from dileo_ontology.syntaxes.parsed import Parsed

_UNDEFINED = "https://w3id.org/dileo/undefined/"


def parse_rdf(text: str, syntax: RdfFormat, base: str) -> Parsed:
    try:
        parser = parse(text, syntax, base_iri=base, rename_blank_nodes=True)
        triples = [quad.triple for quad in limited(parser, len(text))]
    except SyntaxError as error:
        cause = re.sub(r"^Parser error (at|between) .*?\d: ", "", error.msg)
        place = f"line {error.lineno}: " if error.lineno else ""
        raise OntologyError(f"{place}not valid {syntax.name}: {cause}") from error
    return Parsed(triples, parser.prefixes)


def limited(quads: Iterable[Quad], size: int) -> Iterator[Quad]:
    """Stop a file of `size` characters in which a long prefix, base or subject is used often."""
    written = 0
    for quad in quads:
        written += len(str(quad))
        check_growth(written, size)
        yield quad


def check_growth(written: int, size: int) -> None:
    if written > limits.NAME_GROWTH * size + limits.NAME_ALLOWANCE:
        raise OntologyError(
            f"with its names written out, the file is over the limit of {limits.NAME_GROWTH} times "
            "its size; is a prefix very long?"
        )


def parse_json_ld(text: str, base: str) -> Parsed:
    contexts = []

    def noting_context(value: dict[str, object]) -> dict[str, object]:
        if "@context" in value:
            contexts.append(json.dumps(value["@context"]))
        return value

    try:
        document = json.loads(text, object_hook=noting_context)
    except ValueError as error:
        raise OntologyError(f"not valid JSON: {error}") from error
    if remote := re.search(r'"@(?:context|import)"\s*:[\s\[]*"([^"]*)"', text):
        raise OntologyError(
            f"the JSON-LD context {remote[1]} is not fetched; paste its content into the file"
        )
    # This parser expands a whole graph before it yields a statement.
    longest = max(map(len, re.findall(r'[^"\s]+', " ".join(contexts))), default=0)
    check_growth(longest * text.count('"') // 2, len(text))
    parsed = parse_rdf(text, RdfFormat.JSON_LD, base)
    if ignored := _undefined_keys(document, base):
        parsed.warnings.append(f"keys that no context defines are not read: {', '.join(ignored)}")
    return parsed


def _undefined_keys(document: object, base: str) -> list[str]:
    """JSON-LD drops them without a word; under a default vocabulary they show."""
    wrapped = json.dumps({"@context": {"@vocab": _UNDEFINED}, "@graph": document})
    predicates = {t.predicate.value for t in parse_rdf(wrapped, RdfFormat.JSON_LD, base).triples}
    return sorted(unquote(p[len(_UNDEFINED) :]) for p in predicates if p.startswith(_UNDEFINED))


def usable_prefixes(prefixes: dict[str, str]) -> dict[str, str]:
    """Those that Turtle and SPARQL can declare; XML and JSON-LD allow more."""
    return {
        prefix: namespace
        for prefix, namespace in prefixes.items()
        if re.fullmatch(r"([A-Za-z][A-Za-z0-9_-]*)?", prefix) and _is_iri(namespace)
    }


def _is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True
