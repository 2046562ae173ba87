"""Install the product and its peer, then measure both where only loopback can be reached."""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import measures, peer
from benchmarks.harness import ROOT, Lab


def install(work):
    """Each into an empty environment of its own, byte-compiled, as pip leaves it."""

    def run(*command):
        subprocess.run(command, check=True, cwd=ROOT)

    if not (work / "tools").exists():
        run(sys.executable, "-m", "venv", work / "tools")
        run(work / "tools/bin/pip", "install", "--quiet", "uv")
    uv = work / "tools/bin/uv"
    for name, requirement in (("peer", peer.REQUIREMENT), ("ours", ROOT)):
        run(uv, "venv", "--quiet", "--clear", "--python", os.environ.get("BENCH_PYTHON", "3.12"), work / name)
        run(uv, "pip", "install", "--quiet", "--compile-bytecode", "--refresh", "--python", work / name, requirement)


def measure(work, names):
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Measure | Ours | Against | Result | Target | Met |\n|---|---|---|---|---|---|")
    missed = False
    with Lab(work) as lab:
        for name in names or measures.ALL:
            for row in measures.ALL[name](lab):
                print(row, flush=True)
                missed |= not row.met
    return int(missed)


def main(args):
    if args[:1] == ["--isolated"]:
        return measure(Path(args[1]), args[2:])
    if unknown := set(args) - measures.ALL.keys():
        sys.exit(f"Unknown measure {', '.join(unknown)}. Known: {', '.join(measures.ALL)}.")
    with tempfile.TemporaryDirectory() as work:
        install(Path(work))
        inner = [sys.executable, "-m", "benchmarks", "--isolated", work, *args]
        isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        return subprocess.run([*isolated, *inner], cwd=ROOT).returncode


sys.exit(main(sys.argv[1:]))
