//! The border between a plugin and its host, the program that has loaded it.
//!
//! The host owns the module, the context and every handler. Nothing here creates a module or a
//! machine, since that would set up LLVM's process-wide state over the host's.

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

/// What a plugin does inside `opt`, `clang`, `llc` or `lld`. A panic in a method becomes an error.
pub trait Plugin {
    /// Its name.
    const NAME: &CStr;
    /// Its version.
    const VERSION: &CStr;
    /// The C++ class of the pass that is skipped wherever [`Plugin::after_inlining`] runs.
    const REPLACED_PASS: &str;
    /// The C++ class and the name of the pass at the end of full LTO that waits until
    /// [`Plugin::before_code_generation`] has run.
    const DEFERRED_PASS: (&str, &str);

    /// Whether `-passes` may give this name.
    fn has_pass(name: &str) -> bool;

    /// Runs such a pass.
    fn run_pass(name: &str, module: &Module) -> Vec<Report>;

    /// Says whether the plugin takes part in an optimiser that is starting. If so, it may edit the
    /// module.
    fn join_optimizer(module: &Module) -> bool;

    /// Edits a definition as the hook of [`Module::optimize`] does, and reports nothing only if it
    /// changed nothing.
    fn after_inlining(function: Function) -> Vec<Report>;

    /// Edits a module that has been optimised, and may yet be linked with more IR.
    fn after_optimizer(module: &Module);

    /// Edits a module that is about to become machine code, in a compiler or in a linker. After an
    /// error, the host fails.
    fn before_code_generation(module: &Module, generator: &CodegenSettings) -> Vec<Report>;
}

/// The settings with which the host will generate code.
pub struct CodegenSettings {
    /// The processor for functions that name none. It may be empty.
    pub processor: String,
    /// Likewise the features.
    pub features: String,
    /// Whether the level is above 0.
    pub optimizes: bool,
}

/// A module as LLVM's C API has it.
pub type RawModule = LLVMModuleRef;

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

impl Module {
    /// The module, for a caller of LLVM's C API.
    pub fn as_raw(&self) -> RawModule {
        self.raw
    }

    /// Lets `work` edit a module that is another's, and frees what it erased. A panic gives its
    /// message, and leaves a module that can only be disposed of.
    ///
    /// # Safety
    /// `raw` must be a live module. Nothing else may use it or its context during the call.
    pub unsafe fn borrow<T>(raw: RawModule, work: impl FnOnce(&Module) -> T) -> Result<T, String> {
        // SAFETY: the caller's promise.
        let module = unsafe { Module::borrowed(raw) };
        panic::catch_unwind(AssertUnwindSafe(|| work(&module))).map_err(|payload| {
            // What an interrupted edit has erased may still be in use, so it is not freed.
            std::mem::forget(module);
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned()
        })
    }
}

impl Global<'_> {
    /// Keeps a definition until code generation although nothing uses it, and hides it from the
    /// loader.
    pub fn keep_hidden(self) {
        ffi!(lf_keep_hidden(self.raw));
    }
}

/// The callbacks that the shim's passes make.
#[repr(C)]
struct Hooks {
    replaced_pass: Text<'static>,
    deferred_pass_class: Text<'static>,
    deferred_pass_name: Text<'static>,
    has_pass: extern "C" fn(Text) -> bool,
    run_pass: extern "C" fn(Text, LLVMModuleRef) -> Effect,
    join_optimizer: extern "C" fn(LLVMModuleRef) -> bool,
    after_inlining: extern "C" fn(LLVMValueRef) -> Effect,
    after_optimizer: extern "C" fn(LLVMModuleRef) -> Effect,
    after_linking: extern "C" fn(LLVMModuleRef, Text, Text, bool) -> Effect,
}

unsafe extern "C" {
    fn lf_register_plugin(builder: Opaque, hooks: &Hooks);
    fn lf_report(
        context: LLVMContextRef,
        kind: ReportKind,
        pass: *const c_char,
        message: Text,
        function: LLVMValueRef,
        file: Text,
        line: u32,
        column: u32,
    );
}

/// What a callback did to the IR.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Effect {
    Unchanged,
    Changed,
    Failed,
}

