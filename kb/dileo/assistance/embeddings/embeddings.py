"""`study.embeddings`: choosing a model, and keeping a vector for each sentence of each paper."""

from __future__ import annotations

import contextlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dileo.assistance.embeddings import encoder
from dileo.assistance.embeddings.vectors import Vectors, gist, key_of, mean
from dileo.assistance.texts import TextReader
from dileo.core.cache import Derived, Stored, replaced
from dileo.core.workspace import Workspace
from dileo.corpus.documents import Documents
from dileo.corpus.papers import Papers
from dileo.model import files, progress
from dileo.model.errors import DileoError
from dileo_mining.suggestion.model import Floats

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_PROBE = "How does this field of research work?"
_READ_AT_ONCE, _ENCODED_AT_ONCE = 2000, 100


class Match(NamedTuple):
    paper: str
    score: float  # a cosine
    key: str  # of the paper's text
    sentence: int  # the nearest one


class _Choice(NamedTuple):
    model: str
    id: str
    probe: list[float]  # the vector of one sentence, which tells this model from any other

    def was_made_by(self, probe: Floats) -> bool:
        return len(probe) == len(self.probe) and float(probe @ self.probe) > 0.999


class Embeddings:
    """The choice is this computer's, so a study that arrives can name no model to fetch or run."""

    def __init__(self, workspace: Workspace, papers: Papers, documents: Documents) -> None:
        self._papers = papers
        self._texts = TextReader(workspace, papers, documents)
        # Blind coders' views share this folder: nothing in it depends on anybody's coding.
        self._folder = files.study_cache(workspace.folder) / "embeddings"
        file = Stored[dict[str, str]]("text-keys.npz", lambda keys: (keys, {}), lambda j, _: j)
        self._keys = Derived(
            workspace, lambda: self._read_keys(papers.ids()), self._updated, file, slow=True
        )

    @property
    def model(self) -> str | None:
        """The model's name or folder; None unless embeddings are enabled."""
        return choice.model if (choice := self._choice()) else None

    @property
    def version(self) -> str:
        """Differs whenever the same text would get other vectors; empty unless enabled."""
        return choice.id if (choice := self._choice()) else ""

    def enable(self, model: str | os.PathLike[str] | None = None) -> int:
        """Fetch a model if need be, encode the papers, and return how many have text.

        Only this call downloads anything, and none sends a text anywhere.

        Args:
            model: A sentence-transformers model on Hugging Face, or its folder. By default the
                one that is in use, or else paraphrase-multilingual-MiniLM-L12-v2.
        """
        name, old = os.fspath(model or self.model or DEFAULT_MODEL), self._choice()
        if (folder := Path(os.path.expanduser(name))).is_dir():
            name = str(folder.resolve())
        elif folder.is_absolute() or name.startswith(".") or isinstance(model, os.PathLike):
            raise DileoError(f"there is no folder {name}")
        if folder.is_dir():  # which may have changed since it was loaded
            encoder.loaded.cache_clear()
        try:
            probe = encoder.loaded(name).passages([_PROBE])[0]
        except DileoError:
            probe = encoder.Encoder(name, download=True).passages([_PROBE])[0]
        if old and old.was_made_by(probe):
            choice = old._replace(model=name)
        else:
            self.disable()
            choice = _Choice(name, uuid.uuid4().hex, probe.tolist())
        files.write_text(self._folder / "model.json", json.dumps(choice))
        keys = self._encoded()
        self._vectors().keep_only(keys.values())
        return len(keys)

    def disable(self) -> None:
        """Stop using embeddings, and delete the vectors. The model stays where it is."""
        for path in (self._folder / "model.json", *self._folder.glob("*.sqlite*")):
            path.unlink(missing_ok=True)

    def near_text(self, text: str) -> list[Match]:
        """Every paper that has text, by the nearest of its sentences; the nearest first."""
        query = self._encoder().query(text)
        return self._ranked(query, self._encoded(), whole=False)

    def near_paper(self, paper: str) -> list[Match]:
        """Every other paper that has text, by the mean of its sentences; the nearest first."""
        (id,), keys = self._papers.resolve([paper]), dict(self._encoded())
        if id not in keys:
            raise DileoError(f"the paper {paper!r} has no title, abstract, keywords or document")
        ((_, own),) = self._vectors().read([keys.pop(id)])
        return self._ranked(mean(own), keys, whole=True)

    def sentences(self, matches: Sequence[Match]) -> list[str]:
        found = self._vectors().sentences(match.key for match in matches)
        return [found[each.key][each.sentence] if each.key in found else "" for each in matches]

    def of_texts(self, texts: Sequence[str]) -> list[Floats | None]:
        """The mean of each text's sentences; None for an empty one."""
        vectors, by_key = self._vectors(), {key_of(text): text for text in texts if text.strip()}
        missing = [by_key[key] for key in sorted(vectors.missing(by_key))]
        for some in _batches(missing, _ENCODED_AT_ONCE, "Encoding"):
            vectors.add(some, self._encoder().passages)
        means = {key: mean(rows) for key, rows in vectors.read(by_key)}
        return [means.get(key_of(text)) for text in texts]

    def _ranked(self, query: Floats, keys: dict[str, str], *, whole: bool) -> list[Match]:
        found = {}
        for key, rows in self._vectors().read(keys.values()):
            cosines = rows @ query
            best = int(np.argmax(cosines))
            found[key] = min(float(mean(rows) @ query if whole else cosines[best]), 1), key, best
        matches = (Match(paper, *found[key]) for paper, key in keys.items() if key in found)
        return sorted(matches, key=lambda match: (-match.score, match.paper))

    def _encoded(self) -> dict[str, str]:
        """The key of each paper that has text. Work that is cut short is kept."""
        vectors, keys = self._vectors(), self._keys.get()
        missing = vectors.missing(keys.values())
        waiting = list({key: id for id, key in keys.items() if key in missing}.values())
        for some in _batches(waiting, _ENCODED_AT_ONCE, "Encoding"):
            texts = [text for text in map(gist, self._texts.read(some).values()) if text]
            vectors.add(texts, self._encoder().passages)
        return keys

    def _read_keys(self, ids: Sequence[str]) -> dict[str, str]:
        batches = map(self._texts.read, _batches(ids, _READ_AT_ONCE, "Reading papers"))
        texts = ((id, gist(text)) for batch in batches for id, text in batch.items())
        return {id: key_of(text) for id, text in texts if text}

    def _updated(self, keys: dict[str, str], papers: set[str]) -> dict[str, str]:
        now = self._read_keys(sorted(papers))
        if all(now.get(id) == keys.get(id) for id in papers):
            return keys
        return replaced(keys, papers, now)

    def _choice(self) -> _Choice | None:
        with contextlib.suppress(OSError, ValueError, TypeError):
            return _Choice(*json.loads((self._folder / "model.json").read_bytes()))
        return None

    def _chosen(self) -> _Choice:
        if (choice := self._choice()) is None:
            raise DileoError(
                "search by meaning is off for this study on this computer; "
                "`dileo embed` fetches a model and turns it on"
            )
        return choice

    def _vectors(self) -> Vectors:
        choice = self._chosen()
        return Vectors(self._folder / f"{choice.id}.sqlite", len(choice.probe))

    def _encoder(self) -> encoder.Encoder:
        choice = self._chosen()
        try:
            loaded = encoder.loaded(choice.model)
        except DileoError as error:
            raise DileoError(
                f"{error}; then run `dileo embed`, or else `dileo embed --off`"
            ) from None
        if not choice.was_made_by(loaded.passages([_PROBE])[0]):
            raise DileoError(f"the model {choice.model} has changed; run `dileo embed` again")
        return loaded


def _batches(items: Sequence[str], size: int, stage: str) -> Iterator[Sequence[str]]:
    starts: Iterable[int] = progress.track(range(0, len(items), size), stage) if items else ()
    return (items[start : start + size] for start in starts)
