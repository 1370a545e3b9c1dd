//! Replaces globals within one function or one initialiser.
//!
//! ```text
//! load i32, ptr getelementptr (i8, ptr @g, i64 4)   =>   %p = getelementptr i8, ptr %new, i64 4
//!                                                        load i32, ptr %p
//! ```
//!
//! Constants are shared between functions, so they are never edited. One that references a replaced
//! global, at any depth or through an alias, is built anew: as a constant if all its parts still
//! are, and otherwise as instructions in front of its user.

use lanefold_llvm::{Builder, Function, Global, Inst, Opcode, TypeKind, Value, Variable};
use rustc_hash::FxHashMap;

use crate::analysis::cfg::point_of_use;
use crate::analysis::references::may_name_symbol;

/// Replaces each global for which `replacement` gives a value, which must have the global's type
/// and dominate all its uses. `replacement` is asked once about each global that the function
/// references, and may add instructions. Where only a constant may stand, only a constant is put.
pub fn in_function<'m>(
    function: Function<'m>,
    replacement: impl FnMut(Global<'m>) -> Option<Value<'m>>,
) {
    in_insts(function.insts(), replacement);
}

/// Does what [`in_function`] does, in some instructions only.
pub fn in_insts<'m>(
    insts: impl IntoIterator<Item = Inst<'m>>,
    replacement: impl FnMut(Global<'m>) -> Option<Value<'m>>,
) {
    let mut substitution = Substitution::new(replacement);
    for inst in insts {
        for index in 0..inst.operand_count() {
            substitution.rewrite_operand(inst, index);
        }
    }
}

/// Replaces globals with constants in the initialisers of some variables.
pub fn in_initializers<'m>(
    variables: impl IntoIterator<Item = Variable<'m>>,
    replacement: impl FnMut(Global<'m>) -> Option<Value<'m>>,
) {
    let mut substitution = Substitution::new(replacement);
    for variable in variables {
        if let Some(old) = variable.initializer()
            && let Mapping::Becomes(new) = substitution.mapping(old)
        {
            variable.set_initializer(Some(new));
        }
    }
}

/// Whether an instruction's symbols must stay constants: they identify types of exceptions.
pub fn needs_constants(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad)
        || inst.intrinsic_name().is_some_and(|name| name == "llvm.eh.typeid.for")
}

#[derive(Clone, Copy)]
enum Mapping<'m> {
    Stays,
    Becomes(Value<'m>),
    /// Some part is no longer constant.
    Expands,
}

struct Substitution<'m, F> {
    replacement: F,
    mappings: FxHashMap<Value<'m>, Mapping<'m>>,
    /// The expansion of a constant in front of an instruction. A phi that lists a block twice must
    /// get the same value both times.
    expansions: FxHashMap<(Value<'m>, Inst<'m>), Value<'m>>,
}

impl<'m, F: FnMut(Global<'m>) -> Option<Value<'m>>> Substitution<'m, F> {
    fn new(replacement: F) -> Self {
        Substitution {
            replacement,
            mappings: FxHashMap::default(),
            expansions: FxHashMap::default(),
        }
    }

    fn rewrite_operand(&mut self, inst: Inst<'m>, index: usize) {
        let old = inst.operand(index);
        let new = match self.mapping(old) {
            Mapping::Stays => return,
            Mapping::Becomes(new) if new.is_constant() => new,
            _ if needs_constants(inst) => return,
            Mapping::Becomes(new) => new,
            Mapping::Expands => self.expand(old, place_for_operand(inst, index)),
        };
        if inst.is_call() && index + 1 == inst.operand_count() {
            inst.set_called_operand(new);
        } else {
            inst.set_operand(index, new);
        }
    }

