//! The work on one function: its arrays share its registers and LDS, and take turns to choose.

use std::cell::OnceCell;

use lanefold_llvm::{Function, Inst};

use super::costs::{Costs, Usage};
use super::forms::{Forms, footprint};
use super::layout::Layout;
use super::lds::{self, Frame};
use super::limits::Limits;
use super::offers::{Offers, Plan};
use super::original::Original;
use super::outcome::{self, Choice, Ground, Home, HomeKind, Obstacle, Subject};
use super::table::Table;
use super::{floor, pin, pressure, registers};
use crate::analysis::local::LocalNeeds;
use crate::analysis::private::{self, AccessKind, PrivateArray};
use crate::analysis::reach::Reach;
use crate::{Architecture, Diagnostic};

/// Records what has been spent of a function's register budget, where arrays are left over.
const SPENT_REGISTERS: &str = "lanefold-promoted-registers";

#[derive(Clone, Copy)]
pub(super) enum Stage<'a, 'm> {
    /// Inside the optimiser, where the function may yet be inlined and only registers can be had.
    Early,
    /// After it. The analysis of the whole module is made when the first kernel asks for it.
    Final(&'a OnceCell<LocalNeeds<'m>>),
}

#[derive(Default)]
pub(super) struct Report {
    pub moved: Vec<Diagnostic>,
    /// On the arrays that stay, in the final stage.
    pub left_over: Vec<Diagnostic>,
}

pub(super) struct Promotion<'a, 'm> {
    function: Function<'m>,
    limits: Limits,
    stage: Stage<'a, 'm>,
    spent_registers: u64,
    /// What is kept of the budget for the arrays of the [`floor`] that have not had their turn.
    reserved_registers: u64,
    /// The registers in use at the busiest point, without the arrays of this round.
    pressure: Option<u64>,
    /// Those of the arrays that this round has moved, or has reserved registers for.
    added_pressure: u64,
    costs: OnceCell<Costs<'m>>,
    frame: Option<Result<Frame<'m>, Obstacle>>,
    /// Allocas that stand for registers until the end of the round.
    vectors: Vec<Inst<'m>>,
    report: Report,
}

/// An array in the queue of one round.
struct Candidate<'m> {
    array: PrivateArray<'m>,
    /// The layout for which registers are reserved, if it is of the [`floor`].
    reservation: Option<Layout<'m>>,
}

