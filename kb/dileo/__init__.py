"""A knowledge base that shows how a research field works."""
