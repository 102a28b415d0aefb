"""A sentence-transformers model."""

import contextlib
import functools
import os
import threading
from collections.abc import Sequence

from dileo.model import progress
from dileo.model.errors import DileoError
from dileo_mining.suggestion.model import Floats


class Encoder:
    """Its vectors have the length 1. It reaches the network only if it may `download`."""

    def __init__(self, model: str, *, download: bool = False) -> None:
        with progress.stage("Loading the model"):
            try:
                from sentence_transformers import SentenceTransformer
                from transformers.utils import logging
            except ImportError:
                raise DileoError(
                    "embeddings need the extra `embeddings`: run `pip install '.[embeddings]'` "
                    "in dileo's folder"
                ) from None
            if not download:
                logging.disable_progress_bar()
            # Given a name, the hub's client calls home even when told to use local files only.
            source = model if download else _folder_of(model)
            try:
                self._model = SentenceTransformer(source, local_files_only=not download)
            except Exception as error:  # its libraries have no common kind of error
                reason = str(error).strip().partition("\n")[0]
                raise DileoError(f"cannot load the model {model}: {reason}") from error
        self._turn = threading.Lock()  # a tokenizer serves one thread at a time

    def passages(self, texts: Sequence[str]) -> Floats:
        with self._turn:
            vectors: Floats = self._model.encode_document(
                list(texts), normalize_embeddings=True, show_progress_bar=False
            )
        return vectors

    def query(self, text: str) -> Floats:
        with self._turn:
            vector: Floats = self._model.encode_query(
                text, normalize_embeddings=True, show_progress_bar=False
            )
        return vector


def _folder_of(model: str) -> str:
    from huggingface_hub import try_to_load_from_cache

    if os.path.isdir(model):
        return model
    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    for name in (model, f"sentence-transformers/{model}"):
        for file in ("modules.json", "config.json"):
            with contextlib.suppress(ValueError):  # it is no name of a model
                if isinstance(path := try_to_load_from_cache(name, file, cache), str):
                    return os.path.dirname(path)
    raise DileoError(f"the model {model} is not on this computer")


loaded = functools.lru_cache(maxsize=1)(Encoder)
