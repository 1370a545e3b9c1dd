//! Lets functions that stay calls, because they recurse, use ids, local variables, `printf` and traps.
//!
//! ```text
//! f(n)   { .. get_local_id(0) .. trap(); }        f(n, c) { .. c->local_id[0] .. c->has_trapped = 1; return; }
//! kernel { f(3); }                          =>    kernel  { c.local_id[0] = get_local_id(0);
//!                                                           f(3, &c); if (c.has_trapped) trap(); }
//! ```
//!
//! Only the kernel can answer a query, so it writes the answers to a private array, and passes that down.

use indexmap::{IndexMap, IndexSet};
use lanefold_ir::space::LOCAL;
use lanefold_ir::{Patterns, Query};
use lanefold_llvm::{Builder, Function, Global, Inst, Value};
use lanefold_passes::analysis::graph::reachable;
use lanefold_passes::analysis::references::symbols_in;
use lanefold_passes::rewrite::prototype::{append_context, irregular_call};
use lanefold_passes::rewrite::substitute;

const WORD_BYTES: u64 = 8;
/// A query has an answer for each dimension, and one for any other number.
const ANSWERS: u64 = 4;

/// What a callee needs of the kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need<'m> {
    Answers(Query),
    Variable(Global<'m>),
    TrapFlag,
}

/// What cannot be passed is left to be reported.
pub fn pass_context_to_callees(kernel: Function) {
    let module = kernel.module();
    let is_needy = |it: &Function| *it != kernel && !needs_of(*it).is_empty();
    let needy = with_callers(module.definitions().filter(is_needy), kernel);
    if needy.is_empty() || needy.iter().any(|&function| irregular_call(function).is_some()) {
        return;
    }
    let callees: Vec<_> =
        needy.into_iter().map(|old| append_context(old, &[module.pointer_type(0)])).collect();
    let traps = |it: &Function| needs_of(*it).contains(&Need::TrapFlag);
    let trapping = with_callers(callees.iter().copied().filter(traps), kernel);

    let layout = Layout::of(callees.iter().flat_map(|&callee| needs_of(callee)));
    let of_kernel = layout.fill(kernel);
    let context_of = |function: Function<'_>| function.params().len().wrapping_sub(1);
    for &callee in &callees {
        layout.read_in(callee, callee.params()[context_of(callee)]);
        for call in callee.calls() {
            let caller = call.function();
            let context =
                if caller == kernel { of_kernel } else { caller.params()[context_of(caller)] };
            call.set_operand(context_of(callee), context);
            if trapping.contains(&callee) {
                layout.leave_after_trap(call, context, caller == kernel);
            }
        }
    }
}

/// Some functions, and all but the kernel that call them.
fn with_callers<'m>(
    functions: impl Iterator<Item = Function<'m>>,
    kernel: Function<'m>,
) -> Vec<Function<'m>> {
    let callers = |function: Function<'m>| {
        function.calls().into_iter().map(Inst::function).filter(move |&it| it != kernel)
    };
    let found = reachable(functions, callers);
    kernel.module().definitions().filter(|function| found.contains(function)).collect()
}

fn needs_of(function: Function<'_>) -> IndexSet<Need<'_>> {
    let mut needs = IndexSet::new();
    for inst in function.insts() {
        let locals = symbols_in(inst.value()).into_iter().filter(|it| it.address_space() == LOCAL);
        needs.extend(locals.map(Need::Variable).chain(need_of_call(inst)));
    }
    needs
}

fn need_of_call<'m>(call: Inst<'m>) -> Option<Need<'m>> {
    use Query::*;
    match Query::of(call.callee()?) {
        // A callee cannot wait, and its private memory is not in the frame.
        Some(Barrier | Scratch | Frame | PrivateStart | PrivateEnd) => None,
        Some(query) => Some(Need::Answers(query)),
        None => (call.intrinsic_name()? == "llvm.trap").then_some(Need::TrapFlag),
    }
}

struct Layout<'m> {
    /// In words.
    starts: IndexMap<Need<'m>, u64>,
    words: u64,
}

impl<'m> Layout<'m> {
    fn of(needs: impl Iterator<Item = Need<'m>>) -> Self {
        let (mut starts, mut words) = (IndexMap::new(), 0);
        for need in IndexSet::<_>::from_iter(needs) {
            starts.insert(need, words);
            words += if matches!(need, Need::Answers(_)) { ANSWERS } else { 1 };
        }
        Layout { starts, words }
    }

    fn place(&self, b: &Builder<'m>, context: Value<'m>, need: Need<'m>) -> Value<'m> {
        b.advance(context, (self.starts[&need] * WORD_BYTES) as i64)
    }

    /// Makes the context at the start of the kernel.
    fn fill(&self, kernel: Function<'m>) -> Value<'m> {
        let (module, b) = (kernel.module(), &Builder::at_start(kernel));
        let context = b.alloca(module.int_type(64).array(self.words)).value();
        for &need in self.starts.keys() {
            let answer = |query: Query, at| query.ask(b, module.const_i32(at as i64));
            let words = match need {
                Need::Answers(query) => (0..ANSWERS).map(|at| answer(query, at)).collect(),
                Need::Variable(variable) => vec![variable.value()],
                Need::TrapFlag => vec![module.const_i64(0)],
            };
            let start = self.place(b, context, need);
            for (word, at) in words.into_iter().zip(0..) {
                b.store(word, b.advance(start, at * WORD_BYTES as i64));
            }
        }
        context
    }

    fn read_in(&self, callee: Function<'m>, context: Value<'m>) {
        let (module, entry) = (callee.module(), Builder::at_start(callee));
        substitute::in_function(callee, |symbol| {
            let need = Some(Need::Variable(symbol)).filter(|it| self.starts.contains_key(it))?;
            Some(entry.read(symbol.ty(), self.place(&entry, context, need)))
        });
        for call in callee.insts() {
            let Some(need) = need_of_call(call) else { continue };
            let b = &Builder::before(call);
            let place = self.place(b, context, need);
            if need == Need::TrapFlag {
                b.store(module.const_i64(1), place);
                let (b, _) = Builder::split_before(call);
                return_anything(&b);
                call.erase();
            } else {
                let (asked, last) = (call.operand(0), module.const_i32(ANSWERS as i64 - 1));
                let at = b.intrinsic("llvm.umin", asked.ty(), &[asked, last]).value();
                call.replace_with(b.read(call.ty(), b.element(place, at, WORD_BYTES)));
            }
        }
    }

    fn leave_after_trap(&self, call: Inst<'m>, context: Value<'m>, is_in_kernel: bool) {
        let next = call.next().expect("a call ends no block");
        let (module, (b, onward)) = (call.module(), Builder::split_before(next));
        let flag = b.read(module.int_type(64), self.place(&b, context, Need::TrapFlag));
        let trapped = b.new_block();
        b.expect(b.is_zero(flag), onward, trapped);
        b.move_to_end(trapped);
        if is_in_kernel {
            b.intrinsic("llvm.trap", module.void_type(), &[]);
        }
        return_anything(&b);
    }
}

fn return_anything(b: &Builder) {
    let function = b.block().function();
    let result = function.value_type().return_type();
    b.ret((!result.is_void()).then(|| result.zero()));
}
