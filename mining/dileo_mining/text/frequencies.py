"""How common words are in the language at large, from wordfreq's small lists."""

import functools
from math import log10

RARE = 2.5  # stands for every word below the lists' floor of one in a million


@functools.cache
def zipf_frequencies(code: str) -> dict[str, float]:
    """Case-folded word -> log10 of its occurrences in a billion words."""
    from wordfreq import get_frequency_dict

    shares = get_frequency_dict(code, "small")
    return {word: round(9 + log10(share), 2) for word, share in shares.items()}
