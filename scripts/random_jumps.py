#!/usr/bin/env python3
"""Prints crates/compiler/hip/random/jumps.h, the tables with which generators skip ahead."""

WORD = 2**32 - 1
XORWOW_BITS = 160
DIGIT_BITS = 4
# The last row of each recurrence of MRG32k3a, with its modulus.
MRG_COMPONENTS = [([-810728, 1403580, 0], 2**32 - 209), ([-1370589, 0, 527612], 2**32 - 22853)]

Matrix = list[list[int]]


def xorshift_bits(count: int) -> list[int]:
    """Returns one bit of each of the first states of XORWOW's linear part."""
    v, bits = [1, 2, 3, 4, 5], []
    for _ in range(count):
        t = v[0] ^ v[0] >> 2
        v = [*v[1:], (v[4] ^ v[4] << 4 ^ t ^ t << 1) & WORD]
        bits.append(v[4] & 1)
    return bits


def minimal_polynomial(bits: list[int]) -> int:
    """Runs Berlekamp and Massey's algorithm. Bit i of the result is the coefficient of x^i."""
    current, previous, degree, window = 1, 1, 0, 0
    for at, bit in enumerate(bits):
        window, previous = window << 1 | bit, previous << 1
        if (current & window).bit_count() % 2:
            before, current = current, current ^ previous
            if 2 * degree <= at:
                degree, previous = at + 1 - degree, before
    return int(f"{current:0{degree + 1}b}"[::-1], 2)


def multiply(a: int, b: int, modulus: int) -> int:
    product = 0
    for at in reversed(range(XORWOW_BITS)):
        product = product << 1 ^ (a if b >> at & 1 else 0)
        product ^= modulus if product >> XORWOW_BITS else 0
    return product


def print_polynomials(name: str, first_bit: int, modulus: int) -> None:
    unit = 2
    for _ in range(first_bit):
        unit = multiply(unit, unit, modulus)
    print(f"\nconstexpr polynomials {name} = {{")
    for _ in range(64 // DIGIT_BITS):
        powers = [1]
        for _ in range(2**DIGIT_BITS):
            powers.append(multiply(powers[-1], unit, modulus))
        unit = powers.pop()
        texts = [
            braced([f"0x{it >> at & WORD:08x}" for at in range(0, XORWOW_BITS, 32)])
            for it in powers
        ]
        print(
            "    {"
            + ",\n     ".join(", ".join(texts[at : at + 2]) for at in range(0, len(texts), 2))
            + "},"
        )
    print("};")


def print_matrices(name: str, first_bit: int) -> None:
    print(f"\nconstexpr matrices {name} = {{")
    for last_row, modulus in MRG_COMPONENTS:
        matrix: Matrix = [[0, 1, 0], [0, 0, 1], [it % modulus for it in last_row]]
        for _ in range(first_bit):
            matrix = [
                [sum(row[k] * matrix[k][j] for k in range(3)) % modulus for j in range(3)]
                for row in matrix
            ]
        print("    " + braced([braced([str(it) for it in row]) for row in matrix]) + ",")
    print("};")


def braced(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"


def main() -> None:
    modulus = minimal_polynomial(xorshift_bits(2 * XORWOW_BITS))
    assert modulus.bit_length() == XORWOW_BITS + 1
    print(f"""// Tables for skipping ahead, written by scripts/random_jumps.py.

#pragma once

namespace __lanefold {{

// For each place and value of a hexadecimal digit of n: x^n modulo the characteristic
// polynomial of XORWOW's linear part.
typedef unsigned polynomials[{64 // DIGIT_BITS}][{2**DIGIT_BITS}][{XORWOW_BITS // 32}];
// What advances each of the two recurrences of MRG32k3a.
typedef unsigned matrices[2][3][3];""")
    print_polynomials("xorwow_steps", 0, modulus)
    print_polynomials("xorwow_subsequences", 67, modulus)
    print_matrices("mrg_step", 0)
    print_matrices("mrg_subsequence", 76)
    print_matrices("mrg_sequence", 127)
    print("}")


if __name__ == "__main__":
    main()
