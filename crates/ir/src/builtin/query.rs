//! The few calls that every dialect's work-item functions and barriers come down to on the CPU.

use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Value};
use strum::{EnumIter, EnumString, IntoEnumIterator};

use crate::patterns::Patterns;

const PREFIX: &str = "lanefold.query.";

/// A call that only the work-group function can answer. Each takes a dimension and yields an `i64`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, EnumIter, EnumString)]
#[allow(missing_docs)]
pub enum Query {
    LocalId,
    LocalSize,
    /// The size of every group but the last.
    EnqueuedSize,
    GlobalId,
    GlobalSize,
    GroupId,
    GroupCount,
    GlobalOffset,
    Dimensions,
    /// The address of the [`Group`](lanefold_abi::group::Group).
    Group,
    /// The address of the frame.
    Frame,
    /// Where private memory starts in the frame.
    PrivateStart,
    /// Where it ends.
    PrivateEnd,
    /// The address of local memory with a word for each work-item, and one more.
    Scratch,
    /// Waits for the whole group, and yields nothing of use.
    Barrier,
}

impl Query {
    /// Every query.
    pub fn all() -> impl Iterator<Item = Query> {
        Query::iter()
    }

    /// The query that a function stands for.
    pub fn of(function: Function) -> Option<Query> {
        function.name().strip_prefix(PREFIX)?.parse().ok()
    }

    fn symbol(self) -> String {
        format!("{PREFIX}{self:?}")
    }

    /// The calls of this query.
    pub fn calls(self, module: &Module) -> Vec<Inst<'_>> {
        module.calls_of(&self.symbol())
    }

    /// Emits a call.
    pub fn ask<'m>(self, builder: &Builder<'m>, dimension: Value<'m>) -> Value<'m> {
        let module = builder.module();
        let function = module.function(&self.symbol()).unwrap_or_else(|| {
            let ty = module.int_type(64).function(&[module.int_type(32)]);
            let function = module.add_function(&self.symbol(), ty);
            function.attributes().add("nounwind");
            // No pass may move a barrier under a condition that it was not under.
            function.attributes().add("convergent");
            function
        });
        builder.call(function, &[dimension]).value()
    }

    /// Emits the address of the group's field at an offset.
    pub fn group_field<'m>(builder: &Builder<'m>, offset: usize) -> Value<'m> {
        builder.advance(Query::group_address(builder), offset as i64)
    }

    /// Emits the address of the [`Group`](lanefold_abi::group::Group), as a pointer.
    pub fn group_address<'m>(builder: &Builder<'m>) -> Value<'m> {
        let module = builder.module();
        let address = Query::Group.ask(builder, module.const_i32(0));
        builder.cast(Opcode::IntToPtr, address, module.pointer_type(0))
    }
}
