"""A paper's details in the forms in which they are compared, however a database spelt them."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from anyascii import anyascii

from dileo.model.identity import doi_key, folded
from dileo.model.records import Paper

_LONGEST = 400  # characters of a field that are compared
_AUTHORS = 12
# What databases append to a title: "[Review] [40 refs]", "(vol 3, pg 5)", or its original.
_APPENDED = re.compile(
    r"\[(?:erratum appears|published (?:erratum|correction)|comment (?:in|on)|see comm).*"
    r"|(?<=[\w\].?)] )(?:<ORIGINAL>|(?-i:LA|TO|OT): ).*|\.\.\. (?=.{0,80}\d{4}.{0,12};\d).*",
    re.IGNORECASE,
)
_LABEL = re.compile(r"(?<=[\w\].?)])[. ]+[\[(][^\[\]()]{1,40}[\])](?=[ .\"]*(?:$|[\[(]))")
_ASIDE = re.compile(r"\(([^()]{1,40})\)[ .]*$")
_VERSION = re.compile(r"protocol|poster|demo|extended|update|\bed(?:ition|n)?\b")
_HEADING = re.compile(r"[.:?!\]]\s|\s[-–]\s|--|—|^\S*\d\S*\s")
_TAG = re.compile(r"</?(?:i|b|em|su[bp]|inf)>")
_WORD = re.compile(r"[a-z]+|\d+")
_NOTICES = {
    "correction": r"^(?:\w+ )?corrections?\b(?! of)|\b(?:errat|corrigend|addend)(?:um|a)\b"
    r"|\bvol \d+ (?:pg|art)\b|\bcorrection$",
    "retraction": r"^retraction|\bretraction (?:of|note|notice)\b|of retraction|ion of concern",
    "reply": r"\breply\b|\brejoinder\b|^(?:in |authors? (?:s )?)?response\b|\bresponse$|^re\b"
    r"|\bauthors? (?:s )?(?:respon(?:se|ds?)|replies)\b",
    "comment": r"^(?:\w+ )?comment(?:s|ary)?\b|\b(?:comment|commentary|discussion)$",
}
_NOTICE = re.compile("|".join(f"(?P<{name}>{signs})" for name, signs in _NOTICES.items()))
_NUMERALS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "one two three four five six seven eight nine ten",
    )
    for number, word in enumerate(words.split(), 1)
}
_DIGRAPH = re.compile(r"(?<=[aou])e|(?<=[kszc])h|(.)(?=\1)")
_NOBODY = re.compile(r"\W*(anon(ymous)?|unknown|et al|others|no authors?\b.*)?\W*", re.IGNORECASE)
_VENUE_PARTS = re.compile(r"[:=(\[/;]| - |, (?=[A-Z])|(?<=\w{5})\. |\. ?(?=Conference)")
_SMALL_WORDS = frozenset(
    "the of and for in on a an de des du d l la le et der die fur und y e di da official".split()
)
_PAGES = re.compile(r"([a-z]{0,8})[ .]?(\d{1,12})[a-z]?(?: ?-+ ?[a-z]{0,8}(\d{1,12}))?")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE = re.compile(rf"\b({'|'.join(_MONTHS)})\b")
_ROMAN = re.compile(r"[ivx]+\b")
_MEETING = re.compile(r"\. ?Conference: (.*)")  # as Embase appends it to the journal
_SUPPLEMENT = re.compile(r"supp|abstr|\bs\d", re.IGNORECASE)
_NUMBER = re.compile(r"\d{1,12}")


class Pages(NamedTuple):
    first: int
    last: int | None
    prefix: str  # as in "S27" and "e1004"


def _words(text: str) -> list[str]:
    """In Latin letters, whatever the script."""
    return _WORD.findall((text if text.isascii() else anyascii(text)).lower())


def _number(text: str | None) -> int | None:
    found = text and _NUMBER.search(text)
    return int(found[0]) if found else None


class Citation:
    """What is needed to find candidates is worked out at once, and the rest only for those."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.doi = doi_key(paper)
        title = (paper.title or "")[:_LONGEST]
        if "[" in title or "<" in title or ": " in title or "... " in title:
            title = _APPENDED.sub("", _TAG.sub("", title))
        self.title = title.lower()
        self.words = _words(_LABEL.sub("", title) if "[" in title or "(" in title else title)
        self.letters = "".join(self.words)
        self.volume = _number(paper.volume)
        self.pages = _pages(paper.pages)

    @cached_property
    def issue(self) -> int | None:
        return _number(self.paper.issue)

    @cached_property
    def month(self) -> str | None:
        """Magazines name their issues."""
        name = (self.paper.issue or "")[:3].lower()
        return name if name in _MONTHS else None

    @cached_property
    def aside(self) -> str:
        """The title's last words, if in round brackets. Databases add some, and drop others."""
        found = _ASIDE.search(self.title)
        return " ".join(_words(found[1])) if found else ""

    @property
    def version(self) -> bool:
        return bool(_VERSION.search(self.aside))

    @cached_property
    def unheaded(self) -> set[str]:
        """The title's letters without what may be a section's name or an abstract's number."""
        title = _LABEL.sub("", self.title)
        return {"".join(_words(title[found.end() :])) for found in _HEADING.finditer(title)}

    @cached_property
    def ideographs(self) -> str:
        """Transliteration gives different Chinese words one spelling, so these are compared too."""
        return "".join(
            sign
            for sign in ("" if self.title.isascii() else folded(self.title))
            if sign >= "\u2e80"
        )

    @cached_property
    def distinctive(self) -> bool:
        """ "Editorial" or "Keynote address" names many different papers."""
        return len(self.words) >= 4 or len(self.ideographs) >= 8

    @cached_property
    def notices(self) -> set[str | None]:
        """A correction, a reply or a comment repeats the title of another work."""
        return {found.lastgroup for found in _NOTICE.finditer(" ".join(_words(self.title)))}

    @cached_property
    def meeting(self) -> str | None:
        """For a meeting's abstract in a journal, the meeting's name, or "" if that is not given."""
        paper = self.paper
        if named := _MEETING.search((paper.venue or "")[:_LONGEST]):
            return "".join(_words(named[1]))
        supplement = _SUPPLEMENT.search(f"{paper.volume} {paper.issue}"[:_LONGEST])
        return "" if supplement or "[abstract" in self.title else None

    @cached_property
    def numbers(self) -> Counter[str]:
        words = (_NUMERALS.get(word, word) for word in _words(self.title))
        return Counter(word.lstrip("0") for word in words if word.isdigit())

    @cached_property
    def authors(self) -> list[frozenset[str]]:
        return [parts for name in self.paper.authors[:_AUTHORS] if (parts := name_parts(name))]

    @cached_property
    def initials(self) -> set[str]:
        """Of all the first author's names, which tell Jun Wang from Qi Wang."""
        name = anyascii("".join(self.paper.authors[:1])[:_LONGEST])
        words = (w for w in re.findall("[A-Z][a-z]*|[a-z]+", name) if w.lower() not in _PARTICLES)
        return {word[0].lower().replace("y", "i").replace("j", "i") for word in words}


