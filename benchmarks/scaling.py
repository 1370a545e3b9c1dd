#!/usr/bin/env python3
"""Check that `lanefold opt` costs time and memory in proportion to the module.

Each scenario is generated at two sizes, ten times apart, and run through one pass. The exit status
is 1 if the larger costs more than twelve times the smaller.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

GROWTH = 10
WORST_RATIO = 12.0

Lines = Iterator[str]

AMD = 'target triple = "amdgcn-amd-amdhsa"'
LDS = "ptr addrspace(3)"
BLOCKS = """declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)
declare void @child(ptr)"""
CALL_BLOCK = """%f = call ptr @spir_get_block_invoke(ptr %b)
%c = call ptr @spir_get_block_context(ptr %b)
call void %f(ptr %c)"""


def define(head: str, *body: str, result: str = "void") -> str:
    return "\n".join([f"define {head} {{", *body, f"ret {result}", "}"])


def chain(length: int, work: Callable[[int], str], last: str = "") -> Lines:
    """Functions `@f0`, `@f1` and so on, each of which calls the next."""
    for i in range(length):
        onward = f"call void @f{i + 1}()" if i + 1 < length else last
        yield define(f"internal void @f{i}()", work(i), onward)


def kernels(count: int, body: Callable[[int], str], convention: str = "amdgpu_kernel") -> Lines:
    for i in range(count):
        yield define(f"{convention} void @k{i}(i32 %n, ptr %p)", body(i))


def select_half_dead(n: int) -> Lines:
    yield from chain(n // 2, lambda _: "")
    yield from kernels(1, lambda _: "call void @f0()")
    for i in range(n // 2):
        yield define(f"void @host{i}()", f"call void @f{i}()")
    entries = ", ".join(f"ptr @host{i}" for i in range(n // 2))
    yield f"@llvm.used = appending global [{n // 2} x ptr] [{entries}]"


def select_table(n: int) -> Lines:
    yield "@__hipstdpar_symbol_indirection_table = external global { i64, ptr, { ptr, ptr } }"
    yield from (f"@v{i} = global i32 0" for i in range(n // 2))
    yield from chain(n // 2, lambda i: f"store i32 1, ptr @v{i}")
    yield from kernels(n // 2, lambda i: f"call void @f{i}()")


def interpose_chain(n: int) -> Lines:
    yield "declare ptr @malloc(i64)\ndeclare ptr @__hipstdpar_malloc(i64)"
    yield from chain(n, lambda _: "call ptr @malloc(i64 8)")


def lds_shared_chain(n: int) -> Lines:
    """Each kernel has a variable of its own, and enters a chain that shares eight."""
    yield AMD
    yield from (f"@shared{i} = addrspace(3) global i32 poison" for i in range(8))
    yield from (f"@own{i} = addrspace(3) global [4 x i64] poison" for i in range(n // 2))
    yield from chain(n // 2, lambda i: f"store i32 1, {LDS} @shared{i % 8}")
    yield from kernels(n // 2, lambda i: f"store i32 1, {LDS} @own{i}\ncall void @f{i}()")


def lds_many_variables(n: int) -> Lines:
    """One kernel reaches a variable in each function."""
    yield AMD
    yield from (f"@v{i} = addrspace(3) global i8 poison" for i in range(n))
    yield from chain(n, lambda i: f"store i8 1, {LDS} @v{i}")
    yield from kernels(1, lambda _: "call void @f0()")


def lds_neighbours(n: int) -> Lines:
    """Each helper has a variable and serves two kernels, so nearly all need the table."""
    yield AMD
    for i in range(n // 2 + 1):
        yield f"@v{i} = addrspace(3) global i32 poison"
        yield define(f"void @f{i}()", f"store i32 1, {LDS} @v{i}")
    yield from kernels(n // 2, lambda i: f"call void @f{i}()\ncall void @f{i + 1}()")


def lds_indirect(n: int) -> Lines:
    """Every kernel may call every function."""
    yield f"{AMD}\n@v = addrspace(3) global i32 poison"
    for i in range(n // 2):
        yield define(f"void @f{i}()", f"store i32 1, {LDS} @v")
    yield from kernels(n // 2, lambda i: f"store ptr @f{i}, ptr %p\ncall void %p()")


def blocks_passed(n: int) -> Lines:
    """Each kernel passes a block down one chain."""
    yield BLOCKS
    for i in range(n // 2):
        yield define(f"internal void @f{i}(ptr %b)", f"call void @f{i + 1}(ptr %b)")
    yield define(f"internal void @f{n // 2}(ptr %b)", CALL_BLOCK)
    bind = "%b = call ptr @spir_block_bind(ptr @child, i32 4, i32 4, ptr %p)"
    yield from kernels(n // 2, lambda _: f"{bind}\ncall void @f0(ptr %b)", "spir_kernel")


def blocks_returned(n: int) -> Lines:
    """A block comes back up a chain, each step of which has an effect."""
    yield BLOCKS
    for i in range(n):
        step = f"%b = call ptr @f{i + 1}(ptr %p)\ncall void @child(ptr %p)"
        yield define(f"internal ptr @f{i}(ptr %p)", step, result="ptr %b")
    bind = "%b = call ptr @spir_block_bind(ptr @child, i32 4, i32 4, ptr %p)"
    yield define(f"internal ptr @f{n}(ptr %p)", bind, result="ptr %b")
    yield from kernels(1, lambda _: f"%b = call ptr @f0(ptr %p)\n{CALL_BLOCK}", "spir_kernel")


def blocks_literals(n: int) -> Lines:
    yield "declare i32 @__get_kernel_work_group_size_impl(ptr, ptr)"
    for i in range(n // 2):
        yield define(f"internal void @f{i}(ptr %literal)")
        yield f"@l{i} = internal constant {{ i32, i32, ptr }} {{ i32 16, i32 8, ptr @f{i} }}"
    ask = "call i32 @__get_kernel_work_group_size_impl(ptr @f{0}, ptr @l{0})"
    yield from kernels(n // 2, ask.format, "spir_kernel")


def promote_shared_chain(n: int) -> Lines:
    yield f"{AMD}\n@v = addrspace(3) global i32 poison"
    yield from chain(n // 2, lambda _: "", last=f"store i32 1, {LDS} @v")
    array = """%a = alloca [{} x i32], addrspace(5)
