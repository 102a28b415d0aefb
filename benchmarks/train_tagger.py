"""Train the part-of-speech weights in text/languages/, and print their held-out accuracy.

python benchmarks/train_tagger.py [LANGUAGE...]

English needs spaCy and its en_core_web_sm, which supply model-labelled scholarly prose.
"""

import gzip
import json
import sys
from collections import defaultdict

import numpy as np
from scipy import sparse
from simplemma.strategies import DefaultDictionaryFactory
from sklearn.linear_model import LogisticRegression

from dileo_mining.text import tagger
from dileo_mining.text.document import LANGUAGES
from dileo_mining.text.frequencies import zipf_frequencies
from dileo_mining.text.language import DATA, language
from dileo_mining.text.segmentation import sentence_spans, token_spans
from measure import data_folder, table

NEIGHBOUR_SCALE = 0.6  # shrinks the neighbours' weights more than the word's own


def treebank(code):
    """Sentences of (word, tag) as they are written: a contraction is one word, with no tag."""
    (path,) = (data_folder() / "treebanks").glob(f"{code}_*.conllu.gz")
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        sentence, covered = [], 0
        for cells in (line.split("\t") for line in block.splitlines() if line[0] != "#"):
            if "-" in cells[0]:
                covered = int(cells[0].split("-")[1])
            elif "." in cells[0] or int(cells[0]) <= covered:
                continue
            sentence.append((cells[1], cells[3]))
        yield sentence


def scholarly_english():
    """The English treebank is web text, with few of the verbs and compounds of a paper."""
    import spacy

    model = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger", "attribute_ruler"])
    texts = [
        json.loads(line)["text"][start:end]
        for name, start, end in (
            ("keywords/en_jcdl", 0, None),
            ("keywords/en_semeval2010", 500, 8000),
            ("definitions/wcl", 0, None),
        )
        for line in (data_folder() / f"{name}.jsonl").read_bytes().splitlines()
    ]
    sentences = (
        spacy.tokens.Doc(model.vocab, [text[a:b] for a, b in token_spans(text, *sentence)])
        for text in texts
        for sentence in sentence_spans(text, language("en"))
    )
    return [
        [(token.text, token.pos_) for token in tagged]
        for tagged in model.pipe(sentences, batch_size=128)
    ]


def bulgarian_words():
    """Common words, tagged by the shape of their paradigm: the treebank is for evaluation only."""
    lemmas = DefaultDictionaryFactory().get_dictionary("bg")
    forms = defaultdict(list)
    for form, lemma in lemmas.items():
        forms[lemma].append(form)
    for word in filter(lemmas.__contains__, zipf_frequencies("bg")):
        paradigm = forms[lemmas[word]]
        if any(form.endswith(("хме", "хте")) for form in paradigm):
            yield [(word, "VERB")]
        elif any(form.endswith("ият") for form in paradigm) and len(paradigm) > 6:
            yield [(word, "ADJ")]
        elif len(paradigm) > 2 or word.endswith(("не", "ие")):
            yield [(word, "NOUN")]
        elif word.endswith(("о", "е")):
            yield [(word, "ADV")]
        else:  # the list is in lower case, and a name has no paradigm
            yield [(word.title(), "PROPN")]


def examples(sentences, code):
    """A sparse row of traits and a tag number for each word that the model has to tag."""
    facts = language(code)
    words, sequence = tagger.number_words([[word for word, _ in s] for s in sentences])
    tags = ["", *(tag for s in sentences for tag in [*(tag for _, tag in s), ""])]
    is_open = [not tagger.closed_tag(word, facts.fold(word), facts) for word in words]
    rows = np.array(
        [i for i, t in enumerate(tags) if t in tagger.OPEN_TAGS and is_open[sequence[i]]]
    )
    traits = tagger.traits(words, facts)
    shared = traits[:, : -tagger.OWN_ONLY]
    roles = [
        one_hot(traits[sequence[rows]]),
        NEIGHBOUR_SCALE * one_hot(shared[sequence[rows - 1]]),
        NEIGHBOUR_SCALE * one_hot(shared[sequence[rows + 1]]),
    ]
    return sparse.hstack(roles).tocsr(), np.array([tagger.OPEN_TAGS.index(tags[i]) for i in rows])


def one_hot(buckets):
    rows, columns = np.nonzero(buckets)
    entries = (np.ones(len(rows)), (rows, buckets[rows, columns]))
    return sparse.csr_array(entries, shape=(len(buckets), tagger.BUCKETS))


def fit(traits, tags):
    used = np.unique(traits.indices)
    tolerance = 5 / len(tags) if len(tags) > 100_000 else 3e-4
    model = LogisticRegression(C=0.7, fit_intercept=False, max_iter=300, tol=tolerance)
    weights = np.zeros((traits.shape[1], len(tagger.OPEN_TAGS)))
    weights[used] = model.fit(traits[:, used], tags).coef_.T
    return weights


def accuracy(weights, traits, tags):
    """With common and proper nouns as one tag, which is how keywords use them."""
    return float(np.mean(np.maximum((traits @ weights).argmax(axis=1), 1) == np.maximum(tags, 1)))


def train(code):
    traits, tags = examples(list(treebank(code)), code)
    if code == "bg":
        words, word_tags = examples(list(bulgarian_words()), code)
        own = np.arange(words.shape[1]) < tagger.BUCKETS  # single words have no neighbours
        weights = fit((words @ sparse.diags_array(own * 1.0)).tocsr(), word_tags)
        score = accuracy(weights, traits, tags)
    else:
        held_out = len(tags) // 5
        if code == "en":
            more, more_tags = examples(scholarly_english(), code)
            traits, tags = sparse.vstack([more, traits]).tocsr(), np.append(more_tags, tags)
        cut = len(tags) - held_out
        score = accuracy(fit(traits[:cut], tags[:cut]), traits[cut:], tags[cut:])
        weights = fit(traits, tags)
    weights[tagger.BUCKETS :] *= NEIGHBOUR_SCALE
    steps = np.round(weights / tagger.WEIGHT_STEP).clip(-127, 127).astype(np.int8)
    np.savez_compressed(DATA / f"{code}.npz", weights=steps.reshape(3, tagger.BUCKETS, -1))
    return code, 100 * score


if __name__ == "__main__":
    table(["Language", "Open-class words right, %"], map(train, sys.argv[1:] or LANGUAGES))
