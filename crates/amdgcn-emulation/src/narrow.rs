//! Rewrites what depends on LDS and private pointers having 32 bits.
//!
//! The pointers keep their types, which the host's layout makes 64 bits wide, but hold an offset with
//! its upper half zero. Arithmetic on them is done on `i32`, they take four bytes in memory, and every
//! `getelementptr` is turned into bytes while AMD's layout is still in force.

use lanefold_ir::Patterns;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Block, Builder, Function, Inst, Module, Opcode, Type, TypeKind, Value};
use lanefold_passes::Diagnostic;
use rustc_hash::FxHashMap;

use crate::LdsLayout;
use crate::spaces::{PRIVATE, Spaces};

fn narrow_space(ty: Type) -> Option<u32> {
    ty.address_space().filter(|space| [LOCAL, PRIVATE].contains(space))
}

fn holds_narrow(ty: Type) -> bool {
    ty.has_part(&|part| narrow_space(part).is_some())
}

/// Replaces LDS variables with their addresses, and keeps the layout of other variables that hold those.
pub(super) fn retype_variables(module: &Module, layout: &LdsLayout) -> Result<(), Diagnostic> {
    for variable in module.variables() {
        if let Some(&address) = layout.addresses.get(&variable.name()) {
            let pointer = module.const_i32(address as i64).const_to_pointer(variable.ty());
            variable.replace_uses_with(pointer);
            variable.erase();
        }
    }
    for old in module.variables() {
        let Some(value) = old.initializer() else { continue };
        if casts_narrow(value) {
            return Err(Diagnostic::error(format!(
                "the initialiser of '{}' casts an LDS address",
                old.name()
            )));
        }
        if holds_narrow(value.ty()) {
            let value = with_words(value);
            let new = module.add_variable("", value.ty(), old.address_space());
            new.set_initializer(Some(value));
            new.set_alignment(old.alignment());
            new.internalize();
            old.merge_into(new.global());
        }
    }
    Ok(())
}

fn casts_narrow(constant: Value) -> bool {
    let is_cast = constant.operation() == Some(Opcode::AddrSpaceCast)
        && holds_narrow(constant.operand(0).ty());
    is_cast || (constant.is_compound_constant() && constant.operands().any(casts_narrow))
}

/// The same bytes, as a packed struct with an `i32` for each narrow pointer.
fn with_words(constant: Value<'_>) -> Value<'_> {
    let (module, ty) = (constant.module(), constant.ty());
    if narrow_space(ty).is_some() {
        let is_null = constant.operation() == Some(Opcode::AddrSpaceCast);
        let word = module.int_type(32);
        return if is_null { word.const_int(-1) } else { constant.const_cast(word) };
    }
    if !holds_narrow(ty) {
        return constant;
    }
    let (mut fields, mut end) = (Vec::new(), 0);
    for ((member, offset), index) in placed_members(ty).into_iter().zip(0..) {
        let value = constant.element(index).unwrap_or(member.zero());
        fields.extend([module.int_type(8).array(offset - end).zero(), with_words(value)]);
        end = offset + member.size();
    }
    fields.push(module.int_type(8).array(ty.size() - end).zero());
    let types: Vec<_> = fields.iter().map(|field| field.ty()).collect();
    module.struct_type(&types, true).const_aggregate(&fields)
}

/// The members of a type, each with its offset.
fn placed_members(ty: Type<'_>) -> Vec<(Type<'_>, u64)> {
    let offset = |at: usize, member: Type| {
        if ty.kind() == TypeKind::Struct { ty.field_offset(at) } else { at as u64 * member.size() }
    };
    ty.members().into_iter().enumerate().map(|(at, member)| (member, offset(at, member))).collect()
}

/// Rewrites a function that has not been inlined, and so has no way to reach LDS or scratch.
pub(super) fn rewrite_helper(function: Function) -> Result<(), Diagnostic> {
    let insts = expand_expressions(&function.blocks());
    let touches =
        |inst: &Inst| inst.operands().chain([inst.value()]).any(|value| holds_narrow(value.ty()));
    if let Some(inst) = insts.iter().copied().find(touches) {
        let message = "private or local memory in a recursive function cannot run on the CPU";
        return Err(Diagnostic::error(message).at(inst));
    }
    insts.into_iter().for_each(in_bytes);
    Ok(())
}

pub(super) fn rewrite_kernel<'m>(
    kernel: Function<'m>,
    spaces: &Spaces<'m>,
) -> Result<(), Diagnostic> {
    let insts = expand_expressions(&kernel.blocks()[1..]);
    insts.into_iter().try_for_each(|inst| Rewrite { b: Builder::before(inst), spaces }.apply(inst))
}

