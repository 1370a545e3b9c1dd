//! Turns the phis of cheap indices into selects.
//!
//! ```text
//! at = 0; if (c) { at = i + n; f(); } barrier(); a[at] = 0;    =>    ...; a[c ? i + n : 0] = 0;
//! ```
//!
//! In a phi an index loses its stride, and it crosses a barrier in memory. A select keeps the stride of the side
//! that is usually taken, and can be computed again.

use lanefold_ir::edit::copy_with;
use lanefold_llvm::{Builder, Function, Inst, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;

const MAX_DEPTH: u32 = 4;

pub fn select_indices(kernel: Function) {
    let cfg = Cfg::of(kernel);
    for (number, block) in cfg.blocks.iter().enumerate() {
        let Some((condition, sides)) = diamond_above(&cfg, number) else { continue };
        let is_available = |inst: Inst| {
            cfg.number(inst.block())
                .is_some_and(|from| from != number && cfg.dominates(from, number))
        };
        for phi in block.phis().into_iter().filter(|&phi| is_index(phi, MAX_DEPTH)) {
            let incoming = phi.incoming();
            let from = |side| incoming.iter().find(|it| it.1 == cfg.blocks[side]).map(|it| it.0);
            let values = sides.map(|side| from(side).expect("the IR is valid"));
            if values.iter().all(|&value| can_repeat(value, &is_available, MAX_DEPTH)) {
                let b = Builder::before(block.first_insertion_point());
                let [yes, no] = values.map(|value| repeat(value, &is_available, &b));
                phi.replace_with(b.select(condition, yes, no));
            }
        }
    }
}

/// The condition that tells which of a block's two predecessors control comes from, and those for true and false.
fn diamond_above<'m>(cfg: &Cfg<'m>, join: usize) -> Option<(Value<'m>, [usize; 2])> {
    let fork = cfg.dominator[join];
    let is_plain_join =
        cfg.blocks[join].predecessors().len() == 2 && cfg.loop_of[join] != Some(join);
    let condition = cfg.blocks[fork].terminator().condition().filter(|_| is_plain_join)?;
    let end_of = |edge: usize| match cfg.successors[fork][edge] {
        start if start == join => Some(fork),
        start if cfg.predecessors[start] != [fork] => None,
        start => cfg.predecessors[join].iter().copied().find(|&end| cfg.dominates(start, end)),
    };
    let [yes, no] = [end_of(0)?, end_of(1)?];
    (yes != no && cfg.loop_of[fork] == cfg.loop_of[join]).then_some((condition, [yes, no]))
}

fn is_index(inst: Inst, depth: u32) -> bool {
    use Opcode::*;
    inst.users().into_iter().any(|user| match user.opcode() {
        GetElementPtr => true,
        Add | Sub | SExt | ZExt => depth > 0 && is_index(user, depth - 1),
        _ => user.address() == Some(inst.value()),
    })
}

fn can_repeat<'m>(value: Value<'m>, is_available: &impl Fn(Inst<'m>) -> bool, depth: u32) -> bool {
    value.as_inst().filter(|&inst| !is_available(inst)).is_none_or(|inst| {
        depth > 0
            && inst.is_speculatable()
            && !inst.reads_memory()
            && inst.opcode() != Opcode::Freeze
            && inst.operands().all(|operand| can_repeat(operand, is_available, depth - 1))
    })
}

fn repeat<'m>(
    value: Value<'m>,
    is_available: &impl Fn(Inst<'m>) -> bool,
    b: &Builder<'m>,
) -> Value<'m> {
    match value.as_inst().filter(|&inst| !is_available(inst)) {
        Some(inst) => copy_with(b, inst, |operand| repeat(operand, is_available, b)).value(),
        None => value,
    }
}
