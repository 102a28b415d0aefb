"""The shipped SPARQL queries."""
