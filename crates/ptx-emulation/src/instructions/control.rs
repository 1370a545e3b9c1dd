//! Branches, and the ends of a thread.

use lanefold_ir::Patterns;

use super::Table;
use crate::operation::{Operation, require};
use crate::refusal::Result;
use crate::types::PtxType;

pub const TABLE: Table =
    &[("bra", branch), ("exit", exit), ("trap", trap), ("brkpt", trap), ("nanosleep", sleep)];

fn branch(op: &Operation) -> Result<()> {
    op.take("uni");
    op.b.jump(op.label(0)?);
    continue_elsewhere(op)
}

fn exit(op: &Operation) -> Result<()> {
    require(op.b.block().function().is_kernel())?;
    op.b.ret(None);
    continue_elsewhere(op)
}

fn trap(op: &Operation) -> Result<()> {
    op.b.intrinsic("llvm.trap", op.b.module().void_type(), &[]);
    op.b.unreachable();
    continue_elsewhere(op)
}

/// What follows a terminator needs a block, though nothing reaches it.
fn continue_elsewhere(op: &Operation) -> Result<()> {
    op.b.move_to_end(op.b.new_block());
    Ok(())
}

/// A sleep may be as short as it likes. A loop that polls lets other threads run by itself.
fn sleep(op: &Operation) -> Result<()> {
    op.word_type()?;
    op.source(0, PtxType::U32).map(drop)
}