fn must_expand(value: Value) -> bool {
    value.is_expression() || (value.is_constant() && casts_narrow(value))
}

/// Computes the constant expressions of some blocks in the first, and returns all their instructions.
fn expand_expressions<'m>(blocks: &[Block<'m>]) -> Vec<Inst<'m>> {
    fn expand<'m>(value: Value<'m>, b: &Builder<'m>) -> Value<'m> {
        if !must_expand(value) {
            return value;
        }
        let operands: Vec<_> = value.operands().map(|operand| expand(operand, b)).collect();
        if !value.is_expression() {
            let insert = |whole, (part, at)| b.insert_member(whole, part, at);
            return operands.into_iter().zip(0..).fold(value.ty().poison(), insert);
        }
        let copy = b.copy(value);
        operands.into_iter().enumerate().for_each(|(index, it)| copy.set_operand(index, it));
        copy.value()
    }
    let insts = || blocks.iter().flat_map(|block| block.insts());
    let Some(b) = blocks.first().map(|first| Builder::before(first.first_insertion_point())) else {
        return Vec::new();
    };
    let mut expanded = FxHashMap::default();
    for inst in insts().collect::<Vec<_>>() {
        for (index, operand) in inst.operands().enumerate().filter(|&(_, it)| must_expand(it)) {
            let computed = expanded.entry(operand).or_insert_with(|| expand(operand, &b));
            inst.set_operand(index, *computed);
        }
    }
    insts().collect()
}

/// Replaces a `getelementptr` with one that counts bytes, or with arithmetic on an offset.
fn in_bytes(gep: Inst) {
    let Some(offsets) = gep.gep_offsets() else { return };
    let (b, base) = (Builder::before(gep), gep.operand(0));
    let is_narrow = narrow_space(gep.ty()).is_some();
    let index = gep.module().int_type(if is_narrow { 32 } else { 64 });
    let bytes = offsets.total(&b, index);
    gep.replace_with(match is_narrow {
        true => {
            b.cast(Opcode::IntToPtr, b.add(b.cast(Opcode::PtrToInt, base, index), bytes), gep.ty())
        }
        false => b.offset(base, bytes),
    });
}

struct Rewrite<'a, 'm> {
    b: Builder<'m>,
    spaces: &'a Spaces<'m>,
}

