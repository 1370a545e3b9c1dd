//! A module with its context: reading, writing and linking.

use std::cell::RefCell;
use std::{fmt, mem, ptr};

use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMTargetDataRef};

use crate::Error;
use crate::ffi::*;

/// An LLVM module, with a context of its own.
pub struct Module {
    pub(crate) raw: LLVMModuleRef,
    pub(crate) context: LLVMContextRef,
    /// Erased values, kept until no handle to them can exist.
    detached: RefCell<Vec<LLVMValueRef>>,
    /// Boxed because the context's diagnostic handler holds its address.
    reports: Box<RefCell<Reports>>,
    /// Whether the module and its context are those of a plugin's host.
    is_borrowed: bool,
}

#[derive(Default)]
struct Reports {
    errors: Vec<String>,
    warnings: Vec<String>,
}

// SAFETY: nothing else refers to the context, and handles borrow the module, which is not `Sync`.
unsafe impl Send for Module {}

impl Module {
    /// An empty module.
    pub fn new(name: &str) -> Module {
        crate::ffi::initialize();
        let context = ffi!(LLVMContextCreate());
        let raw = ffi!(LLVMModuleCreateWithNameInContext(c_string(name).as_ptr(), context));
        let reports = Box::<RefCell<Reports>>::default();
        let address = ptr::from_ref(&*reports).cast_mut().cast();
        // SAFETY: the box is dropped after the context.
        unsafe { LLVMContextSetDiagnosticHandler(context, Some(record), address) };
        Module { raw, context, detached: RefCell::default(), reports, is_borrowed: false }
    }

    /// A view of a module that is another's. Dropping it frees only what was erased through it.
    ///
    /// # Safety
    /// `raw` must outlive the view, and nothing else may use it or its context meanwhile.
    pub(crate) unsafe fn borrowed(raw: LLVMModuleRef) -> Module {
        let context = ffi!(LLVMGetModuleContext(raw));
        let (detached, reports) = Default::default();
        Module { raw, context, detached, reports, is_borrowed: true }
    }

