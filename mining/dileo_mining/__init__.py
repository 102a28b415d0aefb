"""Arrays and text in, results out. This package knows no RDF."""
