//! OpenCL's atomic functions, of versions 1 and 2.

use lanefold_llvm::{AtomicOp, Function, Type, TypeKind};

use crate::mangling::Name;

/// What an atomic function does.
#[derive(Clone, Copy, PartialEq, Debug)]
#[allow(missing_docs)]
pub enum AtomicFunction {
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

impl AtomicFunction {
    pub(super) fn named(name: Name, declaration: Function) -> Option<AtomicFunction> {
        use AtomicFunction::*;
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
                (AtomicFunction::Update(_), [value, ..]) => is_word(value) && *value == result,
                (AtomicFunction::Step(_), []) => is_integer,
                (AtomicFunction::Load, _) => is_word(&result),
                (AtomicFunction::Store, [value, ..]) => is_word(value) && result.is_void(),
                (AtomicFunction::CompareExchange, [old, new]) => {
                    is_integer && *old == result && *new == result
                }
                (AtomicFunction::CompareExchangeInPlace, [old, new, ..]) => {
                    is_pointer(old) && is_word(new) && result.int_bits() == Some(1)
                }
                (AtomicFunction::TestAndSet, _) => result.int_bits() == Some(1),
                (AtomicFunction::Clear, _) => result.is_void(),
                _ => false,
            }
    }
}
