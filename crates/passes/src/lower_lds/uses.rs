//! Who needs and who uses each variable that has no address yet.
//!
//! Variables and kernels are known by their indices in [`LdsUses`].

use std::cell::LazyCell;
use std::ops::Range;

use indexmap::IndexSet;
use lanefold_llvm::{CallingConvention, Function, Global, Inst, Module, Value, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exports;
use crate::analysis::frame::Item;
use crate::analysis::local::{Local, LocalNeeds, Storage};
use crate::analysis::reach::Reach;
use crate::analysis::references::{Users, symbols_in};

pub struct LdsUses<'m> {
    pub reach: Reach<'m>,
    /// Every LDS variable.
    pub variables: Vec<VariableUses<'m>>,
    /// The kernels that need a variable with no address.
    pub kernels: Vec<KernelNeeds<'m>>,
    /// The functions that use a variable with no address, in the module's order.
    pub users: Vec<User<'m>>,
    /// The globals whose initialisers name one, less those that only graphics code or other modules use.
    pub holders: Vec<Variable<'m>>,
    /// The users and holders that both a kernel and a graphics entry point reach.
    pub shared_with_graphics: Vec<Global<'m>>,
    /// The functions that need LDS and get none, so that other modules must not call them.
    pub hidden: Vec<Function<'m>>,
    unplaced: FxHashMap<Global<'m>, usize>,
}

pub struct VariableUses<'m> {
    pub local: Local<'m>,
    pub kernels: Vec<usize>,
    /// Whether a function that some kernel calls uses it.
    pub in_callee: bool,
    /// Whether data that some kernel reaches holds its address, which is then the same in all.
    pub is_pinned: bool,
}

pub struct KernelNeeds<'m> {
    pub function: Function<'m>,
    pub statics: Vec<usize>,
    pub dynamics: Vec<usize>,
    /// The addresses of the variables that it needs and that are placed already.
    pub placed: Vec<Range<u64>>,
}

pub struct User<'m> {
    pub function: Function<'m>,
    pub role: Role,
    pub insts: Vec<Inst<'m>>,
    pub variables: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// This kernel, which nothing calls.
    Kernel(usize),
    /// Some kernel calls it.
    Callee,
    /// A graphics entry point, or what only those call.
    Graphics,
    /// Kernels that are linked in later may call it, and will lay out its variables.
    Library,
    /// No kernel reaches it, but other modules can get its address.
    Stranded,
    /// It never runs.
    Unreached,
}

impl<'m> LdsUses<'m> {
    /// Those of a module, unless it has nothing to place.
    pub fn of(module: &'m Module) -> Option<Self> {
        if !module.variables().into_iter().filter_map(Local::of).any(|local| is_unplaced(&local)) {
            return None;
        }
        let reach = Reach::of(module);
        let needs = LocalNeeds::of(module, &reach);
        let usage =
            |&local| VariableUses { local, kernels: vec![], in_callee: false, is_pinned: false };
        let unplaced = needs.locals.iter().zip(0..).filter(|(local, _)| is_unplaced(local));
        let mut uses = LdsUses {
            reach,
            variables: needs.locals.iter().map(usage).collect(),
            kernels: Vec::new(),
            users: Vec::new(),
            holders: Vec::new(),
            shared_with_graphics: Vec::new(),
            hidden: Vec::new(),
            unplaced: unplaced.map(|(local, index)| (local.variable.global(), index)).collect(),
        };
        let functions = module.functions();
        for &function in functions.iter().filter(|&&function| gets_frame(function)) {
            uses.add_kernel(function, &needs);
        }
        uses.add_users(module, &functions);
        Some(uses)
    }

    /// The index of a variable that has no address yet.
    pub fn index_of(&self, global: Global<'m>) -> Option<usize> {
        self.unplaced.get(&global).copied()
    }

    pub fn items(&self, variables: &[usize]) -> Vec<Item> {
        variables.iter().map(|&variable| self.variables[variable].local.item).collect()
    }

