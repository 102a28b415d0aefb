"""Asking an OpenAI-compatible server for one JSON object."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from dileo.model.addresses import is_loopback
from dileo.model.errors import DileoError

KEY_VARIABLE = "DILEO_MODEL_KEY"  # not OPENAI_API_KEY, which must not reach other servers
_LONGEST_MESSAGE = 300


class ReplyError(DileoError):
    """One request failed, and the next may not."""


class _RateLimitError(DileoError):
    pass


@dataclass(frozen=True, slots=True)
class Server:
    """A model, where it runs, and how it is asked. Its key is read from DILEO_MODEL_KEY.

    Args:
        url: The API's address, such as "http://127.0.0.1:8080/v1". There is no default.
        model: The name that the server knows the model by.
        temperature: Of the sampling.
        seed: Of the sampling, where the server takes one.
        max_tokens: The longest reply. One that is cut off is asked for again, with twice as many.
        max_characters: The most of a paper in one request. A longer one is sent in parts.
        timeout: Seconds to wait for a reply, or for a rate limit to pass.
        retries: How often a request is repeated after a rate limit, time-out or server error.
        parallel: How many requests are made at once.
    """

    url: str
    model: str
    temperature: float = 0
    seed: int = 0
    max_tokens: int = 2000
    max_characters: int = 24_000
    timeout: float = 300
    retries: int = 6
    parallel: int = 1

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not self.url.isprintable() or " " in self.url:
            raise DileoError("the server's address must be like http://127.0.0.1:8080/v1")
        if "@" in parts.netloc or parts.query:
            raise DileoError(f"the address is recorded, so put any key in {KEY_VARIABLE} instead")
        if not self.model.strip():
            raise DileoError("name the model")
        least = {"temperature": 0, "max_tokens": 1, "max_characters": 1000, "retries": 0}
        for name, value in (least | {"timeout": 0.01, "parallel": 1}).items():
            if not value <= getattr(self, name) < float("inf"):
                raise DileoError(f"{name} must be {value} or more")

    @property
    def is_local(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")


class Client:
    """The model is offered no tools, so a reply is only ever text."""

    def __init__(self, server: Server) -> None:
        try:
            import openai
        except ImportError:
            raise DileoError(
                "a language model needs the extra `models`: run `pip install '.[models]'` in "
                "dileo's folder"
            ) from None
        self._server, self._key = server, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise DileoError(f"{KEY_VARIABLE} has characters that no key has")
        self._client = openai.OpenAI(
            base_url=server.url,
            api_key=self._key or "none",
            organization="",
            project="",
            timeout=server.timeout,
            max_retries=server.retries,
            # Text goes only where the user was told: no redirect, and no proxy for this computer.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not server.is_local
            ),
        )

    def close(self) -> None:
        self._client.close()

    def ask(self, instructions: str, schema: dict[str, Any], text: str) -> dict[str, Any]:
        """A reply that has the keys which `schema` requires. Anything else is asked twice."""
        tokens = self._server.max_tokens
        for _ in range(2):
            body = self._patiently(partial(self._post, instructions, schema, text, tokens))
            content, cut_off = _content(body)
            if not cut_off and (reply := _parsed(content, schema)) is not None:
                return reply
            cut = f"cut off at {tokens:,} tokens; raise --max-tokens"
            fault = cut if cut_off else "not the JSON that was asked for"
            tokens *= 1 + cut_off
        raise ReplyError(f"the reply was {fault}")

    def _patiently(self, request: Callable[[], str]) -> str:
        """The client's own retries end within half a minute, and most limits are by the minute."""
        deadline = time.monotonic() + self._server.timeout
        while True:
            try:
                return request()
            except _RateLimitError:
                if not self._server.retries or time.monotonic() > deadline:
                    raise
                time.sleep(self._server.timeout / 20)

    def _post(self, instructions: str, schema: dict[str, Any], text: str, tokens: int) -> str:
        import openai

        server = self._server
        try:
            return self._client.chat.completions.with_raw_response.create(
                model=server.model,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": text},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": schema},
                },
                temperature=server.temperature,
                seed=server.seed,
                max_completion_tokens=tokens,
            ).text
        except openai.APITimeoutError as error:
            raise ReplyError(f"no reply came within {server.timeout:g} seconds") from error
        except openai.APIConnectionError as error:
            cause = self._shown(str(error.__cause__ or error))
            raise DileoError(f"{server.url} cannot be reached ({cause})") from error
        except openai.APIStatusError as error:
            status = error.status_code
            message = f"the server answered {status} ({self._shown(error.response.text)})"
            if status in (400, 408, 413, 422) or status >= 500:
                too_long = status == 413 or "context" in message.lower()
                raise ReplyError(message + "; lower --max-characters" * too_long) from None
            if status == 429:
                lasting = error.code == "insufficient_quota"
                raise (DileoError if lasting else _RateLimitError)(message) from None
            hint = f"check {KEY_VARIABLE}" if status in (401, 403) else "check --url and --model"
            raise DileoError(f"{message}; {hint}") from None

    def _shown(self, text: str) -> str:
        text = text.replace(self._key, "[key]") if self._key else text
        return " ".join(text.split())[:_LONGEST_MESSAGE]


def _content(body: str) -> tuple[str, bool]:
    """A completion's text, and whether it was cut off."""
    try:
        choice = json.loads(body)["choices"][0]
        return str(choice["message"]["content"]), choice.get("finish_reason") == "length"
    except (ValueError, LookupError, TypeError, RecursionError):
        return "", False


def _parsed(content: str, schema: dict[str, Any]) -> dict[str, Any] | None:
    """Servers that do not enforce a schema may wrap the object in thoughts or a code fence."""
    content = content.rpartition("</think>")[2]
    try:
        reply = json.loads(content[content.index("{") : content.rindex("}") + 1], strict=False)
    except (ValueError, RecursionError):
        return None
    for key, wanted in schema["properties"].items():
        value = reply.get(key)
        kind = list if wanted["type"] == "array" else str
        if not isinstance(value, kind) or value not in wanted.get("enum", [value]):
            return None
    return dict(reply)
