//! Program binaries and cache entries. The first byte of an input says whether its checksum is mended.
//!
//! Damage must be noticed. What gets past a mended checksum must only be read without a crash: it is
//! not compiled or run, since neither LLVM's reader nor machine code can be made safe against it.

use std::path::PathBuf;
use std::{env, fs};

use lanefold_abi::Variant;
use lanefold_compiler::cpu::{Binary, Generator, Product, Stage};
use lanefold_compiler::{Cache, Job, Source};

use crate::{Reader, replace_file};
use blake3::{Hash, OUT_LEN};

const KERNEL: &str = "define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) { ret void }";
/// Where the checksum of a program binary is.
const BINARY_CHECKSUM: usize = 12;

pub fn binaries() -> Reader {
    let sound = product(Stage::Object, None).binary.encode();
    let read = |input: &[u8]| {
        let Some((mode, file)) = input.split_first() else { return };
        let mut file = file.to_vec();
        if let Some(checked) = file.get_mut(BINARY_CHECKSUM..).filter(|_| mode & 1 == 1) {
            mend(checked, blake3::hash);
        }
        if let Ok(binary) = Binary::decode(&file) {
            assert_eq!(binary.encode(), file);
        }
    };
    let samples = [0, 1].map(|mode| [&[mode], &sound[..]].concat()).into();
    Reader { samples, words: "lanefold", read: Box::new(read) }
}

/// The second bit of the first byte chooses between the entries for a program and for machine code.
pub fn cache_entries() -> Reader {
    let home = env::current_dir().expect("there is a current folder").join("cache");
    _ = fs::remove_dir_all(&home);
    #[allow(unsafe_code, reason = "only the environment can move the cache")]
    // SAFETY: no other thread is at work yet.
    unsafe {
        env::set_var("XDG_CACHE_HOME", &home)
    };
    let cache = Cache::open("fuzz").expect("the cache is on");
    let (program, _) = product(Stage::Executable, None).program.expect("it is an executable");
    let generator = Generator::new(program, Some(cache.clone()));
    let fetch = move |entry: usize| match entry {
        0 => product(Stage::Executable, Some(&cache)).binary.encode(),
        _ => generator.code(0, &Variant::of_size([1; 3])).expect("it compiles").object,
    };
    let mut entries: Vec<Entry> = Vec::new();
    for number in 0..2 {
        let sound = fetch(number);
        let files = children(home.join("lanefold/programs")).flat_map(children);
        let mut new = files.filter(|path| entries.iter().all(|known| known.path != *path));
        let path = new.next().expect("an entry was written");
        entries.push(Entry { path, sound });
    }
    let sample = |mode: u8| {
        let file = fs::read(&entries[usize::from(mode / 2)].path).expect("it is there");
        [vec![mode], file].concat()
    };
    let samples = (0..4).map(sample).collect();
    let read = move |input: &[u8]| {
        let Some((mode, file)) = input.split_first() else { return };
        let (number, is_mended, mut file) =
            (usize::from(mode / 2 % 2), mode & 1 == 1, file.to_vec());
        let entry = &entries[number];
        if is_mended {
            mend(&mut file, |contents| blake3::keyed_hash(entry.key().as_bytes(), contents));
        }
        replace_file(&entry.path, &file);
        assert!(fetch(number) == entry.sound || is_mended);
    };
    Reader { samples, words: "Executable Buffer Value Image Folder File", read: Box::new(read) }
}

struct Entry {
    path: PathBuf,
    /// What it gives while it is not damaged.
    sound: Vec<u8>,
}

impl Entry {
    /// It is spelled by the names of the folder and the file.
    fn key(&self) -> Hash {
        let path = self.path.to_string_lossy().replace('/', "");
        Hash::from_hex(&path[path.len() - 2 * OUT_LEN..]).expect("the name is a hash")
    }
}

fn product(stage: Stage, cache: Option<&Cache>) -> Product {
    let job = Job { sources: vec![Source::new("k.ll", KERNEL)], ..Job::default() };
    Product::of(&job, stage, cache).expect("it compiles")
}

/// Makes the leading checksum fit the bytes that follow it.
fn mend(bytes: &mut [u8], hash: impl Fn(&[u8]) -> Hash) {
    if let Some((checksum, rest)) = bytes.split_first_chunk_mut::<OUT_LEN>() {
        *checksum = hash(rest).into();
    }
}

fn children(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).expect("it is a folder").flatten().map(|entry| entry.path())
}
