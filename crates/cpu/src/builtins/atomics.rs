//! OpenCL's atomic functions as LLVM's atomic instructions. Every order and
//! scope gets the strongest, which on a CPU costs the same for all but plain stores.

use lanefold_ir::{AtomicFunction, Patterns};
use lanefold_llvm::{AtomicOp, Builder, Function, IntPredicate, Ordering};

const ORDER: Ordering = Ordering::SequentiallyConsistent;

pub(super) fn emit<'m>(atomic: AtomicFunction, b: &Builder<'m>, function: Function<'m>) {
    let (module, params) = (b.module(), function.params());
    let (address, result) = (params[0], function.value_type().return_type());
    let update = |op, value| b.atomic_update(op, address, value, ORDER).value();
    let store = |value| {
        b.store(value, address).set_ordering(ORDER);
        None
    };
    b.ret(match atomic {
        AtomicFunction::Update(op) => Some(update(op, params[1])),
        AtomicFunction::Step(by) => Some(update(AtomicOp::Add, result.const_int(by))),
        AtomicFunction::Load => {
            let load = b.load(result, address);
            load.set_ordering(ORDER);
            Some(load.value())
        }
        AtomicFunction::Store => store(params[1]),
        AtomicFunction::CompareExchange => {
            Some(b.extract_value(b.compare_exchange(address, params[1], params[2]).value(), 0))
        }
        AtomicFunction::CompareExchangeInPlace => {
            let word = module.int_type(params[2].ty().bits() as u32);
            let outcome =
                b.compare_exchange(address, b.read(word, params[1]), b.bitcast(params[2], word));
            let matched = b.extract_value(outcome.value(), 1);
            let report_old = || {
                b.store(b.extract_value(outcome.value(), 0), params[1]);
                Vec::new()
            };
            b.either(matched, Vec::new, report_old);
            Some(matched)
        }
        AtomicFunction::TestAndSet => {
            let old = update(AtomicOp::Xchg, module.const_i32(1));
            Some(b.icmp(IntPredicate::Ne, old, old.ty().zero()))
        }
        AtomicFunction::Clear => store(module.const_i32(0)),
    });
}