impl<'a, 'm> Promotion<'a, 'm> {
    pub fn new(function: Function<'m>, limits: Limits, stage: Stage<'a, 'm>) -> Self {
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
            report: Report::default(),
        }
    }

    pub fn run(mut self) -> Report {
        while self.round() {}
        // A later run must not spend the budget anew.
        if self.spent_registers > 0 && !self.report.left_over.is_empty() {
            self.function.attributes().set_text(SPENT_REGISTERS, &self.spent_registers.to_string());
        }
        self.report
    }

    /// Gives each array a turn. Returns whether any moved.
    fn round(&mut self) -> bool {
        (self.reserved_registers, self.pressure, self.added_pressure) = (0, None, 0);
        self.costs.take();
        self.report.left_over.clear();
        let mut has_moved = false;
        for Candidate { mut array, reservation } in self.queue() {
            if has_moved {
                // A move may have rewritten a copy to or from this array.
                array = array.analysed_again().expect("a move lets no other array escape");
            }
            let is_floor = reservation.is_some();
            match self.stage {
                Stage::Early if !is_floor => continue,
                Stage::Early if self.gains_by_waiting(&array) => floor::mark_as_waiting(&array),
                _ => {
                    if let Some(layout) = reservation.filter(|layout| !layout.is_tiny) {
                        self.reserved_registers -= layout.registers;
                        self.added_pressure -= layout.allocated_registers();
                    }
                    has_moved |= self.place(array, is_floor);
                }
            }
        }
        if !self.vectors.is_empty() {
            self.function.promote_to_registers(std::mem::take(&mut self.vectors));
        }
        has_moved
    }

    /// The arrays that can move, in their turns. Equals keep their order in the function.
    fn queue(&mut self) -> Vec<Candidate<'m>> {
        let mut arrays = Vec::new();
        for array in private::arrays(self.function) {
            match (array, self.stage) {
                (Ok(array), _) => arrays.push(array),
                (Err(_), Stage::Early) => {}
                (Err(escape), Stage::Final(_)) => {
                    let (terms, left_over) = (self.limits.terms(), &mut self.report.left_over);
                    left_over.push(outcome::escaped(&escape, terms));
                    left_over.extend(
                        pin::is_defeated_by(&escape).then(|| outcome::pin_escaped(&escape, terms)),
                    );
                }
            }
        }
        if arrays.len() > 1 {
            let accesses =
                |array: &PrivateArray<'m>| Usage::of(array, self.costs()).accesses() as u64;
            arrays.sort_by_cached_key(|array| std::cmp::Reverse(accesses(array)));
        }
        let reserve = |array| Candidate { reservation: self.reserve(&array), array };
        let mut queue: Vec<_> = arrays.into_iter().map(reserve).collect();
        // The floor is sure of its registers, so it gets only the LDS that the others leave.
        queue.sort_by_cached_key(|it| (!is_pinned(&it.array), it.reservation.is_some()));
        queue
    }

    fn reserve(&mut self, array: &PrivateArray<'m>) -> Option<Layout<'m>> {
        let layout = Layout::of(array, &self.limits).ok().filter(|_| !is_pinned(array))?;
        let is_affordable = self.check_budget(&layout).is_ok();
        let is_included = is_affordable && floor::includes(array, &layout, &self.limits);
        if !is_included && !floor::is_waiting(array) {
            return None;
        }
        if !layout.is_tiny {
            self.reserved_registers += layout.registers;
            self.added_pressure += layout.allocated_registers();
        }
        Some(layout)
    }

    /// Whether an array of the floor could do better than registers. Only selects are dear.
    fn may_find_cheaper_home(&self, array: &PrivateArray<'m>) -> bool {
        Layout::of(array, &self.limits).is_ok_and(|layout| layout.is_indexed && !layout.is_tiny)
            && Usage::of(array, self.costs()).has_divergent_index()
    }

    /// Whether the final stage may have more for it than the vector, which the optimiser sees through.
    fn gains_by_waiting(&self, array: &PrivateArray<'m>) -> bool {
        let Ok(layout) = Layout::of(array, &self.limits) else { return false };
        if !layout.is_indexed || layout.is_tiny {
            return false;
        }
        let (usage, rates) = (&Usage::of(array, self.costs()), self.costs().rates);
        let (best, _) = Forms { layout, usage, rates }.for_floor(&mut |_, _| Ok(()));
        if usage.has_divergent_index() {
            lds::may_have_room(self.function, array.size, &self.limits)
                || Table::plan(array, &self.limits).is_some()
                || best.vector_registers() == 0
        } else {
            // Unrolling may yet make the rows wider and fewer.
            best.selects_rows()
        }
    }

    /// Chooses an array's home and moves it there. Returns whether that is not scratch.
    fn place(&mut self, array: PrivateArray<'m>, is_floor: bool) -> bool {
        let terms = self.limits.terms();
        let subject = Subject::of(&array, terms);
        let mut faults = Vec::from_iter(pin::ignored(&array));
        let pin = pin::of(&array).unwrap_or_else(|fault| {
            faults.push(fault);
            None
        });
        let offers = self.offers(&array, is_floor, pin);
        let choice = self.choose(&array, &offers, is_floor, pin);
        if let Some(kind) = pin
            && let Some(obstacle) = offers.obstacle(kind, &choice)
        {
            let (home, why) = (terms.kind(kind), terms.obstacle(obstacle));
            faults.push(format!("is pinned to {home}, but cannot go there: {why}"));
        }
        let warnings: Vec<_> = faults.iter().map(|fault| subject.warning(fault)).collect();
        let [registers, lds] =
            [HomeKind::Registers, HomeKind::Lds].map(|it| offers.obstacle(it, &choice));
        let Some(home) = self.carry_out(offers.into_plan(&choice), array) else {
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
        offers: &Offers<'m>,
        is_floor: bool,
        pin: Option<HomeKind>,
    ) -> Choice {
        let is_free = is_floor && self.may_find_cheaper_home(array);
        let suits_floor =
            |kind| kind == HomeKind::Registers || (is_free && kind != HomeKind::Scratch);
        offers.choose(&[
            (Ground::Pin, &|kind| Some(kind) == pin),
            (Ground::SmallArray, &|kind| is_floor && suits_floor(kind)),
            (Ground::OneWave, &|kind| self.limits.max_waves == 1 && kind == HomeKind::Lds),
        ])
    }

    fn offers(
        &mut self,
        array: &PrivateArray<'m>,
        is_floor: bool,
        pin: Option<HomeKind>,
    ) -> Offers<'m> {
        let (usage, rates) = (Usage::of(array, self.costs()), self.costs().rates);
        let mut offers = Offers::default();
        let in_registers =
            self.offer_registers(array, &usage, is_floor, pin == Some(HomeKind::Registers));
        offers.add_or_refuse(HomeKind::Registers, in_registers);
        offers.add(Plan::Scratch, rates.in_scratch(&usage));
        if let Stage::Final(_) = self.stage {
            if let Some(table) = Table::plan(array, &self.limits) {
                offers.add(Plan::Table(table), rates.in_table(&usage));
            }
            if let Some(original) = Original::plan(array, &self.costs().cfg) {
                offers.add(Plan::Original(original), rates.in_original(&usage));
            }
            offers.add_or_refuse(
                HomeKind::Lds,
                self.offer_lds(array, &usage, pin == Some(HomeKind::Lds)),
            );
        }
        offers
    }

    fn offer_registers(
        &mut self,
        array: &PrivateArray<'m>,
        usage: &Usage,
        is_floor: bool,
        is_pinned: bool,
    ) -> Result<(Plan<'m>, f64), Obstacle> {
        let layout = Layout::of(array, &self.limits)?;
        let (rates, short) = (self.costs().rates, Usage::in_short_loops(array, self.costs()));
        let budget = self.check_budget(&layout);
        let fits = &mut |layout: &Layout, gain| self.check_pressure(layout, usage, gain);
        let forms = Forms { layout, usage, rates };
        let (layout, price) = match (is_floor, is_pinned) {
            (true, _) => forms.for_floor(fits),
            (_, true) => forms.for_pin(fits),
            _ => budget.and_then(|()| forms.cheapest(&short, fits))?,
        };
        Ok((Plan::Registers(layout), price))
    }

    fn check_budget(&self, layout: &Layout) -> Result<(), Obstacle> {
        let taken = self.spent_registers + self.reserved_registers;
        match (budgeted(layout), self.limits.register_budget.saturating_sub(taken)) {
            (needed, left) if needed > left => Err(Obstacle::OverBudget { needed, left }),
            _ => Ok(()),
        }
    }

    fn check_pressure(
        &mut self,
        layout: &Layout,
        usage: &Usage,
        gain: f64,
    ) -> Result<(), Obstacle> {
        if !layout.is_indexed || layout.is_tiny {
            // These are ordinary variables, whose registers the back end allocates as it goes.
            return Ok(());
        }
        let lds_bytes = self.frame().map_or(0, |frame| frame.bytes());
        let in_use = self.pressure() + self.added_pressure;
        self.costs().occupancy.allow_registers(
            gain,
            [in_use, in_use + footprint(layout, usage)],
            lds_bytes,
        )
    }

    fn offer_lds(
        &mut self,
        array: &PrivateArray<'m>,
        usage: &Usage,
        is_pinned: bool,
    ) -> Result<(Plan<'m>, f64), Obstacle> {
        let slices = self.frame()?.plan(array)?;
        let Costs { rates, occupancy, .. } = self.costs();
        let price = rates.in_lds(usage, slices.word);
        let loss = match occupancy.allow_lds(usage, rates.in_scratch(usage) - price, &slices) {
            Err(_) if is_pinned => None,
            verdict => verdict?,
        };
        Ok((Plan::Lds(slices, loss), price))
    }

    fn carry_out(&mut self, plan: Plan<'m>, array: PrivateArray<'m>) -> Option<Home> {
        // Cutting these into words can add blocks, and addresses in other arrays.
        let has_transfers = array.accesses.iter().any(|it| {
            it.kind == AccessKind::Copy
                || (it.kind == AccessKind::Fill && it.length.constant().is_none())
        });
        let is_stale = has_transfers || matches!(plan, Plan::Lds(..));
        let home = match plan {
            Plan::Scratch => return None,
            Plan::Registers(layout) => {
                // The estimate cannot see registers that are still allocas, so it is made first.
                self.pressure();
                let is_last = matches!(self.stage, Stage::Final(_));
                let precedes_amd_back_end =
                    is_last && self.limits.processor.architecture == Architecture::Amdgcn;
                self.vectors.extend(registers::rewrite(array, &layout, precedes_amd_back_end));
                self.spent_registers += budgeted(&layout);
                self.added_pressure += layout.allocated_registers();
                Home::Registers(layout.registers)
            }
            Plan::Table(table) => table.apply(array),
            Plan::Original(original) => original.apply(array),
            Plan::Lds(slices, loss) => {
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

    fn frame(&mut self) -> Result<&mut Frame<'m>, Obstacle> {
        let Stage::Final(needs) = self.stage else { return Err(Obstacle::NotAKernel) };
        let module = self.function.module();
        let needs = || needs.get_or_init(|| LocalNeeds::of(module, &Reach::of(module)));
        let frame = self.frame.get_or_insert_with(|| Frame::of(self.function, self.limits, needs));
        frame.as_mut().map_err(|obstacle| *obstacle)
    }
}

fn is_pinned(array: &PrivateArray) -> bool {
    matches!(pin::of(array), Ok(Some(_)))
}

/// What a layout takes of the register budget.
fn budgeted(layout: &Layout) -> u64 {
    if layout.is_tiny { 0 } else { layout.registers }
}
