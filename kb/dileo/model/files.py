"""Writing a file whole or not at all, and never over somebody's work."""

import contextlib
import contextvars
import functools
import hashlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dileo.model.errors import DileoError


@dataclass
class Outputs:
    """The files that were written for a study, which alone may be written again unasked."""

    study: Path | None
    force: Callable[[], bool] = lambda: False
    is_own: Callable[[Path], bool] = lambda _: False  # such a file is not replaced even by force

    def check(self, path: Path) -> None:
        if self.is_own(path):
            raise DileoError(f"{path} is one of the study's own files; write to another")
        if self.force() or not path.is_file() or not path.stat().st_size:
            return
        with contextlib.suppress(FileNotFoundError):
            if self._note(path).read_bytes() == _checksum(path):
                return
        raise DileoError(
            f"{path} exists, and is not as dileo wrote it for this study; "
            "choose another name, or overwrite it with --force (in Python, force=True)"
        )

    def remember(self, path: Path) -> None:
        with contextlib.suppress(OSError):
            checksum, note = _checksum(path), self._note(path)
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(checksum)

    def _note(self, path: Path) -> Path:
        """Of a file in the study, the note is there too, and is copied along with it."""
        path, study = path.resolve(), self.study and self.study.resolve()
        if study and path.is_relative_to(study):
            folder, name = study / ".written", path.relative_to(study).as_posix()
        else:
            folder, name = study_cache(study) if study else user_cache(), str(path)
            folder /= "written"
        return folder / hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


_outputs = contextvars.ContextVar[Outputs | None]("outputs", default=None)


@contextlib.contextmanager
def protecting(outputs: Outputs) -> Iterator[Outputs]:
    """Within this block, as in every command, `replacing` asks first. An outer block prevails."""
    outputs = _outputs.get() or outputs
    previous = _outputs.set(outputs)
    try:
        yield outputs
    finally:
        _outputs.reset(previous)


def check_replaceable(path: Path) -> None:
    """To refuse before long work, what `replacing` would refuse after it."""
    if outputs := _outputs.get():
        outputs.check(path)


@contextlib.contextmanager
def replacing(path: Path, *, edit: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds.

    `edit` says that changing this very file is the job, as with the settings. Caches need not.
    """
    outputs = None if edit or path.is_relative_to(user_cache()) else _outputs.get()
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        if outputs:
            outputs.check(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        with contextlib.suppress(OSError):  # it is new, or the file system has no modes
            shutil.copymode(path, scratch)
        scratch.replace(path)
        if outputs:
            outputs.remember(path)
    except OSError as error:
        raise DileoError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if scratch.exists():
            scratch.unlink()


def write_text(path: Path, text: str, *, edit: bool = False) -> None:
    write_bytes(path, text.encode(), edit=edit)


def write_bytes(path: Path, content: bytes, *, edit: bool = False) -> None:
    with replacing(path, edit=edit) as scratch:
        scratch.write_bytes(content)


def refuse_existing(path: Path) -> None:
    """Before writing a sheet for people to fill in: the one that is there may hold their work."""
    if path.exists() and not ((outputs := _outputs.get()) and outputs.force()):
        raise DileoError(f"{path} exists, and may be filled in; delete it or choose another name")


def user_cache() -> Path:
    """The folder for what can be worked out again: DILEO_CACHE, or the system's usual place."""
    import platformdirs

    usual = os.environ.get("DILEO_CACHE") or platformdirs.user_cache_dir("dileo", appauthor=False)
    return _writable(Path(os.path.abspath(usual)))


def study_cache(study: Path) -> Path:
    key = hashlib.sha256(os.fsencode(study.resolve())).hexdigest()[:16]
    return user_cache() / "studies" / key


@functools.cache
def _writable(folder: Path) -> Path:
    """Someone with no home gets a folder that lasts as long as the process."""
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(_temporary().name)


@functools.cache
def _temporary() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="dileo-", ignore_cleanup_errors=True)


def stat_signature(path: Path | str) -> tuple[int, int, int] | None:
    """What differs once a file is edited or replaced; None if it is not there."""
    try:
        stat = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Windows and some network drives do not allow this."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
