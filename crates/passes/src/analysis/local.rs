//! Which variables in work-group memory (local memory, LDS) each kernel needs.
//!
//! A kernel needs a variable that it [reaches](super::reach): one that it or a callee uses, or that
//! the initialiser of such a variable names.

use std::ops::Range;

use lanefold_ir::space;
use lanefold_llvm::{Function, Module, Variable};

use super::frame::{self, Item};
use super::private::leaves;
use super::reach::{Gathered, Reach};

/// How a local variable gets its memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Storage {
    /// From the kernel's frame.
    Static,
    /// From the launch, after the frame. All dynamic variables of a kernel share one address.
    Dynamic,
    /// It has this address already.
    Placed(u64),
    /// As the back end sees fit: it is constant, really initialised, or a hardware barrier.
    Foreign,
}

/// A variable in work-group memory.
#[derive(Clone, Copy, Debug)]
pub struct Local<'m> {
    /// The variable.
    pub variable: Variable<'m>,
    /// How it gets its memory.
    pub storage: Storage,
    /// Its size and alignment.
    pub item: Item,
}

impl<'m> Local<'m> {
    /// Describes a variable, if it is in work-group memory.
    pub fn of(variable: Variable<'m>) -> Option<Self> {
        (variable.address_space() == space::LOCAL).then(|| {
            let ty = variable.value_type();
            let size = if ty.is_sized() { ty.size() } else { 0 };
            let item = Item { size, alignment: variable.alignment() };
            Local { variable, storage: storage(variable, size), item }
        })
    }

    /// The addresses that it covers, if it is placed.
    pub fn placed_range(&self) -> Option<Range<u64>> {
        let Storage::Placed(start) = self.storage else { return None };
        Some(start..start.saturating_add(self.item.size))
    }
}

fn storage(variable: Variable, size: u64) -> Storage {
    // A barrier's address, which LLVM may have chosen already, is its number and takes no memory.
    let first_leaf = (size > 0).then(|| leaves(variable.value_type()).next()).flatten();
    if first_leaf.and_then(|leaf| leaf.ty.target_name()).as_deref() == Some("amdgcn.named.barrier")
    {
        return Storage::Foreign;
    }
    match variable.metadata_integers("absolute_symbol").as_deref() {
        Some(&[start, end]) if start.checked_add(1) == Some(end) => return Storage::Placed(start),
        Some(_) => return Storage::Foreign,
        None => {}
    }
    match variable.initializer() {
        _ if variable.is_read_only() => Storage::Foreign,
        None => Storage::Dynamic,
        Some(_) if size == 0 => Storage::Dynamic,
        Some(value) if value.is_undefined() => Storage::Static,
        Some(_) => Storage::Foreign,
    }
}

/// The needs of every function of a module.
pub struct LocalNeeds<'m> {
    /// All local variables, in the module's order.
    pub locals: Vec<Local<'m>>,
    needs: Gathered<'m>,
}

impl<'m> LocalNeeds<'m> {
    /// Finds them all at once.
    pub fn of(module: &'m Module, reach: &Reach<'m>) -> Self {
        let locals: Vec<_> = module.variables().into_iter().filter_map(Local::of).collect();
        let marks: Vec<_> = locals.iter().map(|local| local.variable.value()).zip(0..).collect();
        LocalNeeds { needs: reach.gather(&marks), locals }
    }

    /// What a kernel needs, as ascending indices of [`LocalNeeds::locals`].
    pub fn indices(&self, kernel: Function<'m>) -> Vec<usize> {
        self.needs.of(kernel)
    }

    /// What a kernel needs, in the module's order.
    pub fn needed_by(&self, kernel: Function<'m>) -> impl Iterator<Item = Local<'m>> {
        self.indices(kernel).into_iter().map(|index| self.locals[index])
    }

    /// The bytes of a kernel's frame: its static and placed variables, with padding.
    pub fn static_bytes(&self, kernel: Function<'m>) -> u64 {
        let statics = self.needed_by(kernel).filter(|local| local.storage == Storage::Static);
        let items: Vec<_> = statics.map(|local| local.item).collect();
        let placed: Vec<_> = self.needed_by(kernel).filter_map(|it| it.placed_range()).collect();
        frame::lay_out_around(&items, &placed).size
    }

    /// Whether a kernel needs dynamic memory, lowered or not.
    pub fn reaches_dynamic(&self, kernel: Function<'m>) -> bool {
        self.needed_by(kernel).any(|local| {
            local.storage == Storage::Dynamic
                || local.placed_range().is_some_and(|it| it.is_empty())
        })
    }
}
