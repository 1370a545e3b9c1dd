//! Finds the pointers of a private array and classifies their uses.

use lanefold_llvm::{Inst, Opcode, Use, Value};
use rustc_hash::FxHashMap;

use super::{Access, AccessKind, Escape, EscapeReason, Offset, PrivateArray, is_null};
use crate::analysis::graph::{Nodes, post_order, reachable};

/// Offsets are 32-bit numbers with a sign.
const MAX_BYTES: u64 = i32::MAX as u64;

/// The intrinsics that return their pointer.
const IDENTITIES: [&str; 3] =
    ["llvm.launder.invariant.group", "llvm.strip.invariant.group", "llvm.ptr.annotation"];

/// What a use of one of the array's pointers is.
enum UseKind {
    Derivation,
    Access(AccessKind),
    Comparison,
    SizeQuery,
    Marker,
}

/// The array whose first slots are these allocas.
pub(super) fn from<'m>(
    allocas: &[Inst<'m>],
    is_uncaptured: &dyn Fn(Use<'m>) -> bool,
) -> Result<PrivateArray<'m>, Escape<'m>> {
    let pointers = connected_pointers(allocas);
    let (slots, derived): (Vec<_>, Vec<_>) =
        pointers.iter().partition(|pointer| pointer.opcode() == Opcode::Alloca);
    let described = describe(&pointers, &slots, &derived, is_uncaptured);
    described.map_err(|(at, reason)| Escape { slots, at, reason })
}

/// The allocas, and all that is tied to them by derivation, in either direction.
fn connected_pointers<'m>(allocas: &[Inst<'m>]) -> Nodes<Inst<'m>> {
    reachable(allocas.iter().copied(), |pointer| {
        let sources = sources(pointer).filter_map(Value::as_inst);
        let sources = sources.filter(|&it| it.opcode() == Opcode::Alloca || derives_pointer(it));
        pointer.users().into_iter().filter(|&user| derives_pointer(user)).chain(sources)
    })
}

/// Whether an instruction yields a pointer into the same object as its pointer operands.
fn derives_pointer(inst: Inst) -> bool {
    inst.ty().address_space().is_some()
        && match inst.opcode() {
            Opcode::GetElementPtr => inst.gep_offsets().is_some(),
            Opcode::BitCast => inst.operand(0).ty() == inst.ty(),
            Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select | Opcode::Freeze => true,
            _ => inst.intrinsic_name().is_some_and(|name| IDENTITIES.contains(&&*name)),
        }
}

/// The pointers that a pointer is derived from.
fn sources(pointer: Inst<'_>) -> impl Iterator<Item = Value<'_>> {
    let operands = match pointer.opcode() {
        Opcode::Alloca => 0..0,
        Opcode::Phi => 0..pointer.operand_count(),
        Opcode::Select => 1..3,
        _ => 0..1,
    };
    operands.map(move |index| pointer.operand(index))
}

fn describe<'m>(
    pointers: &Nodes<Inst<'m>>,
    slots: &[Inst<'m>],
    derived: &[Inst<'m>],
    is_uncaptured: &dyn Fn(Use<'m>) -> bool,
) -> Result<PrivateArray<'m>, (Inst<'m>, EscapeReason)> {
    let mut array = lay_out(slots)?;
    let is_foreign = |value: Value<'m>| match value.as_inst() {
        Some(inst) => !pointers.contains(&inst),
        None => !is_null(value) && !value.is_undefined(),
    };
    if let Some(&merge) = derived.iter().find(|&&pointer| sources(pointer).any(is_foreign)) {
        return Err((merge, EscapeReason::MergedWithOther));
    }
    array.derived = in_definition_order(derived);
    array.offsets = offsets(&array);

    let mut comparisons = Nodes::default();
    for pointer in pointers {
        for used in pointer.uses() {
            let inst = used.user.as_inst().expect("only instructions use an instruction");
            if inst.is_call() && is_uncaptured(used) {
                array.call_arguments.push(used);
                continue;
            }
            match use_kind(inst, used).map_err(|reason| (inst, reason))? {
                UseKind::Derivation => {}
                UseKind::Access(kind) => {
                    let (offset, length) = (array.offset_of(pointer.value()), length(inst));
                    array.accesses.push(Access { inst, operand: used.index, kind, offset, length });
                }
                UseKind::Comparison if inst.operands().any(is_foreign) => {
                    return Err((inst, EscapeReason::ComparedWithOther));
                }
                UseKind::Comparison => _ = comparisons.insert(inst),
                UseKind::SizeQuery => array.size_queries.push(inst),
                UseKind::Marker => array.markers.push(inst),
            }
        }
    }
    array.comparisons = comparisons.into_iter().collect();
    Ok(array)
}

/// An array of these slots that has no uses yet.
fn lay_out<'m>(slots: &[Inst<'m>]) -> Result<PrivateArray<'m>, (Inst<'m>, EscapeReason)> {
    let (mut placed, mut end) = (Vec::new(), 0u64);
    for &slot in slots {
        let size = slot.allocated_size().filter(|_| slot.block() == slot.function().entry());
        let size = size.ok_or((slot, EscapeReason::NotFixed))?;
        let start = end.next_multiple_of(slot.alignment());
        end = start.saturating_add(size);
        if end > MAX_BYTES || slot.alignment() > MAX_BYTES {
            return Err((slot, EscapeReason::TooLarge));
        }
        placed.push((slot, start));
    }
    Ok(PrivateArray {
        slots: placed,
        size: end,
        alignment: slots.iter().map(|slot| slot.alignment()).fold(1, u64::max),
        derived: Vec::new(),
        accesses: Vec::new(),
        comparisons: Vec::new(),
        size_queries: Vec::new(),
        markers: Vec::new(),
        call_arguments: Vec::new(),
        offsets: FxHashMap::default(),
    })
}

