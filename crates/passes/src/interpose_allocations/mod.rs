//! Routes a host module's allocations through the offload run time.
//!
//! ```text
//! %p = call ptr @malloc(i64 8)                  =>   %p = call ptr @__hipstdpar_malloc(i64 8)
//! call void @__hipstdpar_hidden_free(ptr %p)    =>   call void @__libc_free(ptr %p)
//! ```
//!
//! Uses of each allocation function go to its replacement, if the module has that. The run time
//! reaches the real functions by hidden names, which are resolved afterwards.
//!
//! Two kinds of use are the run time's own and stay: those within a replacement, which would
//! otherwise call itself, and those that were hidden names. The second kind is marked where it
//! stands, so that another run does not take it for an ordinary use.

mod adapter;
mod names;

use lanefold_llvm::{Function, Global, Module, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use self::names::{Allocator, Replacement};
use crate::analysis::references::Users;
use crate::rewrite::{substitute, symbols};
use crate::{Diagnostic, Processor};

/// Each hidden name with the function that it stands for.
const HIDDEN_NAMES: &[(&str, &str)] = &[
    ("__hipstdpar_hidden_free", "__libc_free"),
    ("__hipstdpar_hidden_malloc", "__libc_malloc"),
    ("__hipstdpar_hidden_memalign", "__libc_memalign"),
    ("__hipstdpar_hidden_mmap", "mmap"),
    ("__hipstdpar_hidden_munmap", "munmap"),
];

/// The attachment of an instruction or variable that used a hidden name.
const NOT_INTERPOSED: &str = "lanefold.not_interposed";

/// Runs `interpose-allocations`.
pub fn interpose_allocations(module: &Module, _: Option<&'static Processor>) -> Vec<Diagnostic> {
    let (mut served, mut left) = (Vec::new(), Vec::new());
    for (original, allocator) in allocators(module) {
        let mut candidates = allocator.replacements().into_iter();
        match candidates.find_map(|it| Some((code_named(module, &it.name)?, it.arguments))) {
            Some(replacement) => served.push((original, allocator, replacement)),
            None => left.push((original, allocator)),
        }
    }
    let replacements = replacement_functions(module);
    let is_called = |function: Global| {
        function.uses().into_iter().any(|used| !is_run_times_own(used.user, &replacements))
    };
    let report = |(original, allocator): (Global, Allocator)| {
        let supplier = served.iter().find(|it| allocator.releases(&it.1) && is_called(it.0));
        match supplier.filter(|_| original.is_declaration() && is_called(original)) {
            Some(supplier) => mismatched(original, &allocator.usual(), supplier.0),
            None => missing(original, &allocator.usual()),
        }
    };
    let findings: Vec<_> = left.into_iter().map(report).collect();
    if findings.iter().any(Diagnostic::is_error) {
        return findings;
    }

    let (mut redirections, mut adapters) = (Vec::new(), Vec::new());
    for (original, _, (replacement, arguments)) in served.into_iter().filter(|it| is_called(it.0)) {
        let adapter = arguments.map(|it| adapter::define(original, replacement, it));
        redirections.push((original, adapter.map_or(replacement, |adapter| adapter.global())));
        adapters.extend(adapter);
    }
    redirect(&redirections, |user| !is_run_times_own(user, &replacements));
    adapters.into_iter().for_each(adapter::dissolve);

    for &(hidden, real) in HIDDEN_NAMES {
        if let Some(hidden) = module.function(hidden) {
            reveal(hidden, real, &replacements);
        }
    }
    findings
}

/// Declares the replacements that a module needs, for a run time that is linked later. A module that
/// defines an allocator of the C library gets none for it, since the run time would call back.
pub fn declare_allocation_replacements(module: &Module) {
    let mut present = allocators(module);
    let is_own = |it: &Global| !it.is_declaration() && !it.name().starts_with("_Z");
    let own: Vec<_> = present.iter().filter(|it| is_own(&it.0)).map(|it| it.1.family).collect();
    present.retain(|(_, allocator)| !own.contains(&allocator.family));
    for (original, allocator) in present {
        let Replacement { name, arguments } = allocator.replacements().swap_remove(0);
        match (original.as_function().filter(|_| module.global(&name).is_none()), arguments) {
            (Some(original), None) => _ = declare_like(original, &name),
            (Some(original), Some(arguments)) => {
                module.add_function(&name, arguments.replacement_type(original.value_type()));
            }
            (None, _) => {}
        }
    }
}

/// The module's allocation functions, in its order.
fn allocators(module: &Module) -> Vec<(Global<'_>, Allocator)> {
    let functions = module.globals().into_iter().filter(|&global| is_code(global));
    functions.filter_map(|function| Some((function, Allocator::of(function)?))).collect()
}

/// Whether this is a function, or an alias or ifunc that stands for one.
fn is_code(global: Global) -> bool {
    global.value_type().kind() == TypeKind::Function
}

fn code_named<'m>(module: &'m Module, name: &str) -> Option<Global<'m>> {
    module.global(name).filter(|&global| is_code(global))
}

