"""A real git repository in which a test runs the product."""

import json
import os
import subprocess
import sys
from pathlib import Path

import council_review

COMMAND = str(Path(sys.executable).with_name("council-review"))
ROOT = Path(__file__).parents[1]


class Project:
    def __init__(self, root, env=None):
        self.root = root
        self.env = {**os.environ, **(env or {})}
        root.mkdir(parents=True, exist_ok=True)

    @classmethod
    def on_a_branch(cls, root, env=None, base=None):
        """`main` holds a README and `base`, and `work` is checked out."""
        project = cls(root, env)
        project.git("init", "-b", "main")
        project.commit({"README.md": "# A project\n", **(base or {})})
        project.git("switch", "-c", "work")
        return project

    def git(self, *args, stdin=None):
        done = subprocess.run(["git", *args], cwd=self.root, env=self.env, capture_output=True, input=stdin)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def write(self, files):
        """Text, bytes, or None to delete."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")

    def on_main(self, files):
        """Commit to main, and rebase the work onto it."""
        self.git("switch", "main")
        self.commit(files)
        self.git("switch", "work")
        self.git("rebase", "main")

    def review(self, *files, **options):
        """Through the public function, in this process. With no subject, `diff="main"`."""
        if not files and not {"question", "text"} & options.keys():
            options.setdefault("diff", "main")
        return council_review.review(*files, cwd=self.root, env=self.env, **options)

    def run(self, *args, stdin="", env=None, cwd=".", text=True):
        """Through the installed command."""
        return subprocess.run(
            [COMMAND, *args],
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            input=stdin if text else stdin.encode(),
            capture_output=True,
            encoding="utf-8" if text else None,
            timeout=600,
        )

    def json(self, *args, **more):
        done = self.run(*args, "--format", "json", **more)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)
