//! How each value differs among the threads of a wave, worked out for a sample block.
//!
//! The block is one row of [`THREADS`], and whatever is added to a thread's id is taken to be a multiple of the
//! wave. That tells `id % 2` from `id / 32`, which a plain divergence analysis cannot. It is a guess about the
//! launch, so it serves to find faults, and never to drop a check.

use std::rc::Rc;

use lanefold_ir::{Arch, GpuIntrinsic};
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::graph::reachable;
use rustc_hash::FxHashMap;

pub(super) const THREADS: usize = 256;
/// How far an expression is followed to see that a loop does not change it.
const MAX_INVARIANT_DEPTH: u32 = 8;

/// Unknowns, each with its multiple.
type Terms<'m> = Vec<(Value<'m>, i64)>;

/// What a value is in each thread.
#[derive(Clone, PartialEq)]
pub(super) struct LaneForm<'m> {
    /// The value is its entry in the table plus these multiples of unknowns, which a wave shares. If there is no
    /// such sum, threads of a wave whose entries are equal have equal values, and nothing more is known.
    pub terms: Option<Terms<'m>>,
    pub table: Rc<[i64]>,
    /// Whether it may differ within a wave in any launch at all.
    pub may_diverge: bool,
}

impl<'m> LaneForm<'m> {
    fn sum(terms: Terms<'m>, entry: impl FnMut(usize) -> i64, may_diverge: bool) -> Self {
        LaneForm { terms: Some(terms), table: (0..THREADS).map(entry).collect(), may_diverge }
    }

    /// The value in a thread, if it is known.
    pub fn known(&self, thread: usize) -> Option<i64> {
        self.terms.as_ref().is_some_and(Vec::is_empty).then(|| self.table[thread])
    }

    fn may_be(&self, outcome: bool, thread: usize) -> bool {
        self.known(thread).is_none_or(|it| (it != 0) == outcome)
    }

    /// Whether two threads of a wave have the same value.
    pub fn agrees(&self, a: usize, b: usize) -> bool {
        self.table[a] == self.table[b]
    }

