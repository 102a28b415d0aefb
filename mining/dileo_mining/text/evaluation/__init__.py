"""LT4eL's three tests of keywords and definitions: against gold, by agreement, and by adequacy."""
