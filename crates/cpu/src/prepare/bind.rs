//! Specialises a flattened kernel for one variant: its queries become parameters and constants.

use lanefold_abi::Variant;
use lanefold_abi::group::Fault;
use lanefold_ir::space::LOCAL;
use lanefold_ir::{Builtin, CrossLane, Patterns, Query, edit};
use lanefold_llvm::{Builder, Function, IntPredicate, Opcode, Value};

use crate::analysis::GroupAxes;
use crate::inputs::{self, Input};

/// The name of the bound kernel.
pub const KERNEL: &str = "lanefold.kernel";
const SCRATCH: &str = "lanefold.scratch";

/// Replaces the kernel with [`KERNEL`], which takes the [`Input`]s and then the kernel's arguments.
/// Returns the variant that those describe.
pub fn bind(kernel: Function, variant: &Variant) -> Variant {
    let module = kernel.module();
    let arranged = arrange(variant, CrossLane::sub_group_size(module));
    let bound = inputs::declare(module, KERNEL, &arranged, &kernel.value_type().params());
    let (builder, mut args) = (edit::start_function(bound), inputs::other_params(bound));
    for &(index, value) in &variant.constants {
        args[index] = args[index].ty().const_int(value.into());
    }
    let is_lined_up = arranged != *variant;
    if variant.ragged || is_lined_up {
        Answers { b: &builder, bound, variant, is_lined_up }.return_if_outside();
    }
    let call = builder.call(kernel, &args);
    builder.ret(None);
    for index in 0..args.len() {
        let (old, new) =
            (kernel.param_attributes(index), bound.param_attributes(Input::all().count() + index));
        // A struct passed by value is shared by all work-items. Inlining gives each a copy, which
        // the optimiser removes if it knows that the original never changes.
        let promises: &[_] = match old.has("byval") || old.has("byref") {
            true => &["noalias", "readonly"],
            false if old.has("noalias") => &["noalias"],
            false => &[],
        };
        promises.iter().for_each(|promise| new.add(promise));
        old.remove("noalias");
    }
    call.inline().expect("flattening has refused what cannot be inlined");
    kernel.erase();

    for query in Query::all().filter(|&query| query != Query::Barrier) {
        for call in query.calls(module) {
            let answers = Answers { b: &Builder::before(call), bound, variant, is_lined_up };
            call.replace_with(answers.to(query, call.operand(0)));
        }
    }
    for trap in
        bound.insts().into_iter().filter(|&inst| Builtin::called_by(inst) == Some(Builtin::Trap))
    {
        edit::record_fault(&Builder::before(trap), Input::Group.of(bound), Fault::Trap);
        trap.erase();
    }
    edit::return_instead_of_unreachable(bound);
    arranged
}

/// Where no tile of the group as it stands is a sub-group, its work-items line up in one row of whole
/// sub-groups.
fn arrange(variant: &Variant, sub_group_size: Option<u32>) -> Variant {
    let grid = GroupAxes::of(variant);
    let has_gaps = variant.ragged && grid.sizes[1] > 1;
    match sub_group_size.filter(|&size| has_gaps || grid.sub_group(size).is_none()) {
        Some(size) => Variant {
            local_size: [(variant.items() as u32).next_multiple_of(size), 1, 1],
            ..variant.clone()
        },
        None => variant.clone(),
    }
}

struct Answers<'a, 'm> {
    b: &'a Builder<'m>,
    bound: Function<'m>,
    variant: &'a Variant,
    /// Whether the inputs describe one row, in place of the group that the kernel sees.
    is_lined_up: bool,
}

