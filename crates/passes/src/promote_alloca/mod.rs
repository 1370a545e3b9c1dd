//! `promote-alloca`: moves private arrays out of scratch memory.
//!
//! ```text
//! %a = alloca [4 x i32], addrspace(5)
//! store i32 %x, ptr (%a + 4 * %i)      =>   %a = insertelement <4 x i32> undef, i32 %x, i32 %i
//! %y = load i32, ptr (%a + 4 * %j)          %y = extractelement <4 x i32> %a, i32 %j
//! ```
//!
//! Each of the [`STEPS`] offers one kind of home to the arrays that are left, the most used first.
//! A step only makes a [`Plan`]; the IR is edited once there is one. The steps repeat until none
//! moves anything, since one array may have held the address of another. That also leaves nothing
//! for a second run. An array that a callee sees gets its turn once [`by_value`] has freed it.
//!
//! Whether a home is worth its price depends on the vendor, and is for [`costs`] to say. The names
//! here are AMD's: NVIDIA calls scratch local memory, and LDS shared memory.
//!
//! A move is legal because [the analysis](crate::analysis::private) has seen every use of the
//! address, so nothing can tell where the bytes are. LDS has one slice for each work-item, not for
//! each call, so only a kernel that nothing calls may use it.

mod by_value;
mod cells;
mod costs;
mod layout;
mod lds;
mod limits;
pub(crate) mod outcome;
mod pressure;
mod registers;
mod steps;
mod table;
pub(crate) mod terms;
mod unroll;
mod work_item;

use std::cell::OnceCell;
use std::cmp::Reverse;

use lanefold_llvm::{Function, Inst, Module};

use crate::analysis::cfg::Cfg;
use crate::analysis::local::LocalNeeds;
use crate::analysis::private::{self, PrivateArray};
use crate::analysis::reach::Reach;
use crate::{Diagnostic, Processor};
use costs::Costs;
use layout::Layout;
use lds::{Frame, Slices};
use limits::{Limits, Platform};
use outcome::{Home, Loss, Obstacle, Subject};
use table::Table;

/// The homes on offer, best first.
const STEPS: [Step; 6] = [
    Step::PlainVector,
    // A kernel that asks for one wave has no occupancy to lose.
    Step::LdsOfOneWave,
    Step::ConstantTable,
    // One access to LDS is cheaper than a select for each of many rows.
    Step::LdsForManyRows,
    Step::SpareRegisters,
    Step::Lds,
];

/// Records what has been spent of a function's register budget, where arrays are left over.
const SPENT_REGISTERS: &str = "lanefold-promoted-registers";

/// Moves private arrays to registers, constant memory or LDS. Returns a remark for each array.
pub fn promote_alloca(module: &Module, processor: Option<&'static Processor>) -> Vec<Diagnostic> {
    if let Err(mismatch) = Processor::is_nvidia(module, processor) {
        return vec![mismatch];
    }
    let mut remarks = Vec::new();
    loop {
        let (needs, mut left_over) = (OnceCell::new(), Vec::new());
        for function in module.functions().into_iter().filter(|it| !it.is_declaration()) {
            let mut promotion = Promotion::new(function, processor, &needs);
            promotion.repeat(&STEPS);
            left_over.extend(promotion.account_for_the_rest());
            remarks.append(&mut promotion.remarks);
        }
        let freed = by_value::pass_by_value(module);
        if freed.is_empty() {
            return [remarks, left_over].concat();
        }
        remarks.extend(freed);
    }
}

/// Moves a definition's small plain arrays to registers, and for NVIDIA has loops unrolled for others.
/// This is the part that gains from running inside the optimiser. Returns a remark for each such
/// array, so none if nothing changed.
pub fn promote_to_registers(function: Function, processor: &'static Processor) -> Vec<Diagnostic> {
    let needs = OnceCell::new();
    let mut promotion = Promotion::new(function, Some(processor), &needs);
    promotion.repeat(&[Step::PlainVector]);
    if promotion.limits.platform == Platform::Nvidia {
        promotion.remarks.extend(unroll::mark_loops(function, &promotion.limits));
    }
    promotion.remarks
}

