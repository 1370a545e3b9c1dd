"""The CRC-32 of many messages: each work-item walks its own bytes, through a table."""

import zlib

import numpy as np
from case import Array, Input, Launch, Output

COUNT, LENGTH = 16_384, 400


def make(rng: np.random.Generator) -> list[Launch]:
    messages = rng.integers(0, 256, (COUNT, LENGTH), np.uint8)
    table: Array = np.arange(256, dtype=np.uint32)
    for _ in range(8):
        table = table >> 1 ^ (table & 1) * np.uint32(0xEDB88320)
    out = Output(np.array([zlib.crc32(message.tobytes()) for message in messages], np.uint32))
    return [
        Launch(
            "checksums", (COUNT,), (64,), [np.uint32(LENGTH), Input(table), Input(messages), out]
        )
    ]
