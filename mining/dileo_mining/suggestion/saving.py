"""A fit as arrays and JSON. Loading one runs no code, and makes only the classes named here."""

import dataclasses
import functools
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from dileo_mining.suggestion import lexicon
from dileo_mining.suggestion.blend import Blend
from dileo_mining.suggestion.context import Context
from dileo_mining.suggestion.cues import Cues
from dileo_mining.suggestion.examples import Examples, Ridge
from dileo_mining.suggestion.links import LinkRates
from dileo_mining.suggestion.meaning import Meaning
from dileo_mining.suggestion.model import Concept
from dileo_mining.suggestion.quality import Quality
from dileo_mining.suggestion.signals import Signals
from dileo_mining.suggestion.suggester import Suggester
from dileo_mining.suggestion.vectors import Tfidf
from dileo_mining.text.language import DATA

_CLASSES = {
    kind.__name__: kind
    for kind in (
        *(Blend, Concept, Context, Cues, Examples, LinkRates, Meaning, Quality, Ridge, Signals),
        *(Suggester, Tfidf, lexicon.Lexicon, lexicon.LabelMatcher, lexicon.PhraseMatcher),
    )
}
_KIND = "\0"  # a key that no term can equal


def to_arrays(suggester: Suggester, rates: LinkRates) -> dict[str, Any]:
    suggester.quality(1)  # the figures are far smaller than what they are worked out from
    arrays: dict[str, Any] = {}
    seen: dict[int, Any] = {}  # holds each part, so that no other gets its id

    def plain(part: Any) -> object:
        if (number := id(part)) in seen:
            return {_KIND: "again", "id": number}
        seen[number], kind, state = part, type(part).__name__, {}
        if isinstance(part, np.ndarray):
            arrays[str(number)] = part
        elif sparse.issparse(part):
            kind, rows = "csr", part.tocsr()
            state = {"arg1": (rows.data, rows.indices, rows.indptr), "shape": rows.shape}
        else:
            state = dataclasses.asdict(part) if hasattr(part, "__slots__") else vars(part)
        return {_KIND: kind, "id": number, "state": state}

    text = json.dumps([suggester, rates], default=plain, ensure_ascii=False).encode()
    return arrays | {"parts": np.frombuffer(text, np.uint8), "layout": np.array(_layout())}


def from_arrays(arrays: Mapping[str, Any]) -> tuple[Suggester, LinkRates] | None:
    """None if other code, or other rules for the languages, made the fit."""
    if arrays["layout"] != _layout():
        return None
    made: dict[int, Any] = {}

    def part(found: dict[str, Any]) -> Any:
        if (kind := found.get(_KIND)) is None:
            return found
        number, state = found["id"], found.get("state", {})
        if kind == "ndarray":
            made[number] = arrays[str(number)]
        elif kind == "csr":
            made[number] = sparse.csr_array(tuple(state["arg1"]), tuple(state["shape"]))
        elif kind != "again":
            made[number] = object.__new__(_CLASSES[kind])
            for name, value in state.items():
                object.__setattr__(made[number], name, value)
        return made[number]

    suggester, rates = json.loads(arrays["parts"].tobytes(), object_hook=part)
    return suggester, rates


@functools.cache
def _layout() -> int:
    sources = [*Path(__file__).parent.glob("*.py"), *DATA.parent.glob("*.py"), *DATA.glob("*.toml")]
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(sources)))
