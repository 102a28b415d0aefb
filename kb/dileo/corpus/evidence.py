"""What each detail of two records says about their being one work.

For most details that is True if they agree, False if they conflict, and None if one is missing.
"""

import re
from enum import IntEnum
from functools import cached_property

from rapidfuzz import fuzz

from dileo.corpus.citations import Citation
from dileo.corpus.spellings import misspelt, one_name, one_venue

_LONG_TITLE = 50  # letters
_LONGEST_ARTICLE = 40  # pages
_LONGEST_IN_A_SUPPLEMENT = 15
_ENGLISH = frozenset("the of and with for in".split())
_TRANSLATED = re.compile(r'^"?\[|\]\W*$|<ORIGINAL>')


class Title(IntEnum):
    UNLIKE = 0
    RELATED = 1  # as two translations are
    SIMILAR = 2
    CUT = 3  # one begins or ends with the other
    MISSPELT = 4
    SAME = 5


def _agree(one: object, other: object) -> bool | None:
    return None if one is None or other is None else one == other


class Evidence:
    def __init__(self, one: Citation, other: Citation) -> None:
        self.one, self.other = one, other
        self.doi = _agree(one.doi, other.doi)
        self.volume = _agree(one.volume, other.volume)
        self.kind = _agree(one.paper.kind, other.paper.kind)
        years = one.paper.year, other.paper.year
        self.year = _agree(*years)
        self.years_apart = abs(years[0] - years[1]) if years[0] and years[1] else 0
        self.similarity = fuzz.ratio(one.letters, other.letters) / 100
        self.titled = bool(one.letters and other.letters)

    @cached_property
    def title(self) -> Title:
        short, long = sorted((self.one, self.other), key=lambda citation: len(citation.letters))
        if not self.titled:
            return Title.UNLIKE
        homophones = (
            short.ideographs and long.ideographs and short.ideographs not in long.ideographs
        )
        if short.letters == long.letters:
            return Title.SIMILAR if homophones else Title.SAME
        if self.similarity >= 0.9 and not homophones and misspelt(short.words, long.words):
            return Title.MISSPELT
        if short.distinctive and (
            long.letters.startswith(short.letters) or short.letters in long.unheaded
        ):
            return Title.CUT
        if self.similarity >= 0.85 or (short.distinctive and short.letters in long.letters):
            return Title.SIMILAR
        shared = fuzz.token_set_ratio(" ".join(short.words), " ".join(long.words))
        return Title.RELATED if shared >= 65 else Title.UNLIKE

    @property
    def distinctive(self) -> bool:
        return self.one.distinctive and self.other.distinctive

    @property
    def long_title(self) -> bool:
        return min(len(self.one.letters), len(self.other.letters)) >= _LONG_TITLE

    @property
    def other_numbers(self) -> bool:
        """As in "part 1" and "part II", or "phase 2" and "phase 3"."""
        if self.one.title == self.other.title:
            return False
        one, other = self.one.numbers, self.other.numbers
        return bool(one - other and other - one)

    @property
    def other_role(self) -> bool:
        """Whether only one is a correction, a reply or the like."""
        return self.one.title != self.other.title and self.one.notices != self.other.notices

    @property
    def other_qualifier(self) -> bool:
        """What `title` overlooks: "(Norway)" and "(Sweden)", "(Protocol)", or the sign of HER2+."""
        one, other = self.one, self.other
        if one.version != other.version or ("+" in one.title) != ("+" in other.title):
            return True
        return bool(one.aside and other.aside) and fuzz.partial_ratio(one.aside, other.aside) < 80

    @cached_property
    def authors(self) -> bool | None:
        """True if the first, or most, are the same. None also if they share only a few."""
        few, many = sorted((self.one.authors, self.other.authors), key=len)
        if not few:
            return None
        ones, others = self.one.initials, self.other.initials
        if one_name(few[0], many[0]) and (ones <= others or others <= ones):
            return True
        shared = sum(any(one_name(name, other) for other in many) for name in few)
        return True if shared > 1 and 2 * shared > len(few) else None if shared else False

    @cached_property
    def venue(self) -> bool | None:
        one, other = self.one.paper.venue, self.other.paper.venue
        return one_venue(one, other) if one and other else None

    @cached_property
    def pages(self) -> bool | None:
        """A first page of 1 is that of every article in many journals, so it proves nothing."""
        one, other = self.one.pages, self.other.pages
        if one is None or other is None:
            return None
        other_end = bool(one.last and other.last and one.last != other.last)
        if one.first == other.first:
            if other_end and (one.first == 1 or one.prefix != other.prefix):
                return False
            return one.first > 1 or None
        if one.last and one.last == other.last and one.prefix == other.prefix and self.volume:
            return all(abs(one.last - pages.first) > 1 for pages in (one, other))  # a slip
        if one.last and other.last:  # ranges that overlap are a slip, unless one is a supplement's
            overlap = max(one.first, other.first) < min(one.last, other.last)
            return (
                None
                if overlap and one.first != 1 != other.first and one.prefix == other.prefix
                else False
            )
        whole, number = (one, other) if one.last else (other, one)  # "1-9", and an article number
        return None if whole.first == 1 and whole.last and number.prefix == "e" else False

    @property
    def same_range(self) -> bool:
        """Of three pages or more: several abstracts or letters share a shorter one."""
        one, other = self.one.pages, self.other.pages
        return bool(
            self.pages
            and one
            and other
            and one.last
            and one[:2] == other[:2]
            and one.last - one.first > 1
        )

    @property
    def on_a_shared_page(self) -> bool:
        """Whether the pages that are known could be those of a meeting's abstract, or a letter."""
        known = [citation.pages for citation in (self.one, self.other) if citation.pages]
        return bool(known) and all(
            (pages.last or 0) - pages.first < 2 and pages.prefix not in ("e", "cd")
            for pages in known
        )

    @property
    def own_range(self) -> bool:
        """The same pages, and so few that they are an article's, not a session's of a meeting."""
        pages = self.one.pages
        if not (self.same_range and pages and pages.last):
            return False
        longest = _LONGEST_IN_A_SUPPLEMENT if self.of_a_meeting else _LONGEST_ARTICLE
        return pages.last - pages.first <= longest

    @property
    def of_a_meeting(self) -> bool:
        return self.one.meeting is not None or self.other.meeting is not None

    @property
    def like_a_translation(self) -> bool:
        """Given the same pages, whether unlike titles may be one in two languages."""
        pages, papers = self.one.pages, (self.one.paper, self.other.paper)
        if not pages or pages.prefix:
            return False
        if any(_TRANSLATED.search(paper.title or "") for paper in papers):
            return True
        english = all(_ENGLISH.intersection(c.words) for c in (self.one, self.other))
        alike = self.title >= Title.RELATED or not english
        return alike and not self.of_a_meeting and len(papers[0].authors) == len(papers[1].authors)

    @property
    def same_place(self) -> bool:
        """The same first page of the same volume."""
        volume = self.volume or (self.volume is None and self.year and self.venue)
        return bool(self.pages and volume and self.years_apart <= 1)

    @property
    def other_issue(self) -> bool:
        """Databases often disagree on the issue, so it counts where a column could recur."""
        one, other = self.one.issue, self.other.issue
        if one is None or other is None or one == other:
            return _agree(self.one.month, self.other.month) is False
        yearly = max(one, other) <= 53  # or else numbered since the journal began
        if self.pages and self.one.pages:
            if self.on_a_shared_page and not self.long_title and (self.one.pages.first <= 200):
                return True  # a magazine's first or last page
            return (
                yearly and self.one.pages.first <= 100 and not (self.long_title and self.same_range)
            )
        # A meeting's abstract, often without pages, may be in the volume that has its article.
        printed = any(c.pages and c.pages.last for c in (self.one, self.other))
        return yearly or printed or not self.long_title

    @property
    def other_meeting(self) -> bool:
        """A journal may print one title as the abstract of two meetings, and as an article."""
        one, other = self.one.meeting, self.other.meeting
        if one and other:
            return not (one.startswith(other) or other.startswith(one))
        return (one is None) != (other is None)

    @property
    def other_update(self) -> bool:
        """Every version of a Cochrane review has the same number in place of pages."""
        numbered = any(c.pages and c.pages.prefix == "cd" for c in (self.one, self.other))
        issues = {c.issue for c in (self.one, self.other) if c.issue and c.issue <= 12}
        return numbered and (self.year is False or len(issues) > 1)

    @property
    def contradicted(self) -> bool:
        """Whether some detail shows that they may be two works, however well the others agree."""
        if self.doi is False or self.other_numbers or self.other_role:
            return True
        if self.doi:
            return not self.one_by_doi
        if self.authors is False or self.pages is False or self.other_issue or self.years_apart > 1:
            return True
        if self.other_update or (not self.pages and self.other_meeting):
            return True
        if self.other_qualifier and not self.own_range:
            return True
        one_issue = (
            self.volume and self.one.issue is not None and self.one.issue == self.other.issue
        )
        if one_issue and self.venue and self.kind is not False:  # so the year may be a slip
            return False
        if self.volume is False and not (self.same_range and self.year and self.venue):
            return True
        return not (self.same_place or self.same_range) and False in (
            self.year,
            self.venue,
            self.kind,
        )

    @property
    def one_by_doi(self) -> bool:
        """Given one DOI, whether they are one work: chapters and abstracts may share one."""
        if self.other_numbers or (self.titled and self.other_role):
            return False
        kinds = self.one.paper.kind, self.other.paper.kind
        if "chapter" in kinds and (self.pages is False or "book" in kinds):
            return False
        short, long = sorted((self.one.letters, self.other.letters), key=len)
        collected = {"chapter", "book"} & {*kinds} or self.of_a_meeting
        if (collected or self.on_a_shared_page) and self.titled and not self.own_range:
            if self.authors is False or self.other_qualifier:  # as with letters on one article
                return False
            # A lone page may be an article's number, and databases drop articles' subtitles.
            cut = not collected and long.startswith(short)
            headed = short in self.one.unheaded | self.other.unheaded
            if not (self.title >= Title.MISSPELT or cut or headed):
                return False
        if self.title >= Title.CUT or long.startswith(short):
            doubts = (self.authors is False, self.pages is False, not self.distinctive)
            return sum(doubts) < 2
        if self.title == Title.SIMILAR:
            return bool(self.authors and (self.pages or (self.pages is None and short in long)))
        return bool(self.authors) and self.own_range  # a translation
