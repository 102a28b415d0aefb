"""How likely two classes of one paper are to be linked."""

from collections import Counter
from collections.abc import Iterable, Set

Link = tuple[str, str, str]  # subject, property, object


class LinkRates:
    """How often coders made a link where they could; a rare link borrows its property's rate."""

    def __init__(self, papers: Iterable[tuple[Set[Link], Set[Link]]]) -> None:
        """For each coded paper, the links that its classes allow and those that were made."""
        could, did = Counter[str](), Counter[str]()
        for possible, made in papers:
            for counter, links in ((could, possible), (did, made & possible)):
                counter.update(map(" ".join, links))
                counter.update(link[1] for link in links)
        self._counts = {key: (did[key], count) for key, count in could.items()}

    def rate(self, link: Link) -> float:
        made, possible = self._counts.get(link[1], (0, 0))
        usual = (made + 1) / (possible + 2)
        made, possible = self._counts.get(" ".join(link), (0, 0))
        return (made + 2 * usual) / (possible + 2)
