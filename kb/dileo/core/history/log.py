"""The folder of change files, into which git or a file sync may put more at any moment."""

import contextlib
import functools
import operator
import os
import re
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from dileo.core.history import patch
from dileo.core.history.patch import DamagedError, Header, Patch
from dileo.core.history.timeline import Timeline
from dileo.model import files
from dileo.model.errors import DileoError, Problem
from dileo.model.terms import Term

# A sync tool may add to a name, as in "000007-0123456789abcdef (1).rdfp".
_NAME = re.compile(r"(\d{6,})-([0-9a-f]{16}).*\.rdfp(?:\.gz)?")
_CHANGES_IN_A_FOLDER = 500
# Some file systems do not date their folders. New files seldom go into an old one.
_SECONDS_TO_TRUST_A_LISTING = 1.0
_SECONDS_FOR_AN_OLD_FOLDER = 60.0
_CLOCK_TICK_NS = 50_000_000


class _Listing(NamedTuple):
    signature: object
    expires: float
    names: dict[str, str]  # by id
    digest: int


def digest(ids: Iterable[str]) -> int:
    """Of a set of changes. The digest of one more is the exclusive or."""
    return functools.reduce(operator.xor, (int(id, 16) for id in ids), 0)


class Log:
    """`spares` keeps this computer's own copy of each file that it has seen whole."""

    def __init__(self, folder: Path, spares: Path) -> None:
        self.folder, self._spares = folder, spares
        self._listings: dict[str, _Listing] = {}
        self._headers: dict[str, Header] = {}
        self._timeline = Timeline({})
        self._unreadable: dict[str, str] = {}
        self.notices: list[Problem] = []

    def digest(self) -> int:
        return functools.reduce(operator.xor, (each.digest for each in self._list()), 0)

    def signature(self) -> str:
        """Differs when a file comes or goes, or a damaged one is written to. It needs no lock."""
        damaged = [files.stat_signature(self.folder / name) for name in list(self._unreadable)]
        return f"{self.digest():x}{damaged or ''}"

    def names(self) -> dict[str, str]:
        """Each change's file, by its id."""
        return {id: name for listing in self._list() for id, name in listing.names.items()}

    def whole(self) -> set[str]:
        """The changes whose files this computer has seen whole. It reads only the new ones."""
        ids, seen = self.names().keys(), set(self._headers)
        with contextlib.suppress(OSError):
            seen.update(os.listdir(self._spares))
        for id in ids - seen:
            with contextlib.suppress(DamagedError):
                self._headers[id] = self._header(id)
        return ids & (seen | self._headers.keys())

    def name(self, id: str) -> str:
        for listing in reversed(self._listings.values()):
            if id in listing.names:
                return listing.names[id]
        for listing in self._list():  # it may have been written since the last listing
            if id in listing.names:
                return listing.names[id]
        raise DamagedError(f"the file of the change {id} has gone from {self.folder}")

    def timeline(self) -> Timeline:
        """The changes that are whole, and whose parents are."""
        names, unreadable = self.names(), {}
        for id in names.keys() - self._headers.keys():
            try:
                self._headers[id] = self._header(id)
            except DamagedError as error:
                unreadable[names[id]] = str(error)
        self._unreadable = unreadable
        whole = {id: self._headers[id] for id in names if id in self._headers}
        if whole.keys() != self._timeline.headers.keys() | self._timeline.waiting.keys():
            self._timeline = Timeline(whole)
        return self._timeline

    def problems(self) -> list[Problem]:
        """As of the last `timeline`."""
        found = [
            Problem(self._place(name), f"{fault}, and waits until it is whole", "warning")
            for name, fault in sorted(self._unreadable.items())
        ]
        if waiting := self._timeline.waiting:
            names = self.names()
            absent = {p for h in waiting.values() for p in h.prev if p not in names}
            cause = f"the file of {', '.join(sorted(absent))} arrives" if absent else "then"
            first = min(names.get(id, id) for id in waiting)
            others = f" and {len(waiting) - 1:,} more are" if len(waiting) > 1 else " is"
            found.append(
                Problem("", f"{self._place(first)}{others} left out until {cause}", "warning")
            )
        return [*self.notices, *found]

    def content(self, id: str) -> bytes:
        for path in (self.folder / self.name(id), self._spares / id):
            with contextlib.suppress(OSError, DamagedError):
                patch.verify(id, content := path.read_bytes())
                return content
        raise DamagedError(f"{self.folder / self.name(id)} is damaged; copy it here again")

    def patch(self, id: str, subjects: Collection[Term] | None = None) -> Patch:
        content = self.content(id)
        try:
            return patch.read_patch(content, subjects)
        except DamagedError as error:
            raise DamagedError(f"{self.folder / self.name(id)}: {error}") from None

    def name_for(self, id: str, content: bytes, parents: Iterable[str]) -> str:
        """Files are numbered by their distance from the first, so that they list in order."""
        depth = 1 + max((int(re.split("[/-]", self.name(p))[1]) for p in parents), default=0)
        suffix = ".rdfp.gz" if patch.is_compressed(content) else ".rdfp"
        return f"{depth // _CHANGES_IN_A_FOLDER:03}/{depth:06}-{id}{suffix}"

    def write(self, name: str, content: bytes) -> None:
        """Once this returns, the change outlasts a power cut."""
        shard, _, file = name.partition("/")
        if not (shard.isdigit() and (found := _NAME.fullmatch(file)) and Path(file).name == file):
            raise DamagedError(f"{name!r} is not the name of a change's file")
        is_new = not (self.folder / shard).exists()
        files.write_bytes(self.folder / name, content, edit=True)
        for folder in (self.folder / shard, self.folder)[: 1 + is_new]:
            files.sync_folder(folder)
        self._listings = {key: each for key, each in self._listings.items() if key != shard}
        self._keep_spare(found[2], content)

    def mend(self, newest: int | None = None) -> None:
        """Put back, from this computer's copies, files that were whole and no longer are."""
        for id, name in sorted(self.names().items(), key=lambda item: item[1])[-(newest or 0) :]:
            path, spare = self.folder / name, self._spares / id
            with contextlib.suppress(OSError, DileoError):
                if newest and path.stat().st_size == spare.stat().st_size:
                    continue
                if (found := path.read_bytes()) != spare.read_bytes() and found != self.content(id):
                    outcome = "it is damaged; this computer has a whole copy, and uses that"
                    with contextlib.suppress(DileoError):
                        self.write(name, self.content(id))
                        outcome = "it was damaged, and is restored from this computer's copy"
                    self.notices.append(Problem(self._place(name), outcome, "warning"))

    def _header(self, id: str) -> Header:
        with contextlib.suppress(OSError, DamagedError):
            return patch.read_header((self._spares / id).read_bytes())
        try:
            content = (self.folder / self.name(id)).read_bytes()
        except OSError as error:
            raise DamagedError(f"it cannot be read ({error.strerror})") from None
        patch.verify(id, content)
        header = patch.read_header(content)
        self._keep_spare(id, content)
        return header

    def _keep_spare(self, id: str, content: bytes) -> None:
        with contextlib.suppress(OSError):
            self._spares.mkdir(parents=True, exist_ok=True)
            (self._spares / id).write_bytes(content)

    def _place(self, name: str) -> str:
        return f"{self.folder.name}/{name}"

    def _list(self) -> Collection[_Listing]:
        try:
            shards = sorted(filter(str.isdigit, os.listdir(self.folder)))
        except FileNotFoundError:
            shards = []
        self._listings = listings = {
            each: self._list_shard(each, each < shards[-2:][0]) for each in shards
        }
        return listings.values()

    def _list_shard(self, shard: str, is_old: bool) -> _Listing:
        path, now = f"{self.folder}/{shard}", time.monotonic()
        try:
            stat = os.stat(path)
            signature = stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns
            known = self._listings.get(shard)
            if known and known.signature == signature and now < known.expires:
                return known
            settled = abs(time.time_ns() - max(signature[1:])) > _CLOCK_TICK_NS
            found = filter(None, map(_NAME.fullmatch, sorted(os.listdir(path))))
        except (FileNotFoundError, NotADirectoryError):
            return _Listing(None, 0, {}, 0)
        names = {match[2]: f"{shard}/{match[0]}" for match in found}
        expires = now + settled * (
            _SECONDS_FOR_AN_OLD_FOLDER if is_old else _SECONDS_TO_TRUST_A_LISTING
        )
        return _Listing(signature, expires, names, digest(names))
