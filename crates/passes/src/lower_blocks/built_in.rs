//! The built-ins that take a block, and the SPIR-V forms that they become.

use lanefold_ir::mangling::split;
use lanefold_llvm::{Builder, Function, Inst, Type, Value};
use rustc_hash::FxHashMap;
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use super::calls::fit;
use super::mangle::mangle;
use super::origin::is_pointer;
use BlockBuiltin::*;

/// `enqueue_kernel` takes a queue, flags and a range, and then perhaps an event count, a wait list
/// and a result event.
const EVENT_COUNT: usize = 3;
const RESULT_EVENT: usize = 5;
const AFTER_EVENTS: usize = 6;

const GENERIC_SPACE: u32 = 4;

/// A built-in that takes a block. Each is named as in SPIR-V, and its text is its name in OpenCL C.
#[allow(missing_docs)]
#[derive(Clone, Copy, PartialEq, Eq, Debug, Display, EnumIter, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BlockBuiltin {
    EnqueueKernel,
    GetKernelWorkGroupSize,
    GetKernelPreferredWorkGroupSizeMultiple,
    #[strum(to_string = "get_kernel_sub_group_count_for_ndrange")]
    GetKernelNDrangeSubGroupCount,
    #[strum(to_string = "get_kernel_max_sub_group_size_for_ndrange")]
    GetKernelNDrangeMaxSubGroupSize,
}

impl BlockBuiltin {
    /// The built-in that a declaration is in SPIR 2.0.
    pub fn spir(function: Function) -> Option<BlockBuiltin> {
        match split(&declared_name(function)?)?.0 {
            "get_kernel_ndrange_subgroup_count" => Some(GetKernelNDrangeSubGroupCount),
            "get_kernel_ndrange_max_subgroup_count" => Some(GetKernelNDrangeMaxSubGroupSize),
            other => other.parse().ok(),
        }
    }

    /// The built-in that a declaration is in clang's output.
    pub fn clang(function: Function) -> Option<BlockBuiltin> {
        match declared_name(function)?.strip_prefix("__")? {
            "enqueue_kernel_basic"
            | "enqueue_kernel_basic_events"
            | "enqueue_kernel_varargs"
            | "enqueue_kernel_events_varargs" => Some(EnqueueKernel),
            other => other.strip_suffix("_impl")?.parse().ok().filter(|&it| it != EnqueueKernel),
        }
    }

    /// The built-in that a declaration is in this pass's output.
    pub fn lowered(function: Function) -> Option<BlockBuiltin> {
        let symbol = declared_name(function)?;
        let (name, _) = split(&symbol)?;
        Self::iter().find(|it| it.new_name() == name)
    }

    /// For such a built-in, the index of the function. The context comes next.
    pub fn lowered_function_index(function: Function) -> Option<usize> {
        Self::lowered(function).map(Self::leading_arguments)
    }

    fn new_name(self) -> String {
        format!("__spirv_{self:?}")
    }

    fn leading_arguments(self) -> usize {
        match self {
            EnqueueKernel => AFTER_EVENTS,
            GetKernelWorkGroupSize | GetKernelPreferredWorkGroupSizeMultiple => 0,
            GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize => 1,
        }
    }

    /// Which argument of a call is the block, if the call has the right form.
    pub fn block_index(self, call: Inst) -> Option<usize> {
        let args = call.args();
        let has_pointer_at = |index: usize| args.get(index).is_some_and(|&arg| is_pointer(arg));
        let index = match self {
            EnqueueKernel if args.get(EVENT_COUNT)?.ty().int_bits().is_none() => EVENT_COUNT,
            // Local sizes are integers, so the block is the last pointer.
            EnqueueKernel if !has_pointer_at(AFTER_EVENTS) => RESULT_EVENT,
            _ => self.leading_arguments(),
        };
        has_pointer_at(index).then_some(index)
    }

    /// Replaces a call with the SPIR-V form: the arguments before the block, any events that are
    /// missing, and then `rest`.
    pub fn rewrite<'m>(
        self,
        call: Inst<'m>,
        block_index: usize,
        rest: impl IntoIterator<Item = Value<'m>>,
        declarations: &mut Declarations<'m>,
    ) {
        let (module, word) = (call.module(), call.module().int_type(32));
        let mut args = call.args();
        args.truncate(block_index);
        if self == EnqueueKernel {
            let count = args.get(EVENT_COUNT).map(|&it| fit(&Builder::before(call), it, word));
            let given = EVENT_COUNT..args.len().min(EVENT_COUNT + 1);
            args.splice(given, [count.unwrap_or(word.zero())]);
            args.resize(AFTER_EVENTS, module.pointer_type(GENERIC_SPACE).zero());
        }
        args.extend(rest);

        let callee = declarations.declare(self, call, block_index, &args);
        let new = call.replace_call(callee, &args);
        for index in 0..block_index {
            new.param_attributes(index).extend(call.param_attributes(index));
        }
    }
}

fn declared_name(function: Function) -> Option<String> {
    function.is_declaration().then(|| function.name())
}

/// One declaration for each built-in and signature.
#[derive(Default)]
pub struct Declarations<'m>(FxHashMap<(String, Type<'m>), Function<'m>>);

impl<'m> Declarations<'m> {
    /// The first `kept` arguments are those of `call`.
    fn declare(
        &mut self,
        built_in: BlockBuiltin,
        call: Inst<'m>,
        kept: usize,
        args: &[Value<'m>],
    ) -> Function<'m> {
        let types: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        let key = (mangle(&built_in.new_name(), &types), call.ty().function(&types));
        *self.0.entry(key).or_insert_with_key(|(name, ty)| {
            if let Some(known) = call.module().function(name).filter(|it| it.value_type() == *ty) {
                return known;
            }
            let function = call.module().add_function(name, *ty);
            function.set_calling_convention(call.calling_convention());
            if let Some(old) = call.callee() {
                function.attributes().extend(old.attributes());
                for index in 0..kept {
                    function.param_attributes(index).extend(old.param_attributes(index));
                }
            }
            function
        })
    }
}
