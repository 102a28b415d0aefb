"""DiLEO, the study vocabulary, and any other ontology: loaded, checked and compared."""
