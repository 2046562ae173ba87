"""Anthropic's Messages API, streamed through its SDK."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import anthropic

from council_review.models.anthropic_errors import Failure, cut_stream, diagnose
from council_review.models.base import Call, ModelError, Reply, Request, Stop, Tokens

ATTEMPTS = 5
MAX_TOKENS = 32_000
"""Thinking is spent from this too."""

_STOPS: dict[str, Stop] = {
    "end_turn": "complete",
    "refusal": "refused",
    "schema_enforcement_failed": "off-schema",
}
_USAGE_FIELDS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_write": "cache_creation_input_tokens",
    "cache_read": "cache_read_input_tokens",
}


@dataclass
class _Stream:
    text: list[str] = field(default_factory=list)
    usage: dict[str, int] = field(default_factory=dict)
    stop_reason: str | None = None
    category: str | None = None

    def take(self, event: Any, call: Call) -> None:
        if event.type == "message_start":
            self._count(event.message.usage)
        elif event.type == "content_block_start" and event.content_block.type != "text":
            # Thinking that is not displayed sends no delta until it ends.
            call.started()
        elif event.type == "content_block_delta":
            call.started()
            if event.delta.type == "text_delta":
                self.text.append(event.delta.text)
        elif event.type == "message_delta":
            self._count(event.usage)
            self.stop_reason = event.delta.stop_reason
            self.category = getattr(getattr(event.delta, "stop_details", None), "category", None)

    def _count(self, usage: Any) -> None:
        counts = {ours: getattr(usage, theirs, None) for ours, theirs in _USAGE_FIELDS.items()}
        self.usage |= {name: count for name, count in counts.items() if count is not None}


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
        stream = _Stream()
        try:
            # Not `messages.stream(output_format=)`: on cut-off JSON it raises, losing the stop reason and usage.
            async with await self._client.messages.create(stream=True, **self._body(request)) as events:
                async for event in events:
                    stream.take(event, call)
        except anthropic.APIError as error:
            return diagnose(error, self._model, self._host)
        except (ValueError, AttributeError):  # an event that is not JSON, or lacks its fields
            return cut_stream(self._host)
        finally:
            if stream.usage:
                call.spent(Tokens(**stream.usage))
        if stream.stop_reason is None:
            return cut_stream(self._host)
        stop = _STOPS.get(stream.stop_reason, "cut-off")
        return Reply("".join(stream.text), stop, stream.category or stream.stop_reason)

    def _body(self, request: Request) -> dict[str, Any]:
        shared: dict[str, Any] = {"type": "text", "text": request.shared}
        if request.cache:
            shared["cache_control"] = {"type": "ephemeral"}
        first, *later = request.turns
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": request.schema}}
        if request.effort and not self._model.startswith("claude-haiku-4"):
            output["effort"] = request.effort
        return {
            "model": self._model,
            "max_tokens": MAX_TOKENS,
            "system": request.system,
            "messages": [
                {"role": "user", "content": [shared, {"type": "text", "text": first.text}]},
                *({"role": turn.role, "content": turn.text} for turn in later),
            ],
            "output_config": output,
        }
