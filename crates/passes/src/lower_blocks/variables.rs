//! Turns the local variables that hold blocks into SSA values.
//!
//! A variable is a pointer-sized *slot* of an `alloca` whose address does not escape: all of it, or
//! a field at a constant offset. Other variables and fields stay in memory.

use indexmap::{IndexMap, IndexSet};
use lanefold_llvm::{Builder, Function, Inst, Opcode, Use, Value};

use super::origin::{block_copy_of, is_pointer};
use crate::analysis::address::is_alloca;
use crate::analysis::phi_web::{base_and_offset, choices, is_choice, pointer_copy_of};

/// Promotes every slot that one of the seeds may pass through, before or after.
pub fn promote_around<'m>(function: Function<'m>, seeds: impl IntoIterator<Item = Value<'m>>) {
    let mut frames = IndexMap::new();
    let mut slots = IndexMap::new();
    let mut values: IndexSet<_> = seeds.into_iter().collect();
    for index in 0.. {
        let Some(&value) = values.get_index(index) else { break };
        if value.is_constant() || !is_pointer(value) {
            continue;
        }
        values.extend(block_copy_of(value));
        values.extend(choices(value).unwrap_or_default());
        let mut accesses = Vec::from_iter(value.as_inst().filter(|it| it.opcode() == Opcode::Load));
        for Use { user, index } in value.uses() {
            if block_copy_of(user).is_some() || is_choice(user) {
                values.insert(user);
            } else if user.operation() == Some(Opcode::Store) && index == 0 {
                accesses.extend(user.as_inst());
            }
        }
        for address in accesses.into_iter().filter_map(Inst::address) {
            let (base, offset) = base_and_offset(address);
            if is_alloca(base) && !slots.contains_key(&(base, offset)) {
                let slot = frames.entry(base).or_insert_with(|| Accesses::of(base)).slot(offset);
                values.extend(slot.iter().map(|&access| moved_value(access)));
                slots.insert((base, offset), slot);
            }
        }
    }
    let slots = slots.values().filter(|accesses| !accesses.is_empty());
    let separate: Vec<_> = slots.map(|accesses| separate(function, accesses)).collect();
    if !separate.is_empty() {
        function.promote_to_registers(separate);
        frames.values().for_each(Accesses::erase_if_idle);
    }
}

/// What is done with an `alloca`, at constant offsets.
#[derive(Default)]
pub struct Accesses<'m> {
    /// The loads and stores, with their offsets.
    pub direct: Vec<(Inst<'m>, i64)>,
    /// The `alloca`, what derives addresses from it, and its lifetime markers.
    upkeep: Vec<Inst<'m>>,
    escapes: bool,
}

impl<'m> Accesses<'m> {
    pub fn of(alloca: Value<'m>) -> Self {
        let mut found = Accesses::default();
        let mut pointers = vec![(alloca, 0i64)];
        while let Some((pointer, offset)) = pointers.pop() {
            found.upkeep.extend(pointer.as_inst());
            for Use { user, index } in pointer.uses() {
                let step = user.gep_offsets().filter(|step| step.scaled.is_empty());
                let step = step.map(|it| it.constant).or(pointer_copy_of(user).map(|_| 0));
                match (user.as_inst(), step) {
                    (_, Some(step)) => pointers.push((user, offset.wrapping_add(step))),
                    (Some(inst), _) if moves_fixed_size(inst, index) => {
                        found.direct.push((inst, offset))
                    }
                    (Some(inst), _) if is_lifetime_marker(inst) => found.upkeep.push(inst),
                    _ => found.escapes = true,
                }
            }
        }
        found
    }

    /// The accesses of the slot at an offset, or none if they do not all move one whole pointer.
    fn slot(&self, offset: i64) -> Vec<Inst<'m>> {
        let Some(&(first, _)) = self.direct.iter().find(|&&(_, at)| at == offset) else {
            return Vec::new();
        };
        let end =
            |access: Inst, at: i64| at.saturating_add_unsigned(access.accessed_type().store_size());
        let mut overlapping = self.direct.clone();
        overlapping.retain(|&(access, at)| at < end(first, offset) && offset < end(access, at));
        let agrees = |&(access, at): &(Inst<'m>, i64)| {
            at == offset && access.accessed_type() == first.accessed_type()
        };
        if self.escapes || !overlapping.iter().all(agrees) {
            return Vec::new();
        }
        overlapping.into_iter().map(|(access, _)| access).collect()
    }

    fn erase_if_idle(&self) {
        if !self.escapes && self.direct.iter().all(|(access, _)| access.is_erased()) {
            self.upkeep.iter().rev().for_each(|inst| inst.erase());
        }
    }
}

pub fn is_lifetime_marker(inst: Inst) -> bool {
    inst.intrinsic_name()
        .is_some_and(|name| name == "llvm.lifetime.start" || name == "llvm.lifetime.end")
}

/// Whether an operand is the address of a load or store of a fixed size.
fn moves_fixed_size(inst: Inst, operand: usize) -> bool {
    matches!(inst.opcode(), Opcode::Load | Opcode::Store)
        && inst.address_index() == Some(operand)
        && inst.accessed_type().is_sized()
}

fn moved_value(access: Inst<'_>) -> Value<'_> {
    if access.opcode() == Opcode::Load { access.value() } else { access.operand(0) }
}

/// Moves a slot to an `alloca` of its own, in the plain form that LLVM can promote.
fn separate<'m>(function: Function<'m>, accesses: &[Inst<'m>]) -> Inst<'m> {
    let ty = accesses[0].accessed_type();
    let slot = Builder::at_start(function).alloca(ty);
    for &access in accesses {
        let builder = Builder::before(access);
        if access.opcode() == Opcode::Load {
            access.replace_with(builder.load(ty, slot.value()).value());
        } else {
            builder.store(access.operand(0), slot.value());
            access.erase();
        }
    }
    slot
}
