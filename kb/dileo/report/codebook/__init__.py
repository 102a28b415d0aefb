"""An ontology as a page for coders and readers."""
