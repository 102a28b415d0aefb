import json
import subprocess
import sys

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.readers.documents import markup, plain, read_documents
from dileo_mining.text.definitions import TYPES, find_all_definitions, find_definitions
from dileo_mining.text.definitions.candidates import find_candidates
from dileo_mining.text.definitions.filter import Filter
from dileo_mining.text.definitions.training import Example, train
from dileo_mining.text.document import LANGUAGES, Document

# For each language, the term and a Markdown text for each of TYPES. None is a training sentence.
CASES = {
    "en": (
        "thesaurus",
        "A thesaurus is a list of words that are grouped by meaning.",
        "A list of words grouped by meaning is called a thesaurus.",
        "Thesaurus: a list of words that are grouped by meaning.",
        "## Thesaurus\nA list of words that are grouped by meaning.",
        "We built a thesaurus. It is a list of words that are grouped by meaning.",
        "Indexers use a thesaurus, i.e. a list of words that are grouped by meaning.",
    ),
    "de": (
        "Thesaurus",
        "Ein Thesaurus ist eine Sammlung von Wörtern, die nach ihrer Bedeutung geordnet sind.",
        "Unter einem Thesaurus versteht man eine geordnete Sammlung von Wörtern.",
        "Thesaurus: eine Sammlung von Wörtern, die nach ihrer Bedeutung geordnet sind.",
        "## Thesaurus\nEine Sammlung von Wörtern, die nach ihrer Bedeutung geordnet sind.",
        "Wir nutzen einen Thesaurus. Dies ist eine Sammlung von Wörtern, die geordnet sind.",
        "Archive nutzen einen Thesaurus, d. h. eine geordnete Sammlung von Wörtern.",
    ),
    "nl": (
        "thesaurus",
        "Een thesaurus is een verzameling van woorden die naar betekenis zijn geordend.",
        "Een geordende verzameling van woorden wordt een thesaurus genoemd.",
        "Thesaurus: een verzameling van woorden die naar betekenis zijn geordend.",
        "## Thesaurus\nEen verzameling van woorden die naar betekenis zijn geordend.",
        "We gebruiken een thesaurus. Dit is een verzameling van woorden die geordend zijn.",
        "Archieven gebruiken een thesaurus, dat wil zeggen een verzameling van woorden.",
    ),
    "pt": (
        "glossário",
        "Um glossário é um conjunto de palavras que são explicadas ao leitor.",
        "Um conjunto de palavras explicadas é chamado de glossário.",
        "Glossário: um conjunto de palavras que são explicadas ao leitor.",
        "## Glossário\nUm conjunto de palavras que são explicadas ao leitor.",
        "Criámos um glossário. Este é um conjunto de palavras que são explicadas ao leitor.",
        "Os arquivos usam um glossário, isto é, um conjunto de palavras explicadas.",
    ),
    "ro": (
        "dicționar",
        "Un dicționar este o colecție de cuvinte care sunt explicate cititorului.",
        "O colecție de cuvinte explicate se numește dicționar.",
        "Dicționar: o colecție de cuvinte care sunt explicate cititorului.",
        "## Dicționar\nO colecție de cuvinte care sunt explicate cititorului.",
        "Am creat un dicționar. Acesta este o colecție de cuvinte care sunt explicate.",
        "Arhivele folosesc un dicționar, adică o colecție de cuvinte explicate.",
    ),
    "pl": (
        "tezaurus",
        "Tezaurus to zbiór słów, które są uporządkowane według znaczenia.",
        "Tezaurus oznacza zbiór słów uporządkowanych według znaczenia.",
        "Tezaurus – zbiór słów, które są uporządkowane według znaczenia.",
        "## Tezaurus\nZbiór słów, które są uporządkowane według znaczenia.",
        "Ważny jest *tezaurus*. Jest to zbiór słów, które są uporządkowane według znaczenia.",
        "Archiwa stosują tezaurus, czyli zbiór słów uporządkowanych według znaczenia.",
    ),
    "cs": (
        "tezaurus",
        "Tezaurus je soubor slov, která jsou uspořádána podle významu.",
        "Soubor slov uspořádaných podle významu se nazývá tezaurus.",
        "Tezaurus: soubor slov, která jsou uspořádána podle významu.",
        "## Tezaurus\nSoubor slov, která jsou uspořádána podle významu.",
        "Vytvořili jsme tezaurus. Je to soubor slov, která jsou uspořádána podle významu.",
        "Archivy používají tezaurus, tj. soubor slov uspořádaných podle významu.",
    ),
    "bg": (
        "тезаурус",
        "Тезаурус е съвкупност от думи, които са подредени по значение.",
        "Съвкупност от думи, подредени по значение, се нарича тезаурус.",
        "Тезаурус – съвкупност от думи, които са подредени по значение.",
        "## Тезаурус\nСъвкупност от думи, които са подредени по значение.",
        "Архивът ползва *тезаурус*. Това е съвкупност от думи, които са подредени по значение.",
        "Архивите използват тезаурус, тоест съвкупност от думи, подредени по значение.",
    ),
}


