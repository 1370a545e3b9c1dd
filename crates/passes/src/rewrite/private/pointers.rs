//! Rebuilds an array's pointers on a new base, with every offset multiplied by a *factor*.

use lanefold_llvm::{Builder, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::private::{PrivateArray, is_null};

/// The new pointer for each old one.
pub(super) struct Pointers<'m> {
    new_type: Type<'m>,
    rebuilt: FxHashMap<Value<'m>, Value<'m>>,
}

/// The integer type of offsets from a pointer.
pub(super) fn index_type(pointer: Value<'_>) -> Type<'_> {
    pointer.ty().module().int_type(pointer.ty().bits().min(64) as u32)
}

/// Computes the new address of each slot.
pub(super) fn place_slots<'m>(
    array: &PrivateArray<'m>,
    setup: &Builder<'m>,
    start: Value<'m>,
    factor: Value<'m>,
) -> Pointers<'m> {
    let place = |&(slot, offset): &(Inst<'m>, u64)| {
        (slot.value(), advance(setup, start, offset as i64, factor))
    };
    let rebuilt = array.slots.iter().map(place).collect();
    Pointers { new_type: start.ty(), rebuilt }
}

/// Points every use of the array at its new place, and erases the old pointers.
pub(super) fn rebuild<'m>(array: &PrivateArray<'m>, mut pointers: Pointers<'m>, factor: Value<'m>) {
    let operands = array.derived.iter().chain(&array.comparisons).flat_map(|inst| inst.operands());
    let zeros = operands.filter(|&operand| array.is_address_zero(operand));
    pointers.rebuilt.extend(zeros.map(|zero| (zero, pointers.new_type.zero())));
    for &old in &array.derived {
        let new = pointers.derive(old, factor);
        pointers.rebuilt.insert(old.value(), new);
    }
    for &old in array.derived.iter().filter(|old| old.opcode() == Opcode::Phi) {
        let phi = pointers.get(old.value()).as_inst().expect("a phi is rebuilt as a phi");
        for (value, block) in old.incoming() {
            phi.add_incoming(pointers.get(value), block);
        }
    }
    for &old in &array.comparisons {
        let (left, right) = (pointers.get(old.operand(0)), pointers.get(old.operand(1)));
        old.replace_with(Builder::before(old).icmp(old.predicate(), left, right));
    }
    for access in &array.accesses {
        if access.inst.is_call() {
            pointers.reissue(access.inst);
        } else {
            access.inst.set_operand(access.operand, pointers.get(access.pointer()));
            access.inst.set_metadata("noalias.addrspace", None);
        }
    }
    array.size_queries.iter().for_each(|&call| pointers.reissue(call));
    super::erase(array);
}

impl<'m> Pointers<'m> {
    fn get(&self, old: Value<'m>) -> Value<'m> {
        let ty = self.new_type;
        match self.rebuilt.get(&old) {
            Some(&new) => new,
            None if is_null(old) => old.strip_casts().const_cast(ty),
            // The pointer is undefined, or its own source in unreachable code.
            None => ty.undef(),
        }
    }

    fn derive(&self, old: Inst<'m>, factor: Value<'m>) -> Value<'m> {
        let builder = Builder::before(old);
        let source = |index| self.get(old.operand(index));
        match old.opcode() {
            Opcode::Phi => builder.phi(self.new_type).value(),
            Opcode::Select => builder.select(old.operand(0), source(1), source(2)),
            Opcode::Freeze => builder.freeze(source(0)),
            Opcode::GetElementPtr => scale_gep(&builder, old, source(0), factor),
            // A member's annotation is dropped, as the variable's is.
            _ => match old.intrinsic_name().filter(|name| name != "llvm.ptr.annotation") {
                Some(name) => builder.intrinsic(&name, self.new_type, &[source(0)]).value(),
                None => source(0),
            },
        }
    }

    /// Calls the overload of an intrinsic that takes the new pointers.
    fn reissue(&self, old: Inst<'m>) {
        if old.is_erased() {
            return;
        }
        let name = old.intrinsic_name().expect("only intrinsics take the array's pointers");
        let updated = |arg| self.rebuilt.get(&arg).copied().unwrap_or(arg);
        let args: Vec<_> = old.args().into_iter().map(updated).collect();
        let new = Builder::before(old).intrinsic(&name, old.ty(), &args);
        for index in 0..args.len() {
            if let Some(alignment) = old.param_attributes(index).number("align") {
                new.param_attributes(index).set_number("align", alignment);
            }
        }
        old.replace_with(new.value());
    }
}

fn scale_gep<'m>(
    builder: &Builder<'m>,
    old: Inst<'m>,
    base: Value<'m>,
    factor: Value<'m>,
) -> Value<'m> {
    let steps = old.gep_offsets().expect("the analysis admits only scalar GEPs");
    let (old_index_type, new_index_type) = (index_type(old.value()), factor.ty());
    let mut pointer = base;
    for (mut index, scale) in steps.scaled {
        if index.ty().bits() > old_index_type.bits() {
            index = builder.resize(index, old_index_type, true);
        }
        let stride = builder.mul(new_index_type.const_int(scale), factor);
        let index = builder.resize(index, new_index_type, true);
        pointer = builder.offset(pointer, builder.mul(index, stride));
    }
    advance(builder, pointer, steps.constant, factor)
}

fn advance<'m>(
    builder: &Builder<'m>,
    pointer: Value<'m>,
    bytes: i64,
    factor: Value<'m>,
) -> Value<'m> {
    match bytes {
        0 => pointer,
        _ => builder.offset(pointer, builder.mul(factor.ty().const_int(bytes), factor)),
    }
}
