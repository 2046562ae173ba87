"""Tool use for the Messages API stand-in: blocks to script, how they stream, and what must be sent back."""

import json
from uuid import uuid4

THINKING = "{not the reply}"


def tool_use(name, **arguments):
    return {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": arguments}


def web_search(query, url="", error=""):
    """The server's own call, and its result."""
    call = {"type": "server_tool_use", "id": f"srvtoolu_{uuid4().hex}", "name": "web_search", "input": {"query": query}}
    page = {"type": "web_search_result", "url": url, "title": "A page", "encrypted_content": "EqgfCioIARgB"}
    content = {"type": "web_search_tool_result_error", "error_code": error} if error else [page]
    return call, {"type": "web_search_tool_result", "tool_use_id": call["id"], "content": content}


def cited(text, url, passage):
    where = {"type": "web_search_result_location", "url": url, "title": "A page", "encrypted_index": "Eo8BCioI"}
    return {"type": "text", "text": text, "citations": [where | {"cited_text": passage}]}


def events(block):
    opening, deltas = block, []
    if "input" in block:
        data = json.dumps(block["input"]) if block["input"] else ""
        opening = block | {"input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ("", data[:5], data[5:])]
    elif block["type"] == "text":
        opening = {"type": "text", "text": "", "citations": []}
        deltas = [{"type": "citations_delta", "citation": citation} for citation in block["citations"]]
        deltas.append({"type": "text_delta", "text": block["text"]})
    yield "content_block_start", {"content_block": opening}
    yield from (("content_block_delta", {"delta": delta}) for delta in deltas)
    yield "content_block_stop", {}


def usage(blocks):
    """A search that fails is not billed."""
    searches = sum(b["type"] == "web_search_tool_result" and isinstance(b["content"], list) for b in blocks)
    return {"server_tool_use": {"web_search_requests": searches, "web_fetch_requests": 0}} if searches else {}


def problem(body, signed, allows_web_search):
    """Why the API would refuse this request, if it would. `signed` holds the blocks sent with each signature."""
    if any(tool["name"] == "web_search" for tool in body.get("tools", ())) and not allows_web_search:
        return "Web search is not enabled for this organization"
    turns = [turn["content"] if isinstance(turn["content"], list) else [] for turn in body["messages"]]
    for turn, blocks, following in zip(body["messages"], turns, [*turns[1:], []], strict=True):
        if turn["role"] != "assistant" or not blocks:
            continue
        thinking, *rest = blocks
        if thinking.get("thinking") != THINKING or thinking.get("signature") not in signed:
            return "`thinking` blocks in an assistant message cannot be modified"
        if [b for b in rest if b["type"] != "text" or b.get("citations")] != signed[thinking["signature"]]:
            return "tool blocks must be sent back as they were"
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if asked != [block["tool_use_id"] for block in following if block["type"] == "tool_result"]:
            return "each `tool_use` needs its `tool_result` in the next message"
    return None
