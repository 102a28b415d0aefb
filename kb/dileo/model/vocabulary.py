"""The IRIs that a study uses, and how it makes new ones."""

import functools
import re
from urllib.parse import quote, unquote

from dileo.model.terms import XSD, Term

FORMAT = 2  # of a study, its changes and its exports

PREFIXES = {
    "dcterms": "http://purl.org/dc/terms/",
    "dileo": "https://w3id.org/dileo/ontology#",
    "ds": "https://w3id.org/dileo/study#",
    "fabio": "http://purl.org/spar/fabio/",
    "oa": "http://www.w3.org/ns/oa#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prism": "http://prismstandard.org/namespaces/basic/2.0/",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "sh": "http://www.w3.org/ns/shacl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": XSD,
}


class Namespace:
    """`DS.Paper` is the term for that name."""

    def __init__(self, prefix: str) -> None:
        self._base = PREFIXES[prefix]

    def __getattr__(self, name: str) -> Term:
        term = f"<{self._base}{name}>"
        setattr(self, name, term)
        return term

    def __contains__(self, term: Term) -> bool:
        return term.startswith(self._base, 1)


DCTERMS = Namespace("dcterms")
DS = Namespace("ds")
FABIO = Namespace("fabio")
OA = Namespace("oa")
OWL = Namespace("owl")
PRISM = Namespace("prism")
PROV = Namespace("prov")
RDF = Namespace("rdf")
RDFS = Namespace("rdfs")
SH = Namespace("sh")
SKOS = Namespace("skos")
TYPE = RDF.type

OURS = "<urn:dileo:"
PAPERS = f"{OURS}paper:"
PEOPLE = f"{OURS}person:"
RUNS = f"{OURS}run:"
BLANKS = f"{OURS}blank:"  # stand-ins for blank nodes, which a store cannot address
GRAPHS = f"{OURS}graph:"
CODER_GRAPHS = f"{GRAPHS}coder/"

STATE_GRAPH = f"{GRAPHS}state>"
ONTOLOGY_GRAPH = f"{GRAPHS}ontology>"
PREVIOUS_ONTOLOGY_GRAPH = f"{GRAPHS}previous-ontology>"
PROVENANCE_GRAPH = f"{GRAPHS}provenance>"
PROTOCOL_GRAPH = f"{GRAPHS}protocol>"
SCREENING_GRAPH = f"{GRAPHS}screening>"
ADJUDICATION_GRAPH = f"{GRAPHS}adjudication>"
DOCUMENTS_GRAPH = f"{GRAPHS}documents>"
SUGGESTIONS_GRAPH = f"{GRAPHS}suggestions>"
HISTORY_GRAPH = f"{GRAPHS}history>"  # only on a server
FILES_GRAPH = f"{GRAPHS}files>"  # only in exports and tags
# What the store keeps for itself; never exported, and never written by a user.
PRIVATE_GRAPHS = (STATE_GRAPH, ONTOLOGY_GRAPH, PREVIOUS_ONTOLOGY_GRAPH, HISTORY_GRAPH)

_NEEDS_QUOTING = re.compile(r"[^A-Za-z0-9_.~-]")


@functools.lru_cache(4096)
def _quoted(part: str) -> str:
    return quote(part, safe="") if _NEEDS_QUOTING.search(part) else part


def mint(kind: str, *parts: str) -> Term:
    """`mint("paper", "p1", "keyword", "x")` is <urn:dileo:paper:p1/keyword/x>."""
    return f"{OURS}{kind}:{'/'.join(map(_quoted, parts))}>"


def paper_iri(paper: str, *parts: str) -> Term:
    """A paper, or with `parts` something that belongs to it."""
    return mint("paper", paper, *parts)


def paper_id(term: Term) -> str | None:
    """The id of the paper that `term` is or belongs to."""
    if not term.startswith(PAPERS):
        return None
    return unquote(term[len(PAPERS) : -1].partition("/")[0])


def person_iri(name: str) -> Term:
    return mint("person", name)


def last_part(term: Term) -> str:
    """The last name that was given to `mint`."""
    return unquote(re.split("[:/]", term[:-1])[-1])


def coder_graph(coder: str | None) -> Term:
    """Where a coder's own coding is kept; the accepted coding is in the default graph."""
    return mint("graph", "coder", coder) if coder else ""


def holds_annotations(graph: Term) -> bool:
    """False for the graphs in which the study's parts keep their own records."""
    return not graph.startswith(GRAPHS) or graph.startswith(CODER_GRAPHS)
