//! Work-item queries, barriers and fences: OpenCL's, AMD's, NVIDIA's and the placeholder globals.
//! All come down to the few [`Query`] functions, which binding a kernel resolves.

use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Ordering, Value};
use lanefold_passes::analysis::placeholders::Placeholder;

/// A call that only the work-group function can answer. Each takes a dimension and yields an `i64`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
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
    pub const ALL: [Query; 15] = {
        use Query::*;
        [
            LocalId,
            LocalSize,
            EnqueuedSize,
            GlobalId,
            GlobalSize,
            GroupId,
            GroupCount,
            GlobalOffset,
            Dimensions,
            Group,
            Frame,
            PrivateStart,
            PrivateEnd,
            Scratch,
            Barrier,
        ]
    };

    pub const PREFIX: &str = "lanefold.query.";

    fn symbol(self) -> String {
        format!("{}{self:?}", Self::PREFIX)
    }

    /// The calls of this query.
    pub fn calls(self, module: &Module) -> Vec<Inst<'_>> {
        module.function(&self.symbol()).map(|function| function.users()).unwrap_or_default()
    }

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
}

/// The address of the [`Group`](lanefold_abi::group::Group).
pub(crate) fn group_address<'m>(builder: &Builder<'m>) -> Value<'m> {
    let module = builder.module();
    builder.cast(
        Opcode::IntToPtr,
        Query::Group.ask(builder, module.const_i32(0)),
        module.pointer_type(0),
    )
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// A query, for this dimension or else the one in the first parameter.
    Plain(Query, Option<u8>),
    LocalLinearId,
    GlobalLinearId,
    Fence,
}

/// What a declaration means, if it is one of these built-ins and has a fitting type.
pub(super) fn meaning(name: &str, declaration: Function) -> Option<Meaning> {
    use Meaning::*;
    let meaning = match name {
        "get_local_id" => Plain(Query::LocalId, None),
        "get_local_size" => Plain(Query::LocalSize, None),
        "get_enqueued_local_size" => Plain(Query::EnqueuedSize, None),
        "get_global_id" => Plain(Query::GlobalId, None),
        "get_group_id" => Plain(Query::GroupId, None),
        "get_num_groups" => Plain(Query::GroupCount, None),
        "get_global_offset" => Plain(Query::GlobalOffset, None),
        "get_work_dim" => Plain(Query::Dimensions, Some(0)),
        "get_global_size" => Plain(Query::GlobalSize, None),
        "__lanefold_scratch" => Plain(Query::Scratch, Some(0)),
        "get_local_linear_id" => LocalLinearId,
        "get_global_linear_id" => GlobalLinearId,
        "mem_fence"
        | "read_mem_fence"
        | "write_mem_fence"
        | "atomic_work_item_fence"
        | "llvm.nvvm.membar.cta"
        | "llvm.nvvm.membar.gl"
        | "llvm.nvvm.membar.sys" => Fence,
        // Asynchronous copies are done at once, each work-item taking a share.
        "barrier"
        | "work_group_barrier"
        | "wait_group_events"
        | "pocl.barrier"
        | "pocl.workgroup_barrier"
        | "llvm.amdgcn.s.barrier"
        | "llvm.amdgcn.s.barrier.wait"
        | "llvm.nvvm.barrier.cta.sync.aligned.all" => Plain(Query::Barrier, Some(0)),
        _ => {
            let (stem, axis) = name.rsplit_once('.')?;
            let dimension = ["x", "y", "z"].iter().position(|&each| each == axis)? as u8;
            let query = match stem {
                "llvm.amdgcn.workitem.id" | "llvm.nvvm.read.ptx.sreg.tid" => Query::LocalId,
                "llvm.amdgcn.workgroup.id" | "llvm.nvvm.read.ptx.sreg.ctaid" => Query::GroupId,
                "llvm.nvvm.read.ptx.sreg.ntid" => Query::LocalSize,
                "llvm.nvvm.read.ptx.sreg.nctaid" => Query::GroupCount,
                _ => return None,
            };
            Plain(query, Some(dimension))
        }
    };
    let ty = declaration.value_type();
    let takes_dimension = ty.params().first().is_some_and(|first| first.int_bits() == Some(32));
    let fits = match meaning {
        Fence | Plain(Query::Barrier, _) => ty.return_type().is_void(),
        Plain(Query::Scratch, _) => ty.return_type().address_space().is_some(),
        Plain(_, None) if !takes_dimension => false,
        _ => ty.return_type().int_bits().is_some(),
    };
    fits.then_some(meaning)
}

impl Meaning {
    pub(super) fn emit<'m>(self, b: &Builder<'m>, function: Function<'m>) {
        let ask =
            |query: Query, dimension: u8| query.ask(b, b.module().const_i32(dimension.into()));
        let flatten = |id: &dyn Fn(u8) -> Value<'m>, size: &dyn Fn(u8) -> Value<'m>| {
            [1, 0]
                .into_iter()
                .fold(id(2), |outer, dimension| b.add(b.mul(outer, size(dimension)), id(dimension)))
        };
        let answer = match self {
            Meaning::Plain(query, Some(dimension)) => ask(query, dimension),
            Meaning::Plain(query, None) => query.ask(b, function.params()[0]),
            Meaning::LocalLinearId => {
                flatten(&|d| ask(Query::LocalId, d), &|d| ask(Query::LocalSize, d))
            }
            Meaning::GlobalLinearId => {
                flatten(&|d| b.sub(ask(Query::GlobalId, d), ask(Query::GlobalOffset, d)), &|d| {
                    ask(Query::GlobalSize, d)
                })
            }
            Meaning::Fence => b.fence(Ordering::SequentiallyConsistent).value(),
        };
        let result = function.value_type().return_type();
        b.ret((!result.is_void()).then(|| match result.address_space() {
            Some(_) => b.cast(Opcode::IntToPtr, answer, result),
            None => b.resize(answer, result, false),
        }));
    }
}

/// Turns plain loads of the placeholder globals into queries. Any other use is left to be reported.
pub(crate) fn replace_placeholders(module: &Module) {
    for (name, placeholder) in Placeholder::ALL {
        let Some(variable) = module.variable(name) else { continue };
        let (query, dimension) = match placeholder {
            Placeholder::LocalId(dimension) => (Query::LocalId, dimension),
            Placeholder::LocalSize(dimension) => (Query::LocalSize, dimension),
            Placeholder::GlobalId(dimension) => (Query::GlobalId, dimension),
            Placeholder::GroupId(dimension) => (Query::GroupId, dimension),
            Placeholder::GroupCount(dimension) => (Query::GroupCount, dimension),
            Placeholder::GlobalOffset(dimension) => (Query::GlobalOffset, dimension),
            Placeholder::Dimensions => (Query::Dimensions, 0),
            Placeholder::SubGroupSize | Placeholder::GlobalsBuffer => continue,
        };
        let is_read = |user: &Inst| user.opcode() == Opcode::Load && user.ty().int_bits().is_some();
        for load in variable.users().into_iter().filter(is_read) {
            let builder = Builder::before(load);
            let answer = query.ask(&builder, module.const_i32(dimension.into()));
            load.replace_with(builder.resize(answer, load.ty(), false));
        }
    }
}