    /// `self + factor * other`.
    pub fn plus(&self, factor: i64, other: &LaneForm<'m>) -> Option<LaneForm<'m>> {
        let mut terms = self.terms.clone()?;
        for &(unknown, multiple) in other.terms.as_ref()? {
            let added = multiple.wrapping_mul(factor);
            match terms.iter_mut().find(|term| term.0 == unknown) {
                Some(term) => term.1 = term.1.wrapping_add(added),
                None => terms.push((unknown, added)),
            }
        }
        terms.retain(|term| term.1 != 0);
        let entry = |at: usize| self.table[at].wrapping_add(other.table[at].wrapping_mul(factor));
        Some(LaneForm::sum(terms, entry, self.may_diverge || other.may_diverge))
    }
}

/// The forms of a function's values.
pub(super) struct LaneValues<'a, 'm> {
    pub cfg: &'a Cfg<'m>,
    pub wave_size: usize,
    forms: FxHashMap<Value<'m>, LaneForm<'m>>,
}

/// The name of a GPU's own intrinsic, without its prefix.
pub(super) fn operation(call: Inst) -> Option<String> {
    let name = call.callee().filter(|&it| GpuIntrinsic::of(it).is_some())?.intrinsic_name()?;
    let (_, operation) = Arch::of_intrinsic(&name)?;
    Some(operation.trim_start_matches("read.ptx.sreg.").into())
}

/// What is known of an instruction's operands if it has this outcome.
fn implications(inst: Inst<'_>, outcome: bool) -> Vec<(Value<'_>, bool)> {
    let both = |first: usize, second: usize| {
        vec![(inst.operand(first), outcome), (inst.operand(second), outcome)]
    };
    let is_bit = inst.ty().int_bits() == Some(1);
    match inst.opcode() {
        Opcode::And if outcome => both(0, 1),
        Opcode::Or if !outcome => both(0, 1),
        Opcode::Select if is_bit && outcome && inst.operand(2).is_zero() => both(0, 1),
        Opcode::Select if is_bit && !outcome && inst.operand(1).as_uint() == Some(1) => both(0, 2),
        Opcode::ICmp if inst.operand(1).is_zero() => match inst.predicate() {
            IntPredicate::Eq => vec![(inst.operand(0), !outcome)],
            IntPredicate::Ne => vec![(inst.operand(0), outcome)],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

impl<'a, 'm> LaneValues<'a, 'm> {
    /// The function must be in loop-closed form. Phis only ever tell more threads apart, so the sweeps end.
    pub fn of(cfg: &'a Cfg<'m>, wave_size: usize) -> Self {
        let mut lanes = LaneValues { cfg, wave_size, forms: FxHashMap::default() };
        let function = cfg.blocks[0].function();
        for param in function.params().into_iter().filter(|_| !function.is_kernel()) {
            lanes.forms.insert(param, lanes.varying());
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for inst in cfg.blocks.iter().flat_map(|block| block.insts()) {
                if !inst.ty().is_void() {
                    let form = lanes.evaluate(inst);
                    let old = lanes.forms.insert(inst.value(), form.clone());
                    has_changed |= inst.opcode() == Opcode::Phi && old != Some(form);
                }
            }
        }
        lanes
    }

    pub fn form(&self, value: Value<'m>) -> LaneForm<'m> {
        self.forms.get(&value).cloned().unwrap_or_else(|| match value.as_int() {
            Some(number) => LaneForm::sum(Vec::new(), |_| number, false),
            None if value.is_expression() && value.operation() == Some(Opcode::AddrSpaceCast) => {
                self.form(value.operand(0))
            }
            None => self.address(value).unwrap_or(LaneForm::sum(vec![(value, 1)], |_| 0, false)),
        })
    }

    /// Each pair of threads that share a wave, in both orders.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let size = self.wave_size;
        (0..THREADS)
            .flat_map(move |a| (0..size).map(move |lane| (a, a - a % size + lane)))
            .filter(|(a, b)| a != b)
    }

    /// The branches that a block lies behind, each with the outcome that leads there, and what those imply. Any
    /// number but 0 counts as true.
    pub fn guards(&self, block: usize) -> Vec<(Value<'m>, bool)> {
        let cfg = self.cfg;
        let dominators = std::iter::successors(Some(block), |&it| Some(cfg.dominator[it]));
        let guard = |side: usize| {
            let &[from] = &cfg.predecessors[side][..] else { return None };
            Some((cfg.blocks[from].terminator().condition()?, cfg.successors[from][0] == side))
        };
        let implied = |(value, outcome): (Value<'m>, bool)| {
            value.as_inst().into_iter().flat_map(move |inst| implications(inst, outcome))
        };
        Vec::from_iter(reachable(dominators.take_while(|&it| it > 0).filter_map(guard), implied))
    }

    /// For each thread, whether it may pass the guards.
    pub fn may_pass(&self, guards: &[(Value<'m>, bool)]) -> Vec<bool> {
        let forms: Vec<_> = guards.iter().map(|&(it, outcome)| (self.form(it), outcome)).collect();
        let passes = |thread| forms.iter().all(|(form, outcome)| form.may_be(*outcome, thread));
        (0..THREADS).map(passes).collect()
    }

    fn varying(&self) -> LaneForm<'m> {
        let table = (0..THREADS).map(|thread| (thread % self.wave_size) as i64).collect();
        LaneForm { terms: None, table, may_diverge: true }
    }

    /// The form of an unknown function of some values.
    fn function_of(&self, result: Value<'m>, inputs: &[LaneForm<'m>]) -> LaneForm<'m> {
        let may_diverge = inputs.iter().any(|input| input.may_diverge);
        let class = |thread: usize| {
            let start = thread - thread % self.wave_size;
            let is_alike = |other| inputs.iter().all(|it| it.agrees(other, thread));
            (start..thread).position(is_alike).unwrap_or(thread - start) as i64
        };
        let table: Rc<[i64]> = (0..THREADS).map(class).collect();
        let terms = table.iter().all(|&class| class == 0).then(|| vec![(result, 1)]);
        LaneForm { terms, table, may_diverge }
    }

    fn evaluate(&self, inst: Inst<'m>) -> LaneForm<'m> {
        if inst.opcode() == Opcode::Phi {
            return self.merge(inst);
        }
        let operands = if inst.is_call() { inst.args() } else { inst.operands().collect() };
        let inputs: Vec<_> = operands.into_iter().map(|operand| self.form(operand)).collect();
        let exact = match inst.opcode() {
            Opcode::Alloca | Opcode::AtomicRMW | Opcode::AtomicCmpXchg => Some(self.varying()),
            Opcode::Call => self.call(inst, &inputs),
            _ => self.tabulate(inst, &inputs).or_else(|| self.linear(inst, &inputs)),
        };
        exact.unwrap_or_else(|| self.function_of(inst.value(), &inputs))
    }

    /// A phi also depends on the branches that choose among its values.
    fn merge(&self, phi: Inst<'m>) -> LaneForm<'m> {
        let cfg = self.cfg;
        let block = cfg.number(phi.block()).expect("it is reachable");
        if phi.operand_count() == 1 && self.is_invariant(phi.operand(0), block, MAX_INVARIANT_DEPTH)
        {
            return self.form(phi.operand(0));
        }
        let is_ready =
            |value: &Value<'m>| value.as_inst().is_none() || self.forms.contains_key(value);
        let mut inputs: Vec<_> = phi.operands().filter(is_ready).collect();
        if cfg.loop_of[block] != Some(block) || cfg.predecessors[block].len() > 2 {
            let left =
                cfg.loops_around(cfg.dominator[block]).filter(|&it| !cfg.is_in_loop(block, it));
            let first = left.last().unwrap_or(cfg.dominator[block]);
            let chooses = |&other: &usize| {
                other < block || cfg.is_in_loop(other, first) && !cfg.is_in_loop(block, first)
            };
            let branches =
                (first..cfg.blocks.len()).filter(chooses).map(|it| cfg.blocks[it].terminator());
            inputs.extend(branches.filter_map(|branch| branch.condition()).filter(is_ready));
        }
        inputs.extend(Some(phi.value()).filter(|it| self.forms.contains_key(it)));
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.form(input)).collect();
        self.function_of(phi.value(), &inputs)
    }

    /// Whether a value is the same in every iteration of the loops that have ended before a block.
    fn is_invariant(&self, value: Value<'m>, block: usize, depth: u32) -> bool {
        let Some(inst) = value.as_inst() else { return true };
        let innermost = self.cfg.number(inst.block()).and_then(|it| self.cfg.loop_of[it]);
        innermost.is_none_or(|header| self.cfg.is_in_loop(block, header))
            || depth > 0
                && inst.is_speculatable()
                && !inst.reads_memory()
                && inst.operands().all(|operand| self.is_invariant(operand, block, depth - 1))
    }

    fn call(&self, call: Inst<'m>, inputs: &[LaneForm<'m>]) -> Option<LaneForm<'m>> {
        let Some(operation) = operation(call) else {
            // A function that knows its thread has been inlined, unless it is a library's.
            let is_plain =
                |it: Function| !it.is_declaration() && !it.attributes().has("convergent");
            return (call.has_side_effects() && !call.callee().is_some_and(is_plain))
                .then(|| self.varying());
        };
        let lane = |thread: usize| (thread % self.wave_size) as i64;
        let ids = |id: &dyn Fn(usize) -> i64| LaneForm::sum(Vec::new(), id, true);
        let depends_on = |index: usize| self.function_of(call.value(), &inputs[index..=index]);
        Some(match operation.as_str() {
            "workitem.id.x" | "tid.x" => ids(&|thread| thread as i64),
            "workitem.id.y" | "workitem.id.z" | "tid.y" | "tid.z" => {
                LaneForm::sum(vec![(call.value(), 1)], |_| 0, true)
            }
            "laneid" => ids(&lane),
            "mbcnt.lo" if inputs[0].known(0) == Some(-1) => {
                ids(&|it| lane(it).min(32)).plus(1, &inputs[1])?
            }
            "mbcnt.hi" if inputs[0].known(0) == Some(-1) => {
                ids(&|it| (lane(it) - 32).max(0)).plus(1, &inputs[1])?
            }
            "ballot" | "readfirstlane" | "readlane" | "activemask" => {
                self.function_of(call.value(), &[])
            }
            "ds.bpermute" | "vote.ballot.sync" => depends_on(0),
            "shfl.sync.idx.i32" if inputs[3].known(0) == Some(31) => depends_on(2),
            _ if call.callee()?.attributes().has("convergent") => self.varying(),
            other if matches!(other.split('.').next(), Some("mbcnt" | "lanemask")) => {
                self.varying()
            }
            _ => return None,
        })
    }

    /// Integer arithmetic on the tables, which LLVM folds.
    fn tabulate(&self, inst: Inst<'m>, inputs: &[LaneForm<'m>]) -> Option<LaneForm<'m>> {
        use Opcode::*;
        let is_known = inputs.iter().all(|input| input.known(0).is_some());
        let by = inputs.get(1).filter(|_| inst.operand(1).is_constant()).and_then(|it| it.known(0));
        let wave = self.wave_size as i64;
        // Whether the operation drops what is added to the table, or else keeps it apart.
        let is_remainder = match (inst.opcode(), by) {
            _ if is_known => true,
            (And, Some(mask)) => (0..wave).contains(&mask),
            (URem | SRem, Some(by)) => by > 0 && wave % by == 0,
            (LShr | AShr | UDiv | SDiv, Some(_)) => false,
            _ => return None,
        };
        inputs.first()?.terms.as_ref()?;
        inst.ty().int_bits()?;
        let b = Builder::before(inst);
        let entry = |thread: usize| {
            let operand = |index: usize| {
                let ty = inst.operand(index).ty();
                ty.int_bits().map(|_| ty.const_int(inputs[index].table[thread]))
            };
            match inst.opcode() {
                ICmp => b.icmp(inst.predicate(), operand(0)?, operand(1)?),
                Select => b.select(operand(0)?, operand(1)?, operand(2)?),
                Trunc | ZExt | SExt => b.cast(inst.opcode(), operand(0)?, inst.ty()),
                Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | UDiv | SDiv | URem
                | SRem => b.binary(inst.opcode(), operand(0)?, operand(1)?),
                _ => return None,
            }
            .as_int()
        };
        let table = (0..THREADS).map(entry).collect::<Option<_>>()?;
        let may_diverge = inputs.iter().any(|it| it.may_diverge);
        let form = LaneForm { terms: Some(Vec::new()), table, may_diverge };
        Some(if is_remainder { form } else { self.function_of(inst.value(), &[form]) })
    }

