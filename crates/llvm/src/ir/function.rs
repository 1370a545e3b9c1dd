//! Functions.

use llvm_sys::core::*;

use crate::ffi::*;
use crate::{Block, Global, Inst, Module, Type, TypeKind, Value};

subtype! {
    /// A function's definition or declaration.
    Function: Global
}

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct CallingConvention(pub u32);

impl CallingConvention {
    /// The default.
    pub const C: Self = Self(0);
    /// `ptx_kernel`.
    pub const PTX_KERNEL: Self = Self(71);
    /// `spir_func`.
    pub const SPIR_FUNC: Self = Self(75);
    /// `spir_kernel`.
    pub const SPIR_KERNEL: Self = Self(76);
    /// `amdgpu_kernel`.
    pub const AMDGPU_KERNEL: Self = Self(91);

    /// Whether this marks a compute kernel, for any target.
    pub fn is_kernel(self) -> bool {
        matches!(self, Self::PTX_KERNEL | Self::SPIR_KERNEL | Self::AMDGPU_KERNEL)
    }

    /// Whether this marks a graphics entry point: `amdgpu_vs`, `_gs`, `_ps`, `_cs`, `_hs`, `_ls`
    /// or `_es`.
    pub fn is_shader(self) -> bool {
        matches!(self.0, 87..=90 | 93 | 95 | 96)
    }
}

impl Module {
    /// The functions, in order.
    pub fn functions(&self) -> Vec<Function<'_>> {
        let all = list(ffi!(LLVMGetFirstFunction(self.raw)), LLVMGetNextFunction);
        all.map(|raw| Function(Global(Value::new(self, raw)))).collect()
    }

    /// The functions that have a body, in order.
    pub fn definitions(&self) -> impl Iterator<Item = Function<'_>> {
        self.functions().into_iter().filter(|function| !function.is_declaration())
    }

    /// The functions that have none, in order.
    pub fn declarations(&self) -> impl Iterator<Item = Function<'_>> {
        self.functions().into_iter().filter(|function| function.is_declaration())
    }

    /// All instructions. Those of a function are listed when it is reached, so it may be edited.
    pub fn insts(&self) -> impl Iterator<Item = Inst<'_>> {
        self.functions().into_iter().flat_map(Function::insts)
    }

    /// The definitions that have a kernel's calling convention, in order.
    pub fn kernels(&self) -> Vec<Function<'_>> {
        self.definitions().filter(|function| function.is_kernel()).collect()
    }

    /// The function of this name.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        self.global(name)?.as_function()
    }

    /// Declares an external function. LLVM adds a suffix if the name is taken.
    pub fn add_function<'m>(&'m self, name: &str, ty: Type<'m>) -> Function<'m> {
        assert_eq!(ty.kind(), TypeKind::Function);
        let raw = ffi!(LLVMAddFunction(self.raw, c_string(name).as_ptr(), ty.raw));
        Function(Global(Value::new(self, raw)))
    }

    /// The function of this name, whatever its type, or else a new declaration.
    pub fn declare<'m>(&'m self, name: &str, ty: Type<'m>) -> Function<'m> {
        self.function(name).unwrap_or_else(|| self.add_function(name, ty))
    }

    /// The direct calls of the function of this name, if there is one.
    pub fn calls_of(&self, name: &str) -> Vec<Inst<'_>> {
        self.function(name).map(Function::calls).unwrap_or_default()
    }

    /// The calls of any overload of an intrinsic, such as `llvm.memcpy`.
    pub fn intrinsic_calls(&self, name: &str) -> Vec<Inst<'_>> {
        let is_overload = |it: &Function| it.intrinsic_name().is_some_and(|it| it == name);
        self.declarations().filter(is_overload).flat_map(Function::calls).collect()
    }

    /// Declares the overload of an intrinsic, such as `llvm.smax`, that has this type.
    pub fn intrinsic<'m>(&'m self, name: &str, ty: Type<'m>) -> Option<Function<'m>> {
        assert_eq!(ty.kind(), TypeKind::Function);
        let id = ffi!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        Value::nullable(self, ffi!(lf_declare_intrinsic(self.raw, id, ty.raw)))?.as_function()
    }
}

