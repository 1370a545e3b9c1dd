//! The integer and atomic functions, against arithmetic on 128 bits.

use super::{INTEGERS, Integer, any_word, evaluate};

type Reference = fn(Integer, [i128; 3]) -> i128;

/// Results wrap to the type afterwards.
const FUNCTIONS: &[(&str, Reference)] = &[
    ("abs(x)", |_, [x, ..]| x.abs()),
    ("abs_diff(x, y)", |_, [x, y, _]| (x - y).abs()),
    ("add_sat(x, y)", |ty, [x, y, _]| ty.saturate(x + y)),
    ("sub_sat(x, y)", |ty, [x, y, _]| ty.saturate(x - y)),
    ("hadd(x, y)", |_, [x, y, _]| (x + y) >> 1),
    ("rhadd(x, y)", |_, [x, y, _]| (x + y + 1) >> 1),
    ("clamp(x, min(y, z), max(y, z))", |_, [x, y, z]| x.clamp(y.min(z), y.max(z))),
    ("clz(x)", |ty, [x, ..]| (bits(ty, x).leading_zeros() + ty.bits - 128).into()),
    ("ctz(x)", |ty, [x, ..]| x.trailing_zeros().min(ty.bits).into()),
    ("popcount(x)", |ty, [x, ..]| bits(ty, x).count_ones().into()),
    ("mul_hi(x, y)", |ty, [x, y, _]| x.wrapping_mul(y) >> ty.bits),
    ("mad_hi(x, y, z)", |ty, [x, y, z]| (x.wrapping_mul(y) >> ty.bits) + z),
    ("mad_sat(x, y, z)", |ty, [x, y, z]| ty.saturate(x.saturating_mul(y).saturating_add(z))),
    ("rotate(x, y)", |ty, [x, y, _]| {
        let shifted = bits(ty, x) << y.rem_euclid(ty.bits.into());
        (shifted | shifted >> ty.bits) as i128
    }),
    ("bitselect(x, y, z)", |_, [x, y, z]| x & !z | y & z),
    ("select(x, y, z)", |_, [x, y, z]| if z == 0 { x } else { y }),
    ("select((T2)x, (T2)y, (T2)z).y", |ty, [x, y, z]| if z >> (ty.bits - 1) == 0 { x } else { y }),
];

fn bits(ty: Integer, value: i128) -> u128 {
    value.rem_euclid(1 << ty.bits) as u128
}

fn inputs() -> Vec<[u64; 3]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..4096).map(|_| [(); 3].map(|()| any_word(&mut random))).collect()
}

fn compare(
    ty: Integer,
    functions: &[(&str, Reference)],
    inputs: &[[u64; 3]],
    results: Vec<Vec<u64>>,
) {
    for ((call, reference), results) in functions.iter().zip(results) {
        for (input, got) in inputs.iter().zip(results) {
            let args = input.map(|word| ty.wrap(word.into()));
            assert_eq!(got, ty.wrap(reference(ty, args)) as u64, "{} {call} of {args:?}", ty.name);
        }
    }
}

#[test]
fn every_type_has_exact_results() {
    let inputs = inputs();
    let expressions: Vec<_> = FUNCTIONS.iter().map(|(call, _)| format!("(T){call}")).collect();
    for ty in INTEGERS {
        let prelude = format!("typedef {0} T; typedef {0}2 T2; T x = a, y = b, z = c;", ty.name);
        compare(ty, FUNCTIONS, &inputs, evaluate(&prelude, &expressions, &inputs));
    }
}

#[test]
fn functions_of_some_types_alone() {
    let inputs = inputs();
    let expressions = [
        "upsample((char)a, (uchar)b)",
        "upsample((ushort)a, (ushort)b)",
        "upsample((int)a, (uint)b)",
        "mad24((int)a >> 8, (int)b >> 8, (int)c)",
        "mul24((uint)a >> 8, (uint)b >> 8)",
        "any((long3)(a, b, c)) + 2 * all((long3)(a, b, c))",
        "any(as_char8(a)) + 2 * all(as_char16((ulong2)(a, b)))",
    ];
    let results = evaluate("", &expressions.map(String::from), &inputs);
    for (at, &[a, b, c]) in inputs.iter().enumerate() {
        let signs = 0x8080_8080_8080_8080;
        let wanted = [
            (a << 8 | b & 0xff) as i16 as u64,
            (a << 16 | b & 0xffff) as u32 as u64,
            a << 32 | b & 0xffff_ffff,
            (a as i32 >> 8).wrapping_mul(b as i32 >> 8).wrapping_add(c as i32) as u64,
            (a as u32 >> 8).wrapping_mul(b as u32 >> 8).into(),
            ((a | b | c) >> 63) + 2 * ((a & b & c) >> 63),
            u64::from(a & signs != 0) + 2 * u64::from(a & b & signs == signs),
        ];
        assert_eq!(
            results.iter().map(|all| all[at]).collect::<Vec<_>>(),
            wanted,
            "{a:x} {b:x} {c:x}"
        );
    }
}

#[test]
fn atomics_yield_the_old_value_and_leave_the_new() {
    const UPDATES: &[(&str, Reference)] = &[
        ("atomic_fetch_add(&cell, y)", |_, [x, y, _]| x + y),
        ("atomic_fetch_sub_explicit(&cell, y, memory_order_relaxed)", |_, [x, y, _]| x - y),
        ("atomic_fetch_and(&cell, y)", |_, [x, y, _]| x & y),
        ("atomic_fetch_or(&cell, y)", |_, [x, y, _]| x | y),
        ("atomic_fetch_xor(&cell, y)", |_, [x, y, _]| x ^ y),
        ("atomic_fetch_min(&cell, y)", |_, [x, y, _]| x.min(y)),
        (
            "atomic_fetch_max_explicit(&cell, y, memory_order_acq_rel, memory_scope_device)",
            |_, [x, y, _]| x.max(y),
        ),
        ("atomic_exchange(&cell, y)", |_, [_, y, _]| y),
        (
            "(seen = x & ~1, atomic_compare_exchange_strong(&cell, &seen, y), seen)",
            |_, [x, y, _]| {
                if x & 1 == 0 { y } else { x }
            },
        ),
    ];
    let inputs = inputs();
    let run = |(call, _): &(&str, _)| {
        format!("(atomic_store(&cell, x), {call} == x ? atomic_load(&cell) : z)")
    };
    for ty in INTEGERS.into_iter().filter(|ty| ty.bits >= 32) {
        let prelude = format!("atomic_{0} cell; {0} x = a, y = b, z = c, seen;", ty.name);
        let results = evaluate(&prelude, &UPDATES.iter().map(run).collect::<Vec<_>>(), &inputs);
        compare(ty, UPDATES, &inputs, results);
    }
}