    fn linear(&self, inst: Inst<'m>, inputs: &[LaneForm<'m>]) -> Option<LaneForm<'m>> {
        use Opcode::*;
        let is_uniform = |form: &LaneForm| form.table.iter().all(|&it| it == 0);
        let scaled = |factor| LaneForm::sum(Vec::new(), |_| 0, false).plus(factor, &inputs[0]);
        match inst.opcode() {
            Add => inputs[0].plus(1, &inputs[1]),
            Or if inst.is_disjoint_or() => inputs[0].plus(1, &inputs[1]),
            // An id that is divided by an unknown width, such as a row's, may well be the same in a wave.
            UDiv | SDiv if inputs[0].terms.is_some() && is_uniform(&inputs[1]) => {
                let may_diverge = inputs.iter().any(|it| it.may_diverge);
                Some(LaneForm::sum(vec![(inst.value(), 1)], |_| 0, may_diverge))
            }
            Sub => inputs[0].plus(-1, &inputs[1]),
            Mul => scaled(inst.operand(1).as_int()?),
            Shl => scaled(1i64.checked_shl(inst.operand(1).as_uint()?.try_into().ok()?)?),
            ZExt | SExt | Trunc | Freeze | AddrSpaceCast => scaled(1),
            _ => self.address(inst.value()),
        }
    }

    fn address(&self, value: Value<'m>) -> Option<LaneForm<'m>> {
        let offsets = value.gep_offsets()?;
        let one = LaneForm::sum(Vec::new(), |_| 1, false);
        let start = self.form(value.operand(0)).plus(offsets.constant, &one)?;
        offsets.scaled.iter().try_fold(start, |sum, &(it, scale)| sum.plus(scale, &self.form(it)))
    }
}
