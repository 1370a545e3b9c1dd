//! Lowers SPIR 2.0 blocks across functions.
//!
//! A *producer* returns a block, and a *taker* looks inside a block parameter. Both are *templates*:
//! they are not lowered themselves, but inlined or specialised for each caller. The analysis of one
//! function may show that it or a callee is a template, which sends the callers to be analysed in
//! turn. All analysis comes before any lowering, so that no template grows before it is copied.
//!
//! Every step resolves a consumer, marks a template or makes a new copy, and there are finitely many
//! of each, so no cap is needed.

use std::cell::LazyCell;

use indexmap::IndexSet;
use lanefold_llvm::{Function, Inst, Module, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::built_in::Declarations;
use super::dead_functions::DeadFunctions;
use super::inline::inline_producers;
use super::origin::{Operation, block_copy_of, source_of};
use super::resolve::Resolver;
use super::specialize::Specializations;
use super::uses::{Marks, Purpose, Uses};
use super::{calls, undetermined};
use crate::Diagnostic;
use crate::analysis::cfg::Cfg;
use crate::analysis::graph::Nodes;
use crate::analysis::phi_web::PhiWeb;
use crate::analysis::references::Users;
use crate::rewrite::symbols;

pub struct Lowered<'m> {
    pub diagnostics: Vec<Diagnostic>,
    pub templates: FxHashSet<Function<'m>>,
    /// The templates that no longer work and have been hidden, each with what it did. It is an error
    /// if one is still needed.
    pub withdrawn: Vec<(Function<'m>, Passing)>,
}

/// How a template passes a block.
#[derive(Clone, Copy)]
pub enum Passing {
    Takes,
    Returns,
}

/// Lowers every use of the declarations that make and consume blocks.
pub fn lower<'m>(
    module: &'m Module,
    declared: &[Function<'m>],
    dead: &DeadFunctions<'m>,
    declarations: &mut Declarations<'m>,
) -> Lowered<'m> {
    let mut worklist = Worklist::default();
    for call in Users::of(declared.iter().map(|function| function.global())).insts {
        worklist.enqueue(call.function());
        if Operation::of(call.value()).is_some() {
            calls::never_unwinds(call);
        }
    }
    worklist.run(declarations);

    // Exported templates go first: once they are done, they need no other template.
    let mut surviving = worklist.unfinished(module, |template| !template.is_local());
    while worklist.diagnostics.values().flatten().all(|diagnostic| !diagnostic.is_error()) {
        if surviving.is_empty() && !worklist.templates.is_empty() {
            let needed = dead.needed(module, &worklist.templates);
            surviving = worklist.unfinished(module, |template| needed.contains(&template.global()));
        }
        if surviving.is_empty() {
            break;
        }
        for template in surviving.drain(..) {
            worklist.specializations.keep_spare(template);
            worklist.surviving.insert(template);
            worklist.enqueue(template);
        }
        worklist.run(declarations);
    }
    let (mut diagnostics, mut withdrawn) = (Vec::new(), Vec::new());
    for function in module.functions() {
        diagnostics.extend(worklist.diagnostics.remove(&function).into_iter().flatten());
        if let Some(&passing) = worklist.withdrawn.get(&function) {
            diagnostics.extend((!function.is_local()).then(|| passing.unexported(function)));
            withdrawn.push((function, passing));
        }
    }
    symbols::hide(withdrawn.iter().map(|(function, _)| function.global()));
    Lowered { diagnostics, templates: worklist.templates, withdrawn }
}

#[derive(Default)]
struct Worklist<'m> {
    marks: Marks<'m>,
    templates: FxHashSet<Function<'m>>,
    /// Templates that must stay in the module, and so must lose their blocks after all.
    surviving: FxHashSet<Function<'m>>,
    withdrawn: FxHashMap<Function<'m>, Passing>,
    copies: FxHashSet<Function<'m>>,
    specializations: Specializations<'m>,
    to_analyse: IndexSet<Function<'m>>,
    to_lower: IndexSet<Function<'m>>,
    diagnostics: FxHashMap<Function<'m>, Vec<Diagnostic>>,
}

