"""Records, RDF terms and vocabulary, errors and limits: what every layer shares."""
