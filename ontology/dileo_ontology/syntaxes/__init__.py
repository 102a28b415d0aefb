"""One ontology file, in any syntax, as triples."""

SUFFIXES = frozenset(
    ".ttl .n3 .nt .rdf .rdfs .owl .xml .jsonld .json .owx .ofn .omn .obo .skos".split()
)
