//! The options that say what to launch, and their meaning for one kernel.

use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};
use lanefold_abi::{Error, ParamKind, Range, Signature, find_kernel};

use crate::arguments::{self, Given};

/// What to launch, and what to keep of it.
#[derive(Args)]
pub struct LaunchRequest {
    /// The kernel [default: the only one]
    #[arg(long, value_name = "K")]
    pub kernel: Option<String>,
    /// The number of work-items
    #[arg(long, required = true, value_delimiter = ',', action = ArgAction::Set, value_name = "X[,Y[,Z]]")]
    pub global: Vec<usize>,
    /// The size of a work-group [default: the required one, or a good one]
    #[arg(long, value_delimiter = ',', action = ArgAction::Set, value_name = "X[,Y[,Z]]")]
    pub local: Vec<usize>,
    /// Write a buffer, by its name or its index from 0, to a .npy or .bin file
    #[arg(long, value_name = "PARAM=FILE")]
    pub save: Vec<String>,
    /// Run N times from the same buffers, and print the median time
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u32).range(1..), value_name = "N")]
    pub repeat: u32,
    /// Print only one JSON object
    #[arg(long)]
    pub json: bool,
    /// One for each parameter of the kernel
    #[arg(last = true, value_name = "ARG")]
    pub args: Vec<String>,
}

/// A request that suits its kernel. A device runs it, and leaves the results in its buffers.
pub struct Trial<'a> {
    /// What was asked.
    pub request: &'a LaunchRequest,
    /// The kernel.
    pub kernel: &'a Signature,
    /// An argument for each parameter.
    pub given: Vec<Given>,
    /// The `extern __shared__` memory that was asked for.
    pub dynamic_local_bytes: Option<u64>,
    /// Where to write which argument.
    pub(crate) saves: Vec<(usize, PathBuf)>,
}

impl LaunchRequest {
    /// The name of the kernel to run, among those of a file.
    pub fn choose_kernel<'a>(
        &self,
        file: &Path,
        kernels: impl Iterator<Item = &'a str>,
    ) -> Result<&'a str, Error> {
        let names: Vec<_> = kernels.collect();
        match (&self.kernel, &names[..]) {
            (Some(wanted), _) => Ok(names[find_kernel(wanted, names.iter().copied())?]),
            (None, [only]) => Ok(only),
            (None, _) => Err(no_single_kernel(file, names.into_iter())),
        }
    }

    /// The work-items to run.
    pub fn range(&self) -> Range {
        let sizes = |list: &[usize]| list.iter().map(|&size| size as u64).collect();
        Range { global: sizes(&self.global), local: sizes(&self.local), offset: Vec::new() }
    }

    /// Reads the arguments as the kernel's parameters.
    pub fn prepare<'a>(&'a self, kernel: &'a Signature) -> Result<Trial<'a>, Error> {
        let saves =
            self.save.iter().map(|save| parse_save(kernel, save)).collect::<Result<_, _>>()?;
        let (_, dynamic_local_bytes) = arguments::split_dynamic_size(kernel, &self.args)?;
        let given = arguments::read_all(kernel, &self.args)?;
        Ok(Trial { request: self, kernel, given, dynamic_local_bytes, saves })
    }
}

impl Trial<'_> {
    /// Whether the kernel's type allows it to change an argument.
    pub fn may_write(&self, index: usize) -> bool {
        self.kernel.params[index].kind == ParamKind::Buffer { writable: true }
    }
}

/// The error for a file that has no kernel, or several where one is needed.
pub fn no_single_kernel<'a>(file: &Path, kernels: impl Iterator<Item = &'a str>) -> Error {
    let (file, names) = (file.display(), kernels.collect::<Vec<_>>().join(", "));
    Error::Input(match names.is_empty() {
        true => format!("{file} has no kernel"),
        false => format!("{file} has several kernels ({names}): choose one with --kernel"),
    })
}

fn parse_save(kernel: &Signature, save: &str) -> Result<(usize, PathBuf), Error> {
    let complaint = |cause: &str| format!("--save {save}: {cause}");
    let (param, path) =
        save.split_once('=').ok_or_else(|| Error::Request(complaint("give PARAM=FILE")))?;
    if arguments::FileFormat::of(Path::new(path)).is_none() {
        return Err(Error::Request(complaint("the file must end in .npy or .bin")));
    }
    let named = kernel.params.iter().position(|each| each.name == param && !param.is_empty());
    let unknown = format!("kernel '{}' has no parameter '{param}'", kernel.name);
    match named.or(param.parse().ok()).filter(|&index| index < kernel.params.len()) {
        Some(index) if kernel.params[index].is_buffer() => Ok((index, path.into())),
        Some(_) => Err(Error::Input(complaint("that parameter is not a buffer"))),
        None => Err(Error::Input(complaint(&unknown))),
    }
}
