//! The border between a plugin and its host, the program that has loaded it.
//!
//! The host owns the module, the context and every handler. Nothing here creates a module or a
//! machine, since that would set up LLVM's process-wide state over the host's.

use std::any::Any;
use std::ffi::{CStr, c_char, c_int};
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use llvm_sys::core::LLVMGetGlobalParent;
use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use crate::ffi::*;
use crate::{Function, Global, Location, Machine, Module, Value};

/// The version of LLVM's plugin interface that [`PluginInfo`] follows.
const API_VERSION: u32 = 2;

/// What a plugin does inside `opt`, `clang` or `llc`. A panic in a method becomes an error.
pub trait Plugin {
    /// Its name.
    const NAME: &CStr;
    /// Its version.
    const VERSION: &CStr;
    /// The C++ class of the pass that is skipped wherever [`Plugin::after_inlining`] runs.
    const REPLACED_PASS: &str;

    /// Whether `-passes` may give this name.
    fn has_pass(name: &str) -> bool;

    /// Runs such a pass.
    fn run_pass(name: &str, module: &Module) -> Vec<Report>;

    /// Whether [`Plugin::after_inlining`] is to run on this module. A pipeline that prepares for
    /// link-time optimisation does not ask.
    fn joins_optimizer(module: &Module) -> bool;

    /// Edits a definition as the hook of [`Module::optimize`] does, and reports nothing only if it
    /// changed nothing.
    fn after_inlining(function: Function) -> Vec<Report>;

    /// Edits a module that is about to become machine code. After an error, it does not.
    fn before_code_generation(module: &Module, machine: &Machine) -> Vec<Report>;
}

/// One message for the host's diagnostics.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Report {
    /// How the host treats it.
    pub kind: ReportKind,
    /// The name by which users ask for a remark.
    pub pass: String,
    /// The text.
    pub message: String,
    /// The name of the definition concerned. The host takes no remark without one.
    pub function: Option<String>,
    /// Where in the source.
    pub location: Option<Location>,
}

/// The kinds of LLVM's diagnostics.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ReportKind {
    /// A remark on what was done.
    Applied,
    /// A remark on what could not be done.
    Missed,
    /// A warning.
    Warning,
    /// An error, which makes the host fail.
    Error,
}

/// What a plugin's `llvmGetPassPluginInfo` returns.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(Opaque),
    before_code_generation:
        extern "C" fn(LLVMModuleRef, LLVMTargetMachineRef, c_int, Opaque) -> bool,
}

impl PluginInfo {
    /// Describes a plugin to its host.
    pub fn of<P: Plugin>() -> PluginInfo {
        PluginInfo {
            api_version: API_VERSION,
            name: P::NAME.as_ptr(),
            version: P::VERSION.as_ptr(),
            register: register::<P>,
            before_code_generation: before_code_generation::<P>,
        }
    }
}

/// Whether the host's command line has one of LLVM's options, as clang's `-mllvm` gives them.
pub fn host_was_given(option: &str) -> bool {
    ffi!(lf_option_was_given(Text::new(option)))
}

/// The callbacks that the shim's passes make.
#[repr(C)]
pub(crate) struct Hooks {
    replaced_pass: Text<'static>,
    has_pass: extern "C" fn(Text) -> bool,
    run_pass: extern "C" fn(Text, LLVMModuleRef) -> Effect,
    joins_optimizer: extern "C" fn(LLVMModuleRef) -> bool,
    after_inlining: extern "C" fn(LLVMValueRef) -> Effect,
}

/// What a callback did to the IR.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Effect {
    Unchanged,
    Changed,
    Failed,
}

extern "C" fn register<P: Plugin>(builder: Opaque) {
    let hooks = Hooks {
        replaced_pass: Text::new(P::REPLACED_PASS),
        has_pass: has_pass::<P>,
        run_pass: run_pass::<P>,
        joins_optimizer: joins_optimizer::<P>,
        after_inlining: after_inlining::<P>,
    };
    ffi!(lf_register_plugin(builder, &hooks));
}

extern "C" fn has_pass<P: Plugin>(name: Text) -> bool {
    panic::catch_unwind(|| P::has_pass(&name.to_str())).unwrap_or(false)
}

