//! Shuffles, votes, matches and reductions within a warp.

use lanefold_llvm::{IntPredicate, Value};

use super::Table;
use crate::library;
use crate::operation::{Operation, require};
use crate::refusal::Result;
use crate::types::PtxType;

const U32: PtxType = PtxType::U32;
const PREDICATE: PtxType = PtxType::PREDICATE;

pub const TABLE: Table = &[
    ("activemask", |op| op.set(op.word_type()?, active(op))),
    ("shfl", shuffle),
    ("vote", vote),
    ("match", match_values),
    ("redux", reduce),
    ("elect", elect),
];

fn active<'m>(op: &Operation<'_, 'm>) -> Value<'m> {
    library::nvvm(op.b, "activemask", op.ir(U32), &[])
}

/// The mask in an operand. The older forms have none, and act on the threads that are together.
fn members<'m>(op: &Operation<'_, 'm>, index: usize) -> Result<Value<'m>> {
    if op.take("sync") { op.source(index, U32) } else { Ok(active(op)) }
}

fn ballot<'m>(op: &Operation<'_, 'm>, members: Value<'m>) -> Value<'m> {
    library::nvvm(
        op.b,
        "vote.ballot.sync",
        members.ty(),
        &[members, op.b.module().const_bool(true)],
    )
}

fn shuffle(op: &Operation) -> Result<()> {
    let (mode, ty) = (op.choice(&["idx", "up", "down", "bfly"])?, op.word_type()?);
    let ([word, operand, limits], members) = (op.sources(ty)?, members(op, 4)?);
    let moved = library::nvvm(
        op.b,
        &format!("shfl.sync.{mode}.i32"),
        word.ty(),
        &[members, word, operand, limits],
    );
    op.set_with_predicate(ty, moved, || {
        library::nvvm(
            op.b,
            &format!("shfl.{mode}.has_source"),
            op.ir(PREDICATE),
            &[operand, limits],
        )
    })
}

fn vote(op: &Operation) -> Result<()> {
    let (mode, ty) = (op.choice(&["ballot", "all", "any", "uni"])?, op.ty()?);
    require(op.ir(ty) == op.ir(if mode == "ballot" { U32 } else { PREDICATE }))?;
    let args = [members(op, 2)?, op.source(1, PREDICATE)?];
    op.set(ty, library::nvvm(op.b, &format!("vote.{mode}.sync"), op.ir(ty), &args))
}

fn match_values(op: &Operation) -> Result<()> {
    let (b, mode, ty) = (op.b, op.choice(&["any", "all"])?, op.integer_type()?);
    require(ty.bits >= 32)?;
    let members = members(op, 2)?;
    let alike = library::nvvm(
        b,
        &format!("match.any.sync.i{}", ty.bits),
        members.ty(),
        &[members, op.source(1, ty)?],
    );
    if mode == "any" {
        return op.set(U32, alike);
    }
    let agree = b.icmp(IntPredicate::Eq, alike, ballot(op, members));
    op.set_with_predicate(U32, b.select(agree, alike, alike.ty().zero()), || agree)
}

fn reduce(op: &Operation) -> Result<()> {
    let (name, ty) = (op.choice(&["add", "min", "max", "and", "or", "xor"])?, op.word_type()?);
    let sign = if matches!(name, "min" | "max") && !ty.is_signed() { "u" } else { "" };
    let args = [op.source(1, ty)?, members(op, 2)?];
    op.set(ty, library::nvvm(op.b, &format!("redux.sync.{sign}{name}"), op.ir(ty), &args))
}

/// The lowest lane is the leader.
fn elect(op: &Operation) -> Result<()> {
    let (b, present) = (op.b, ballot(op, members(op, 1)?));
    let leader = op.intrinsic("cttz", &[present, b.module().const_bool(false)]);
    let lane = library::nvvm(b, "read.ptx.sreg.laneid", leader.ty(), &[]);
    op.set_with_predicate(U32, leader, || b.icmp(IntPredicate::Eq, lane, leader))
}
