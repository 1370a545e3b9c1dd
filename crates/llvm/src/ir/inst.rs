//! Instructions. A method for one kind of instruction panics on any other.

use llvm_sys::core::*;

use super::value::raw_values;
use crate::ffi::*;
use crate::{Block, CallingConvention, Function, IntPredicate, Opcode, Type, Value};

subtype! {
    /// An instruction.
    Inst: Value
}

impl<'m> Inst<'m> {
    /// What it does.
    pub fn opcode(self) -> Opcode {
        Opcode::from_raw(ffi!(LLVMGetInstructionOpcode(self.raw)))
    }

    #[track_caller]
    pub(crate) fn require(self, opcodes: &[Opcode]) {
        assert!(opcodes.contains(&self.opcode()), "{self:?} is none of {opcodes:?}");
    }

    /// The block that holds it.
    pub fn block(self) -> Block<'m> {
        Block::new(self.module, ffi!(LLVMGetInstructionParent(self.raw)))
    }

    /// The function that holds it.
    pub fn function(self) -> Function<'m> {
        self.block().function()
    }

    /// The next instruction of its block.
    pub fn next(self) -> Option<Inst<'m>> {
        assert!(!self.is_erased());
        Value::nullable(self.module, ffi!(LLVMGetNextInstruction(self.raw))).map(Inst)
    }

    /// Changes an operand. The caller answers for the types.
    pub fn set_operand(self, index: usize, value: Value<'m>) {
        assert!(index < self.operand_count());
        ffi!(LLVMSetOperand(self.raw, index as u32, value.raw));
    }

    /// Erases the instruction, if it is still there. Remaining uses become `poison`.
    pub fn erase(self) {
        if self.is_erased() {
            return;
        }
        if self.is_used() {
            self.replace_uses_with(self.ty().poison());
        }
        self.module.detach(self.raw);
    }

    /// Redirects its uses and erases it.
    pub fn replace_with(self, replacement: Value<'m>) {
        self.replace_uses_with(replacement);
        self.erase();
    }

    /// Whether it, or its block, has been erased.
    pub fn is_erased(self) -> bool {
        let block = ffi!(LLVMGetInstructionParent(self.raw));
        block.is_null() || ffi!(LLVMGetBasicBlockParent(block)).is_null()
    }

    /// Moves it in front of another instruction.
    pub fn move_before(self, next: Inst<'m>) {
        assert!(!self.is_erased() && !next.is_erased());
        ffi!(lf_move_before(self.raw, next.raw));
    }

    /// Moves this and all that follows to a new block, to which the old one then branches.
    pub fn split_block_before(self) -> Block<'m> {
        assert!(!self.is_erased() && self.opcode() != Opcode::Phi);
        Block::new(self.module, ffi!(lf_split_before(self.raw)))
    }

    /// Whether it may write memory, unwind or not return.
    pub fn has_side_effects(self) -> bool {
        ffi!(lf_has_side_effects(self.raw))
    }

    /// Whether it may read memory.
    pub fn reads_memory(self) -> bool {
        ffi!(lf_reads_memory(self.raw))
    }

    /// Whether running it where the program would not is harmless.
    pub fn is_speculatable(self) -> bool {
        !self.is_erased() && ffi!(lf_is_speculatable(self.raw))
    }

    /// Takes over the wrap, exactness and fast-math flags of a like instruction.
    pub fn copy_flags_from(self, other: Inst<'m>) {
        ffi!(lf_copy_flags(self.raw, other.raw));
    }

    /// Drops the flags, attributes and metadata that make some operands yield poison or worse.
    pub fn drop_assumptions(self) {
        ffi!(lf_drop_assumptions(self.raw));
    }

    /// Whether it has a flag that lets floating-point arithmetic differ from how it is written.
    pub fn has_fast_math(self) -> bool {
        ffi!(LLVMCanValueUseFastMathFlags(self.raw)) != 0
            && ffi!(LLVMGetFastMathFlags(self.raw)) != 0
    }

    /// Makes floating-point arithmetic round as it is written.
    pub fn drop_fast_math(self) {
        if ffi!(LLVMCanValueUseFastMathFlags(self.raw)) != 0 {
            ffi!(lf_drop_fast_math(self.raw));
        }
    }

    fn has_wrap_flags(self) -> bool {
        matches!(self.opcode(), Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl)
    }

    /// Whether this is arithmetic marked `nsw`.
    pub fn has_no_signed_wrap(self) -> bool {
        self.has_wrap_flags() && ffi!(LLVMGetNSW(self.raw)) != 0
    }

    /// Whether this is arithmetic marked `nuw`.
    pub fn has_no_unsigned_wrap(self) -> bool {
        self.has_wrap_flags() && ffi!(LLVMGetNUW(self.raw)) != 0
    }

    /// Whether this is `getelementptr inbounds`.
    pub fn is_in_bounds(self) -> bool {
        self.opcode() == Opcode::GetElementPtr && ffi!(LLVMIsInBounds(self.raw)) != 0
    }

    /// Whether this is `or disjoint`, which adds.
    pub fn is_disjoint_or(self) -> bool {
        self.opcode() == Opcode::Or && ffi!(LLVMGetIsDisjoint(self.raw)) != 0
    }

    /// Whether this is `zext nneg`, which also sign-extends.
    pub fn is_non_negative_zext(self) -> bool {
        self.opcode() == Opcode::ZExt && ffi!(LLVMGetNNeg(self.raw)) != 0
    }

    /// The relation of an `icmp`.
    pub fn predicate(self) -> IntPredicate {
        self.require(&[Opcode::ICmp]);
        IntPredicate::from_raw(ffi!(LLVMGetICmpPredicate(self.raw)))
    }

    /// The condition of a conditional `br`.
    pub fn condition(self) -> Option<Value<'m>> {
        (self.opcode() == Opcode::Br && self.operand_count() == 3).then(|| self.operand(0))
    }

    /// Redirects an edge of a terminator. Phis are the caller's to update.
    pub fn set_successor(self, index: usize, block: Block<'m>) {
        assert!(self == self.block().terminator() && index < self.block().successors().len());
        ffi!(LLVMSetSuccessor(self.raw, index as u32, block.raw));
    }

    /// The lane that each lane of a `shufflevector` comes from, or `None` for poison.
    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        self.require(&[Opcode::ShuffleVector]);
        let source = |lane| u32::try_from(ffi!(LLVMGetMaskValue(self.raw, lane))).ok();
        (0..ffi!(LLVMGetNumMaskElements(self.raw))).map(source).collect()
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn aggregate_indices(self) -> Vec<u32> {
        self.require(&[Opcode::ExtractValue, Opcode::InsertValue]);
        // SAFETY: LLVM lends an array of that many indices, and there is at least one.
        unsafe {
            let count = LLVMGetNumIndices(self.raw) as usize;
            std::slice::from_raw_parts(LLVMGetIndices(self.raw), count).to_vec()
        }
    }
}

