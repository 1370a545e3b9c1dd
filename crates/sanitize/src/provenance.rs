//! The object that a pointer came from, and how far into it the pointer is, as values beside it.
//!
//! They follow it through offsets, casts, phis and selects, and through an integer that only has
//! numbers added or masked off. Where it is stored, or passed to a function that is not inlined, it
//! *escapes*: the run time notes its address, and is asked when an address comes from such a place.

use std::mem::offset_of;

use lanefold_abi::group::{Group, Object, SanitizerEvent, runtime::MALLOC};
use lanefold_ir::Patterns;
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, TypeKind, Value, Variable};
use lanefold_passes::analysis::local::{Local, Storage};
use lanefold_passes::decision::PrivateVariable;
use rustc_hash::FxHashMap;

use crate::SOURCE_NAME;
use crate::reporter::Reporter;

/// How far the arithmetic that makes an integer is searched for an address.
const MAX_INTEGER_DEPTH: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Provenance<'m> {
    /// An `i64`, which wraps.
    pub offset: Value<'m>,
    pub size: Value<'m>,
    /// As [`Object::name`].
    pub name: Value<'m>,
}

impl<'m> Provenance<'m> {
    pub fn unknown(module: &'m Module) -> Self {
        Provenance::within(module, Object::UNKNOWN)
    }

    fn within(module: &'m Module, Object { start, size, .. }: Object) -> Self {
        let [offset, size] = [start.wrapping_neg(), size].map(|it| module.const_i64(it as i64));
        Provenance { offset, size, name: module.pointer_type(0).zero() }
    }

    pub fn is_unknown(self) -> bool {
        self.size.as_uint() == Some(Object::UNKNOWN.size)
    }

    pub fn parts(self) -> [Value<'m>; 3] {
        [self.offset, self.size, self.name]
    }

    fn of_parts([offset, size, name]: [Value<'m>; 3]) -> Self {
        Provenance { offset, size, name }
    }

    fn advanced(self, b: &Builder<'m>, bytes: Value<'m>) -> Self {
        Provenance { offset: b.add(self.offset, bytes), ..self }
    }
}

/// Computes provenances in one function, each once and only on demand.
pub(crate) struct Tracker<'a, 'm> {
    function: Function<'m>,
    reporter: &'a Reporter<'a, 'm>,
    /// What concerns parameters and constants is put before this.
    start: Inst<'m>,
    known: FxHashMap<Value<'m>, Provenance<'m>>,
}

impl<'a, 'm> Tracker<'a, 'm> {
    pub fn new(start: Inst<'m>, reporter: &'a Reporter<'a, 'm>) -> Self {
        Tracker { function: start.function(), reporter, start, known: FxHashMap::default() }
    }

