"""Glossaries: the definitions found in a study's papers, and what the author makes of them."""

from dileo.glossary.entries import Entry
from dileo.glossary.glossary import Glossary

__all__ = ["Entry", "Glossary"]
