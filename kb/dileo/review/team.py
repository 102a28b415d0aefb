"""`study.team`: who has a link to the served study, and what those links may see.

None of it is part of the study. `.access/` names the links, and is kept out of git. A link's token
also needs this computer's key, so a copy of the study's folder gives none away.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import hmac
import json
import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dileo.core.store.lock import lock_for
from dileo.core.workspace import Workspace
from dileo.model import files
from dileo.model.errors import DileoError
from dileo.model.identity import name_key
from dileo.model.records import Stage
from dileo.readers.ratings import is_consensus
from dileo.review.people import UNNAMED, People, is_model
from dileo.review.protocol import stage_named

if TYPE_CHECKING:
    from dileo.review.screening import Screening

_LINKS, _HANDOVER = "links.json", "handover.json"
_NAME_LENGTH = 80


@dataclass(frozen=True)
class Handover:
    """Screening's outcomes as they stood when the owner passed them to the blind coders."""

    id: str = ""
    since: str = ""  # the first hand-over
    passed: Mapping[Stage, Mapping[str, bool]] = field(default_factory=dict)


class Team:
    """Changes take effect at once, in a running server too."""

    def __init__(
        self, workspace: Workspace, people: People, screening: Callable[[], Screening]
    ) -> None:
        self._folder, self._local = workspace.folder / ".access", workspace.local
        self._people, self._screening = people, screening

    def owner_token(self) -> str:
        """The token that may do everything; DILEO_TOKEN sets it."""
        salt = self._read(_LINKS).get("owner") or str(self._folder.resolve())
        return os.environ.get("DILEO_TOKEN") or _token(salt)

    def renew_owner_token(self) -> str:
        """End the owner's link, and return the new one's token."""
        if os.environ.get("DILEO_TOKEN"):
            raise DileoError("the owner's token is set by DILEO_TOKEN, where the server starts")
        with self._editing(_LINKS) as links:
            links["owner"] = secrets.token_hex()
        return self.owner_token()

    def tokens(self) -> dict[str, str]:
        """The token of each coder who has a link."""
        return {name: _token(salt) for name, salt in self._read(_LINKS).get("coders", {}).items()}

    def invite(self, name: str) -> str:
        """Give a coder a link, unless they have one, and return its token.

        Args:
            name: The name under which their work is stored.
        """
        name = self._people.speller(self.tokens())(name)
        if not 0 < len(name) <= _NAME_LENGTH:
            raise DileoError(f"a name has from 1 to {_NAME_LENGTH} characters")
        if is_consensus(name) or is_model(name) or name_key(name) == UNNAMED:
            raise DileoError(f"{name!r} has a meaning of its own in a study; choose another name")
        if name not in self.tokens():
            with self._editing(_LINKS) as links:
                links.setdefault("coders", {}).setdefault(name, secrets.token_hex())
        return self.tokens()[name]

    def revoke(self, name: str) -> None:
        """End a coder's link. Their work stays, and a later link is another.

        Args:
            name: The coder.
        """
        if not (known := [each for each in self.tokens() if name_key(each) == name_key(name)]):
            raise DileoError(f"{name} has no link")
        with self._editing(_LINKS) as links:
            links["coders"].pop(known[0], None)

    def is_private(self) -> bool:
        """Whether reading needs a token. It stays so when the last link is revoked."""
        return "coders" in self._read(_LINKS)

    def is_blind(self) -> bool:
        """Whether a coder's link sees no other person's work."""
        return self._read(_LINKS).get("blind") is not False

    def set_blind(self, blind: bool) -> None:
        """Lift blindness, or restore it.

        Args:
            blind: False lets coders read everyone's work. They still change only their own.
        """
        with self._editing(_LINKS) as links:
            links["blind"] = blind

    def handover(self) -> Handover:
        """What blind coders have been told of screening."""
        return Handover(**self._read(_HANDOVER))

    def hand_over(self, stage: str | None) -> None:
        """Tell blind coders which papers have passed and which are out, as that stands now.

        Args:
            stage: "abstract"; "full text", for both stages; or None, to take it back.
        """
        last = stage and stage_named(stage)
        passed = {at: self._screening().settled(at) for at in ("abstract", last) if at and last}
        with self._editing(_HANDOVER) as handed:
            handed.setdefault("since", datetime.now(UTC).isoformat())
            handed.update(id=secrets.token_hex(8), passed=passed)

    def _read(self, name: str) -> dict[str, Any]:
        path = self._folder / name
        signature = files.stat_signature(path)
        return _parsed(path, signature) if signature else {}

    @contextlib.contextmanager
    def _editing(self, name: str) -> Iterator[dict[str, Any]]:
        with lock_for(self._local).turn():
            _parsed.cache_clear()
            values = copy.deepcopy(self._read(name))
            yield values
            files.write_text(self._folder / ".gitignore", "*\n", edit=True)
            files.write_text(self._folder / name, json.dumps(values), edit=True)
            _parsed.cache_clear()


@functools.lru_cache(maxsize=8)
def _parsed(path: Path, signature: object) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (ValueError, TypeError):
        raise DileoError(f"{path} is damaged; delete it, and make the links again") from None


def _token(salt: str) -> str:
    key = os.environ.get("DILEO_TOKEN") or _key()
    return hmac.new(os.fsencode(key), os.fsencode(salt), "sha256").hexdigest()[:32]


@functools.cache
def _key() -> str:
    """Not in the cache, which is safe to delete, unless this user has nowhere else."""
    import platformdirs

    usual = platformdirs.user_data_path("dileo", appauthor=False)
    with contextlib.suppress(OSError):
        usual.mkdir(parents=True, exist_ok=True)
    folder = usual if os.access(usual, os.W_OK) else files.user_cache()
    with lock_for(folder).turn():
        path = folder / "link-key"
        path.touch(0o600)
        if not path.stat().st_size:
            files.write_text(path, secrets.token_hex(), edit=True)
        return path.read_text(encoding="utf-8")
