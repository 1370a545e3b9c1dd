"""darktable develops a generated raw photograph, with its own CPU code and through the driver.

The pictures must agree, and every module must really have run on the driver.
"""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from case import Case, Figures, output_of
from numpy.typing import NDArray

Picture = NDArray[np.float32]

WIDTH, HEIGHT = 1500, 1000
# Added to what darktable does to every raw file: name, version, and layout and values of settings.
MODULES = [
    ("sharpen", 1, "3f", (2.0, 0.5, 0.5)),
    ("bilat", 3, "i4f", (1, 0.5, 0.5, 0.25, 0.5)),
    ("velvia", 2, "2f", (25.0, 1.0)),
    ("vibrance", 2, "f", (25.0,)),
    ("colorcontrast", 2, "4fi", (1.1, 0.0, 1.2, 0.0, 1)),
    ("lowpass", 4, "i4f2i", (0, 1.5, 1.0, 0.0, 1.0, 0, 1)),
]
# Those that darktable adds by itself, from the black point to the output profile.
OWN_MODULES = 8
# Its two paths treat the edges differently.
MARGIN = 32
# In a picture whose white is 1.
MAX_MEAN_ERROR = 1e-3
MAX_ERROR = 2e-2


@dataclass
class Development:
    picture: Picture
    # For each module, where it ran and its seconds.
    modules: dict[str, tuple[str, float]]


def mosaic(width: int, height: int) -> NDArray[np.uint16]:
    """What a Bayer sensor sees of gradients, rings and a disc, with some noise."""
    y, x = np.mgrid[0:height, 0:width]
    radius = np.hypot(x - width / 2, y - height / 2)
    light = 0.12 + 0.06 * np.sin(radius / 9) + 0.15 * (radius < height / 4)
    tints = [0.5 + x / width, np.ones_like(light), 0.5 + y / height]
    noise = np.random.default_rng(1).normal(0, 0.002, light.shape)
    seen = light * np.choose(x % 2 + y % 2, tints) + noise
    return np.asarray(seen * 65535, dtype="<u2")


def write_dng(path: Path, pixels: NDArray[np.uint16]) -> None:
    height, width = pixels.shape
    byte, text, short, long, ratio, signed_ratio = 1, 2, 3, 4, 5, 10
    srgb_from_xyz = [3241, -1537, -499, -969, 1876, 42, 56, -204, 1057]
    tags: list[tuple[int, int, list[int]]] = [
        (254, long, [0]),
        (256, long, [width]),
        (257, long, [height]),
        (258, short, [16]),
        (259, short, [1]),
        (262, short, [32803]),
        (271, text, list(b"Generated\0")),
        (272, text, list(b"Sensor\0")),
        (273, long, [8]),
        (277, short, [1]),
        (278, long, [height]),
        (279, long, [pixels.nbytes]),
        (33421, short, [2, 2]),
        (33422, byte, [0, 1, 1, 2]),
        (50706, byte, [1, 4, 0, 0]),
        (50708, text, list(b"Generated Sensor\0")),
        (50717, long, [65535]),
        (50721, signed_ratio, [part for entry in srgb_from_xyz for part in (entry, 1000)]),
        (50728, ratio, [1] * 6),
        (50778, short, [21]),
    ]
    codes = {byte: "B", text: "B", short: "H", long: "I", ratio: "I", signed_ratio: "i"}
    body, directory = pixels.tobytes(), struct.pack("<H", len(tags))
    for tag, kind, values in tags:
        data = struct.pack(f"<{len(values)}{codes[kind]}", *values)
        if len(data) > 4:
            data, body = struct.pack("<I", 8 + len(body)), body + data + bytes(len(data) % 2)
        count = len(values) // 2 if kind in (ratio, signed_ratio) else len(values)
        directory += struct.pack("<HHI4s", tag, kind, count, data)
    path.write_bytes(b"II*\0" + struct.pack("<I", 8 + len(body)) + body + directory + bytes(4))


def write_history(path: Path) -> None:
    entries = "".join(
        f'<rdf:li darktable:num="{number}" darktable:operation="{name}" darktable:enabled="1" '
        f'darktable:modversion="{version}" darktable:params="{struct.pack(layout, *values).hex()}" '
        'darktable:multi_name="" darktable:multi_priority="0"/>'
        for number, (name, version, layout, values) in enumerate(MODULES)
    )
    path.write_text(
        '<?xml version="1.0" encoding="UTF-8"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" '
        'darktable:xmp_version="5" darktable:auto_presets_applied="0" '
        f'darktable:iop_order_version="2" darktable:history_end="{len(MODULES)}">'
        f"<darktable:history><rdf:Seq>{entries}</rdf:Seq></darktable:history>"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    )


def read_pfm(path: Path) -> Picture:
    _, size, _, data = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, "<f4").reshape(height, width, 3)


def develop(inputs: list[Path], use_driver: bool) -> Development:
    output = Path("developed.pfm")
    output.unlink(missing_ok=True)
    settings = [f"opencl={str(use_driver).upper()}", "opencl_device_priority=*/*/+*/*/*"]
    options = ["--core", "-d", "perf", "-d", "opencl", "--configdir", ".", "--cachedir", "."]
    options += [word for setting in settings for word in ("--conf", setting)]
    log = output_of("env", "LC_ALL=C", "darktable-cli", *inputs, output, *options)
    steps = re.findall(r"took ([\d.]+) secs .*processed `(.+?)' on (\w+)", log)
    modules = {name: (place, float(seconds)) for seconds, name, place in steps}
    return Development(read_pfm(output), modules)


def enable_devices() -> None:
    """darktable records each CPU device as disabled, in the eighth field of its line."""
    path = Path("darktablerc")
    field = r"(?m)^(cldevice_v4_\w+=(?:\S+ ){7})1"
    path.write_text(re.sub(field, r"\g<1>0", path.read_text()))


def check(actual: Development, expected: Development) -> None:
    on_driver = {module for module, (place, _) in actual.modules.items() if place == "GPU"}
    missing = set(expected.modules) - on_driver
    assert not missing, f"not on the driver: {', '.join(sorted(missing))}"
    assert len(on_driver) >= OWN_MODULES + len(MODULES), f"only {len(on_driver)} modules ran"
    assert expected.picture.std() > 10 * MAX_MEAN_ERROR, "the picture is blank"
    error = np.abs(actual.picture - expected.picture)[MARGIN:-MARGIN, MARGIN:-MARGIN]
    is_close = error.mean() <= MAX_MEAN_ERROR and error.max() <= MAX_ERROR
    assert is_close, f"error {error.mean():.1e} on average and {error.max():.1e} at most"


def export() -> Figures:
    inputs = [Path("photograph.dng"), Path("history.xmp")]
    write_dng(inputs[0], mosaic(WIDTH, HEIGHT))
    write_history(inputs[1])
    expected = develop(inputs, use_driver=False)
    # Drivers compile at a kernel's first launch, which darktable counts in the module's time.
    if not (warm := Path("warm")).exists():
        develop(inputs, use_driver=True)
        enable_devices()
        develop(inputs, use_driver=True)
        warm.touch()
    actual = develop(inputs, use_driver=True)
    check(actual, expected)
    seconds = sum(seconds for _, seconds in actual.modules.values())
    return {"Mpixel/s": WIDTH * HEIGHT / seconds / 1e6}


CASES: dict[str, Case] = {"export": export}
