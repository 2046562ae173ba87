"""Put a streamed Messages API reply back together."""

import json
from typing import Any

from council_review.models.base import Call, Reply, Stop, ToolCall, WebUse

_STOPS: dict[str, Stop] = {"end_turn": "complete", "refusal": "refused", "schema_enforcement_failed": "off-schema"}
_TOOL_STOPS: dict[str, Stop] = {**_STOPS, "tool_use": "tool-use", "pause_turn": "paused"}
_USAGE_FIELDS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_write": "cache_creation_input_tokens",
    "cache_read": "cache_read_input_tokens",
}
_GROWS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_MODELS_OWN_FAULT = {"max_uses_exceeded", "query_too_long", "invalid_tool_input", "invalid_input"}


class Stream:
    def __init__(self) -> None:
        self.usage: dict[str, int] = {}
        self._blocks: dict[int, dict[str, Any]] = {}
        self._stop_reason: str | None = None
        self._category: str | None = None

    def take(self, event: Any, call: Call) -> None:
        if event.type == "message_start":
            self._count(event.message.usage)
        elif event.type == "content_block_start":
            self._blocks[event.index] = event.content_block.to_dict(warnings=False)
            if event.content_block.type != "text":
                # Thinking that is not displayed sends no delta until it ends.
                call.started()
        elif event.type == "content_block_delta":
            call.started()
            _grow(self._blocks[event.index], event.delta)
        elif event.type == "message_delta":
            self._count(event.usage)
            self._stop_reason = event.delta.stop_reason
            self._category = getattr(getattr(event.delta, "stop_details", None), "category", None)

    def reply(self, *, with_tools: bool) -> Reply | None:
        """None if the stream ended early."""
        if self._stop_reason is None:
            return None
        stop = (_TOOL_STOPS if with_tools else _STOPS).get(self._stop_reason, "cut-off")
        text = "".join(block["text"] for block in self._blocks.values() if block["type"] == "text")
        detail = self._category or self._stop_reason
        if not with_tools or stop not in ("complete", "tool-use", "paused"):
            return Reply(text, stop, detail)
        # The API sends empty text blocks, and refuses to take them back.
        blocks = tuple(_whole(b) for b in self._blocks.values() if b["type"] != "text" or b["text"].strip())
        calls = tuple(ToolCall(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use")
        return Reply(text, stop, detail, blocks, calls, _web_use(blocks))

    def _count(self, usage: Any) -> None:
        counts = {ours: getattr(usage, theirs, None) for ours, theirs in _USAGE_FIELDS.items()}
        counts["web_searches"] = getattr(getattr(usage, "server_tool_use", None), "web_search_requests", None)
        self.usage |= {name: count for name, count in counts.items() if count is not None}


def _grow(block: dict[str, Any], delta: Any) -> None:
    if field := _GROWS.get(delta.type):
        block[field] = (block.get(field) or "") + getattr(delta, field)
    elif delta.type == "signature_delta":
        block["signature"] = delta.signature
    elif delta.type == "citations_delta":
        block["citations"] = [*(block.get("citations") or ()), delta.citation.to_dict(warnings=False)]


def _whole(block: dict[str, Any]) -> dict[str, Any]:
    """A tool's input arrives as pieces of JSON, and as none at all if it is empty."""
    pieces = block.pop("partial_json", "")
    return block | {"input": json.loads(pieces)} if pieces else block


def _web_use(blocks: tuple[dict[str, Any], ...]) -> WebUse:
    results = [block["content"] for block in blocks if block["type"] == "web_search_tool_result"]
    errors = [result["error_code"] for result in results if isinstance(result, dict)]
    citations = (citation for block in blocks for citation in block.get("citations") or ())
    return WebUse(
        queries=tuple(str(b["input"].get("query", "")) for b in blocks if b["type"] == "server_tool_use"),
        passages=tuple((c["url"], c["cited_text"]) for c in citations if c["type"] == "web_search_result_location"),
        answered=len(results) - len(errors),
        outages=tuple(code for code in errors if code not in _MODELS_OWN_FAULT),
    )
