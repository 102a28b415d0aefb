"""What follows from an ontology's axioms. Terms here are strings in N-Triples syntax."""
