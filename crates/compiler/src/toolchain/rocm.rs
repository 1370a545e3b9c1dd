//! Finds and links the ROCm device libraries.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use lanefold_ir::mangling;
use lanefold_llvm::Module;
use lanefold_passes::{Diagnostic, Processor};

use crate::error::cannot;
use crate::toolchain::installation;
use crate::{Error, Log, Options};

/// Of code objects.
pub(crate) const VERSIONS: RangeInclusive<u64> = 4..=6;

/// Each may use those that follow it.
const LIBRARIES: [&str; 3] = ["opencl", "ocml", "ockl"];

/// A folder of libraries that know a processor.
pub(crate) struct Rocm {
    folder: PathBuf,
    /// The control library that names the processor.
    isa: String,
}

impl Rocm {
    /// Those that the options name, or else those that are installed.
    pub fn find(
        options: &Options,
        processor: &Processor,
        log: &mut Log,
    ) -> Result<Option<Rocm>, Error> {
        let Some(folder) = options.device_libs.clone().or_else(installation::rocm) else {
            return Ok(None);
        };
        let isa = format!("oclc_isa_version_{}", processor.name.trim_start_matches("gfx"));
        let rocm = Rocm { folder, isa };
        let folder = rocm.folder.display();
        if !rocm.has(LIBRARIES[0]) {
            return Err(Error::Environment(format!(
                "{folder} does not hold the ROCm device libraries: it has no {}.bc",
                LIBRARIES[0]
            )));
        }
        if !rocm.has(&rocm.isa) {
            log.diagnostics.push(Diagnostic::warning(format!(
                "the device libraries in {folder} do not know {}, so libclc is used",
                processor.name
            )));
            return Ok(None);
        }
        Ok(Some(rocm))
    }

    /// The newest version of code objects that they know.
    pub fn newest_version(&self) -> u64 {
        let named = VERSIONS.rev().find(|&version| self.has(&abi_control(version)));
        // The libraries had no such control while there was only one layout of the implicit arguments.
        named.unwrap_or(*VERSIONS.start())
    }

    /// The small libraries whose constants choose among the variants of each built-in. `modes`
    /// are the switches that follow from the program's attributes.
    pub fn controls(&self, options: &Options, modes: &[(&str, bool)], version: u64) -> Vec<String> {
        let is_given = |flag| options.has_any(&[flag]);
        let is_relaxed = is_given("-cl-fast-relaxed-math");
        let switches = [
            ("unsafe_math", is_relaxed || is_given("-cl-unsafe-math-optimizations")),
            ("finite_only", is_relaxed || is_given("-cl-finite-math-only")),
            ("correctly_rounded_sqrt", is_given("-cl-fp32-correctly-rounded-divide-sqrt")),
        ];
        let switch = |(name, is_on)| format!("oclc_{name}_{}", if is_on { "on" } else { "off" });
        // Version 6 has the implicit arguments of version 5.
        let versions = [self.isa.clone(), abi_control(version.min(self.newest_version()))];
        switches.into_iter().chain(modes.iter().copied()).map(switch).chain(versions).collect()
    }

    /// Defines what the module declares and the libraries have.
    pub fn link(&self, module: &mut Module, controls: &[String]) -> Result<(), Error> {
        self.link_as_spelled(module, controls)?;
        let respelled = respell_generic_pointers(module);
        if !respelled.is_empty() {
            self.link_as_spelled(module, controls)?;
        }
        for (symbol, original) in respelled {
            module.global(&symbol).inspect(|function| function.set_name(&original));
        }
        Ok(())
    }

    fn link_as_spelled(&self, module: &mut Module, controls: &[String]) -> Result<(), Error> {
        // Each release has only the controls that its own libraries consult.
        let controls = controls.iter().map(String::as_str).filter(|name| self.has(name));
        for path in LIBRARIES.into_iter().chain(controls).map(|name| self.path(name)) {
            let unusable = |cause: String| cannot("use the library", &path, cause);
            let bitcode = std::fs::read(&path).map_err(|cause| unusable(cause.to_string()))?;
            module.link_library(&bitcode).map_err(|cause| unusable(cause.to_string()))?;
        }
        Ok(())
    }

    fn has(&self, name: &str) -> bool {
        self.path(name).is_file()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.bc"))
    }
}

/// The version of code objects for IR that states none: the one asked for, or else
/// the newest that the libraries know.
pub(crate) fn code_object_version(options: &Options, rocm: Option<&Rocm>) -> u64 {
    options.code_object_version.or(rocm.map(Rocm::newest_version)).unwrap_or(*VERSIONS.end())
}

fn abi_control(version: u64) -> String {
    format!("oclc_abi_version_{version}00")
}

/// The clang that built older libraries wrote out the generic address space in a symbol. Gives that
/// spelling to each missing function that has such a pointer, and returns the new and old symbols.
fn respell_generic_pointers(module: &Module) -> Vec<(String, String)> {
    let mut respelled = Vec::new();
    for function in module.declarations() {
        let original = function.name();
        let Some((name, params)) = mangling::split(&original) else { continue };
        // No type that a built-in takes has a P in its name.
        let params = params.replace('P', "PU3AS0").replace("U3AS0U3AS", "U3AS");
        let symbol = mangling::join(name, &params);
        match module.global(&symbol) {
            Some(same) if same == function.global() => {}
            // Another built-in has brought it in.
            Some(defined) => function.merge_into(defined),
            None => {
                function.set_name(&symbol);
                respelled.push((symbol, original));
            }
        }
    }
    respelled
}
