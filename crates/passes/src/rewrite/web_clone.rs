//! Clones a [web](crate::analysis::phi_web) of phis and selects for other values.
//!
//! ```text
//! %p = select i1 %c, ptr @a, ptr @b   =>   %v = select i1 %c, i64 %for_a, i64 %for_b
//! ```

use lanefold_llvm::{Builder, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::graph::{Nodes, reachable};
use crate::analysis::phi_web::{CopyOf, choices, is_choice, original};

/// The clones of phis and selects under one mapping of leaves.
pub struct WebCloner<'m> {
    ty: Type<'m>,
    copy_of: CopyOf,
    clones: FxHashMap<Value<'m>, Value<'m>>,
}

impl<'m> WebCloner<'m> {
    /// A cloner whose clones have this type.
    pub fn new(ty: Type<'m>, copy_of: CopyOf) -> Self {
        WebCloner { ty, copy_of, clones: FxHashMap::default() }
    }

    /// A value that is `of_leaf(leaf)` whenever `root` is `leaf`. What stands for a leaf must be
    /// available wherever the leaf is; `None` stands for poison.
    pub fn clone_web(
        &mut self,
        root: Value<'m>,
        mut of_leaf: impl FnMut(Value<'m>) -> Option<Value<'m>>,
    ) -> Value<'m> {
        // Choices may form cycles, so each is made empty and filled in afterwards.
        let mut unfilled = Vec::new();
        let result = self.start(root, &mut of_leaf, &mut unfilled);
        while let Some((choice, clone)) = unfilled.pop() {
            for (index, input) in choices(choice.value()).into_iter().flatten().enumerate() {
                let input = self.start(input, &mut of_leaf, &mut unfilled);
                match choice.opcode() {
                    Opcode::Phi => clone.add_incoming(input, choice.incoming_block(index)),
                    _ => clone.set_operand(index + 1, input),
                }
            }
        }
        result
    }

    fn start(
        &mut self,
        value: Value<'m>,
        of_leaf: &mut impl FnMut(Value<'m>) -> Option<Value<'m>>,
        unfilled: &mut Vec<(Inst<'m>, Inst<'m>)>,
    ) -> Value<'m> {
        let (value, ty) = (original(value, self.copy_of), self.ty);
        let Some(choice) = value.as_inst().filter(|_| is_choice(value)) else {
            return of_leaf(value).unwrap_or(ty.poison());
        };
        *self.clones.entry(value).or_insert_with(|| {
            let clone = empty_like(choice, ty);
            unfilled.push((choice, clone));
            clone.value()
        })
    }
}

fn empty_like<'m>(choice: Inst<'m>, ty: Type<'m>) -> Inst<'m> {
    let builder = Builder::before(choice);
    if choice.opcode() == Opcode::Phi {
        return builder.phi(ty);
    }
    // A select of constants alone would fold.
    let hole = builder.freeze(ty.poison());
    let select = builder.select(choice.operand(0), hole, hole);
    hole.as_inst().into_iter().for_each(Inst::erase);
    select.as_inst().expect("a select of an instruction does not fold")
}

/// Erases those of some instructions that only others of them use, even in a cycle.
pub fn erase_unused(insts: &[Inst]) {
    let insts: Nodes<_> = insts.iter().copied().filter(|inst| !inst.is_erased()).collect();
    let is_used_elsewhere = |inst: &Inst| inst.users().iter().any(|user| !insts.contains(user));
    let used = reachable(insts.iter().copied().filter(is_used_elsewhere), |inst| {
        inst.operands().filter_map(Value::as_inst).filter(|operand| insts.contains(operand))
    });
    insts.difference(&used).for_each(|inst| inst.erase());
}
