//! Files in UTF-16, which clang refuses when it reads them itself. A copy in UTF-8 stands in for each.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::symlink;
use std::path::{self, PathBuf};
use std::process::Output;

use tempfile::TempDir;

use crate::{Error, Source};

const BEFORE_PATH: &[u8] = b"byte order mark detected in '";
const AFTER_PATH: &[u8] = b"', but encoding is not supported";

/// Clang cannot be told of a path that has a semicolon, but it knows a file by any link to it.
const LINK: &str = "original";
const COPY: &str = "copy";

/// Each original, with the folder of its link and its copy.
#[derive(Default)]
pub(crate) struct Recodings(Vec<(PathBuf, TempDir)>);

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
            let is_new = |path: &PathBuf| self.0.iter().all(|(original, _)| original != path);
            match refused_in(&output.stderr).filter(is_new).map(|path| Source::read(&path)) {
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
        let folder = TempDir::new().map_err(Error::no_temporary_file)?;
        fs::write(folder.path().join(COPY), &source.bytes)
            .and_then(|()| symlink(path::absolute(&original)?, folder.path().join(LINK)))
            .map_err(Error::no_temporary_file)?;
        self.0.push((original, folder));
        Ok(true)
    }

    fn remaps(&self) -> Vec<OsString> {
        let remap = |(_, folder): &(PathBuf, TempDir)| {
            let paths = [LINK, COPY].map(|name| folder.path().join(name).into_os_string());
            ["-remap-file".into(), paths.join(OsStr::new(";"))]
        };
        self.0.iter().flat_map(remap).collect()
    }
}

/// Arguments for `clang -cc1`, as clang's driver takes them.
pub(crate) fn for_driver(arguments: &[OsString]) -> impl Iterator<Item = &OsStr> {
    arguments.iter().flat_map(|argument| ["-Xclang".as_ref(), argument.as_os_str()])
}

fn refused_in(messages: &[u8]) -> Option<PathBuf> {
    let find = |text: &[u8], part: &[u8]| text.windows(part.len()).position(|each| each == part);
    let rest = &messages[find(messages, BEFORE_PATH)? + BEFORE_PATH.len()..];
    let shown = &rest[..find(rest, AFTER_PATH)?];
    let paths =
        [shown.to_vec(), unescape(shown)].map(|path| PathBuf::from(OsString::from_vec(path)));
    paths.into_iter().find(|path| path.exists())
}

/// Clang shows a byte that is not UTF-8 as `<E9>`.
fn unescape(mut shown: &[u8]) -> Vec<u8> {
    let escaped = |text: &[u8]| match text {
        [b'<', _, _, b'>', ..] => u8::from_str_radix(str::from_utf8(&text[1..3]).ok()?, 16).ok(),
        _ => None,
    };
    let mut bytes = Vec::new();
    while let Some(&first) = shown.first() {
        let (byte, length) = escaped(shown).map_or((first, 1), |byte| (byte, "<E9>".len()));
        bytes.push(byte);
        shown = &shown[length..];
    }
    bytes
}
