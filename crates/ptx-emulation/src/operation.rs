//! One instruction while it is translated. It hands out modifiers and operands, and knows which are left.

use std::cell::{Cell, RefCell};

use lanefold_llvm::{Block, Builder, Opcode, Type, Value};

use crate::refusal::{Refusal, Result};
use crate::registers::{Register, Registers, reinterpret};
use crate::syntax::{Instruction, Operand};
use crate::types::{Kind, PtxType};

pub struct Operation<'a, 'm> {
    pub b: &'a Builder<'m>,
    pub registers: &'a Registers<'m>,
    pub instruction: &'a Instruction,
    unused_modifiers: RefCell<Vec<&'a str>>,
    used_operands: Cell<usize>,
}

/// Modifiers. Each can be taken once.
impl<'a, 'm> Operation<'a, 'm> {
    pub fn new(
        b: &'a Builder<'m>,
        registers: &'a Registers<'m>,
        instruction: &'a Instruction,
    ) -> Self {
        let unused_modifiers = RefCell::new(instruction.modifiers().collect());
        Operation { b, registers, instruction, unused_modifiers, used_operands: Cell::new(0) }
    }

    /// Fails if the translation has overlooked something.
    pub fn finish(self) -> Result<()> {
        require(self.unused_modifiers.borrow().is_empty())?;
        if self.has_operand(self.used_operands.get()) { Err(Refusal::Operands) } else { Ok(()) }
    }

    /// Takes the first modifier that has a meaning.
    pub fn take_with<T>(&self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut unused = self.unused_modifiers.borrow_mut();
        let (at, found) =
            unused.iter().enumerate().find_map(|(at, it)| Some((at, meaning(it)?)))?;
        unused.remove(at);
        Some(found)
    }

    pub fn take(&self, modifier: &str) -> bool {
        self.take_any(&[modifier]).is_some()
    }

    pub fn take_any(&self, choices: &[&str]) -> Option<&'a str> {
        self.take_with(|modifier| choices.contains(&modifier).then_some(modifier))
    }

    pub fn take_from<T: Copy>(&self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|modifier| Some(table.iter().find(|row| row.0 == modifier)?.1))
    }

    /// Takes one of some modifiers that the instruction cannot do without.
    pub fn choice(&self, choices: &[&str]) -> Result<&'a str> {
        self.take_any(choices).ok_or(Refusal::Unsupported)
    }

    /// Takes the first type that is left.
    pub fn ty(&self) -> Result<PtxType> {
        self.take_with(PtxType::named).ok_or(Refusal::Unsupported)
    }

    pub fn integer_type(&self) -> Result<PtxType> {
        let ty = self.ty()?;
        require(!ty.is_float() && matches!(ty.bits, 8..=64)).map(|()| ty)
    }

    /// An integer type of 32 bits.
    pub fn word_type(&self) -> Result<PtxType> {
        let ty = self.integer_type()?;
        require(ty.bits == 32).map(|()| ty)
    }
}

/// Operands.
impl<'a, 'm> Operation<'a, 'm> {
    pub fn has_operand(&self, index: usize) -> bool {
        index < self.instruction.operands.len()
    }