fn replacement_functions(module: &Module) -> FxHashSet<Function<'_>> {
    let names = names::replacement_names();
    names.filter_map(|name| module.global(&name)?.strip_casts().as_function()).collect()
}

fn missing(original: Global, replacement: &str) -> Diagnostic {
    let warning = Diagnostic::warning(format!(
        "{} cannot be interposed, missing: {replacement}. Tried to run the allocation \
         interposition pass without the replacement functions available.",
        original.name()
    ));
    Diagnostic { location: original.location(), ..warning }
}

fn mismatched(original: Global, replacement: &str, allocator: Global) -> Diagnostic {
    let [name, allocator] = [original, allocator].map(|it| it.name());
    let error = Diagnostic::error(format!("{name} cannot be interposed, missing: {replacement}"));
    let note = format!("it would be handed the run time's memory, since {allocator} is interposed");
    Diagnostic { location: original.location(), ..error.note(note) }
}

fn is_run_times_own<'m>(user: Value<'m>, replacements: &FxHashSet<Function<'m>>) -> bool {
    match user.as_inst() {
        Some(inst) => {
            replacements.contains(&inst.function()) || inst.metadata(NOT_INTERPOSED).is_some()
        }
        None => user.as_global().is_some_and(|holder| holder.metadata(NOT_INTERPOSED).is_some()),
    }
}

/// Replaces each first symbol with the second, in the chosen instructions and variables.
fn redirect<'m>(pairs: &[(Global<'m>, Global<'m>)], is_chosen: impl Fn(Value<'m>) -> bool) {
    let users = Users::of(pairs.iter().map(|&(old, _)| old));
    let targets: FxHashMap<_, _> = pairs.iter().copied().collect();
    let target = |old: Global<'m>| Some(targets.get(&old)?.const_cast(old.ty()));
    substitute::in_insts(users.insts.into_iter().filter(|inst| is_chosen(inst.value())), target);
    let holders = users.holders.into_iter().filter(|holder| is_chosen(holder.value()));
    substitute::in_initializers(holders.filter_map(|holder| holder.as_variable()), target);
}

/// Turns a hidden function into the real one of this name.
fn reveal<'m>(hidden: Function<'m>, name: &str, replacements: &FxHashSet<Function<'m>>) {
    let module = hidden.module();
    let real = module.global(name).unwrap_or_else(|| declare_like(hidden, name).global());
    symbols::resolve_aliases(module, [hidden.global()]);
    symbols::unlist(module, &[hidden.global()]);

    if Allocator::named(name).is_some_and(|it| code_named(module, &it.usual()).is_some()) {
        let (users, mark) = (Users::of([hidden.global()]), Some(module.metadata_node(&[])));
        for inst in users.insts.iter().filter(|inst| !replacements.contains(&inst.function())) {
            inst.set_metadata(NOT_INTERPOSED, mark);
        }
        for holder in users.holders.iter().filter_map(|holder| holder.as_variable()) {
            holder.set_metadata(NOT_INTERPOSED, mark);
        }
    }
    redirect(&[(hidden.global(), real)], |_| true);
    hidden.merge_into(real);
}

fn declare_like<'m>(model: Function<'m>, name: &str) -> Function<'m> {
    let function = model.module().add_function(name, model.value_type());
    function.set_calling_convention(model.calling_convention());
    function.attributes().extend(model.attributes());
    function.result_attributes().extend(model.result_attributes());
    for index in 0..model.params().len() {
        function.param_attributes(index).extend(model.param_attributes(index));
    }
    function
}
