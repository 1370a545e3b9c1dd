//! The address of every variable in every kernel.
//!
//! A frame is the module part, then the kernel's own part, then dynamic memory.

use std::cmp::Reverse;
use std::ops::Range;

use lanefold_llvm::Linkage;
use petgraph::unionfind::UnionFind;

use super::module_part;
use super::tables::Tables;
use super::uses::{KernelNeeds, LdsUses, VariableUses};
use crate::analysis::frame::{Item, align_up, lay_out_around};
use crate::analysis::local::Storage;

/// The widest LDS access. More alignment than this gains nothing.
const WIDEST_ACCESS: u64 = 16;

pub struct LdsPlan {
    pub module_part: FramePart,
    /// One for each kernel of [`LdsUses`].
    pub frames: Vec<KernelFrame>,
    /// For each variable, the one address that it has in several kernels, if it must have one.
    pub fixed: Vec<Option<Fixed>>,
    pub tables: Tables,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fixed {
    InModulePart(u64),
    /// Within each kernel's own part, or after it if the variable is dynamic.
    InEachFrame(u64),
}

pub struct KernelFrame {
    pub has_module_part: bool,
    pub own: FramePart,
    /// Where dynamic memory starts, unless that is left to the back end.
    pub dynamic: Option<Dynamic>,
    /// The bytes to reserve.
    pub size: u64,
}

#[derive(Clone, Copy)]
pub struct Dynamic {
    pub address: u64,
    pub alignment: u64,
}

/// Variables that become one global.
#[derive(Default)]
pub struct FramePart {
    /// In order of address.
    pub fields: Vec<FrameField>,
}

#[derive(Clone, Copy)]
pub struct FrameField {
    pub variable: usize,
    pub address: u64,
    pub item: Item,
}

impl LdsPlan {
    pub fn of(uses: &LdsUses) -> LdsPlan {
        let module_part = module_part::choose(uses);
        let mut fixed = vec![None; uses.variables.len()];
        for field in &module_part.fields {
            fixed[field.variable] = Some(Fixed::InModulePart(field.address));
        }
        fix_pinned_statics(uses, &module_part, &mut fixed);

        let tables = Tables::of(uses, &fixed);
        let frame = |(index, kernel)| {
            let mut frame = KernelFrame::of(uses, kernel, &module_part, &fixed);
            let is_ours = |&variable: &usize| !back_end_places(&uses.variables[variable]);
            if tables.looks_up_dynamic[index] || kernel.dynamics.iter().any(is_ours) {
                let alignment = uses.items(&kernel.dynamics).iter().map(|it| it.alignment).max();
                frame.start_dynamic(frame.size, alignment.unwrap_or(1));
            }
            frame
        };
        let mut frames: Vec<_> = uses.kernels.iter().enumerate().map(frame).collect();
        fix_pinned_dynamics(uses, &mut frames, &mut fixed);
        LdsPlan { module_part, frames, fixed, tables }
    }
}

impl KernelFrame {
    fn of(
        uses: &LdsUses,
        kernel: &KernelNeeds,
        module_part: &FramePart,
        fixed: &[Option<Fixed>],
    ) -> KernelFrame {
        let (mut has_module_part, mut pinned, mut free) = (false, Vec::new(), Vec::new());
        for &variable in &kernel.statics {
            let item = uses.variables[variable].local.item;
            match fixed[variable] {
                Some(Fixed::InModulePart(_)) => has_module_part = true,
                Some(Fixed::InEachFrame(address)) => {
                    pinned.push(FrameField { variable, address, item })
                }
                None => free.push(variable),
            }
        }
        let mut taken = kernel.placed.clone();
        taken.extend(has_module_part.then(|| module_part.range()));
        taken.extend(pinned.iter().map(FrameField::range));

        let mut own = FramePart::lay_out(uses, &free, &taken);
        own.fields.extend(pinned);
        own.fields.sort_by_key(|field| field.address);
        let size = taken.iter().map(|range| range.end).fold(own.range().end, u64::max);
        KernelFrame { has_module_part, own, dynamic: None, size }
    }

