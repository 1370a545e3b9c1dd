//! Basic blocks.

use std::fmt;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::ffi::*;
use crate::{Function, Global, Inst, Opcode, Value};

handle! {
    /// A basic block.
    Block(LLVMBasicBlockRef)
}

impl<'m> Block<'m> {
    /// The block as an operand.
    pub fn as_value(self) -> Value<'m> {
        Value::new(self.module, ffi!(LLVMBasicBlockAsValue(self.raw)))
    }

    /// The function that holds it.
    pub fn function(self) -> Function<'m> {
        Function(Global(Value::new(self.module, ffi!(LLVMGetBasicBlockParent(self.raw)))))
    }

    fn walk(self) -> impl Iterator<Item = Inst<'m>> {
        let all = list(ffi!(LLVMGetFirstInstruction(self.raw)), LLVMGetNextInstruction);
        all.map(move |raw| Inst(Value::new(self.module, raw)))
    }

    /// The instructions, as they are now.
    pub fn insts(self) -> Vec<Inst<'m>> {
        self.walk().collect()
    }

    /// The leading phis.
    pub fn phis(self) -> Vec<Inst<'m>> {
        self.walk().take_while(|inst| inst.opcode() == Opcode::Phi).collect()
    }

    /// The first instruction that is neither a phi nor a landing pad.
    pub fn first_insertion_point(self) -> Inst<'m> {
        let leads = |inst: &Inst| matches!(inst.opcode(), Opcode::Phi | Opcode::LandingPad);
        self.walk().find(|inst| !leads(inst)).expect("a finished block has a terminator")
    }

    /// The last instruction of a finished block.
    pub fn terminator(self) -> Inst<'m> {
        Inst(Value::new(self.module, ffi!(LLVMGetBasicBlockTerminator(self.raw))))
    }

    /// The target of each edge out. A conditional branch lists its true side first.
    pub fn successors(self) -> Vec<Block<'m>> {
        let end = self.terminator().raw;
        let successor = |index| Block::new(self.module, ffi!(LLVMGetSuccessor(end, index)));
        (0..ffi!(LLVMGetNumSuccessors(end))).map(successor).collect()
    }

    /// The source of each edge in, in no particular order.
    pub fn predecessors(self) -> Vec<Block<'m>> {
        self.as_value().users().into_iter().map(Inst::block).collect()
    }

    /// Moves it in front of another block of its function, which is not the entry.
    pub fn move_before(self, next: Block<'m>) {
        assert!(self.function() == next.function() && next != next.function().entry());
        ffi!(LLVMMoveBasicBlockBefore(self.raw, next.raw));
    }

    /// Makes this the entry block.
    pub fn move_to_front(self) {
        let entry = self.function().entry();
        if entry != self {
            ffi!(LLVMMoveBasicBlockBefore(self.raw, entry.raw));
        }
    }

    /// Erases blocks that no other block branches to. Other uses of their values become `poison`;
    /// phis elsewhere that name them are the caller's to update.
    pub fn erase_all(blocks: &[Block]) {
        for block in blocks {
            block.module.detach(block.as_value().raw);
        }
        for inst in blocks.iter().flat_map(|block| block.walk()).filter(|inst| inst.is_used()) {
            inst.replace_uses_with(inst.ty().poison());
        }
    }
}

impl fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%{}", self.as_value().name())
    }
}
