"""The ten best keywords by four of pke's methods. Runs in the peer's own environment.

Usage: keywords_pke.py JSON_FILE, which holds a list of English texts
"""

import json
import sys
import tempfile
from pathlib import Path

import nltk
import spacy
from spacy.lang.char_classes import HYPHENS
from spacy.lang.en.stop_words import STOP_WORDS

with tempfile.TemporaryDirectory() as folder:  # pke wants NLTK's stop words, which are a download
    (lists := Path(folder, "corpora", "stopwords")).mkdir(parents=True)
    (lists / "english").write_text("\n".join(STOP_WORDS), encoding="utf-8")
    nltk.data.path.append(folder)
    from pke import unsupervised

    model = spacy.load("en_core_web_sm", disable=["ner", "parser"])
    # pke does better with hyphenated words kept whole.
    infixes = [each for each in model.Defaults.infixes if HYPHENS not in each]
    model.tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    model.add_pipe("sentencizer")
    found = {name: [] for name in ("TextRank", "SingleRank", "PositionRank", "MultipartiteRank")}
    for text in json.loads(Path(sys.argv[1]).read_bytes()):
        reader = unsupervised.TextRank()
        reader.load_document(text, language="en", spacy_model=model)
        for name, own in found.items():
            extractor = getattr(unsupervised, name)()
            for part in ("sentences", "language", "stoplist", "normalization"):
                setattr(extractor, part, getattr(reader, part))  # so that it is tagged only once
            extractor.candidate_selection()
            extractor.candidate_weighting()
            own.append([phrase for phrase, _ in extractor.get_n_best(10)])
print(json.dumps(found))
