"""What databases call the columns of their CSV and Excel exports."""

from dileo.readers.bibliographies.entries import Sources
from dileo.readers.headers import column_key


def _keys(names: str) -> list[str]:
    return [column_key(name) for name in names.split(",")]


SOURCES: Sources = {
    "id": _keys("paper, paper id, id, citation key, bibtex key, key, record id, work id, pmid"),
    "title": _keys(
        "title, document title, article title, item title, paper title, primary title, titles,"
        "title primary, display name, ti, t1, titel, título, titre"
    ),
    "year": _keys(
        "year, publication year, pub year, published year, year published, py, yr,"
        "publication date, date published, date of publication, pub date, date, cover date,"
        "early access date, jahr, año, ano, année"
    ),
    "abstract": _keys("abstract, abstract note, notes abstract, ab, n2, resumen, resumo"),
    "doi": _keys("doi, item doi, digital object identifier, di, do, doi link"),
    "label": ["label"],
    "authors": _keys(
        "authors, author, author names, author full names, contributors, af, au,"
        "authors primary, authorships.author.display_name, authorships.raw_author_name,"
        "first authors, autoren, autores, auteurs"
    ),
    "venue": _keys(
        "venue, source title, publication title, journal, journal/book, journal title, pub title,"
        "journal name, source title/anthology title, booktitle, proceedings title,"
        "periodical full, secondary title, title secondary, publication, periodical abbrev,"
        "alternate title3,"
        "primary_location.source.display_name, primary_location_display_name, source, so"
    ),
    "volume": _keys("volume, journal volume, biblio.volume, vl"),
    "issue": _keys("issue, journal issue, issue number, biblio.issue, number, is"),
    "pages": _keys(
        "page start, start page, first page, page first, pages, pagination, biblio.first_page, bp"
    ),
    "last_page": _keys(
        "page end, end page, last page, page last, other pages, biblio.last_page, ep"
    ),
    "url": _keys(
        "url, urls, link, pdf link, article url, document url, plink, external url,"
        "links, primary_location.landing_page_url"
    ),
    "kind": _keys(
        "kind, item type, document type, content type, publication type, reference type,"
        "type of reference, type"
    ),
    "keywords": _keys("author keywords, keywords, manual tags, de"),
    "notes": _keys("notes, note"),
}

# Columns that nobody adds to a sheet of their own.
VENDORS = frozenset(
    _keys(
        "eid, ieee terms, date added to xplore, item doi, lens id, dimensions url, nihms id,"
        "ut (unique wos id), ut (unique id), abstract note, store id, plink, gs rank, medline pmid,"
        "embase accession id, central id, cochrane review id, orn, covidence #,"
        "article no, document identifier, long db name, publication id, cited_by_count,"
        "author ids, source ids, institution ids, periodical abbrev"
    )
)

# The last column of an export. Any beyond it are the user's own.
LAST = _keys("eid, document identifier, web of science record, legislative body")

# These mark the exports of Springer and PubMed, all of whose columns are named here.
WHOLLY_KNOWN = _keys("item doi, nihms id")

# Columns that exports have, and that say nothing of how a paper was coded.
OTHERS = frozenset(
    _keys(
        "issn, isbn, eissn, publisher, language, month, day, location, address, place, editor,"
        "editors, edition, series, notes, note, comment, comments, pubmed id, pmcid, citation,"
        "first author, create date, cited by, cites, times cited, citations, affiliations,"
        "accession number, open access, index keywords, mesh terms, subjects, art. no.,"
        "page count, database, decided at, remark, remarks,"
        "num pages, funding details, references, publication stage, openalex id, date added,"
        "duplicate record id, label abstract screening, tags, entry type, file, copyright,"
        "published month, pmc id, name of database, author address, place published, access date,"
        "alternate title1, alternate title2, short title, file attachments1, research notes,"
        "library catalog, automatic tags, journal abbreviation, conference name, rights, archive,"
        "language of original document, abbreviated source title, conference location,"
        "book series title"
    )
)
KNOWN = OTHERS.union(VENDORS, *SOURCES.values())
