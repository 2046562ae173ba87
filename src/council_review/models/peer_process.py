"""Runs another vendor's CLI so that nothing it starts outlives the call."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Output:
    code: int | None
    stdout: str
    stderr: str


async def run(argv: Sequence[str], *, env: Mapping[str, str], cwd: Path, stdin: str = "") -> Output:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *argv, env=env, cwd=cwd, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    )
    try:
        stdout, stderr = await process.communicate(stdin.encode(errors="replace"))
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
    return Output(process.returncode, stdout.decode(errors="replace"), stderr.decode(errors="replace"))