/// Phis.
impl<'m> Inst<'m> {
    /// Each incoming value with its block.
    pub fn incoming(self) -> Vec<(Value<'m>, Block<'m>)> {
        (0..self.operand_count()).map(|at| (self.operand(at), self.incoming_block(at))).collect()
    }

    /// The block that an operand comes from.
    pub fn incoming_block(self, index: usize) -> Block<'m> {
        self.require_incoming(index);
        Block::new(self.module, ffi!(LLVMGetIncomingBlock(self.raw, index as u32)))
    }

    /// Adds an incoming edge.
    pub fn add_incoming(self, mut value: Value<'m>, mut block: Block<'m>) {
        self.require(&[Opcode::Phi]);
        ffi!(LLVMAddIncoming(self.raw, &mut value.raw, &mut block.raw, 1));
    }

    /// Removes an incoming edge, which may renumber later ones.
    pub fn remove_incoming(self, index: usize) {
        self.require_incoming(index);
        ffi!(lf_remove_incoming(self.raw, index as u32));
    }

    fn require_incoming(self, index: usize) {
        self.require(&[Opcode::Phi]);
        assert!(index < self.operand_count());
    }
}

const ACCESSES: &[Opcode] =
    &[Opcode::Load, Opcode::Store, Opcode::AtomicRMW, Opcode::AtomicCmpXchg];

