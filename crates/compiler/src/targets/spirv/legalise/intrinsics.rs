//! Spells out the intrinsics that SPIR-V has no instruction for, and drops those that are only hints.

use lanefold_llvm::IntPredicate::{Eq, Ne, Sgt, Slt, Ugt, Ult};
use lanefold_llvm::{Builder, Inst, Opcode, Type, Value};

pub(super) fn expand(call: Inst) {
    let Some(name) = call.intrinsic_name() else { return };
    let (b, name, ty) = (Builder::before(call), name.trim_start_matches("llvm."), call.ty());
    let result = match (name, &call.args()[..]) {
        ("assume" | "donothing" | "sideeffect" | "prefetch", _) => return call.erase(),
        ("lifetime.start" | "lifetime.end" | "invariant.start" | "invariant.end", _)
        | ("var.annotation", _)
        | ("experimental.noalias.scope.decl", _) => return call.erase(),
        ("memcpy" | "memmove" | "memset", [_, _, length, _]) if length.is_zero() => {
            return call.erase();
        }
        ("expect" | "expect.with.probability" | "ptr.annotation", &[value, ..]) => value,
        ("bswap", &[value]) => reverse(&b, value, 8),
        ("bitreverse", &[value]) => reverse(&b, value, 1),
        ("fshl" | "fshr", &[high, low, count]) => funnel(&b, [high, low], count, name == "fshl"),
        ("scmp" | "ucmp", &[x, y]) => {
            let holds = |predicate| b.resize(b.icmp(predicate, x, y), ty, false);
            let (greater, less) = if name == "scmp" { (Sgt, Slt) } else { (Ugt, Ult) };
            b.sub(holds(greater), holds(less))
        }
        ("minimumnum", args) => b.intrinsic("llvm.minnum", ty, args).value(),
        ("maximumnum", args) => b.intrinsic("llvm.maxnum", ty, args).value(),
        ("minimum" | "maximum", &[x, y]) => extreme(&b, x, y, name == "maximum"),
        ("canonicalize", &[value]) => b.binary(Opcode::FMul, value, ty.const_float(1.0)),
        ("ptrmask", &[pointer, mask]) if ty.is_scalar() => {
            let address = b.cast(Opcode::PtrToInt, pointer, mask.ty());
            b.offset(pointer, b.sub(b.and(address, mask), address))
        }
        (_, &[x, y]) if name.ends_with(".with.overflow") => {
            let [value, overflows] = with_overflow(&b, &name[..4], [x, y]);
            b.insert_value(b.insert_value(ty.poison(), value, 0), overflows, 1)
        }
        _ => return,
    };
    call.replace_with(result);
}

fn bits_of(ty: Type) -> i64 {
    ty.scalar().bits() as i64
}

/// Reverses the order of groups of `unit` bits.
fn reverse<'m>(b: &Builder<'m>, value: Value<'m>, unit: i64) -> Value<'m> {
    let (ty, bits) = (value.ty(), bits_of(value.ty()));
    if bits > 64 || bits.count_ones() > 1 {
        return (0..bits).step_by(unit as usize).fold(ty.zero(), |result, at| {
            let group = b.and(b.lshr(value, ty.const_int(at)), ty.const_int((1 << unit) - 1));
            b.or(result, b.shl(group, ty.const_int(bits - unit - at)))
        });
    }
    // Swaps the halves, then the halves of each half, and so on.
    let sizes = std::iter::successors(Some(bits / 2), |size| Some(size / 2));
    sizes.take_while(|&size| size >= unit).fold(value, |value, size| {
        let lower_halves = ty.const_int((u64::MAX / ((1 << size) + 1)) as i64);
        let size = ty.const_int(size);
        b.or(b.shl(b.and(value, lower_halves), size), b.and(b.lshr(value, size), lower_halves))
    })
}

/// Shifts two integers as one, and keeps the half that the bits move into.
fn funnel<'m>(
    b: &Builder<'m>,
    [high, low]: [Value<'m>; 2],
    count: Value<'m>,
    is_left: bool,
) -> Value<'m> {
    let (ty, bits) = (count.ty(), bits_of(count.ty()));
    let count = b.binary(Opcode::URem, count, ty.const_int(bits));
    // The other shift is by up to the whole width, so it takes two steps.
    let (rest, one) = (b.sub(ty.const_int(bits - 1), count), ty.const_int(1));
    match is_left {
        true => b.or(b.shl(high, count), b.lshr(b.lshr(low, one), rest)),
        false => b.or(b.shl(b.shl(high, one), rest), b.lshr(low, count)),
    }
}

/// The smaller or larger number, where NaN wins and -0 is below +0.
fn extreme<'m>(b: &Builder<'m>, x: Value<'m>, y: Value<'m>, is_maximum: bool) -> Value<'m> {
    let ty = x.ty();
    let sign = b.intrinsic("llvm.copysign", ty, &[ty.const_float(1.0), x]).value();
    let is_positive = b.is_greater(sign, ty.zero());
    let (smaller, larger) = if is_maximum { (y, x) } else { (x, y) };
    let of_equals = b.select(is_positive, larger, smaller);
    let nan = b.binary(Opcode::FAdd, x, y);
    let undecided = b.select(b.is_at_least(x, y), of_equals, nan);
    b.select(b.is_greater(x, y), larger, b.select(b.is_greater(y, x), smaller, undecided))
}

/// The wrapped result of `sadd`, `umul` or the like, and whether it differs from the true one.
fn with_overflow<'m>(b: &Builder<'m>, name: &str, [x, y]: [Value<'m>; 2]) -> [Value<'m>; 2] {
    let (zero, one) = (x.ty().zero(), x.ty().const_int(1));
    let result = match &name[1..] {
        "add" => b.add(x, y),
        "sub" => b.sub(x, y),
        _ => b.mul(x, y),
    };
    let is_negative = |value| b.icmp(Slt, value, zero);
    let fails_to_divide_back = |division, is_skipped| {
        let quotient = b.binary(division, result, b.select(is_skipped, one, x));
        b.and(b.not(is_skipped), b.icmp(Ne, quotient, y))
    };
    let overflows = match name {
        "uadd" => b.icmp(Ult, result, x),
        "usub" => b.icmp(Ult, x, y),
        "sadd" => is_negative(b.and(b.xor(result, x), b.xor(result, y))),
        "ssub" => is_negative(b.and(b.xor(result, x), b.xor(x, y))),
        "umul" => fails_to_divide_back(Opcode::UDiv, b.icmp(Eq, x, zero)),
        _ => {
            // Dividing by -1 may overflow too. Negating does so only where the sign stays negative.
            let negates = b.icmp(Eq, x, x.ty().const_int(-1));
            let others = fails_to_divide_back(Opcode::SDiv, b.or(negates, b.icmp(Eq, x, zero)));
            b.or(others, b.and(negates, is_negative(b.and(result, y))))
        }
    };
    [result, overflows]
}
