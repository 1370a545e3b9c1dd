"""Run piglit's OpenCL tests. All must pass but those in piglit.toml, and none may crash."""

import bz2
import json
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path


def main() -> int:
    excused = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    with tempfile.TemporaryDirectory() as folder:
        command = ["piglit", "run", "cl", "--overwrite", "--all-concurrent", *sys.argv[1:], folder]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        tests = json.loads(bz2.decompress(Path(folder, "results.json.bz2").read_bytes()))["tests"]
    results = {name: test["result"] for name, test in tests.items()}
    surprises = [
        name
        for name, result in sorted(results.items())
        if result != "pass" and name not in excused.get(result, {})
    ]
    for name in surprises:
        print(f"{results[name]}: {name}\n{tests[name]['err'][-600:]}")
    counts = ", ".join(f"{count} {word}" for word, count in Counter(results.values()).most_common())
    print(f"of {len(results)} tests: {counts}")
    return int(bool(surprises) or not results)


if __name__ == "__main__":
    sys.exit(main())