impl<'m> Answers<'_, 'm> {
    /// A smaller group runs as a whole one, of which the surplus work-items return at once.
    fn return_if_outside(&self) {
        let (b, outside) = (self.b, self.b.new_block());
        Builder::at_end(outside).ret(None);
        let require_below = |id, size| {
            let inside = b.new_block();
            b.branch(b.icmp(IntPredicate::Ult, id, size), inside, outside);
            b.move_to_end(inside);
        };
        if self.is_lined_up {
            return require_below(Input::LocalId(0).of(self.bound), self.items_before(3));
        }
        for dimension in (0..3).filter(|&dimension| self.variant.local_size[dimension] > 1) {
            require_below(
                self.narrow(Query::LocalId, dimension),
                self.narrow(Query::LocalSize, dimension),
            );
        }
    }

    fn to(&self, query: Query, dimension: Value<'m>) -> Value<'m> {
        use Query::*;
        let (b, module) = (self.b, self.b.module());
        if let Some(known @ 0..3) = dimension.as_uint() {
            return self.along(query, known as usize);
        }
        let is_size = matches!(query, LocalSize | EnqueuedSize | GlobalSize | GroupCount);
        (0..3).fold(module.const_i64(is_size.into()), |other, each| {
            let is_meant = b.icmp(IntPredicate::Eq, dimension, module.const_i32(each as i64));
            b.select(is_meant, self.along(query, each), other)
        })
    }

    fn along(&self, query: Query, dimension: usize) -> Value<'m> {
        let (b, word) = (self.b, self.b.module().int_type(64));
        let input = |input: Input| b.resize(input.of(self.bound), word, false);
        let address = |input: Input| b.cast(Opcode::PtrToInt, input.of(self.bound), word);
        let length = self.variant.local_size[dimension];
        let is_ragged = self.variant.ragged && length > 1;
        let enqueued = match self.variant.is_rounded_up && length > 1 {
            true => input(Input::EnqueuedSize(dimension)),
            false => word.const_int(length.into()),
        };
        match query {
            Query::LocalId if length == 1 => word.zero(),
            Query::LocalId if self.is_lined_up => b.resize(self.id_in_line(dimension), word, false),
            Query::LocalId => input(Input::LocalId(dimension)),
            Query::LocalSize if is_ragged => {
                let before = b.mul(input(Input::GroupId(dimension)), enqueued);
                let left = b.sub(input(Input::GlobalSize(dimension)), before);
                b.intrinsic("llvm.umin", word, &[left, enqueued]).value()
            }
            Query::LocalSize | Query::EnqueuedSize => enqueued,
            Query::GlobalId if self.is_lined_up => {
                let first = b.mul(input(Input::GroupId(dimension)), enqueued);
                let first = b.add(first, input(Input::GlobalOffset(dimension)));
                b.add(first, self.along(Query::LocalId, dimension))
            }
            Query::GlobalId => input(Input::GlobalId(dimension)),
            Query::GlobalSize if is_ragged => input(Input::GlobalSize(dimension)),
            // The product shows the optimiser a factor.
            Query::GlobalSize => b.mul(input(Input::GroupCount(dimension)), enqueued),
            Query::GroupId => input(Input::GroupId(dimension)),
            Query::GroupCount => input(Input::GroupCount(dimension)),
            Query::GlobalOffset => input(Input::GlobalOffset(dimension)),
            Query::Dimensions => input(Input::Dimensions),
            Query::Frame => address(Input::Frame),
            Query::PrivateStart => input(Input::PrivateStart),
            Query::PrivateEnd => input(Input::PrivateEnd),
            Query::Scratch => b.cast(Opcode::PtrToInt, self.scratch(), word),
            Query::Group | Query::Barrier => address(Input::Group),
        }
    }

    fn narrow(&self, query: Query, dimension: usize) -> Value<'m> {
        self.b.resize(self.along(query, dimension), self.b.module().int_type(32), false)
    }

    /// The work-items in the dimensions before this one.
    fn items_before(&self, dimension: usize) -> Value<'m> {
        let sizes = (0..dimension).map(|before| self.narrow(Query::LocalSize, before));
        sizes.fold(self.b.module().const_i32(1), |items, size| self.b.mul(items, size))
    }

    fn id_in_line(&self, dimension: usize) -> Value<'m> {
        let position = Input::LocalId(0).of(self.bound);
        let id = self.b.binary(Opcode::UDiv, position, self.items_before(dimension));
        match self.variant.local_size[dimension + 1..].iter().all(|&size| size == 1) {
            true => id,
            false => self.b.binary(Opcode::URem, id, self.narrow(Query::LocalSize, dimension)),
        }
    }

    fn scratch(&self) -> Value<'m> {
        let module = self.b.module();
        let variable = module.variable(SCRATCH).unwrap_or_else(|| {
            let ty = module.int_type(64).array(self.variant.items() + 1);
            let variable = module.add_variable(SCRATCH, ty, LOCAL);
            variable.set_initializer(Some(ty.undef()));
            variable.internalize();
            variable
        });
        variable.value()
    }
}
