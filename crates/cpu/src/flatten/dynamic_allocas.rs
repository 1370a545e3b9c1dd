//! Gives the private arrays of a run-time size a stack within one array of a fixed size.
//!
//! ```text
//! %a = alloca i32, %n        start = align(top);  top = start + 4 * n;
//!                            if (top > sizeof stack) { report a fault; return; }
//!                            %a = stack + start
//! ```
//!
//! The thread's stack would not do: work-items share it, and it does not outlast a barrier. This one is
//! a private array like any other.

use lanefold_abi::group::Fault;
use lanefold_abi::limits::DYNAMIC_STACK_BYTES;
use lanefold_ir::{Patterns, Query, edit};
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value};

/// Keeps the stacks of neighbouring work-items from falling on the same sets of the cache.
const STAGGER_BYTES: u64 = 64;

pub(super) fn lower(kernel: Function) {
    let is_dynamic = |inst: &Inst| {
        inst.opcode() == Opcode::Alloca
            && (inst.allocated_size().is_none() || inst.block() != kernel.entry())
    };
    let (allocas, others): (Vec<_>, Vec<_>) = kernel.insts().into_iter().partition(is_dynamic);
    let stack = allocas.iter().map(|it| it.alignment()).max().map(|it| Stack::new(kernel, it));
    for inst in others {
        let b = &Builder::before(inst);
        match (inst.intrinsic_name().as_deref(), &stack) {
            (Some("llvm.stacksave"), Some(stack)) => inst.replace_with(stack.save(b, inst)),
            (Some("llvm.stacksave"), None) => inst.replace_with(inst.ty().zero()),
            (Some("llvm.stackrestore"), _) => {
                stack.iter().for_each(|stack| stack.restore(b, inst.operand(0)));
                inst.erase();
            }
            _ => {}
        }
    }
    let Some(stack) = stack else { return };
    allocas.into_iter().for_each(|alloca| stack.push(alloca));
}

struct Stack<'m> {
    bytes: Value<'m>,
    /// The slot that holds how many are in use.
    top: Value<'m>,
}

impl<'m> Stack<'m> {
    fn new(kernel: Function<'m>, alignment: u64) -> Self {
        let (module, insts) = (kernel.module(), kernel.entry().insts());
        let b = Builder::before(insts[0]);
        let bytes = b.alloca(module.int_type(8).array(DYNAMIC_STACK_BYTES + STAGGER_BYTES));
        bytes.set_alignment(alignment);
        let top = b.alloca(module.int_type(64)).value();
        b.store(module.const_i64(0), top);
        // The other slots must stay in the entry block, which a push may split.
        let is_fixed = |it: &Inst| it.opcode() == Opcode::Alloca && it.allocated_size().is_some();
        insts.into_iter().filter(is_fixed).for_each(|slot| slot.move_before(bytes));
        Stack { bytes: bytes.value(), top }
    }

    fn used(&self, b: &Builder<'m>) -> Value<'m> {
        b.read(b.module().int_type(64), self.top)
    }

    /// The saved state is only ever restored, so the count serves as the pointer.
    fn save(&self, b: &Builder<'m>, call: Inst<'m>) -> Value<'m> {
        b.cast(Opcode::IntToPtr, self.used(b), call.ty())
    }

    fn restore(&self, b: &Builder<'m>, saved: Value<'m>) {
        b.store(b.cast(Opcode::PtrToInt, saved, b.module().int_type(64)), self.top);
    }

    fn push(&self, alloca: Inst<'m>) {
        let (module, before) = (alloca.module(), alloca.block());
        let onward = alloca.split_block_before();
        before.terminator().erase();
        let (b, number) = (&Builder::at_end(before), |it: u64| module.const_i64(it as i64));
        let (size, slack) = (alloca.allocated_type().size(), alloca.alignment() - 1);
        let count = b.resize(alloca.operand(0), module.int_type(64), false);
        let start = b.and(b.add(self.used(b), number(slack)), number(!slack));
        let end = b.add(start, b.mul(count, number(size)));
        // The first keeps the product from wrapping.
        let fits = b.and(
            b.icmp(IntPredicate::Ule, count, number(DYNAMIC_STACK_BYTES / size.max(1))),
            b.icmp(IntPredicate::Ule, end, number(DYNAMIC_STACK_BYTES)),
        );
        let overflow = b.new_block();
        b.expect(fits, onward, overflow);
        b.move_to_end(overflow);
        edit::record_fault(b, Query::group_address(b), Fault::StackOverflow);
        b.ret(None);

        let b = Builder::before(alloca);
        b.store(end, self.top);
        let array = b.cast(Opcode::AddrSpaceCast, b.offset(self.bytes, start), alloca.ty());
        let is_marker =
            |it: &Inst| it.intrinsic_name().is_some_and(|it| it.starts_with("llvm.lifetime."));
        alloca.users().into_iter().filter(is_marker).for_each(Inst::erase);
        alloca.replace_with(array);
    }
}