fn use_kind(inst: Inst, used: Use) -> Result<UseKind, EscapeReason> {
    if let Some(address) = inst.address_index() {
        return match inst.opcode() {
            _ if used.index != address => Err(EscapeReason::Stored),
            _ if inst.is_volatile() => Err(EscapeReason::Volatile),
            _ if !inst.accessed_type().is_sized() => Err(EscapeReason::OtherUse),
            _ if inst.is_atomic() => Ok(UseKind::Access(AccessKind::Atomic)),
            Opcode::Load => Ok(UseKind::Access(AccessKind::Load)),
            _ => Ok(UseKind::Access(AccessKind::Store)),
        };
    }
    match inst.opcode() {
        _ if inst.is_call() && used.index >= inst.args().len() => Err(EscapeReason::PassedToCall),
        _ if derives_pointer(inst) => Ok(UseKind::Derivation),
        _ if inst.is_call() => use_kind_in_call(inst, used),
        Opcode::ICmp => Ok(UseKind::Comparison),
        Opcode::Ret => Err(EscapeReason::Returned),
        Opcode::PtrToInt | Opcode::PtrToAddr => Err(EscapeReason::ConvertedToInteger),
        _ => Err(EscapeReason::OtherUse),
    }
}

fn use_kind_in_call(call: Inst, used: Use) -> Result<UseKind, EscapeReason> {
    let transfer = |kind| match call.operand(3).is_zero() {
        true => Ok(UseKind::Access(kind)),
        false => Err(EscapeReason::Volatile),
    };
    match call.intrinsic_name().unwrap_or_default().as_str() {
        "llvm.memset" | "llvm.memset.inline" => transfer(AccessKind::Fill),
        "llvm.memcpy" | "llvm.memcpy.inline" | "llvm.memmove" => transfer(AccessKind::Copy),
        "llvm.objectsize" => Ok(UseKind::SizeQuery),
        "llvm.lifetime.start" | "llvm.lifetime.end" => Ok(UseKind::Marker),
        "llvm.invariant.start" | "llvm.invariant.end" => Ok(UseKind::Marker),
        "llvm.var.annotation" if used.index == 0 => Ok(UseKind::Marker),
        _ => Err(EscapeReason::PassedToCall),
    }
}

fn length(access: Inst) -> Offset {
    match access.is_call() {
        true => match access.operand(2).as_uint() {
            Some(bytes) => Offset::exactly(bytes as i64),
            None => Offset::of_product(access.operand(2), 1),
        },
        false => Offset::exactly(access.accessed_type().store_size() as i64),
    }
}

/// Sorts pointers after their sources, depth first. Only a phi or unreachable code closes a cycle.
fn in_definition_order<'m>(derived: &[Inst<'m>]) -> Vec<Inst<'m>> {
    post_order(derived.iter().copied(), |pointer| {
        let sources = sources(pointer).filter(move |_| pointer.opcode() != Opcode::Phi);
        sources.filter_map(Value::as_inst).filter(|source| source.opcode() != Opcode::Alloca)
    })
}

/// Pushes offsets from the slots and from null towards the uses, until none changes. An offset
/// changes only to a divisor of its modulus, which bounds the visits to each pointer.
fn offsets<'m>(array: &PrivateArray<'m>) -> FxHashMap<Value<'m>, Offset> {
    let through = |pointer: Inst, source: Offset| match pointer.opcode() {
        Opcode::GetElementPtr => source.advanced_by(pointer),
        _ => source,
    };
    let from_slots = array.slots.iter().map(|&(slot, at)| (slot, Offset::exactly(at as i64)));
    // An undefined pointer may be taken for any, so in a merge it adds nothing to the others.
    let has_no_base = |&&pointer: &&Inst| {
        sources(pointer).any(is_null) || sources(pointer).all(Value::is_undefined)
    };
    let from_null = array.derived.iter().filter(has_no_base);
    let from_null = from_null.map(|&pointer| (pointer, through(pointer, Offset::exactly(0))));

    let mut known = FxHashMap::<Value, Offset>::default();
    let mut arrivals: Vec<_> = from_slots.chain(from_null).collect();
    while let Some((pointer, arriving)) = arrivals.pop() {
        let offset = known.get(&pointer).map_or(arriving, |old| old.join(arriving));
        if known.insert(pointer.value(), offset) != Some(offset) {
            let users = pointer.users().into_iter().filter(|&user| derives_pointer(user));
            arrivals.extend(users.map(|user| (user, through(user, offset))));
        }
    }
    for pointer in &array.derived {
        known.entry(pointer.value()).or_insert(Offset::exactly(0));
    }
    known
}
