"""One coding, laid out as different researchers would, must come back with no mapping."""

import random
from itertools import zip_longest

import pytest

from dileo.sheets import read_sheet
from dileo.sheets.spelling import slug
from dileo_ontology import from_scheme

SCHEME = {
    "Method": ["Survey", "Interview", "Log analysis", "Think-aloud", "A/B test"],
    "Participants": ["Students", "Librarians", "Teachers, parents and carers", "General public"],
    "Setting": ["Lab", "Field", "Online"],
}
PAIRS = [(facet, value) for facet, values in SCHEME.items() for value in values]
WORDS = "search reading archive ranking mobile trust museum music tagging video maps law".split()


class Paper:
    def __init__(self, number, draw):
        self.id = f"S{number + 1}"
        self.title = " ".join(draw.sample(WORDS, 7)).capitalize()
        self.author = f"{draw.choice(WORDS).title()}{chr(97 + number % 26)} et al."
        self.year = draw.randint(2001, 2020)
        self.note = " ".join(draw.sample(WORDS, 9)) if draw.random() < 0.6 else ""
        self.codes = {
            facet: draw.sample(values, 1 if facet == "Setting" else draw.choice([1, 1, 2, 3]))
            for facet, values in SCHEME.items()
        }

    def cells(self, join="; ".join):
        return [join(values) for values in self.codes.values()]

    def marks(self, yes, no):
        return [yes if value in self.codes[facet] else no for facet, value in PAIRS]

    def lines(self):
        return list(zip_longest(*self.codes.values(), fillvalue=""))


def by_facet(join):
    return lambda papers: [
        ["ID", "Title", "Year", *SCHEME, "Main findings", "Citations", "Coder"],
        *([p.id, p.title, p.year, *p.cells(join), p.note, p.year % 97, "a"] for p in papers),
    ]


def by_class(heading, yes, no):
    return lambda papers: [
        ["Study", *(heading.format(facet, value) for facet, value in PAIRS), "Notes"],
        *([p.id, *p.marks(yes, no), p.note] for p in papers),
    ]


def over_classes(repeat):
    return [facet if repeat or value == SCHEME[facet][0] else "" for facet, value in PAIRS]


def two_header_rows(id_above, repeat=False):
    def rows(papers):
        names, empty = ["Ref", "Title"], ["", ""]
        return [
            ["Coding of the primary studies"],
            [],
            [*(names if id_above else empty), *over_classes(repeat)],
            [*(empty if id_above else names), *(value for _, value in PAIRS)],
            *([p.id, p.title, *p.marks("x", "")] for p in papers),
            ["Total", "", *(sum(v in p.codes[f] for p in papers) for f, v in PAIRS)],
        ]

    return rows


def numbered_columns(papers):
    return [
        ["Paper", *(f"{facet} {n}" for facet in SCHEME for n in (1, 2, 3))],
        *([p.id, *(c for v in p.codes.values() for c in [*v, "", ""][:3])] for p in papers),
    ]


def ranked_under_headings(papers):
    return [
        ["", *(cell for facet in SCHEME for cell in (facet, "", ""))],
        ["Paper", *["Primary", "Secondary", "Other"] * 3],
        *numbered_columns(papers)[1:],
    ]


def repeated_headings(papers):
    return [["Paper", *(facet for facet in SCHEME for _ in "123")], *numbered_columns(papers)[1:]]


def several_rows(papers):
    rows = [[p.id, p.title, *line] for p in papers for line in p.lines()]
    return [["#", "Key", "Title", *SCHEME], *([n + 1, *row] for n, row in enumerate(rows))]


def continued_rows(papers):
    return [
        ["Paper ID", "Title", *SCHEME],
        *(
            [*(["", ""] if n else [p.id, p.title]), *line]
            for p in papers
            for n, line in enumerate(p.lines())
        ),
    ]


def row_per_code(*header):
    return lambda papers: [
        header,
        *(
            [p.id, facet, value, p.note]
            for p in papers
            for facet, value in PAIRS
            if value in p.codes[facet]
        ),
    ]


def form_responses(papers):
    return [
        [
            "Timestamp",
            "Email Address",
            "Paper ID",
            *(f"{n + 1}. {f} (select all that apply)" for n, f in enumerate(SCHEME)),
        ],
        *(
            [f"3/{n % 28 + 1}/2024 10:00", "a@example.org", p.id, *p.cells(", ".join)]
            for n, p in enumerate(papers)
        ),
    ]


def sloppy(papers):
    draw = random.Random(1)

    def typed(values):
        forms = (str.lower, str.upper, " {}  ".format, lambda v: v.replace(" ", "_"), "{}.".format)
        return ";".join(draw.choice([str] * 12 + list(forms))(value) for value in values) + ";"

    return [
        ["", "no.", "", *map(str.upper, SCHEME)],
        *(["", p.id, "", *p.cells(typed)] for p in papers),
    ]


def column_per_paper(papers):
    columns = zip(*(p.marks("✓", "") for p in papers), strict=True)
    return [
        ["Category", "Feature", *(p.id for p in papers)],
        *(
            [facet, value, *marks]
            for facet, (_, value), marks in zip(over_classes(False), PAIRS, columns, strict=True)
        ),
    ]


def counts_of_passages(papers):
    return [
        ["Document", *(f"{facet}: {value}" for facet, value in PAIRS), "Totals"],
        *([p.id, *p.marks(p.year % 7 + 1, 0), 9] for p in papers),
    ]


