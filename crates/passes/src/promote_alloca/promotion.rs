//! The work on one function: its arrays share its registers and LDS, and take turns to choose.

use std::cell::OnceCell;

use lanefold_llvm::{Function, Inst};

use super::candidates::{Candidates, Placement};
use super::costs::{AccessProfile, Costs};
use super::forms::{Forms, footprint};
use super::layout::RegisterLayout;
use super::lds::{self, LdsAllocator};
use super::limits::Limits;
use super::original::Original;
use super::remarks::{self, Subject};
use super::table::ConstantTable;
use super::{pin, pressure, registers, small_arrays};
use crate::analysis::local::LocalNeeds;
use crate::analysis::private::{self, AccessKind, PrivateArray};
use crate::analysis::reach::Reach;
use crate::decision::{Choice, Home, HomeKind, Obstacle, Reason};
use crate::{Architecture, Diagnostic};

/// Records what has been spent of a function's register budget, where arrays are left over.
const SPENT_REGISTERS: &str = "lanefold-promoted-registers";

#[derive(Clone, Copy)]
pub(super) enum Phase<'a, 'm> {
    /// Inside the optimiser, where the function may yet be inlined and only registers can be had.
    Early,
    /// After it. The analysis of the whole module is made when the first kernel asks for it.
    Final(&'a OnceCell<LocalNeeds<'m>>),
}

#[derive(Default)]
pub(super) struct Remarks {
    pub moved: Vec<Diagnostic>,
    /// On the arrays that stay, in the final stage.
    pub left_over: Vec<Diagnostic>,
}

pub(super) struct Promotion<'a, 'm> {
    function: Function<'m>,
    limits: Limits,
    stage: Phase<'a, 'm>,
    spent_registers: u64,
    /// What is kept of the budget for the [`small_arrays`] that have not had their turn.
    reserved_registers: u64,
    /// The registers in use at the busiest point, without the arrays of this iteration.
    pressure: Option<u64>,
    /// Those of the arrays that this iteration has moved, or has reserved registers for.
    added_pressure: u64,
    costs: OnceCell<Costs<'m>>,
    frame: Option<Result<LdsAllocator<'m>, Obstacle>>,
    /// Allocas that stand for registers until the end of the iteration.
    vectors: Vec<Inst<'m>>,
    report: Remarks,
}

/// An array in the queue of one iteration.
struct Queued<'m> {
    array: PrivateArray<'m>,
    /// The layout for which registers are reserved, if it is a small plain array.
    reservation: Option<RegisterLayout<'m>>,
}

impl<'a, 'm> Promotion<'a, 'm> {
    pub fn new(function: Function<'m>, limits: Limits, stage: Phase<'a, 'm>) -> Self {
        let spent = function.attributes().text(SPENT_REGISTERS).and_then(|text| text.parse().ok());
        Promotion {
            function,
            limits,
            stage,
            spent_registers: spent.unwrap_or(0),
            reserved_registers: 0,
            pressure: None,
            added_pressure: 0,
            costs: OnceCell::new(),
            frame: None,
            vectors: Vec::new(),
            report: Remarks::default(),
        }
    }

    pub fn run(mut self) -> Remarks {
        while self.place_all() {}
        // A later run must not spend the budget anew.
        if self.spent_registers > 0 && !self.report.left_over.is_empty() {
            self.function.attributes().set_text(SPENT_REGISTERS, &self.spent_registers.to_string());
        }
        self.report
    }

    /// Gives each array a turn. Returns whether any moved.
    fn place_all(&mut self) -> bool {
        (self.reserved_registers, self.pressure, self.added_pressure) = (0, None, 0);
        self.costs.take();
        self.report.left_over.clear();
        let mut has_moved = false;
        for Queued { mut array, reservation } in self.queue() {
            if has_moved {
                // A move may have rewritten a copy to or from this array.
                array = array.analysed_again().expect("a move lets no other array escape");
            }
            let is_small = reservation.is_some();
            match self.stage {
                Phase::Early if !is_small => continue,
                Phase::Early if self.gains_by_waiting(&array) => {
                    small_arrays::mark_as_waiting(&array)
                }
                _ => {
                    if let Some(layout) = reservation.filter(|layout| !layout.is_tiny) {
                        self.reserved_registers -= layout.registers;
                        self.added_pressure -= layout.allocated_registers();
                    }
                    has_moved |= self.place(array, is_small);
                }
            }
        }
        if !self.vectors.is_empty() {
            self.function.promote_to_registers(std::mem::take(&mut self.vectors));
        }
        has_moved
    }

