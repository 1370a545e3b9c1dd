"""Compile every application kernel of ../amd/corpus.json, found under $CORPUS, for the CPU."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any


def kernels_built(entry: dict[str, Any]) -> int | None:
    """How many work-group functions the file's assembly defines, if it builds."""
    with tempfile.TemporaryDirectory() as scratch:
        for header in entry.get("empty_headers", []):
            Path(scratch, header).touch()
        command = [sys.argv[1], "build", "--target=cpu", "--emit=asm", "-o", "-", "-w"]
        command += [f"-I{scratch}", *entry["flags"], entry["file"]]
        folder = Path(os.environ["CORPUS"], entry["package"])
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(f"{entry['file']} {entry.get('variant', '')}: {done.stderr[:600]}", flush=True)
        return None
    return done.stdout.count(".group,@function")


def main() -> int:
    entries = json.loads((Path(__file__).parents[1] / "amd" / "corpus.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = [count for count in pool.map(kernels_built, entries) if count is not None]
    print(f"{len(counts)} of {len(entries)} files built, with {sum(counts)} kernels")
    return int(len(counts) < len(entries))


if __name__ == "__main__":
    sys.exit(main())
