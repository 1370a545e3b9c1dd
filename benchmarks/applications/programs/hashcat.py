"""hashcat recovers a password from a hash that is made here, and then reports its speed.

Both runs are mask attacks on one hash with the optimised kernels, as in hashcat's own benchmark.
"""

import hashlib
import hmac
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bcrypt
from case import Case, Figures, output_of

PASSWORD = b"l4nefold"
# The first has the password among 260 candidates. The second lacks it, and is too large to finish.
NARROW_MASK, WIDE_MASK = "?l?dnefold", "?a?a?a?a?a?a?a?u"
RECOVERED, EXHAUSTED = 0, 1


def digest(algorithm: str) -> str:
    return hashlib.new(algorithm, PASSWORD).hexdigest()


def blowfish() -> str:
    return str(bcrypt.hashpw(PASSWORD, bcrypt.gensalt(rounds=5, prefix=b"2a")), "ascii")


def pmkid() -> str:
    network, access_point, station = (
        b"example",
        bytes([2, 0, 0, 0, 0, 1]),
        bytes([2, 0, 0, 0, 0, 2]),
    )
    key = hashlib.pbkdf2_hmac("sha1", PASSWORD, network, 4096, 32)
    code = hmac.digest(key, b"PMK Name" + access_point + station, "sha1")[:16]
    return f"WPA*01*{code.hex()}*{access_point.hex()}*{station.hex()}*{network.hex()}***"


def attack(mode: int, make_hash: Callable[[], str], unit: str, scale: float) -> Figures:
    target, found = Path("hash"), Path("found")
    target.write_text(make_hash() + "\n")
    found.write_text("")
    command = ["hashcat", f"--hash-type={mode}", "--attack-mode=3", "--optimized-kernel-enable"]
    command += ["--opencl-device-types=1", "--potfile-disable", "--restore-disable", str(target)]
    command += [f"--session=mode{mode}"]
    options = [f"--outfile={found}", "--outfile-format=2"]
    output_of(*command, NARROW_MASK, *options, statuses=(RECOVERED, EXHAUSTED))
    assert found.read_bytes().strip() == PASSWORD, f"recovered {found.read_bytes()!r}"
    # hashcat times one batch, in which a driver may compile a kernel that it had not launched yet.
    for _ in range(2):
        report = output_of(*command, WIDE_MASK, "--speed-only", "--machine-readable", "--quiet")
    return {unit: float(report.split(":")[-1]) / scale}


CASES: dict[str, Case] = {
    "md5": partial(attack, 0, partial(digest, "md5"), "MH/s", 1e6),
    "sha1": partial(attack, 100, partial(digest, "sha1"), "MH/s", 1e6),
    "sha256": partial(attack, 1400, partial(digest, "sha256"), "MH/s", 1e6),
    "sha512": partial(attack, 1700, partial(digest, "sha512"), "MH/s", 1e6),
    "bcrypt": partial(attack, 3200, blowfish, "H/s", 1),
    "wpa": partial(attack, 22000, pmkid, "kH/s", 1e3),
}
