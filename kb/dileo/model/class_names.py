"""The words by which papers and queries may refer to a class."""

import re

from dileo_ontology import OntologyClass

_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


def names_of(term: OntologyClass) -> dict[str, list[str]]:
    """Labels and synonyms by language, "" for none. Without a label, the words of the name."""
    names = {lang: [label] for lang, label in term.labels.items()}
    if not names:
        names[""] = [_WORD_BREAK.sub(" ", re.split("[.:/#]", term.name)[-1])]
    for lang, synonyms in term.synonyms.items():
        names.setdefault(lang, []).extend(synonyms)
    return names
