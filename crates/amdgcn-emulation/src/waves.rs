//! The intrinsics by which the lanes of a wave work together. A wave is a sub-group.

use lanefold_ir::CrossLane;
use lanefold_ir::edit::define_as;
use lanefold_llvm::{Builder, Function, Module, Value};

const NAMES: [&str; 7] =
    ["ballot", "ds.bpermute", "mbcnt.hi", "mbcnt.lo", "readfirstlane", "readlane", "wave.barrier"];

pub(super) fn define(module: &Module, wave_size: u32) {
    for function in module.functions() {
        let name = function.intrinsic_name().unwrap_or_default();
        if let Some(name) = name.strip_prefix("llvm.amdgcn.").filter(|name| NAMES.contains(name)) {
            define_as(function, |b, function| _ = b.ret(answer(b, name, function, wave_size)));
        }
    }
}

fn answer<'m>(b: &Builder<'m>, name: &str, function: Function<'m>, size: u32) -> Option<Value<'m>> {
    let (module, params) = (b.module(), function.params());
    let (word, wide) = (module.int_type(32), module.int_type(64));
    let read = |value: Value<'m>, lane| {
        let filled = CrossLane::Fill.call(b, size, &[value, value.ty().zero()]);
        CrossLane::Shuffle.call(b, size, &[filled, lane])
    };
    let ballot = |condition| CrossLane::Ballot.call(b, size, &[condition]);
    Some(match name {
        "ballot" => b.resize(ballot(params[0]), function.value_type().return_type(), false),
        "ds.bpermute" => read(params[1], b.lshr(params[0], word.const_int(2))),
        "readlane" => read(params[0], params[1]),
        "readfirstlane" => {
            let active = ballot(module.const_bool(true));
            let first = b.intrinsic("llvm.cttz", wide, &[active, module.const_bool(false)]);
            read(params[0], b.resize(first.value(), word, false))
        }
        "mbcnt.lo" | "mbcnt.hi" => {
            let lane = b.resize(CrossLane::Lane.call(b, size, &[]), wide, false);
            let below = b.not(b.shl(wide.const_int(-1), lane));
            let half = b.lshr(below, wide.const_int(if name == "mbcnt.hi" { 32 } else { 0 }));
            let counted = b.and(b.resize(half, word, false), params[0]);
            b.add(b.intrinsic("llvm.ctpop", word, &[counted]).value(), params[1])
        }
        _ => {
            CrossLane::Sync.call(b, size, &[]);
            return None;
        }
    })
}
