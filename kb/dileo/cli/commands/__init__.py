"""One module for each command, found by its name. Import heavy libraries inside functions."""
