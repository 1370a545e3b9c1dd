//! Addresses in PTX's state spaces.
//!
//! An address of shared memory must fit in 32 bits. Here it is the low half of the pointer, and the block's frame, in
//! which shared memory lies, gives back the rest. All other addresses are pointers as they are.

use lanefold_ir::{Query, space};
use lanefold_llvm::{Opcode, Value};

use super::Table;
use crate::library;
use crate::operation::Operation;
use crate::refusal::{Refusal, Result};
use crate::registers::reinterpret;
use crate::syntax::Operand;
use crate::types::{Kind, PtxType};

pub const TABLE: Table = &[("cvta", convert), ("isspacep", is_in_space)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StateSpace {
    Shared,
    Other,
}

impl StateSpace {
    pub fn take(op: &Operation) -> StateSpace {
        match op.take_any(&["shared", "shared::cta", "global", "local", "const"]) {
            Some("shared" | "shared::cta") => StateSpace::Shared,
            _ => StateSpace::Other,
        }
    }

    /// The pointer for an operand such as `[base + 8]`.
    pub fn pointer<'m>(self, op: &Operation<'_, 'm>, index: usize) -> Result<Value<'m>> {
        let Operand::Address(address) = op.operand(index)? else { return Err(Refusal::Operands) };
        self.evaluate(op, address)
    }

    fn evaluate<'m>(self, op: &Operation<'_, 'm>, address: &Operand) -> Result<Value<'m>> {
        let b = op.b;
        if let Operand::Binary(opcode @ (Opcode::Add | Opcode::Sub), base, offset) = address {
            let offset = op.read(offset, PtxType::new(Kind::Signed, 64))?;
            return Ok(
                b.offset(self.evaluate(op, base)?, b.binary(*opcode, offset.ty().zero(), offset))
            );
        }
        let value = op.register(address)?.read(b);
        let (generic, word) = (b.module().pointer_type(space::GENERIC), op.ir(PtxType::U32));
        if let Some(pointer) = pointer_behind(value) {
            return Ok(b.cast(Opcode::AddrSpaceCast, pointer, generic));
        }
        if self == StateSpace::Other {
            return Ok(reinterpret(b, value, generic, false));
        }
        let frame = Query::Frame.ask(b, word.zero());
        let offset = b.sub(reinterpret(b, value, word, false), b.resize(frame, word, false));
        Ok(reinterpret(b, b.add(frame, b.resize(offset, frame.ty(), true)), generic, false))
    }
}

/// The pointer of which a value is the address or its low half. With it, accesses keep their strides.
fn pointer_behind(mut value: Value<'_>) -> Option<Value<'_>> {
    while matches!(value.operation(), Some(Opcode::PtrToInt | Opcode::Trunc | Opcode::ZExt)) {
        value = value.operand(0);
    }
    value.ty().address_space().map(|_| value)
}

fn convert(op: &Operation) -> Result<()> {
    let (is_from_generic, space, ty) = (op.take("to"), StateSpace::take(op), op.integer_type()?);
    op.set(
        ty,
        match space {
            StateSpace::Shared if is_from_generic => op.source(1, PtxType::U32)?,
            _ => space.evaluate(op, op.operand(1)?)?,
        },
    )
}

fn is_in_space(op: &Operation) -> Result<()> {
    let space = op.choice(&["global", "shared", "shared::cta", "local"])?.trim_end_matches("::cta");
    let pointer = StateSpace::Other.evaluate(op, op.operand(1)?)?;
    let holds =
        library::nvvm(op.b, &format!("isspacep.{space}"), op.ir(PtxType::PREDICATE), &[pointer]);
    op.set(PtxType::PREDICATE, holds)
}
