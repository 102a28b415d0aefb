"""What is past a limit is refused by a process that has little memory and little time."""

import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pypdfium2
import pytest

from dileo import Study
from dileo.model import limits

PROGRAM = str(Path(sys.executable).with_name("dileo"))
CAPPED = (
    "import os, resource as r, sys; r.setrlimit(r.RLIMIT_DATA, (900 << 20,) * 2); "
    "r.setrlimit(r.RLIMIT_CPU, (20, 20)); os.environ['RUST_BACKTRACE'] = '0'; "
    "os.execv(sys.argv[1], sys.argv[1:])"
)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
ODS = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("table", "text")
)
DEEP = 100_000
LONG = f"http://example.org/{'x' * 200_000}/"
NAMES = [f"a:n{n}" for n in range(25_000)]
PREFIXED = f"@prefix a: <{LONG}> . a:s a:p {', '.join(NAMES)} ."


def huge(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


def expanding(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("part.xml", "<a/>")
        archive.infolist()[0].file_size = limits.EXPANDED_ARCHIVE_BYTES + 1


def understated(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("xl/sharedStrings.xml", "w") as part:
            for _ in range(limits.EXPANDED_ARCHIVE_BYTES // limits.MB + 1):
                part.write(bytes(limits.MB))
        archive.infolist()[0].file_size = 100


def far_cell(path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["CU1000000"] = "x"
    workbook.save(path)


def ods(rows=1, columns=1, spaces=1):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(
            "content.xml",
            f'<table:table {ODS}><table:table-row table:number-rows-repeated="{rows}">'
            f'<table:table-cell table:number-columns-repeated="{columns}">'
            f'<text:p><text:s text:c="{spaces}"/></text:p>'
            "</table:table-cell></table:table-row></table:table>",
        )
    return lambda path: path.write_bytes(content.getvalue())


def many_pages(path):
    document = pypdfium2.PdfDocument.new()
    for _ in range(limits.PDF_PAGES + 1):
        document.new_page(10, 10)
    document.save(path)


def text(content):
    return lambda path: path.write_text(content)


CASES = {
    "import huge.csv": huge,
    "import huge.nq": huge,
    "keywords huge.txt": huge,
    "import expanding.xlsx": expanding,
    "import understated.xlsx": understated,
    "keywords expanding.docx": expanding,
    "keywords long.pdf": many_pages,
    "import far.xlsx": far_cell,
    "import far.csv": text("a,b\n" * DEEP + "," * 10_000 + "x"),
    "import wide.csv": text("a," * DEEP),
    "import cell.csv": text("id,title\np1," + "a" * (limits.CELL_CHARACTERS + 1)),
    "import cells.ods": ods(rows=1_000_000, columns=90),
    "import spaces.ods": ods(rows=1000, spaces=10**9),
    "import doubling.bib": text(
        '@string{a0="x"}\n' + "".join(f"@string{{a{n + 1}=a{n}#a{n}}}\n" for n in range(40))
    ),
    "import deep.json": text('[{"title":' + "[" * DEEP),
    "import deep.ttl": text("<a:a> <a:b> " + "[ <a:b> " * DEEP),
    "import deep.nq": text("<a:a> <a:b> " + "<<( <a:a> <a:b> " * DEEP + "<a:c>" + " )>>" * DEEP),
    "import deep.trig": text("<a:a> <a:b> " + '<<( <a:a> <a:b> #"\n' * DEEP + "1" + " )>>" * DEEP),
    "import deep.jsonld": text('{"@graph":' * DEEP),
    "import deep.rdf": text("<a b='1'>" * DEEP),
    "import entities.rdf": text(
        f'<!DOCTYPE r [<!ENTITY e0 "x">{ENTITIES}]><rdf:RDF {RDF}>&e9;</rdf:RDF>'
    ),
    "ontology check deep.ofn": text("Ontology(SubClassOf(<a:a> " + "ObjectComplementOf(" * DEEP),
    "ontology check deep.omn": text("Class: <a:a> SubClassOf: " + "not " * DEEP + "<a:b>"),
    "import prefix.ttl": text(PREFIXED),
    "import prefix.trig": text(PREFIXED),
    "import prefix.rdf": text(
        f'<rdf:RDF {RDF} xmlns:a="{LONG}">{"".join(f"<{name}/>" for name in NAMES)}</rdf:RDF>'
    ),
    "import prefix.jsonld": text(
        json.dumps({"@context": {"a": LONG}, "@graph": [{"@id": n, "a:p": 1} for n in NAMES]})
    ),
    "ontology check prefix.ofn": text(
        f"Prefix(a:=<{LONG}>) Ontology(DisjointClasses({' '.join(NAMES)}))"
    ),
    "query deep.rq": text("ASK { FILTER " + "(" * DEEP + "}"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Study.create(tmp_path_factory.mktemp("limits") / "study").folder


@pytest.mark.parametrize("case", CASES)
def test_a_quick_refusal(tmp_path, folder, case):
    *command, name = case.split()
    CASES[case](tmp_path / name)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, PROGRAM, "-C", folder, *command, tmp_path / name],
        capture_output=True,
        text=True,
    )
    # A document that cannot be read is one problem among its batch's.
    assert done.returncode == (1 if command == ["keywords"] else 2), done.stderr
    assert re.search("the limit of|more than|too deeply", done.stderr), done.stderr
    assert "Traceback" not in done.stderr