    /// The arrays that can move, in their turns. Equals keep their order in the function.
    fn queue(&mut self) -> Vec<Queued<'m>> {
        let mut arrays = Vec::new();
        for array in private::arrays(self.function) {
            match (array, self.stage) {
                (Ok(array), _) => arrays.push(array),
                (Err(_), Phase::Early) => {}
                (Err(escape), Phase::Final(_)) => {
                    let (words, left_over) = (self.limits.vocabulary(), &mut self.report.left_over);
                    left_over.push(remarks::escaped(&escape, words));
                    let is_pinned = pin::is_defeated_by(&escape);
                    left_over.extend(is_pinned.then(|| remarks::pin_escaped(&escape, words)));
                }
            }
        }
        if arrays.len() > 1 {
            let accesses =
                |array: &PrivateArray<'m>| AccessProfile::of(array, self.costs()).accesses() as u64;
            arrays.sort_by_cached_key(|array| std::cmp::Reverse(accesses(array)));
        }
        let reserve = |array| Queued { reservation: self.reserve(&array), array };
        let mut queue: Vec<_> = arrays.into_iter().map(reserve).collect();
        // Small plain arrays are sure of registers, so they get only the LDS that the others leave.
        queue.sort_by_cached_key(|it| (!is_pinned(&it.array), it.reservation.is_some()));
        queue
    }

    fn reserve(&mut self, array: &PrivateArray<'m>) -> Option<RegisterLayout<'m>> {
        let layout = RegisterLayout::of(array, &self.limits).ok().filter(|_| !is_pinned(array))?;
        let is_affordable = self.check_budget(&layout).is_ok();
        let is_included = is_affordable && small_arrays::includes(array, &layout, &self.limits);
        if !is_included && !small_arrays::is_waiting(array) {
            return None;
        }
        if !layout.is_tiny {
            self.reserved_registers += layout.registers;
            self.added_pressure += layout.allocated_registers();
        }
        Some(layout)
    }

    /// Whether a small plain array could do better than registers. Only selects are dear.
    fn may_find_cheaper_home(&self, array: &PrivateArray<'m>) -> bool {
        RegisterLayout::of(array, &self.limits)
            .is_ok_and(|layout| layout.is_indexed && !layout.is_tiny)
            && AccessProfile::of(array, self.costs()).has_divergent_index()
    }

    /// Whether the final stage may have more for it than the vector, which the optimiser sees through.
    fn gains_by_waiting(&self, array: &PrivateArray<'m>) -> bool {
        let Ok(layout) = RegisterLayout::of(array, &self.limits) else { return false };
        if !layout.is_indexed || layout.is_tiny {
            return false;
        }
        let (profile, rates) = (&AccessProfile::of(array, self.costs()), self.costs().rates);
        let (best, _) = Forms { layout, profile, rates }.for_small_array(&mut |_, _| Ok(()));
        if profile.has_divergent_index() {
            lds::may_have_room(self.function, array.size, &self.limits)
                || ConstantTable::plan(array, &self.limits).is_some()
                || best.vector_registers() == 0
        } else {
            // Unrolling may yet make the rows wider and fewer.
            best.selects_rows()
        }
    }

    /// Chooses an array's home and moves it there. Returns whether that is not scratch.
    fn place(&mut self, array: PrivateArray<'m>, is_small: bool) -> bool {
        let words = self.limits.vocabulary();
        let subject = Subject::of(&array, words);
        let mut faults = Vec::from_iter(pin::ignored(&array));
        let pin = pin::of(&array).unwrap_or_else(|fault| {
            faults.push(fault);
            None
        });
        let candidates = self.candidates(&array, is_small, pin);
        let choice = self.choose(&array, &candidates, is_small, pin);
        if let Some(kind) = pin
            && let Some(obstacle) = candidates.obstacle(kind, &choice)
        {
            let (home, why) = (words.kind(kind), words.obstacle(obstacle));
            faults.push(format!("is pinned to {home}, but cannot go there: {why}"));
        }
        let warnings: Vec<_> = faults.iter().map(|fault| subject.warning(fault)).collect();
        let [registers, lds] =
            [HomeKind::Registers, HomeKind::Lds].map(|it| candidates.obstacle(it, &choice));
        let Some(home) = self.carry_out(candidates.into_plan(&choice), array) else {
            self.report.left_over.extend(warnings);
            self.report.left_over.push(subject.stayed(registers, lds, choice));
            return false;
        };
        let registers = registers.filter(|_| choice.chosen.kind == HomeKind::Lds);
        self.report.moved.extend(warnings);
        self.report.moved.push(subject.moved(home, registers, choice));
        true
    }

    fn choose(
        &self,
        array: &PrivateArray<'m>,
        candidates: &Candidates<'m>,
        is_small: bool,
        pin: Option<HomeKind>,
    ) -> Choice {
        let is_free = is_small && self.may_find_cheaper_home(array);
        let suits_small_array =
            |kind| kind == HomeKind::Registers || (is_free && kind != HomeKind::Scratch);
        candidates.choose(&[
            (Reason::Pin, &|kind| Some(kind) == pin),
            (Reason::SmallArray, &|kind| is_small && suits_small_array(kind)),
            (Reason::OneWave, &|kind| self.limits.max_waves == 1 && kind == HomeKind::Lds),
        ])
    }

    fn candidates(
        &mut self,
        array: &PrivateArray<'m>,
        is_small: bool,
        pin: Option<HomeKind>,
    ) -> Candidates<'m> {
        let (profile, rates) = (AccessProfile::of(array, self.costs()), self.costs().rates);
        let mut candidates = Candidates::default();
        let in_registers =
            self.try_registers(array, &profile, is_small, pin == Some(HomeKind::Registers));
        candidates.add(HomeKind::Registers, in_registers);
        candidates.add(HomeKind::Scratch, Ok((Placement::Scratch, rates.in_scratch(&profile))));
        if let Phase::Final(_) = self.stage {
            if let Some(table) = ConstantTable::plan(array, &self.limits) {
                let candidate = (Placement::ConstantTable(table), rates.in_table(&profile));
                candidates.add(HomeKind::ConstantMemory, Ok(candidate));
            }
            if let Some(original) = Original::plan(array, &self.costs().cfg) {
                let candidate = (Placement::Original(original), rates.in_original(&profile));
                candidates.add(HomeKind::Original, Ok(candidate));
            }
            candidates
                .add(HomeKind::Lds, self.try_lds(array, &profile, pin == Some(HomeKind::Lds)));
        }
        candidates
    }

    fn try_registers(
        &mut self,
        array: &PrivateArray<'m>,
        profile: &AccessProfile,
        is_small: bool,
        is_pinned: bool,
    ) -> Result<(Placement<'m>, f64), Obstacle> {
        let layout = RegisterLayout::of(array, &self.limits)?;
        let (rates, short) =
            (self.costs().rates, AccessProfile::in_short_loops(array, self.costs()));
        let budget = self.check_budget(&layout);
        let fits = &mut |layout: &RegisterLayout, gain| self.check_pressure(layout, profile, gain);
        let forms = Forms { layout, profile, rates };
        let (layout, price) = match (is_small, is_pinned) {
            (true, _) => forms.for_small_array(fits),
            (_, true) => forms.for_pin(fits),
            _ => budget.and_then(|()| forms.cheapest(&short, fits))?,
        };
        Ok((Placement::Registers(layout), price))
    }

    fn check_budget(&self, layout: &RegisterLayout) -> Result<(), Obstacle> {
        let taken = self.spent_registers + self.reserved_registers;
        match (budgeted(layout), self.limits.register_budget.saturating_sub(taken)) {
            (needed, left) if needed > left => Err(Obstacle::OverBudget { needed, left }),
            _ => Ok(()),
        }
    }

    fn check_pressure(
        &mut self,
        layout: &RegisterLayout,
        profile: &AccessProfile,
        gain: f64,
    ) -> Result<(), Obstacle> {
        if !layout.is_indexed || layout.is_tiny {
            // These are ordinary variables, whose registers the back end allocates as it goes.
            return Ok(());
        }
        let lds_bytes = self.frame().map_or(0, |frame| frame.bytes());
        let in_use = self.pressure() + self.added_pressure;
        let registers = [in_use, in_use + footprint(layout, profile)];
        self.costs().occupancy.allow_registers(gain, registers, lds_bytes)
    }

    fn try_lds(
        &mut self,
        array: &PrivateArray<'m>,
        profile: &AccessProfile,
        is_pinned: bool,
    ) -> Result<(Placement<'m>, f64), Obstacle> {
        let slices = self.frame()?.plan(array)?;
        let Costs { rates, occupancy, .. } = self.costs();
        let price = rates.in_lds(profile, slices.word);
        let loss = match occupancy.allow_lds(profile, rates.in_scratch(profile) - price, &slices) {
            Err(_) if is_pinned => None,
            verdict => verdict?,
        };
        Ok((Placement::Lds(slices, loss), price))
    }

    fn carry_out(&mut self, plan: Placement<'m>, array: PrivateArray<'m>) -> Option<Home> {
        // Cutting these into words can add blocks, and addresses in other arrays.
        let has_transfers = array.accesses.iter().any(|it| {
            it.kind == AccessKind::Copy
                || (it.kind == AccessKind::Fill && it.length.constant().is_none())
        });
        let is_stale = has_transfers || matches!(plan, Placement::Lds(..));
        let home = match plan {
            Placement::Scratch => return None,
            Placement::Registers(layout) => {
                // The estimate cannot see registers that are still allocas, so it is made first.
                self.pressure();
                let is_last = matches!(self.stage, Phase::Final(_));
                let precedes_amd_back_end =
                    is_last && self.limits.processor.architecture == Architecture::Amdgcn;
                self.vectors.extend(registers::rewrite(array, &layout, precedes_amd_back_end));
                self.spent_registers += budgeted(&layout);
                self.added_pressure += layout.allocated_registers();
                Home::Registers(layout.registers)
            }
            Placement::ConstantTable(table) => table.apply(array),
            Placement::Original(original) => original.apply(array),
            Placement::Lds(slices, loss) => {
                self.frame().expect("the frame made the plan").add(slices, array, loss)
            }
        };
        if is_stale {
            self.costs.take();
        }
        Some(home)
    }

    fn pressure(&mut self) -> u64 {
        *self.pressure.get_or_insert_with(|| pressure::estimate(self.function))
    }

    fn costs(&self) -> &Costs<'m> {
        self.costs.get_or_init(|| Costs::of(self.function, self.limits))
    }

    fn frame(&mut self) -> Result<&mut LdsAllocator<'m>, Obstacle> {
        let Phase::Final(needs) = self.stage else { return Err(Obstacle::NotAKernel) };
        let module = self.function.module();
        let needs = || needs.get_or_init(|| LocalNeeds::of(module, &Reach::of(module)));
        let frame =
            self.frame.get_or_insert_with(|| LdsAllocator::of(self.function, self.limits, needs));
        frame.as_mut().map_err(|obstacle| *obstacle)
    }
}

fn is_pinned(array: &PrivateArray) -> bool {
    matches!(pin::of(array), Ok(Some(_)))
}

/// What a layout takes of the register budget.
fn budgeted(layout: &RegisterLayout) -> u64 {
    if layout.is_tiny { 0 } else { layout.registers }
}
