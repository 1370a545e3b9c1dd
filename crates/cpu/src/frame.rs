//! Gives local variables and private arrays their places in the frame.
//!
//! Private arrays leave the stack, so their size is no danger to it. They are interleaved by lane
//! where their accesses allow, which makes an access at a uniform index one vector access.

use std::num::NonZeroU32;

use lanefold_abi::{ALIGNMENT, MAX_LANES, Variant};
use lanefold_ir::{CrossLane, Patterns, Query};
use lanefold_llvm::{Builder, Function, Inst, Opcode, Value};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::frame::{align_up, lay_out};
use lanefold_passes::analysis::local::{Local, Storage};
use lanefold_passes::analysis::private::PrivateArray;
use lanefold_passes::rewrite::private::{Interleaving, interleave};
use lanefold_passes::rewrite::substitute;
use rustc_hash::FxHashMap;

use crate::inputs::Input;
use crate::plan::SmallArray;

const CACHE_LINE: u64 = 64;
/// The room for local variables that have no size: what the largest GPUs offer.
pub const DYNAMIC_LOCAL_BYTES: u64 = 256 << 10;
/// Wider words would leave the components of a vector apart by more than one element.
const MAX_WORD: u64 = 8;

/// Memory being handed out from offset 0.
#[derive(Default)]
pub struct Frame {
    size: u64,
}

impl Frame {
    pub fn size(&self) -> u64 {
        align_up(self.size, ALIGNMENT)
    }

    /// Returns the offset of new room.
    pub fn reserve(&mut self, bytes: u64) -> u64 {
        self.reserve_aligned(bytes, CACHE_LINE)
    }

    /// Ends the memory of one address space. A pointer just past its last array is still in it.
    fn close_space(&mut self) {
        self.size = align_up(self.size.saturating_add(1), ALIGNMENT);
    }

    fn reserve_aligned(&mut self, bytes: u64, alignment: u64) -> u64 {
        let offset = align_up(self.size, alignment.max(CACHE_LINE));
        self.size = offset.saturating_add(bytes);
        offset
    }
}

/// Fails for a variable that can have no place in a frame.
pub fn check_local(local: &Local) -> Result<(), Diagnostic> {
    let fault = match local.storage {
        Storage::Static | Storage::Dynamic if local.item.alignment <= ALIGNMENT => return Ok(()),
        Storage::Static | Storage::Dynamic => format!("is aligned to more than {ALIGNMENT} bytes"),
        Storage::Placed(_) => "has been placed for a GPU".into(),
        Storage::Foreign => "has an initial value".into(),
    };
    let name = local.variable.name();
    Err(Diagnostic::error(format!(
        "the local variable '{name}' {fault}, so it cannot be used on the CPU"
    )))
}

/// Starts a frame with the kernel's local variables. Those that have no size share the room behind.
pub fn place_locals<'m>(kernel: Function<'m>) -> Result<Frame, Diagnostic> {
    let locals: Vec<_> = kernel.module().variables().into_iter().filter_map(Local::of).collect();
    locals.iter().try_for_each(check_local)?;
    let layout = lay_out(&locals.iter().map(|local| local.item).collect::<Vec<_>>());
    let mut frame = Frame { size: layout.size };
    let is_dynamic = |local: &Local| local.storage == Storage::Dynamic;
    let dynamic = locals
        .iter()
        .any(is_dynamic)
        .then(|| frame.reserve_aligned(DYNAMIC_LOCAL_BYTES, ALIGNMENT));
    let place = |(local, offset): (&Local<'m>, u64)| {
        (local.variable.global(), dynamic.filter(|_| is_dynamic(local)).unwrap_or(offset))
    };
    let offsets: FxHashMap<_, _> = locals.iter().zip(layout.offsets).map(place).collect();
    let builder = Builder::before(kernel.entry().first_insertion_point());
    substitute::in_function(kernel, |global| {
        Some(builder.advance(Input::Frame.of(kernel), *offsets.get(&global)? as i64))
    });
    for local in locals {
        local.variable.drop_dead_constant_users();
        if local.variable.is_used() {
            let name = local.variable.name();
            return Err(Diagnostic::error(format!(
                "the address of the local variable '{name}' is in an initialiser"
            )));
        }
        local.variable.erase();
    }
    if asks_for_spaces(kernel) {
        frame.close_space();
    }
    Ok(frame)
}

/// Whether the kernel tells the address space of a pointer by its place in the frame.
fn asks_for_spaces(kernel: Function) -> bool {
    Input::PrivateStart.of(kernel).is_used()
}

