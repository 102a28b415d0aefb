"""How likely two classes of one paper are to be linked."""

from collections import Counter
from collections.abc import Iterable, Set

Link = tuple[str, str, str]  # subject, property, object


class LinkRates:
    """How often coders made a link where they could; a rare link borrows its property's rate."""

    def __init__(self, papers: Iterable[tuple[Set[Link], Set[Link]]]) -> None:
        """For each coded paper, the links that its classes allow and those that were made."""
        self._possible = Counter[Link | str]()
        self._made = Counter[Link | str]()
        for possible, made in papers:
            for counter, links in ((self._possible, possible), (self._made, made & possible)):
                counter.update(links)
                counter.update(link[1] for link in links)

    def rate(self, link: Link) -> float:
        usual = (self._made[link[1]] + 1) / (self._possible[link[1]] + 2)
        return (self._made[link] + 2 * usual) / (self._possible[link] + 2)
