"""Glossaries: the definitions found in a study's papers, and what the author makes of them."""

from dileo.assistance.glossary.entries import Entry
from dileo.assistance.glossary.glossary import Glossary

__all__ = ["Entry", "Glossary"]
