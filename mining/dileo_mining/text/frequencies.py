"""How common words are in the language at large, from the lists that wordfreq installs."""

import functools
import gzip
import importlib.util
import itertools
from pathlib import Path

import msgpack

RARE = 2.5  # stands for every word below the lists' floor of one in a million


@functools.cache
def zipf_frequencies(code: str) -> dict[str, float]:
    """Case-folded word -> log10 of its occurrences in a billion words."""
    # Importing wordfreq takes thirty times as long as reading its list.
    spec = importlib.util.find_spec("wordfreq")
    assert spec and spec.origin, "wordfreq is a required package"
    packed = (Path(spec.origin).with_name("data") / f"small_{code}.msgpack.gz").read_bytes()
    _header, *bands = msgpack.unpackb(gzip.decompress(packed))
    table: dict[str, float] = {}
    for centibels, words in enumerate(bands):
        table.update(zip(words, itertools.repeat(9 - centibels / 100)))
    return table