extern "C" fn run_pass<P: Plugin>(name: Text, module: LLVMModuleRef) -> Effect {
    // SAFETY: the host has lent the module to this pass.
    match unsafe { edit(P::NAME, module, |module| P::run_pass(&name.to_str(), module)) } {
        // A named pass may change the module and have nothing to say.
        Effect::Unchanged => Effect::Changed,
        effect => effect,
    }
}

extern "C" fn joins_optimizer<P: Plugin>(module: LLVMModuleRef) -> bool {
    let mut joins = false;
    let ask = |module: &Module| {
        joins = P::joins_optimizer(module);
        Vec::new()
    };
    // SAFETY: the host has lent the module to this pass.
    unsafe { edit(P::NAME, module, ask) };
    joins
}

extern "C" fn after_inlining<P: Plugin>(function: LLVMValueRef) -> Effect {
    let work = |module: &Module| P::after_inlining(Function(Global(Value::new(module, function))));
    // SAFETY: the host has lent the function, and with it the module, to this pass.
    unsafe { edit(P::NAME, LLVMGetGlobalParent(function), work) }
}

/// Returns whether the host must leave code generation out.
extern "C" fn before_code_generation<P: Plugin>(
    module: LLVMModuleRef,
    machine: LLVMTargetMachineRef,
    _file_kind: c_int,
    _output: Opaque,
) -> bool {
    let machine = ManuallyDrop::new(Machine { raw: machine });
    let work = |module: &Module| P::before_code_generation(module, &machine);
    // SAFETY: the host has lent the module to this callback.
    unsafe { edit(P::NAME, module, work) == Effect::Failed }
}

/// Lets `work` edit the host's module, frees what it erased, and passes its reports on.
///
/// # Safety
/// `raw` must be a live module that nothing else uses during the call.
unsafe fn edit(
    plugin: &CStr,
    raw: LLVMModuleRef,
    work: impl FnOnce(&Module) -> Vec<Report>,
) -> Effect {
    // SAFETY: the caller's promise.
    let module = unsafe { Module::borrowed(raw) };
    let reports = match panic::catch_unwind(AssertUnwindSafe(|| work(&module))) {
        Ok(reports) => reports,
        Err(payload) => {
            send(&module, &panic_report(plugin, &*payload));
            // What an interrupted edit has erased may still be in use, so it is not freed.
            std::mem::forget(module);
            return Effect::Failed;
        }
    };
    reports.iter().for_each(|report| send(&module, report));
    match reports.iter().any(|report| report.kind == ReportKind::Error) {
        true => Effect::Failed,
        false if reports.is_empty() => Effect::Unchanged,
        false => Effect::Changed,
    }
}

fn panic_report(plugin: &CStr, payload: &dyn Any) -> Report {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    let pass = plugin.to_string_lossy().into_owned();
    let message = format!("internal error in {pass}: {cause}");
    Report { kind: ReportKind::Error, pass, message, function: None, location: None }
}

fn send(module: &Module, report: &Report) {
    let function = report.function.as_deref().and_then(|name| module.function(name));
    let function = function.filter(|function| !function.is_declaration());
    let (file, line, column) =
        report.location.as_ref().map_or(("", 0, 0), |at| (at.file.as_str(), at.line, at.column));
    ffi!(lf_report(
        module.context,
        report.kind,
        c_string(&report.pass).as_ptr(),
        Text::new(&report.message),
        function.map_or(ptr::null_mut(), |function| function.raw),
        Text::new(file),
        line,
        column,
    ));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_in_the_hosts_handler() {
        let mut host = Module::new("host");
        // SAFETY: the module is live and has no handles.
        let effect = unsafe { edit(c"guest", host.raw, |_| panic!("index {} is too large", 7)) };
        assert_eq!(effect, Effect::Failed);
        let heard = host.run_passes("verify", None).unwrap_err().to_string();
        assert_eq!(heard, "internal error in guest: index 7 is too large");
    }

    #[test]
    fn the_host_keeps_its_module_with_the_edits() {
        let host = Module::parse(b"declare void @gone()\ndeclare void @kept()", "host").unwrap();
        let erase = |module: &Module| {
            module.function("gone").unwrap().erase();
            Vec::new()
        };
        // SAFETY: the module is live and has no handles.
        unsafe { edit(c"guest", host.raw, erase) };
        let names: Vec<_> = host.functions().iter().map(|function| function.name()).collect();
        assert_eq!(names, ["kept"]);
    }
}