impl<'m> Function<'m> {
    /// The parameters.
    pub fn params(self) -> Vec<Value<'m>> {
        let all = list(ffi!(LLVMGetFirstParam(self.raw)), LLVMGetNextParam);
        all.map(|raw| self.sibling(raw)).collect()
    }

    /// The blocks, entry first.
    pub fn blocks(self) -> Vec<Block<'m>> {
        let all = list(ffi!(LLVMGetFirstBasicBlock(self.raw)), LLVMGetNextBasicBlock);
        all.map(|raw| Block::new(self.module, raw)).collect()
    }

    /// The first block of a definition.
    pub fn entry(self) -> Block<'m> {
        Block::new(self.module, ffi!(LLVMGetFirstBasicBlock(self.raw)))
    }

    /// All instructions, block by block.
    pub fn insts(self) -> Vec<Inst<'m>> {
        self.blocks().into_iter().flat_map(Block::insts).collect()
    }

    /// Adds an empty block at the end.
    pub fn append_block(self, name: &str) -> Block<'m> {
        let (context, name) = (self.module.context, c_string(name));
        let raw = ffi!(LLVMAppendBasicBlockInContext(context, self.raw, name.as_ptr()));
        Block::new(self.module, raw)
    }

    /// The calling convention.
    pub fn calling_convention(self) -> CallingConvention {
        CallingConvention(ffi!(LLVMGetFunctionCallConv(self.raw)))
    }

    /// Whether it has a kernel's calling convention.
    pub fn is_kernel(self) -> bool {
        self.calling_convention().is_kernel()
    }

    /// The instructions that call it directly.
    pub fn calls(self) -> Vec<Inst<'m>> {
        self.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    /// Changes the calling convention. Calls keep theirs.
    pub fn set_calling_convention(self, convention: CallingConvention) {
        ffi!(LLVMSetFunctionCallConv(self.raw, convention.0));
    }

    fn intrinsic_id(self) -> u32 {
        ffi!(LLVMGetIntrinsicID(self.raw))
    }

    /// The name of the intrinsic that this is, without the suffix of its overload.
    pub fn intrinsic_name(self) -> Option<String> {
        let id = self.intrinsic_id();
        (id != 0).then(|| lent_string(|size| ffi!(LLVMIntrinsicGetName(id, size))))
    }

    /// Whether this is an intrinsic that only one target has, such as `llvm.x86.rdtsc`.
    pub fn is_target_intrinsic(self) -> bool {
        ffi!(lf_is_target_intrinsic(self.intrinsic_id()))
    }

    /// Whether this is an intrinsic whose vector overloads apply it to each lane.
    pub fn is_elementwise_intrinsic(self) -> bool {
        ffi!(lf_is_elementwise_intrinsic(self.intrinsic_id()))
    }

    /// Whether an argument of this intrinsic stays scalar in its vector overloads.
    pub fn keeps_argument_scalar(self, index: usize) -> bool {
        ffi!(lf_intrinsic_operand_is_scalar(self.intrinsic_id(), index as u32))
    }

    /// Adds a copy of this definition to the module.
    pub fn duplicate(self) -> Function<'m> {
        assert!(!self.is_declaration());
        Function(Global(self.sibling(ffi!(lf_clone_function(self.raw)))))
    }

    /// Moves the blocks of `other` here. They still use the parameters of `other`.
    pub fn take_body(self, other: Function<'m>) {
        assert!(self.is_declaration());
        ffi!(lf_move_body(self.raw, other.raw));
    }

    /// Turns those of this function's `alloca`s that are only loaded and stored whole into SSA
    /// values. This frees them, with their loads and stores.
    pub fn promote_to_registers(self, slots: Vec<Inst<'m>>) {
        assert!(slots.iter().all(|slot| slot.is(LLVMIsAAllocaInst) && slot.function() == self));
        let raw: Vec<_> = slots.iter().map(|slot| slot.raw).collect();
        ffi!(lf_promote_to_registers(self.raw, raw.as_ptr(), raw.len()));
    }
}
