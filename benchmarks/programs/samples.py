#!/usr/bin/env python3
"""Build NVIDIA's CUDA samples with their own Makefiles, run them, and give the cause of failures.

They come from Debian's package, which is downloaded and unpacked but not installed. A sample passes
if it ends with status 0 and reports no failure. Each one's output is kept in FOLDER/logs. The exit
status is 1 if fewer pass than --required.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

PACKAGE = "nvidia-cuda-samples"
IN_PACKAGE = "usr/share/doc/nvidia-cuda-toolkit/examples"
# The status by which a sample says that the device lacks something.
WAIVED = 2
# A few samples print this and still end with status 0.
REPORTED_FAILURE = re.compile(r"\bFAIL(ED|URE)?\b|Test [Ff]ailed")
COMPLAINT = re.compile(
    r"\berror\b|undefined reference|cannot find|WARNING|[Ww]aiv|\bFAIL|[Ff]ailed"
)


@dataclass
class Step:
    """A command that has ended. Its status is None if it ran out of time."""

    status: int | None
    output: str
    seconds: float

    def cause(self) -> str:
        """The first line that looks like a complaint, or else the last."""
        lines = [line.strip() for line in self.output.splitlines() if line.strip()] or [""]
        return next(filter(COMPLAINT.search, lines), lines[-1])[:240]


def run(argv: list[str], folder: Path, limit: float) -> Step:
    begin = time.monotonic()
    with subprocess.Popen(
        argv,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        try:
            output, status = process.communicate(timeout=limit)[0], process.returncode
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output, status = process.communicate()[0], None
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return Step(status, output, time.monotonic() - begin)


def download(folder: Path) -> Path:
    """Fetch the package from the contrib area of the system's mirror, leaving apt's state alone."""
    tree = folder / "package" / IN_PACKAGE
    if tree.is_dir():
        return tree
    state = folder / "apt"
    (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    query = ["indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Codename: bookworm"]
    mirrors = subprocess.check_output(["apt-get", *query], text=True).split()
    if not mirrors:
        sys.exit("apt knows no mirror of Debian 12: run 'apt-get update'")
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (state / "sources.list").write_text(
        f"deb [signed-by={keyring}] {mirrors[0]} bookworm contrib\n"
    )
    apt = ["apt-get", "-qq", f"-oDir::Etc::sourcelist={state}/sources.list"]
    apt += ["-oDir::Etc::sourceparts=-", f"-oDir::State::lists={state}/lists"]
    apt += [f"-oDir::Cache={state}"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "download", PACKAGE], cwd=state, check=True)
    subprocess.run(["dpkg-deb", "-x", max(state.glob("*.deb")), state / "unpacked"], check=True)
    (state / "unpacked").rename(folder / "package")
    return tree


def try_sample(sample: Path, toolkit: Path, limit: float, log: Path) -> tuple[bool, str]:
    """Say whether it passes, with its times or the cause of its failure."""
    make = ["make", "--silent", f"CUDA_PATH={toolkit}", "SMS=80"]
    build = run([*make, f"--jobs={os.cpu_count()}"], sample, limit)
    log.write_text(build.output)
    program = sample / sample.name
    if build.status is None:
        return False, f"not built in {limit:g} s"
    if build.status != 0 or not program.is_file():
        return False, f"not built: {build.cause()}"
    test = run([f"./{program.name}"], sample, limit)
    log.write_text(build.output + test.output)
    if test.status is None:
        return False, f"no end in {limit:g} s"
    if test.status == WAIVED:
        return False, f"waived: {test.cause()}"
    if test.status != 0 or REPORTED_FAILURE.search(test.output):
        return False, f"status {test.status}: {test.cause()}"
    return True, f"built in {build.seconds:.1f} s, ran in {test.seconds:.1f} s"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("lanefold", type=Path, help="the lanefold program")
    add("folder", type=Path, help="where to work")
    add("--only", metavar="A,B", help="run only these samples, all of which must pass")
    add("--required", type=int, default=75, help="how many must pass (default: 75)")
    add("--limit", type=float, default=600, help="seconds to build, and to run (default: 600)")
    args = parser.parse_args()

    lines = Path(__file__).with_name("samples.txt").read_text().splitlines()
    samples = {Path(line).name: line for line in lines if not line.startswith("#")}
    names = args.only.split(",") if args.only else list(samples)
    if unknown := [name for name in names if name not in samples]:
        parser.error(f"there is no sample {unknown[0]}")

    folder = args.folder.resolve()
    toolkit, logs, tree = folder / "toolkit", folder / "logs", folder / "build"
    logs.mkdir(parents=True, exist_ok=True)
    subprocess.run([args.lanefold.resolve(), "toolkit", toolkit], check=True)
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(download(folder), tree)

    passed = 0
    for name in names:
        sample = tree / "Samples" / samples[name]
        is_right, detail = try_sample(sample, toolkit, args.limit, logs / f"{name}.txt")
        passed += is_right
        print(f"{'ok' if is_right else 'FAILED':7}{name:31}{detail}", flush=True)
    print(f"{passed} of {len(names)} samples pass")
    return int(passed < (len(names) if args.only else args.required))


if __name__ == "__main__":
    sys.exit(main())
