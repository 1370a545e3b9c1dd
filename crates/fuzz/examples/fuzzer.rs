//! Runs libFuzzer on the reader that `FUZZ_READER` names, in the current folder. `scripts/fuzz` builds
//! and starts it.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs, io};

use lanefold_fuzz::{READERS, Reader};

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let wanted = env::var("FUZZ_READER").expect("FUZZ_READER is set");
    let (_, open) = READERS.into_iter().find(|&(name, _)| name == wanted).expect("it is a reader");
    open()
});

libfuzzer_sys::fuzz_target!(
    init: write_samples_and_words().expect("the folder is writable"),
    |input: &[u8]| (READER.read)(input)
);

fn write_samples_and_words() -> io::Result<()> {
    fs::create_dir_all("corpus")?;
    for (number, sample) in READER.samples.iter().enumerate() {
        fs::write(format!("corpus/sample-{number}"), sample)?;
    }
    let entry = |word: &str| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
    fs::write("words", READER.words.split_whitespace().map(entry).collect::<String>())
}