def found_in(markdown, lang="en"):
    document = markup.read_html(markup.markdown_to_html(markdown))
    return find_definitions(Document("", document.text, lang, document.layout))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("type", TYPES)
def test_every_type_in_every_language(lang, type):
    term, *texts = CASES[lang]
    found = found_in(texts[TYPES.index(type)], lang)
    assert [(each.term.lower(), each.type) for each in found] == [(term.lower(), type)]


@pytest.mark.parametrize(
    "markdown",
    [
        "**Recall**: the share of relevant documents that are found.",
        "**Recall.** The share of relevant documents that are found.",
        "*Recall* The share of relevant documents that are found.",
        "- Recall – the share of relevant documents that are found.",
        "|Term|Meaning|\n|-|-|\n|Recall|The share of relevant documents that are found.|",
        "<dl><dt>Recall</dt><dd>The share of relevant documents that are found.</dd></dl>",
        "### 2.1 Recall\nThe share of relevant documents that are found.",
    ],
)
def test_layouts(markdown):
    (found,) = found_in(markdown)
    assert (found.term, found.type) == ("Recall", "layout_def")
    assert found.text.lower() == "the share of relevant documents that are found."


@pytest.mark.parametrize(
    "markdown",
    [
        "## Maintenance\nA number of participants had felt lost when the programme ended.",
        "## Methods\nA survey of librarians in three countries.",
        "The results were better than we had expected.",
        "What is a thesaurus?",
        "This is not a good idea.",
        "Figure 2: Delivery ratio (the share of messages that arrive).",
        "0.1 1 10 100 Delay is the time that a message waits before it is sent on its way.",
        "Section 2 is an overview of the state of the art.",
        "© 2010 The Press. This article is a work that is distributed under a licence.",
        "p1 = 0.64935 w0 = 0.08403 w1 = 1.00000",
        "",
    ],
)
def test_what_is_no_definition(markdown):
    assert found_in(markdown) == []


def test_the_credits_hold_no_definitions():
    body = "We met and we left. " * 40
    credits = "## Authors' contributions\nAB - Data analysis, manuscript writing and editing."
    appendix = "## Terms\nA cache is a store that keeps data."
    assert [each.term for each in found_in(f"{body}\n\n{credits}\n{appendix}")] == ["cache"]


def test_a_term_that_was_much_used_is_less_likely_being_explained():
    def score(before, sentence):
        return found_in(before + sentence)[-1].score

    used, said = "We filled the cache. " * 7, "A cache is a store that keeps data."
    assert score(used, said) < score(used.replace("cache", "tank"), said)
    defined = "A cache is defined as a store that keeps data."
    assert score(used, defined) == score("", defined)


def test_a_definition_has_its_place():
    text = "We met.\n\nAn enzyme (Gr. Enzymon) is a protein that speeds up a reaction [3]. We left."
    (found,) = found_in(f"# Notes\n## Proteins\n{text}")
    assert (found.term, found.section, found.page) == ("enzyme", "Proteins", None)
    assert found.text == "An enzyme (Gr. Enzymon) is a protein that speeds up a reaction [3]."
    assert f"Notes\n\nProteins\n\n{text}"[found.start : found.end] == found.text


