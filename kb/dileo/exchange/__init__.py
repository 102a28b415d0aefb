"""Files into a study, and a study into files."""