    fn add_kernel(&mut self, function: Function<'m>, needs: &LocalNeeds<'m>) {
        let mut kernel =
            KernelNeeds { function, statics: vec![], dynamics: vec![], placed: vec![] };
        for variable in needs.indices(function) {
            let local = &needs.locals[variable];
            match local.storage {
                Storage::Static => kernel.statics.push(variable),
                Storage::Dynamic => kernel.dynamics.push(variable),
                Storage::Placed(_) | Storage::Foreign => kernel.placed.extend(local.placed_range()),
            }
        }
        for &variable in kernel.statics.iter().chain(&kernel.dynamics) {
            self.variables[variable].kernels.push(self.kernels.len());
        }
        if !kernel.statics.is_empty() || !kernel.dynamics.is_empty() {
            self.kernels.push(kernel);
        }
    }

    fn add_users(&mut self, module: &'m Module, functions: &[Function<'m>]) {
        let kernels: FxHashMap<_, _> = self.kernels.iter().map(|it| it.function).zip(0..).collect();
        let called = self.reach.beyond(self.kernels.iter().map(|kernel| kernel.function));
        let is_shader = |function: &Function| function.calling_convention().is_shader();
        let graphics = self.reach.beyond(functions.iter().copied().filter(is_shader));

        if !self.kernels.is_empty() {
            let is_reached = |it: &Function<'m>| {
                let is_entry = it.is_kernel() || is_shader(it);
                is_entry || called.contains(&it.global()) || graphics.contains(&it.global())
            };
            let marks: Vec<_> = self.unplaced.keys().map(|it| (it.value(), 0)).collect();
            let needs = self.reach.gather(&marks);
            self.hidden = functions.to_vec();
            self.hidden.retain(|it| !is_reached(it) && !needs.of(*it).is_empty());
        }
        let exported = LazyCell::new(|| exports::exported(module, &self.hidden));

        let locals = self.variables.iter().map(|usage| usage.local).filter(is_unplaced);
        let users = Users::of(locals.map(|local| local.variable.global()));
        let insts: FxHashSet<_> = users.insts.into_iter().collect();
        let using: FxHashSet<_> = insts.iter().map(|inst| inst.function()).collect();
        for &function in functions.iter().filter(|function| using.contains(function)) {
            let serves_graphics = graphics.contains(&function.global());
            let role = match kernels.get(&function) {
                _ if called.contains(&function.global()) => Role::Callee,
                Some(&kernel) => Role::Kernel(kernel),
                None if is_shader(&function) || serves_graphics => Role::Graphics,
                None if !exported.contains(&function.global()) => Role::Unreached,
                None if self.kernels.is_empty() => Role::Library,
                None => Role::Stranded,
            };
            if role == Role::Callee && serves_graphics {
                self.shared_with_graphics.push(function.global());
            }
            let insts: Vec<_> =
                function.insts().into_iter().filter(|it| insts.contains(it)).collect();
            let variables = self.named_by(insts.iter().map(|inst| inst.value()));
            for &variable in &variables {
                self.variables[variable].in_callee |= role == Role::Callee;
            }
            self.users.push(User { function, role, insts, variables });
        }

        let holders: FxHashSet<_> = users.holders.into_iter().collect();
        for holder in module.variables().into_iter().filter(|it| holders.contains(&it.global())) {
            if called.contains(&holder.global()) {
                for variable in self.named_by([holder.value()]) {
                    self.variables[variable].is_pinned = true;
                }
                if graphics.contains(&holder.global()) {
                    self.shared_with_graphics.push(holder.global());
                }
            } else if graphics.contains(&holder.global()) || exported.contains(&holder.global()) {
                continue;
            }
            self.holders.push(holder);
        }
    }

    fn named_by(&self, users: impl IntoIterator<Item = Value<'m>>) -> Vec<usize> {
        let symbols = users.into_iter().flat_map(symbols_in);
        let distinct: IndexSet<_> = symbols.filter_map(|symbol| self.index_of(symbol)).collect();
        distinct.into_iter().collect()
    }
}

fn is_unplaced(local: &Local) -> bool {
    matches!(local.storage, Storage::Static | Storage::Dynamic)
}

/// Whether it is a kernel whose LDS is laid out here. That of a `ptx_kernel` is left to `ptxas`.
pub fn gets_frame(function: Function) -> bool {
    let conventions = [CallingConvention::AMDGPU_KERNEL, CallingConvention::SPIR_KERNEL];
    conventions.contains(&function.calling_convention()) && !function.is_declaration()
}
