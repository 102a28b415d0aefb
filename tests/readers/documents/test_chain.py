import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.readers.documents import read_documents
from dileo_mining.errors import MiningError
from dileo_mining.text import conllu
from dileo_mining.text.chain import Step, plan, run
from dileo_mining.text.definitions import find_definitions
from dileo_mining.text.document import Document, Word

NOTES = """# Notes

An **index** is a list of words. It grows.

|Recall|the share that is found|
|-|-|"""


def test_the_shortest_chain_for_the_language_is_chosen():
    steps = [
        Step("german", "document", "c", lambda document: "de", ("de",)),
        Step("first", "document", "b", lambda document: "b"),
        Step("second", "b", "c", lambda value: value + "c"),
    ]
    assert [step.name for step in plan(steps, "document", "c", "en")] == ["first", "second"]
    german = Document("", "Das ist ein Satz, der nicht sehr lang ist und auch nichts sagt.")
    english = Document("", "This is a sentence that is not very long and says nothing at all.")
    assert [run(steps, each, "document", "c", id="x")[0] for each in (german, english)] == [
        "de",
        "bc",
    ]
    with pytest.raises(MiningError, match="no chain of steps leads from c to b"):
        plan(steps, "c", "b")


def test_convert_shows_the_chain_and_the_formats(dileo, tmp_path):
    (path := tmp_path / "notes.md").write_text(NOTES)
    shown = dileo("convert", path, "--to", "conllu", "--chain").stdout
    assert shown == "notes: read-markdown > read-html > tag > write-conllu\n"
    assert {"pdf", "docx", "conllu"} <= {s["takes"] for s in dileo("convert", "--chain", "--json")}
    assert "the formats are" in dileo("convert", path, "--to", "mp3", code=2).stderr
    assert "overwrite" in dileo("convert", path, "--to", "text", "-o", path, code=2).stderr


@pytest.mark.parametrize("format", ["keywords", "definitions"])
def test_convert_to_results(dileo, tmp_path, format):
    (path := tmp_path / "notes.md").write_text(NOTES)
    record = json.loads(dileo("convert", path, "--to", format).stdout)
    assert "index" in json.dumps(record[format])


def test_conllu_keeps_text_layout_and_definitions(dileo, tmp_path):
    (path := tmp_path / "notes.md").write_text(NOTES)
    dileo("convert", path, "--to", "conllu", "-o", tmp_path / "out.conllu")
    (original, tagged), _ = read_documents([path, tmp_path / "out.conllu"])
    assert (tagged.id, tagged.lang) == ("notes", "en")
    assert (tagged.text, tagged.layout) == (original.text, original.layout)
    assert find_definitions(tagged) == find_definitions(original) != []


def test_a_users_tags_are_kept_and_contractions_stay_as_written():
    rows = ["1 Fim fim NOUN _", "2-3 do _ _ _", "2 de de ADP _", "3 o o DET _"]
    rows += ["3.1 é ser AUX _", "4 dia dia NOUN SpaceAfter=No", "5 . . PUNCT _"]
    lines = ["\t".join([*row.split()[:4], *"_____", row.split()[4]]) for row in rows]
    document = conllu.read("\r\n".join(lines))
    assert document.text == "Fim do dia."
    assert document.tagged[0][:2] == (Word(0, 3, "fim", "NOUN"), Word(4, 6, "de", "ADP"))
    assert conllu.read(conllu.write(document)).tagged == document.tagged


def test_conllu_with_old_line_ends(read):
    word = "\t".join(["1", "Yes", *"________"])
    assert read("a.conllu", f"# newdoc id = x\r{word}\r\r{word}\r").text == "Yes Yes"


def test_a_treebanks_sentences_are_rebuilt(data):
    text = gzip.decompress((data / "treebanks/pt_bosque-ud-test.conllu.gz").read_bytes()).decode()
    document = conllu.read(text)
    expected = [line[9:] for line in text.split("\n") if line.startswith("# text = ")]
    assert [document.text[s[0].start : s[-1].end] for s in document.tagged] == expected


CELL = st.sampled_from(["1", "2", "1-2", "1.1", "_", "", "word", "SpaceAfter=No"])
LINE = st.lists(CELL, min_size=10, max_size=10).map("\t".join) | st.sampled_from(
    ["", "# newpar", "# layout = heading -3 99", "# newdoc"]
)


@given(st.lists(LINE | st.text()).map("\n".join))
def test_any_conllu_is_read_or_refused(text):
    try:
        document = conllu.read(text)
    except MiningError as error:
        assert "line" in str(error)
    else:
        assert all(document.text[w.start : w.end] for words in document.tagged for w in words)


def test_another_package_adds_a_step(tmp_path):
    (tmp_path / "shout.py").write_text(
        "from dileo_mining.text.chain import Step\n"
        "STEP = Step('read-shout', 'shout', 'text', lambda content: content.decode().lower())\n"
    )
    (info := tmp_path / "shout-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shout\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[dileo.steps]\nshout = shout:STEP\n")
    (tmp_path / "a.shout").write_text("A CACHE IS A SMALL STORE THAT KEEPS COPIES OF DATA.")
    done = subprocess.run(
        [Path(sys.executable).with_name("dileo"), "glossary", tmp_path / "a.shout", "--json"],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)[0]["definitions"][0]["term"] == "cache"


def test_dask_workers_give_the_same_results(dileo, tmp_path, pdf):
    from distributed import LocalCluster

    (tmp_path / "a.md").write_text(NOTES)
    (tmp_path / "b.pdf").write_bytes(pdf([("A cache is a store that keeps copies.", 700, 10, "R")]))
    command = ("glossary", tmp_path / "a.md", tmp_path / "b.pdf", "--json")
    settings = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, scheduler_port=0, **settings) as cluster:
        assert dileo(*command, "--scheduler", cluster.scheduler_address) == dileo(*command)
        assert cluster.scheduler.n_tasks > 0


def test_converted_texts_stay_whole_and_apart(dileo, tmp_path):
    source, target = tmp_path / "two.jsonl", tmp_path / "out.txt"
    source.write_text('{"text": "One."}\n{"text": "Two."}\n')
    assert dileo("convert", source, "--to", "text").stdout == "One.\nTwo.\n"
    dileo("convert", source, "--to", "text", "--chain", "-o", target)
    assert target.read_text() == "One.\nTwo.\n"
