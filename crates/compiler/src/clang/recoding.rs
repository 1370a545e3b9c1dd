//! Files in UTF-16, which clang refuses when it reads them itself. A copy in UTF-8 stands in for each.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Output;

use tempfile::NamedTempFile;

use crate::{Error, Source};

const BEFORE_PATH: &[u8] = b"byte order mark detected in '";
const AFTER_PATH: &[u8] = b"', but encoding is not supported";

/// Each original, with its copy.
#[derive(Default)]
pub(crate) struct Recodings(Vec<(PathBuf, NamedTempFile)>);

impl Recodings {
    /// Starts with the main source, which then needs no byte-order mark.
    pub fn of(source: &Source) -> Result<Recodings, Error> {
        let mut recodings = Recodings::default();
        recodings.add(source).map(|_| recodings)
    }

    /// Runs clang, and again for each header that it stops at. `run` gets arguments for `clang -cc1`.
    pub fn attempt(
        &mut self,
        run: impl Fn(&[OsString]) -> Result<Output, Error>,
    ) -> Result<Output, Error> {
        loop {
            let output = run(&self.remaps())?;
            let is_new = |path: &&Path| self.0.iter().all(|(original, _)| original != path);
            match refused_in(&output.stderr).filter(is_new).map(Source::read) {
                Some(Ok(header)) if self.add(&header)? => {}
                _ => return Ok(output),
            }
        }
    }

    /// Returns whether the source needed a copy.
    fn add(&mut self, source: &Source) -> Result<bool, Error> {
        let Some(original) = source.path.clone().filter(|_| source.is_recoded) else {
            return Ok(false);
        };
        let mut copy = NamedTempFile::new().map_err(Error::no_temporary_file)?;
        copy.write_all(&source.bytes).map_err(Error::no_temporary_file)?;
        self.0.push((original, copy));
        Ok(true)
    }

    fn remaps(&self) -> Vec<OsString> {
        let remap = |(original, copy): &(PathBuf, NamedTempFile)| {
            let paths = [original.as_os_str(), copy.path().as_os_str()];
            ["-remap-file".into(), paths.join(OsStr::new(";"))]
        };
        self.0.iter().flat_map(remap).collect()
    }
}

/// Arguments for `clang -cc1`, as clang's driver takes them.
pub(crate) fn for_driver(arguments: &[OsString]) -> impl Iterator<Item = &OsStr> {
    arguments.iter().flat_map(|argument| ["-Xclang".as_ref(), argument.as_os_str()])
}

fn refused_in(messages: &[u8]) -> Option<&Path> {
    let find = |text: &[u8], part: &[u8]| text.windows(part.len()).position(|each| each == part);
    let rest = &messages[find(messages, BEFORE_PATH)? + BEFORE_PATH.len()..];
    Some(OsStr::from_bytes(&rest[..find(rest, AFTER_PATH)?]).as_ref())
}
