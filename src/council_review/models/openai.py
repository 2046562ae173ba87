"""OpenAI's chat completions, and servers that speak them: Ollama, vLLM, llama.cpp."""

from __future__ import annotations

import asyncio
import json
import random
import time
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from council_review.models.base import Call, ModelError, Reply, Request, Stop, Tokens

if TYPE_CHECKING:
    from openai import APIError, AsyncOpenAI
    from openai.types import CompletionUsage

OPENAI_URL = "https://api.openai.com/v1"
ATTEMPTS = 4
FIRST_WAIT = 0.5

_STOPS: dict[str, Stop] = {"stop": "complete", "length": "cut-off", "content_filter": "refused"}
_STOPS |= {"tool_calls": "off-schema", "function_call": "off-schema"}


class _Transient(Exception):
    """A failure that another attempt may cure."""

    def __init__(self, cause: str, step: str = "Try again later.", wait: float | None = None) -> None:
        self.cause, self.step, self.wait = cause, step, wait


class OpenAIModel:
    def __init__(self, model: str, *, api_key: str | None, base_url: str | None) -> None:
        self._model = model
        self._key = (api_key or "").strip()
        self._url = base_url or OPENAI_URL
        self._client: AsyncOpenAI | None = None

    async def ask(self, request: Request, call: Call) -> Reply:
        client = self._connect()
        attempt = 1
        while True:
            try:
                return await self._attempt(client, request, call)
            except _Transient as failure:
                backoff = FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.75, 1)
                wait = backoff if failure.wait is None else failure.wait
                if attempt == ATTEMPTS:
                    raise ModelError(f"{failure.cause} ({ATTEMPTS} attempts). {failure.step}") from None
                if wait >= call.seconds_left():
                    raise ModelError(
                        f"{failure.cause}. A wait of {wait:.0f} s would pass the time limit. {failure.step}"
                    ) from None
            await asyncio.sleep(wait)
            attempt += 1

    async def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            await client.close()

    @property
    def _server(self) -> str:
        """The host and port alone, since the rest of a URL can hold a credential."""
        return urlsplit(self._url).netloc.rpartition("@")[2]

    def _connect(self) -> AsyncOpenAI:
        if self._client is not None:
            return self._client
        if not _is_http(self._url):
            raise ModelError(
                "The OpenAI base URL is not an http or https URL. Give one like http://localhost:11434/v1."
            )
        if not self._key and self._url == OPENAI_URL:
            raise ModelError(
                f"openai:{self._model} has no key. Set OPENAI_API_KEY, or the base URL of your own server."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("The OpenAI key holds a line break or a stray character. Set OPENAI_API_KEY again.")
        try:
            import openai
        except ImportError:
            raise ModelError(
                "An openai: model needs the `openai` extra. In a clone of council-review, run: pip install '.[openai]'"
            ) from None
        # Whatever is left out here, the SDK takes from the environment.
        key = self._key or "no-key"
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=self._url,
            default_headers={"Authorization": f"Bearer {key}"},
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
        )
        return self._client

    async def _attempt(self, client: AsyncOpenAI, request: Request, call: Call) -> Reply:
        import openai

        text = refusal = finish = ""
        usage = None
        answered = False
        try:
            stream = await client.chat.completions.create(stream=True, **self._body(request))
            async with stream:
                async for chunk in stream:
                    answered = True
                    usage = chunk.usage or usage
                    for choice in chunk.choices or ():
                        call.started()
                        finish = choice.finish_reason or finish
                        if choice.delta:
                            text += choice.delta.content or ""
                            refusal += choice.delta.refusal or ""
        except openai.APIConnectionError:
            if not answered:
                raise _Transient(
                    f"Could not reach {self._server}", "Check the base URL, and that the server is running."
                ) from None
        except openai.APIError as error:
            raise self._explain(error) from None
        except json.JSONDecodeError:
            finish = ""
        finally:
            if usage:
                call.spent(_tokens(usage))

        if not finish:
            if answered:
                raise _Transient(f"The reply from {self._server} broke off before its end")
            raise _Transient(
                f"{self._server} sent no chat completion", "Check the base URL, which usually ends in /v1."
            )
        if refusal:
            return Reply(refusal, "refused", "refusal")
        stop = _STOPS.get(finish, "cut-off")
        return Reply(text, stop, "" if stop == "complete" else finish)

    def _body(self, request: Request) -> dict[str, Any]:
        # Some servers only enforce the schema and never show it, so the prompt carries it too.
        system = f"{request.system}\n\nReply with JSON that fits this schema:\n{json.dumps(request.schema)}"
        turns = [{"role": turn.role, "content": turn.text} for turn in request.turns]
        turns[0]["content"] = f"{request.shared}\n\n{turns[0]['content']}".lstrip("\n")
        return {
            "model": self._model,
            "messages": [{"role": "system", "content": system}, *turns],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
            },
            "stream_options": {"include_usage": True},
        }

    def _explain(self, error: APIError) -> Exception:
        import openai

        said = str(error.body.get("message", error.message) if isinstance(error.body, dict) else error.message)
        if self._key:
            said = said.replace(self._key, "[key]")
        said = " ".join(said.split())[:300].rstrip(".")
        if not isinstance(error, openai.APIStatusError):
            return _Transient(f"{self._server} failed in the middle of a reply: {said}")
        status = error.status_code
        if status == 401:
            # The server's own words are left out: OpenAI's repeat part of the key.
            cause = "rejected the key" if self._key else "wants a key"
            return ModelError(f"{self._server} {cause}. Set OPENAI_API_KEY to a valid one.")
        if status == 403:
            return ModelError(f"{self._server} denied access: {said}. Check that the key may use {self._model}.")
        if status == 404 or error.code == "model_not_found":
            return ModelError(
                f"{self._server} has no model named {self._model}. "
                "Check the name, and the base URL, which usually ends in /v1."
            )
        if error.code == "insufficient_quota":
            return ModelError(f"The account at {self._server} is out of credit. Add credit, then run again.")
        if status in (408, 409, 429) or status >= 500:
            wait = _retry_after(error.response.headers.get("retry-after"))
            return _Transient(f"{self._server} answered {status}: {said}", wait=wait)
        return ModelError(
            f"{self._server} refused the request ({status}): {said}. "
            f"Check that {self._model} supports JSON schemas and has the context for this document."
        )


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return url.isprintable() and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _retry_after(header: str | None) -> float | None:
    """Seconds to wait, from a number or an HTTP date."""
    if not header:
        return None
    try:
        return max(0.0, float(header))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
        except ValueError:
            return None


def _tokens(usage: CompletionUsage) -> Tokens:
    cached = (usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens) or 0
    return Tokens(input=(usage.prompt_tokens or 0) - cached, output=usage.completion_tokens or 0, cache_read=cached)
