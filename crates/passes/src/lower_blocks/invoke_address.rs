//! Clears the function address in each block literal from which nothing reads it.
//!
//! Clang calls blocks directly, but still stores their addresses, and that alone needs function
//! pointers. To show that an address is unread, the literal is followed through casts, local
//! variables and calls. Each step is a [`AccessPath`]. Paths do not name their literal, so literals share
//! the work, and whatever cannot be followed counts as a read.

use indexmap::IndexSet;
use lanefold_llvm::{Function, Inst, Module, Opcode, TypeKind, Use, Value, Variable};
use rustc_hash::FxHashMap;

use super::built_in::BlockBuiltin;
use super::literal::{INVOKE_OFFSET, constant_extent};
use super::origin::is_pointer;
use super::variables::is_lifetime_marker;
use crate::analysis::address::is_alloca;
use crate::analysis::cfg::flood;
use crate::analysis::phi_web::{base_and_offset, is_choice, pointer_copy_of};

/// How many paths may start at one value. This ends loops that move a pointer or nest it.
const MOST_PATHS: usize = 32;

/// Where a literal is given its function's address.
pub enum Stored<'m> {
    By(Inst<'m>),
    In(Variable<'m>),
}

/// Every such place, with its literal.
pub fn find_all(module: &Module) -> Vec<(Stored<'_>, Value<'_>)> {
    let takes_context = |it: &Function| it.params().first().is_some_and(|&it| is_pointer(it));
    let functions = module.functions().into_iter().filter(takes_context);
    let mut addresses: Vec<_> = functions.map(|function| function.value()).collect();
    let mut found = Vec::new();
    while let Some(address) = addresses.pop() {
        for Use { user, index } in address.uses() {
            if user.is_constant() && pointer_copy_of(user).is_some() {
                addresses.push(user);
            } else if let Some(store) = user.as_inst().filter(|it| it.opcode() == Opcode::Store) {
                let (literal, offset) = base_and_offset(store.operand(1));
                let is_field = index == 0 && offset == INVOKE_OFFSET && is_alloca(literal);
                found.extend(is_field.then_some((Stored::By(store), literal)));
            } else if user.is_compound_constant() && is_invoke_field(user, index) {
                let holders = user.uses().into_iter().filter_map(|it| it.user.as_variable());
                let own = holders.filter(|it| it.is_local());
                found.extend(own.map(|it| (Stored::In(it), it.value())));
            }
        }
    }
    found.retain(|&(_, literal)| has_plausible_extent(literal));
    found
}

fn is_invoke_field(aggregate: Value, index: usize) -> bool {
    aggregate.ty().kind() == TypeKind::Struct
        && index == 2
        && aggregate.ty().field_offset(index) == INVOKE_OFFSET as u64
}

/// This keeps other structs that hold a function from being taken for literals.
fn has_plausible_extent(literal: Value) -> bool {
    let extent = constant_extent(literal).map(|extent| extent.map(Value::as_uint));
    matches!(extent, Some([Some(size), Some(alignment)])
        if size > INVOKE_OFFSET as u64 && alignment.is_power_of_two())
}

pub fn clear_unread(module: &Module) {
    let found = find_all(module);
    let start = |literal| AccessPath { from: literal, offsets: vec![INVOKE_OFFSET] };
    let mut paths: IndexSet<_> = found.iter().map(|&(_, literal)| start(literal)).collect();
    let is_read = follow(&mut paths);
    for (stored, literal) in found {
        match stored {
            _ if paths.get_index_of(&start(literal)).is_none_or(|index| is_read[index]) => {}
            Stored::By(store) => store.set_operand(0, store.operand(0).ty().zero()),
            Stored::In(variable) => {
                let old = variable.operand(0);
                let mut fields: Vec<_> = old.operands().collect();
                fields[2] = fields[2].ty().zero();
                variable.set_initializer(Some(old.with_operands(&fields)));
            }
        }
    }
}

/// The way from a value to a stored address: add the first offset and load, then likewise for each
/// further offset. A literal that is passed by value counts as its own address.
#[derive(Clone, PartialEq, Eq, Hash)]
struct AccessPath<'m> {
    from: Value<'m>,
    offsets: Vec<i64>,
}

