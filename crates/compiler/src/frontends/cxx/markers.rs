//! The calls with which `lanefold/kernel.h` marks work-item functions, and what replaces them.

use indexmap::IndexMap;
use lanefold_llvm::{Function, Inst, Linkage, Module};
use lanefold_passes::analysis::graph::reachable;
use lanefold_passes::rewrite::symbols;

const MARKER: &str = "__lanefold_compiled";
/// The namespace of our headers, and that of their overloads within `std`, as a mangled name has it.
const NAMESPACE: &str = "13__lanefold_v1";

/// `Compiled` of the header.
#[derive(Clone)]
pub(crate) struct Compiled {
    pub entry: String,
    pub width: u32,
    pub needs_x86_64_v3: bool,
}

pub(crate) fn are_in(module: &Module) -> bool {
    module.function(MARKER).is_some()
}

/// Each work-item function, with the calls that mark it.
pub(crate) fn find(module: &Module) -> IndexMap<Function<'_>, Vec<Inst<'_>>> {
    let mut items = IndexMap::<_, Vec<_>>::new();
    let Some(marker) = module.function(MARKER) else { return items };
    let ours = module.functions().into_iter().filter(|&function| is_ours(function));
    for call in ours.flat_map(Function::insts).filter(|inst| inst.callee() == Some(marker)) {
        if let Some(item) = call.operand(0).strip_casts().as_function() {
            items.entry(item).or_default().push(call);
        }
    }
    items
}

/// Whether a function comes from our headers.
pub(crate) fn is_ours(function: Function) -> bool {
    function.name().contains(NAMESPACE)
}

/// In the symbol of an overload, the name stands between its length and the `I` of its template arguments.
pub(crate) fn algorithm_name(symbol: &str) -> String {
    let (_, rest) = symbol.split_once(NAMESPACE).unwrap_or_default();
    rest.chars().skip_while(char::is_ascii_digit).take_while(|&c| c != 'I').collect()
}

/// The program's calls of algorithms that lead to some markers.
pub(crate) fn algorithm_calls<'m>(markers: &[Inst<'m>]) -> Vec<Inst<'m>> {
    let callers = |call: Inst<'m>| {
        if is_ours(call.function()) { call.function().calls() } else { Vec::new() }
    };
    let calls = reachable(markers.iter().copied(), callers);
    calls.into_iter().filter(|call| !is_ours(call.function())).collect()
}

/// Gives each marker its result, by the name of its work-item function.
pub(crate) fn resolve(host: &Module, compiled: &IndexMap<String, Compiled>) {
    let (pointer, word, size) = (host.pointer_type(0), host.int_type(32), host.int_type(64));
    let ty = host.struct_type(&[pointer, word, word], false);
    let entry_type = host.void_type().function(&[pointer, size, size]);
    for (item, calls) in find(host) {
        let value = compiled.get(&item.name()).map_or(ty.zero(), |compiled| {
            let entry = host.add_function(&compiled.entry, entry_type);
            let [width, needs] = [compiled.width, compiled.needs_x86_64_v3.into()]
                .map(|it| word.const_int(it.into()));
            ty.const_aggregate(&[entry.value(), width, needs])
        });
        let result = symbols::define("lanefold.compiled", Linkage::Private, value, 0);
        result.set_read_only();
        calls.into_iter().for_each(|call| call.replace_with(result.value()));
    }
}
