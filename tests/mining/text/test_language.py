import gzip
import re
import unicodedata

import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from dileo_mining.errors import MiningError
from dileo_mining.text.analysis import analyse, analyse_all
from dileo_mining.text.detection import detect_language
from dileo_mining.text.document import LANGUAGES, Document, Word
from dileo_mining.text.frequencies import zipf_frequencies
from dileo_mining.text.language import DATA, language
from dileo_mining.text.segmentation import TOKEN, sentence_spans, token_spans
from dileo_mining.text.tagger import tag_sentences

SAMPLES = {
    "bg": "Библиотеката пази книгите, които са дарени от читателите, и ги описва в каталог.",
    "cs": "Knihovna uchovává knihy, které jí darovali čtenáři, a popisuje je v katalogu.",
    "de": "Die Bibliothek bewahrt die Bücher ihrer Leser auf und beschreibt sie in einem Katalog.",
    "en": "The library keeps the books that its readers gave, and describes them in a catalogue.",
    "nl": "De bibliotheek bewaart de boeken van haar lezers en beschrijft ze in een catalogus.",
    "pl": "Biblioteka przechowuje książki, które podarowali czytelnicy, i opisuje je w katalogu.",
    "pt": "A biblioteca guarda os livros que os leitores doaram e descreve-os em um catálogo.",
    "ro": "Biblioteca păstrează cărțile care au fost donate de cititori și le descrie în catalog.",
}


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_language_is_detected(code):
    assert detect_language(SAMPLES[code]) == code


NEIGHBOURS = {
    "es": "La biblioteca guarda los libros que sus lectores donaron, y los describe en un catálogo "
    "para que se puedan encontrar por título o por autor, como se hace en toda la región.",
    "ru": "Библиотека хранит книги, подаренные читателями, и описывает их в каталоге, чтобы их "
    "можно было найти по названию или по автору, а не только на полке.",
}


@pytest.mark.parametrize("code", NEIGHBOURS)
def test_a_neighbouring_language_is_not_taken_for_ours(code):
    assert detect_language(NEIGHBOURS[code]) == code


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", ""),
        ("en", "Metadata harvesting"),
        ("en", "Quantum Zeno subspaces"),
        ("en", "XML"),
        ("de", "Digitale Editionen"),
        ("pt", "Redes neurais"),
        ("pt", unicodedata.normalize("NFD", "AVALIAÇÃO DE COLEÇÕES")),
        ("bg", "Невронни мрежи за машинен превод"),
        ("cs", "Neuronové sítě pro strojový překlad"),
        ("nl", "Neurale netwerken voor automatische vertaling"),
        ("pl", "Sieci neuronowe"),
        ("ro", "Reţele neuronale pentru traducere automată"),
        ("en", "Saad Khalid, 19, of Eclipse Avenue, Mississauga."),
        ("nl", "1 monitoring en signalering;"),
        ("pl", "Grzegorz, imię świeckie Grigol Peradze, gruz. გრიგოლ ფერაძე, cs."),
        ("fr", "Les bibliothèques numériques"),
        ("fr", "Le chat dort sur le canapé."),
        ("es", "Un algoritmo es una secuencia de pasos."),
        ("it", "La valutazione delle biblioteche digitali"),
        ("ru", "Новые электронные библиотеки и их пользователи"),
        ("zh", "数字图书馆"),
    ],
)
def test_the_language_of_a_few_words(code, text):
    assert detect_language(text) == code


def test_language_codes():
    assert language(" PT-br") is language("pt")
    with pytest.raises(MiningError, match="'fr' is not one of bg, cs"):
        language("fr")


@pytest.mark.parametrize(
    ("code", "forms"),
    [
        ("bg", "невронна мрежа|невронните мрежи|Невронната мрежа"),
        ("cs", "neuronová síť|neuronové sítě|neuronových sítích|neuronovými sítěmi"),
        ("cs", "knihovna|knihoven|knihovnám"),
        ("de", "neuronales Netz|neuronalen Netzen|Neuronale Netze"),
        ("de", "Problem|Problemen|Problems"),
        ("en", "real-time analysis|Real time analyses|real\u2010time ANALYSIS"),
        ("en", "user's ﬁle|users’ files"),
        ("nl", "sociaal netwerk|sociale netwerken"),
        ("nl", "bibliotheek|bibliotheken"),
        ("pl", "sieć neuronowa|sieci neuronowych|sieciami neuronowymi"),
        ("pl", "system|systemów|systemie|systemem"),
        ("pl", "przypadek|przypadku|przypadków"),
        ("pt", "rede neural|redes neurais"),
        ("pt", "avaliação|avaliações"),
        ("ro", "rețea neuronală|reţelelor neuronale|rețeaua neuronală"),
    ],
)
def test_inflections_share_a_key(code, forms):
    assert len(set(map(language(code).key, forms.split("|")))) == 1


