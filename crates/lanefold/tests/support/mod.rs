//! Runs the command in a folder of its own.

use std::fs;
use std::path::Path;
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

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().expect("the command starts");
        let [out, err] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
        let Some(status) = output.status.code() else {
            panic!("{command:?}: {}: {err}", output.status)
        };
        Outcome { status, out, err }
    }
}

impl Folder {
    pub fn new() -> Folder {
        let folder = Folder(TempDir::new().expect("there is a temporary folder"));
        folder.write("saxpy.cl", SAXPY);
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path().join(name), contents).expect("the folder is writable");
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path().join(name)).ok()
    }

    /// Words before the command that hold `=` set the environment.
    pub fn command(&self, line: &str) -> Command {
        let words: Vec<_> = line.split_whitespace().collect();
        let settings: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanefold"));
        command.args(&words[settings.len()..]).envs(settings).current_dir(self.path());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, 0, "{}", outcome.err);
        outcome.out
    }
}