impl<'m> Rewrite<'_, 'm> {
    fn apply(&self, inst: Inst<'m>) -> Result<(), Diagnostic> {
        let b = &self.b;
        let has_narrow_operand = inst.operands().any(|operand| holds_narrow(operand.ty()));
        let involves_narrow = has_narrow_operand || holds_narrow(inst.ty());
        match inst.opcode() {
            Opcode::AtomicRMW | Opcode::AtomicCmpXchg if holds_narrow(inst.accessed_type()) => {
                let message = "an atomic exchange of a 32-bit pointer cannot run on the CPU";
                return Err(Diagnostic::error(message).at(inst));
            }
            _ if inst.address().is_some() => self.access(inst),
            Opcode::Call => return self.call(inst, involves_narrow),
            Opcode::GetElementPtr | Opcode::AddrSpaceCast
                if involves_narrow && !inst.ty().is_scalar() =>
            {
                let message = "arithmetic on a vector of 32-bit pointers cannot run on the CPU";
                return Err(Diagnostic::error(message).at(inst));
            }
            Opcode::GetElementPtr => in_bytes(inst),
            Opcode::AddrSpaceCast if involves_narrow => {
                inst.replace_with(self.cast(inst.operand(0), inst.ty()))
            }
            Opcode::IntToPtr if involves_narrow => {
                inst.set_operand(0, b.resize(inst.operand(0), words_like(inst.ty()), false))
            }
            Opcode::ICmp if involves_narrow => {
                (0..2).for_each(|side| inst.set_operand(side, self.word(inst.operand(side))))
            }
            _ => {}
        }
        Ok(())
    }

    fn word(&self, pointer: Value<'m>) -> Value<'m> {
        if pointer.is_constant() && pointer.ty().is_scalar() {
            return with_words(pointer);
        }
        self.b.cast(Opcode::PtrToInt, pointer, words_like(pointer.ty()))
    }

    fn cast(&self, pointer: Value<'m>, to: Type<'m>) -> Value<'m> {
        let b = &self.b;
        let flat = match narrow_space(pointer.ty()) {
            Some(space) => self.spaces.flat_address(b, space, self.word(pointer)),
            None => b.cast(Opcode::AddrSpaceCast, pointer, b.module().pointer_type(0)),
        };
        match narrow_space(to) {
            Some(space) => b.cast(Opcode::IntToPtr, self.spaces.offset_of(b, space, flat), to),
            None => b.cast(Opcode::AddrSpaceCast, flat, to),
        }
    }

    /// The host's address, and whether the access may go ahead if that is in doubt.
    fn checked(&self, pointer: Value<'m>, length: Value<'m>) -> (Value<'m>, Option<Value<'m>>) {
        let Some(space) = narrow_space(pointer.ty()) else {
            if pointer.ty().address_space() == Some(0) {
                self.spaces.check_flat(&self.b, pointer, length);
            }
            return (pointer, None);
        };
        let (address, fits) = self.spaces.translate(&self.b, space, self.word(pointer), length);
        (address, Some(fits))
    }

    fn access(&self, inst: Inst<'m>) {
        let (b, ty) = (&self.b, inst.accessed_type());
        let index = inst.address_index().expect("this is an access");
        let (address, _) =
            self.checked(inst.operand(index), b.module().const_i64(ty.store_size() as i64));
        inst.set_operand(index, address);
        inst.drop_assumptions();
        if holds_narrow(ty) && inst.opcode() == Opcode::Load {
            inst.replace_with(self.load_words(ty, address));
        } else if holds_narrow(ty) {
            self.store_words(inst.operand(0), address);
            inst.erase();
        }
    }

    fn load_words(&self, ty: Type<'m>, address: Value<'m>) -> Value<'m> {
        let b = &self.b;
        if holds_narrow(ty) && !ty.scalar().is_scalar() {
            let insert = |whole, ((member, offset), index)| {
                let part = self.load_words(member, b.advance(address, offset as i64));
                b.insert_value(whole, part, index)
            };
            return placed_members(ty).into_iter().zip(0..).fold(ty.poison(), insert);
        }
        let load = b.load(if holds_narrow(ty) { words_like(ty) } else { ty }, address);
        load.set_alignment(1);
        b.cast(Opcode::IntToPtr, load.value(), ty)
    }

    fn store_words(&self, value: Value<'m>, address: Value<'m>) {
        let (b, ty) = (&self.b, value.ty());
        if holds_narrow(ty) && !ty.scalar().is_scalar() {
            for ((_, offset), index) in placed_members(ty).into_iter().zip(0..) {
                self.store_words(b.extract_value(value, index), b.advance(address, offset as i64));
            }
        } else {
            b.store(if holds_narrow(ty) { self.word(value) } else { value }, address)
                .set_alignment(1);
        }
    }

    fn call(&self, call: Inst<'m>, involves_narrow: bool) -> Result<(), Diagnostic> {
        let (b, name) = (&self.b, call.intrinsic_name().unwrap_or_default());
        match name.as_str() {
            "llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memmove" | "llvm.memset"
            | "llvm.memset.inline" => {
                let (mut args, wide) = (call.args(), b.module().int_type(64));
                args[2] = b.resize(args[2], wide, false);
                for index in (0..2).filter(|&it| call.operand(it).ty().address_space().is_some()) {
                    let (address, fits) = self.checked(args[index], args[2]);
                    args[index] = address;
                    args[2] = fits.map_or(args[2], |fits| b.select(fits, args[2], wide.zero()));
                }
                b.intrinsic(name.trim_end_matches(".inline"), call.ty(), &args);
                call.erase();
            }
            "llvm.amdgcn.is.shared" => {
                call.replace_with(self.spaces.holds(b, LOCAL, call.operand(0)))
            }
            "llvm.amdgcn.is.private" => {
                call.replace_with(self.spaces.holds(b, PRIVATE, call.operand(0)))
            }
            "llvm.assume"
            | "llvm.donothing"
            | "llvm.invariant.end"
            | "llvm.invariant.start"
            | "llvm.lifetime.end"
            | "llvm.lifetime.start"
            | "llvm.var.annotation" => call.erase(),
            "llvm.launder.invariant.group" | "llvm.strip.invariant.group" => {
                call.replace_with(call.operand(0))
            }
            "llvm.ptrmask" if narrow_space(call.ty()).is_some() => {
                let masked = b.and(self.word(call.operand(0)), call.operand(1));
                call.replace_with(b.cast(Opcode::IntToPtr, masked, call.ty()));
            }
            _ if involves_narrow => {
                let callee = call.callee().map(|callee| callee.name()).unwrap_or_default();
                let message =
                    format!("passing a private or local pointer to {callee} cannot run on the CPU");
                return Err(Diagnostic::error(message).at(call));
            }
            _ => {}
        }
        Ok(())
    }
}

/// `i32`, or a vector of them.
fn words_like(pointers: Type<'_>) -> Type<'_> {
    pointers.with_scalar(pointers.module().int_type(32))
}