impl<'m> Worklist<'m> {
    fn enqueue(&mut self, function: Function<'m>) {
        self.to_analyse.insert(function);
        self.to_lower.insert(function);
    }

    fn run(&mut self, declarations: &mut Declarations<'m>) {
        while let Some(function) = self.to_lower.pop() {
            let diagnostics =
                self.lower(function, declarations).unwrap_or_else(|error| vec![error]);
            self.diagnostics.insert(function, diagnostics);
        }
    }

    fn unfinished(
        &self,
        module: &'m Module,
        test: impl Fn(Function<'m>) -> bool,
    ) -> Vec<Function<'m>> {
        let mut functions = module.functions();
        functions
            .retain(|it| self.templates.contains(it) && !self.surviving.contains(it) && test(*it));
        functions
    }

    fn analyse_all(&mut self) {
        for copy in std::mem::take(&mut self.specializations.fresh) {
            self.copies.insert(copy);
            self.enqueue(copy);
        }
        while let Some(function) = self.to_analyse.pop() {
            self.analyse(function);
        }
    }

    fn analyse(&mut self, function: Function<'m>) {
        let uses = Uses::expose(function, &self.marks);
        // An argument of a producer is traced once the producer is inlined.
        let is_traced = |purpose| match purpose {
            Purpose::Argument(callee) => !self.marks.producers.contains(&callee),
            _ => true,
        };
        let traced = uses.consumers.iter().filter(|consumer| is_traced(consumer.purpose));
        let sources = PhiWeb::behind(traced.map(|consumer| consumer.block()), source_of).leaves;
        for (index, parameter) in function.params().into_iter().enumerate() {
            if sources.contains(&parameter) && self.marks.block_parameters.insert((function, index))
            {
                self.marks.takers.insert(function);
                self.make_template(function);
            }
        }

        let mut results = PhiWeb::behind(uses.returned, block_copy_of).leaves;
        let is_bound = |&result: &Value<'m>| {
            Operation::of(result) == Some(Operation::Bind)
                || defined_callee(result).is_some_and(|it| self.marks.binders.contains(&it))
        };
        if results.iter().any(is_bound) && self.marks.binders.insert(function) {
            self.marks.producers.insert(function);
            self.make_template(function);
        }
        results.retain(|_| self.marks.producers.contains(&function));
        for callee in sources.into_iter().chain(results).filter_map(defined_callee) {
            if self.marks.producers.insert(callee) {
                self.make_template(callee);
                self.to_analyse.insert(callee);
            }
        }
    }

    fn make_template(&mut self, function: Function<'m>) {
        self.templates.insert(function);
        for call in Users::of([function.global()]).insts {
            if call.callee() == Some(function) {
                self.enqueue(call.function());
            }
        }
    }

    /// Resolves consumers repeatedly, since a block may come out of a call of another.
    fn lower(
        &mut self,
        function: Function<'m>,
        declarations: &mut Declarations<'m>,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        loop {
            self.analyse_all();
            if self.templates.contains(&function) && !self.surviving.contains(&function) {
                return Ok(Vec::new());
            }
            let is_instantiated = self.specializations.instantiated.contains(&function);
            let is_kernel = function.is_kernel();
            if self.marks.takers.contains(&function) && is_instantiated && !is_kernel {
                // Its callers have moved to copies, and it needs no other template now.
                symbols::make_trap(function);
                self.withdrawn.insert(function, Passing::Takes);
                return Ok(Vec::new());
            }
            let is_producer = |callee| self.marks.producers.contains(&callee);
            if !inline_producers(function, is_producer, &mut self.specializations)? {
                let uses = Uses::of(function, &self.marks);
                if let Some(errors) = self.resolve_once(function, uses, declarations) {
                    return Ok(errors);
                }
            }
            self.to_analyse.insert(function);
        }
    }

    /// Resolves what can be. If that is nothing, the function is done, and this returns its errors.
    fn resolve_once(
        &mut self,
        function: Function<'m>,
        uses: Uses<'m>,
        declarations: &mut Declarations<'m>,
    ) -> Option<Vec<Diagnostic>> {
        // An invoke query is what marks a call as a block's, so it goes when no such call is left.
        let has_calls = uses.consumers.iter().any(|it| matches!(it.purpose, Purpose::Call));
        let mut consumers = uses.consumers;
        consumers.retain(|consumer| !has_calls || !matches!(consumer.purpose, Purpose::Address));

        // A copy for a null block may well test it before each call.
        let (is_copy, cfg) = (self.copies.contains(&function), LazyCell::new(|| Cfg::of(function)));
        let may_be_dead = |call: Inst<'m>| is_copy || cfg.number(call.block()).is_none();
        let mut resolver = Resolver::new(declarations, &mut self.specializations);
        let mut errors = Vec::new();
        // Backwards, so that splitting a block at each of its calls moves each instruction once.
        for &consumer in consumers.iter().rev() {
            if let Err(reason) = resolver.resolve(consumer, may_be_dead) {
                errors.push(placed(consumer.inst, &reason));
            }
        }
        resolver.finish(uses.bound.iter().chain(&uses.queried).copied());
        if errors.len() < consumers.len() {
            return None;
        }
        errors.reverse();
        if errors.is_empty() {
            errors = escapes(function, &uses.bound);
        }
        if errors.is_empty() && uses.returned.iter().any(|&it| is_in(&uses.bound, it)) {
            // Its callers here have inlined it, and no other could take the block apart.
            symbols::make_trap(function);
            self.withdrawn.insert(function, Passing::Returns);
        }
        errors.dedup();
        Some(errors)
    }
}

