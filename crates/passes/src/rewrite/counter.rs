//! Counts the iterations of a loop.

use lanefold_llvm::{Builder, Value};

use crate::analysis::cfg::Cfg;

/// Adds an `i64` to a loop's header that counts its iterations from 0.
pub fn count_iterations<'m>(cfg: &Cfg<'m>, header: usize) -> Value<'m> {
    let block = cfg.blocks[header];
    let (b, module) = (Builder::before(block.first_insertion_point()), block.function().module());
    let count = b.phi(module.int_type(64));
    let next = b.add(count.value(), module.const_i64(1));
    for from in block.predecessors() {
        let is_latch = cfg.number(from).is_some_and(|from| cfg.is_in_loop(from, header));
        count.add_incoming(if is_latch { next } else { module.const_i64(0) }, from);
    }
    count.value()
}