/// Memory.
impl<'m> Inst<'m> {
    /// Which operand is the address of a load, store, `atomicrmw` or `cmpxchg`.
    pub fn address_index(self) -> Option<usize> {
        let opcode = self.opcode();
        ACCESSES.contains(&opcode).then_some(usize::from(opcode == Opcode::Store))
    }

    /// The address of a load, store, `atomicrmw` or `cmpxchg`.
    pub fn address(self) -> Option<Value<'m>> {
        self.address_index().map(|index| self.operand(index))
    }

    /// The type that an access reads or writes.
    pub fn accessed_type(self) -> Type<'m> {
        self.require(ACCESSES);
        match self.opcode() {
            Opcode::Load => self.ty(),
            Opcode::Store => self.operand(0).ty(),
            _ => self.operand(1).ty(),
        }
    }

    /// The element type of an `alloca`. Its operand is the number of elements.
    pub fn allocated_type(self) -> Type<'m> {
        self.require(&[Opcode::Alloca]);
        Type::new(self.module, ffi!(LLVMGetAllocatedType(self.raw)))
    }

    /// The type that a `getelementptr` counts in.
    pub fn indexed_type(self) -> Type<'m> {
        self.require(&[Opcode::GetElementPtr]);
        Type::new(self.module, ffi!(LLVMGetGEPSourceElementType(self.raw)))
    }

    /// The bytes of an `alloca` of fixed size.
    pub fn allocated_size(self) -> Option<u64> {
        let ty = self.allocated_type();
        self.operand(0).as_uint()?.checked_mul(ty.is_sized().then(|| ty.size())?)
    }

    /// The alignment of an access or `alloca`.
    pub fn alignment(self) -> u64 {
        assert!(self.address_index().is_some() || self.opcode() == Opcode::Alloca);
        ffi!(LLVMGetAlignment(self.raw)).max(1).into()
    }

    /// Changes the alignment of an access or `alloca`.
    pub fn set_alignment(self, bytes: u64) {
        assert!(self.address_index().is_some() || self.opcode() == Opcode::Alloca);
        assert!(bytes.is_power_of_two());
        ffi!(LLVMSetAlignment(self.raw, bytes as u32));
    }

    /// Makes a load or store volatile, or not.
    pub fn set_volatile(self, is_volatile: bool) {
        assert!(self.address_index().is_some());
        ffi!(LLVMSetVolatile(self.raw, is_volatile.into()));
    }

    /// Whether this is a volatile access.
    pub fn is_volatile(self) -> bool {
        self.address_index().is_some() && ffi!(LLVMGetVolatile(self.raw)) != 0
    }

    /// Whether this is an atomic access or a fence.
    pub fn is_atomic(self) -> bool {
        ffi!(LLVMIsAtomic(self.raw)) != 0
    }

    /// Whether this is a load or store that is neither volatile nor atomic.
    pub fn is_plain_access(self) -> bool {
        self.address_index().is_some() && !self.is_volatile() && !self.is_atomic()
    }
}

const CALLS: &[Opcode] = &[Opcode::Call, Opcode::Invoke, Opcode::CallBr];

/// Calls.
impl<'m> Inst<'m> {
    /// Whether this is a `call`, `invoke` or `callbr`.
    pub fn is_call(self) -> bool {
        CALLS.contains(&self.opcode())
    }

