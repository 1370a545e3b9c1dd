//! One compilation: its inputs, and the steps that every target shares.

use std::sync::mpsc::Sender;

use lanefold_llvm::{Location, Module};
use lanefold_passes::{Architecture, Diagnostic, Pass};

use crate::surroundings::Surroundings;
use crate::{Error, Includes, Language, Options, Source, Target, TargetId, clang, cxx, gpu, hip};

/// Sources to be linked and compiled together.
#[derive(Clone, Debug, Default, Hash)]
pub struct Job {
    /// The inputs.
    pub sources: Vec<Source>,
    /// How to compile them.
    pub options: Options,
}

/// The form of the output.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Emit {
    /// What the device's loader takes.
    Object,
    /// Assembly text.
    Assembly,
    /// LLVM IR as text.
    Ir,
    /// LLVM IR as bitcode.
    Bitcode,
}

/// What a compilation had to say short of an error.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Clang's warnings, ready to print, one entry for each source that has any.
    pub front_end: Vec<String>,
    /// Warnings and remarks of later steps.
    pub diagnostics: Vec<Diagnostic>,
    /// What the result depends on besides the job.
    pub(crate) surroundings: Surroundings,
    /// If there is a list, the files that the sources include are added to it.
    pub includes: Option<Includes>,
    /// Where to tell how far the compilation has come.
    pub progress: Option<Sender<Progress>>,
}

/// A point that a compilation has reached.
#[derive(Clone, Debug)]
pub enum Progress {
    /// The front end starts on the source of this name.
    Reading(String),
    /// All sources are one module.
    Linked,
}

impl Log {
    fn report(&self, progress: Progress) {
        self.progress.iter().for_each(|watcher| _ = watcher.send(progress.clone()));
    }

    /// Keeps a step's findings, and fails if any is an error.
    pub(crate) fn record(&mut self, findings: Vec<Diagnostic>) -> Result<(), Error> {
        let (errors, others): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(Diagnostic::is_error);
        self.diagnostics.extend(others);
        if errors.is_empty() { Ok(()) } else { Err(Error::Input(errors)) }
    }
}

/// What the front ends compile for.
pub(crate) struct Device {
    /// What clang needs to compile OpenCL C for it.
    pub arguments: Vec<String>,
    pub gpu: Option<TargetId>,
}

impl Device {
    /// A device that is no particular GPU.
    pub fn described_by(arguments: Vec<String>) -> Device {
        Device { arguments, gpu: None }
    }
}

impl Job {
    /// Runs named passes and nothing else.
    pub fn run_passes(
        &self,
        names: &[&str],
        target: Option<Target>,
        log: &mut Log,
    ) -> Result<Module, Error> {
        let passes = names.iter().map(|name| pass_named(name)).collect::<Result<Vec<_>, _>>()?;
        let gpu = target.and_then(Target::gpu);
        let processor = gpu.map(|id| id.processor);
        let device = match gpu.filter(|id| id.processor.architecture != Architecture::R600) {
            Some(id) => gpu::device(id, &self.options),
            None => Device::described_by(vec!["--target=spir64".into()]),
        };
        let module = self.link(&device, log)?;
        for pass in passes {
            log.record((pass.run)(&module, processor))?;
            verify_after(pass.name, &module)?;
        }
        Ok(module)
    }

    /// Compiles for a device.
    pub fn build(&self, target: Target, emit: Emit, log: &mut Log) -> Result<Vec<u8>, Error> {
        match target {
            Target::Cpu => crate::cpu::build(self, emit, log),
            Target::Spirv => crate::spirv::build(self, emit, log),
            Target::Amd(id) | Target::Nvidia(id) => {
                gpu::build(self, id, emit, log, &mut |_, _, _| {})
            }
        }
    }

    /// Whether all sources are OpenCL C.
    pub(crate) fn is_opencl(&self) -> bool {
        self.sources.iter().all(|source| matches!(source.language(), Ok(Language::OpenCl)))
    }

    /// Reads, verifies and links all sources.
    pub(crate) fn link(&self, device: &Device, log: &mut Log) -> Result<Module, Error> {
        let (first, others) = self
            .sources
            .split_first()
            .ok_or_else(|| Error::Request("no source was given".into()))?;
        let mut linked = self.read(first, device, log)?;
        for source in others {
            let module = self.read(source, device, log)?;
            let refuse = |cause| Error::input(format!("cannot link {}: {cause}", source.name));
            let (ours, theirs) = (linked.triple(), module.triple());
            let differ = ours.split('-').next() != theirs.split('-').next();
            if differ && !ours.is_empty() && !theirs.is_empty() {
                return Err(refuse(format!("it is for {theirs}, and {} for {ours}", first.name)));
            }
            linked.link(&module).map_err(|cause| refuse(cause.to_string()))?;
        }
        log.record(linked.take_warnings().into_iter().map(Diagnostic::warning).collect())?;
        if self.sources.iter().any(|source| matches!(source.language(), Ok(Language::Hip(_)))) {
            hip::finish(&mut linked)?;
        }
        crate::bulk::check(&linked)?;
        self.options
            .initial_values
            .iter()
            .try_for_each(|value| hip::set_initial_value(value, &linked))?;
        log.report(Progress::Linked);
        Ok(linked)
    }

    fn read(&self, source: &Source, device: &Device, log: &mut Log) -> Result<Module, Error> {
        log.report(Progress::Reading(source.name.clone()));
        let Some(mut includes) = log.includes.take() else {
            return translate(source, &self.options, device, log);
        };
        let module =
            includes.watch(&self.options, |options| translate(source, options, device, log));
        log.includes = Some(includes);
        module
    }
}

fn translate(
    source: &Source,
    options: &Options,
    device: &Device,
    log: &mut Log,
) -> Result<Module, Error> {
    let language = source.language()?;
    let module = match language {
        Language::Ir => crate::ir::read(source),
        Language::Hip(dialect) => hip::translate(source, dialect, device.gpu, options, log),
        Language::Cxx => cxx::amd::translate(source, options, device.gpu, log),
        Language::OpenCl => clang::translate(source, options, &device.arguments, log)
            .and_then(|bitcode| parse(&bitcode, &source.name)),
    };
    let module = module.map_err(|error| source.explain(error))?;
    if options.sanitizes && language != Language::Ir {
        lanefold_sanitize::instrument::align_by_type(&module);
    }
    Ok(module)
}

pub(crate) fn parse(bytes: &[u8], name: &str) -> Result<Module, Error> {
    let invalid = |cause: &str| Error::input(format!("{name} is not valid LLVM IR: {cause}"));
    let module = Module::parse(bytes, name).map_err(|error| match error {
        lanefold_llvm::Error::Syntax { line, column, message } => {
            let location = Some(Location { file: name.into(), line, column });
            Diagnostic { location, ..Diagnostic::error(message) }.into()
        }
        other => invalid(&other.to_string()),
    })?;
    module.verify().map_err(|cause| invalid(&cause))?;
    Ok(module)
}

fn pass_named(name: &str) -> Result<Pass, Error> {
    Pass::named(name).ok_or_else(|| {
        let known: Vec<_> = Pass::ALL.iter().map(|pass| pass.name).collect();
        Error::Request(format!("unknown pass '{name}': the passes are {}", known.join(", ")))
    })
}

/// Blames a step of ours that has broken the IR, before LLVM trips over it.
pub(crate) fn verify_after(step: &str, module: &Module) -> Result<(), Error> {
    module.verify().map_err(|cause| Error::Bug(format!("{step} left invalid IR: {cause}")))
}
