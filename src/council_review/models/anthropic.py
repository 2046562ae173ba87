"""Anthropic's Messages API, streamed through its SDK."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Any

import anthropic

from council_review.models.anthropic_errors import Failure, cut_stream, diagnose
from council_review.models.anthropic_stream import Stream
from council_review.models.base import Call, ModelError, Reply, Request, Tokens, Turn

ATTEMPTS = 5
MAX_TOKENS = 32_000
"""Thinking is spent from this too."""

_CACHED = {"cache_control": {"type": "ephemeral"}}
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search"}
"""The version that every model and Vertex accept."""


class AnthropicModel:
    def __init__(
        self,
        model: str,
        *,
        api_key: str | None,
        auth_token: str | None = None,
        base_url: str,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._model = model
        self._sleep = sleep
        # The SDK's own retries would obey any Retry-After, and none of them covers a stream that has begun.
        self._client = anthropic.AsyncAnthropic(
            api_key=api_key, auth_token=None if api_key else auth_token, base_url=base_url, max_retries=0
        )
        self._host = self._client.base_url.host

    async def ask(self, request: Request, call: Call) -> Reply:
        attempt = 0
        while isinstance(result := await self._attempt(request, call), Failure):
            attempt += 1
            if result.first_wait is None or attempt == ATTEMPTS:
                raise ModelError(result.message)
            wait = result.retry_after
            if wait is None:
                wait = result.first_wait * 2 ** (attempt - 1) * random.uniform(1, 1.25)
            if wait >= call.seconds_left():
                raise ModelError(f"{result.message} The next try was {wait:.0f} s away, past the run's deadline.")
            await self._sleep(wait)
        return result

    async def close(self) -> None:
        await self._client.close()

    async def _attempt(self, request: Request, call: Call) -> Reply | Failure:
        stream = Stream()
        try:
            # Not `messages.stream(output_format=)`: on cut-off JSON it raises, losing the stop reason and usage.
            async with await self._client.messages.create(stream=True, **self._body(request)) as events:
                async for event in events:
                    stream.take(event, call)
            return stream.reply(with_tools=bool(request.tools or request.web_searches)) or cut_stream(self._host)
        except anthropic.APIError as error:
            return diagnose(error, self._model, self._host)
        except (ValueError, AttributeError, KeyError):  # an event that is not JSON, or lacks its fields
            return cut_stream(self._host)
        finally:
            if stream.usage:
                call.spent(Tokens(**stream.usage))

    def _body(self, request: Request) -> dict[str, Any]:
        shared = {"type": "text", "text": request.shared, **(_CACHED if request.cache else {})}
        first, *later = request.turns
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": request.schema}} if request.schema else {}
        if request.effort and not self._model.startswith("claude-haiku-4"):
            output["effort"] = request.effort
        tools: list[dict[str, Any]] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in request.tools
        ]
        if request.web_searches:
            tools.append({**_WEB_SEARCH, "max_uses": request.web_searches})
        optional = {"output_config": output, "tools": tools}
        return {
            "model": self._model,
            "max_tokens": MAX_TOKENS,
            "system": request.system,
            "messages": [
                {"role": "user", "content": [shared, {"type": "text", "text": first.text}]},
                *({"role": turn.role, "content": _content(turn, last=turn is later[-1])} for turn in later),
            ],
            **{key: value for key, value in optional.items() if value},
        }


def _content(turn: Turn, *, last: bool) -> str | list[dict[str, Any]]:
    results = [
        {"type": "tool_result", "tool_use_id": result.id, "content": result.text, "is_error": result.failed}
        for result in turn.results
    ]
    if results and last:
        # The next turn of the same research reads everything up to here from the cache.
        results[-1] |= _CACHED
    return results or list(turn.blocks) or turn.text
