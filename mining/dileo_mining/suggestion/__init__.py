"""Suggesting classes for texts, from the words of a class scheme and from coded examples.

                 ┌─ lexicon:  what the scheme's own words say ─┐             context
texts ─▶ corpus ─┼─ examples: what similar coded texts say ────┼─▶ signals ─▶ blend ─▶ scores
                 ├─ meaning:  what embeddings say, if given ───┤
                 └─ cues:     what single words say ───────────┴─▶ the supporting sentence
"""

from dileo_mining.suggestion.links import LinkRates
from dileo_mining.suggestion.model import Concept, Passage, Scored, Text
from dileo_mining.suggestion.quality import Quality, f1_at
from dileo_mining.suggestion.suggester import Suggester

__all__ = ["Concept", "LinkRates", "Passage", "Quality", "Scored", "Suggester", "Text", "f1_at"]