    /// The called operand, which is the last.
    pub fn called_operand(self) -> Value<'m> {
        self.require(CALLS);
        self.operand(self.operand_count() - 1)
    }

    /// The function that this calls, through casts and aliases, if it is a direct call.
    pub fn callee(self) -> Option<Function<'m>> {
        self.is_call().then(|| self.called_operand().strip_casts().as_function())?
    }

    /// Whether this is a call of inline assembly.
    pub fn calls_assembly(self) -> bool {
        self.is_call() && self.called_operand().is_inline_asm()
    }

    /// The name of the intrinsic that this calls, such as `llvm.memcpy`.
    pub fn intrinsic_name(self) -> Option<String> {
        self.callee()?.intrinsic_name()
    }

    /// The function type of the call, which need not be the callee's.
    pub fn called_type(self) -> Type<'m> {
        self.require(CALLS);
        Type::new(self.module, ffi!(LLVMGetCalledFunctionType(self.raw)))
    }

    /// The arguments, which are the first operands.
    pub fn args(self) -> Vec<Value<'m>> {
        self.require(CALLS);
        self.operands().take(ffi!(LLVMGetNumArgOperands(self.raw)) as usize).collect()
    }

    /// The calling convention of the call.
    pub fn calling_convention(self) -> CallingConvention {
        self.require(CALLS);
        CallingConvention(ffi!(LLVMGetInstructionCallConv(self.raw)))
    }

    /// Changes the calling convention of the call.
    pub fn set_calling_convention(self, convention: CallingConvention) {
        self.require(CALLS);
        ffi!(LLVMSetInstructionCallConv(self.raw, convention.0));
    }

    /// Changes the called operand, and keeps the type of the call.
    pub fn set_called_operand(self, callee: Value<'m>) {
        self.require(CALLS);
        self.set_operand(self.operand_count() - 1, callee);
        ffi!(lf_ensure_location(self.raw));
    }

    /// Whether this is a `musttail` call, whose type must stay that of its caller.
    pub fn is_must_tail(self) -> bool {
        let must = llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail;
        self.opcode() == Opcode::Call && ffi!(LLVMGetTailCallKind(self.raw)) == must
    }

    /// Removes `tail` or `musttail`, which promise that the callee leaves the caller's frame alone.
    pub fn clear_tail_marker(self) {
        if self.opcode() == Opcode::Call {
            ffi!(LLVMSetTailCall(self.raw, 0));
        }
    }

    /// Replaces the call with one of another function, which has the same result type. The new
    /// call keeps the convention and all attributes but those of arguments.
    pub fn replace_call(self, callee: Function<'m>, args: &[Value<'m>]) -> Inst<'m> {
        self.require(&[Opcode::Call, Opcode::Invoke]);
        assert!(callee.value_type().params().into_iter().eq(args.iter().map(|arg| arg.ty())));
        let raw = raw_values(args);
        let call = self.sibling(ffi!(lf_call_like(self.raw, callee.raw, raw.as_ptr(), raw.len())));
        self.replace_with(call);
        call.set_name(&self.name());
        Inst(call)
    }

    /// Replaces the call with its callee's body, adding no lifetime markers, or says why it cannot.
    /// Success frees the call.
    pub fn inline(self) -> Result<(), String> {
        self.inline_and_list_calls().map(drop)
    }

    /// Does what [`Inst::inline`] does, and returns the calls that came with the body.
    pub fn inline_and_list_calls(self) -> Result<Vec<Inst<'m>>, String> {
        self.require(CALLS);
        assert!(!self.is_erased());
        if self.callee().is_some_and(|callee| callee.value_type() != self.called_type()) {
            return Err("the call's type is not the callee's".into());
        }
        let (mut calls, mut reason) = (Vec::new(), Vec::new());
        if !ffi!(lf_inline_call(self.raw, Sink::new(&mut calls), Sink::new(&mut reason))) {
            return Err(String::from_utf8_lossy(&reason).into_owned());
        }
        let addresses = calls.as_chunks().0.iter().map(|&bytes| usize::from_ne_bytes(bytes));
        Ok(addresses.map(|address| Inst(self.sibling(address as _))).collect())
    }
}
