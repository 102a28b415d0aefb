"""The papers' texts, as the suggester and the embeddings take them."""

from collections.abc import Sequence

from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo_mining.suggestion import Text


class TextReader:
    def __init__(self, workspace: Workspace, papers: Papers, documents: Documents) -> None:
        self._workspace = workspace
        self._papers = papers
        self._documents = documents

    def read(self, ids: Sequence[str]) -> dict[str, Text]:
        """The texts of those papers that exist, in the order given."""
        with self._workspace.session():
            papers = self._papers.get_many(ids)
            documents = self._documents.attached(papers)
        return {
            id: Text(
                paper.title or "",
                paper.abstract or "",
                documents[id].text if id in documents else "",
                paper.keywords,
                documents[id].lang if id in documents else None,
            )
            for id in ids
            if (paper := papers.get(id))
        }
