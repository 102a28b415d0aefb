"""What the reader of each syntax returns."""

from dataclasses import dataclass, field

from pyoxigraph import Triple

# Relative IRIs must not change when a study moves, so the file's own address is not their base.
LOCAL = "https://w3id.org/dileo/local/"
DEFAULT_BASE = LOCAL + "ontology"


@dataclass
class Parsed:
    triples: list[Triple]
    prefixes: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
