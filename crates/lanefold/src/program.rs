//! Sources, and what can be made of them.

use std::path::{Path, PathBuf};

use lanefold_compiler::{Job, Language, Log, Source};
use lanefold_jit::Jit;

use crate::{Diagnostic, Error, Executable};

/// Sources that are linked and compiled together, with their options.
#[derive(Clone, Debug, Default)]
pub struct Program {
    job: Job,
    language: Option<Language>,
}

/// The form of a build's result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Emit {
    /// What the device's loader takes: for an AMD GPU, a linked code object.
    Object,
    /// Assembly text.
    Assembly,
    /// LLVM IR as text.
    Ir,
    /// LLVM IR as bitcode.
    Bitcode,
}

/// The result of a compilation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The contents of the output file.
    pub bytes: Vec<u8>,
    /// Warnings and remarks.
    pub diagnostics: Vec<Diagnostic>,
}

impl Program {
    /// A program with no source yet.
    pub fn new() -> Program {
        Program::default()
    }

    /// Reads a file and adds it. Its extension (`.cl`, `.hip`, `.cu`, `.cpp`, `.spv`, `.ll`, `.bc`) gives its
    /// language, unless [`Program::language`] has. With neither, it is OpenCL C.
    pub fn file(self, path: impl AsRef<Path>) -> Result<Program, Error> {
        Ok(self.add(Source::read(path.as_ref()).map_err(Error::from_compiler)?))
    }

    /// Adds text or bitcode that is held in memory, as if read from a file of this name.
    pub fn source(self, name: &str, contents: impl Into<Vec<u8>>) -> Program {
        self.add(Source::new(name, contents))
    }

    fn add(mut self, mut source: Source) -> Program {
        source.stated_language = self.language;
        self.job.sources.push(source);
        self
    }

    /// Names the language of the sources that are added from now on, as `-x` does: `cl`, `cuda`, `hip`,
    /// `c++` or `ir`, or `none` to go by their extensions again.
    pub fn language(mut self, name: &str) -> Result<Program, Error> {
        let language = (name != "none").then(|| name.parse()).transpose();
        self.language = language.map_err(Error::from_compiler)?;
        Ok(self)
    }

    /// Adds options as clang spells them, one word each: `-D -U -I -isystem -iquote -idirafter
    /// -include -O0..3 -g -w -W... -cl-... -std=... -mcode-object-version=N
    /// -munsafe-fp-atomics`.
    pub fn options(
        mut self,
        words: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Program, Error> {
        self.job.options.apply(words.into_iter().map(Into::into)).map_err(Error::from_compiler)?;
        Ok(self)
    }

    /// Names the folder of the ROCm device libraries, for AMD targets.
    pub fn device_libs(mut self, folder: impl Into<PathBuf>) -> Program {
        self.job.options.device_libs = Some(folder.into());
        self
    }

    /// Moves private arrays out of local memory on NVIDIA's GPUs too, as is always done on AMD's.
    pub fn promote_alloca(mut self, is_on: bool) -> Program {
        self.job.options.promotes_on_nvidia = is_on;
        self
    }

    /// Runs the named passes in order and nothing else. `emit` is [`Emit::Ir`] or
    /// [`Emit::Bitcode`].
    pub fn run_passes(
        &self,
        passes: &[&str],
        target: Option<&str>,
        emit: Emit,
    ) -> Result<Output, Error> {
        collect(|log| {
            if !matches!(emit, Emit::Ir | Emit::Bitcode) {
                return Err(lanefold_compiler::Error::Request("passes yield only LLVM IR".into()));
            }
            let module = self.job.run_passes(passes, target.map(str::parse).transpose()?, log)?;
            Ok(if emit == Emit::Ir { module.to_string().into_bytes() } else { module.to_bitcode() })
        })
    }

    /// Makes the program ready to run on the CPU.
    pub fn load(&self) -> Result<Executable, Error> {
        let mut log = Log::default();
        let inner = Jit::new(&self.job, &mut log).map_err(Error::from_compiler)?.load();
        Ok(Executable { inner, diagnostics: Diagnostic::from_log(log) })
    }

    /// Compiles for a target: `cpu`, `spirv`, or a GPU such as `gfx90a` or `sm_90`.
    pub fn build(&self, target: &str, emit: Emit) -> Result<Output, Error> {
        let emit = match emit {
            Emit::Object => lanefold_compiler::Emit::Object,
            Emit::Assembly => lanefold_compiler::Emit::Assembly,
            Emit::Ir => lanefold_compiler::Emit::Ir,
            Emit::Bitcode => lanefold_compiler::Emit::Bitcode,
        };
        collect(|log| self.job.build(target.parse()?, emit, log))
    }
}

fn collect(
    compile: impl FnOnce(&mut Log) -> Result<Vec<u8>, lanefold_compiler::Error>,
) -> Result<Output, Error> {
    let mut log = Log::default();
    let bytes =
        lanefold_threads::fork::postpone(|| compile(&mut log)).map_err(Error::from_compiler)?;
    Ok(Output { bytes, diagnostics: Diagnostic::from_log(log) })
}
