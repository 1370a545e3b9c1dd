"""Runs a case through an OpenCL driver, timed by the device. It needs no package but NumPy."""

from __future__ import annotations

import ctypes
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from statistics import median
from typing import Any

import numpy as np
from case import Buffer, Input, Launch, Local, Output
from via_cli import CaseError, first_contents

PLATFORM_NAME, BUILD_LOG, COMMAND_START, COMMAND_END = 0x902, 0x1183, 0x1282, 0x1283
ANY_DEVICE, PROFILING, COPY_HOST_POINTER = c_uint64(0xFFFFFFFF), c_uint64(2), c_uint64(32)


class Device:
    """The first device of the platform that has `vendor` in its name."""

    def __init__(self, vendor: str) -> None:
        try:
            self.library = ctypes.CDLL("libOpenCL.so.1")
        except OSError as error:
            raise CaseError(str(error)) from None
        platforms = (c_void_p * 16)()
        self.call("GetPlatformIDs", len(platforms), platforms, None)
        for platform in map(c_void_p, filter(None, platforms)):
            if vendor in self.text("GetPlatformInfo", platform, PLATFORM_NAME):
                break
        else:
            raise CaseError(f"no platform is {vendor}'s")
        self.id = c_void_p()
        self.call("GetDeviceIDs", platform, ANY_DEVICE, 1, byref(self.id), None)
        self.held = ExitStack()
        self.context = self.create(self.held, "Context", None, 1, byref(self.id), None, None)
        self.queue = self.create(self.held, "CommandQueue", self.context, self.id, PROFILING)

    def call(self, name: str, *args: Any) -> None:
        if status := self.library[f"cl{name}"](*args):
            raise CaseError(f"cl{name} gave {status}")

    def text(self, name: str, *args: Any) -> str:
        answer = ctypes.create_string_buffer(1 << 20)
        self.call(name, *args, c_size_t(len(answer)), answer, None)
        return answer.value.decode(errors="replace")

    def create(self, owner: ExitStack, kind: str, *args: Any) -> c_void_p:
        """Make an object, which lives until `owner` is closed."""
        function, status = self.library[f"clCreate{kind}"], c_int()
        function.restype = c_void_p
        handle = c_void_p(function(*args, byref(status)))
        if status.value:
            raise CaseError(f"clCreate{kind} gave {status.value}")
        released = {"Buffer": "MemObject", "ProgramWithSource": "Program"}.get(kind, kind)
        owner.callback(self.call, f"Release{released}", handle)
        return handle

    def run_case(self, source: bytes, launches: list[Launch], repeat: int) -> float:
        """Check the results, and return the sum of each launch's median milliseconds."""
        with ExitStack() as owner:
            text = byref(c_char_p(source))
            program = self.create(owner, "ProgramWithSource", self.context, 1, text, None)
            if self.library.clBuildProgram(program, 0, None, None, None, None):
                raise CaseError(self.text("GetProgramBuildInfo", program, self.id, BUILD_LOG))
            contents: dict[Buffer, bytes] = {}
            total = sum(self.run_launch(program, launch, contents, repeat) for launch in launches)
        for buffer, data in contents.items():
            if isinstance(buffer, Output) and (
                problem := buffer.mismatch(np.frombuffer(data, buffer.expected.dtype))
            ):
                raise CaseError(problem)
        return total

    def run_launch(
        self, program: c_void_p, launch: Launch, contents: dict[Buffer, bytes], repeat: int
    ) -> float:
        """As lanefold-ptx does, restore what the kernel may write before each run."""
        with ExitStack() as owner:
            kernel = self.create(owner, "Kernel", program, launch.kernel.encode())
            written: dict[Buffer, c_void_p] = {}
            for index, arg in enumerate(launch.args):
                value: bytes | None
                if isinstance(arg, Local):
                    size, value = arg.nbytes, None
                elif isinstance(arg, np.generic):
                    size, value = arg.nbytes, arg.tobytes()
                else:
                    data = contents.setdefault(arg, first_contents(arg))
                    described = COPY_HOST_POINTER, c_size_t(len(data)), data
                    memory = self.create(owner, "Buffer", self.context, *described)
                    if not isinstance(arg, Input):
                        memory = written.setdefault(arg, memory)
                    size, value = ctypes.sizeof(memory), bytes(memory)
                self.call("SetKernelArg", kernel, index, c_size_t(size), value)
            times = []
            for _ in range(repeat):
                for buffer, memory in written.items():
                    self.copy("Write", memory, contents[buffer])
                times.append(self.time(kernel, launch))
            for buffer, memory in written.items():
                result = ctypes.create_string_buffer(len(contents[buffer]))
                self.copy("Read", memory, result)
                contents[buffer] = result.raw
        return median(times)

    def copy(self, direction: str, memory: c_void_p, host: Any) -> None:
        place = c_size_t(0), c_size_t(len(host))
        self.call(f"Enqueue{direction}Buffer", self.queue, memory, 1, *place, host, 0, None, None)

    def time(self, kernel: c_void_p, launch: Launch) -> float:
        event, start, end = c_void_p(), c_uint64(), c_uint64()
        shapes = launch.global_size, launch.local_size
        sizes = [(c_size_t * 3)(*shape) if shape else None for shape in shapes]
        geometry = len(launch.global_size), None, *sizes
        self.call("EnqueueNDRangeKernel", self.queue, kernel, *geometry, 0, None, byref(event))
        self.call("Finish", self.queue)
        for moment, answer in (COMMAND_START, start), (COMMAND_END, end):
            self.call("GetEventProfilingInfo", event, moment, c_size_t(8), byref(answer), None)
        self.call("ReleaseEvent", event)
        return (end.value - start.value) / 1e6
