"""Papers and their documents."""