    pub fn of(&mut self, pointer: Value<'m>) -> Provenance<'m> {
        if let Some(&known) = self.known.get(&pointer) {
            return known;
        }
        let provenance = self.derive(pointer);
        self.known.insert(pointer, provenance);
        provenance
    }

    /// Reports a pointer that goes out of sight at an instruction.
    pub fn escape(&mut self, pointer: Value<'m>, at: Inst<'m>) {
        let (provenance, b) = (self.of(pointer), &Builder::before(at));
        if has_address(pointer) && !provenance.is_unknown() && !provenance.name.is_zero() {
            let address = address(b, pointer);
            self.reporter.report(b, SanitizerEvent::Escape, None, address, provenance.parts());
        }
    }

    fn derive(&mut self, pointer: Value<'m>) -> Provenance<'m> {
        let module = pointer.module();
        if let Some(variable) = pointer.as_variable() {
            return self.of_variable(variable);
        }
        if let Some(index) = self.function.params().iter().position(|&param| param == pointer) {
            return self.of_param(pointer, index);
        }
        if pointer.is_undefined() || (pointer.is_zero() && has_address(pointer)) {
            return Provenance::within(module, Object::NOTHING);
        }
        let operand = |index| pointer.operand(index);
        match (pointer.operation(), pointer.as_inst()) {
            (Some(Opcode::BitCast), _) if operand(0).ty().address_space().is_none() => {
                self.recover(pointer)
            }
            (Some(Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Freeze), _) => {
                self.of(operand(0))
            }
            (Some(Opcode::GetElementPtr), _) => match pointer.gep_offsets() {
                Some(offsets) => {
                    let (base, b) = (self.of(operand(0)), &self.beside(pointer));
                    base.advanced(b, offsets.total(b, module.int_type(64)))
                }
                None => Provenance::unknown(module),
            },
            (Some(Opcode::IntToPtr), _) => match Integer::of(operand(0), MAX_INTEGER_DEPTH) {
                Integer::Address(base) if has_address(pointer) => self.near(base, pointer),
                _ if is_from_built_in(operand(0)) => Provenance::unknown(module),
                _ => self.recover(pointer),
            },
            (Some(Opcode::Select), _) => {
                let [yes, no] = [1, 2].map(|index| self.of(operand(index)).parts());
                let b = self.beside(pointer);
                Provenance::of_parts([0, 1, 2].map(|at| b.select(operand(0), yes[at], no[at])))
            }
            (Some(Opcode::Phi), Some(phi)) => self.of_phi(phi),
            (Some(Opcode::Alloca), Some(slot)) => self.of_slot(slot),
            (_, Some(call)) if call.callee().is_some_and(|callee| callee.name() == MALLOC) => {
                self.of_heap_block(call)
            }
            (_, Some(call)) if call.intrinsic_name().as_deref() == Some("llvm.ptrmask") => {
                self.near(operand(0), pointer)
            }
            (_, Some(inst)) if inst.next().is_some() && !is_from_built_in(pointer) => {
                self.recover(pointer)
            }
            _ => Provenance::unknown(module),
        }
    }

    /// A builder at the first place where a value is available.
    fn beside(&self, value: Value<'m>) -> Builder<'m> {
        Builder::before(match value.as_inst() {
            Some(inst) => inst.next().expect("a pointer from an invoke is not followed"),
            None => self.start,
        })
    }

    fn of_phi(&mut self, phi: Inst<'m>) -> Provenance<'m> {
        let b = Builder::before(phi);
        let phis = Provenance::unknown(phi.module()).parts().map(|model| b.phi(model.ty()));
        let merged = Provenance::of_parts(phis.map(|phi| phi.value()));
        self.known.insert(phi.value(), merged);
        for (pointer, block) in phi.incoming() {
            let parts = self.of(pointer).parts();
            phis.iter().zip(parts).for_each(|(phi, part)| phi.add_incoming(part, block));
        }
        merged
    }

    fn of_slot(&self, slot: Inst<'m>) -> Provenance<'m> {
        let (b, ty) = (self.beside(slot.value()), slot.allocated_type());
        let count = b.resize(slot.operand(0), b.module().int_type(64), false);
        let is_array = matches!(ty.kind(), TypeKind::Array(..)) || count.as_uint() != Some(1);
        let kind = if is_array { "private array" } else { "private variable" };
        let size = b.mul(count, count.ty().const_int(ty.size() as i64));
        self.whole(kind, &PrivateVariable::of(slot).name, size)
    }

    fn of_heap_block(&self, call: Inst<'m>) -> Provenance<'m> {
        let (b, nothing) =
            (self.beside(call.value()), Provenance::within(call.module(), Object::NOTHING));
        let (has_failed, nothing) = (b.is_zero(call.value()), nothing.parts());
        let block = self.whole("block of the heap", "", call.operand(0)).parts();
        Provenance::of_parts([0, 1, 2].map(|at| b.select(has_failed, nothing[at], block[at])))
    }

    fn of_variable(&self, variable: Variable<'m>) -> Provenance<'m> {
        let (module, ty) = (variable.module(), variable.value_type());
        let name = variable.metadata(SOURCE_NAME).and_then(|node| node.operand(0)?.as_text());
        let whole = |kind, size| self.whole(kind, &name.clone().unwrap_or_default(), size);
        let size = if ty.is_sized() { ty.size() } else { 0 };
        match Local::of(variable).map(|local| local.storage) {
            // One that the source does not have is the base of all local arguments.
            Some(Storage::Dynamic) if has_address(variable.value()) && name.is_some() => {
                whole("dynamic local array", self.of_argument(self.function.params().len()).size)
            }
            _ if size == 0 => Provenance::unknown(module),
            Some(_) => whole("local variable", module.const_i64(size as i64)),
            None if variable.is_read_only() => whole("constant", module.const_i64(size as i64)),
            None => whole("variable", module.const_i64(size as i64)),
        }
    }

    fn of_param(&self, param: Value<'m>, index: usize) -> Provenance<'m> {
        match self.function.param_attributes(index).ty("byval") {
            _ if self.reporter.is_in_kernel() => self.of_argument(index),
            Some(ty) => {
                self.whole("parameter", &param.name(), param.module().const_i64(ty.size() as i64))
            }
            None => self.recover(param),
        }
    }

    /// The start of one of [`Group::objects`].
    fn of_argument(&self, index: usize) -> Provenance<'m> {
        let b = &Builder::before(self.start);
        let all = self.reporter.field(b, offset_of!(Group, objects));
        let all = b.read(b.module().pointer_type(0), all);
        describe(b, b.advance(all, (index * size_of::<Object>()) as i64), b.module().const_i64(0))
    }

    /// The start of an object.
    fn whole(&self, kind: &str, name: &str, size: Value<'m>) -> Provenance<'m> {
        let name = match name {
            "" => format!("a {kind}"),
            name => format!("the {kind} '{name}'"),
        };
        Provenance { offset: size.ty().zero(), size, name: self.reporter.texts.string(&name) }
    }

    /// For a pointer that was computed from the address of another.
    fn near(&mut self, base: Value<'m>, pointer: Value<'m>) -> Provenance<'m> {
        let (provenance, b) = (self.of(base), &self.beside(pointer));
        provenance.advanced(b, b.sub(address(b, pointer), address(b, base)))
    }

    fn recover(&self, pointer: Value<'m>) -> Provenance<'m> {
        let (unknown, b) = (Provenance::unknown(pointer.module()), &self.beside(pointer));
        if !has_address(pointer) {
            return unknown;
        }
        let address = address(b, pointer);
        let object =
            self.reporter.report(b, SanitizerEvent::Recover, None, address, unknown.parts());
        let start = b.read(address.ty(), b.advance(object, offset_of!(Object, start) as i64));
        describe(b, object, b.sub(address, start))
    }
}

/// Reads an [`Object`].
fn describe<'m>(b: &Builder<'m>, object: Value<'m>, offset: Value<'m>) -> Provenance<'m> {
    let size = b.read(offset.ty(), b.advance(object, offset_of!(Object, size) as i64));
    let name = b.read(object.ty(), b.advance(object, offset_of!(Object, name) as i64));
    Provenance { offset, size, name }
}

pub(crate) fn address<'m>(b: &Builder<'m>, pointer: Value<'m>) -> Value<'m> {
    b.cast(Opcode::PtrToInt, pointer, b.module().int_type(64))
}

/// The narrow pointers of an AMD GPU are offsets, of which 0 is a valid one.
pub(crate) fn has_address(pointer: Value) -> bool {
    pointer.ty().size() == 8
}

fn is_from_built_in(value: Value) -> bool {
    value.as_inst().and_then(Inst::callee).is_some_and(|callee| callee.is_declaration())
}

/// What an integer is made of.
#[derive(Clone, Copy)]
enum Integer<'m> {
    Number,
    /// The address of this pointer, and numbers.
    Address(Value<'m>),
    Mixture,
}

impl<'m> Integer<'m> {
    fn of(value: Value<'m>, depth: u32) -> Self {
        use {Integer::*, Opcode::*};
        let operands = || [0, 1].map(|index| Integer::of(value.operand(index), depth - 1));
        match value.operation() {
            Some(PtrToInt) if has_address(value.operand(0)) => Address(value.operand(0)),
            Some(Add | Sub | And | Or) if depth == 0 => Mixture,
            Some(operation @ (Add | Sub | And | Or)) => match operands() {
                [left, Number] => left,
                [Number, right] if operation != Sub => right,
                _ => Mixture,
            },
            _ => Number,
        }
    }
}
