//! The disk cache, which any number of processes may share without locks.
//!
//! An entry is a file named by the hash of its key. It is written under another name and then renamed,
//! so it is never seen half written, and it starts with a hash of its key and contents, so a damaged
//! one is a miss. No failure of the cache is an error.
//!
//! Entries are spread over a few folders, each with an equal share of the size limit. A writer trims
//! only its own folder, and the entries that were used longest ago go first.

use std::fs::{self, DirBuilder, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{cmp, env};

use serde::Serialize;
use serde::de::DeserializeOwned;

const LIMIT_VARIABLE: &str = "LANEFOLD_CACHE_MB";
const DEFAULT_LIMIT_MB: u64 = 512;
/// What a file is taken to occupy at least.
const BLOCK_BYTES: u64 = 4096;
/// One for each first digit of a name.
const FOLDERS: u64 = 16;

/// Results of compiling, kept between runs.
#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
    folder_limit: u64,
    /// Goes into every key.
    fingerprint: [u8; 32],
}

/// All that an entry depends on.
pub(crate) struct Key([u8; 32]);

impl Cache {
    /// The user's cache, unless there is no place for one or it has been turned off. `fingerprint` must
    /// tell this build of the compiler, and this processor, from every other.
    pub fn open(fingerprint: impl Hash) -> Option<Cache> {
        let limit = env::var(LIMIT_VARIABLE).ok().and_then(|text| text.trim().parse().ok());
        let folder_limit = limit.unwrap_or(DEFAULT_LIMIT_MB).saturating_mul(1 << 20) / FOLDERS;
        let root = Cache::folder()?.join("programs");
        (folder_limit > 0).then(|| Cache { root, folder_limit, fingerprint: digest(fingerprint) })
    }

    /// The folder of all that lanefold keeps for this user.
    pub fn folder() -> Option<PathBuf> {
        let absolute =
            |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let base = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?;
        Some(base.join("lanefold"))
    }

    pub(crate) fn key(&self, inputs: impl Hash) -> Key {
        Key(digest((self.fingerprint, inputs)))
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let (file, mut bytes) = (File::open(self.path(key)).ok()?, Vec::new());
        (&file).take(self.folder_limit).read_to_end(&mut bytes).ok()?;
        let (check, contents) = bytes.split_first_chunk()?;
        if blake3::keyed_hash(&key.0, contents) != *check {
            tracing::warn!("the cache entry {} is damaged", self.path(key).display());
            return None;
        }
        _ = file.set_modified(SystemTime::now());
        rmp_serde::from_slice(contents).ok()
    }

    pub(crate) fn put(&self, key: &Key, value: &impl Serialize) {
        if let Err(cause) = self.write(key, value) {
            tracing::warn!("cannot write {}: {cause}", self.path(key).display());
        }
    }

    fn write(&self, key: &Key, value: &impl Serialize) -> io::Result<()> {
        let contents = rmp_serde::to_vec(value).map_err(io::Error::other)?;
        let check = blake3::keyed_hash(&key.0, &contents);
        let size = occupied((blake3::OUT_LEN + contents.len()) as u64);
        let room = self.folder_limit.checked_sub(size).ok_or(io::ErrorKind::FileTooLarge)?;
        let path = self.path(key);
        let folder = path.parent().expect("an entry is in a folder");
        // Entries hold machine code, so they are the user's alone.
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        trim(folder, room)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(check.as_bytes())?;
        file.write_all(&contents)?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    }

    fn path(&self, key: &Key) -> PathBuf {
        let name = blake3::Hash::from_bytes(key.0).to_hex();
        self.root.join(&name[..1]).join(&name[1..])
    }
}

/// What a killed writer has left behind ages, and goes, like an entry.
fn trim(folder: &Path, mut room: u64) -> io::Result<()> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.ok()?;
        let facts = entry.metadata().ok()?;
        Some((cmp::Reverse(facts.modified().ok()?), occupied(facts.len()), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.filter_map(describe).collect();
    files.sort_unstable();
    for (_, size, path) in files {
        if size > room {
            _ = fs::remove_file(path);
        }
        room = room.saturating_sub(size);
    }
    Ok(())
}

fn occupied(length: u64) -> u64 {
    length.max(1).next_multiple_of(BLOCK_BYTES)
}

/// `Hash` may differ between builds, which never share a key anyway.
pub(crate) fn digest(value: impl Hash) -> [u8; 32] {
    struct Blake(blake3::Hasher);

    impl Hasher for Blake {
        fn write(&mut self, bytes: &[u8]) {
            self.0.update(bytes);
        }

        fn finish(&self) -> u64 {
            unreachable!("the whole digest is taken")
        }
    }

    let mut hasher = Blake(blake3::Hasher::new());
    value.hash(&mut hasher);
    hasher.0.finalize().into()
}