def test_markup_left_in_a_data_set_does_not_change_the_score():
    clean = found_in("A kilt is a traditional garment of Scotland, worn by men.")
    marked = found_in("A kilt  is  a traditional [[ garment ]] of Scotland , worn by men .")
    labelled = found_in("BACKGROUND: A kilt is a traditional garment of Scotland, worn by men.")
    assert clean[0].score == marked[0].score == labelled[0].score


def test_a_glossary_table_in_a_word_file(tmp_path):
    entries = {"Recall": "The share of documents found.", "Snippet": "Text shown below a hit."}
    word = docx.Document()
    word.add_heading("Terms", 1)
    table = word.add_table(0, 2)
    for row in [("Term", "Meaning"), *entries.items()]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    word.save(tmp_path / "terms.docx")
    found = find_definitions(read_documents([tmp_path / "terms.docx"], "en")[0][0])
    assert {each.term: each.text for each in found} == entries
    assert {(each.type, each.section) for each in found} == {("layout_def", "Terms")}


def test_a_real_article(data):
    (document,), _ = read_documents([data / "pdf" / "peerj-cs-118.pdf"])
    found = {each.term: each for each in find_definitions(document)}
    assert (found["Selectome"].page, found["Selectome"].section) == (7, "RESULTS")
    assert not found.keys() & {"INTRODUCTION", "Background", "Competing Interests"}


WORDS = st.sampled_from("A cache is called the ( ) , : – . \n\n \t It which [1] to je е".split(" "))


@given(st.lists(WORDS | st.text(max_size=5)).map(" ".join), st.sampled_from(LANGUAGES))
def test_any_text_gives_definitions_that_are_in_it(text, lang):
    document = plain.parse("", f"{CASES[lang][1]}\n\n{text}", lang)
    found = find_definitions(document)
    assert found and all(d.term and d.text == document.text[d.start : d.end] for d in found)
    assert find_all_definitions([document, document]) == [found, found]


def test_a_trained_filter_tells_its_examples_apart():
    texts = {"A cache is a store that keeps data.": True, "The result is a great success.": False}
    pairs = [(next(find_candidates(Document("", t, "en"))), label) for t, label in texts.items()]
    trained = train([Example(*pair) for pair in pairs] * 5)
    assert isinstance(trained, Filter) and "cache" not in trained.table()
    assert [trained.score(candidate) > 0.5 for candidate, _ in pairs] == [True, False]


def test_the_command_needs_no_study(dileo, tmp_path):
    french = "Le chat est un petit animal qui vit dans les maisons et qui mange des souris. " * 3
    rows = [
        {"id": "a", "text": CASES["pl"][1]},
        {"id": "b", "text": ""},
        {"id": "c", "text": french},
    ]
    (path := tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first, second = dileo("glossary", path, "--json", code=1)
    assert (first["id"], first["definitions"][0]["term"]) == ("a", "Tezaurus")
    assert second == {"id": "b", "definitions": []}
    assert "'fr'" in dileo("glossary", path, code=1).stderr
    assert len(dileo("glossary", "--json", "--lang", "en", path)) == 3


def test_finding_definitions_does_not_import_scikit_learn():
    script = (
        "import sys; from dileo_mining.text.definitions import *;"
        "from dileo.readers.documents import plain;"
        "assert find_all_definitions([plain.read('A cache is a store that keeps data.')])[0];"
        "assert 'sklearn' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_glossary_goes_on_after_an_entry_named_like_the_credits():
    body = "We met and we left. " * 40
    entries = "Acknowledgement: a signal of receipt.\n\nCache: a store that keeps data for reuse."
    assert "Cache" in [each.term for each in found_in(f"{body}\n\n{entries}")]


def test_a_sign_after_a_product_is_no_copyright_notice():
    found = found_in("A macro is a small program that runs inside Excel©.")
    assert [each.term for each in found] == ["macro"]