fn defined_callee(value: Value<'_>) -> Option<Function<'_>> {
    let is_ordinary = |it: &Function| !it.is_declaration() && Operation::of_function(*it).is_none();
    value.as_inst()?.callee().filter(is_ordinary)
}

fn placed(inst: Inst, reason: &str) -> Diagnostic {
    let location = inst.location().or(inst.function().location());
    Diagnostic { location, ..undetermined(inst.function(), reason) }
}

fn is_in<'m>(insts: &Nodes<Inst<'m>>, value: Value<'m>) -> bool {
    value.as_inst().is_some_and(|inst| insts.contains(&inst))
}

/// An error for each use of a bound block that is left when all consumers are resolved, unless it
/// is a return.
fn escapes<'m>(function: Function<'m>, bound: &Nodes<Inst<'m>>) -> Vec<Diagnostic> {
    let uses_block = |user: &Inst<'m>| user.operands().any(|operand| is_in(bound, operand));
    let mut errors = Vec::new();
    for user in function.insts().into_iter().filter(uses_block) {
        let reason = match (user.opcode(), user.callee()) {
            _ if bound.contains(&user) => continue,
            (Opcode::Ret, _) => continue,
            (_, Some(callee)) => format!("it is passed to an unknown callee, '{}'", callee.name()),
            _ if user.is_call() => "it is passed to an unknown callee".into(),
            (Opcode::Store, _) => "it is stored in unknown memory".into(),
            _ => format!("it is used by `{}`", user.value()),
        };
        errors.push(placed(user, &reason));
    }
    errors
}

impl Passing {
    fn unexported(self, function: Function) -> Diagnostic {
        let verb = match self {
            Passing::Takes => "takes",
            Passing::Returns => "returns",
        };
        let text = format!("'{}' {verb} a block, so it is no longer exported", function.name());
        let warning =
            Diagnostic::warning(text).note("link its callers in before lower-blocks runs");
        Diagnostic { location: function.location(), ..warning }
    }

    /// The error for a template that something still refers to.
    pub fn still_needed(self, function: Function) -> Diagnostic {
        let reason = match self {
            Passing::Takes => "it is a parameter, and the function is not only called directly",
            Passing::Returns => "it is returned, and the function is not only called directly",
        };
        Diagnostic { location: function.location(), ..undetermined(function, reason) }
    }
}
