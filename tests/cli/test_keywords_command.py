import json
import subprocess
import sys

from distributed import LocalCluster

from dileo_mining.text.keywords import METHODS

TEXT = "Query logs\n\nWe study the privacy of query logs. Query logs show what users want."
FRENCH = (
    "La bibliothèque garde les livres que ses lecteurs lui ont donnés, et elle les décrit dans un "
    "catalogue pour que chacun puisse les trouver par le titre ou par le nom de leur auteur."
)


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_json_has_an_entry_for_each_document(dileo, tmp_path):
    lines = write_lines(
        tmp_path / "d.jsonl", {"id": "a", "text": TEXT}, {"id": "b", "text": "Of the."}
    )
    (tmp_path / "c.txt").write_text(TEXT)
    found = dileo("keywords", "--top", 1, lines, tmp_path / "c.txt", "--json")
    keywords = {each["id"]: [text.lower() for text in each["keywords"]] for each in found}
    assert keywords == {"a": ["query logs"], "b": [], "c": ["query logs"]}


def test_a_bad_document_is_named_and_the_rest_go_on(dileo, tmp_path):
    lines = write_lines(
        tmp_path / "d.jsonl", {"id": "fr", "text": FRENCH}, {"id": "en", "text": TEXT}
    )
    result = dileo("keywords", lines, tmp_path / "missing.txt", code=1)
    assert "privacy" in result.stdout
    assert "missing.txt" in result.stderr and "'fr', which is not one of" in result.stderr


def test_help_names_the_methods_and_no_file_is_explained(dileo, tmp_path, monkeypatch):
    assert "|".join(METHODS) in dileo("keywords", "--help").stdout
    monkeypatch.chdir(tmp_path)
    assert "name some files" in dileo("keywords", code=2).stderr


def test_a_model_trained_on_gold_files_is_used(dileo, tmp_path):
    records = ({"text": f"{TEXT} Sample {n}.", "keywords": ["privacy"]} for n in range(30))
    gold, model = write_lines(tmp_path / "gold.jsonl", *records), tmp_path / "own.npz"
    assert dileo("keywords", "train", gold, "--output", model, "--json")["documents"] == 30
    assert dileo("keywords", gold, "--model", model, "--json")[0]["keywords"][0] == "privacy"


def test_workers_give_the_same_keywords(dileo, tmp_path):
    lines = write_lines(tmp_path / "d.jsonl", {"text": TEXT}, {"text": "Die Pumpe.", "lang": "de"})
    options = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with LocalCluster(**options, protocol="tcp", host="127.0.0.1") as cluster:
        remote = dileo("keywords", lines, "--scheduler", cluster.scheduler_address, "--json")
    assert remote == dileo("keywords", lines, "--json")


def test_no_slow_library_is_loaded(tmp_path):
    (tmp_path / "a.txt").write_text(f"{TEXT} It is all in the logs that they keep for a year.")
    code = """import sys
from dileo.cli.main import main
main(['keywords', 'a.txt'], standalone_mode=False)
slow = {'sklearn', 'scipy', 'numba', 'simplemma', 'py3langid', 'rdflib'}
print(slow & {*sys.modules})
"""
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.endswith("set()\n"), run.stderr
