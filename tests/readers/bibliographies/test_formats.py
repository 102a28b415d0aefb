"""One reference, as each database spells it."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dileo.model.errors import DileoError
from dileo.readers.bibliographies import read_bibliography

TITLE, ABSTRACT, DOI = "Maps & charts in archives", "We asked. They answered.", "10.1000/Ab_1"
EXPORTS = {
    "scopus.ris": f"TY  - JOUR\nAU  - Müller, A.\nAU  - Lee, B.\nTI  - {TITLE}\nPY  - 2020\n"
    f"T2  - Shelves\nDO  - {DOI}\nAB  - {ABSTRACT}\nER  - \n",
    "ovid.ris": f"1.\nTY  - JOUR\nDO  - https://dx.doi.org/{DOI}\nT1  - {TITLE}\nA1  - Müller, A.\n"
    f"A1  - Lee, B.\nY1  - 2020//\nN2  - {ABSTRACT}\nJF  - Shelves\nER  -\n\nLink to the text\n",
    "ebsco.ris": f"TY - JOUR\nAU - Müller, A.\nAU - Lee, B.\nT1 - {TITLE}\nJO - Shelves\n"
    f"Y1 - 2020/03//\nM3 - Article\nL3 - {DOI}\nAB – We asked.\nAB - They answered.\nER -",
    "unclosed.ris": "TY  - JOUR\nTI  - Maps &amp; <i>charts</i>\n  in archives\nAU  - Müller, A.\n"
    "Lee, B.\nDA  - 20200301\nJA  - Shelves\nUR  - https://doi.org/10.1000%2FAb_1\n"
    "AB  - <p>We asked.</p><p>They answered.</p>",
    "pubmed.nbib": f"\nPMID- 1\nDP  - 2020 Mar\nTI  - Maps & charts\n      in archives\n"
    f"LID - S01 [pii]\nLID - {DOI} [doi]\nAB  - {ABSTRACT}\nFAU - Müller, Ann\nAU  - Müller A\n"
    "FAU - Lee, Bo\nAU  - Lee B\nJT  - Shelves\n",
    "eric.nbib": f"OWN - ERIC\nTI  - {TITLE}\nAU  - Müller, A.\nAU  - Lee, B.\nJT  - Shelves\n"
    f"AID - http://dx.doi.org/{DOI}\nDP  - Mar 2020\nAB  - {ABSTRACT}\n",
    "savedrecs.txt": f"FN Clarivate\nVR 1.0\nPT J\nAU Müller, A\n   Lee, B\nTI Maps & charts\n"
    f"   in archives\nSO Shelves\nAB {ABSTRACT}\nEA MAR 2020\nDI {DOI}\nER\n\nEF",
    "tabs.txt": "PT\tAU\tBA\tTI\tSO\tFX\tAB\tPY\tDI\n"
    f'J\tMüller, A; Lee, B\t\t{TITLE}\tShelves\t"Open\t{ABSTRACT}\t2020\t{DOI}\t\n',
    "endnote.enw": f"%0 Journal Article\n%T {TITLE}\n%A Müller, A.\n%A Lee, B.\n%J Shelves\n"
    f"%D 2020\n%R doi:{DOI}\n%X We asked.\nThey answered.\n",
    "refworks.txt": f"RT Journal Article\nSR Electronic\nA1 Müller, A.\nA1 Lee, B.\nT1 {TITLE}\n"
    f"JF Shelves\nYR 2020\nDO {DOI}\nAB {ABSTRACT}\n",
    "cochrane.txt": f"Record #1 of 1\nID: CN-01\nAU: Müller A\nAU: Lee B\nTI: {TITLE}\n"
    f"SO: Shelves\nYR: 2020\nAB: {ABSTRACT}\nDOI: {DOI}\n",
    "ieee.bib": '@ARTICLE{1,\nauthor={A. {M\\"{u}ller} and B. {Lee}},\njournal={Shelves},\n'
    f"title={{{TITLE}}},\nyear={{2020}},\nvolume={{}},\nabstract={{{ABSTRACT}}},\ndoi={{{DOI}}},}}",
    "scopus.bib": "Scopus\nEXPORT DATE: 1 May\n\n@ARTICLE{De Müller, 2020,\nauthor={Müller, A. and "
    f"Lee, B.}},\ntitle={{{TITLE}}},\njournal={{Shelves}},\nyear={{2020}},\nfunding_text 1={{x}},\n"
    f"abstract={{{ABSTRACT}}},\ndoi={{{DOI}}},\n}}",
    "wos.bib": '@article{ WOS:1,\nAuthor = {M{\\"u}ller, A. and\n   Lee, B.},\nTitle = {{Maps \\& '
    f"charts in\n   archives}}}},\nJournal = {{{{Shelves}}}},\nYear = {{{{2020}}}},\n"
    f"Abstract = {{{{{ABSTRACT}}}}},\nDOI = {{{{10.1000/Ab\\_1}}}},\n}}",
    "typed.bib": '@string{sh = "Shel"}\n% @misc{old, title={x}}\n@Article(\n'
    f' author = "M{{\\"u}}ller, A. AND Lee, B. and others", title = "{TITLE}"\n'
    f' journal = sh # "ves", % a remark\n abstract = "{ABSTRACT}", doi = {{{DOI}}}, year = 2020)',
    "csl.json": json.dumps(
        [
            {
                "title": TITLE,
                "author": [{"family": "Müller", "given": "A"}, {"literal": "Lee"}],
                "issued": {"date-parts": [["2020", 3]]},
                "container-title": ["Shelves"],
                "abstract": f"<jats:p>{ABSTRACT}</jats:p>",
                "DOI": DOI,
            }
        ]
    ),
    "scopus.csv": "Authors,Title,Year,Source title,DOI,Abstract,Chemicals/CAS,Source,EID\n"
    f'"Müller, A., Lee, B.",{TITLE},2020,Shelves,{DOI},{ABSTRACT},x,Scopus,2-s2\n',
    "dimensions.csv": '"About the data: Exported on May 01. Criteria: maps."\n'
    "Rank,Publication ID,DOI,Title,Abstract,Source title,PubYear,Authors,FCR\n"
    f'1,pub.1,{DOI},{TITLE},{ABSTRACT},Shelves,2020,"Müller, A; Lee, B",2\n',
    "lens.csv": "Lens ID,Title,Date Published,Source Title,Author/s,Abstract,DOI,Fields of Study\n"
    f"0-1,{TITLE},2020-03-01,Shelves,A Müller; B Lee,{ABSTRACT},{DOI},Maps\n",
    "rayyan.csv": "key,title,year,month,journal,authors,abstract,notes,doi\n"
    f'rayyan-1,{TITLE},2020,3,Shelves,"Müller, A. and Lee, B.",{ABSTRACT},,{DOI}\n',
    "embase.csv": f'"TITLE","{TITLE}"\n"AUTHOR NAMES","Müller A.","Lee B."\n'
    '"SOURCE TITLE","Shelves"\n'
    f'"PUBLICATION YEAR","2020"\n"ABSTRACT","{ABSTRACT}"\n"DOI","{DOI}"\n\n',
}
TEXT_EXPORTS = [name for name in EXPORTS if not name.endswith((".csv", ".json"))]


def details(batch):
    papers = [row.paper for row in batch.papers]
    return [(p.title, p.year, p.abstract, p.doi, p.venue, len(p.authors)) for p in papers]


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_paper(parse, name):
    batch = parse(EXPORTS[name], name)
    assert details(batch) == [(TITLE, 2020, ABSTRACT, DOI, "Shelves", 2)]
    assert "Müller" in batch.papers[0].paper.authors[0]
    assert ["ends in the middle" in p.message for p in batch.problems] == [True] * (
        "unclosed" in name
    )


@pytest.mark.parametrize("name", TEXT_EXPORTS)
@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "utf-16"), ("\r", "utf-8")])
def test_exports_joined_end_to_end_under_another_name(parse, name, newline, encoding):
    text = f"{EXPORTS[name]}\n\ufeff{EXPORTS[name]}".replace("\n", newline)
    assert details(parse(text, "all.dat", encoding)) == 2 * details(parse(EXPORTS[name]))


def test_real_exports(data, read, tmp_path):
    for name, expected in json.loads((data / "bibliographies/expected.json").read_text()).items():
        batch = read(shutil.copyfile(data / "bibliographies" / name, tmp_path / "export.txt"))
        found = (len(batch.papers), batch.papers[0].paper.title, batch.problems)
        assert found == (expected["records"], expected["first_title"], []), name


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("bom.ris", ["Margins and marks"]),
        ("ovid_stray_lines.ris", ["Index cards revisited", "Catalogues after dark"]),
        ("duplicate_key.bib", ["Maps in archives", "Sound in archives"]),
        ("duplicate_field.bib", ["Reading rooms"]),
    ],
)
def test_awkward_files(read, fixtures, name, titles):
    assert [row.paper.title for row in read(fixtures / "awkward" / name).papers] == titles


def test_an_empty_tag_is_not_the_rest_of_the_one_before(read, fixtures):
    [row] = read(fixtures / "awkward/empty_tag.ris").papers
    assert (row.paper.issue, row.paper.pages) == ("9", None)


def test_a_wrapped_line_that_looks_like_a_tag_stays_text(parse):
    [row] = parse("TY  - JOUR\nTI  - Libraries in the\nUK - a survey\nER  -").papers
    assert row.paper.title == "Libraries in the UK - a survey"


def test_records_without_substance_are_named(parse):
    batch = parse("TY  - JOUR\nER  -\nTY  - JOUR\nDO  - 10.1/a\nER  -\n" + EXPORTS["scopus.ris"])
    assert [row.paper.id for row in batch.papers] == ["10.1/a", DOI]
    assert [str(problem) for problem in batch.problems] == [
        "export.txt, line 1: not imported: the record has no title, abstract or DOI",
        "export.txt, line 3: the record has no title",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "id,title,year\np1,Maps,2020\n",
        "title,year,method,goal\nMaps,2020,survey,design\n",
        'paper,class,source\np1,Design,"see\n@article{a, title={Maps}}"\n',
    ],
)
def test_sheets_of_other_kinds_are_left_alone(parse, text):
    assert parse(text, "sheet.csv") is None


@pytest.mark.parametrize("text", ["@prefix a: <x:> .", "[1]"])
def test_other_files_are_left_alone(tmp_path, text):
    (tmp_path / "file").write_text(text)
    assert read_bibliography(tmp_path / "file") is None


@pytest.mark.parametrize(
    "text",
    ['{"@context": {}, "title": "x"}', '[{"DOI": "10.1/a",\n}', '[{"title":' + "[" * 100_000],
)
def test_broken_json_is_explained(parse, text):
    with pytest.raises(DileoError, match="JSON"):
        parse(text)


@given(
    st.sampled_from(TEXT_EXPORTS),
    st.integers(45, 250),
    st.integers(0, 9),
    st.text('{}"\\@,=#$%\n -<&', max_size=5),
)
def test_damage_to_one_record_spares_the_next(parse, name, at, lost, noise):
    whole = EXPORTS[name]
    batch = parse(f"{whole[:at]}{noise}{whole[at + lost :]}\n{whole}")
    assert details(batch)[-1] == details(parse(whole))[0]


@pytest.mark.parametrize(
    "text",
    [
        "title,authors,year,keywords\n"
        "Maps: a study,\"['Lee, A.', 'Ray, B.']\",2020.0,\"['a', 'b']\"",
        '"","AU","DE","ID","TI","SO","PY"\n'
        '"1","Lee, A.;Ray, B.","a; b","USERS","Maps: a study",NA,2020',
        'Autores,Título,Año,Keywords\n"Lee, A.; Ray, B.",Maps: a study,2.020,a; b',
        "TY - JOUR\nT1 - Maps: a study\nC7 - e12\nAU - Lee, A.\nAU - Ray, B.\nDB - Scopus\n"
        "PY - 2020\nKW - a\nKW - b\nM1 - 3\nER -",
        "PMID- 1\nTI\xa0\xa0– Maps: a study\nAU  - Lee, A.\nAU  - Ray, B.\nDP  - 2020\nOT  - a; b",
        "@online{k, title={Maps}, subtitle={a study}, author={Lee, A. and Ray, B.},\n"
        "date={2020-03}, keywords={a, b}}",
        '{"status": "ok", "message": {"items": [{"title": ["Maps"], "subtitle": ["a study"], '
        '"author": ["Lee, A.", "Ray, B."], "issued": "2020", "keyword": "a, b"}]}}',
    ],
)
def test_exports_that_went_through_another_program(parse, text):
    (paper,) = (row.paper for row in parse(text).papers)
    assert (paper.title, paper.year) == ("Maps: a study", 2020)
    assert (paper.authors, paper.keywords) == (("Lee, A.", "Ray, B."), ("a", "b"))
    assert paper.id != "USERS"


def test_quotes_that_a_database_did_not_double(parse):
    batch = parse('"Title","Abstract","DOI"\n"On "good" maps","We said "hi", twice.","10.1/a"\n')
    assert [(r.paper.title, r.paper.abstract, r.paper.doi) for r in batch.papers] == [
        ('On "good" maps', 'We said "hi", twice.', "10.1/a")
    ]


def test_a_row_longer_than_the_header_is_named(parse):
    batch = parse("Title,Year,DOI\nMaps,2020,10.1/a\nMaps, again,2020,10.1/b\nTrust,2021,\n")
    assert [problem.where for problem in batch.problems] == ["export.txt, row 3"]


@pytest.mark.parametrize(
    ("title", "whole"),
    [("Why?", "Why? A study"), ("Maps:", "Maps: A study"), ("Maps: a study", "Maps: a study")],
)
def test_a_subtitle_is_joined_once(parse, title, whole):
    batch = parse(f"@book{{k, title={{{title}}}, subtitle={{A study}}}}")
    assert batch.papers[0].paper.title == whole
