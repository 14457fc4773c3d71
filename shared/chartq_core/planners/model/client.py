"""One chat completion, retried within the turn's deadline, with errors that say what to do."""

import random
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import count
from pathlib import Path

import openai
import orjson
import yaml
from pydantic import BaseModel

from chartq_core.charts.outputs import Json
from chartq_core.errors import ChartqError
from chartq_core.planners.model.dialects import Dialect
from chartq_core.settings import Settings

_TRIES = 5
_FIRST_PAUSE_S = 0.25
_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|too long|too many tokens|maximum number of tokens", re.I
)
# Gemini refuses a key with a 400.
_BAD_KEY = re.compile(r"API key (not valid|expired)|pass a valid API key", re.I)


class _Quirk(BaseModel):
    model: str = ""
    url: str = ""
    refusal: str | None = None
    body: Json = {}
    dialect: Json = {}


class ModelClient:
    def __init__(self, settings: Settings, skills: list[Path]) -> None:
        assert settings.model
        self.model = settings.model
        self._settings = settings
        key = settings.openai_api_key
        self._key = key.get_secret_value() if key else None
        self._client = openai.OpenAI(
            api_key=self._key or "none", base_url=settings.openai_base_url, max_retries=0
        )
        self._quirks = [
            quirk
            for path in (folder / "servers.yaml" for folder in skills)
            if path.exists()
            for quirk in map(_Quirk.model_validate, yaml.safe_load(path.read_bytes()))
            if re.search(quirk.model, self.model, re.I)
            and re.search(quirk.url, str(self._client.base_url), re.I)
        ]
        self._base: Json = {
            "model": self.model,
            "tool_choice": "required",
            "parallel_tool_calls": True,
            # A small model can repeat itself until its context is full.
            "max_completion_tokens": 4096,
        }
        for quirk in self._quirks:
            self._base |= {} if quirk.refusal else quirk.body
        self.dialect = Dialect(**{k: v for quirk in self._quirks for k, v in quirk.dialect.items()})

    def complete(self, request: Json, deadline: float, own_key: str | None) -> bytes:
        if not (own_key or self._key or self._settings.openai_base_url):
            raise _failure("model_key", "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local model.")
        for tried in count(1):
            base = self._base
            try:
                return self._post(base | self._settings.model_options | request, deadline, own_key)
            except openai.APIError as error:
                pause = 0.0 if self._adapt(base, error) else _pause(error, tried)
                if pause is None or tried == _TRIES or time.time() + pause + 0.5 > deadline:
                    raise self._explain(error, own_key) from None
                time.sleep(pause)
        raise AssertionError

    def _post(self, body: Json, deadline: float, own_key: str | None) -> bytes:
        # `chat.completions.create` would walk every tool's schema on each call.
        headers = {"Content-Type": "application/json"}
        if own_key:
            headers["Authorization"] = f"Bearer {own_key}"
        timeout = max(0.1, min(self._settings.model_timeout_s, deadline - time.time() - 0.5))
        return self._client.post(
            "/chat/completions",
            cast_to=bytes,
            content=orjson.dumps({key: value for key, value in body.items() if value is not None}),
            options={"headers": headers, "timeout": timeout},
        )

    def _adapt(self, sent: Json, error: openai.APIError) -> bool:
        """Whether the server refused in a known way that another request can avoid."""
        if isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
            for quirk in self._quirks:
                known = quirk.refusal and re.search(quirk.refusal, error.message, re.I)
                if known and sent | quirk.body != sent:
                    self._base = self._base | quirk.body
                    return True
        return False

    def _explain(self, error: openai.APIError, own_key: str | None) -> ChartqError:
        if isinstance(error, openai.APITimeoutError):
            advice = "Try again, or raise CHARTQ_MODEL_TIMEOUT_S."
            return _failure("model_timeout", f"The model did not answer in time. {advice}", 504)
        if not isinstance(error, openai.APIStatusError):
            advice = "Check that it is running, and OPENAI_BASE_URL."
            return _failure("model_unreachable", f"The model's server cannot be reached. {advice}")
        if error.status_code in (401, 403) or _BAD_KEY.search(error.message):
            where = "the X-OpenAI-Key header" if own_key else "OPENAI_API_KEY"
            return _failure("model_key", f"The model's server refused the key. Check {where}.")
        if error.status_code == 404:
            advice = "Check CHARTQ_MODEL, and that OPENAI_BASE_URL ends in /v1."
            return _failure("model_not_found", f"The server has no model {self.model}. {advice}")
        if error.status_code == 429:
            advice = "Try again later, or check the account's quota."
            return _failure("model_rate_limited", f"The model is over its limit. {advice}", 503)
        if error.status_code == 402:
            return _failure("model_unpaid", "The model's account has no credit. Add some.")
        if error.status_code == 413 or _TOO_LONG.search(error.message):
            advice = "Start a new conversation, or give the model a larger context."
            return _failure("model_context", f"The request is too long for the model. {advice}")
        said = error.message
        for key in filter(None, (own_key, self._key)):
            said = said.replace(key, "…") if len(key) > 3 else said
        advice = "Try again later." if error.status_code >= 500 else "Check CHARTQ_MODEL_OPTIONS."
        return _failure(
            "model_failed", f"The model's server failed. {advice} It said: {said[:400]}"
        )


def _pause(error: openai.APIError, tried: int) -> float | None:
    """How long to wait before trying again; None if that would not help."""
    backoff = _FIRST_PAUSE_S * 2.0 ** (tried - 1) * random.uniform(0.75, 1.25)
    if not isinstance(error, openai.APIStatusError):
        return None if isinstance(error, openai.APITimeoutError) or tried > 2 else backoff
    if error.code == "insufficient_quota" or error.status_code not in (408, 429, *range(500, 600)):
        return None
    asked = error.response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(asked))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    return backoff


def _failure(code: str, message: str, status: int = 502) -> ChartqError:
    return ChartqError(code, message, status)