    fn start_dynamic(&mut self, earliest: u64, alignment: u64) {
        self.size = align_up(earliest, alignment);
        self.dynamic = Some(Dynamic { address: self.size, alignment });
    }
}

impl FramePart {
    /// Lays out variables around some ranges. They are aligned for wider accesses if that is free.
    pub fn lay_out(uses: &LdsUses, variables: &[usize], taken: &[Range<u64>]) -> FramePart {
        let stated = uses.items(variables);
        let raise = |item: &Item| {
            let natural = item.size.min(WIDEST_ACCESS).next_power_of_two();
            Item { alignment: item.alignment.max(natural), ..*item }
        };
        let raised = stated.iter().map(raise).collect();
        let [raised, stated] = [raised, stated].map(|items| (lay_out_around(&items, taken), items));
        let (frame, items) = if raised.0.size <= stated.0.size { raised } else { stated };

        let field = |((&variable, address), item)| FrameField { variable, address, item };
        let mut fields: Vec<_> =
            variables.iter().zip(frame.offsets).zip(items).map(field).collect();
        fields.sort_by_key(|field| field.address);
        FramePart { fields }
    }

    pub fn range(&self) -> Range<u64> {
        match (self.fields.first(), self.fields.last()) {
            (Some(first), Some(last)) => first.address..last.range().end,
            _ => 0..0,
        }
    }
}

impl FrameField {
    pub fn range(&self) -> Range<u64> {
        self.address..self.address.saturating_add(self.item.size)
    }
}

/// Whether the back end knows a variable for dynamic, where only kernels use it.
fn back_end_places(usage: &VariableUses) -> bool {
    let local = usage.local;
    !usage.is_pinned && local.item.size == 0 && local.variable.linkage() == Linkage::External
}

fn pinned_and_shared(uses: &LdsUses, storage: Storage) -> Vec<usize> {
    let is_wanted = |usage: &VariableUses| {
        usage.is_pinned && usage.kernels.len() > 1 && usage.local.storage == storage
    };
    (0..uses.variables.len()).filter(|&it| is_wanted(&uses.variables[it])).collect()
}

/// Stacks the pinned variables that the module part lacks, each above all that is fixed in its
/// kernels. The most widely shared go first, which leaves the fewest holes.
fn fix_pinned_statics(uses: &LdsUses, module_part: &FramePart, fixed: &mut [Option<Fixed>]) {
    let top_of = |kernel: &KernelNeeds| {
        let has_module_part = kernel.statics.iter().any(|&variable| fixed[variable].is_some());
        let start = if has_module_part { module_part.range().end } else { 0 };
        kernel.placed.iter().map(|range| range.end).fold(start, u64::max)
    };
    let mut tops: Vec<_> = uses.kernels.iter().map(top_of).collect();
    let mut pinned = pinned_and_shared(uses, Storage::Static);
    pinned.retain(|&variable| fixed[variable].is_none());
    pinned.sort_by_key(|&variable| {
        let usage = &uses.variables[variable];
        Reverse((usage.kernels.len(), usage.local.item.alignment))
    });
    for variable in pinned {
        let VariableUses { local, kernels, .. } = &uses.variables[variable];
        let top = kernels.iter().map(|&kernel| tops[kernel]).fold(0, u64::max);
        let address = align_up(top, local.item.alignment);
        kernels.iter().for_each(|&kernel| tops[kernel] = address.saturating_add(local.item.size));
        fixed[variable] = Some(Fixed::InEachFrame(address));
    }
}

/// Starts dynamic memory at one address in all kernels that are linked by pinned variables.
fn fix_pinned_dynamics(uses: &LdsUses, frames: &mut [KernelFrame], fixed: &mut [Option<Fixed>]) {
    let pinned = pinned_and_shared(uses, Storage::Dynamic);
    let mut linked = UnionFind::new(frames.len());
    for pair in pinned.iter().flat_map(|&variable| uses.variables[variable].kernels.windows(2)) {
        linked.union(pair[0], pair[1]);
    }
    let leaders: Vec<usize> = linked.into_labeling();
    let mut common = vec![Dynamic { address: 0, alignment: 1 }; frames.len()];
    for (frame, &leader) in frames.iter().zip(&leaders) {
        if let Some(Dynamic { address, alignment }) = frame.dynamic {
            common[leader].address = common[leader].address.max(address);
            common[leader].alignment = common[leader].alignment.max(alignment);
        }
    }
    for (frame, &leader) in frames.iter_mut().zip(&leaders).filter(|it| it.0.dynamic.is_some()) {
        frame.start_dynamic(common[leader].address, common[leader].alignment);
    }
    for variable in pinned {
        let start = frames[uses.variables[variable].kernels[0]].size;
        fixed[variable] = Some(Fixed::InEachFrame(start));
    }
}
