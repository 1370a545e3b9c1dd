//! Inlines the functions whose PTX acts on their caller. Libraries of long arithmetic wrap `add.cc` and `addc` in a
//! function each, and count on their being inlined. Likewise, `exit` ends a thread only where it stands in the kernel.

use lanefold_llvm::{Function, Module};
use lanefold_passes::analysis::calls::callees_first;

use crate::statements;
use crate::syntax::{self, Instruction, Statement};

/// A recursive function is inlined once, and its `exit` is refused later.
pub fn bring_together(module: &Module) {
    for function in callees_first(module.definitions()) {
        if function.is_kernel() || !acts_on_caller(function) {
            continue;
        }
        for call in function.calls().into_iter().filter(|call| call.function() != function) {
            _ = call.inline();
        }
        if !function.is_used() {
            function.erase();
        }
    }
}

fn acts_on_caller(function: Function) -> bool {
    let parsed = statements::in_order(function)
        .into_iter()
        .map(|it| syntax::parse(&statements::text_of(it)));
    let instructions: Vec<_> = (parsed.flatten().flatten())
        .filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction),
            _ => None,
        })
        .collect();
    let reads_carry = |it: &Instruction| matches!(it.name(), "addc" | "subc" | "madc");
    let writes_carry = |it: &Instruction| it.modifiers().any(|modifier| modifier == "cc");
    let chain: Vec<_> =
        instructions.iter().filter(|it| reads_carry(it) || writes_carry(it)).collect();
    chain.first().is_some_and(|it| reads_carry(it))
        || chain.last().is_some_and(|it| writes_carry(it))
        || instructions.iter().any(|it| it.name() == "exit")
}
