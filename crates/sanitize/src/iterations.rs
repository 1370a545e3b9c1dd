//! Tells the passes through a barrier apart. A group must meet at it in the same iteration of every loop
//! around it, and the back end counts on that when it keeps a loop's counter once for the whole group.

use lanefold_llvm::{Builder, Function, Inst, Value};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::rewrite::counter::count_iterations;
use rustc_hash::FxHashMap;

/// Odd, so that a difference in any one counter changes the sum.
const MIXER: i64 = 0x2545_f491_4f6c_dd1d;

/// For each of the function's barriers, an `i64` that differs between barriers and between iterations.
pub(crate) fn identify<'m>(
    function: Function<'m>,
    barriers: impl Iterator<Item = Inst<'m>>,
) -> FxHashMap<Inst<'m>, Value<'m>> {
    let (module, cfg) = (function.module(), Cfg::of(function));
    let mut counters = FxHashMap::default();
    let identify = |(barrier, number): (Inst<'m>, i64)| {
        let (b, mut identity) = (Builder::before(barrier), module.const_i64(number));
        for header in cfg.number(barrier.block()).into_iter().flat_map(|it| cfg.loops_around(it)) {
            let iteration =
                *counters.entry(header).or_insert_with(|| count_iterations(&cfg, header));
            identity = b.add(b.mul(identity, module.const_i64(MIXER)), iteration);
        }
        (barrier, identity)
    };
    barriers.zip(1..).map(identify).collect()
}
