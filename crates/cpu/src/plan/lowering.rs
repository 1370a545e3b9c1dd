//! How one instruction runs for a tile. The cost model prices this decision, `explain` prints it and the
//! vectoriser carries it out.
//!
//! To add a lowering, give it a variant and a case in [`Lowering::of`]. The compiler then asks for the rest.

use lanefold_abi::group::FRAME_MARGIN;
use lanefold_ir::CrossLane;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{AtomicOp, Inst, Opcode, Type, TypeKind, Value};
use rustc_hash::FxHashSet;

use super::SmallArray;
use crate::analysis::{Check, Divergence, Linear, Shape, Tile, object};
use crate::inputs::Input;
use crate::model::CpuModel;

/// A row is loaded whole if at least one in this many of its elements is wanted.
const MAX_SPARSENESS: u64 = 4;

/// The attribute of a function that has vector variants. Its value is the number of its instructions, with
/// those of its callees.
pub const VECTORISABLE: &str = "lanefold-vectorisable";
/// The attribute of a region whose objects in the frame all span less than 2 GiB.
pub const SMALL_FRAME: &str = "lanefold-small-frame";
/// The attribute of a function that is an outlined compare-exchange loop.
pub const RETRY_LOOP: &str = "lanefold-retry-loop";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Lowering {
    /// A phi or a terminator, which becomes branches, masks and blends.
    Control,
    /// Computed on scalars, for the first lane of each row. It is widened too if the shape is guarded.
    Scalar(Linear),
    /// A vector operation for each scalar in its type.
    Widen,
    /// A load whose result varies, or a store.
    Memory(Access, Masking),
    /// An atomic update of one address by all lanes, as one update.
    MergedAtomic(Reduction),
    /// An operation on the registers of a tile that is one sub-group.
    CrossLane(CrossLane),
    /// A call of the callee's vector variant, which takes the mask.
    VectorCall,
    /// The last resort: a loop over the active lanes.
    LaneByLane,
}

/// How a load or store reaches memory, provided that the guard of its address holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    /// All lanes use one address.
    Uniform,
    /// A row's lanes lie this many elements apart, near enough for vector accesses and a shuffle.
    Strided(i64),
    /// A load of words in the frame at indices that are likely to be close together, such as clamped ones. Where a test
    /// shows that, the memory around them is loaded whole and permuted.
    Clustered,
    /// Each lane has an index of its own into a private array with so few elements that all are read.
    Selected(SmallArray),
    /// A gather or scatter: each lane has an address of its own.
    Scattered,
}

/// How an access keeps inactive lanes from faulting or writing.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Masking {
    /// All lanes are active.
    Unmasked,
    /// They repeat the access of an active lane.
    Repeat,
    /// They read what is there and write it back. That is safe in the frame, which has margins and
    /// which no other thread uses.
    Blend,
    /// The processor's masked loads and stores.
    Native,
    /// It has none for such elements. So the access is unmasked where a test shows that to be safe,
    /// and scattered elsewhere.
    Test,
}

/// How the operands of a merged atomic update combine.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Reduction {
    /// LLVM's name for it.
    pub name: &'static str,
    /// The operand that changes nothing.
    pub identity: i64,
}

/// What the lowering of a block's instructions depends on.
pub(super) struct LoweringContext<'a, 'm> {
    pub divergence: &'a Divergence<'a, 'm>,
    pub tile: Tile,
    pub cpu: CpuModel,
    pub is_masked: bool,
}

