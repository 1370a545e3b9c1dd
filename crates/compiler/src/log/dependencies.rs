//! The files that the front end has read, so that the cache can tell when a result is stale.
//!
//! Every path that clang tries is recorded, also where it finds nothing: a header that appears earlier
//! on the search path changes the result as much as one that is edited.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use lanefold_abi::limits::{self, SOURCE_BYTES};
use lanefold_llvm::clang::{FileEntry, Files, OPENCL_HEADER};
use serde::{Deserialize, Serialize};

use crate::Source;
use crate::inputs::encoding;

/// The device number in the identity of what is not on disk.
const IN_MEMORY: u64 = u64::MAX;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileDependencies {
    seen: Vec<(OsString, Fingerprint)>,
    /// Whether something that is not recorded went into the result.
    has_untracked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
enum Fingerprint {
    Nothing,
    Folder,
    File([u8; 32]),
}

impl FileDependencies {
    pub fn set_untracked(&mut self) {
        self.has_untracked = true;
    }

    pub fn are_complete(&self) -> bool {
        !self.has_untracked
    }

    pub fn are_unchanged(&self) -> bool {
        let now = |path: &OsString| Fingerprint::of(read(Path::new(path)).as_ref());
        self.seen.iter().all(|(path, seen)| now(path) == *seen)
    }
}

struct OnDisk {
    identity: [u64; 2],
    contents: Option<Vec<u8>>,
}

/// Devices and pipes count as missing, since reading one might never end.
fn read(path: &Path) -> Option<OnDisk> {
    let facts = fs::metadata(path).ok().filter(|facts| facts.is_dir() || facts.is_file())?;
    let contents = if facts.is_file() { Some(read_text(path)?) } else { None };
    Some(OnDisk { identity: [facts.dev(), facts.ino()], contents })
}

/// Clang can be told only that a file is missing, so one that is too long says so itself.
fn read_text(path: &Path) -> Option<Vec<u8>> {
    match limits::read_file(path, SOURCE_BYTES) {
        Ok(bytes) => Some(encoding::decode(bytes)),
        Err(cause) if cause.kind() == ErrorKind::FileTooLarge => {
            Some(format!("#error cannot read this file: {cause}\n").into())
        }
        Err(_) => None,
    }
}

impl Fingerprint {
    fn of(found: Option<&OnDisk>) -> Fingerprint {
        match found.map(|found| &found.contents) {
            None => Fingerprint::Nothing,
            Some(None) => Fingerprint::Folder,
            Some(Some(bytes)) => Fingerprint::File(blake3::hash(bytes).into()),
        }
    }
}

/// The disk, with files from memory laid over it.
pub(crate) struct Overlay<'a> {
    in_memory: Vec<(PathBuf, Option<&'a [u8]>)>,
    on_disk: HashMap<PathBuf, Option<OnDisk>>,
    record: &'a mut FileDependencies,
}

impl<'a> Overlay<'a> {
    pub fn new(headers: &'a [Source], record: &'a mut FileDependencies) -> Self {
        let files = headers.iter().map(|header| (header.name.as_str(), header.bytes.as_slice()));
        let mut in_memory = Vec::new();
        for (name, contents) in files.chain([OPENCL_HEADER]) {
            let path = normalised(Path::new(name));
            let folders = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
            in_memory.extend(folders.map(|folder| (folder.to_owned(), None)));
            in_memory.push((path, Some(contents)));
        }
        Overlay { in_memory, on_disk: HashMap::new(), record }
    }
}

impl Files for Overlay<'_> {
    fn find(&mut self, path: &Path) -> Option<FileEntry<'_>> {
        let plain = normalised(path);
        if let Some(at) = self.in_memory.iter().position(|(name, _)| *name == plain) {
            let (identity, contents) = ([IN_MEMORY, at as u64], self.in_memory[at].1);
            return Some(FileEntry { identity, contents });
        }
        // The way back out of a folder that is only in memory cannot be taken on disk.
        let path = if plain.as_os_str().is_empty() { Path::new(".") } else { path };
        let found = self.on_disk.entry(path.to_owned()).or_insert_with(|| {
            let found = read(path);
            self.record.seen.push((path.into(), Fingerprint::of(found.as_ref())));
            found
        });
        let OnDisk { identity, contents } = found.as_ref()?;
        Some(FileEntry { identity: *identity, contents: contents.as_deref() })
    }
}

fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
