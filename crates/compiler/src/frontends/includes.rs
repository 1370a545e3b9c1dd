//! Which headers a compilation has read, for the rules of a build system.
//!
//! Every front end is clang, so each is asked for its own rule, which is then read back.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use lanefold_llvm::clang::OPENCL_HEADER;
use tempfile::NamedTempFile;

use crate::{Cache, Error, Includes, Options};

impl Includes {
    /// The target of the rules that are read back.
    pub const TARGET: &str = "output";

    /// Runs a front end with `options` and some more, and adds what it reads.
    pub(crate) fn collect<T>(
        &mut self,
        options: &Options,
        front_end: impl FnOnce(&Options) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (rule, mut options) = (NamedTempFile::new().map_err(unusable)?, options.clone());
        options.front_end.extend(self.arguments(rule.path()));
        let result = front_end(&options)?;
        self.read_rule(rule.path())?;
        Ok(result)
    }

    /// What makes clang write a rule. Its driver would keep `-MD` from the device's side of HIP and CUDA.
    pub(crate) fn arguments(&self, rule: &Path) -> Vec<String> {
        let words = ["-MT", Self::TARGET, "-dependency-file", &rule.to_string_lossy()];
        let words = words.into_iter().chain(self.with_system_headers.then_some("-sys-header-deps"));
        words.flat_map(|word| ["-Xclang", word]).map(String::from).collect()
    }

    /// Adds the prerequisites of the rule for [`Self::TARGET`] that a compiler has written.
    pub fn read_rule(&mut self, rule: &Path) -> Result<(), Error> {
        let files = prerequisites(&fs::read(rule).map_err(unusable)?);
        self.files.extend(files.into_iter().filter(|file| is_the_users(file)));
        Ok(())
    }
}

fn unusable(cause: io::Error) -> Error {
    Error::Environment(format!("cannot use a temporary file: {cause}"))
}

/// Ours are embedded. The front end has seen them in memory, in the cache, or in a folder that is gone.
fn is_the_users(file: &Path) -> bool {
    file.is_file()
        && file != Path::new(OPENCL_HEADER.0)
        && Cache::folder().is_none_or(|cache| !file.starts_with(cache))
}

/// Undoes clang's escapes. It leaves no backslash in a name, so each is one of those.
fn prerequisites(rule: &[u8]) -> Vec<PathBuf> {
    let mut names = vec![Vec::new()];
    let mut bytes = rule.iter().copied().skip(Includes::TARGET.len() + ":".len());
    while let Some(byte) = bytes.next() {
        let name = names.last_mut().expect("there is always one");
        match byte {
            b'\\' | b'$' => name.extend(bytes.next().filter(|&escaped| escaped != b'\n')),
            b' ' | b'\n' => names.push(Vec::new()),
            _ => name.push(byte),
        }
    }
    names.retain(|name| !name.is_empty());
    names.into_iter().map(|name| OsString::from_vec(name).into()).collect()
}
