"""XML and OpenAlex exports, and details that are easily misread."""

import json
from dataclasses import replace

import pytest

from dileo.exchange.bibliographies import write_bibliography
from dileo.model.errors import DileoError
from dileo.model.records import Paper

PAPER = Paper(
    "",
    "Maps of CO2",
    2020,
    "We asked.",
    "10.1/a",
    authors=("Lee, Ann", "Map Group"),
    venue="Shelves",
    volume="3",
    issue="1",
    pages="5-9",
    kind="article",
    keywords=("maps",),
)
EXPORTS = {
    "endnote.xml": """<?xml version="1.0" encoding="UTF-8" ?><xml><records><record>
<ref-type name="Journal Article">17</ref-type><contributors><authors><author><style>Lee, Ann</style>
</author><author>Map Group,</author></authors></contributors><titles><title><style>Maps of CO</style
><style face="subscript">2</style></title><secondary-title>Shelves</secondary-title></titles>
<pages>5-9</pages><volume>3</volume><number>1</number><keywords><keyword>maps</keyword></keywords>
<dates><year>2020</year></dates><abstract>We\x0basked.</abstract>
<electronic-resource-num>10.1/a</electronic-resource-num></record></records></xml>""",
    "pubmed.xml": """<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal><JournalIssue>
<Volume>3</Volume><Issue>1</Issue><PubDate><MedlineDate>2020 Jan-Feb</MedlineDate></PubDate>
</JournalIssue><Title>Shelves</Title></Journal><ArticleTitle>Maps of CO<sub>2</sub></ArticleTitle>
<Pagination><MedlinePgn>5-9</MedlinePgn></Pagination><Abstract>
<AbstractText>We asked.</AbstractText>
</Abstract><AuthorList><Author><LastName>Lee</LastName><ForeName>Ann</ForeName></Author><Author>
<CollectiveName>Map Group</CollectiveName></Author></AuthorList></Article><KeywordList>
<Keyword>maps</Keyword></KeywordList></MedlineCitation><PubmedData><ReferenceList><Reference>
<ArticleIdList><ArticleId IdType="doi">10.1/cited</ArticleId></ArticleIdList></Reference>
</ReferenceList><ArticleIdList><ArticleId IdType="doi">10.1/a</ArticleId></ArticleIdList>
</PubmedData></PubmedArticle></PubmedArticleSet>""",
    "zotero.rdf": """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns:z="http://www.zotero.org/namespaces/export#" xmlns:dc="urn:dc" xmlns:t="urn:t" xmlns:f="urn:f"
xmlns:bib="urn:bib" xmlns:prism="urn:prism"><bib:Article rdf:about="#item_1">
<z:itemType>journalArticle</z:itemType><t:isPartOf rdf:resource="urn:issn:1"/><bib:authors><rdf:Seq>
<rdf:li><f:Person><f:surname>Lee</f:surname><f:givenName>Ann</f:givenName></f:Person></rdf:li>
<rdf:li><f:Person><f:surname>Map Group</f:surname></f:Person></rdf:li></rdf:Seq></bib:authors>
<dc:subject><z:AutomaticTag><rdf:value>maps</rdf:value></z:AutomaticTag></dc:subject>
<dc:title>Maps of CO2</dc:title><t:abstract>We asked.</t:abstract><dc:date>2020-03</dc:date>
<bib:pages>5-9</bib:pages></bib:Article><bib:Journal rdf:about="urn:issn:1">
<prism:volume>3</prism:volume><dc:title>Shelves</dc:title><dc:identifier>DOI 10.1/a</dc:identifier>
<prism:number>1</prism:number></bib:Journal><z:Attachment rdf:about="#item_2">
<z:itemType>attachment</z:itemType><dc:title>Full Text PDF</dc:title></z:Attachment></rdf:RDF>""",
    "refworks.txt": "Reference Type\tAuthors, Primary\tTitle Primary\tPeriodical Full\t"
    "Periodical Abbrev\tPub Year\tVolume\tIssue\tStart Page\tOther Pages\tKeywords\tAbstract\t"
    "Personal Notes\tDOI\nJournal Article\tLee, Ann;Map Group\tMaps of CO2\tShelves\tSh\t2020\t3\t1"
    "\t5\t9\tmaps\tWe asked.\t\t10.1/a\n",
    "pubmed.nbib": "PMID- 7\nVI  - 3\nIP  - 1\nDP  - 2020\nTI  - Maps of CO2\nPG  - 5-9\n"
    "LID - 10.1/a [doi]\nAB  - We asked.\nFAU - Lee, Ann\nAU  - Lee A\nCN  - Map Group\n"
    "PT  - Clinical Trial\nPT  - Journal Article\nJT  - Shelves\nOT  - maps\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_detail_is_read(parse, name):
    batch = parse(EXPORTS[name], name)
    assert ([replace(row.paper, id="") for row in batch.papers], batch.problems) == ([PAPER], [])


@pytest.mark.parametrize(("name", "count"), [("endnote.xml", 1), ("zotero.rdf", 2)])
def test_xml_on_one_line(read, fixtures, name, count):
    papers = [row.paper for row in read(fixtures / "records" / name).papers]
    assert (len(papers), papers[0].title, papers[0].year) == (count, "Lockers for loans", 2021)


def test_xml_that_is_cut_off_is_refused(parse):
    with pytest.raises(DileoError, match=r"line \d+: the XML is damaged or cut off"):
        parse(EXPORTS["pubmed.xml"][:600])


def test_openalex(read, parse, fixtures):
    batch = read(fixtures / "records/openalex.csv")
    first = batch.papers[0].paper
    assert (len(batch.papers), batch.problems) == (4, [])
    assert (first.id, first.doi, first.venue) == ("W101", "10.5555/oa.1", "Shelf Studies")
    assert (first.authors, first.abstract[:10]) == (("Ilka Varga", "Tunde Obi"), "We studied")
    [work] = json.loads((fixtures / "records/openalex.json").read_text())
    work |= {"biblio": {"first_page": "5", "last_page": "9"}, "primary_location": {"source": None}}
    [row] = parse(json.dumps({"meta": {"count": 1}, "results": [work]})).papers
    assert (row.paper.id, row.paper.year, row.paper.pages) == ("W101", 2021, "5-9")
    assert (row.paper.abstract, row.paper.authors) == ("Queues shrank.", ("Ilka Varga",))


@pytest.mark.parametrize("title", ["The <title> and <a> elements", "On <p> and <br>"])
def test_a_title_about_tags_stays_as_typed(parse, title):
    assert parse(f"TY  - JOUR\nTI  - {title}\nER  -").papers[0].paper.title == title


@pytest.mark.parametrize(
    "name", ["Food and Drug Administration, Center for Drugs, USA", "World Health Organization"]
)
def test_an_organisation_is_one_author(parse, tmp_path, name):
    [row] = parse(f"@misc{{k, title={{Maps}}, author={{{{{name}}}}}}}").papers
    assert row.paper.authors == (name,)
    write_bibliography([row.paper], tmp_path / "out.bib")
    assert f"author = {{{{{name}}}}}" in (tmp_path / "out.bib").read_text()


def test_a_particle_is_kept(parse):
    author = {"family": "Humboldt", "given": "A.", "dropping-particle": "von"}
    [row] = parse(json.dumps([{"title": "Maps", "author": [author]}])).papers
    assert row.paper.authors == ("von Humboldt, A.",)
