"""A bar on the terminal for each stage of work that lasts."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

DELAY_SECONDS = 0.7


class Bars:
    """They are gone whenever no stage is under way, so they never meet a result or a prompt."""

    def __init__(self, wanted: Callable[[], bool]) -> None:
        self._wanted = wanted
        self._lock = threading.RLock()
        self._stages: dict[str, tuple[int, int]] = {}
        self._timer: threading.Timer | None = None
        self._shown: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        with self._lock:
            self._stages[stage] = done, total
            if done >= total:
                del self._stages[stage]
            if not self._stages:
                self.clear()
            elif self._shown:
                self._draw()
            elif not self._timer and self._wanted():
                self._timer = threading.Timer(DELAY_SECONDS, self._draw)
                self._timer.start()

    def clear(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._shown:
                self._shown.stop()
            self._stages, self._tasks, self._timer, self._shown = {}, {}, None, None

    def _draw(self) -> None:
        from rich import progress
        from rich.console import Console

        with self._lock:
            if not self._stages:
                return
            if not self._shown:
                self._shown = progress.Progress(
                    progress.TextColumn("{task.description}", markup=False),
                    progress.BarColumn(),
                    progress.TaskProgressColumn(),
                    progress.TimeElapsedColumn(),
                    console=Console(stderr=True),
                    refresh_per_second=4,
                    transient=True,
                    redirect_stdout=False,
                )
                self._shown.start()
            for stage in self._tasks.keys() - self._stages.keys():
                self._shown.remove_task(self._tasks.pop(stage))
            for stage, (done, total) in self._stages.items():
                if stage not in self._tasks:
                    self._tasks[stage] = self._shown.add_task(stage, total=None)
                self._shown.update(
                    self._tasks[stage], completed=done, total=total if total > 1 else None
                )
