"""Per-kernel resource use, read from an AMDGPU code object, whoever built it.

The gfx90a occupancy agrees with LLVM's own figure; the gfx1100 one has not been compared.
"""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

READELF = "llvm-readelf-22"


@dataclass(frozen=True)
class Target:
    """The limits that decide how many waves one SIMD can hold."""

    max_waves: int
    vgprs: int
    vgpr_granule: int
    lds_bytes: int  # per CU, or per WGP on gfx11
    max_groups: int  # resident work-groups of more than one wave
    sgprs: int | None  # None where SGPRs never limit occupancy
    simds: int = 4


TARGETS = {
    "gfx90a": Target(8, 512, 8, 65536, 16, 800),  # wave64
    "gfx1100": Target(16, 1536, 24, 131072, 32, None),  # wave32, WGP mode
}


@dataclass(frozen=True)
class Kernel:
    name: str
    scratch: int  # bytes per work-item: allocas, spills and callee frames
    dynamic_stack: bool
    lds: int  # static bytes per work-group; __local arguments come on top
    has_local_arg: bool
    vgprs: int  # on gfx90a this includes the AGPRs
    sgprs: int
    vgpr_spills: int  # in the kernel's own body, not its callees
    sgpr_spills: int
    group_size: int  # the required size, else the largest allowed
    occupancy: int  # waves per SIMD when launched with group_size work-items


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def occupancy(target: Target, vgprs: int, sgprs: int, lds: int, waves_per_group: int) -> int:
    """Waves per SIMD: the tightest of the register, LDS and work-group limits."""
    granules = ceil_div(max(vgprs, 1), target.vgpr_granule)
    waves = min(target.max_waves, target.vgprs // (granules * target.vgpr_granule))
    if target.sgprs:
        waves = min(waves, target.sgprs // max(sgprs, 1))
    groups = target.max_waves * target.simds // waves_per_group
    if waves_per_group > 1:
        groups = min(groups, target.max_groups)
    if lds:
        groups = min(groups, target.lds_bytes // lds)
    return max(1, min(waves, ceil_div(groups * waves_per_group, target.simds)))


def read_code_object(path: Path) -> list[Kernel]:
    """Read the figures from the metadata note of a code object, whoever built it."""
    notes = subprocess.run(
        [READELF, "--notes", str(path)], check=True, capture_output=True, text=True
    ).stdout
    cpu = re.search(r"^amdhsa\.target:.*--(gfx\w+)", notes, re.MULTILINE)
    if not cpu or cpu[1] not in TARGETS:
        raise ValueError(f"{path}: not a code object for any of {', '.join(TARGETS)}")
    section = re.search(r"^amdhsa\.kernels:\n((?: .*\n)*)", notes, re.MULTILINE)
    entries = re.split(r"^  - ", section[1], flags=re.MULTILINE)[1:] if section else []
    return [parse_kernel("    " + entry, TARGETS[cpu[1]]) for entry in entries]


def parse_kernel(entry: str, target: Target) -> Kernel:
    field = dict(re.findall(r"^    \.(\w+): +(\S+)$", entry, re.MULTILINE))
    vgprs, sgprs = int(field["vgpr_count"]), int(field["sgpr_count"])
    lds = int(field["group_segment_fixed_size"])
    group_size = int(field["max_flat_workgroup_size"])
    waves_per_group = ceil_div(group_size, int(field["wavefront_size"]))
    return Kernel(
        name=field["name"],
        scratch=int(field["private_segment_fixed_size"]),
        dynamic_stack=field.get("uses_dynamic_stack") == "true",
        lds=lds,
        has_local_arg="dynamic_shared_pointer" in entry,
        vgprs=vgprs,
        sgprs=sgprs,
        vgpr_spills=int(field.get("vgpr_spill_count", 0)),
        sgpr_spills=int(field.get("sgpr_spill_count", 0)),
        group_size=group_size,
        occupancy=occupancy(target, vgprs, sgprs, lds, waves_per_group),
    )


def code_bytes(path: Path) -> int:
    """The size of all machine code in a code object."""
    sizes = subprocess.run(
        ["llvm-size-22", "-A", str(path)], check=True, capture_output=True, text=True
    ).stdout
    return sum(int(size) for size in re.findall(r"^\.text\S*\s+(\d+)", sizes, re.MULTILINE))