impl Lowering {
    pub(super) fn of<'m>(inst: Inst<'m>, context: &LoweringContext<'_, 'm>) -> Lowering {
        use Opcode::*;
        let shape = |value| context.divergence.shape(value);
        if let Some(operation) = CrossLane::of(inst) {
            return Lowering::CrossLane(operation);
        }
        match (inst.opcode(), shape(inst.value())) {
            (Phi | Br | Ret, _) => Lowering::Control,
            (Store, Shape::UNIFORM) => context.memory(inst),
            (Store, Shape::Linear(linear))
                if context.tile.columns == 1 && !context.is_masked && !linear.guarded =>
            {
                Lowering::Scalar(linear)
            }
            (opcode, Shape::Linear(linear)) if opcode != Store && !linear.guarded => {
                Lowering::Scalar(linear)
            }
            (Load | Store, _) if inst.is_plain_access() && is_dense(inst.accessed_type()) => {
                context.memory(inst)
            }
            // Another thread could tell if inactive lanes repeated a store, and no masked access is volatile.
            (Load | Store, _) if !inst.is_atomic() && is_dense(inst.accessed_type()) => {
                match context.memory(inst) {
                    Lowering::Memory(_, Masking::Native | Masking::Test) => Lowering::LaneByLane,
                    lowering if inst.opcode() == Load || is_in_frame(inst) => lowering,
                    _ => Lowering::LaneByLane,
                }
            }
            (AtomicRMW, _) if shape(inst.operand(0)).is_uniform() => {
                Reduction::of(inst).map_or(Lowering::LaneByLane, Lowering::MergedAtomic)
            }
            (Call, Shape::Varying)
                if inst.callee().is_some_and(|it| it.attributes().has(VECTORISABLE)) =>
            {
                Lowering::VectorCall
            }
            _ if !context.can_widen(inst) => Lowering::LaneByLane,
            (_, Shape::Linear(linear)) => Lowering::Scalar(linear),
            (_, Shape::Varying) => Lowering::Widen,
        }
    }
}

impl<'m> LoweringContext<'_, 'm> {
    fn can_widen(&self, inst: Inst<'m>) -> bool {
        use Opcode::*;
        match inst.opcode() {
            Load | Store | AtomicRMW | AtomicCmpXchg | VAArg => false,
            GetElementPtr => {
                inst.gep_offsets().is_some_and(|it| it.scaled.iter().all(|term| term.1 >= 0))
            }
            Call => inst.callee().is_some_and(|callee| {
                let fits = |(index, argument)| {
                    !callee.keeps_argument_scalar(index)
                        || self.divergence.shape(argument).is_uniform()
                };
                callee.is_elementwise_intrinsic()
                    && inst.ty().kind() != TypeKind::Struct
                    && inst.args().into_iter().enumerate().all(fits)
            }),
            _ => true,
        }
    }

    fn may_cluster(&self, inst: Inst<'m>) -> bool {
        let (address, ty) =
            (inst.address().expect("this is a load or store"), inst.accessed_type());
        self.cpu.has_permutes
            && self.divergence.order.function().attributes().has(SMALL_FRAME)
            && self.tile.lanes() >= self.cpu.lanes()
            && is_in_frame(inst)
            && inst.is_plain_access()
            && inst.opcode() == Opcode::Load
            && ty.is_scalar()
            && ty.bits() == 32
            && inst.alignment() >= 4
            && is_piecewise_linear(address, self.divergence)
    }

    fn small_array(&self, inst: Inst<'m>) -> Option<SmallArray> {
        let array = SmallArray::accessed_by(inst)?;
        let bits = u64::from(array.elements) * inst.accessed_type().bits().max(32);
        let is_cheap = bits <= self.cpu.bits.into() && self.tile.lanes() >= self.cpu.lanes();
        let is_traced = self.divergence.order.function().attributes().has(SMALL_FRAME)
            && self.divergence.shape(object(inst.address()?)).is_uniform();
        let is_one_row =
            array.copies.is_none() || self.tile.rows == 1 && self.tile.steps(Input::Item).0 == 1;
        (is_cheap && is_traced && is_one_row && inst.is_plain_access()).then_some(array)
    }

    /// The step of a store that leaves gaps in its row, if mask registers make that cheap.
    fn sparse_store(&self, store: Inst<'m>) -> Option<i64> {
        let stride = self.divergence.shape(store.address()?).linear()?.stride;
        let (element, count) = store.accessed_type().lanes();
        let (size, count) = (element.size() as i64, i64::from(count));
        let is_near = (count..=count * MAX_SPARSENESS as i64).contains(&(stride / size));
        (store.opcode() == Opcode::Store && self.cpu.has_masks && stride % size == 0 && is_near)
            .then_some(stride / size)
    }

    fn memory(&self, inst: Inst<'m>) -> Lowering {
        let address = inst.address().expect("this is a load or store");
        let access = match Access::of(inst, self.divergence.shape(address)) {
            Access::Scattered => self.small_array(inst).map_or(Access::Scattered, Access::Selected),
            access => access,
        };
        let access = match access {
            Access::Scattered | Access::Strided(1) if self.may_cluster(inst) => Access::Clustered,
            Access::Scattered => self.sparse_store(inst).map_or(Access::Scattered, Access::Strided),
            access => access,
        };
        let (element, count) = inst.accessed_type().lanes();
        let row_bytes = |step: i64| {
            (step.unsigned_abs() * u64::from(self.tile.columns - 1) + u64::from(count))
                * element.size()
        };
        let masking = match access {
            Access::Strided(step) if leaves_gaps(inst, step) => Masking::Native,
            _ if !self.is_masked => Masking::Unmasked,
            Access::Uniform | Access::Clustered | Access::Scattered => Masking::Repeat,
            Access::Selected(_) => Masking::Blend,
            Access::Strided(step) if is_in_frame(inst) && row_bytes(step) <= FRAME_MARGIN => {
                Masking::Blend
            }
            Access::Strided(_) if element.size() < self.cpu.least_masked_bytes => Masking::Test,
            Access::Strided(_) => Masking::Native,
        };
        Lowering::Memory(access, masking)
    }
}

