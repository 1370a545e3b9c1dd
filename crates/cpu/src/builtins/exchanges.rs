//! What the work-items of a sub-group do together. OpenCL's sub-group functions, the warp functions of
//! CUDA and HIP, and AMD's wave intrinsics are all made of these few operations.
//!
//! A region that holds one runs in tiles of exactly one sub-group. Its lanes are then in step as they
//! are on a GPU, the mask says which of them take part, and values change hands in registers.

use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Type, Value};

use super::Query;
use crate::Signature;
use crate::analysis::object;
use crate::inputs::LOCAL;

/// The work-items of an OpenCL sub-group, on every machine. Only the last of a group may have fewer.
pub const SUB_GROUP_SIZE: u32 = 32;

/// What `library/` and the header for HIP and CUDA put before an operation's name and a size.
const SOURCE_PREFIX: &str = "__lanefold_";
const KIND: &str = "lanefold-exchange";
const SIZE: &str = "lanefold-sub-group-size";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Exchange {
    /// `i32 ()`: the work-item's number in its sub-group.
    Lane,
    /// `T (T value, T filler)`: the value, with the filler in the lanes that are not active. Those
    /// compute along until the next branch, so they can relay the partial results of a scan.
    Fill,
    /// `T (T value, i32 lane)`: a value that comes from [`Exchange::Fill`], as that lane has it.
    Shuffle,
    /// `i64 (i1)`: a bit for each active lane in which the condition holds.
    Ballot,
    /// `void ()`: orders the sub-group's accesses, which running in step does by itself.
    Sync,
}

impl Exchange {
    const ALL: [Exchange; 5] =
        [Exchange::Lane, Exchange::Fill, Exchange::Shuffle, Exchange::Ballot, Exchange::Sync];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn of(inst: Inst) -> Option<Exchange> {
        let name = inst.callee()?.attributes().text(KIND)?;
        Exchange::ALL.into_iter().find(|exchange| exchange.name() == name)
    }

    /// The operation and size that a declaration such as `__lanefold_ballot_32` stands for.
    pub(super) fn named(name: &str, declaration: Function) -> Option<(Exchange, u32)> {
        let (name, size) = name.strip_prefix(SOURCE_PREFIX)?.split_once('_')?;
        let exchange = Exchange::ALL.into_iter().find(|exchange| exchange.name() == name)?;
        let (size, ty) = (size.parse().ok()?, declaration.value_type());
        let operand = ty.params().first().copied().unwrap_or(ty.return_type());
        (matches!(size, 32 | 64) && ty == exchange.ty(operand)).then_some((exchange, size))
    }

    fn ty(self, operand: Type<'_>) -> Type<'_> {
        let module = operand.module();
        match self {
            Exchange::Lane => module.int_type(32).function(&[]),
            Exchange::Fill => operand.function(&[operand, operand]),
            Exchange::Shuffle => operand.function(&[operand, module.int_type(32)]),
            Exchange::Ballot => module.int_type(64).function(&[module.int_type(1)]),
            Exchange::Sync => module.void_type().function(&[]),
        }
    }

    /// Emits the operation, for sub-groups of `size`.
    pub fn call<'m>(self, b: &Builder<'m>, size: u32, args: &[Value<'m>]) -> Value<'m> {
        let module = b.module();
        let operand = args.first().map_or(module.void_type(), |first| first.ty());
        let symbol = format!("{}{self:?}.{size}.{operand}", Query::PREFIX);
        let function = module.function(&symbol).unwrap_or_else(|| {
            let function = module.add_function(&symbol, self.ty(operand));
            function.attributes().add("nounwind");
            function.attributes().add("convergent");
            function.attributes().set_text(KIND, &self.name());
            function.attributes().set_text(SIZE, &size.to_string());
            function
        });
        b.call(function, args).value()
    }
}

/// Older HIP and CUDA code counts on a warp to run in step, and passes values through `volatile`
/// shared memory with no barrier.
pub fn keep_volatile_stores_in_step(kernel: Function) {
    let size =
        kernel.attributes().text(Signature::WARP_SIZE_ATTRIBUTE).and_then(|size| size.parse().ok());
    let Some(size @ (32 | 64)) = size else { return };
    let may_be_shared = |address: Value| match object(address).as_variable() {
        Some(variable) => variable.address_space() == LOCAL,
        None => object(address).operation().is_some_and(|origin| origin != Opcode::Alloca),
    };
    for store in kernel.insts().into_iter().filter(|inst| inst.opcode() == Opcode::Store) {
        if store.is_volatile() && may_be_shared(store.operand(1)) {
            Exchange::Sync.call(&Builder::before(store), size, &[]);
        }
    }
}

/// The size of the sub-groups within which the module's code exchanges anything.
pub fn sub_group_size(module: &Module) -> Option<u32> {
    let used = module.functions().into_iter().filter(|function| function.is_used());
    used.filter_map(|function| function.attributes().text(SIZE)?.parse().ok()).max()
}