    /// Reads text IR or bitcode. The result has not been verified.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Module, Error> {
        let terminated = [bytes, b"\0"].concat();
        let text = Text::new(&terminated[..bytes.len()]);
        let mut position = [0; 2];
        let outcome = Module::read(name, |context, parsed, message| {
            ffi!(lf_parse(context, text, Text::new(name), parsed, &mut position, message))
        });
        match (outcome, position) {
            (Err(Error::Refused(message)), [line, column]) if line > 0 => {
                Err(Error::Syntax { line: line as u32, column: column as u32, message })
            }
            (outcome, _) => outcome,
        }
    }

    /// Reads bitcode, but for the functions that neither the functions `roots` nor any variable or alias reaches.
    /// Their bodies take no time.
    pub fn parse_reachable(bitcode: &[u8], name: &str, roots: &[&str]) -> Result<Module, Error> {
        let texts: Vec<_> = roots.iter().map(Text::new).collect();
        Module::read(name, |context, parsed, message| {
            let (bitcode, name, roots) = (Text::new(bitcode), Text::new(name), texts.as_ptr());
            ffi!(lf_parse_reachable(context, bitcode, name, roots, texts.len(), parsed, message))
        })
    }

    fn read(
        name: &str,
        parse: impl FnOnce(LLVMContextRef, &mut LLVMModuleRef, Sink) -> Status,
    ) -> Result<Module, Error> {
        let (mut module, mut parsed) = (Module::new(name), ptr::null_mut());
        let outcome = module.attempt(|module, message| parse(module.context, &mut parsed, message));
        if !parsed.is_null() {
            // SAFETY: the placeholder is empty and has no handles.
            unsafe { LLVMDisposeModule(mem::replace(&mut module.raw, parsed)) };
        }
        outcome.map(|()| module)
    }

    /// Checks the rules of the IR, and returns the verifier's complaint.
    pub fn verify(&self) -> Result<(), String> {
        let mut message = ptr::null_mut();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let broken = ffi!(LLVMVerifyModule(self.raw, action, &mut message)) != 0;
        let message = take_message(message);
        if broken { Err(message.trim_end().to_owned()) } else { Ok(()) }
    }

    /// The module as bitcode.
    pub fn to_bitcode(&self) -> Vec<u8> {
        // SAFETY: the buffer is ours, and is copied before it is freed.
        unsafe {
            let buffer = LLVMWriteBitcodeToMemoryBuffer(self.raw);
            let copy = bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            copy
        }
    }

    /// A copy with a context of its own.
    pub fn duplicate(&self, name: &str) -> Result<Module, Error> {
        Module::parse(&self.to_bitcode(), name)
    }

    /// Adds all of another module.
    pub fn link(&mut self, other: &Module) -> Result<(), Error> {
        let bitcode = other.to_bitcode();
        self.attempt(|module, message| {
            ffi!(lf_link(module.raw, Text::new(&bitcode), false, message))
        })
    }

    /// Adds the definitions in a bitcode library that this module needs, whatever its target.
    pub fn link_library(&mut self, bitcode: &[u8]) -> Result<(), Error> {
        self.attempt(|module, message| ffi!(lf_link(module.raw, Text::new(bitcode), true, message)))
    }

    /// Moves all symbols and pointers of one address space to another.
    pub fn replace_address_space(&mut self, from: u32, to: u32) -> Result<(), Error> {
        self.attempt(|module, message| {
            ffi!(lf_replace_address_space(module.raw, from, to, message))
        })
    }

    /// Makes the target extension types of these names, such as `spirv.Image`, plain pointers.
    pub fn replace_target_types(&mut self, names: &[&str]) -> Result<(), Error> {
        let names: Vec<_> = names.iter().map(Text::new).collect();
        self.attempt(|module, message| {
            ffi!(lf_replace_target_types(module.raw, names.as_ptr(), names.len(), message))
        })
    }

    /// Removes source locations and all other debug information.
    pub fn strip_debug_info(&mut self) {
        ffi!(LLVMStripModuleDebugInfo(self.raw));
    }

    /// Removes the assembly text that stands outside any function.
    pub fn clear_assembly(&self) {
        ffi!(LLVMSetModuleInlineAsm2(self.raw, c"".as_ptr(), 0));
    }

    /// The warnings that LLVM has given since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        mem::take(&mut self.reports.borrow_mut().warnings)
    }

    /// The target triple, which may be empty.
    pub fn triple(&self) -> String {
        lent_c_string(ffi!(LLVMGetTarget(self.raw)))
    }

    /// Changes the target triple, and nothing else.
    pub fn set_triple(&self, triple: &str) {
        ffi!(LLVMSetTarget(self.raw, c_string(triple).as_ptr()));
    }

    /// The data layout, as text.
    pub fn data_layout(&self) -> String {
        lent_c_string(ffi!(LLVMGetDataLayoutStr(self.raw)))
    }

    /// The address space of globals that name none.
    pub fn globals_address_space(&self) -> u32 {
        self.layout_space('G')
    }

    /// The address space of the stack.
    pub fn alloca_address_space(&self) -> u32 {
        self.layout_space('A')
    }

    fn layout_space(&self, key: char) -> u32 {
        let layout = self.data_layout();
        layout.split('-').find_map(|field| field.strip_prefix(key)?.parse().ok()).unwrap_or(0)
    }

    pub(crate) fn layout(&self) -> LLVMTargetDataRef {
        ffi!(LLVMGetModuleDataLayout(self.raw))
    }

    /// Takes an unused instruction, block or global out of the IR.
    pub(crate) fn detach(&self, value: LLVMValueRef) {
        ffi!(lf_detach(value));
        self.detached.borrow_mut().push(value);
    }

    fn free_detached(&mut self) {
        for value in self.detached.take() {
            // SAFETY: the value is unused, was detached once, and `&mut self` rules out handles.
            unsafe { lf_free_detached(value) };
        }
    }

    /// Runs one of the shim's guarded operations. LLVM reports some errors only to the diagnostic
    /// handler and then claims success, so both are consulted.
    pub(crate) fn attempt(
        &mut self,
        operation: impl FnOnce(&Module, Sink) -> Status,
    ) -> Result<(), Error> {
        // Stopping here frees all, which running out within the operation would not.
        if lanefold_threads::memory::is_short() {
            return Err(Error::Refused("out of memory".into()));
        }
        self.free_detached();
        let mut message = Vec::new();
        let status = operation(self, Sink::new(&mut message));
        let mut errors = mem::take(&mut self.reports.borrow_mut().errors);
        if !message.is_empty() {
            errors.push(String::from_utf8_lossy(&message).trim_end().to_owned());
        }
        match status {
            Status::Done if errors.is_empty() => Ok(()),
            Status::Done | Status::Failed => Err(Error::Refused(errors.join("\n"))),
            Status::Fatal => {
                // The IR is in no state to be freed.
                mem::forget(mem::replace(self, Module::new("")));
                Err(Error::Fatal(errors.join("\n")))
            }
        }
    }
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, reports: Opaque) {
    // SAFETY: this is the address that `Module::new` registered.
    let mut reports = unsafe { &*reports.cast::<RefCell<Reports>>() }.borrow_mut();
    let list = match ffi!(LLVMGetDiagInfoSeverity(info)) {
        LLVMDiagnosticSeverity::LLVMDSError => &mut reports.errors,
        LLVMDiagnosticSeverity::LLVMDSWarning => &mut reports.warnings,
        _ => return,
    };
    list.push(take_message(ffi!(LLVMGetDiagInfoDescription(info))).trim_end().to_owned());
}

/// The module as text IR.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&take_message(ffi!(LLVMPrintModuleToString(self.raw))))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.free_detached();
        if self.is_borrowed {
            return;
        }
        // SAFETY: both are ours, and no handle outlives the module.
        unsafe {
            LLVMDisposeModule(self.raw);
            LLVMContextDispose(self.context);
        }
    }
}
