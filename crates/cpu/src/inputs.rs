//! The one form of work-item queries: parameters that precede the kernel's own.

use lanefold_abi::Variant;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Function, Module, Type, Value};

/// Something that a work-item gets from the code that runs its group.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Input {
    LocalId(usize),
    GlobalId(usize),
    GroupId(usize),
    GroupCount(usize),
    GlobalOffset(usize),
    GlobalSize(usize),
    /// Read only by variants that are rounded up.
    EnqueuedSize(usize),
    Dimensions,
    /// The address of the [`Group`](lanefold_abi::group::Group).
    Group,
    /// The work-item's number within its group, with dimension 0 changing fastest.
    Item,
    /// Its number among the work-items that run at the same time.
    Lane,
    /// How many run at the same time.
    LaneCount,
    /// Memory that lasts as long as the group.
    Frame,
    /// Where private memory starts in the frame.
    PrivateStart,
    /// Where it ends.
    PrivateEnd,
    /// Memory that lasts while these lanes run.
    Transient,
    /// Where a region leaves the number of the next one, and uniform values for later ones.
    Outcome,
}

impl Input {
    /// All, in the order of the parameters.
    pub fn all() -> impl Iterator<Item = Input> {
        use Input::*;
        let per_dimension =
            [LocalId, GlobalId, GroupId, GroupCount, GlobalOffset, GlobalSize, EnqueuedSize];
        let others = [Dimensions, Group, Item, Lane, LaneCount];
        let memory = [Frame, PrivateStart, PrivateEnd, Transient, Outcome];
        per_dimension.into_iter().flat_map(|input| (0..3).map(input)).chain(others).chain(memory)
    }

    fn position(self) -> usize {
        Input::all().position(|input| input == self).expect("there are three dimensions")
    }

    /// The parameter of a bound kernel or of one of its regions.
    pub fn of(self, function: Function<'_>) -> Value<'_> {
        function.params()[self.position()]
    }

    /// Whether it can differ between the work-items of a group.
    pub fn is_divergent(self, variant: &Variant) -> bool {
        match self {
            Input::LocalId(dimension) | Input::GlobalId(dimension) => {
                variant.local_size[dimension] > 1
            }
            Input::Item | Input::Lane => true,
            _ => false,
        }
    }

    pub fn ty<'m>(self, module: &'m Module, variant: &Variant) -> Type<'m> {
        use Input::*;
        match self {
            PrivateStart | PrivateEnd => module.int_type(64),
            _ if self.is_wide(variant) => module.int_type(64),
            Group | Outcome => module.pointer_type(0),
            Frame | Transient => module.pointer_type(LOCAL),
            _ => module.int_type(32),
        }
    }

    fn is_wide(self, variant: &Variant) -> bool {
        use Input::*;
        variant.wide_ids
            && matches!(
                self,
                GlobalId(_) | GroupId(_) | GroupCount(_) | GlobalOffset(_) | GlobalSize(_)
            )
    }

    /// The values that an integer input stays below.
    fn limit(self, variant: &Variant) -> u64 {
        match self {
            Input::LocalId(dimension) => variant.local_size[dimension].into(),

            Input::Item | Input::Lane => variant.items(),
            Input::LaneCount | Input::EnqueuedSize(_) => variant.items() + 1,
            Input::PrivateStart | Input::PrivateEnd => 1 << 63,
            _ if self.is_wide(variant) => 1 << 63,
            _ => 1 << 31,
        }
    }
}

/// Declares a function whose parameters are the inputs and then `others`.
pub fn declare<'m>(
    module: &'m Module,
    name: &str,
    variant: &Variant,
    others: &[Type<'m>],
) -> Function<'m> {
    let inputs = Input::all().map(|input| input.ty(module, variant));
    let params: Vec<_> = inputs.chain(others.iter().copied()).collect();
    let function = module.add_function(name, module.void_type().function(&params));
    for (position, input) in Input::all().enumerate() {
        function.param_attributes(position).add("noundef");
        if let Some(bits) = params[position].int_bits() {
            function.param_attributes(position).set_range(bits, 0..input.limit(variant));
        }
    }
    function
}

/// The parameters that follow the inputs.
pub fn other_params(function: Function<'_>) -> Vec<Value<'_>> {
    function.params().split_off(Input::all().count())
}
