//! Runs the command in a folder of its own.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

pub const SAXPY: &str = include_str!("../../../../examples/saxpy.cl");

/// A folder that holds `saxpy.cl`.
pub struct Folder(TempDir);

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Folder {
        let folder = Folder(TempDir::new().expect("there is a temporary folder"));
        folder.write("saxpy.cl", SAXPY);
        folder
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).expect("the folder is writable");
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    /// Words before the command that hold `=` set the environment.
    pub fn run(&self, line: &str) -> Outcome {
        let words: Vec<_> = line.split_whitespace().collect();
        let settings: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanefold"));
        command.args(&words[settings.len()..]).envs(settings).current_dir(self.0.path());
        let output = command.output().expect("the command starts");
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code().expect("it exits"),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        outcome.out
    }
}
