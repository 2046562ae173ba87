"""How to start the Codex and Gemini CLIs with no tools, and how to read what they print."""

import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from council_review.models.base import ModelError, Stop, Tokens
from council_review.models.peer_process import run


@dataclass(frozen=True)
class Room:
    """The throwaway surroundings of one call."""

    program: str
    home: Path
    cwd: Path
    """Empty."""
    env: Mapping[str, str]


@dataclass
class Answer:
    text: str = ""
    stop: Stop | None = None
    """None unless the CLI reported the end of a reply."""
    detail: str = ""
    tokens: Tokens | None = None


class Cli(Protocol):
    key: str
    """The variable that holds its API key."""
    package: str
    sigil: str
    """The character that makes it add a local file to the prompt."""

    async def prepare(
        self, room: Room, user: Mapping[str, str], schema: dict[str, Any]
    ) -> tuple[list[str], dict[str, str]]:
        """Write its settings into the room. Return its arguments and its own variables."""

    def read(self, stdout: str) -> Answer: ...


_CODEX_FEATURES = (
    *("apps", "browser_use", "code_mode_host", "computer_use", "goals", "hooks", "image_generation"),
    *("multi_agent", "plugins", "shell_snapshot", "shell_tool", "sleep_tool", "tool_suggest"),
    *("unbounded_connection_retries", "unified_exec", "view_image"),
)
_CODEX_SETTINGS: dict[str, object] = {
    "agents.enabled": False,
    "approval_policy": "never",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "web_search": "disabled",
    **{f"features.{feature}": False for feature in _CODEX_FEATURES},
}


class Codex:
    key = "CODEX_API_KEY"
    package = "@openai/codex"
    sigil = "$"

    async def prepare(
        self, room: Room, user: Mapping[str, str], schema: dict[str, Any]
    ) -> tuple[list[str], dict[str, str]]:
        if user.get(self.key):
            env = {self.key: user[self.key]}
        else:
            # Used in place: Codex rotates the login's token, which would strand a copy.
            login = Path(user.get("CODEX_HOME") or _home(user) / ".codex").absolute()
            if not (login / "auth.json").is_file():
                raise ModelError(f"codex has no saved login in {login}. Run `codex login` or set {self.key}.")
            env = {"CODEX_HOME": str(login)}
        catalog = _write(room.home / "models.json", await self._toolless_models(room))
        settings = {**_CODEX_SETTINGS, "model_catalog_json": str(catalog)}
        if user.get("CODEX_BASE_URL"):
            settings["openai_base_url"] = user["CODEX_BASE_URL"]
        args = ["exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"]
        args += ["--ignore-user-config", "--ignore-rules"]
        args += ["--output-schema", str(_write(room.home / "schema.json", schema))]
        for name, value in settings.items():
            args += ["--config", f"{name}={json.dumps(value, ensure_ascii=False)}"]
        return [*args, "-"], env

    async def _toolless_models(self, room: Room) -> dict[str, Any]:
        """Codex's own model list, less the tools that it grants per model and no setting removes."""
        listed = await run([room.program, "debug", "models", "--bundled"], env=room.env, cwd=room.cwd)
        try:
            catalog: dict[str, Any] = json.loads(listed.stdout)
            for model in catalog["models"]:
                for grant in ("apply_patch_tool_type", "multi_agent_version", "tool_mode"):
                    model.pop(grant, None)
                model.update(experimental_supported_tools=[], supports_search_tool=False)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ModelError(
                "`codex debug models --bundled` listed no models, so its tools cannot be turned off. "
                f"Update it: npm install -g {self.package}"
            ) from None
        return catalog

    def read(self, stdout: str) -> Answer:
        answer = Answer()
        for event in _events(stdout):
            match event:
                case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                    answer.text = text
                case {"type": "turn.completed", "usage": dict(usage)}:
                    read = usage.get("cached_input_tokens", 0)
                    written = usage.get("cache_write_input_tokens", 0)
                    fresh = max(0, usage.get("input_tokens", 0) - read - written)
                    answer.tokens = Tokens(fresh, usage.get("output_tokens", 0), written, read)
                    answer.stop, answer.detail = "complete", ""
                case {"type": "turn.failed", "error": {"message": str(message)}}:
                    answer.stop, answer.detail = None, message
                    if message.endswith("reason: max_output_tokens"):
                        answer.stop, answer.detail = "cut-off", "max_output_tokens"
                    elif message.endswith("reason: content_filter"):
                        answer.stop, answer.detail = "refused", "content_filter"
        return answer


_DENY_EVERY_TOOL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


class Gemini:
    key = "GEMINI_API_KEY"
    package = "@google/gemini-cli"
    sigil = "@"

    async def prepare(
        self, room: Room, user: Mapping[str, str], schema: dict[str, Any]
    ) -> tuple[list[str], dict[str, str]]:
        folder = room.home / ".gemini"
        folder.mkdir()
        env = {name: user[name] for name in (self.key, "GOOGLE_GEMINI_BASE_URL") if user.get(name)}
        if self.key not in env:
            saved = Path(user.get("GEMINI_CLI_HOME") or _home(user)) / ".gemini"
            if not (saved / "oauth_creds.json").is_file():
                raise ModelError(
                    f"gemini has no saved Google login in {saved}. Run `gemini` to sign in or set {self.key}."
                )
            shutil.copy(saved / "oauth_creds.json", folder)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key" if self.key in env else "oauth-personal"}},
            "hooksConfig": {"enabled": False},
            "skills": {"enabled": False},
            "tools": {"core": []},
        }
        _write(folder / "settings.json", settings)
        # Gemini loads the nearest .env above its working folder. This one ends the search.
        (folder / ".env").touch()
        (room.home / "deny.toml").write_text(_DENY_EVERY_TOOL)
        args = ["--skip-trust", "--policy", str(room.home / "deny.toml"), "--extensions", "none"]
        args += ["--allowed-mcp-server-names", "none", "--output-format", "stream-json"]
        return args, {**env, "NO_BROWSER": "true"}

    def read(self, stdout: str) -> Answer:
        answer = Answer()
        for event in _events(stdout):
            match event:
                case {"type": "message", "role": "assistant", "content": str(text)}:
                    answer.text += text
                case {"type": "tool_use"}:
                    answer.text = ""
                case {"type": "result", "status": "success"}:
                    answer.stop = "complete"
                case {"type": "result", "error": {"message": str(message)}}:
                    answer.detail = message
            match event:
                case {"stats": {"total_tokens": int(total), "input_tokens": int(sent), "cached": int(read)}}:
                    # Its output_tokens leaves out thinking, which is billed as output.
                    answer.tokens = Tokens(input=sent - read, output=total - sent, cache_read=read)
        return answer


def _home(user: Mapping[str, str]) -> Path:
    return Path(user.get("HOME") or user.get("USERPROFILE") or "/nonexistent")


def _write(path: Path, data: object) -> Path:
    path.write_text(json.dumps(data))
    return path


def _events(stdout: str) -> Iterator[Any]:
    # Not splitlines(): a JSON string may hold a raw U+2028.
    for line in stdout.split("\n"):
        try:
            yield json.loads(line)
        except ValueError:
            continue
