"""The raters and coders of a study. A name is one person in any letter case and spacing.

A language model's name ends in "(model-labelled)", so whatever shows or exports it says so.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

from dileo.core.paper_index import paper_index, select_of
from dileo.core.workspace import Workspace
from dileo.model.arguments import several
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.prose import counted, listed
from dileo.model.vocabulary import (
    ADJUDICATION_GRAPH,
    CODER_GRAPHS,
    PROVENANCE_GRAPH,
    SCREENING_GRAPH,
    last_part,
    paper_id,
)

UNNAMED = "unnamed"  # the coder of a first coding that went straight into the accepted one
_GRAPHS = (SCREENING_GRAPH, PROVENANCE_GRAPH)
_MODEL = "(model-labelled)"


def is_model(name: str) -> bool:
    return name_key(name).endswith(_MODEL)


def model_name(name: str) -> str:
    """What a language model is called as a coder or rater."""
    return " ".join(name.split() if is_model(name) else [*name.split(), _MODEL])


def model_note(models: Mapping[str, str]) -> str:
    """What results say of the model-labelled papers, given each one's model. Empty for none."""
    if not models:
        return ""
    names = listed(sorted(set(models.values())))
    return f"The coding of {counted(len(models), 'paper')} is by {names}, accepted by a person."


class People:
    def __init__(self, workspace: Workspace) -> None:
        self._db = workspace.db
        self._by_model = paper_index(workspace, "model-labelled", self._models)

    def coders(self) -> list[str]:
        graphs = self._db.graphs()
        return sorted(last_part(graph) for graph in graphs if graph.startswith(CODER_GRAPHS))

    def model_labelled(self) -> dict[str, str]:
        """The papers whose accepted coding came from a language model, each with its name."""
        by_model = sorted(self._by_model.get().items())
        return {paper: model for (model,), papers in by_model for paper in papers}

    def is_person(self, name: str) -> bool:
        """False also for a model's name without its ending, unless a person goes by that too."""
        known = set(map(name_key, self.names()))
        unmarked = name_key(model_name(name)) in known and name_key(name) not in known
        return bool(name.strip()) and not (is_model(name) or unmarked)

    def _models(self, papers: set[str] | None) -> Iterator[tuple[tuple[str], str]]:
        pattern = "?record ds:paper ?paper ; prov:wasDerivedFrom ?coder"
        query = f"SELECT ?paper ?coder {{ %s GRAPH {ADJUDICATION_GRAPH} {{ {pattern} }} }}"
        sources = ((last_part(coder), paper) for paper, coder in select_of(self._db, query, papers))
        return (((coder,), paper_id(paper) or "") for coder, paper in sources if is_model(coder))

    def names(self) -> list[str]:
        """Everyone who has coded or decided something."""
        pattern = "?person a prov:Agent"
        with self._db.session():
            queries = (f"SELECT ?person {{ GRAPH {g} {{ {pattern} }} }}" for g in _GRAPHS)
            rows = [row for query in queries for row in self._db.select(query)]
            coders = self.coders()
        return coders + sorted({last_part(person) for (person,) in rows}.difference(coders))

    def speller(self, first: Iterable[str] = ()) -> Callable[[str], str]:
        """A function from any spelling of a name to the study's, looking in `first` first.

        A new person keeps the spelling in which the function first meets them.
        """
        exact = list(first)
        spellings = {name_key(name): name for name in reversed([*exact, *self.names()])}

        def spelled(name: str) -> str:
            if name in exact:  # an earlier version kept some spellings apart
                return name
            return spellings.setdefault(name_key(name), " ".join(name.split()))

        return spelled

    def find(self, names: Iterable[str]) -> set[str]:
        """The people who go by `names`, as the study spells them."""
        known, found = self.names(), set()
        for name in several(names):
            same = {person for person in (*known, UNNAMED) if name_key(person) == name_key(name)}
            same = same or {m for m in known if name_key(m) == name_key(model_name(name))}
            if not same:
                listed = ", ".join(sorted(known)) or "none"
                raise DileoError(f"no rater or coder is named {name!r}; the study has {listed}")
            found |= same
        return found
