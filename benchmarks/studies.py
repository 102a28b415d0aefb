"""Made-up DiLEO studies of any size: about 33 triples a paper, around five planted practices."""

import csv
import itertools
import random

from dileo_ontology import DILEO, load

_WORDS = (
    "digital library search retrieval user evaluation interface metadata collection archive query "
    "ranking citation preservation repository annotation browsing relevance survey usability log "
    "analysis catalogue image video music document scholarly teaching index cluster network"
).split()


def abstracts(seed):
    """Texts of 200 English words, each word as likely as it is in real text."""
    import wordfreq

    words, rng = wordfreq.top_n_list("en", 20_000), random.Random(seed)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    while True:
        sentences = (rng.choices(words, cum_weights=weights, k=20) for _ in range(10))
        yield " ".join(f"{' '.join(sentence).capitalize()}." for sentence in sentences)


def write_sheets(folder, papers, seed=0, with_abstracts=False, start=0):
    """Write papers.csv and links.csv, and return their paths."""
    texts = abstracts(seed) if with_abstracts else itertools.repeat("")
    ontology, rng = load(DILEO), random.Random(seed)
    facets = [[ontology.classes[c].name for c in ontology.children(f)] for f in ontology.facets]
    sizes = (1, 2, 3, 2)
    practices = [[rng.sample(f, n) for f, n in zip(facets, sizes, strict=True)] for _ in range(5)]
    folder.mkdir(parents=True, exist_ok=True)
    paths = folder / "papers.csv", folder / "links.csv"
    with paths[0].open("w", newline="") as first, paths[1].open("w", newline="") as second:
        listed, links = csv.writer(first), csv.writer(second)
        listed.writerow(("id", "title", "year", "abstract", "doi"))
        links.writerow(("paper", "subject", "property", "object"))
        for number in range(start, start + papers):
            id = f"p{number}"
            title, year = " ".join(rng.sample(_WORDS, 6)), rng.randint(2001, 2026)
            listed.writerow((id, title, year, next(texts), f"10.5555/{id}" * with_abstracts))
            goals, dimensions, activities, means = (
                sorted(
                    {c if rng.random() < 0.75 else rng.choice(facet) for c in usual}
                    | ({rng.choice(facet)} if rng.random() < 0.3 else set())
                )
                for usual, facet in zip(rng.choice(practices), facets, strict=True)
            )
            for subjects, link, objects in (
                (dimensions, "isAimingAt", goals),
                (dimensions, "hasConstituent", activities),
                (activities, "hasPerformed", means),
            ):
                links.writerows((id, s, link, o) for s in subjects for o in objects)
    return paths


def write_review(folder, papers, seed=0):
    """What a real review adds: venues, authors, two raters' decisions, and papers with groups."""
    rng, ids = random.Random(seed), [f"p{number}" for number in range(papers)]
    sheets = {
        "details.csv": [("id", "venue", "authors")],
        "decisions.csv": [("paper", "rater", "decision")],
        "groups.csv": [("paper", "subject", "property", "object", "group")],
    }
    details, decisions, groups = sheets.values()
    for id in ids:
        authors = "; ".join(f"{rng.choice(_WORDS).title()}, {letter}." for letter in "ABC")
        details.append((id, f"Journal {int(rng.paretovariate(0.5)) % 3000}", authors))
        relevant = rng.random() < 0.6 or len(id) < 3
        raters = "xy" if rng.random() < 0.2 else "x"
        decisions += [(id, rater, "include" if relevant else "exclude") for rater in raters]
        if rng.random() < 0.2:
            groups += [(id, "Record", "", "", "1"), (id, "Compare", "", "", "2")]
    for name, rows in sheets.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return [folder / name for name in sheets]
