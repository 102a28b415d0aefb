"""Help with coding: suggestions, search, keywords, glossaries, and their evaluation."""