#[derive(Clone, Copy)]
enum Step {
    /// Registers, for an array of one element type that fits one vector.
    PlainVector,
    LdsOfOneWave,
    ConstantTable,
    LdsForManyRows,
    /// Registers, for any array, if the function has enough at no cost in occupancy.
    SpareRegisters,
    Lds,
}

/// A decision to move an array.
enum Plan<'m> {
    Registers(Layout<'m>),
    Table(Table<'m>),
    Lds(Slices, Option<Loss>),
}

/// The work on one function.
struct Promotion<'a, 'm> {
    function: Function<'m>,
    limits: Limits,
    spent_registers: u64,
    /// The registers in use at the busiest point, once asked for and until the IR changes.
    pressure: Option<u64>,
    /// Likewise.
    costs: OnceCell<Box<dyn Costs<'m> + 'm>>,
    /// The analysis of the whole module, made when the first kernel asks for it.
    needs: &'a OnceCell<LocalNeeds<'m>>,
    frame: Option<Result<Frame<'m>, Obstacle>>,
    /// Allocas that stand for vectors until the end of the step.
    vectors: Vec<Inst<'m>>,
    remarks: Vec<Diagnostic>,
}

impl<'a, 'm> Promotion<'a, 'm> {
    fn new(
        function: Function<'m>,
        processor: Option<&'static Processor>,
        needs: &'a OnceCell<LocalNeeds<'m>>,
    ) -> Self {
        let spent = function.attributes().text(SPENT_REGISTERS).and_then(|text| text.parse().ok());
        Promotion {
            function,
            limits: Limits::of(function, processor),
            spent_registers: spent.unwrap_or(0),
            pressure: None,
            costs: OnceCell::new(),
            needs,
            frame: None,
            vectors: Vec::new(),
            remarks: Vec::new(),
        }
    }

    fn repeat(&mut self, steps: &[Step]) {
        loop {
            let (mut waiting, mut has_moved) = (most_used_first(self.function), false);
            for &step in steps {
                for mut array in std::mem::take(&mut waiting) {
                    if has_moved {
                        // A move may have rewritten a copy to or from this array.
                        array = array.analysed_again().expect("a move lets no other array escape");
                    }
                    match self.plan(step, &array) {
                        Some(plan) => {
                            self.carry_out(plan, array);
                            has_moved = true;
                        }
                        None => waiting.push(array),
                    }
                }
                if !self.vectors.is_empty() {
                    self.function.promote_to_registers(std::mem::take(&mut self.vectors));
                    self.costs.take();
                }
                self.pressure = None;
            }
            if !has_moved {
                return;
            }
        }
    }

    fn plan(&mut self, step: Step, array: &PrivateArray<'m>) -> Option<Plan<'m>> {
        let is_cheap_to_index = |layout: Layout<'m>| {
            !layout.is_indexed || self.costs().prefers_registers(array, &layout)
        };
        match step {
            Step::PlainVector => self.plan_plain_vector(array).map(Plan::Registers),
            Step::SpareRegisters => self.plan_spare(array).ok().map(Plan::Registers),
            Step::ConstantTable => Table::plan(array, &self.limits).map(Plan::Table),
            Step::LdsOfOneWave if self.limits.max_waves > 1 => None,
            Step::LdsForManyRows
                if Layout::of(array, &self.limits).is_ok_and(is_cheap_to_index) =>
            {
                None
            }
            Step::LdsOfOneWave | Step::LdsForManyRows | Step::Lds => self.plan_lds(array).ok(),
        }
    }

    fn carry_out(&mut self, plan: Plan<'m>, array: PrivateArray<'m>) {
        let subject = Subject::of(&array, self.limits.terms());
        let not_in_registers = match plan {
            Plan::Lds(..) => self.plan_spare(&array).err(),
            _ => None,
        };
        let home = match plan {
            Plan::Registers(layout) => {
                self.vectors.extend(registers::rewrite(array, &layout));
                self.spent_registers += if layout.is_tiny { 0 } else { layout.registers };
                self.pressure = self.pressure.map(|in_use| in_use + layout.padded_registers());
                Home::Registers(layout.registers)
            }
            Plan::Table(table) => table.apply(array),
            Plan::Lds(slices, loss) => {
                self.frame().expect("the frame made the plan").add(slices, array, loss)
            }
        };
        self.costs.take();
        self.remarks.push(subject.moved(home, not_in_registers));
    }

    fn plan_lds(&mut self, array: &PrivateArray<'m>) -> Result<Plan<'m>, Obstacle> {
        let slices = self.frame()?.plan(array)?;
        let loss = self.costs().allow_lds(array, &slices)?;
        Ok(Plan::Lds(slices, loss))
    }

    fn costs(&self) -> &dyn Costs<'m> {
        self.costs.get_or_init(|| costs::of(self.function, self.limits)).as_ref()
    }

    fn frame(&mut self) -> Result<&mut Frame<'m>, Obstacle> {
        let (module, needs) = (self.function.module(), self.needs);
        let needs = || needs.get_or_init(|| LocalNeeds::of(module, &Reach::of(module)));
        let frame = self.frame.get_or_insert_with(|| Frame::of(self.function, self.limits, needs));
        frame.as_mut().map_err(|obstacle| *obstacle)
    }

    fn plan_plain_vector(&self, array: &PrivateArray<'m>) -> Option<Layout<'m>> {
        let layout = self.plan_registers(array).ok()?;
        let fits_one_vector = layout.registers <= self.limits.vector_registers;
        (layout.is_tiny || (fits_one_vector && layout::is_plain(array))).then_some(layout)
    }

    fn plan_spare(&mut self, array: &PrivateArray<'m>) -> Result<Layout<'m>, Obstacle> {
        let layout = self.plan_registers(array)?;
        if !layout.is_indexed {
            // These are ordinary variables, whose registers the back end allocates as it goes.
            return Ok(layout);
        }
        let lds_bytes = self.frame().map_or(0, |frame| frame.bytes());
        let in_use = *self.pressure.get_or_insert_with(|| pressure::estimate(self.function));
        self.costs().allow_registers(array, &layout, in_use, lds_bytes)?;
        Ok(layout)
    }

    fn plan_registers(&self, array: &PrivateArray<'m>) -> Result<Layout<'m>, Obstacle> {
        let layout = Layout::of(array, &self.limits)?;
        let left = self.limits.register_budget.saturating_sub(self.spent_registers);
        match layout.is_tiny || layout.registers <= left {
            true => Ok(layout),
            false => Err(Obstacle::OverBudget { needed: layout.registers, left }),
        }
    }

    /// Says why each array that is left stays, and keeps a later run from spending the budget anew.
    fn account_for_the_rest(&mut self) -> Vec<Diagnostic> {
        let rest = private::arrays(self.function);
        if self.spent_registers > 0 && !rest.is_empty() {
            self.function.attributes().set_text(SPENT_REGISTERS, &self.spent_registers.to_string());
        }
        let terms = self.limits.terms();
        let explain = |array: Result<_, _>| match array {
            Err(escape) => outcome::escaped(&escape, terms),
            Ok(array) => {
                let not_in_lds = self.plan_lds(&array).err();
                Subject::of(&array, terms).stayed(self.plan_spare(&array).err(), not_in_lds)
            }
        };
        rest.into_iter().map(explain).collect()
    }
}

/// The arrays that can move. Equals keep their order in the function.
fn most_used_first(function: Function<'_>) -> Vec<PrivateArray<'_>> {
    let mut arrays: Vec<_> = private::arrays(function).into_iter().flatten().collect();
    if arrays.len() > 1 {
        let cfg = Cfg::of(function);
        let weight = |inst| costs::weight(&cfg, inst);
        arrays.sort_by_cached_key(|array| {
            Reverse(array.accesses.iter().map(|it| weight(it.inst)).fold(0, u64::saturating_add))
        });
    }
    arrays
}
