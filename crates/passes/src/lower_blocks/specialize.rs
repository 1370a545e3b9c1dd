//! Copies a function that takes a block, once for each shape that it is given.
//!
//! ```text
//! define @apply(ptr %block)            define @apply.add(ptr %context)
//!                                 =>     %block = call @spir_block_bind(@add, 4, 4, %context)
//! call @apply(%b)                      call @apply.add(%context_of_b)
//! ```
//!
//! The copy has the original's type and makes the block anew, so it is lowered like any other
//! function. Unlike inlining, this ends on recursion, and callers share the copies.

use lanefold_llvm::{Builder, Function, Inst, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::fit;
use super::origin::{BlockOrigin, BlockShape};

#[derive(Default)]
pub struct Specializations<'m> {
    copies: FxHashMap<(Function<'m>, usize, BlockShape<'m>), Function<'m>>,
    /// Copies that have not been lowered yet.
    pub fresh: Vec<Function<'m>>,
    /// The functions that have been specialised or inlined somewhere.
    pub instantiated: FxHashSet<Function<'m>>,
    /// The former bodies of templates that have been changed for outside callers.
    spares: FxHashMap<Function<'m>, Function<'m>>,
}

impl<'m> Specializations<'m> {
    /// Keeps a function's present body for later copies.
    pub fn keep_spare(&mut self, function: Function<'m>) {
        self.spares.insert(function, private_copy(function));
    }

    /// The body to copy for a function.
    pub fn instantiate(&mut self, function: Function<'m>) -> Function<'m> {
        self.instantiated.insert(function);
        self.spares.get(&function).copied().unwrap_or(function)
    }

    /// Calls the copy for an origin's shape. `context` is the address, size and alignment.
    pub fn redirect(
        &mut self,
        call: Inst<'m>,
        callee: Function<'m>,
        index: usize,
        origin: BlockOrigin<'m>,
        context: [Value<'m>; 3],
    ) {
        let source = self.instantiate(callee);
        let copy = *self.copies.entry((callee, index, origin.shape)).or_insert_with(|| {
            let copy = private_copy(source);
            let block = origin.shape.function().map_or("null".into(), |it| it.name());
            copy.set_name(&format!("{}.{block}", callee.name()));
            bind_parameter(copy, index, origin);
            self.fresh.push(copy);
            copy
        });
        let argument = match origin.shape {
            BlockShape::Bound(_, None) => pack(call, context),
            _ => context[0],
        };
        call.set_operand(index, fit(&Builder::before(call), argument, call.operand(index).ty()));
        call.param_attributes(index).clear();
        call.set_called_operand(copy.value());
        call.clear_tail_marker();
    }
}

fn private_copy(function: Function<'_>) -> Function<'_> {
    let copy = function.duplicate();
    copy.internalize();
    copy
}

/// Makes a parameter the context of a block, and gives its users that block.
fn bind_parameter<'m>(function: Function<'m>, index: usize, origin: BlockOrigin<'m>) {
    let parameter = function.params()[index];
    // What was promised of the block does not hold of its context.
    function.param_attributes(index).clear();
    let uses = parameter.uses();
    let builder = Builder::at_start(function);
    let block = match (origin.shape, origin.bind) {
        (BlockShape::Bound(invoke, extent), Some(model)) => {
            let [context, size, alignment] = match extent.map(|it| it.map(|n| n as i64)) {
                Some(extent) => {
                    let [size, alignment] = extent.map(|n| function.module().const_i64(n));
                    [parameter, size, alignment]
                }
                None => unpack(&builder, parameter, model.operand(3).ty()),
            };
            let args = [invoke.value(), size, alignment, context].into_iter().zip(model.args());
            let args: Vec<_> = args.map(|(arg, like)| fit(&builder, arg, like.ty())).collect();
            builder.call_pointer(model.called_type(), model.called_operand(), &args).value()
        }
        (shape, _) => shape.function().map_or(parameter.ty().zero(), |invoke| invoke.value()),
    };
    let block = fit(&builder, block, parameter.ty());
    for (user, index) in uses.iter().filter_map(|it| Some((it.user.as_inst()?, it.index))) {
        user.set_operand(index, block);
    }
}

/// A context whose size is not constant is passed with its size and alignment, in a record.
fn record_type(context: Type<'_>) -> Type<'_> {
    let word = context.module().int_type(32);
    context.module().struct_type(&[context, word, word], false)
}

fn pack<'m>(call: Inst<'m>, context: [Value<'m>; 3]) -> Value<'m> {
    let ty = record_type(context[0].ty());
    let record = Builder::at_start(call.function()).alloca(ty);
    let builder = Builder::before(call);
    let add = |whole, (part, index)| builder.insert_value(whole, part, index);
    builder.store(context.into_iter().zip(0..).fold(ty.poison(), add), record.value());
    record.value()
}

fn unpack<'m>(builder: &Builder<'m>, record: Value<'m>, context: Type<'m>) -> [Value<'m>; 3] {
    let whole = builder.load(record_type(context), record).value();
    [0, 1, 2].map(|index| builder.extract_value(whole, index))
}