@lru_cache(maxsize=50_000)
def name_parts(name: str) -> frozenset[str]:
    """What may be the family name. Köhler, Koehler and Kohler give the same."""
    if _NOBODY.fullmatch(name := name[:_LONGEST]):
        return frozenset()
    family, comma, _ = name.partition(",")
    if not comma:  # "Ann Lee", "Lee AB" or "Wang Xiaoming"
        spelt = [word for word in name.split() if len(word) > 3 or not word.isupper()]
        family = " ".join(spelt) or name
    if not family.isascii():  # each Chinese sign becomes a syllable with a capital
        family = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", anyascii(family))
    words = _words(family)
    parts = [*(word for word in words if len(word) > 1 and word not in _PARTICLES), "".join(words)]
    return frozenset(
        _DIGRAPH.sub("", part).replace("y", "i").replace("j", "i") for part in parts if part
    )


_PARTICLES = frozenset("van von der den de del della di da dos la le el al st jr".split())


@lru_cache(maxsize=50_000)
def venue_names(venue: str) -> list[list[str]]:
    """The words of the whole name, then of each of its parts, such as a subtitle or translation."""
    venue = venue[:_LONGEST].replace("?", "")
    names = (
        [w for w in _words(part) if w not in _SMALL_WORDS]
        for part in (venue, *_VENUE_PARTS.split(venue))
    )
    return [words for words in names if words]


def _pages(text: str | None) -> Pages | None:
    text = (text or "")[:_LONGEST].lower().replace("–", "-")
    found = _PAGES.search(text)
    if not found and (front := _ROMAN.match(text)) and front[0] in _NUMERALS:
        return Pages(int(_NUMERALS[front[0]]), None, "roman")
    if not found or _DATE.search(text):  # a spreadsheet took "1-6" for a date
        return None
    prefix, first, last = found.groups()
    last = last and first[: max(0, len(first) - len(last))] + last  # "742-8"
    return Pages(int(first), int(last) if last else None, prefix)
