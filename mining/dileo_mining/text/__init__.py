"""Documents in, keywords and definitions out."""
