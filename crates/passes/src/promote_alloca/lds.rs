//! Gives each work-item a slice of an LDS variable in place of its private array.

use lanefold_ir::space;
use lanefold_llvm::{Builder, Function, Linkage, Type, Value};

use super::limits::{GpuAbi, Limits};
use super::work_item;
use crate::analysis::frame::{self, Item, align_up};
use crate::analysis::local::{LocalNeeds, Storage};
use crate::analysis::private::{Access, AccessKind, PrivateArray, source_name};
use crate::analysis::references::Users;
use crate::decision::{Home, Loss, Obstacle};
use crate::rewrite::private::{self, Interleaving};
use crate::rewrite::symbols;

/// The width of one bank of LDS.
const BANK_BYTES: u64 = 4;

/// NVIDIA's banks serve words of this width without conflict, half a warp at a time.
const WIDEST_NVIDIA_WORD: u64 = 8;

/// The LDS of a kernel that may have more.
pub(super) struct LdsAllocator<'m> {
    kernel: Function<'m>,
    limits: Limits,
    items: Vec<Item>,
    /// The work-item's number in its group, once something needs it.
    slice_number: Option<Value<'m>>,
}

/// The variable for one array.
pub(super) struct Slices {
    pub item: Item,
    slice_bytes: u64,
    /// How many slices there are.
    lanes: u64,
    /// The word by which the slices are interleaved, if they are.
    pub word: Option<u64>,
    /// Unused bytes in front of the slices.
    margin: u64,
    /// The kernel's LDS without the variable and with it.
    pub frame_bytes: [u64; 2],
}

impl<'m> LdsAllocator<'m> {
    pub fn of<'a>(
        kernel: Function<'m>,
        limits: Limits,
        needs: impl FnOnce() -> &'a LocalNeeds<'m>,
    ) -> Result<Self, Obstacle>
    where
        'm: 'a,
    {
        let forbid = |holds, obstacle| if holds { Err(obstacle) } else { Ok(()) };
        forbid(!kernel.is_kernel(), Obstacle::NotAKernel)?;
        forbid(limits.platform == GpuAbi::Other, Obstacle::NotAGpu)?;
        forbid(is_called(kernel), Obstacle::KernelIsCalled)?;
        forbid(has_local_parameter(kernel), Obstacle::LocalParameter)?;

        let needs = needs();
        forbid(needs.reaches_dynamic(kernel), Obstacle::DynamicLds)?;
        let is_placed = kernel.attributes().has("amdgpu-lds-size")
            || needs.needed_by(kernel).any(|local| matches!(local.storage, Storage::Placed(_)));
        forbid(is_placed, Obstacle::LdsIsPlaced)?;
        // Slices for the largest block would mostly be wasted, out of only 48 KiB.
        let is_unbounded = limits.platform == GpuAbi::Nvidia && limits.bounds.max_threads.is_none();
        forbid(is_unbounded, Obstacle::UnknownGroupSize)?;
        let items = needs.needed_by(kernel).map(|local| local.item).collect();
        Ok(LdsAllocator { kernel, limits, items, slice_number: None })
    }

    /// What the kernel takes so far.
    pub fn bytes(&self) -> u64 {
        self.size_of(&self.items)
    }

    /// `ptxas` chooses the order of the variables, so for it this allows for any.
    fn size_of(&self, items: &[Item]) -> u64 {
        let frame = frame::lay_out(items);
        let padded = items.iter().map(|item| align_up(item.size, frame.alignment));
        match self.limits.platform {
            GpuAbi::Nvidia => padded.fold(0, u64::saturating_add),
            _ => frame.size,
        }
    }

    pub fn plan(&self, array: &PrivateArray<'m>) -> Result<Slices, Obstacle> {
        let limits = &self.limits;
        let slice_bytes = align_up(array.size.max(1), array.alignment);
        let (word, lanes) = match limits.platform {
            // With rows of whole warps, a thread keeps to its own bank at any index.
            GpuAbi::Nvidia => {
                // Whole slices would put the same element of many threads in one bank.
                let word = largest_word(array, slice_bytes, WIDEST_NVIDIA_WORD);
                let lanes = align_up(limits.group_size, limits.processor.wave_size);
                (Some(word.ok_or(Obstacle::CannotInterleave)?), lanes)
            }
            _ => (choose_word(array, slice_bytes), limits.group_size),
        };
        let alignment = array.alignment.max(word.unwrap_or(1));
        let margin = if is_told_from_address_zero(array) { alignment } else { 0 };
        let needed = slice_bytes.saturating_mul(lanes).saturating_add(margin);
        let item = Item { size: needed, alignment };

        let (used, limit) = (self.bytes(), limits.processor.lds_bytes);
        let total = self.size_of(&[&self.items[..], &[item]].concat());
        if total > limit {
            return Err(Obstacle::LdsIsFull { needed, left: limit.saturating_sub(used) });
        }
        Ok(Slices { item, slice_bytes, lanes, word, margin, frame_bytes: [used, total] })
    }

    pub fn add(&mut self, plan: Slices, array: PrivateArray<'m>, loss: Option<Loss>) -> Home {
        let (module, limits) = (self.kernel.module(), &self.limits);
        let name = format!("{}.{}", self.kernel.name(), source_name(array.slots[0].0));
        let ty = plan.variable_type(&array);
        let variable = symbols::define(&name, Linkage::Internal, ty.poison(), space::LOCAL);
        variable.set_unnamed_address();
        variable.set_alignment(plan.item.alignment);
        self.items.push(plan.item);
        // The attribute may promise that the kernel touches no variable.
        self.kernel.attributes().remove("memory");
        limits.bounds.enforce(self.kernel);

        let base = variable.const_offset(plan.margin);
        let lane = *self.slice_number.get_or_insert_with(|| work_item::number(self.kernel, limits));
        let after_lane = lane.as_inst().and_then(|lane| lane.next());
        let setup = Builder::before(after_lane.expect("the number is computed in the entry block"));
        if let Some(word) = plan.word {
            let lanes = module.const_i32(plan.lanes as i64);
            private::interleave(array, &setup, Interleaving { base, lane, lanes, word });
        } else {
            let slice = setup.element_within(slice_type(&array, plan.slice_bytes), base, lane);
            private::relocate(&array, &setup, slice);
        }
        Home::Lds { item: plan.item, is_interleaved: plan.word.is_some(), loss }
    }
}

