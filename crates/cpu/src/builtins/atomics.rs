//! OpenCL's atomic functions, of versions 1 and 2, as LLVM's atomic instructions. Every order and
//! scope gets the strongest, which on a CPU costs the same for all but plain stores.

use lanefold_llvm::{AtomicOp, Builder, Function, IntPredicate, Ordering, Type, TypeKind};

use super::Name;
use crate::emit::Patterns;

const ORDER: Ordering = Ordering::SequentiallyConsistent;

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Update(AtomicOp),
    Step(i64),
    Load,
    Store,
    /// Takes the expected value, and returns the old one.
    CompareExchange,
    /// Takes the address of the expected value, updates that, and returns whether it matched.
    CompareExchangeInPlace,
    TestAndSet,
    Clear,
}

impl Operation {
    pub fn named(name: Name, declaration: Function) -> Option<Operation> {
        use Operation::*;
        let verb = name.base.strip_prefix("atomic_").or(name.base.strip_prefix("atom_"))?;
        let verb = verb.strip_suffix("_explicit").unwrap_or(verb);
        let (params, result) =
            (declaration.value_type().params(), declaration.value_type().return_type());
        let is_float = result.kind() == TypeKind::Float;
        // The operand's type is the last before any `memory_order`.
        let is_unsigned = name.params.split("12memory_").next()?.ends_with(['j', 'm']);
        let operation = match verb.strip_prefix("fetch_").unwrap_or(verb) {
            "add" => Update(if is_float { AtomicOp::FAdd } else { AtomicOp::Add }),
            "sub" => Update(if is_float { AtomicOp::FSub } else { AtomicOp::Sub }),
            "min" if is_float => Update(AtomicOp::FMin),
            "max" if is_float => Update(AtomicOp::FMax),
            "min" => Update(if is_unsigned { AtomicOp::UMin } else { AtomicOp::Min }),
            "max" => Update(if is_unsigned { AtomicOp::UMax } else { AtomicOp::Max }),
            "and" if !is_float => Update(AtomicOp::And),
            "or" if !is_float => Update(AtomicOp::Or),
            "xor" if !is_float => Update(AtomicOp::Xor),
            "xchg" | "exchange" => Update(AtomicOp::Xchg),
            "inc" => Step(1),
            "dec" => Step(-1),
            "load" => Load,
            "store" | "init" => Store,
            "cmpxchg" => CompareExchange,
            "compare_exchange_strong" | "compare_exchange_weak" => CompareExchangeInPlace,
            "flag_test_and_set" => TestAndSet,
            "flag_clear" => Clear,
            _ => return None,
        };
        (!name.params.is_empty() && operation.fits(result, &params)).then_some(operation)
    }

    fn fits(self, result: Type, params: &[Type]) -> bool {
        let is_pointer = |ty: &Type| ty.address_space().is_some();
        let is_word =
            |ty: &Type| ty.is_scalar() && !is_pointer(ty) && matches!(ty.bits(), 16 | 32 | 64);
        let is_integer = is_word(&result) && result.int_bits().is_some();
        let Some((address, rest)) = params.split_first() else { return false };
        is_pointer(address)
            && match (self, rest) {
                (Operation::Update(_), [value, ..]) => is_word(value) && *value == result,
                (Operation::Step(_), []) => is_integer,
                (Operation::Load, _) => is_word(&result),
                (Operation::Store, [value, ..]) => is_word(value) && result.is_void(),
                (Operation::CompareExchange, [old, new]) => {
                    is_integer && *old == result && *new == result
                }
                (Operation::CompareExchangeInPlace, [old, new, ..]) => {
                    is_pointer(old) && is_word(new) && result.int_bits() == Some(1)
                }
                (Operation::TestAndSet, _) => result.int_bits() == Some(1),
                (Operation::Clear, _) => result.is_void(),
                _ => false,
            }
    }

    pub fn emit<'m>(self, b: &Builder<'m>, function: Function<'m>) {
        let (module, params) = (b.module(), function.params());
        let (address, result) = (params[0], function.value_type().return_type());
        let update = |op, value| b.atomic_update(op, address, value, ORDER).value();
        let store = |value| {
            b.store(value, address).set_ordering(ORDER);
            None
        };
        b.ret(match self {
            Operation::Update(op) => Some(update(op, params[1])),
            Operation::Step(by) => Some(update(AtomicOp::Add, result.const_int(by))),
            Operation::Load => {
                let load = b.load(result, address);
                load.set_ordering(ORDER);
                Some(load.value())
            }
            Operation::Store => store(params[1]),
            Operation::CompareExchange => {
                Some(b.extract_value(b.compare_exchange(address, params[1], params[2]).value(), 0))
            }
            Operation::CompareExchangeInPlace => {
                let word = module.int_type(params[2].ty().bits() as u32);
                let outcome = b.compare_exchange(
                    address,
                    b.read(word, params[1]),
                    b.bitcast(params[2], word),
                );
                let matched = b.extract_value(outcome.value(), 1);
                let report_old = || {
                    b.store(b.extract_value(outcome.value(), 0), params[1]);
                    Vec::new()
                };
                b.either(matched, Vec::new, report_old);
                Some(matched)
            }
            Operation::TestAndSet => {
                let old = update(AtomicOp::Xchg, module.const_i32(1));
                Some(b.icmp(IntPredicate::Ne, old, old.ty().zero()))
            }
            Operation::Clear => store(module.const_i32(0)),
        });
    }
}
