"""What changed between two commits, file by file, and which lines a review may point at."""

import re
from dataclasses import dataclass

STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}
HUNK_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Hunk:
    lines: dict[str, range]  # by side: LEFT is the old text, RIGHT the new
    text: str


@dataclass(frozen=True)
class ChangedFile:
    path: str
    previous_path: str | None
    status: str
    sha: str
    patch: str  # empty for a binary file or a pure rename

    def count(self, sign):
        return self.patch.count(f"\n{sign}")

    def hunk_holding(self, side, line):
        headers = list(HUNK_HEADER.finditer(self.patch))
        for index, header in enumerate(headers):
            old, old_count, new, new_count = map(int, header.groups(default="1"))
            lines = {"LEFT": range(old, old + old_count), "RIGHT": range(new, new + new_count)}
            if line in lines.get(side, ()):
                end = headers[index + 1].start() if index + 1 < len(headers) else None
                return Hunk(lines, self.patch[header.start() : end].rstrip("\n"))
        return None


def changed_files(git, old, new):
    command = ("diff-tree", "-r", "-M", old, new)
    fields = iter(git.run(*command, "-z", "--raw").decode().split("\0")[:-1])
    whole = git.run(*command, "-p").decode(errors="replace")
    sections = iter(re.split(r"^diff --git ", whole, flags=re.MULTILINE)[1:])
    files = []
    for facts in fields:
        _, _, old_sha, new_sha, code = facts.split()
        status = STATUSES[code[0]]
        previous = next(fields) if status == "renamed" else None
        section = next(sections)
        if status == "changed":  # git prints a change of type as a removal and then an addition
            section = next(sections)
        start = HUNK_HEADER.search(section)
        patch = section[start.start() :].removesuffix("\n") if start else ""
        sha = old_sha if status == "removed" else new_sha
        files.append(ChangedFile(next(fields), previous, status, sha, patch))
    return files


def pull_files(git, pull, head=None):
    head = head or pull.head_sha
    return changed_files(git, git.merge_base(pull.base_sha, head), head)