    pub fn operand(&self, index: usize) -> Result<&'a Operand> {
        self.used_operands.set(self.used_operands.get().max(index + 1));
        self.instruction.operands.get(index).ok_or(Refusal::Operands)
    }

    pub fn source(&self, index: usize, ty: PtxType) -> Result<Value<'m>> {
        self.read(self.operand(index)?, ty)
    }

    /// The first operands after the destination.
    pub fn sources<const COUNT: usize>(&self, ty: PtxType) -> Result<[Value<'m>; COUNT]> {
        let values: Vec<_> = (1..=COUNT).map(|at| self.source(at, ty)).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|at| values[at]))
    }

    pub fn constant(&self, index: usize) -> Result<u64> {
        self.source(index, PtxType::U32)?.as_uint().ok_or(Refusal::Operands)
    }

    pub fn label(&self, index: usize) -> Result<Block<'m>> {
        let Operand::Name(name) = self.operand(index)? else { return Err(Refusal::Operands) };
        self.registers.labels.get(name).copied().ok_or_else(|| Refusal::Unknown(name.clone()))
    }

    /// Writes the destination.
    pub fn set(&self, ty: PtxType, value: Value<'m>) -> Result<()> {
        self.write(self.operand(0)?, ty, value)
    }

    /// Writes a destination that may be `d|p`.
    pub fn set_with_predicate(
        &self,
        ty: PtxType,
        value: Value<'m>,
        predicate: impl FnOnce() -> Value<'m>,
    ) -> Result<()> {
        let Operand::Binary(Opcode::Or, first, second) = self.operand(0)? else {
            return self.set(ty, value);
        };
        self.write(second, PtxType::PREDICATE, predicate())?;
        self.write(first, ty, value)
    }

    pub fn read(&self, operand: &Operand, ty: PtxType) -> Result<Value<'m>> {
        let (b, module, wanted) = (self.b, self.b.module(), self.ir(ty));
        let is_real = ty.kind == Kind::Float && !ty.is_pair;
        let value = match operand {
            &Operand::Integer(value) if is_real => wanted.const_float(value as f64),
            &Operand::Integer(value) if ty == PtxType::PREDICATE => module.const_bool(value != 0),
            &Operand::Integer(value) => module.const_i64(value),
            &Operand::Single(bits) if is_real && ty.bits != 32 => {
                wanted.const_float(f32::from_bits(bits).into())
            }
            &Operand::Single(bits) => module.const_i32(bits.into()),
            &Operand::Double(value) if is_real => wanted.const_float(value),
            &Operand::Double(value) if ty.bits == 32 => module.f32_type().const_float(value),
            &Operand::Double(value) => module.f64_type().const_float(value),
            Operand::Not(inner) if !ty.is_float() => b.not(self.read(inner, ty)?),
            Operand::Binary(opcode, left, right) if !ty.is_float() => {
                b.binary(*opcode, self.read(left, ty)?, self.read(right, ty)?)
            }
            _ => self.register(operand)?.read(b),
        };
        // A constant stands for its digits, which LLVM prints with a sign.
        let is_signed = ty.is_signed() || value.is_constant();
        Ok(reinterpret(b, value, wanted, is_signed))
    }

    pub fn write(&self, operand: &Operand, ty: PtxType, value: Value<'m>) -> Result<()> {
        if matches!(operand, Operand::Sink) {
            return Ok(());
        }
        self.register(operand)?.write(self.b, value, ty.is_signed()).ok_or(Refusal::Operands)
    }

    pub fn register(&self, operand: &Operand) -> Result<Register<'m>> {
        match operand {
            &Operand::Argument(at) => {
                self.registers.arguments.get(at).copied().ok_or(Refusal::Operands)
            }
            Operand::Name(name) if name == "WARP_SZ" => {
                Ok(Register::Fixed(self.b.module().const_i32(32)))
            }
            Operand::Name(name) => {
                self.registers.named(name).ok_or_else(|| Refusal::Unknown(name.clone()))
            }
            Operand::Part(whole, _) => self.register(whole).and(Err(Refusal::Operands)),
            _ => Err(Refusal::Operands),
        }
    }
}

/// Shorthands for building IR.
impl<'m> Operation<'_, 'm> {
    pub fn ir(&self, ty: PtxType) -> Type<'m> {
        ty.in_ir(self.b.module())
    }

    /// Calls an intrinsic whose result has the type of its first argument.
    pub fn intrinsic(&self, name: &str, args: &[Value<'m>]) -> Value<'m> {
        self.b.intrinsic(&format!("llvm.{name}"), args[0].ty(), args).value()
    }

    /// Truncates an integer, or extends it as its type asks.
    pub fn resize(&self, value: Value<'m>, from: PtxType, bits: u32) -> Value<'m> {
        self.b.resize(value, self.b.module().int_type(bits), from.is_signed())
    }

    /// The `index`th piece of an integer, extended to `bits`.
    pub fn piece(&self, whole: Value<'m>, index: u32, piece: PtxType, bits: u32) -> Value<'m> {
        let shifted = self.b.lshr(whole, whole.ty().const_int((index * piece.bits).into()));
        self.resize(self.resize(shifted, piece, piece.bits), piece, bits)
    }

    /// Joins values of one size to an integer, with the first in the lowest bits.
    pub fn pack(&self, pieces: &[Value<'m>]) -> Value<'m> {
        let (b, bits) = (self.b, pieces[0].ty().bits() as usize);
        let whole = b.module().int_type((bits * pieces.len()) as u32);
        pieces.iter().enumerate().fold(whole.zero(), |packed, (at, &piece)| {
            let shift = whole.const_int((at * bits) as i64);
            b.or(packed, b.shl(reinterpret(b, piece, whole, false), shift))
        })
    }

    /// Clamps a signed integer to the range of a narrower type.
    pub fn saturate(&self, value: Value<'m>, to: PtxType) -> Value<'m> {
        let (b, ty) = (self.b, value.ty());
        let limit =
            b.shl(ty.const_int(1), ty.const_int((to.bits - u32::from(to.is_signed())).into()));
        let least = if to.is_signed() { b.sub(ty.zero(), limit) } else { ty.zero() };
        self.intrinsic(
            "smin",
            &[self.intrinsic("smax", &[value, least]), b.sub(limit, ty.const_int(1))],
        )
    }
}

pub fn require(is_supported: bool) -> Result<()> {
    if is_supported { Ok(()) } else { Err(Refusal::Unsupported) }
}
