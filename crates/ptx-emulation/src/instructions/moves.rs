//! Moves, which also pack and unpack registers and read the special ones.

use lanefold_ir::Query;
use lanefold_llvm::Value;

use super::Table;
use crate::library;
use crate::operation::Operation;
use crate::refusal::{Refusal, Result};
use crate::syntax::Operand;
use crate::types::{Kind, PtxType};

pub const TABLE: Table = &[("mov", move_value)];

const TRIPLES: [(&str, Query); 4] = [
    ("%tid", Query::LocalId),
    ("%ntid", Query::LocalSize),
    ("%ctaid", Query::GroupId),
    ("%nctaid", Query::GroupCount),
];

fn move_value(op: &Operation) -> Result<()> {
    let (ty, source) = (op.ty()?, op.operand(1)?);
    let piece_type = |pieces: &[Operand]| match pieces.len() as u32 {
        count @ (1 | 2 | 4) if ty.kind == Kind::Bits => Ok(ty.with_bits(ty.bits / count)),
        _ => Err(Refusal::Operands),
    };
    let value = match source {
        Operand::Vector(pieces) => {
            let piece = piece_type(pieces)?;
            op.pack(&pieces.iter().map(|it| op.read(it, piece)).collect::<Result<Vec<_>>>()?)
        }
        _ => match special_register(op, source) {
            Some(value) => op.resize(value, PtxType::U64, ty.bits),
            None => op.read(source, ty)?,
        },
    };
    let Operand::Vector(pieces) = op.operand(0)? else { return op.set(ty, value) };
    let piece = piece_type(pieces)?;
    (0..)
        .zip(pieces)
        .try_for_each(|(at, it)| op.write(it, piece, op.piece(value, at, piece, piece.bits)))
}

fn special_register<'m>(op: &Operation<'_, 'm>, operand: &Operand) -> Option<Value<'m>> {
    let (b, word, long) = (op.b, op.ir(PtxType::U32), op.ir(PtxType::U64));
    if let Operand::Part(triple, axis) = operand
        && let Operand::Name(name) = &**triple
    {
        let (_, query) = TRIPLES.iter().find(|row| row.0 == name)?;
        let dimension = ["x", "y", "z"].iter().position(|it| it == axis)?;
        return Some(query.ask(b, word.const_int(dimension as i64)));
    }
    let Operand::Name(name) = operand else { return None };
    let cycles = || b.intrinsic("llvm.readcyclecounter", long, &[]).value();
    let nanoseconds = || library::ptx(b, "globaltimer", long, &[]);
    Some(match name.strip_prefix('%')? {
        name @ ("laneid" | "lanemask_eq" | "lanemask_lt" | "lanemask_le" | "lanemask_gt"
        | "lanemask_ge") => {
            library::nvvm(b, &format!("read.ptx.sreg.{}", name.replace('_', ".")), word, &[])
        }
        name @ ("warpid" | "nwarpid") => library::ptx(b, name, word, &[]),
        // Blocks that share a multiprocessor may run at the same time, so all can be said to share one.
        "smid" => word.zero(),
        "nsmid" => word.const_int(1),
        "clock" | "clock64" => cycles(),
        "clock_hi" => op.piece(cycles(), 1, PtxType::U32, 32),
        "globaltimer" | "globaltimer_lo" => nanoseconds(),
        "globaltimer_hi" => op.piece(nanoseconds(), 1, PtxType::U32, 32),
        _ => return None,
    })
}
