//! Variables, accesses and addresses.

use spirv::{Decoration, MemoryAccess, Op};

use crate::binary::{Id, Instruction};
use crate::body::{Body, Local, has_dimensions};
use crate::error::{Result, ensure};
use crate::module::Entity;
use crate::types::Type;
use crate::value::Value;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    Ok(Some(match inst.op {
        Op::Variable => variable(b, inst)?,
        Op::Load => load(b, inst)?,
        Op::Store => {
            let [pointer, value] = b.values(inst, 0)?;
            let (access, _) = Access::read(b, inst.word(0)?, inst.rest(2));
            let (volatile, alignment) = (access.keyword(), access.alignment_for(&value.ty));
            b.effect(format_args!("store {volatile} {value}, {pointer}, align {alignment}"))
        }
        Op::CopyMemory => {
            let ty = b.globals.pointee(&b.value(inst.word(0)?)?.ty)?;
            copy(b, inst, &Value::from_bits(&Type::int(64), ty.size), inst.rest(2), &ty)?
        }
        Op::CopyMemorySized => {
            let size = b.unsigned(&b.value(inst.word(2)?)?, 64);
            copy(b, inst, &size, inst.rest(3), &Type::int(8))?
        }
        Op::AccessChain => access_chain(b, inst, "", false)?,
        Op::InBoundsAccessChain => access_chain(b, inst, "inbounds", false)?,
        Op::PtrAccessChain => access_chain(b, inst, "", true)?,
        Op::InBoundsPtrAccessChain => access_chain(b, inst, "inbounds", true)?,
        Op::PtrDiff => {
            let [x, y] = b.operands(inst)?;
            let (word, stride) = (Type::int(64), b.globals.pointee(&x.ty)?.size.max(1));
            let bytes = b.binary("sub", &b.reinterpret(&x, &word), &b.reinterpret(&y, &word));
            let elements = b.binary("sdiv", &bytes, &Value::from_bits(&word, stride));
            b.resize(&elements, &b.result_type(inst)?, true)
        }
        Op::SizeOf => {
            let [pointer] = b.operands(inst)?;
            Value::from_bits(&b.result_type(inst)?, b.globals.pointee(&pointer.ty)?.size)
        }
        _ => return Ok(None),
    }))
}

fn variable(b: &Body, inst: Instruction) -> Result<Value> {
    let (pointer, id) = (b.result_type(inst)?, inst.word(1)?);
    ensure(pointer.class()? == spirv::StorageClass::Function, "its class is not Function")?;
    let ty = b.globals.pointee(&pointer)?;
    ty.ensure_storable()?;
    let alignment = b.globals.alignment(id, &ty);
    let slot = b.variable(b.globals.annotations.name(id), &ty, alignment);
    if let Some(&initial) = inst.words.get(3) {
        b.effect(format_args!("store {}, {slot}, align {alignment}", b.value(initial)?));
    }
    Ok(slot)
}

fn load(b: &Body, inst: Instruction) -> Result<Value> {
    let (ty, pointer) = (b.result_type(inst)?, inst.word(2)?);
    ty.ensure_storable()?;
    match b.globals.entity(pointer) {
        Some(&Entity::BuiltIn(_, which)) if has_dimensions(which) => {
            b.define(inst.word(1)?, Local::Dimensions(ty, which)).map(|()| Value::none())
        }
        Some(&Entity::BuiltIn(_, which)) => b.built_in(&ty, which),
        _ => {
            let (access, _) = Access::read(b, pointer, inst.rest(3));
            let (volatile, alignment) = (access.keyword(), access.alignment_for(&ty));
            let pointer = b.value(pointer)?;
            Ok(b.emit(&ty, format_args!("load {volatile} {ty}, {pointer}, align {alignment}")))
        }
    }
}

/// One set of memory operands serves both sides, unless a second follows for the source.
fn copy(b: &Body, inst: Instruction, size: &Value, operands: &[u32], unit: &Type) -> Result<Value> {
    let [to, from] = b.values(inst, 0)?;
    let (write, rest) = Access::read(b, inst.word(0)?, operands);
    let (read, _) = Access::read(b, inst.word(1)?, if rest.is_empty() { operands } else { rest });
    let aligned = |it: &Value, access: &Access| {
        format!("{} align {} {}", it.ty, access.alignment_for(unit), it.text)
    };
    // Translators state the target's alignment alone, even where the source has less.
    let read = if rest.is_empty() { Access { alignment: Some(1), ..read } } else { read };
    let (to, from) = (aligned(&to, &write), aligned(&from, &read));
    let is_volatile = write.is_volatile || read.is_volatile;
    Ok(b.effect(format_args!("call void @llvm.memcpy({to}, {from}, {size}, i1 {is_volatile})")))
}

fn access_chain(b: &Body, inst: Instruction, flag: &str, has_element: bool) -> Result<Value> {
    let [base] = b.operands(inst)?;
    let operands =
        b.globals.address_operands(&base, inst.rest(3), has_element, |id| b.value(id))?;
    Ok(b.emit(&base.ty, format_args!("getelementptr {flag} {operands}")))
}

/// What memory operands say.
struct Access {
    is_volatile: bool,
    alignment: Option<u32>,
}

impl Access {
    /// Also returns the words after one set.
    fn read<'w>(b: &Body, pointer: Id, words: &'w [u32]) -> (Access, &'w [u32]) {
        let mask = MemoryAccess::from_bits_truncate(words.first().copied().unwrap_or(0));
        let bare =
            MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
        let alignment =
            words.get(1).copied().filter(|&it| it > 0 && mask.contains(MemoryAccess::ALIGNED));
        let is_volatile = mask.contains(MemoryAccess::VOLATILE)
            || b.globals.annotations.has(pointer, Decoration::Volatile);
        let rest = words.get(1 + (mask - bare).bits().count_ones() as usize..);
        (Access { is_volatile, alignment }, rest.unwrap_or_default())
    }

    fn keyword(&self) -> &'static str {
        if self.is_volatile { "volatile" } else { "" }
    }

    fn alignment_for(&self, ty: &Type) -> u64 {
        self.alignment.map_or(ty.alignment, u64::from)
    }
}