impl Slices {
    fn variable_type<'m>(&self, array: &PrivateArray<'m>) -> Type<'m> {
        let module = array.slots[0].0.module();
        let slices = match self.word {
            Some(word) => {
                module.int_type(8 * word as u32).array(self.lanes).array(self.slice_bytes / word)
            }
            None => slice_type(array, self.slice_bytes).array(self.lanes),
        };
        match self.margin {
            0 => slices,
            margin => module.struct_type(&[module.int_type(8).array(margin), slices], true),
        }
    }
}

/// Whether an array could get LDS at no cost in occupancy, as far as its function alone can tell.
pub(super) fn may_have_room(function: Function, bytes: u64, limits: &Limits) -> bool {
    let needed = bytes.saturating_mul(limits.group_size);
    !has_local_parameter(function) && limits.waves_with_lds(needed) == limits.waves_with_lds(0)
}

fn has_local_parameter(function: Function) -> bool {
    function.params().iter().any(|param| param.ty().address_space() == Some(space::LOCAL))
}

/// The array's own type, if that fills the slice.
fn slice_type<'m>(array: &PrivateArray<'m>, bytes: u64) -> Type<'m> {
    let declared = array.slots[0].0.allocated_type();
    if declared.size() == bytes { declared } else { declared.module().int_type(8).array(bytes) }
}

/// The largest word up to `limit` by which the array can be interleaved. A size query allows none.
fn largest_word(array: &PrivateArray, slice_bytes: u64, limit: u64) -> Option<u64> {
    let word = array.largest_word(limit.min(1 << slice_bytes.trailing_zeros()));
    word.filter(|_| array.size_queries.is_empty())
}

/// The word for interleaving on AMD, unless whole slices suit the accesses better. They do for a
/// block copy or a fill of unknown length, which want adjacent bytes, and where the word is so small
/// that ordinary loads and stores would be cut up.
fn choose_word(array: &PrivateArray, slice_bytes: u64) -> Option<u64> {
    let word = largest_word(array, slice_bytes, BANK_BYTES)?;
    let suits = |access: &Access| match access.kind {
        AccessKind::Copy => false,
        AccessKind::Fill => access.length.constant().is_some(),
        _ => word == BANK_BYTES || access.length.constant() == Some(word as i64),
    };
    array.accesses.iter().all(suits).then_some(word)
}

/// Whether a comparison may set one of the array's pointers against address 0. The first slice of
/// a variable can have that address, where no alloca does.
fn is_told_from_address_zero(array: &PrivateArray) -> bool {
    let mut operands = array.comparisons.iter().chain(&array.derived).flat_map(|it| it.operands());
    !array.comparisons.is_empty() && operands.any(|operand| array.is_address_zero(operand))
}

/// Whether any call, in the kernel itself or elsewhere, has it as callee.
fn is_called(kernel: Function) -> bool {
    Users::of([kernel.global()]).insts.iter().any(|user| user.callee() == Some(kernel))
}