    /// Decides for a constant and its parts, innermost first.
    fn mapping(&mut self, root: Value<'m>) -> Mapping<'m> {
        if !may_name_symbol(root) {
            return Mapping::Stays;
        }
        let mut stack = vec![(root, false)];
        while let Some((value, parts_are_decided)) = stack.pop() {
            if parts_are_decided {
                self.mappings.insert(value, self.map_by_parts(value));
            } else if self.mappings.contains_key(&value) {
                continue;
            } else if let Some(new) = value.as_global().and_then(&mut self.replacement) {
                assert_eq!(new.ty(), value.ty(), "replacing {value}");
                self.mappings.insert(value, Mapping::Becomes(new));
            } else if value.is_compound_constant() || is_other_name(value) {
                stack.push((value, true));
                let parts = value.operands().rev().filter(|&part| may_name_symbol(part));
                stack.extend(parts.map(|part| (part, false)));
            } else {
                self.mappings.insert(value, Mapping::Stays);
            }
        }
        self.decided(root)
    }

    fn decided(&self, value: Value<'m>) -> Mapping<'m> {
        self.mappings.get(&value).copied().unwrap_or(Mapping::Stays)
    }

    fn map_by_parts(&self, value: Value<'m>) -> Mapping<'m> {
        let new_part = |part| match self.decided(part) {
            Mapping::Stays => Some(part),
            Mapping::Becomes(new) => new.is_constant().then_some(new),
            Mapping::Expands => None,
        };
        match value.operands().map(new_part).collect::<Option<Vec<_>>>() {
            None => Mapping::Expands,
            Some(parts) if value.operands().eq(parts.iter().copied()) => Mapping::Stays,
            Some(parts) if is_other_name(value) => Mapping::Becomes(parts[0]),
            Some(parts) => Mapping::Becomes(value.with_operands(&parts)),
        }
    }

    fn expand(&mut self, root: Value<'m>, place: Inst<'m>) -> Value<'m> {
        let builder = Builder::before(place);
        let mut stack = vec![root];
        while let Some(&value) = stack.last() {
            let new_part = |part| match self.decided(part) {
                Mapping::Stays => Some(part),
                Mapping::Becomes(new) => Some(new),
                Mapping::Expands => self.expansions.get(&(part, place)).copied(),
            };
            if new_part(value).is_some() {
                stack.pop();
            } else if let Some(parts) = value.operands().map(new_part).collect::<Option<Vec<_>>>() {
                self.expansions.insert((value, place), build(&builder, value, &parts));
            } else {
                stack.extend(value.operands().rev().filter(|&part| new_part(part).is_none()));
            }
        }
        self.expansions[&(root, place)]
    }
}

/// Whether a constant stands for its one operand: an alias, `no_cfi` or `dso_local_equivalent`.
fn is_other_name(value: Value) -> bool {
    let wraps_global = || value.operand_count() == 1 && value.operand(0).as_global().is_some();
    match value.as_global() {
        Some(global) => global.is_alias(),
        None => !value.is_compound_constant() && wraps_global(),
    }
}

/// The instruction in front of which an operand is computed.
fn place_for_operand(inst: Inst<'_>, index: usize) -> Inst<'_> {
    match point_of_use(inst, index) {
        // Nothing may stand in front of this one.
        end if end.opcode() == Opcode::CatchSwitch => inst.function().entry().terminator(),
        point => point,
    }
}

/// Computes a constant like `model` from other parts.
fn build<'m>(builder: &Builder<'m>, model: Value<'m>, parts: &[Value<'m>]) -> Value<'m> {
    if is_other_name(model) {
        return parts[0];
    }
    if model.is_expression() {
        let inst = builder.copy(model);
        parts.iter().enumerate().for_each(|(index, &part)| inst.set_operand(index, part));
        return inst.value();
    }
    let constant_or_hole =
        |part: &Value<'m>| if part.is_constant() { *part } else { part.ty().zero() };
    let start = model.with_operands(&parts.iter().map(constant_or_hole).collect::<Vec<_>>());
    let computed = parts.iter().zip(0..).filter(|(part, _)| !part.is_constant());
    computed.fold(start, |whole, (&part, index)| match model.ty().kind() {
        TypeKind::Vector(..) => {
            builder.insert_element(whole, part, builder.module().const_i32(index.into()))
        }
        _ => builder.insert_value(whole, part, index),
    })
}
