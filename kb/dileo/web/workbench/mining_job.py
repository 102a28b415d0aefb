"""Mining in the background, so that a page can show its progress."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from dileo.analysis.runs.model import Settings
from dileo.model.errors import ConflictError
from dileo.web.refusals import FAILURES
from dileo.web.workbench.advice import without_commands

if TYPE_CHECKING:
    from dileo.study import Study


class MiningJob:
    """One run at a time."""

    def __init__(self) -> None:
        self._running = threading.Lock()
        self._failure = "", ""  # the study's revision, and why mining it failed
        self.progress = ("", 0, 1)  # the stage, the steps done, and all its steps
        self.settings: Settings | None = None  # of the last attempt

    @property
    def busy(self) -> bool:
        return self._running.locked()

    def error(self, revision: str) -> str:
        """Of the last attempt, while the study is as it was then."""
        return self._failure[1] if self._failure[0] == revision else ""

    def start(self, study: Study, **settings: Any) -> None:
        chosen = Settings(**settings)
        if not self._running.acquire(blocking=False):
            raise ConflictError("the study is being mined already; wait for that run to end")
        self.progress, self._failure, self.settings = ("Starting", 0, 1), ("", ""), chosen
        threading.Thread(target=self._mine, args=(study, settings), daemon=True).start()

    def _mine(self, study: Study, settings: dict[str, Any]) -> None:
        try:
            study.runs.mine(progress=self._advance, **settings)
        except FAILURES as error:
            self._failure = study.revision(), without_commands(str(error))
        except Exception as error:
            self._failure = study.revision(), f"this is a fault in dileo: {error!r}"
            raise
        finally:
            self._running.release()

    def _advance(self, stage: str, done: int, total: int) -> None:
        self.progress = (stage, done, total)
