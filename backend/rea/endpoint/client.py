"""Sends one question through the `openai` client, and sorts what can go wrong into passing and lasting."""

import base64
import io
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Annotated, Any, NoReturn, Self
from urllib.parse import urlsplit

from PIL.Image import Image
from pydantic import BaseModel, Field, ValidationError
lazy import httpx2
lazy import openai

from rea.endpoint.question import Answer, CallFailed, Halted, Question
from rea.endpoint.schemas import Endpoint
from rea.errors import explain
from rea.text import printable

_TRIES, _LONGEST_WAIT = 4, 120
_CONNECT_SECONDS, _LONGEST_REPLY = 10, 10**7  # The second is in bytes.
_HEADERS = frozenset({"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"})
_FAILURES_IN_A_ROW = 8  # Of calls with no reply at all. Then it is the endpoint's fault, not the calls'.
_ROOM_TO_REASON = 6000  # Tokens. OpenAI's cap counts them too.


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: Annotated[int, Field(gt=0, le=10**7)]
    completion_tokens: Annotated[int, Field(ge=0, le=10**7)]


class _Completion(BaseModel):
    """The client's own types check nothing."""

    choices: list[_Choice] | None = None
    usage: Annotated[_Usage | object, Field(union_mode="left_to_right")] = None


@dataclass(frozen=True)
class Reply:
    """It has been paid for, whether or not it is of any use."""

    content: str
    fault: str | None
    prompt_tokens: int
    completion_tokens: int

    def parsed[Shape: Answer](self, shape: type[Shape]) -> Shape:
        if self.fault:
            raise CallFailed(self.fault)
        # Servers that ignore the schema wrap the object in thoughts, prose or a code fence.
        text = self.content.rpartition("</think>")[2]
        try:
            return shape.model_validate_json(text[max(text.find("{"), 0) : text.rfind("}") + 1])
        except ValidationError as error:
            raise CallFailed(
                f"The reply is not the JSON that was asked for ({explain(error.errors()[:1])})."
            ) from None