/// With barriers or spin loops, every work-item of the group needs its own copy in `frame`. Without,
/// only those that run at the same time do, in `transient`.
pub fn place_private_arrays(
    kernel: Function,
    variant: &Variant,
    interleaves: bool,
    frame: &mut Frame,
    transient: &mut Frame,
) {
    let module = kernel.module();
    let spins =
        kernel.insts().into_iter().any(|inst| CrossLane::of(inst) == Some(CrossLane::Yield));
    let mut area = if Query::Barrier.calls(module).is_empty() && !spins {
        let (start, lanes) = (Input::Transient.of(kernel), Input::LaneCount.of(kernel));
        PrivateArea {
            memory: transient,
            start,
            lane: Input::Lane.of(kernel),
            lanes,
            most: variant.items().min(MAX_LANES.into()),
        }
    } else {
        // An odd number of cache lines between the words of one array spreads them over the cache.
        let most =
            if variant.items().is_multiple_of(32) { variant.items() + 16 } else { variant.items() };
        let lanes = module.const_i32(most as i64);
        PrivateArea {
            memory: frame,
            start: Input::Frame.of(kernel),
            lane: Input::Item.of(kernel),
            lanes,
            most,
        }
    };
    for alloca in kernel.insts().into_iter().filter(|inst| inst.opcode() == Opcode::Alloca) {
        if !alloca.is_erased() {
            area.place(
                alloca,
                interleaves,
                &Builder::before(kernel.entry().first_insertion_point()),
            );
        }
    }
    if asks_for_spaces(kernel) {
        transient.close_space();
    }
}

struct PrivateArea<'a, 'm> {
    memory: &'a mut Frame,
    start: Value<'m>,
    lane: Value<'m>,
    lanes: Value<'m>,
    /// The most that `lanes` can be.
    most: u64,
}

impl<'m> PrivateArea<'_, 'm> {
    fn place(&mut self, alloca: Inst<'m>, interleaves: bool, b: &Builder<'m>) {
        // The builder may stand in front of an alloca that is about to go.
        let anchor = b.freeze(self.lane).as_inst().expect("a parameter does not fold");
        let b = &Builder::before(anchor);
        if interleaves
            && let Ok(array) = PrivateArray::of(alloca)
            && let Some(word) = array.largest_word(component_size(&array))
        {
            let offset = self.memory.reserve(align_up(array.size, word).saturating_mul(self.most));
            self.mark_if_small(&array, offset, word);
            let base = b.advance(self.start, offset as i64);
            interleave(array, b, Interleaving { base, lane: self.lane, lanes: self.lanes, word });
        } else {
            let alignment = alloca.alignment();
            let size =
                align_up(alloca.allocated_size().expect("flattening has checked it"), alignment);
            let slack = alignment.saturating_sub(ALIGNMENT);
            let offset = self.memory.reserve_aligned(
                size.saturating_mul(self.most).saturating_add(slack),
                alignment.min(ALIGNMENT),
            );
            let mut base = b.advance(self.start, offset as i64);
            if slack > 0 {
                let mask = b.module().const_i64(-(alignment as i64));
                base = b
                    .intrinsic("llvm.ptrmask", base.ty(), &[b.advance(base, slack as i64), mask])
                    .value();
            }
            alloca.replace_with(b.cast(
                Opcode::AddrSpaceCast,
                b.element(base, self.lane, size),
                alloca.ty(),
            ));
        }
        anchor.erase();
    }

    fn mark_if_small(&self, array: &PrivateArray, offset: u64, word: u64) {
        let elements = array.size.div_ceil(word);
        let Some(offset) =
            u32::try_from(offset).ok().filter(|_| elements <= SmallArray::MAX_ELEMENTS)
        else {
            return;
        };
        let copies = self.lanes.as_uint().and_then(|copies| NonZeroU32::new(copies as u32));
        for access in &array.accesses {
            if access.value_type().is_some_and(|ty| ty.is_scalar() && ty.size() == word) {
                SmallArray { offset, elements: elements as u32, copies }.mark(access.inst);
            }
        }
    }
}

/// The size of the smallest scalar that is loaded or stored.
fn component_size(array: &PrivateArray) -> u64 {
    let scalars =
        array.accesses.iter().filter_map(|access| access.value_type()).map(|ty| ty.scalar());
    scalars.map(|scalar| scalar.size().next_power_of_two()).min().unwrap_or(MAX_WORD).min(MAX_WORD)
}
