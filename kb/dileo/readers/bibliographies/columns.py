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

# The other columns of each database, by those that mark its exports. One that is missing here is
# taken for the user's, and so at worst is named in a warning.
_WRITTEN = {
    "eid": (
        "authors with affiliations, molecular sequence numbers, chemicals/cas, tradenames,"
        "manufacturers, funding text, funding texts, correspondence address, sponsors,"
        "conference date, conference code, coden, access type"
    ),
    "document identifier": (
        "author affiliations, isbns, funding information, inspec controlled terms,"
        "inspec non-controlled terms, article citation count, patent citation count,"
        "reference count, license, online date, issue date, meeting date"
    ),
    "ut (unique wos id), ut (unique id)": (
        "book authors, book editors, book group authors, book author full names, group authors,"
        "book series subtitle, conference title, conference date, conference sponsor,"
        "conference host, keywords plus, addresses, reprint addresses, email addresses,"
        "researcher ids, orcids, funding orgs, funding name preferred, funding text,"
        "cited references, cited reference count, times cited wos core,"
        "times cited all databases, 180 day usage count, since 2013 usage count, publisher city,"
        "publisher address, journal iso abbreviation, part number, supplement, special issue,"
        "meeting abstract, article number, book doi, number of pages, wos categories,"
        "web of science index, research areas, ids number, open access designations,"
        "highly cited status, hot paper status, date of export, web of science record"
    ),
    "abstract note": (
        "date modified, number of volumes, series number, series text, series title,"
        "archive location, call number, file attachments, link attachments, series editor,"
        "translator, contributor, book author, reviewed author, country, meeting name, medium,"
        "version, section, extra"
    ),
    "lens id": (
        "issns, source country, fields of study, chemicals, funding, source urls,"
        "microsoft academic id, citing patents count, citing works count, is open access,"
        "open access license, open access colour"
    ),
    "dimensions url, publication id": (
        "rank, acknowledgements, funding, anthology title, book editors,"
        "publication date (online), publication date (print), authors (raw affiliation),"
        "corresponding authors, authors affiliations, research organizations - standardized,"
        "grid ids, city of standardized research organization,"
        "state of standardized research organization,"
        "country of standardized research organization, funder, funder group, funder country,"
        "uids of supporting grants, supporting grants, recent citations, rcr, fcr, altmetric,"
        "source linkout, fields of research (anzsrc), rcdc categories, hrcs hc categories,"
        "hrcs rac categories, cancer types, cso categories, units of assessment,"
        "sustainable development goals, cited references, city of research organization,"
        "state of research organization, country of research organization, concepts,"
        "for (anzsrc) categories, icrp cancer types, icrp cso categories"
    ),
    "embase accession id, medline pmid": (
        "original title, author addresses, correspondence address, aip/ip entry date,"
        "full record entry date, conference date, conference editors, book publisher,"
        "original abstract, emtree drug index terms, emtree drug index terms (major focus),"
        "emtree medical index terms, emtree medical index terms (major focus), drug tradenames,"
        "drug manufacturer, device tradenames, device manufacturer, cas registry numbers,"
        "molecular sequence numbers, embase classification, clinical trial numbers,"
        "article language, summary language, pui, full text link, embase link, open url link"
    ),
    "cited_by_count, source ids, institution ids": (
        "orcid, citation count, reference count, country, institution, corresponding author,"
        "corresponding institution, relevance_score, type_crossref, indexed_in,"
        "countries_distinct_count, institutions_distinct_count, corresponding_author_ids,"
        "corresponding_institution_ids, fwci, has_fulltext, fulltext_origin, is_retracted,"
        "is_paratext, locations_count, referenced_works_count, referenced_works, related_works,"
        "cited_by_api_url, updated_date, created_date"
    ),
    "covidence #": "ref, study",
}
WRITTEN = {mark: _keys(names) for marks, names in _WRITTEN.items() for mark in _keys(marks)}

# Usual columns that people fill in themselves.
PERSONAL = frozenset(_keys("comment, comments, remark, remarks, tags, research notes"))
