//! Writes as inline PTX the accesses whose qualifiers the code generator would drop: cache operators,
//! and the system's scope on an atomic update.

use lanefold_ir::{Patterns, space};
use lanefold_llvm::{AtomicOp, Builder, Inst, Module, Opcode, Ordering, Type, Value};

use super::ordering::AtomicScope;
use crate::frontends::hip::annotations::{ANNOTATION, OPERATOR_PREFIX};

/// The first generation whose atomics have scopes.
const PASCAL: u32 = 60;

/// For the CPU, where the accesses are right without them.
pub(super) fn drop_cache_operators(module: &Module) {
    for call in module.intrinsic_calls(ANNOTATION) {
        call.replace_with(call.operand(0));
    }
}

/// Atomic updates must be relaxed by now.
pub(super) fn write_as_assembly(module: &Module, generation: u32) {
    for access in module.insts() {
        let space = access.address().and_then(|address| address.ty().address_space());
        if !matches!(space, Some(space::GENERIC | space::GLOBAL)) {
            continue;
        }
        if let Some(operator) = cache_operator(access) {
            with_cache_operator(access, &operator);
        } else if access.opcode() == Opcode::AtomicRMW
            && generation >= PASCAL
            && AtomicScope::of(access) == AtomicScope::System
        {
            update_for_system(access, if space == Some(space::GLOBAL) { ".global" } else { "" });
        }
    }
}

fn cache_operator(access: Inst) -> Option<String> {
    let call = access.address()?.as_inst().filter(|_| access.is_volatile())?;
    call.intrinsic_name().filter(|name| name == ANNOTATION)?;
    let text = call.operand(1).as_variable()?.initializer()?.as_text()?;
    text.strip_prefix(OPERATOR_PREFIX).map(String::from)
}

/// The header moves integers of up to 64 bits, and vectors of four words.
fn with_cache_operator(access: Inst, operator: &str) {
    let (b, module, ty) = (Builder::before(access), access.module(), access.accessed_type());
    let (element, count) = ty.lanes();
    let (Some(bits @ (8 | 16 | 32 | 64)), 1 | 4) = (element.int_bits(), count) else { return };
    let register = module.int_type(bits.max(16));
    let address = access.address().expect("it is an access");
    let operands = (0..count).map(|at| format!("${at}")).collect::<Vec<_>>().join(", ");
    let (shape, operands) =
        if count == 1 { ("", operands) } else { (".v4", format!("{{{operands}}}")) };
    let constraints = |prefix| {
        format!("{prefix}{},", constraint(register)).repeat(count as usize) + "l,~{memory}"
    };

    if access.opcode() == Opcode::Store {
        let value = access.operand(0);
        let mut args: Vec<_> = match count {
            1 => vec![b.resize(value, register, false)],
            _ => b.scalars(value),
        };
        args.push(address);
        let text = format!("st.global.{operator}{shape}.b{bits} [${count}], {operands};");
        b.assembly(&text, &constraints(""), module.void_type(), &args);
        return access.erase();
    }
    let text = format!("ld.global.{operator}{shape}.b{bits} {operands}, [${count}];");
    let result = if count == 1 { register } else { module.struct_type(&[register; 4], false) };
    let loaded = b.assembly(&text, &constraints("="), result, &[address]).value();
    access.replace_with(match count {
        1 => b.resize(loaded, ty, false),
        _ => b.assemble(ty, &mut b.scalars(loaded).into_iter()),
    });
}

fn update_for_system(update: Inst, space: &str) {
    let (b, module, ty) = (Builder::before(update), update.module(), update.ty());
    let (operation, bits) = (update.atomic_op(), ty.bits());
    let name = match (operation, bits) {
        (AtomicOp::Add | AtomicOp::Sub, 32 | 64) => "add.u",
        (AtomicOp::FAdd, 32 | 64) if ty.is_scalar() => "add.f",
        (AtomicOp::Xchg, 32 | 64) if ty.address_space().is_none() => "exch.b",
        (AtomicOp::And, 32 | 64) => "and.b",
        (AtomicOp::Or, 32 | 64) => "or.b",
        (AtomicOp::Xor, 32 | 64) => "xor.b",
        (AtomicOp::Min, 32 | 64) => "min.s",
        (AtomicOp::Max, 32 | 64) => "max.s",
        (AtomicOp::UMin, 32 | 64) => "min.u",
        (AtomicOp::UMax, 32 | 64) => "max.u",
        (AtomicOp::UIncWrap, 32) => "inc.u",
        (AtomicOp::UDecWrap, 32) => "dec.u",
        // The code generator has instructions for these, but again only for the device.
        (AtomicOp::Xchg, 32 | 64) => return expand_to_cas_loop(update, None),
        (AtomicOp::FAdd, _) => return expand_to_cas_loop(update, Some(Opcode::FAdd)),
        (AtomicOp::And, _) => return expand_to_cas_loop(update, Some(Opcode::And)),
        (AtomicOp::Or, _) => return expand_to_cas_loop(update, Some(Opcode::Or)),
        (AtomicOp::Xor, _) => return expand_to_cas_loop(update, Some(Opcode::Xor)),
        // For the rest it makes such a loop by itself.
        _ => return,
    };
    let word = module.int_type(bits as u32);
    let operand = b.bitcast(update.operand(1), word);
    let operand = if operation == AtomicOp::Sub { b.sub(word.zero(), operand) } else { operand };
    let text = format!("atom.sys{space}.{name}{bits} $0, [$1], $2;");
    let constraints = format!("={0},l,{0},~{{memory}}", constraint(word));
    let old = b.assembly(&text, &constraints, word, &[update.operand(0), operand]).value();
    update.replace_with(b.bitcast(old, ty));
}

/// Makes a loop of compare-exchanges, which keep their scope. With no opcode, the operand is stored.
fn expand_to_cas_loop<'m>(update: Inst<'m>, opcode: Option<Opcode>) {
    let (address, operand, ty) = (update.operand(0), update.operand(1), update.ty());
    let word = if opcode.is_some() { update.module().int_type(ty.bits() as u32) } else { ty };
    let start = update.block();
    let end = update.split_block_before();
    let attempt = start.terminator().split_block_before();
    attempt.terminator().erase();

    let b = Builder::at_end(attempt);
    let expected = b.phi(word);
    let combine = |opcode| b.binary(opcode, b.bitcast(expected.value(), ty), operand);
    let new: Value = b.bitcast(opcode.map_or(operand, combine), word);
    let exchange = b.compare_exchange(address, expected.value(), new);
    exchange.set_ordering(Ordering::Monotonic);
    let found = b.extract_value(exchange.value(), 0);
    expected.add_incoming(word.zero(), start);
    expected.add_incoming(found, attempt);
    let old = b.bitcast(found, ty);
    b.branch(b.extract_value(exchange.value(), 1), end, attempt);
    update.replace_with(old);
}

/// The letter for a register that holds an integer.
fn constraint(ty: Type) -> char {
    match ty.bits() {
        16 => 'h',
        32 => 'r',
        _ => 'l',
    }
}
