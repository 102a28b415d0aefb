"""The papers that are about to be sent to a model, and sending them."""

from __future__ import annotations

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

from dileo.assistance.language_models.answers import Task
from dileo.assistance.language_models.prompts import Prompt
from dileo.assistance.language_models.server import Client, ReplyError, Server
from dileo.model import progress
from dileo.model.errors import DileoError, Problem
from dileo.model.prose import counted
from dileo_mining.text.document import Document

_SECONDS_BETWEEN_SAVES = 15
_FAILURES_IN_A_ROW = 10
_CHARACTERS_PER_TOKEN = 4


class Reading(NamedTuple):
    document: Document
    source: str  # "abstract" or "document"


class Replied(NamedTuple):
    reading: Reading
    replies: list[dict[str, Any]]  # one for each part


@dataclass
class Outcome:
    """What a run stored. Papers with a problem, or not reached, are sent again by the next run."""

    model: str
    papers: int = 0
    kept: int = 0  # codes or decisions
    dropped: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    left: int = 0
    stopped: str | None = None  # why, if the run ended early


@dataclass(frozen=True, repr=False)
class Job:
    """Nothing has been sent yet. `str(job)` says how much text will go where."""

    task: Task
    model: str
    server: Server
    prompt: Prompt
    readings: list[Reading]
    done: int  # papers that an earlier run has answered
    without_text: int
    replaced: int = 0  # papers whose answer, to another prompt or text, this one will replace

    def parts(self, reading: Reading) -> Iterator[str]:
        """A long text is cut between paragraphs, sentences or words."""
        text, most, start = reading.document.text, self.server.max_characters, 0
        while len(text) - start > most:
            cuts = (text.rfind(at, start + most // 2, start + most) for at in ("\n\n", ". ", " "))
            end = next((cut + 1 for cut in cuts if cut > 0), start + most)
            yield text[start:end]
            start = end
        yield text[start:]

    def digest(self, reading: Reading) -> str:
        server = self.server
        asked = (server.model, float(server.temperature), server.seed, self.prompt.digest)
        return hashlib.sha256(repr((asked, reading.document.text)).encode()).hexdigest()[:16]

    def size(self) -> dict[str, int]:
        requests = sum(1 for reading in self.readings for _ in self.parts(reading))
        characters = sum(len(reading.document.text) for reading in self.readings)
        everything = characters + requests * len(self.prompt.instructions)
        return {
            "papers": len(self.readings),
            "full_texts": sum(reading.source == "document" for reading in self.readings),
            "characters": characters,
            "requests": requests,
            "tokens": everything // _CHARACTERS_PER_TOKEN,
            "done": self.done,
            "without_text": self.without_text,
            "replaced": self.replaced,
        }

    def __repr__(self) -> str:
        size, server = self.size(), self.server
        plain = ", unencrypted" if server.url.lower().startswith("http:") else ""
        place = "on this computer" if server.is_local else f"outside this computer{plain}"
        sentences = [
            f"This sends {size['characters']:,} characters of {counted(size['papers'], 'paper')} "
            f"({size['full_texts']:,} as full text) to {server.url}, {place}, for {server.model}. "
            f"With the instructions, that is about {size['tokens']:,} tokens in "
            f"{counted(size['requests'], 'request')}."
            if self.readings
            else "There is nothing to send.",
            f"This replaces the work of {self.model} on {counted(self.replaced, 'paper')}, done "
            "with another prompt, text or setting; --name keeps both."
            if self.replaced
            else "",
            f"Already done: {counted(self.done, 'paper')}." if self.done else "",
            f"Without any text: {counted(self.without_text, 'paper')}."
            if self.without_text
            else "",
        ]
        return " ".join(filter(None, sentences))


def send(job: Job, store: Callable[[list[Replied], Outcome], None]) -> Outcome:
    """Replies are stored every few seconds and on any interruption, so little is paid twice."""
    outcome, failures = Outcome(job.model), 0
    unsaved: list[Replied] = []
    saved_at = time.monotonic()
    try:
        with progress.stage("Asking the model", len(job.readings)) as advance:
            for count, (reading, result) in enumerate(_replies(job), 1):
                failures = 0 if isinstance(result, list) else failures + 1
                if isinstance(result, list):
                    unsaved.append(Replied(reading, result))
                elif isinstance(result, ReplyError):
                    outcome.problems.append(Problem("", str(result), paper=reading.document.id))
                else:
                    outcome.stopped = str(result)
                if failures == _FAILURES_IN_A_ROW:
                    outcome.stopped = f"{failures} papers in a row failed"
                if outcome.stopped:
                    break
                if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                    batch, unsaved = unsaved, []
                    store(batch, outcome)
                    saved_at = time.monotonic()
                advance(count)
    finally:
        store(unsaved, outcome)
    outcome.left = len(job.readings) - outcome.papers
    return outcome


def _replies(job: Job) -> Iterator[tuple[Reading, list[dict[str, Any]] | DileoError]]:
    if not job.readings:
        return
    # This pool's threads are daemons, so Ctrl-C does not wait for a slow server.
    with closing(Client(job.server)) as client, ThreadPool(job.server.parallel) as pool:
        step = 4 * job.server.parallel - 3  # few are under way when a run stops
        for start in range(0, len(job.readings), step):
            some = job.readings[start : start + step]
            yield from pool.imap_unordered(partial(_ask, client, job), some)


def _ask(
    client: Client, job: Job, reading: Reading
) -> tuple[Reading, list[dict[str, Any]] | DileoError]:
    try:
        prompt = job.prompt
        return reading, [
            client.ask(prompt.instructions, prompt.schema, part) for part in job.parts(reading)
        ]
    except DileoError as error:
        return reading, error
