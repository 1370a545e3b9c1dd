//! Finds and runs the programs of the LLVM installation.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use crate::Error;

/// A program that lanefold starts.
pub(crate) struct Tool {
    /// Its name in LLVM's folder. On the search path it has `-22` appended.
    name: &'static str,
    /// The environment variable that names another.
    variable: &'static str,
    /// The Debian package that has it.
    package: &'static str,
}

pub(crate) const CLANG: Tool =
    Tool { name: "clang", variable: "LANEFOLD_CLANG", package: "clang-22" };
pub(crate) const LLD: Tool = Tool { name: "ld.lld", variable: "LANEFOLD_LLD", package: "lld-22" };

impl Tool {
    /// Runs the program to its end and captures what it writes.
    pub(crate) fn run(&self, configure: impl FnOnce(&mut Command)) -> Result<Output, Error> {
        let program = self.program();
        let mut command = Command::new(&program);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        configure(&mut command);
        tracing::debug!("running {command:?}");
        let child = command.spawn().inspect(lanefold_abi::limits::confine);
        child.and_then(Child::wait_with_output).map_err(|cause| {
            let Tool { variable, package, .. } = self;
            let advice = match cause.kind() {
                io::ErrorKind::NotFound => format!(": install {package}, or set {variable} to it"),
                _ => String::new(),
            };
            Error::Environment(format!("cannot run {} ({cause}){advice}", program.display()))
        })
    }

    /// Whether the user has named another.
    pub(crate) fn is_replaced(&self) -> bool {
        std::env::var_os(self.variable).is_some()
    }

    pub(crate) fn program(&self) -> OsString {
        let beside_llvm = Path::new(lanefold_llvm::BINARY_DIR).join(self.name);
        std::env::var_os(self.variable).unwrap_or_else(|| match beside_llvm.is_file() {
            true => beside_llvm.into(),
            false => format!("{}-22", self.name).into(),
        })
    }
}

/// A file with no name, from which a program can read these bytes as its standard input.
pub(crate) fn spool(bytes: &[u8]) -> io::Result<File> {
    let file = tempfile::tempfile()?;
    file.write_all_at(bytes, 0).map(|()| file)
}
