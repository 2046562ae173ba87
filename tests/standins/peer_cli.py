"""Fake `codex` and `gemini` executables. Their output follows Codex 0.177.3 and Gemini CLI 0.72.0.

`install(folder, "codex", reply=...)` writes one. Each run records what it was given in `folder/seen.json`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

MODEL = {"slug": "m", "tool_mode": "code_mode_only", "experimental_supported_tools": ["clock"]}


def install(folder, vendor, *, reply="{}", mode="ok"):
    """`mode` is ok, cut, bad-key, silent, old or hang, which starts a child that holds `folder/alive`."""
    program = Path(folder, vendor)
    program.write_text(
        f"#!{sys.executable}\nimport runpy\n"
        f"runpy.run_path({__file__!r})['main']({str(folder)!r}, {vendor!r}, {reply!r}, {mode!r})\n"
    )
    program.chmod(0o755)


def main(folder, vendor, reply, mode):
    if mode == "old":
        print("\x1b[31merror: unexpected argument\x1b[0m", file=sys.stderr)
        sys.exit(2)
    if sys.argv[1:3] == ["debug", "models"]:
        print(json.dumps({"models": [MODEL]}))
        return
    home = Path(os.environ["HOME"])
    seen = {
        "args": sys.argv[1:],
        "env": dict(os.environ),
        "cwd": str(Path.cwd()),
        "beside": [path.name for path in Path.cwd().iterdir()],
        "prompt": sys.stdin.buffer.read().decode(),
        "files": {path.name: path.read_text() for path in home.rglob("*") if path.is_file()},
    }
    Path(folder, "seen.json").write_text(json.dumps(seen))
    if mode == "hang":
        with Path(folder, "alive").open("w") as alive:
            script = "import time; print('up', flush=True); time.sleep(600)"
            subprocess.run([sys.executable, "-c", script], stdout=alive)
    if mode != "silent":
        events, code = (_codex if vendor == "codex" else _gemini)(reply, mode)
        print(*map(json.dumps, events), sep="\n")
        sys.exit(code)


def _codex(reply, mode):
    if mode == "bad-key":
        message = f"unexpected status 401 Unauthorized: Bad key {os.environ['CODEX_API_KEY']}"
        return [{"type": "turn.failed", "error": {"message": message}}], 1
    events = [
        {"type": "turn.started"},
        {"type": "error", "message": "Reconnecting... 2/5 (stream disconnected before completion)"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": reply}},
    ]
    if mode == "cut":
        message = "Incomplete response returned, reason: max_output_tokens"
        return [*events, {"type": "turn.failed", "error": {"message": message}}], 1
    usage = {"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 25}
    return [*events, {"type": "turn.completed", "usage": usage}], 0


def _gemini(reply, mode):
    if mode == "bad-key":
        message = f"[API Error: Bad key {os.environ['GEMINI_API_KEY']}]"
        return [{"type": "result", "status": "error", "error": {"message": message}}], 145
    pieces = [reply[:5]] if mode == "cut" else [reply[:5], reply[5:]]
    stats = {"total_tokens": 125, "input_tokens": 100, "output_tokens": 20, "cached": 40}
    return [
        {"type": "message", "role": "user", "content": "the prompt"},
        *({"type": "message", "role": "assistant", "content": piece, "delta": True} for piece in pieces),
        {"type": "result", "status": "success", "stats": stats},
    ], 0