impl Access {
    /// That of a plain load or store whose address has this shape.
    pub fn of(inst: Inst, address: Shape) -> Access {
        let Some(linear) = address.linear() else { return Access::Scattered };
        if linear.stride == 0 && !linear.per_row {
            return Access::Uniform;
        }
        let (element, count) = inst.accessed_type().lanes();
        let size = element.size() as i64;
        let (step, count) = (linear.stride / size, u64::from(count));
        let fits = match inst.opcode() {
            Opcode::Store => step.unsigned_abs() == count,
            _ => (count..=count * MAX_SPARSENESS).contains(&step.unsigned_abs()),
        };
        if fits && linear.stride % size == 0 { Access::Strided(step) } else { Access::Scattered }
    }
}

impl Reduction {
    /// Sums of floats are left out, since their rounding depends on the grouping. Only for integer sums
    /// is it cheap to tell each lane what it would have found.
    fn of(update: Inst) -> Option<Reduction> {
        let least = -1i64 << (update.ty().int_bits().filter(|&bits| bits <= 64)? - 1);
        let (name, identity) = match update.atomic_op() {
            _ if update.is_volatile() => return None,
            AtomicOp::Add | AtomicOp::Sub => ("add", 0),
            _ if update.is_used() => return None,
            AtomicOp::And => ("and", -1),
            AtomicOp::Or => ("or", 0),
            AtomicOp::Xor => ("xor", 0),
            AtomicOp::Min => ("smin", !least),
            AtomicOp::Max => ("smax", least),
            AtomicOp::UMin => ("umin", -1),
            AtomicOp::UMax => ("umax", 0),
            _ => return None,
        };
        Some(Reduction { name, identity })
    }
}

/// Whether an address is a uniform pointer plus arithmetic on ids that is not linear throughout. Rows in the
/// frame are short, so they often meet the end of a piece. What comes from memory may be anything.
fn is_piecewise_linear<'m>(address: Value<'m>, divergence: &Divergence<'_, 'm>) -> bool {
    let (mut pending, mut seen, mut has_pieces) = (vec![address], FxHashSet::default(), false);
    while let Some(value) = pending.pop() {
        let shape = divergence.shape(value);
        if shape.exact().is_some() || !seen.insert(value) {
            continue;
        }
        let Some(inst) = value.as_inst() else { return false };
        has_pieces |= shape == Shape::Varying
            || divergence.check(inst).is_some_and(|it| !matches!(it.0, Check::NoWrap { .. }));
        // A value that has crossed a barrier is read from the work-item's own slot, which no scope covers.
        let is_saved = |slot: Value<'m>| {
            slot.ty().address_space() == Some(LOCAL)
                && divergence.shape(slot) != Shape::Varying
                && inst.metadata("alias.scope").is_none()
        };
        match inst.opcode() {
            Opcode::Load if is_saved(inst.operand(0)) => {}
            Opcode::Load | Opcode::Phi => return false,
            Opcode::Mul if shape == Shape::Varying && inst.operand(1).as_int().is_none() => {
                return false;
            }
            _ => pending.extend(inst.operands()),
        }
    }
    has_pieces && divergence.shape(object(address)).is_uniform()
}

fn leaves_gaps(access: Inst, step: i64) -> bool {
    access.opcode() == Opcode::Store
        && step.unsigned_abs() > access.accessed_type().lanes().1.into()
}

pub(super) fn is_in_frame(access: Inst) -> bool {
    access.address().is_some_and(|address| address.ty().address_space() == Some(LOCAL))
}

/// Whether a vector of the type's scalars lies in memory as an array of them does.
fn is_dense(ty: Type) -> bool {
    let (element, _) = ty.lanes();
    element.is_scalar() && element.bits() == 8 * element.size()
}