class Client:
    """Threads share one, so that a wait or a halt holds for them all."""

    def __init__(self, endpoint: Endpoint, *, tries: int = _TRIES) -> None:
        self.endpoint, self._tries = endpoint, tries
        self._key = endpoint.api_key.get_secret_value() if endpoint.api_key else ""
        self._api = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=self._key or "none",
            timeout=httpx2.Timeout(endpoint.timeout_seconds, connect=_CONNECT_SECONDS),
            max_retries=0,  # Its own retries would repeat a time-out, and a spent quota.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, verify=_tls(), event_hooks={"request": [self._own_headers]}
            ),
        )
        self._halted, self._reason = threading.Event(), ""
        self._not_before, self._failures = 0.0, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._api.close()

    def stop(self, reason: str) -> None:
        """Calls that are under way finish. No other starts."""
        self._reason = self._reason or reason
        self._halted.set()

    def halt(self, reason: str) -> NoReturn:
        self.stop(reason)
        raise Halted(self._reason) from None

    def request(self, question: Question[Any]) -> dict[str, Any]:
        is_openai = urlsplit(self.endpoint.base_url).hostname == "api.openai.com"
        cap_field = self.endpoint.cap_field or ("max_completion_tokens" if is_openai else "max_tokens")
        pictures = [{"type": "image_url", "image_url": {"url": _data_url(p)}} for p in question.pictures]
        schema = {"name": question.step, "strict": True, "schema": question.shape.model_json_schema()}
        return {
            "model": self.endpoint.model,
            "messages": [{"role": "user", "content": [*pictures, {"type": "text", "text": question.text}]}],
            "response_format": {"type": "json_schema", "json_schema": schema},
            cap_field: question.most_tokens + _ROOM_TO_REASON * (cap_field == "max_completion_tokens"),
        }

    def send(self, request: dict[str, Any], expected_tokens: int) -> Reply:
        """`expected_tokens` stands in where the server does not say what the request cost."""
        try:
            completion = _Completion.model_validate_json(self._persist(request))
        except ValidationError:
            self._fail("The reply is no chat completion. Does the address end in /v1?")
        self._failures = 0
        choice = next(iter(completion.choices or ()), _Choice())
        content, fault = self._redact(choice.message.content or ""), None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            fault = "The model refused."
        elif choice.finish_reason == "length":
            fault = "The reply was cut off."
        elif not content.strip():
            fault = "The reply was empty."
        if isinstance(usage := completion.usage, _Usage):
            return Reply(content, fault, usage.prompt_tokens, usage.completion_tokens)
        return Reply(content, fault, expected_tokens, len(content) // 4)

    def _persist(self, request: dict[str, Any]) -> bytes:
        for attempt in range(self._tries):
            while not self._halted.is_set() and (left := self._not_before - time.monotonic()) > 0:
                self._halted.wait(left)
            if self._halted.is_set():
                raise Halted(self._reason)
            try:
                return self._call(request)
            except (openai.APIConnectionError, httpx2.RequestError) as error:
                cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
                if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
                    self._fail(self._too_slow)
                fault, wait = f"{self.endpoint.base_url} cannot be reached ({self._quote(cause)}).", None
            except openai.APIStatusError as error:
                fault, wait = self._passing(error), _retry_after(error)
            if wait and wait > _LONGEST_WAIT:
                self.halt(f"The endpoint asks for a wait of {wait:,.0f} s. Resume after that.")
            if wait or attempt + 1 < self._tries:
                self._not_before = max(self._not_before, time.monotonic() + (wait or 0.5 * 2**attempt))
        return self._fail(fault)

    def _call(self, request: dict[str, Any]) -> bytes:
        """The client's time-out starts anew with each byte, and some gateways send blanks while they wait."""
        deadline, body = time.monotonic() + self.endpoint.timeout_seconds, bytearray()
        with self._api.chat.completions.with_streaming_response.create(**request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    self._fail(self._too_slow)
                if len(body) > _LONGEST_REPLY:
                    self._fail("The reply is far too long for a chat completion.")
        return bytes(body)

    def _own_headers(self, request: httpx2.Request) -> None:
        """The client adds what OPENAI_* variables hold, other keys included, whatever the address is."""
        for name in set(request.headers) - _HEADERS:
            if not name.startswith("x-stainless-"):  # The client reads some of its own back.
                del request.headers[name]
        request.headers["Authorization"] = f"Bearer {self._key or 'none'}"

    @property
    def _too_slow(self) -> str:
        return f"No reply came within {self.endpoint.timeout_seconds:g} s."

    def _passing(self, error: openai.APIStatusError) -> str:
        """Raises unless the same request is worth sending again."""
        status = error.status_code
        if status in {401, 403}:  # Its own words would quote part of the key.
            self.halt(f"The endpoint refused the API key (HTTP {status}). Set a valid one, and resume.")
        if status == 402 or "insufficient_quota" in {str(error.code), str(error.type)}:
            self.halt("The endpoint's quota is spent. Add credit, and resume.")
        if status == 404:
            self.halt(f"The endpoint has no model {self.endpoint.model}, or its address is wrong (HTTP 404).")
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        fault = f"The endpoint answered HTTP {status}: {self._quote(said)}"
        if status not in {408, 409, 429} and status < 500:
            self._fail(fault)
        return fault

    def _fail(self, fault: str) -> NoReturn:
        self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW:
            self.halt(f"{_FAILURES_IN_A_ROW} calls in a row have failed. {fault}")
        raise CallFailed(fault) from None

    def _quote(self, said: object) -> str:
        return " ".join(printable(self._redact(str(said))).split())[:200]

    def _redact(self, text: str) -> str:
        # Local servers are given placeholders such as `x` or `EMPTY`, which are no secret.
        return text.replace(self._key, "(the key)") if len(self._key) >= 8 else text


def _retry_after(error: openai.APIStatusError) -> float | None:
    headers = error.response.headers
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None


def _data_url(picture: Image) -> str:
    """Bare pixels: no tag of the original comes along. Full chroma keeps a small object's colour."""
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=90, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


@cache
def _tls() -> ssl.SSLContext:
    """Loading the certificates takes longer than a local endpoint's answer."""
    return httpx2.create_ssl_context()
