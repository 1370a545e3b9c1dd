//! Feeds arbitrary bytes to the readers that lanefold has of its own. Each must accept or refuse them
//! without a panic, a crash or a hang, and what it accepts must hold together.
//!
//! The readers keep their files in the current folder.

mod arguments;
mod options;
mod printf;
mod spirv;
mod stored;

use std::fs;
use std::path::Path;

/// A reader, and what a fuzzer needs to find its way into it.
pub struct Reader {
    /// Inputs to start from.
    pub samples: Vec<Vec<u8>>,
    /// Pieces of its language, with spaces between them.
    pub words: &'static str,
    /// Reads an input, and panics if anything is amiss.
    pub read: Box<Read>,
}

type Read = dyn Fn(&[u8]) + Send + Sync;
type Open = fn() -> Reader;

/// All readers, by name.
pub const READERS: [(&str, Open); 8] = [
    ("arguments", arguments::words),
    ("npy", arguments::npy_files),
    ("ptx", arguments::ptx_signatures),
    ("options", options::reader),
    ("printf", printf::reader),
    ("spirv", spirv::reader),
    ("binaries", stored::binaries),
    ("cache", stored::cache_entries),
];

/// Writes a file anew. Truncating the old one would make ext4 wait for the disk, for every input.
fn replace_file(path: impl AsRef<Path>, bytes: &[u8]) {
    _ = fs::remove_file(&path);
    fs::write(path, bytes).expect("the folder is writable");
}

#[cfg(test)]
mod tests {
    use super::READERS;

    #[test]
    fn every_reader_survives_damage_to_its_samples() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(0));
        std::env::set_current_dir(&folder).unwrap();
        for reader in READERS.map(|(_, open)| open()) {
            for sample in &reader.samples {
                (reader.read)(sample);
                for _ in 0..10 {
                    let (mut damaged, at) = (sample.clone(), random.usize(..sample.len()));
                    (reader.read)(&damaged[..at]);
                    damaged[at] = random.u8(..);
                    (reader.read)(&damaged);
                }
            }
        }
    }
}
