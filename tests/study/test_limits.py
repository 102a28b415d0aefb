"""What is past a limit is refused by a process that has little memory and little time."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pypdfium2
import pytest

from dileo import Study, limits

PROGRAM = str(Path(sys.executable).with_name("dileo"))
CAPPED = (
    "import os, resource as r, sys; r.setrlimit(r.RLIMIT_DATA, (900 << 20,) * 2); "
    "r.setrlimit(r.RLIMIT_CPU, (20, 20)); os.execv(sys.argv[1], sys.argv[1:])"
)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'


def huge(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


def expanding(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("part.xml", "<a/>")
        archive.infolist()[0].file_size = limits.EXPANDED_ARCHIVE_BYTES + 1


def many_pages(path):
    document = pypdfium2.PdfDocument.new()
    for _ in range(limits.PDF_PAGES + 1):
        document.new_page(10, 10)
    document.save(path)


def text(content):
    return lambda path: path.write_text(content)


@pytest.mark.parametrize(
    ("command", "name", "make"),
    [
        ("import", "a.csv", huge),
        ("import", "a.nq", huge),
        ("keywords", "a.txt", huge),
        ("import", "a.xlsx", expanding),
        ("keywords", "a.docx", expanding),
        ("keywords", "a.pdf", many_pages),
        ("import", "a.ttl", text("<a:a> <a:b> " + "[ <a:b> " * 100_000)),
        (
            "import",
            "a.nq",
            text("<a:a> <a:b> " + "<<( <a:a> <a:b> " * 100_000 + "<a:c>" + " )>>" * 100_000 + " ."),
        ),
        ("import", "a.jsonld", text('{"@graph":' * 100_000)),
        (
            "import",
            "a.rdf",
            text(f'<!DOCTYPE r [<!ENTITY e0 "x">{ENTITIES}]><rdf:RDF {RDF}>&e9;</rdf:RDF>'),
        ),
        ("query", "a.rq", text("ASK { FILTER " + "(" * 100_000 + "}")),
    ],
)
def test_a_quick_refusal(tmp_path, command, name, make):
    make(tmp_path / name)
    study = Study.create(tmp_path / "study")
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, PROGRAM, "-C", study.folder, command, tmp_path / name],
        capture_output=True,
        text=True,
    )
    assert done.returncode in (1, 2), done.stderr
    assert re.search("the limit of|more than", done.stderr), done.stderr
    assert "Traceback" not in done.stderr