%slot = getelementptr i32, ptr addrspace(5) %a, i32 %n
store i32 %n, ptr addrspace(5) %slot
%x = load i32, ptr addrspace(5) %a
store i32 %x, ptr %p
call void @f0()"""
    yield from kernels(n // 2, lambda i: array.format(4 if i % 2 else 64))


def hoist_shared_chain(n: int) -> Lines:
    yield "@_local_id_x = external global i64\n@_local_id_y = external global i64"
    yield from chain(n // 2, lambda _: "", last="store i64 0, ptr @_local_id_y")
    body = "call void @f0()\nload i64, ptr @_local_id_x\nload i64, ptr @_local_id_y"
    yield from kernels(n // 2, lambda _: body, "spir_kernel")


SCENARIOS: dict[str, list[Callable[[int], Lines]]] = {
    "select-accelerator-code": [select_half_dead, select_table],
    "interpose-allocations": [interpose_chain],
    "lower-lds": [lds_shared_chain, lds_many_variables, lds_neighbours, lds_indirect],
    "lower-blocks": [blocks_passed, blocks_returned, blocks_literals],
    "promote-alloca": [promote_shared_chain],
    "hoist-work-item-loads": [hoist_shared_chain],
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def run_once(argv: list[str]) -> Cost:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(argv[0], argv, os.environ), 0)
    if status:
        sys.exit(f"{' '.join(argv)} ended with {os.waitstatus_to_exitcode(status)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(lanefold: str, name: str, module: Lines, repeat: int) -> Cost:
    """The fastest of some runs. gfx950 has room for the largest frame of any scenario."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "module.ll")
        with path.open("w") as file:
            file.writelines(f"{lines}\n" for lines in module)
        argv = [lanefold, "opt", str(path), "--passes", name, "--target=gfx950", "-o", os.devnull]
        return min((run_once(argv) for _ in range(repeat)), key=lambda cost: cost.seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefold", help="the lanefold program")
    parser.add_argument("--functions", type=int, default=10_000, help="in the smaller module")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each module")
    parser.add_argument("--only", default="", help="text in the name of a pass or scenario")
    args = parser.parse_args()

    print(f"{'pass':24} {'scenario':21} {'seconds':>14} {'ratio':>6} {'peak MiB':>11} {'ratio':>6}")
    worst = 0.0
    for name, scenarios in SCENARIOS.items():
        for scenario in (it for it in scenarios if args.only in f"{name} {it.__name__}"):
            small, large = (
                measure(args.lanefold, name, scenario(size), args.repeat)
                for size in (args.functions, args.functions * GROWTH)
            )
            slower, bigger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
            worst = max(worst, slower, bigger)
            print(
                f"{name:24} {scenario.__name__:21} {small.seconds:7.2f}{large.seconds:7.2f}"
                f" {slower:6.1f} {small.mebibytes:5.0f}{large.mebibytes:6.0f} {bigger:6.1f}",
                flush=True,
            )
    return int(worst > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
