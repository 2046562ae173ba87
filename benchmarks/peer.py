"""The peer: pr-agent, with its local git provider and an instant model on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REQUIREMENT = "pr-agent==0.49.*"

_REVIEW = "review:\n  relevant_tests: 'No'\n  key_issues_to_review: []\n  security_concerns: 'No'\n"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls += 1
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": _REVIEW}}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {"id": "1", "object": "chat.completion", "created": 0, "model": request["model"]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply | {"choices": [choice], "usage": usage}).encode())


class Peer:
    def __init__(self, lab):
        self._lab = lab
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        lab.callback(self._server.shutdown)
        tokenizers = next(lab.work.glob("peer/lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))
        self._env = {
            "TIKTOKEN_CACHE_DIR": str(tokenizers),  # else it tries to download one
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "CONFIG__GIT_PROVIDER": "local",
            "CONFIG__MODEL": "gpt-4o",
            "OPENAI__KEY": "benchmark",
            "OPENAI__API_BASE": f"http://127.0.0.1:{self._server.server_port}/v1",
        }

    def help(self):
        return self._lab.run("peer/bin/pr-agent", "--help", env=self._env)

    def review(self, root):
        self._server.calls = 0
        cost = self._lab.run("peer/bin/pr-agent", "--pr_url", "main", "review", cwd=root, env=self._env)
        if self._server.calls != 1 or not (root / "review.md").exists():
            raise RuntimeError(f"The peer made {self._server.calls} calls:\n{self._lab.output[-3000:]}")
        (root / "review.md").unlink()
        return cost
