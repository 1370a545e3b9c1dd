"""OpenCV's operations through OpenCL, against its own CPU code.

OpenCV falls back to that code silently, so a case also checks that OpenCV built a program.
"""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from case import Case, Figures, calls_per_second

WIDTH, HEIGHT = 1920, 1080
# The two paths round differently, which moves a few edges and ties.
MAX_OUTLIERS = 0.01
ROTATION = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 10, 1.3)

# Takes a colour picture and a grey one, as arrays or as cv2.UMat.
Operation = Callable[[Any, Any], Any]


def photograph() -> Any:
    noise = np.random.default_rng(1).integers(0, 256, (HEIGHT // 12, WIDTH // 12, 3), np.uint8)
    return cv2.resize(noise, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def measure(operation: Operation, tolerance: float) -> Figures:
    colour = photograph()
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    expected = operation(colour, grey)
    with tempfile.TemporaryDirectory() as programs:
        os.environ["OPENCV_OPENCL_DEVICE"] = ":CPU:"
        os.environ["OPENCV_OPENCL_CACHE_DIR"] = programs
        os.environ["OPENCV_OPENCL_RAISE_ERROR"] = "1"
        inputs = cv2.UMat(colour), cv2.UMat(grey)
        actual = operation(*inputs).get()
        assert any(Path(programs).rglob("*.bin")), "OpenCV did not use the driver"
    outliers = 1 - np.isclose(actual, expected, rtol=0, atol=tolerance).mean()
    assert outliers <= MAX_OUTLIERS, f"{outliers:.1%} of the values differ by over {tolerance}"

    def run() -> None:
        operation(*inputs)
        cv2.ocl.finish()

    return {"Mpixel/s": WIDTH * HEIGHT * calls_per_second(run) / 1e6}


# With the difference that each may have from the CPU code.
OPERATIONS: dict[str, tuple[Operation, float]] = {
    "gaussian": (lambda colour, _: cv2.GaussianBlur(colour, (7, 7), 1.5), 2),
    "sobel": (lambda _, grey: cv2.Sobel(grey, cv2.CV_32F, 1, 0), 0),
    "median": (lambda _, grey: cv2.medianBlur(grey, 5), 0),
    "bilateral": (lambda _, grey: cv2.bilateralFilter(grey, 7, 30, 3), 1),
    "erode": (lambda _, grey: cv2.erode(grey, np.ones((5, 5), np.uint8)), 0),
    "hsv": (lambda colour, _: cv2.cvtColor(colour, cv2.COLOR_BGR2HSV), 1),
    "resize": (lambda colour, _: cv2.resize(colour, (1280, 720)), 1),
    "warp": (lambda colour, _: cv2.warpAffine(colour, ROTATION, (WIDTH, HEIGHT)), 2),
    "canny": (lambda _, grey: cv2.Canny(grey, 30, 90), 0),
    "harris": (lambda _, grey: cv2.cornerHarris(grey, 3, 3, 0.04), 1e-8),
    "equalize": (lambda _, grey: cv2.equalizeHist(grey), 1),
    "integral": (lambda _, grey: cv2.integral(grey), 0),
}
CASES: dict[str, Case] = {name: partial(measure, *entry) for name, entry in OPERATIONS.items()}