/// Adds all the paths that branch off, and says of each whether its address may be read.
fn follow(paths: &mut IndexSet<AccessPath>) -> Vec<bool> {
    let mut sources = FxHashMap::<usize, Vec<usize>>::default();
    let mut counts = FxHashMap::default();
    let mut read = Vec::new();
    for index in 0.. {
        let Some(path) = paths.get_index(index) else { break };
        let count = counts.entry(path.from).and_modify(|count| *count += 1).or_insert(1);
        let uses = (*count <= MOST_PATHS).then(|| path.from.uses());
        match uses
            .and_then(|all| all.into_iter().map(|it| path.after(it)).collect::<Option<Vec<_>>>())
        {
            None => read.push(index),
            Some(branches) => {
                for branch in branches.into_iter().flatten() {
                    sources.entry(paths.insert_full(branch).0).or_default().push(index);
                }
            }
        }
    }
    flood(paths.len(), read, |index| sources.get(&index).into_iter().flatten().copied())
}

/// The path that goes on after a use, if any; or `None` if the use may read the address.
type Next<'m> = Option<Option<AccessPath<'m>>>;

const ENDS: Next = Some(None);

impl<'m> AccessPath<'m> {
    fn after(&self, Use { user, index }: Use<'m>) -> Next<'m> {
        if let Some(step) = user.gep_offsets() {
            let moved = self.at(user, step.constant.wrapping_neg());
            return if step.scaled.is_empty() { Some(Some(moved)) } else { moved.ends_if_past() };
        }
        if pointer_copy_of(user).is_some() {
            return Some(Some(self.at(user, 0)));
        }
        if self.ends_if_past().is_some() {
            return ENDS;
        }
        let Some(inst) = user.as_inst() else {
            // OpenCL has no `extern` blocks, so no other module reads a constant that holds one.
            let holder = user.as_variable().filter(|it| it.is_read_only() || it.is_local())?;
            return Some(Some(self.stored_at(holder.value(), 0)));
        };
        match inst.opcode() {
            _ if is_choice(user) => Some(Some(self.at(user, 0))),
            Opcode::ICmp => ENDS,
            Opcode::Store if index == 1 => ENDS,
            Opcode::Store => {
                let (base, offset) = base_and_offset(inst.operand(1));
                is_alloca(base).then(|| Some(self.stored_at(base, offset)))
            }
            Opcode::Load if !inst.is_used() && !inst.is_volatile() => ENDS,
            Opcode::Load => match self.offsets[..] {
                [0, ref rest @ ..] if !rest.is_empty() && is_pointer(user) => {
                    Some(Some(AccessPath { from: user, offsets: rest.to_vec() }))
                }
                _ => self.ends_if_beyond(inst.ty().is_sized().then(|| inst.ty().store_size())?),
            },
            _ if inst.is_call() && index < inst.args().len() => self.after_call(inst, index),
            _ => None,
        }
    }

    fn after_call(&self, call: Inst<'m>, index: usize) -> Next<'m> {
        let callee = call.callee()?;
        let into = |function: Function<'m>, index: usize| {
            let parameter = *function.params().get(index).filter(|_| !function.is_declaration())?;
            Some(Some(self.at(parameter, 0)))
        };
        if let Some(function) =
            BlockBuiltin::lowered_function_index(callee).filter(|it| it + 1 == index)
        {
            return into(call.operand(function).strip_casts().as_function()?, 0);
        }
        match (callee.intrinsic_name().as_deref(), index) {
            (Some("llvm.memcpy" | "llvm.memmove" | "llvm.memset"), 0) => ENDS,
            (Some("llvm.memcpy" | "llvm.memmove"), _) => {
                self.ends_if_beyond(call.operand(2).as_uint()?)
            }
            _ if is_lifetime_marker(call) => ENDS,
            _ => into(callee, index),
        }
    }

    /// The same path from a value that lies `distance` bytes further from its first stop.
    fn at(&self, from: Value<'m>, distance: i64) -> Self {
        let mut offsets = self.offsets.clone();
        offsets[0] = offsets[0].wrapping_add(distance);
        AccessPath { from, offsets }
    }

    fn stored_at(&self, object: Value<'m>, offset: i64) -> Self {
        if !is_pointer(self.from) {
            return self.at(object, offset);
        }
        AccessPath { from: object, offsets: [&[offset], &self.offsets[..]].concat() }
    }

    /// A pointer to a capture, which comes after the address, is taken to stay among the captures.
    fn ends_if_past(&self) -> Next<'m> {
        let width = self.from.module().pointer_type(0).store_size();
        (self.offsets[0].saturating_add_unsigned(width) <= 0).then_some(None)
    }

    /// A read of this many bytes is harmless if it stops short of the path.
    fn ends_if_beyond(&self, bytes: u64) -> Next<'m> {
        u64::try_from(self.offsets[0]).is_ok_and(|offset| offset >= bytes).then_some(None)
    }
}