def row_per_class(papers):
    lists = [[p.id for p in papers if value in p.codes[facet]] for facet, value in PAIRS]
    return [
        ["Category", "Code", "Studies", "Count"],
        *(
            [facet, value, ", ".join(ids), len(ids)]
            for facet, (_, value), ids in zip(over_classes(False), PAIRS, lists, strict=True)
        ),
    ]


def tags(papers):
    return [
        ["Key", "Author", "Title", "Manual Tags"],
        *(
            [p.id, p.author, p.title, "; ".join(f"{f}: {v}" for f, v in PAIRS if v in p.codes[f])]
            for p in papers
        ),
    ]


def described_columns(papers):
    return [
        ["ID", *SCHEME],
        ["Our number", "How were data collected?", "Who took part?", "Where was it run?"],
        *([p.id, *p.cells()] for p in papers),
    ]


def raters_and_consensus(papers):
    return [
        ["ID", *(f"{facet} ({who})" for who in ("coder 1", "final") for facet in SCHEME)],
        *([p.id, *papers[0].cells(), *p.cells()] for p in papers),
    ]


def worksheet_per_facet(papers):
    return {
        "Read me": [["How to code"], ["Ask if in doubt."]],
        "Papers": [["ID", "Title", "Year"], *([p.id, p.title, p.year] for p in papers)],
        **{f: [["ID", f], *([p.id, "; ".join(p.codes[f])] for p in papers)] for f in SCHEME},
    }


def worksheet_per_round(papers):
    half = len(papers) // 2
    return {"2023": by_facet("; ".join)(papers[:half]), "2024": by_facet("; ".join)(papers[half:])}


LAYOUTS = {
    "semicolons": by_facet("; ".join),
    "commas": by_facet(", ".join),
    "bars": by_facet("|".join),
    "lines": by_facet("\n".join),
    "bullets": by_facet(lambda values: "\n".join(f"- {value}" for value in values)),
    "brackets": by_facet(lambda values: "".join(f"[{value}]" for value in values)),
    "python lists": by_facet(repr),
    "plus signs": by_facet(" + ".join),
    "ones and zeros": by_class("{}: {}", 1, 0),
    "formatted numbers": by_class("{}: {}", "1.00E+00", "0.0"),
    "crosses": by_class("{} - {}", "X", ""),
    "yes and no": by_class("{} [{}]", "Yes", "no"),
    "check boxes": by_class("{}_{}", True, False),
    "redcap": by_class("{} (choice={})", "Checked", "Unchecked"),
    "ticks and dashes": by_class("{}.{}", "✓", "–"),
    "german marks": by_class("{}/{}", "ja", "nein"),
    "two header rows": two_header_rows(False),
    "two header rows, id above": two_header_rows(True),
    "two header rows, repeated": two_header_rows(False, repeat=True),
    "numbered columns": numbered_columns,
    "ranked under headings": ranked_under_headings,
    "repeated headings": repeated_headings,
    "several rows": several_rows,
    "continued rows": continued_rows,
    "row per code": row_per_code("Document", "Category", "Code", "Quote"),
    "tidy with a facet": row_per_code("paper", "facet", "class", "evidence"),
    "form responses": form_responses,
    "sloppy": sloppy,
    "column per paper": column_per_paper,
    "counts of passages": counts_of_passages,
    "row per class": row_per_class,
    "tags": tags,
    "described columns": described_columns,
    "raters and consensus": raters_and_consensus,
    "worksheet per facet": worksheet_per_facet,
    "worksheet per round": worksheet_per_round,
}


def name(facet, value):
    return f"{slug(facet)}.{slug(value)}"


@pytest.fixture(scope="module")
def ontology():
    rows = [(0, slug(facet), "", facet, "") for facet in SCHEME]
    rows += [(0, name(facet, value), slug(facet), value, "") for facet, value in PAIRS]
    return from_scheme(rows, source="scheme")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("size", "suffix"), [(20, "csv"), (60, "xlsx")])
def test_layout_needs_no_mapping(save, coding, ontology, layout, size, suffix):
    draw = random.Random(size)
    papers = [Paper(number, draw) for number in range(size)]
    rows = LAYOUTS[layout](papers)
    path = save(rows, f"sheet.{'xlsx' if isinstance(rows, dict) else suffix}")
    expected = {p.id: {name(f, v) for f, v in PAIRS if v in p.codes[f]} for p in papers}
    assert coding(read_sheet(path)) == expected
    assert coding(read_sheet(path, ontology)) == expected


@pytest.mark.parametrize(
    "header",
    [
        "Question 100,Question 101,Question 200",
        "Question 1.1,Question 1.2,Question 2.1",
        "RQ1.1,RQ1.2,RQ2.1,RQ2.2",
        "Q1_1,Q1_2,Q2_1,Q2_2",
        "RQ1 answer,RQ2 answer",
        "Q1 risk,Q1 rating,Q2 risk,Q2 rating",
        "Quality criterion 1,Quality criterion 2",
        "Rating 2020,Rating 2021",
        "Domain 1,Domain 2,Domain 3",
    ],
)
def test_numbered_questions_are_a_facet_each(save, header):
    names, scale = header.split(","), ("low", "middling", "high")
    rows = [[f"p{n}", *(scale[n // (at + 1) % 3] for at in range(len(names)))] for n in range(30)]
    columns = read_sheet(save([["id", *names], *rows])).mapping.values.values()
    assert [(column.facet, column.group) for column in columns] == [(name, None) for name in names]
