"""Makes SPIR-V of OpenCL C with tools that are not lanefold's: clang and Khronos's translator.

The variables SPIRV_CLANG and SPIRV_TRANSLATOR name other programs than Debian's, which must be of
one version of LLVM. SPIRV_LEVEL is clang's level of optimisation.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
from pathlib import Path


def to_spirv(source: Path) -> bytes:
    clang = os.environ.get("SPIRV_CLANG", "clang-15")
    translator = os.environ.get("SPIRV_TRANSLATOR", "llvm-spirv-15")
    level = os.environ.get("SPIRV_LEVEL", "2")
    with tempfile.TemporaryDirectory() as folder:
        bitcode, module = Path(folder, "kernel.bc"), Path(folder, "kernel.spv")
        options = ["--target=spir64", "-cl-std=CL3.0", f"-O{level}", "-c", "-emit-llvm"]
        # Compilers of SYCL leave vectorising to the driver too.
        options += ["-fno-vectorize", "-fno-slp-vectorize"]
        subprocess.run([clang, *options, source, "-o", bitcode], check=True)
        subprocess.run([translator, bitcode, "-o", module], check=True)
        return module.read_bytes()
