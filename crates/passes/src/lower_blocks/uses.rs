//! Finds where one function makes, passes on and consumes blocks.

use lanefold_llvm::{Function, Inst, IntPredicate, Opcode, Value};
use rustc_hash::FxHashSet;

use super::built_in::BlockBuiltin;
use super::origin::{Operation, block_copy_of, is_pointer};
use super::variables;
use crate::analysis::graph::{Nodes, reachable};
use crate::analysis::phi_web::is_choice;

/// An operand that must be traced to its origins.
#[derive(Clone, Copy)]
pub struct Consumer<'m> {
    pub inst: Inst<'m>,
    pub operand: usize,
    pub purpose: Purpose<'m>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'m> {
    Context,
    /// The invoke query, for those of its uses that are not calls.
    Address,
    /// A call through the invoke query.
    Call,
    BuiltIn(BlockBuiltin),
    /// An argument of this definition.
    Argument(Function<'m>),
    /// A comparison with null.
    NullTest,
}

impl<'m> Consumer<'m> {
    pub fn block(self) -> Value<'m> {
        self.inst.operand(self.operand)
    }
}

pub struct Uses<'m> {
    /// In the function's order, at most one for each instruction.
    pub consumers: Vec<Consumer<'m>>,
    /// The bind calls, and the copies and choices that may hold their results.
    pub bound: Nodes<Inst<'m>>,
    /// The invoke queries, likewise.
    pub queried: Nodes<Inst<'m>>,
    /// The pointers that the function returns.
    pub returned: Vec<Value<'m>>,
}

/// How functions pass blocks, as far as is known.
#[derive(Default)]
pub struct Marks<'m> {
    pub block_parameters: FxHashSet<(Function<'m>, usize)>,
    pub takers: FxHashSet<Function<'m>>,
    pub producers: FxHashSet<Function<'m>>,
    /// The producers whose result may come from a bind call, not just from a parameter or constant.
    pub binders: FxHashSet<Function<'m>>,
}

impl<'m> Uses<'m> {
    /// Promotes the variables that hold a function's blocks, and then finds the uses.
    pub fn expose(function: Function<'m>, marks: &Marks<'m>) -> Self {
        let Uses { consumers, bound, queried, mut returned } = Uses::of(function, marks);
        returned.retain(|_| marks.producers.contains(&function));
        let is_block =
            |call: &Inst<'m>| call.callee().is_some_and(|it| marks.producers.contains(&it));
        let results = function.insts().into_iter().filter(is_block);
        let made = bound.into_iter().chain(queried).chain(results).map(|inst| inst.value());
        let consumed = consumers.into_iter().map(Consumer::block);
        variables::promote_around(function, made.chain(consumed).chain(returned));
        Uses::of(function, marks)
    }

    pub fn of(function: Function<'m>, marks: &Marks<'m>) -> Self {
        let insts = function.insts();
        let results = |operation| {
            let is_result = |it: &Inst| Operation::of(it.value()) == Some(operation);
            carriers(insts.iter().copied().filter(is_result))
        };
        let returns = insts.iter().filter(|inst| inst.opcode() == Opcode::Ret);
        let mut uses = Uses {
            consumers: Vec::new(),
            bound: results(Operation::Bind),
            queried: results(Operation::GetInvoke),
            returned: returns.flat_map(|it| it.operands()).filter(|&it| is_pointer(it)).collect(),
        };
        let consumer = |&inst: &Inst<'m>| {
            let (operand, purpose) = uses.purpose_of(inst, marks)?;
            Some(Consumer { inst, operand, purpose })
        };
        uses.consumers = insts.iter().filter_map(consumer).collect();
        uses
    }

    fn purpose_of(&self, inst: Inst<'m>, marks: &Marks<'m>) -> Option<(usize, Purpose<'m>)> {
        let is_in = |set: &Nodes<_>, index| {
            inst.operand(index).as_inst().is_some_and(|operand| set.contains(&operand))
        };
        if inst.opcode() == Opcode::ICmp {
            let is_test = matches!(inst.predicate(), IntPredicate::Eq | IntPredicate::Ne);
            let block = (0..2).find(|&it| is_in(&self.bound, it) && inst.operand(1 - it).is_zero());
            return Some((block.filter(|_| is_test)?, Purpose::NullTest));
        }
        let called = inst.is_call().then(|| inst.operand_count() - 1)?;
        match Operation::of(inst.value()) {
            Some(Operation::Bind) => return None,
            Some(Operation::GetInvoke) => return Some((0, Purpose::Address)),
            Some(Operation::GetContext) => return Some((0, Purpose::Context)),
            None if is_in(&self.queried, called) => return Some((called, Purpose::Call)),
            None => {}
        }
        let callee = inst.callee()?;
        if let Some(built_in) = BlockBuiltin::spir(callee) {
            return Some((built_in.block_index(inst)?, Purpose::BuiltIn(built_in)));
        }
        if callee.is_declaration() || callee.value_type() != inst.called_type() {
            return None;
        }
        let is_block = |&index: &usize| {
            marks.block_parameters.contains(&(callee, index)) || is_in(&self.bound, index)
        };
        Some(((0..callee.params().len()).find(is_block)?, Purpose::Argument(callee)))
    }
}

/// Some instructions, and the copies and choices that may hold their values.
fn carriers<'m>(sources: impl Iterator<Item = Inst<'m>>) -> Nodes<Inst<'m>> {
    let passes_on = |user: &Inst| block_copy_of(user.value()).is_some() || is_choice(user.value());
    reachable(sources, |carrier| carrier.users().into_iter().filter(passes_on))
}