@pytest.mark.parametrize("code", LANGUAGES)
def test_inflections_in_a_treebank_share_their_lemmas_key(data, code):
    (path,) = (data / "treebanks").glob(f"{code}_*.conllu.gz")
    rows = (line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines())
    pairs = [
        (form.lower(), lemma.lower())
        for _, form, lemma, tag, _, features, *_ in (row for row in rows if len(row) == 10)
        if tag in ("NOUN", "ADJ") and len(form) > 2 and (form + lemma).isalpha()
        if not re.search("Cmp|Sup|VerbForm", features)  # their lemma is another word
    ]
    key = language(code).key
    same = [key(form) == key(lemma) for form, lemma in pairs if form != lemma]
    assert sum(same) / len(same) > 0.9


def test_different_terms_keep_different_keys():
    assert len(set(map(language("en").key, ["C", "C++", "C#", "COVID-19", "COVID"]))) == 5


def test_stop_words_hold_no_content_words():
    assert not {"computer", "information", "system", "uk"} & language("en").stop_words


def test_word_frequencies_are_those_of_wordfreq():
    for code, word in (("en", "library"), ("pl", "sieć"), ("bg", "мрежа")):
        expected = wordfreq.zipf_frequency(word, code, "small")
        assert zipf_frequencies(code)[word] == pytest.approx(expected, abs=0.011)


def test_tokens():
    text = "SARS-CoV-2 isn't C++ (e.g. 3.14), see https://example.org/a."
    assert TOKEN.findall(text) == [
        *("SARS-CoV-2", "isn't", "C++", "(", "e.g", ".", "3.14", ")", ",", "see"),
        *("https://example.org/a", "."),
    ]
    whole = ["a.b@example.org", "www.example.org", "Node.js", "Leser:innen", "<sub>", "\\emph"]
    assert TOKEN.findall(" ".join(whole)) == whole


@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        ("en", ["Dr. Lee saw Fig. 2, e.g. Part B of it.", "Was it 3.5?", '"Yes."', "It was."]),
        ("en", ["1. A line\nthat wraps ends here.", "J. Doe et al. (2001) agree."]),
        ("de", ["Am 3. Mai kam z.B. Frau Alt.", "Sie blieb bis 2001.", "Dann ging sie."]),
    ],
)
def test_sentences(code, sentences):
    text = "Heading \n \n" + " ".join(sentences) + "\n"
    assert [text[a:b] for a, b in sentence_spans(text, language(code))] == ["Heading", *sentences]


@given(st.text(st.sampled_from("aAЖ1 .!\n\t\"'(-\u0301\u00a0")) | st.text())
def test_sentences_and_tokens_lose_nothing(text):
    sentences = sentence_spans(text, language("de"))
    tokens = [text[a:b] for sentence in sentences for a, b in token_spans(text, *sentence)]
    assert "".join(tokens) == "".join(text.split())
    assert len(tag_sentences([tokens], language("de"))[0]) == len(tokens)


def test_analysis():
    (sentence,) = analyse(Document("d", "The index contains old books.", "en"))
    assert [word.lemma for word in sentence] == ["the", "index", "contain", "old", "book", "."]
    assert [word.upos for word in sentence] == ["DET", "NOUN", "VERB", "ADJ", "NOUN", "PUNCT"]


def test_many_documents_are_analysed_as_each_alone():
    tagged = Document("own", "Hm", "en", tagged=((Word(0, 2, "hm", "INTJ"),),))
    documents = [tagged, Document("empty", ""), *(Document(*each) for each in SAMPLES.items())]
    analysed = analyse_all(documents, lemmas=False)
    assert analysed == [analyse(document, lemmas=False) for document in documents]
    assert analysed[:2] == [tagged.tagged, ()]


def test_bulgarian_tags_on_a_treebank_that_was_not_trained_on(data):
    text = gzip.decompress((data / "treebanks/bg_btb-ud-test.conllu.gz").read_bytes()).decode()
    blocks = [block.splitlines() for block in text.strip().split("\n\n")[:300]]
    rows = [[line.split("\t") for line in block if line[0] != "#"] for block in blocks]
    tags = tag_sentences([[cells[1] for cells in row] for row in rows], language("bg"))
    pairs = [p for row, own in zip(rows, tags, strict=True) for p in zip(row, own, strict=True)]
    right = [cells[3] == tag for cells, tag in pairs if cells[3] in ("NOUN", "ADJ", "VERB")]
    assert sum(right) / len(right) > 0.7


def test_the_notice_beside_the_weights_covers_every_model_file():
    folder = DATA.parent
    patterns = re.findall(r"^## .*`(.+)`$", (folder / "NOTICE.md").read_text("utf-8"), re.M)
    covered = {path for pattern in patterns for path in folder.glob(pattern)}
    assert covered == {*folder.rglob("*.npz"), *folder.rglob("*.tsv")}
