//! Joins a work-item's accesses to neighbouring fields into one.
//!
//! ```text
//! out[3 * i] = r; out[3 * i + 1] = g; out[3 * i + 2] = b;    =>    vstore3((r, g, b), i, out);
//! ```
//!
//! Each of the three would be a scatter, while together they cover a row without a gap. Accesses that
//! are contiguous across work-items, as in a stencil, are better left apart.

use lanefold_ir::Patterns;
use lanefold_llvm::{Builder, Inst, Opcode, Value};

use crate::analysis::Divergence;

/// Longer runs cost more to transpose than they save.
const MAX_RUN: usize = 4;
/// How many accesses further on a partner is looked for.
const REACH: usize = 24;

/// The most indices that are followed in one address.
const MAX_TERMS: usize = 4;

/// A pointer, plus each of some indices times its scale.
#[derive(Clone, Copy)]
struct Base<'m> {
    pointer: Value<'m>,
    terms: [Option<(Value<'m>, i64)>; MAX_TERMS],
}

/// The order of the terms does not matter.
impl PartialEq for Base<'_> {
    fn eq(&self, other: &Self) -> bool {
        let count = |base: &Self, term| base.terms.iter().filter(|&&each| each == term).count();
        self.pointer == other.pointer
            && self.terms.iter().all(|&term| count(self, term) == count(other, term))
    }
}

/// A plain load or store of a number, at a constant distance from some base.
#[derive(Clone, Copy)]
struct Field<'m> {
    inst: Inst<'m>,
    base: Base<'m>,
    offset: i64,
    size: i64,
}

/// Takes the constants out of an address.
fn decompose(mut pointer: Value<'_>) -> Option<(Base<'_>, i64)> {
    let (mut terms, mut offset) = (Vec::new(), 0i64);
    while let Some(step) =
        pointer.gep_offsets().filter(|step| terms.len() + step.scaled.len() <= MAX_TERMS)
    {
        (pointer, offset) = (pointer.operand(0), offset.checked_add(step.constant)?);
        terms.extend(step.scaled);
    }
    let mut at = 0;
    while let Some(&(index, scale)) = terms.get(at) {
        let is_sum = |inst: &Inst| {
            inst.ty().bits() == 64 && (inst.opcode() == Opcode::Add || inst.is_disjoint_or())
        };
        match index.as_inst().filter(is_sum).map(|sum| (sum.operand(0), sum.operand(1))) {
            Some((rest, added)) if added.as_int().is_some() => {
                offset = offset.checked_add(added.as_int()?.checked_mul(scale)?)?;
                terms[at].0 = rest;
            }
            Some((left, right)) if terms.len() < MAX_TERMS => {
                terms[at].0 = left;
                terms.push((right, scale));
            }
            _ => at += 1,
        }
    }
    Some((Base { pointer, terms: std::array::from_fn(|at| terms.get(at).copied()) }, offset))
}

impl<'m> Field<'m> {
    fn of(inst: Inst<'m>) -> Option<Self> {
        let ty = inst.is_plain_access().then(|| inst.accessed_type())?;
        let (base, offset) = decompose(inst.address()?)?;
        let is_number =
            ty.is_scalar() && ty.address_space().is_none() && ty.bits() == 8 * ty.size();
        (is_number && offset.unsigned_abs() < 1 << 32).then(|| Field {
            inst,
            base,
            offset,
            size: ty.size() as i64,
        })
    }

    fn address(&self) -> Value<'m> {
        self.inst.address().expect("this is a load or store")
    }

    fn is_apart_from(&self, other: &Field<'m>) -> bool {
        self.base == other.base
            && (self.offset + self.size <= other.offset || other.offset + other.size <= self.offset)
    }
}

/// `divergence` must be that of rows along which the region is likely to be vectorised.
pub fn merge_adjacent_accesses(divergence: &Divergence) {
    for block in &divergence.order.blocks {
        let mut accesses = block.insts();
        accesses.retain(|inst| inst.reads_memory() || inst.has_side_effects());
        let mut start = 0;
        while start < accesses.len() {
            let run = run_from(&accesses[start..], divergence);
            if run.len() > 1 {
                replace(&run, &mut accesses);
            } else {
                start += 1;
            }
        }
    }
}

/// The first access and those that can join it, in the order of the block.
fn run_from<'m>(accesses: &[Inst<'m>], divergence: &Divergence<'_, 'm>) -> Vec<Field<'m>> {
    let Some(first) = Field::of(accesses[0]) else { return Vec::new() };
    let room = divergence
        .shape(first.address())
        .linear()
        .map_or(i64::MAX, |linear| linear.stride.saturating_abs());
    let is_store = first.inst.opcode() == Opcode::Store;
    let (mut partners, mut passed) = (vec![first], Vec::<Field>::new());
    for &inst in accesses.iter().skip(1).take(REACH) {
        // Loads move up and stores move down, past only what provably lies elsewhere.
        match Field::of(inst).filter(|field| field.base == first.base) {
            Some(field)
                if is_store && !partners.iter().all(|other| other.is_apart_from(&field)) =>
            {
                break;
            }
            Some(field)
                if field.inst.opcode() == first.inst.opcode() && field.size == first.size =>
            {
                let may_move = is_store || passed.iter().all(|other| other.is_apart_from(&field));
                partners.extend(may_move.then_some(field));
            }
            Some(field) if field.inst.opcode() == Opcode::Store => passed.push(field),
            Some(_) => {}
            None if is_store || inst.has_side_effects() => break,
            None => {}
        }
    }
    let longest = MAX_RUN.min((room / first.size) as usize);
    let (mut run, mut span) = (vec![0], first.offset..first.offset + first.size);
    while run.len() < longest {
        let adjoins =
            |field: &Field| field.offset == span.end || field.offset + field.size == span.start;
        let Some(next) = partners.iter().position(adjoins) else { break };
        span =
            span.start.min(partners[next].offset)..span.end.max(partners[next].offset + first.size);
        run.push(next);
    }
    run.sort_unstable();
    run.into_iter().map(|at| partners[at]).collect()
}

fn replace<'m>(run: &[Field<'m>], accesses: &mut Vec<Inst<'m>>) {
    let (first, is_store) = (run[0], run[0].inst.opcode() == Opcode::Store);
    let anchor = if is_store { run[run.len() - 1] } else { first };
    let place = anchor.inst;
    let (b, element) = (Builder::before(place), first.inst.accessed_type());
    let lowest = run.iter().min_by_key(|field| field.offset).expect("a run is not empty");
    let (ty, address) = (
        element.vector(run.len() as u32),
        b.advance(anchor.address(), lowest.offset - anchor.offset),
    );
    let lane = |field: &Field| b.module().const_i64((field.offset - lowest.offset) / field.size);
    let whole = if is_store {
        let insert = |whole, field: &Field<'m>| {
            b.insert_element(whole, b.bitcast(field.inst.operand(0), element), lane(field))
        };
        b.store(run.iter().fold(ty.poison(), insert), address)
    } else {
        b.load(ty, address)
    };
    whole.set_alignment(lowest.inst.alignment());
    for field in run.iter().filter(|_| !is_store) {
        field.inst.replace_uses_with(
            b.bitcast(b.extract_element(whole.value(), lane(field)), field.inst.ty()),
        );
    }
    accesses.iter_mut().filter(|inst| **inst == place).for_each(|inst| *inst = whole);
    run.iter().for_each(|field| field.inst.erase());
    accesses.retain(|inst| !inst.is_erased());
}
