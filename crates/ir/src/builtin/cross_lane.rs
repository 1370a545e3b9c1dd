//! Cross-lane operations. OpenCL's sub-group functions, the warp functions of
//! CUDA and HIP, and AMD's wave intrinsics are all made of these few operations.
//!
//! A region that holds one runs in tiles of exactly one sub-group. Its lanes are then in lockstep,
//! the mask says which of them take part, and values move between registers. Lanes that must leave
//! lockstep are suspended.

use lanefold_abi::group::Wait;
use lanefold_llvm::{Builder, Function, Inst, Module, Type, Value};
use strum::{EnumString, IntoStaticStr};

/// What `library/` and the header for HIP and CUDA put before an operation's name and a size.
const SOURCE_PREFIX: &str = "__lanefold_";
const KIND: &str = "lanefold-cross-lane";
const SIZE: &str = "lanefold-sub-group-size";

/// What the lanes of a sub-group do together.
#[derive(Clone, Copy, PartialEq, Eq, Debug, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CrossLane {
    /// `i32 ()`: the work-item's number in its sub-group.
    Lane,
    /// `T (T value, T filler)`: the value, with the filler in the lanes that are not active. Those
    /// compute along until the next branch, so they can relay the partial results of a scan.
    Fill,
    /// `T (T value, i32 lane)`: a value that comes from [`CrossLane::Fill`], as that lane has it.
    Shuffle,
    /// `i64 (i1)`: a bit for each active lane in which the condition holds.
    Ballot,
    /// `void ()`: orders the sub-group's accesses, which running in lockstep does by itself.
    Sync,
    /// `i32 (i32 value, i32 lane, i64 mask)`: the value as that lane has it, or 0 if it takes no part. Like the
    /// next two, it waits for the lanes that the mask names, wherever in the kernel they make their call.
    MaskedShuffle,
    /// `i64 (i1, i64 mask)`: as [`CrossLane::Ballot`]. Only the bits in the mask count.
    MaskedBallot,
    /// `void (i64 mask)`: as [`CrossLane::Sync`].
    MaskedSync,
    /// `void ()`: gathers the lanes, except those that are stuck in a spin loop.
    Lockstep,
    /// `i64 ()`: the same, and gives a bit for each lane that has come.
    Active,
    /// `void (i64 iterations)`: lets other work-items run if a spin loop has gone on for long. It alone needs no
    /// sub-group.
    Yield,
}

impl CrossLane {
    /// What a suspended work-item waits for before it makes the call.
    pub fn wait(self) -> Option<Wait> {
        Some(match self {
            CrossLane::Lane => return None,
            CrossLane::Fill | CrossLane::Shuffle | CrossLane::Ballot | CrossLane::Sync => {
                Wait::Converge
            }
            CrossLane::MaskedShuffle => Wait::Shuffle,
            CrossLane::MaskedBallot => Wait::Ballot,
            CrossLane::MaskedSync => Wait::Sync,
            CrossLane::Lockstep | CrossLane::Active => Wait::Lockstep,
            CrossLane::Yield => Wait::Poll,
        })
    }

    /// Whether its last operand names the lanes that it waits for.
    pub fn takes_mask(self) -> bool {
        matches!(self, CrossLane::MaskedShuffle | CrossLane::MaskedBallot | CrossLane::MaskedSync)
    }

    /// The mask of a call that takes one.
    pub fn mask_of(call: Inst<'_>) -> Value<'_> {
        *call.args().last().expect("the mask comes last")
    }

    /// The operation that an instruction from [`CrossLane::call`] performs.
    pub fn of(inst: Inst) -> Option<CrossLane> {
        inst.callee()?.attributes().text(KIND)?.parse().ok()
    }

    /// The operation and size that a declaration such as `__lanefold_ballot_32` stands for.
    /// `__lanefold_ballot_any` leaves the size to the kernel.
    pub(super) fn named(name: &str, declaration: Function) -> Option<(CrossLane, Option<u32>)> {
        let (name, size) = name.strip_prefix(SOURCE_PREFIX)?.rsplit_once('_')?;
        let operation: CrossLane = name.parse().ok()?;
        let size = match size {
            "32" => Some(32),
            "64" => Some(64),
            "any" => None,
            _ => return None,
        };
        let ty = declaration.value_type();
        let operand = ty.params().first().copied().unwrap_or(ty.return_type());
        (ty == operation.ty(operand)).then_some((operation, size))
    }

    fn ty(self, operand: Type<'_>) -> Type<'_> {
        let module = operand.module();
        let ([bit, word, mask], void) =
            ([1, 32, 64].map(|it| module.int_type(it)), module.void_type());
        match self {
            CrossLane::Lane => word.function(&[]),
            CrossLane::Fill => operand.function(&[operand, operand]),
            CrossLane::Shuffle => operand.function(&[operand, word]),
            CrossLane::Ballot => mask.function(&[bit]),
            CrossLane::Sync | CrossLane::Lockstep => void.function(&[]),
            CrossLane::MaskedShuffle => word.function(&[word, word, mask]),
            CrossLane::MaskedBallot => mask.function(&[bit, mask]),
            CrossLane::MaskedSync | CrossLane::Yield => void.function(&[mask]),
            CrossLane::Active => mask.function(&[]),
        }
    }

    /// Emits the operation, for sub-groups of `size`.
    pub fn call<'m>(self, b: &Builder<'m>, size: u32, args: &[Value<'m>]) -> Value<'m> {
        let module = b.module();
        let operand = args.first().map_or(module.void_type(), |first| first.ty());
        let symbol = format!("lanefold.cross_lane.{self:?}.{size}.{operand}");
        let function = module.function(&symbol).unwrap_or_else(|| {
            let function = module.add_function(&symbol, self.ty(operand));
            function.attributes().add("nounwind");
            function.attributes().add("convergent");
            function.attributes().set_text(KIND, self.into());
            function.attributes().set_text(SIZE, &size.to_string());
            function
        });
        b.call(function, args).value()
    }

    /// The size of the sub-groups in which the module's cross-lane operations work, if it has any.
    pub fn sub_group_size(module: &Module) -> Option<u32> {
        let used = module.functions().into_iter().filter(|function| function.is_used());
        used.filter_map(|function| function.attributes().text(SIZE)?.parse().ok()).max()
    }
}
