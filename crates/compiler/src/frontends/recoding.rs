//! A source in UTF-16, which clang refuses when it reads it itself. A copy in UTF-8 stands in for it.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::{fs, path};

use tempfile::TempDir;

use crate::{Error, Source};

/// Clang cannot be told of a path that has a semicolon, but it knows a file by any link to it.
const LINK: &str = "original";
const COPY: &str = "copy";

/// The folder of the link and the copy, if the source needs them.
#[derive(Default)]
pub(crate) struct Recoding(Option<TempDir>);

impl Recoding {
    pub fn of(source: &Source) -> Result<Recoding, Error> {
        let Some(original) = source.path.as_ref().filter(|_| source.is_recoded) else {
            return Ok(Recoding(None));
        };
        Recoding::standing_in(original, &source.bytes)
    }

    /// For any file that clang should read as other text.
    pub fn standing_in(original: &Path, text: &[u8]) -> Result<Recoding, Error> {
        let folder = TempDir::new().map_err(Error::no_temporary_file)?;
        fs::write(folder.path().join(COPY), text)
            .and_then(|()| symlink(path::absolute(original)?, folder.path().join(LINK)))
            .map_err(Error::no_temporary_file)?;
        Ok(Recoding(Some(folder)))
    }

    /// The arguments that make `clang -cc1` read the copy.
    pub fn for_front_end(&self) -> impl Iterator<Item = OsString> {
        self.0.iter().flat_map(|folder| {
            let paths = [LINK, COPY].map(|name| folder.path().join(name).into_os_string());
            ["-remap-file".into(), paths.join(OsStr::new(";"))]
        })
    }

    /// The same, as clang's driver takes them.
    pub fn for_driver(&self) -> impl Iterator<Item = OsString> {
        self.for_front_end().flat_map(|argument| ["-Xclang".into(), argument])
    }
}