extern "C" fn register<P: Plugin>(builder: Opaque) {
    let hooks = Hooks {
        replaced_pass: Text::new(P::REPLACED_PASS),
        deferred_pass_class: Text::new(P::DEFERRED_PASS.0),
        deferred_pass_name: Text::new(P::DEFERRED_PASS.1),
        has_pass: has_pass::<P>,
        run_pass: run_pass::<P>,
        join_optimizer: join_optimizer::<P>,
        after_inlining: after_inlining::<P>,
        after_optimizer: after_optimizer::<P>,
        after_linking: after_linking::<P>,
    };
    ffi!(lf_register_plugin(builder, &hooks));
}

extern "C" fn has_pass<P: Plugin>(name: Text) -> bool {
    panic::catch_unwind(|| P::has_pass(&name.to_str())).unwrap_or(false)
}

extern "C" fn run_pass<P: Plugin>(name: Text, module: LLVMModuleRef) -> Effect {
    // SAFETY: the host has lent the module to this pass.
    let effect = unsafe { edit(P::NAME, module, |module| P::run_pass(&name.to_str(), module)) };
    // A named pass may change the module and have nothing to say.
    effect.max(Effect::Changed)
}

extern "C" fn join_optimizer<P: Plugin>(module: LLVMModuleRef) -> bool {
    let mut joins = false;
    let ask = |module: &Module| {
        joins = P::join_optimizer(module);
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

extern "C" fn after_optimizer<P: Plugin>(module: LLVMModuleRef) -> Effect {
    let work = |module: &Module| {
        P::after_optimizer(module);
        Vec::new()
    };
    // SAFETY: the host has lent the module to this pass.
    unsafe { edit(P::NAME, module, work) }.max(Effect::Changed)
}

extern "C" fn after_linking<P: Plugin>(
    module: LLVMModuleRef,
    processor: Text,
    features: Text,
    optimizes: bool,
) -> Effect {
    let [processor, features] = [processor, features].map(|text| text.to_str().into_owned());
    let generator = CodegenSettings { processor, features, optimizes };
    // SAFETY: the host has lent the module to this pass.
    unsafe { edit(P::NAME, module, |module| P::before_code_generation(module, &generator)) }
}

/// Returns whether the host must leave code generation out.
extern "C" fn before_code_generation<P: Plugin>(
    module: LLVMModuleRef,
    machine: LLVMTargetMachineRef,
    _file_kind: c_int,
    _output: Opaque,
) -> bool {
    let machine = ManuallyDrop::new(Machine { raw: machine });
    let (processor, features) = (machine.processor(), machine.features());
    let generator = CodegenSettings { processor, features, optimizes: machine.optimizes() };
    let work = |module: &Module| P::before_code_generation(module, &generator);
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
    let outcome = unsafe { Module::borrow(raw, work) };
    let reports = outcome.unwrap_or_else(|cause| vec![panic_report(plugin, &cause)]);
    // SAFETY: likewise.
    let module = unsafe { Module::borrowed(raw) };
    reports.iter().for_each(|report| send(&module, report));
    match reports.iter().any(|report| report.kind == ReportKind::Error) {
        true => Effect::Failed,
        false if reports.is_empty() => Effect::Unchanged,
        false => Effect::Changed,
    }
}

fn panic_report(plugin: &CStr, cause: &str) -> Report {
    let pass = plugin.to_string_lossy().into_owned();
    let message = format!("internal error in {pass}: {cause}");
    Report { kind: ReportKind::Error, pass, message, function: None, location: None }
}

fn send(module: &Module, report: &Report) {
    let function = report.function.as_deref().and_then(|name| module.function(name));
    let function = function.filter(|function| !function.is_declaration());
    let function = function.map_or(ptr::null_mut(), |function| function.raw);
    let Location { file, line, column } = report.location.clone().unwrap_or_default();
    let (pass, message, file) =
        (c_string(&report.pass), Text::new(&report.message), Text::new(&file));
    let Report { kind, .. } = *report;
    ffi!(lf_report(module.context, kind, pass.as_ptr(), message, function, file, line, column));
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
        let reported = host.run_passes("verify", None).unwrap_err().to_string();
        assert_eq!(reported, "internal error in guest: index 7 is too large");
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
