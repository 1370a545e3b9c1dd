//! Strips a module down to what its kernels can run.
//!
//! ```text
//! @count = global i32 7                          @count = extern_weak externally_initialized ...
//! define void @helper() { ... @count ... }       define void @helper() { ... @count ... }
//! define i32 @main() { ... @printf ... }    =>
//! declare i32 @printf(ptr, ...)
//! define amdgpu_kernel void @k() { @helper }     define amdgpu_kernel void @k() { @helper }
//! ```
//!
//! A symbol is live if a kernel references it, directly or not, in code or in data. That covers all that
//! a call graph would miss: virtual functions, callbacks, aliased constructors. Nothing live
//! references anything dead, so deleting the dead changes no kernel.
//!
//! What the accelerator cannot run is an error if it is live (`unsupported`). The variables of a
//! parallel C++ program are then bound to the host's (`host_variables`, `indirection`).

mod host_variables;
mod indirection;
mod unsupported;

use lanefold_llvm::{Global, Module};
use rustc_hash::FxHashSet;

use self::indirection::IndirectionTable;
use crate::analysis::references::{self, Users};
use crate::rewrite::symbols;
use crate::{Diagnostic, Processor};

/// Runs `select-accelerator-code` for parallel C++, whose variables live on the host.
pub fn select_accelerator_code(module: &Module, _: Option<&'static Processor>) -> Vec<Diagnostic> {
    let table = match IndirectionTable::find(module) {
        Ok(table) => table,
        Err(errors) => return [errors, unsupported::report(module, &live(module, None))].concat(),
    };
    let live = match select(module, table) {
        Ok(live) => live,
        Err(errors) => return errors,
    };
    match table {
        Some(table) => table.take_variables(),
        None => {
            host_variables::declare_all(module, &live);
            Vec::new()
        }
    }
}

/// Runs `select-accelerator-code` for languages whose variables belong to the device.
pub fn select_device_code(module: &Module) -> Vec<Diagnostic> {
    select(module, None).err().unwrap_or_default()
}

type Live<'m> = FxHashSet<Global<'m>>;

fn select<'m>(
    module: &'m Module,
    table: Option<IndirectionTable<'m>>,
) -> Result<Live<'m>, Vec<Diagnostic>> {
    if kernels(module).next().is_none() {
        table.inspect(|table| table.clear());
        let kept = table.map(|table| table.symbol());
        let all = module.globals().into_iter().filter(|&global| Some(global) != kept);
        module.erase_globals(&all.collect::<Vec<_>>());
        return Ok(Live::default());
    }
    let live = live(module, table);
    let errors = unsupported::report(module, &live);
    if !errors.is_empty() {
        return Err(errors);
    }
    let cannot_stay =
        |global: &Global| global.as_function().is_some() || unsupported::is_thread_local(*global);
    let dead = module.globals().into_iter().filter(|global| !live.contains(global));
    delete_with_holders(module, dead.filter(cannot_stay).collect());
    Ok(live)
}

fn kernels(module: &Module) -> impl Iterator<Item = Global<'_>> {
    module.functions().into_iter().filter(|it| it.is_kernel()).map(|it| it.global())
}

fn live<'m>(module: &'m Module, table: Option<IndirectionTable<'m>>) -> Live<'m> {
    unsupported::forget_assumptions(module);
    let roots = kernels(module).chain(table.map(|table| table.symbol()));
    references::closure(roots, host_variables::former_references)
}

/// Deletes symbols, and the data that would be left pointing at them.
fn delete_with_holders<'m>(module: &'m Module, symbols: Vec<Global<'m>>) {
    let holders = Users::transitive(symbols.iter().copied()).holders;
    symbols::delete(module, symbols.into_iter().chain(holders));
}
